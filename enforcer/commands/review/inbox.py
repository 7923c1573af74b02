"""Everything that needs a person's decision, one item each."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

from enforcer.amendments.format import Rejection, Request
from enforcer.amendments.requests import keeps, rejections
from enforcer.check import CheckOptions
from enforcer.check.completion import obstacle
from enforcer.check.report import AmendmentReport
from enforcer.check.starting_point import adoption
from enforcer.commands.digest import commit_at
from enforcer.commands.proposals import CheckView, unapproved_amendments, views_of
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import counted, listed
from enforcer.evidence.levels import Proof
from enforcer.reporters.agenda import is_weak, urgency
from enforcer.traces.unseen import unseen_warnings

Kind = Literal["request", "edit", "test", "setting", "amendment", "pass"]
_KINDS: tuple[Kind, ...] = ("request", "edit", "test", "setting", "amendment", "pass")
VACUOUS, FAILED = "verification-vacuous", "verification-failed"
_DOUBTS = (VACUOUS, "verification-shallow", "evidence-missing", "evidence-insufficient")


@dataclass(eq=False)
class InboxItem:
    kind: Kind
    path: str
    # As head has it, and as it is locked. A test has the criterion that relies on it.
    entry: tuple[Contract, Criterion] | None = None
    locked: tuple[Contract, Criterion] | None = None
    # The changes to approve, as each check sees them. Under a pass: the doubts about it.
    findings: list[Finding] = field(default_factory=list)
    request: Request | None = None
    request_path: str | None = None
    amendment: AmendmentReport | None = None
    proof: Proof | None = None
    id: str = ""

    @property
    def changes(self) -> set[Change]:
        return {change for finding in self.findings for change in finding.changes}

    @property
    def criterion(self) -> tuple[Contract, Criterion] | None:
        return self.locked or self.entry

    @property
    def is_about_a_file(self) -> bool:
        return self.criterion is None or self.path != (self.entry or self.criterion)[0].path

    @property
    def has_failed(self) -> bool:
        return any(found.rule == FAILED for found in self.findings)

    @property
    def names(self) -> list[str]:
        """What a script may call it, the usual name first."""
        labels = []
        if found := self.entry or self.locked:
            label = found[1].label
            labels = [label, f"{found[0].path}:{label}", label.removeprefix("#")]
        if not self.is_about_a_file:
            return labels
        inner = self.request.name if self.request else None
        subjects = sorted({change.subject for change in self.changes if change.subject})
        if self.path == CONFIG_PATH:
            return [*filter(None, [inner]), self.path, *subjects]
        is_edited = self.kind == "test" or bool(self.request and self.request.kept and subjects)
        tests = subjects if is_edited else [f"{self.path}::{inner}"] if inner else []
        return [*tests, self.path, *subjects, *labels]


@dataclass(frozen=True)
class Inbox:
    options: CheckOptions
    views: list[CheckView]
    items: list[InboxItem]
    # The blob of each file that a decision may write, when the inbox was opened.
    as_opened: dict[str, str | None]
    # Why the replay could not run.
    replay_problem: str | None = None

    @cached_property
    def rejections(self) -> list[Rejection]:
        return rejections(self.views[0].comparison.head)

    def find(self, name: str) -> InboxItem:
        found = [item for item in self.items if item.id == name]
        found = found or [item for item in self.items if name in item.names]
        if len(found) == 1:
            return found[0]
        ids = [item.id for item in found or self.items]
        raise EnforcerError(
            f"{name} names several things to decide."
            if found
            else f"Nothing called {name} awaits a decision.",
            f"Use one of {listed(ids if found else get_close_matches(name, ids) or ids, 10)}."
            if ids
            else "The inbox is empty.",
        )


def scope(repository: Repository, base: str | None, since: datetime | None, signing_it: bool) -> CheckOptions:
    """What to review: all that `done` judges, unless a base or a period narrows it."""
    head = repository.resolve("HEAD")
    if since is None or head is None:
        return CheckOptions(base=base, strict_approval=signing_it, whole_history=True, memory="recall")
    start, adopted = commit_at(repository, head, since), adoption(repository, head)
    # What came before the policy was never Enforcer's to judge.
    if adopted and (start is None or repository.merge_base(start, adopted) == start):
        start = adopted
    return CheckOptions(
        exact_base=start or repository.ask("rev-list", "--first-parent", "--max-parents=0", head)
    )


def open_inbox(repository: Repository, options: CheckOptions) -> Inbox:
    views = views_of(repository, options)
    changes = _changes(views)
    requests = list(_requests(views[0], changes))
    taken = {id(finding) for item in requests for finding in item.findings}
    changes = [item for item in changes if id(item.findings[0]) not in taken]
    amendments = list(_amendments(views, changes))
    taken = {id(finding) for item in amendments for finding in item.findings}
    items = [
        *requests,
        *(item for item in changes if id(item.findings[0]) not in taken),
        *amendments,
        *sorted(_passes(views[0], bool(options.held_out)), key=lambda item: urgency(item.proof or Proof())),
    ]
    items.sort(key=lambda item: _KINDS.index(item.kind))
    _give_ids(items)
    paths = {
        *(item.path for item in items),
        *(path for entry in views[0].report.contracts for path in files_of(entry.contract)),
    }
    return Inbox(options, views, items, {path: views[0].comparison.head.blob_id(path) for path in paths})


def files_of(contract: Contract) -> tuple[str, ...]:
    """The files that say what the contract's criteria are, and which of them pass."""
    return (contract.path, *(contract.feature.files if contract.feature else ()))


def _changes(views: list[CheckView]) -> list[InboxItem]:
    items: dict[Hashable, InboxItem] = {}
    for view in views:
        twins: Counter[str | None] = Counter()
        for finding in view.approvable:
            item = _change(view, finding)
            if item.kind == "setting":
                place: Hashable = None
            elif item.is_about_a_file:
                place = finding.changes[0].subject, finding.rule == "contract-deleted"
            elif item.entry:
                place = item.entry[1].position
            else:
                # A position is all that tells twins apart, but each check counts from its own base.
                wording = finding.changes[0].before
                twins[wording] += 1
                place = (item.locked and item.locked[1].id) or (wording, twins[wording])
            items.setdefault((item.path, place), item).findings.append(finding)
    return list(items.values())


def _change(view: CheckView, finding: Finding) -> InboxItem:
    is_a_list = any(lineage.last.path == finding.path for lineage in view.comparison.lineages)
    kind: Kind = "setting" if finding.family == "policy" else "edit"
    item = InboxItem("test" if finding.family == "lock" and not is_a_list else kind, finding.path)
    if found := view.subject_of(finding):
        lineage, (held, head) = found
        item.entry = (lineage.last, head) if head else None
        item.locked = (held.origin, held.criterion) if held else None
    return item


def _requests(view: CheckView, changes: list[InboxItem]) -> Iterator[InboxItem]:
    """A request comes with the pending changes to the same thing, since one answer settles both."""
    pending: dict[str, list[InboxItem]] = {}
    for item in changes:
        for path in {path for found in item.findings for path in view.requests_answered_by(found)}:
            is_kept = any(keeps(view.filed[path], found) for found in item.findings)
            if is_kept or (view.filed[path].file is not None) == item.is_about_a_file:
                pending.setdefault(path, []).append(item)
    contracts = {entry.path: entry.contract for entry in view.report.contracts}
    reported = {asked.path: asked for asked in view.report.requests}
    for path, request in view.filed.items():
        related = pending.get(path, [])
        findings = [finding for item in related for finding in item.findings]
        if related:
            item = replace(related[0], kind="request", findings=findings)
        elif asked := reported.get(path):
            contract = contracts.get(asked.contract) if request.fingerprint else None
            criterion = contract.find(asked.criterion) if contract else None
            entry = (contract, criterion) if contract and criterion else None
            item = InboxItem("request", request.file or asked.contract, entry)
        else:
            continue
        yield replace(item, request=request, request_path=path)


def _amendments(views: list[CheckView], changes: list[InboxItem]) -> Iterator[InboxItem]:
    """An item for each amendment that lacks a signature, with the changes that it would cover."""
    for amendment in unapproved_amendments(views):
        covered = [item for item in changes if item.changes.issubset(amendment.changes)]
        findings = [finding for item in covered for finding in item.findings]
        yield InboxItem("amendment", amendment.path, findings=findings, amendment=amendment)


def _passes(view: CheckView, with_failures: bool) -> Iterator[InboxItem]:
    """Only the owner can see why a held-out test fails, so only their note can tell the agent what to mend."""
    rules = (*_DOUBTS, FAILED) if with_failures else _DOUBTS
    doubts: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in view.report.findings:
        # Under a gentle policy the owner has chosen not to look at passes that lack evidence.
        if (
            finding.rule in rules
            and not finding.changes
            and (finding.rule != "evidence-missing" or finding.severity == "error")
        ):
            doubts.setdefault((finding.path, finding.criterion), []).append(finding)
    for entry in view.report.contracts:
        for position, proof in sorted(entry.proofs.items()):
            criterion = entry.contract.criteria[position - 1]
            found = [*doubts.get((entry.path, criterion.label), []), *proof.suspects]
            if found or is_weak(proof):
                yield InboxItem("pass", entry.path, (entry.contract, criterion), findings=found, proof=proof)


def _give_ids(items: list[InboxItem]) -> None:
    lists = {item.path for item in items if not item.is_about_a_file}
    used: Counter[str] = Counter()
    for item in items:
        name = item.names[1 if len(lists) > 1 and not item.is_about_a_file else 0]
        used[name] += 1
        item.id = name if used[name] == 1 else f"{name}/{used[name]}"


def unreplayed(inbox: Inbox) -> int:
    """How many new passes have a check that was not run here. Only a replay shows that a test is shallow."""
    if inbox.options.replay != "none" or inbox.views[0].report.was_done_run:
        return 0
    proofs = (proof for entry in inbox.views[0].report.contracts for proof in entry.proofs.values())
    checked = (proof for proof in proofs if proof.check or proof.awaits_replay)
    return sum(proof.new and proof.level != "attested" for proof in checked)


def things_to_know(inbox: Inbox) -> list[str]:
    report, git_dir = inbox.views[0].report, inbox.views[0].comparison.repository.git_dir
    lists = [entry for entry in report.contracts if entry.contract.has_statuses]
    is_done = report.ok and not any(map(obstacle, lists))
    notices = [*map(str, unseen_warnings(git_dir, is_done=is_done, is_intact=report.ok)), *report.notices]
    if count := unreplayed(inbox):
        passes = counted(count, "new pass was", "new passes were")
        why = inbox.replay_problem or "Add --replay for that."
        notices.append(f"{passes} not replayed, so a shallow test would not show. {why}")
    return notices
