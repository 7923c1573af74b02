"""Which of head's files are the check, as against the work."""

import posixpath
from collections.abc import Collection, Sequence

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.patterns import regex
from enforcer.rules.evidence.plans import Plan
from enforcer.rules.evidence.verification import command_folders, locked_files
from enforcer.runners.model import is_bookkeeping
from enforcer.source.languages import is_test_code

_PROGRAM = regex(
    r"""(?:^|[;&|(]|\b(?:python[\d.]*|node|tsx|bun|run|sh|bash|ruby|perl|php|pwsh)(?:\s+-\w+)*\s)"""
    r"""\s*["']?(?=([\w./-]+))"""
)


def changed_bookkeeping(plans: Sequence[Plan], comparison: Comparison) -> frozenset[str]:
    """The base gets these too: a check that only reads its own status must not look like proof."""
    contracts = {plan.contract.path for plan in plans}
    return frozenset(path for path in comparison.changed if path in contracts or is_bookkeeping(path, ""))


def changed_test_code(comparison: Comparison) -> frozenset[str]:
    """A command may find tests and helpers that it does not name, so on the base it gets them all."""
    return frozenset(filter(is_test_code, comparison.changed))


def own_files(plans: Sequence[Plan], comparison: Comparison) -> frozenset[str]:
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
