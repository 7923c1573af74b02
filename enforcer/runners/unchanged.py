"""The `unchanged` runner, for anti-criteria: what the work left alone."""

from collections.abc import Iterator

from enforcer.core.errors import DocumentError
from enforcer.core.git.sides import Sides
from enforcer.core.globs import is_glob, path_matcher
from enforcer.core.text import counted, listed
from enforcer.runners.dependencies import dependencies_in, is_manifest
from enforcer.runners.model import Observation, RunResult, Site, result_of, set_apart
from enforcer.runners.spec import Unchanged


def run(spec: Unchanged, site: Site) -> RunResult:
    sides = site.change()
    changed = sorted(path for path in sides.changed if not site.is_bookkeeping(path))
    observations = []
    for pattern in spec.paths:
        matches = path_matcher([pattern])
        if touched := list(filter(matches, changed if is_glob(pattern) else sorted(sides.changed))):
            observations.append(Observation(False, f"{listed(touched)} changed"))
        elif any(map(matches, sides.head.under())):
            observations.append(Observation(True, f"{pattern} is unchanged"))
        else:
            observations.append(Observation(False, f"no file matches {pattern}"))
    if spec.only is not None:
        allowed, names = path_matcher(spec.only), listed(spec.only) or "the contract"
        strays = [path for path in changed if not allowed(path)]
        observations.append(Observation(not strays, f"{listed(strays) or 'nothing'} changed outside {names}"))
    if spec.dependencies:
        observations += list(_new_dependencies(sides, changed)) or [Observation(True, "no dependency is new")]
    since = sides.base.commit[:12] if sides.base.commit else "the empty tree"
    log = f"{counted(len(changed), 'file')} changed since {since}\n" + set_apart("\n".join(changed[:1000]))
    return result_of(observations, log)


def _new_dependencies(sides: Sides, changed: list[str]) -> Iterator[Observation]:
    manifests = list(filter(is_manifest, changed))
    # A dependency that moves from one manifest to another is not new.
    known: set[str] = set()
    now: dict[str, set[str]] = {}
    for path in manifests:
        try:
            known |= dependencies_in(path, sides.base.read(path))
            now[path] = dependencies_in(path, sides.head.read(path))
        except DocumentError as error:
            yield Observation(False, f"{path} changed, and its dependencies cannot be read: {error.problem}")
    for path, names in now.items():
        if added := sorted(names - known):
            yield Observation(False, f"{path} newly depends on {listed(added)}")
