"""What a person is asked to approve, and how it is shown to them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher, unified_diff
from functools import cached_property
from pathlib import Path

from enforcer.amendments import signatures
from enforcer.amendments.format import Request
from enforcer.amendments.ledger import Kind, Statement, about_claim
from enforcer.amendments.requests import filed_requests, keeps, request_about, request_paths
from enforcer.check import CheckOptions, examine, run_check
from enforcer.check.blame import without_restorations
from enforcer.check.configuration import open_working_tree
from enforcer.check.report import AmendmentReport, Report
from enforcer.commands.fix.lines import without_ticks
from enforcer.contracts.edits import reread
from enforcer.contracts.history.comparison import Comparison, Lineage, Pair
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.selection import select_contract, select_criterion
from enforcer.contracts.statuses import Status, set_status
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository, Snapshot, bases
from enforcer.core.paths import CONFIG_PATH, SIGNERS_PATH, VENDOR_FOLDER, is_vendored
from enforcer.core.text import counted, listed
from enforcer.reporters.terminal import Pen

_MEANINGS = {
    "attested": "you judge it to be met",
    "accepted": "passes without proof, and you accept that",
    "existing": "describes behaviour that was there before",
    "trusted check": "you trust its check",
}
# A finding's message says all that there is to these.
_SAID_IN_FULL = ("skip", "contract", "draft", "list")
_STYLES = {"-": "removed", "+": "added", "@": "faint"}


@dataclass(frozen=True)
class CheckView:
    """One check."""

    report: Report
    comparison: Comparison

    @property
    def approvable(self) -> list[Finding]:
        return [finding for finding in self.report.findings if finding.changes]

    @cached_property
    def filed(self) -> dict[str, Request]:
        return filed_requests(self.comparison.head)

    @cached_property
    def _pairs(self) -> dict[str, list[tuple[Lineage, Pair]]]:
        """By each label that a finding may give them: the one held, and the one in head."""
        pairs: dict[str, list[tuple[Lineage, Pair]]] = {}
        for lineage in self.comparison.lineages:
            for pair in lineage.pairs:
                entries = (pair.held and pair.held.criterion, pair.head)
                for label in {entry.label for entry in entries if entry}:
                    pairs.setdefault(label, []).append((lineage, pair))
        return pairs

    def subject_of(self, finding: Finding) -> tuple[Lineage, Pair] | None:
        """The criterion that a finding is about, or that relies on the file which it is about."""
        named = self._pairs.get(finding.criterion, []) if finding.criterion else []
        keys = {finding.path, *(change.contract for change in finding.changes)}
        own = [found for found in named if keys & {found[0].last.path, *found[0].keys}]
        is_gone = finding.rule == "criterion-deleted"
        for lineage, (held, head) in own or named:
            # Without ids, a deleted entry and the one that moved up have the same label.
            if (head is None) == is_gone and (not head or head.id or head.label == finding.criterion):
                return lineage, Pair(held, head)
        return None

    def requests_answered_by(self, finding: Finding) -> Iterator[str]:
        """Their paths. A request is about the wording that it saw, which the finding may have changed."""
        if not self.filed:
            return
        gone = {change.contract for change in finding.changes if change.aspect == "contract"}
        for path, request in self.filed.items():
            if keeps(request, finding) or (
                _is_about(request, finding) if request.file else request.contract in gone
            ):
                yield path
        if found := self.subject_of(finding):
            lineage, (held, head) = found
            versions = [(lineage.last, head), (lineage.base, held and held.at_base)]
            for contract, criterion in (*versions, *([(held.origin, held.criterion)] if held else ())):
                if contract and criterion and (asked := request_about(self.filed, contract, criterion)):
                    yield asked


def _is_about(request: Request, finding: Finding) -> bool:
    """A request that names a setting or a test is not answered by a change to another."""
    subjects = [change.subject for change in finding.changes]
    if request.file != finding.path or not request.name or not all(subjects):
        return request.file == finding.path
    if request.file == CONFIG_PATH:
        return any(f"{subject}.".startswith(f"{request.name}.") for subject in subjects)
    return any(request.name in subject for subject in subjects)


def look(repository: Repository, options: CheckOptions) -> CheckView:
    report, comparison = examine(repository, replace(options, replay_elsewhere=True))
    if options.exact_base is not None:
        # The commit hook lets a change through that only undoes an unapproved one.
        versions = Versions(repository, comparison.config)
        kept = without_restorations(list(report.findings), comparison, versions, options)
        report = replace(report, findings=tuple(kept))
    return CheckView(report, comparison)


def views_of(repository: Repository, options: CheckOptions) -> list[CheckView]:
    """What `done` sees, then the branch and the next commit where those differ. An amendment satisfies all."""
    tip = repository.resolve("HEAD")
    is_whole = options.whole_history and not options.base
    point = bases.branch_point(repository, tip) if tip and is_whole else None
    # Only what is still to be merged needs a signature.
    views = [look(repository, replace(options, strict_approval=False) if is_whole else options)]
    narrow = replace(options, base=None, replay="none", whole_history=False, memory="none")
    if point and point != tip and (options.strict_approval or point != views[0].report.base):
        views.append(look(repository, narrow))
    if tip and (views[0].report.base != tip or (is_whole and options.strict_approval)):
        views.append(look(repository, replace(narrow, exact_base=tip)))
    return views


@dataclass
class Proposal:
    """What a person is asked to approve. `amend`, `review` and the commit hook each fill one."""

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

    def approve(self, view: CheckView, findings: Sequence[Finding]) -> None:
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
        if criterion.marked_at:
            self.set_status(contract, criterion, "open")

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
        self.edits |= dict.fromkeys(request_paths(contract, criterion))

    def copy(self) -> "Proposal":
        return Proposal([*self.findings], [*self.statements], self.changes.copy(), self.edits.copy())


def gather(views: Iterable[CheckView], is_wanted: Callable[[Finding], bool]) -> Proposal:
    proposal = Proposal()
    for view in views:
        proposal.approve(view, list(filter(is_wanted, view.approvable)))
    return proposal


def pending_changes(
    repository: Repository, base: str | None, signing_it: bool, only: Sequence[str] = ()
) -> Proposal:
    views = views_of(repository, CheckOptions(base=base, strict_approval=signing_it, whole_history=True))
    _require_pending(only, [finding for view in views for finding in view.approvable])
    proposal = gather(views, lambda finding: not only or not _names(finding).isdisjoint(only))
    for amendment in () if only else unapproved_amendments(views):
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


def unapproved_amendments(views: Sequence[CheckView]) -> list[AmendmentReport]:
    findings = (found for view in views for found in view.report.findings)
    paths = {found.path for found in findings if found.rule == "amendment-unapproved"}
    amendments = {one.path: one for view in views for one in view.report.amendments if one.path in paths}
    return list(amendments.values())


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
    report = run_check(repository, replace(options, replay="new", whole_history=True))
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
            if not proof.new and (proof.lacks_check or not proof.proven):
                proposal.give_word("accepted", entry.contract, entry.contract.criteria[position - 1])


def describe(proposal: Proposal, head: Snapshot, pen: Pen) -> Iterator[str]:
    # The vendored copy has a finding for each file, and is approved whole.
    copy = [finding for finding in proposal.findings if is_vendored(finding.path)]
    findings = [finding for finding in proposal.findings if not is_vendored(finding.path)]
    findings += {finding.changes: replace(finding, path=VENDOR_FOLDER) for finding in copy}.values()
    for finding in findings:
        yield from describe_finding(finding, head, pen)
    for change in proposal.statements:
        yield from describe_statement(change, pen)
    yield f"{counted(len(findings) + len(proposal.statements), 'change')} to approve."


def describe_finding(finding: Finding, head: Snapshot, pen: Pen) -> Iterator[str]:
    yield pen(": ".join(filter(None, (finding.path, finding.criterion, finding.message))))
    yield from painted(details(finding, head), pen)


def describe_statement(change: Change, pen: Pen) -> Iterator[str]:
    statement = Statement.of(change)
    if statement and statement.kind in _MEANINGS:
        yield pen(f"{change.contract}: {change.subject}: {_MEANINGS[statement.kind]}: {statement.text}")
    else:
        yield pen(f"{change.contract}: from an earlier amendment that lacks approval:")
        yield from painted(_spelled_out(change), pen)


def painted(diff: Iterable[str], pen: Pen) -> Iterator[str]:
    return (f"    {pen(line, _STYLES.get(line[:1], ''))}" for line in diff)


def details(finding: Finding, head: Snapshot) -> Iterator[str]:
    aspects = {change.aspect for change in finding.changes}
    if finding.original and "file" in aspects:
        if (content := head.read(finding.path)) is not None:
            yield from file_diff(head.repository.read_object(finding.original), content)
    elif (finding.before or finding.after) and not finding.original:
        yield from _sides(finding.before, finding.after)
    else:
        for change in finding.changes:
            yield from () if change.aspect in _SAID_IN_FULL else _spelled_out(change)


def _spelled_out(change: Change) -> Iterator[str]:
    yield f"{change.subject or 'the file'} ({change.aspect}):"
    yield from _sides(change.before, change.after)


def _sides(before: str | None, after: str | None) -> Iterator[str]:
    old, new = (before or "").splitlines(), (after or "").splitlines()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if kind == 'equal' else '-'} {line}" for line in old[start:end])
        yield from (f"+ {line}" for line in new[new_start:new_end] if kind != "equal")


def file_diff(before: bytes, after: bytes, context: int = 3) -> Iterator[str]:
    try:
        old, new = decode(before).text, decode(after).text
    except DocumentError:
        old, new = before.decode(errors="replace"), after.decode(errors="replace")
    if "\0" in old or "\0" in new:
        yield "It is not text: look at it before you approve."
    else:
        yield from list(unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm=""))[2:]


def shortfall(key: Path | None, base: Snapshot) -> str | None:
    """Why an approval with this key will not count in CI. It is said before anyone decides."""
    if key is None:
        return (
            "Warning: a terminal is enough for local hooks only. "
            "CI also needs a signature (--sign KEY, or `enforcer init --signing-key KEY`) or a review."
        )
    if not signatures.is_listed(key, base.read(SIGNERS_PATH)):
        return (
            f"Warning: the base's {SIGNERS_PATH} does not list this key, so the signature will not count in CI. "
            "A key counts once its line is on the default branch."
        )
    return None
