"""The discipline's part in `check`. It speaks only of what this change brings."""

from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.rules.lint.self_report import done_too_early, progress_mismatch

# Advice must not slow a commit, and nobody reads more of it than this gives.
_MOST_LINTED = 500


def check_discipline(comparison: Comparison) -> Iterator[Finding | str]:
    for lineage in comparison.lineages:
        if lineage.live and lineage.changed and lineage.last.has_statuses:
            yield from _self_report(lineage)
            # A spec tool writes dozens at a stroke, so advice on those is left to `lint`.
            if not (lineage.last.draft or lineage.last.feature) and (new := _new_criteria(lineage)):
                yield from _advice(lineage, new)


def _self_report(lineage: Lineage) -> Iterator[Finding]:
    base, contract = lineage.base, lineage.last
    if contract.complete_line is not None:
        inherited = {
            pair.head.position
            for pair in lineage.pairs
            if base and base.complete_line and pair.head and pair.base and pair.base.state == "open"
        }
        if finding := done_too_early(contract, inherited):
            yield finding
    if mismatch := progress_mismatch(contract):
        before = progress_mismatch(base) if base else None
        if before is None or before.message != mismatch.message:
            yield mismatch


def _locked_base(lineage: Lineage) -> Contract | None:
    """A draft is not linted, so its criteria are new on the day that it stops being one."""
    return None if lineage.base is None or lineage.base.draft else lineage.base


def _new_criteria(lineage: Lineage) -> list[Criterion]:
    is_new = _locked_base(lineage) is None
    return [
        pair.head
        for pair in lineage.pairs
        if pair.head and (is_new or pair.base is None) and pair.head.state != "skip"
    ]


def _advice(lineage: Lineage, new: list[Criterion]) -> Iterator[Finding | str]:
    from enforcer.rules.lint.criteria import list_flaws, request_flaws, wording_flaws

    base, contract = _locked_base(lineage), lineage.last
    yield from wording_flaws(contract, new[:_MOST_LINTED])
    if len(new) > _MOST_LINTED:
        yield f"{contract.path}: linted {_MOST_LINTED} of the new criteria; `enforcer lint` reads all."
    if not contract.is_isc:
        return
    known = {finding.message for finding in list_flaws(base)} if base else set()
    yield from (finding for finding in list_flaws(contract) if finding.message not in known)
    if len(contract.criteria) <= _MOST_LINTED:
        # More criteria cannot uncover a part of the request, so that is said only of a new list.
        yield from (finding for finding in request_flaws(contract, new) if finding.criterion or base is None)
