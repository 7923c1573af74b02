"""Judging how checkable a contract is."""

from collections.abc import Iterable, Iterator

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.rules.lint.self_report import done_too_early, progress_mismatch
from enforcer.rules.lint.shape import RULE, list_flaws, request_flaws
from enforcer.rules.lint.wording import find_flaw

_ONCE_LOCKED = 'once it is committed, `enforcer ask {} --reason "..."`'


def lint(contract: Contract) -> Iterator[Finding]:
    """Every lint finding for one contract."""
    criteria = [criterion for criterion in contract.criteria if criterion.state != "skip"]
    yield from wording_flaws(contract, criteria)
    if contract.feature:
        from enforcer.rules.specs.gates import check_plan, nothing_read

        yield from (*nothing_read(contract), *check_plan(contract))
    if contract.is_isc:
        yield from list_flaws(contract)
        yield from request_flaws(contract, criteria)
    yield from filter(None, (done_too_early(contract), progress_mismatch(contract)))


def wording_flaws(contract: Contract, criteria: Iterable[Criterion]) -> Iterator[Finding]:
    for criterion in criteria:
        if flaw := find_flaw(criterion, contract.is_isc):
            label = criterion.label
            fix = flaw.advice if contract.draft else f"{flaw.advice}; {_ONCE_LOCKED.format(label)}"
            yield Finding(
                RULE, contract.path, f"{label} {flaw.problem}.", f"{fix}.", criterion.line, criterion=label
            )
