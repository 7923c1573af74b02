"""A path that the configuration includes, and in which nothing is guarded."""

from collections.abc import Iterator

from enforcer.contracts.discovery import paths_matching
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.globs import matcher
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import quoted

_RULE = "contract-invalid"
_FIX = "Give it one of the shapes in docs/formats.md, or take it out of `[contracts] include`."


def check_included(comparison: Comparison) -> Iterator[Finding]:
    """Beside a pattern's real lists, its other files are named only when they change."""
    settings = comparison.config.contracts
    if not settings.include:
        return
    read = {lineage.last.path for lineage in comparison.lineages}.union(dict(comparison.unreadable))
    is_included, is_excluded = matcher(settings.include), matcher(settings.exclude)
    named: set[str] = set()
    for pattern in (pattern for pattern in settings.include if not pattern.startswith("!")):
        yields = any(map(matcher([pattern]), read))
        paths = sorted(paths_matching(comparison.head, [pattern]))
        if not paths and not yields:
            message = (
                f"{quoted(pattern)} under `include` matches no file that git can see, so it guards nothing."
            )
            yield Finding(
                _RULE, CONFIG_PATH, message, "Correct the path, or commit the list.", 1, severity="warning"
            )
        for path in paths:
            is_empty = path not in read and path not in named and is_included(path) and not is_excluded(path)
            if is_empty and (not yields or path in comparison.changed):
                named.add(path)
                message = (
                    "It is under `include`, but no criteria can be read in it, so nothing in it is guarded."
                )
                yield Finding(_RULE, path, message, _FIX, 1, severity="warning")
