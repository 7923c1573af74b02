"""Gathering what a person is asked to approve. `amend`, `review` and the commit hook each fill a `Proposal`."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from enforcer.check import CheckOptions, run_check
from enforcer.check.configuration import open_working_tree
from enforcer.check.report import AmendmentReport, Report
from enforcer.commands.amend.pending import View, views_of
from enforcer.commands.fix.features import without_ticks
from enforcer.contracts.editing import Status, set_status
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.rewriting import reread
from enforcer.contracts.selection import select_contract, select_criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import listed
from enforcer.rules.amendments.requests import request_path
from enforcer.rules.amendments.statements import Kind, about_claim


@dataclass
class Proposal:
    findings: list[Finding] = field(default_factory=list)
    # Their word on a pass, and the changes of earlier amendments that lack approval.
    statements: list[Change] = field(default_factory=list)
    changes: Counter[Change] = field(default_factory=Counter)
    # What is written with the amendment: statuses, accepted proposals, and None for an answered request.
    edits: dict[str, bytes | None] = field(default_factory=dict)

    def state(self, change: Change) -> None:
        if change not in self.changes:
            self.statements.append(change)
            self.changes[change] = 1

    def approve(self, view: View, findings: Sequence[Finding]) -> None:
        """The same change, seen by two checks, is approved once."""
        self.findings += [finding for finding in findings if set(finding.changes) - self.changes.keys()]
        self.changes |= Counter(change for finding in findings for change in finding.changes)
        self.edits |= {path: None for finding in findings for path in view.requests_answered_by(finding)}

    def set_status(self, contract: Contract, criterion: Criterion, status: Status) -> None:
        """`contract` has every edit so far, or lacks only other statuses."""
        if (content := self.edits.get(contract.path)) is not None:
            contract = reread(contract, content)
        self.edits[contract.path] = set_status(contract, contract.criteria[criterion.position - 1], status)

    def reopen(self, contract: Contract, criterion: Criterion, head: Snapshot) -> None:
        """A requirement with no box is claimed by its tasks, so the last of those is unticked."""
        if criterion.has_box or contract.feature is None:
            self.set_status(contract, criterion, "open")
            return
        done = [task for task in contract.feature.serving.get(criterion.position, ()) if task.state == "done"]
        for task in ([task for task in done if not task.optional] or done)[-1:]:
            self.edits[task.path] = without_ticks(head.with_edits(self.edits), task.path, {task.line - 1})

    def give_word(self, kind: Kind, contract: Contract, criterion: Criterion) -> None:
        if kind == "attested":
            if contract.draft or criterion.state == "skip":
                raise EnforcerError(
                    f"{criterion.label} is {'in a draft' if contract.draft else 'skipped'}, so it cannot pass.",
                    "Remove `draft` first." if contract.draft else "Mark it as open first.",
                )
            if criterion.has_box and not criterion.passing:
                self.set_status(contract, criterion, "pass")
        self.state(about_claim(kind, contract, criterion).as_change())
        self.edits[request_path(contract, criterion)] = None

    def copy(self) -> "Proposal":
        return Proposal([*self.findings], [*self.statements], self.changes.copy(), self.edits.copy())


def gather(views: Iterable[View], is_wanted: Callable[[Finding], bool]) -> Proposal:
    proposal = Proposal()
    for view in views:
        proposal.approve(view, list(filter(is_wanted, view.approvable)))
    return proposal


def pending_changes(
    repository: Repository, base: str | None, signing_it: bool, only: Sequence[str] = ()
) -> Proposal:
    views = views_of(repository, CheckOptions(base=base, strict_approval=signing_it))
    _require_pending(only, [finding for view in views for finding in view.approvable])
    proposal = gather(views, lambda finding: not only or not _names(finding).isdisjoint(only))
    for amendment in () if only else unapproved_amendments(views[0].report):
        for change in amendment.changes:
            proposal.state(change)
    return proposal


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


def unapproved_amendments(report: Report) -> list[AmendmentReport]:
    paths = {finding.path for finding in report.findings if finding.rule == "amendment-unapproved"}
    return [amendment for amendment in report.amendments if amendment.path in paths]


def give_word_on(
    proposal: Proposal, kind: Kind, repository: Repository, names: Iterable[str], path: str | None
) -> None:
    """A name may hold several ids, with commas or spaces between them."""
    snapshot, config = open_working_tree(repository)
    for name in names:
        try:
            found = [select_criterion(snapshot, config, name, path)]
        except EnforcerError:
            parts = name.replace(",", " ").split()
            if len(parts) < 2:
                raise
            found = [select_criterion(snapshot, config, part, path) for part in parts]
        for contract, criterion in found:
            proposal.give_word(kind, contract, criterion)


def declare_vacuous_existing(proposal: Proposal, repository: Repository, options: CheckOptions) -> None:
    """Replays the new passes, and takes each one whose check passes on the base too."""
    report = run_check(repository, replace(options, replay="new"))
    named = {
        (found.path, found.criterion) for found in report.findings if found.rule == "verification-vacuous"
    }
    for entry in report.contracts:
        for criterion in entry.contract.criteria:
            if (entry.path, criterion.label) in named:
                proposal.give_word("existing", entry.contract, criterion)


def accept_inherited(proposal: Proposal, repository: Repository, base: str | None, path: str | None) -> None:
    report = run_check(repository, CheckOptions(base=base, replay_elsewhere=True))
    assert report.snapshot
    chosen = select_contract(report.snapshot, report.config, path).path if path else None
    for entry in (entry for entry in report.contracts if chosen in (None, entry.path)):
        for position, proof in entry.proofs.items():
            if not proof.new and not proof.proven:
                proposal.give_word("accepted", entry.contract, entry.contract.criteria[position - 1])
