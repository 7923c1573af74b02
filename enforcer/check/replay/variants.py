"""Other versions of head's files: the work emptied, and edited tests as they were locked."""

from collections.abc import Iterable
from typing import Literal

from enforcer.check.replay.trials import Laid
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import Entry
from enforcer.rules.evidence.held_tests import Alteration
from enforcer.source.changes import put_back
from enforcer.source.emptying import emptied
from enforcer.source.languages import is_test_code, language_of


def emptied_copies(comparison: Comparison, checks: frozenset[str]) -> list[Laid]:
    """One for each way of emptying, or none where the change has no function. `checks` are not the work."""
    base, head = comparison.base, comparison.head
    work = sorted(
        path
        for path in comparison.changed - checks
        if language_of(path) and not is_test_code(path) and not head.is_link(path)
    )
    before = {path: content for path in work if (content := base.read(path)) is not None}
    copies: dict[Literal["nothing", "dummy"], Laid] = {"nothing": {}, "dummy": {}}
    for path, entry in ((path, entry) for path in work if (entry := head.entry(path))):
        others = [
            content
            for other, content in before.items()
            if other != path and language_of(other) == language_of(path)
        ]
        for way, copy in copies.items():
            if content := emptied(path, before.get(path), head.read(path) or b"", way, others):
                copy[path] = Entry(entry.mode, content)
    return list(copies.values()) if all(copies.values()) else []


def locked_versions(comparison: Comparison, edited: Iterable[Alteration]) -> dict[str, bytes]:
    """Head's test files, with each of these tests as it was locked."""
    files: dict[str, bytes] = {}
    for old, blob, new, *_ in dict.fromkeys(edited):
        path = (new or old).path
        content = files.get(path) or comparison.head.read(path)
        files[path] = put_back(old, comparison.repository.read_object(blob), path, content)
    return files
