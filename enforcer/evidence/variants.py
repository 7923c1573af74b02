"""Other versions of head's files."""

import posixpath
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import Entry
from enforcer.core.patterns import regex
from enforcer.evidence.checks import command_folders, locked_files
from enforcer.evidence.locks import Alteration
from enforcer.evidence.plans import TestPlan
from enforcer.evidence.trials import Laid
from enforcer.runners.model import is_bookkeeping
from enforcer.source.changes import put_back
from enforcer.source.languages import is_test_code, language_of
from enforcer.source.stubs import emptied

_PROGRAM = regex(
    r"""(?:^|[;&|(]|\b(?:python[\d.]*|node|tsx|bun|run|sh|bash|ruby|perl|php|pwsh)(?:\s+-\w+)*\s)"""
    r"""\s*["']?(?=([\w./-]+))"""
)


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


def changed_bookkeeping(plans: Sequence[TestPlan], comparison: Comparison) -> frozenset[str]:
    """The base gets these too: a check that only reads its own status must not look like proof."""
    contracts = {plan.contract.path for plan in plans}
    return frozenset(path for path in comparison.changed if path in contracts or is_bookkeeping(path, ""))


def changed_test_code(comparison: Comparison) -> frozenset[str]:
    """A command may find tests and helpers that it does not name, so on the base it gets them all."""
    return frozenset(filter(is_test_code, comparison.changed))


def own_files(plans: Sequence[TestPlan], comparison: Comparison) -> frozenset[str]:
    """The changed files that the checks lock."""
    checks = {plan.check.canonical: plan.check for plan in plans}.values()
    locked = (path for check in checks for path in locked_files(check, comparison.head))
    return comparison.changed.intersection((*locked, *(path for plan in plans for path in plan.files)))


def program_missing_from_base(command: str, comparison: Comparison, laid: Collection[str]) -> str | None:
    """A new script that the command runs. It may be the work or the check."""
    for word in _PROGRAM.findall(command):
        for path in (posixpath.normpath(posixpath.join(folder, word)) for folder in command_folders(command)):
            if path in comparison.head and path not in comparison.base and path not in laid:
                return path
    return None
