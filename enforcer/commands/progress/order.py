"""Which criterion to work on next."""

from math import inf
from pathlib import Path

from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.worktrees import Worktrees
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.wording.passes import open_dependencies


def take_next(
    report: Report, entry: ContractReport, among: list[Criterion] | None = None
) -> Criterion | None:
    """The next criterion, for an agent that is about to work on it. Other worktrees then pass it over."""
    assert report.snapshot
    worktrees = Worktrees(report.snapshot.repository)
    with worktrees.in_turn():
        criterion = next_criterion(report, entry, among)
        worktrees.claim(entry.contract, criterion)
    return criterion


def next_criterion(
    report: Report, entry: ContractReport, among: list[Criterion] | None = None
) -> Criterion | None:
    """None for a draft, or when all that is left waits on a person, a dependency or another worktree."""
    if entry.contract.draft:
        return None
    remaining, asked = entry.remaining if among is None else among, requested(report, entry)
    parents = {parent.position for criterion in remaining if (parent := parent_of(entry.contract, criterion))}

    assert report.snapshot
    own = Worktrees(report.snapshot.repository).own(entry.contract)
    passed_over = asked | taken_elsewhere(report, entry).keys()

    def urgency(criterion: Criterion) -> tuple[int, bool, bool, bool, float]:
        proof = entry.proofs.get(criterion.position)
        # A new unproven pass blocks the next commit. An inherited one has waited this long.
        kind = 1 if proof is None else 0 if proof.new else 2
        parent = parent_of(entry.contract, criterion)
        # Subtasks go before their task, and after what it depends on. An anti-criterion judges finished work.
        early = criterion.position in parents or bool(
            parent and open_dependencies(entry.contract, parent, subtasks=False)
        )
        is_another = own is None or criterion_name(entry.contract, criterion) != own
        priority = inf if criterion.priority is None else criterion.priority
        return kind, criterion.terms.negative, early, is_another, priority

    ready = (
        item
        for item in remaining
        if item.position not in passed_over and not open_dependencies(entry.contract, item)
    )
    return min(ready, key=urgency, default=None)


def taken_elsewhere(report: Report, entry: ContractReport) -> dict[int, Path]:
    """By position, the other worktree that has it. A pass that this branch made is its own to prove."""
    assert report.snapshot
    ours = {position for position, proof in entry.proofs.items() if proof.new}
    candidates = [criterion for criterion in entry.remaining if criterion.position not in ours]
    return Worktrees(report.snapshot.repository).taken(entry.contract, candidates)


def requested(report: Report, entry: ContractReport) -> set[int]:
    """The positions of the criteria with an open request."""
    labels = (request.criterion for request in report.requests if request.contract == entry.path)
    return {criterion.position for criterion in map(entry.contract.find, labels) if criterion}


def parent_of(contract: Contract, criterion: Criterion) -> Criterion | None:
    return contract.by_id.get(criterion.id.rpartition(".")[0]) if criterion.id else None
