"""Which of head's files are the check, as against the work."""

import posixpath
import re
from collections.abc import Collection

from enforcer.check.replay.jobs import ReplayJob
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.patterns import regex
from enforcer.rules.evidence.verification import locked_files
from enforcer.runners.model import is_bookkeeping

_TEST_CODE = regex(
    r"(^|/)([Tt]ests?|[\w.]+\.Tests?|spec|e2e|cypress|testdata|__(tests|mocks|snapshots)__)/"
    r"|(^|/)(tests?([_-][^/]*)?\.\w+|conftest\.py|pytest\.ini|(jest|vitest|playwright)\.(config|setup)\.\w+)$"
    r"|[._-](test|spec|cy)\.\w+$|[a-z]Tests?\.\w+$"
)
_PROGRAM = regex(
    r"""(?:^|[;&|(]|\b(?:python[\d.]*|node|tsx|bun|run|sh|bash|ruby|perl|php|pwsh)(?:\s+-\w+)*\s)"""
    r"""\s*["']?(?=([\w./-]+))"""
)


def own_files(job: ReplayJob, comparison: Comparison, is_command: bool) -> frozenset[str]:
    """The changed files to lay over the base.

    A command may find tests and helpers that it does not name, so it gets all changed test code. The
    contract and the evidence go too: a check that only reads its own status must not look like proof.
    """
    locked = set(locked_files(job.verification, comparison.head))
    return frozenset(
        path
        for path in comparison.changed
        if path in locked
        or is_bookkeeping(path, job.contract.path)
        or (is_command and _TEST_CODE.search(path))
    )


def program_missing_from_base(command: str, comparison: Comparison, laid: Collection[str]) -> str | None:
    """A script that the command runs. It may be the work or the check; either way, nothing ran without it."""
    folders = ["", *re.findall(r"\bcd\s+([\w./-]+)", command)]
    for word in _PROGRAM.findall(command):
        for path in (posixpath.normpath(posixpath.join(folder, word)) for folder in folders):
            if path in comparison.head and path not in comparison.base and path not in laid:
                return path
    return None
