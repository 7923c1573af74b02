"""Gathering what a person is asked to approve."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from enforcer.check import CheckOptions, run_check
from enforcer.check.configuration import open_working_tree
from enforcer.check.report import Report
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.selection import select_contract, select_criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository
from enforcer.core.text import listed
from enforcer.rules.amendments.requests import request_path
from enforcer.rules.amendments.statements import Kind, about_claim


@dataclass
class Proposal:
    findings: list[Finding] = field(default_factory=list)
    # Their word on a pass, and the changes of earlier amendments that lack approval.
    statements: list[Change] = field(default_factory=list)
    changes: Counter[Change] = field(default_factory=Counter)
    attested: list[str] = field(default_factory=list)  # as PATH:ID
    # The paths of the requests that this would answer.
    answered: set[str] = field(default_factory=set)

    def state(self, change: Change) -> None:
        if change not in self.changes:
            self.statements.append(change)
            self.changes[change] = 1


def pending_changes(
    repository: Repository, base: str | None, signing_it: bool, only: Sequence[str] = ()
) -> Proposal:
    """The next commit and the whole branch are both checked, so the changes are recorded as each sees them."""
    options = CheckOptions(base=base, strict_approval=signing_it, replay_elsewhere=True)
    branch = run_check(repository, options)
    views = [_approvable(branch)]
    tip = repository.resolve("HEAD")
    if tip and branch.base != tip:
        views.append(_approvable(run_check(repository, replace(options, base=None, exact_base=tip))))
    _require_pending(only, [finding for view in views for finding in view])

    proposal = Proposal()
    for view in views:
        chosen = [finding for finding in view if not only or _names(finding).intersection(only)]
        proposal.findings += [finding for finding in chosen if set(finding.changes) - proposal.changes.keys()]
        proposal.changes |= Counter(change for finding in chosen for change in finding.changes)
    proposal.answered = {
        request.path
        for request in branch.requests
        for finding in proposal.findings
        if finding.criterion == request.criterion and (finding.path == request.contract or finding.original)
    }
    if not only:
        _restate_unapproved(proposal, branch)
    return proposal


def _approvable(report: Report) -> list[Finding]:
    return [
        finding
        for finding in report.findings
        if finding.changes and (finding.severity == "error" or finding.rule == "criterion-added")
    ]


def _names(finding: Finding) -> set[str]:
    label = finding.criterion
    return {finding.path, *((label, label.removeprefix("#"), f"{finding.path}:{label}") if label else ())}


def _require_pending(only: Sequence[str], findings: list[Finding]) -> None:
    unknown = sorted(set(only).difference(*map(_names, findings)))
    if unknown and findings:
        pending = list(dict.fromkeys(finding.criterion or finding.path for finding in findings))
        raise EnforcerError(
            f"No change to {listed(unknown)} awaits approval.", f"Give --only one of {listed(pending, 10)}."
        )


def _restate_unapproved(proposal: Proposal, report: Report) -> None:
    unapproved = {finding.path for finding in report.findings if finding.rule == "amendment-unapproved"}
    for amendment in report.amendments:
        if amendment.path in unapproved:
            for change in amendment.changes:
                proposal.state(change)


def _give_word(proposal: Proposal, kind: Kind, contract: Contract, criterion: Criterion) -> None:
    proposal.state(about_claim(kind, contract, criterion).as_change())
    proposal.answered.add(request_path(contract, criterion))


def attest(proposal: Proposal, repository: Repository, name: str, path: str | None) -> None:
    contract, criterion = select_criterion(*open_working_tree(repository), name, path)
    if contract.draft or criterion.state == "skip":
        raise EnforcerError(
            f"{criterion.label} is {'in a draft' if contract.draft else 'skipped'}, so it cannot pass.",
            "Remove `draft` first." if contract.draft else "Mark it as open first.",
        )
    _give_word(proposal, "attested", contract, criterion)
    proposal.attested.append(f"{contract.path}:{criterion.label}")


def declare_existing(proposal: Proposal, repository: Repository, name: str, path: str | None) -> None:
    _give_word(proposal, "existing", *select_criterion(*open_working_tree(repository), name, path))


def accept_inherited(proposal: Proposal, repository: Repository, base: str | None, path: str | None) -> None:
    report = run_check(repository, CheckOptions(base=base, replay_elsewhere=True))
    assert report.snapshot
    chosen = select_contract(report.snapshot, report.config, path).path if path else None
    for entry in (entry for entry in report.contracts if chosen in (None, entry.path)):
        for position, proof in entry.proofs.items():
            if not proof.new and not proof.proven:
                _give_word(proposal, "accepted", entry.contract, entry.contract.criteria[position - 1])
