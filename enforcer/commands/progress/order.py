"""Which criterion to work on next."""

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.model import Contract, Criterion


def next_criterion(report: Report, entry: ContractReport) -> Criterion | None:
    """None for a draft, or when all that is left waits on a person or on a dependency."""
    if entry.contract.draft:
        return None
    remaining, asked = entry.remaining, requested(report, entry)
    parents = {parent.position for criterion in remaining if (parent := parent_of(entry.contract, criterion))}

    def urgency(criterion: Criterion) -> tuple[int, bool, bool]:
        proof = entry.proofs.get(criterion.position)
        # A new unproven pass blocks the next commit. An inherited one has waited this long.
        kind = 1 if proof is None else 0 if proof.new else 2
        parent = parent_of(entry.contract, criterion)
        # Subtasks go before their task, and after what it depends on. An anti-criterion judges finished work.
        early = criterion.position in parents or bool(parent and unmet(entry, parent))
        return kind, criterion.terms.negative, early

    ready = (item for item in remaining if item.position not in asked and not unmet(entry, item))
    return min(ready, key=urgency, default=None)


def requested(report: Report, entry: ContractReport) -> set[int]:
    """The positions of the criteria with an open request."""
    labels = (request.criterion for request in report.requests if request.contract == entry.path)
    return {criterion.position for criterion in map(entry.contract.find, labels) if criterion}


def unmet(entry: ContractReport, criterion: Criterion) -> list[Criterion]:
    """The dependencies that do not hold. An unknown one never could, so it is left to `check`."""
    dependencies = filter(None, (entry.contract.dependency(name) for name in criterion.terms.depends_on))
    return [
        other for other in dependencies if not other.passing and other.position not in entry.approved_skips
    ]


def parent_of(contract: Contract, criterion: Criterion) -> Criterion | None:
    return contract.by_id.get(criterion.id.rpartition(".")[0]) if criterion.id else None
