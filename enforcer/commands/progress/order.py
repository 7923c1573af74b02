"""Which criterion to work on next."""

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.wording.passes import open_dependencies


def next_criterion(
    report: Report, entry: ContractReport, among: list[Criterion] | None = None
) -> Criterion | None:
    """None for a draft, or when all that is left waits on a person or on a dependency."""
    if entry.contract.draft:
        return None
    remaining, asked = entry.remaining if among is None else among, requested(report, entry)
    parents = {parent.position for criterion in remaining if (parent := parent_of(entry.contract, criterion))}

    def urgency(criterion: Criterion) -> tuple[int, bool, bool]:
        proof = entry.proofs.get(criterion.position)
        # A new unproven pass blocks the next commit. An inherited one has waited this long.
        kind = 1 if proof is None else 0 if proof.new else 2
        parent = parent_of(entry.contract, criterion)
        # Subtasks go before their task, and after what it depends on. An anti-criterion judges finished work.
        early = criterion.position in parents or bool(
            parent and open_dependencies(entry.contract, parent, subtasks=False)
        )
        return kind, criterion.terms.negative, early

    ready = (
        item
        for item in remaining
        if item.position not in asked and not open_dependencies(entry.contract, item)
    )
    return min(ready, key=urgency, default=None)


def requested(report: Report, entry: ContractReport) -> set[int]:
    """The positions of the criteria with an open request."""
    labels = (request.criterion for request in report.requests if request.contract == entry.path)
    return {criterion.position for criterion in map(entry.contract.find, labels) if criterion}


def parent_of(contract: Contract, criterion: Criterion) -> Criterion | None:
    return contract.by_id.get(criterion.id.rpartition(".")[0]) if criterion.id else None
