"""The decisions of one review, which stay in memory until all of them are recorded together."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.amendments.format import Rejection
from enforcer.amendments.requests import answer_to, form_of, kept_forms, proposal_in_words
from enforcer.commands.amend import author_of, once_recorded, outdated_passes, record, require_unchanged
from enforcer.commands.ask import proposed_entry, proposed_file, require_askable
from enforcer.commands.fix.repairs import backup_folder, plan_repairs
from enforcer.commands.proposals import Proposal, views_of
from enforcer.commands.review.inbox import VACUOUS, Inbox, InboxItem, files_of
from enforcer.contracts.edits import drop, reread
from enforcer.contracts.folders import criterion_folders
from enforcer.contracts.identity import criterion_name, fingerprint, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import parse_config
from enforcer.core.config_edits import with_settings
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot, bases
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import CONFIG_PATH, REJECTIONS_FOLDER, REQUESTS_FOLDER
from enforcer.core.text import counted, one_line, slug
from enforcer.evidence.receipts import current_tests
from enforcer.evidence.store import EvidenceStore

Verb = Literal["accepted", "edited", "dropped", "attested", "existing", "rejected"]


class ReviewDecision(NamedTuple):
    item: InboxItem
    verb: Verb
    note: str = ""


class Outcome(NamedTuple):
    proposal: Proposal
    # Changes that no item showed in this form, which the last screen therefore must.
    unseen: list[Finding]
    reopened: list[str]
    # The errors that `check` will still find.
    left: list[Finding]


@dataclass
class OpenReview:
    inbox: Inbox
    decisions: list[ReviewDecision] = field(default_factory=list)
    # Statements and edits. What is approved is worked out at the end, from the files as they then are.
    draft: Proposal = field(default_factory=Proposal)

    def copy(self) -> "OpenReview":
        return OpenReview(self.inbox, [*self.decisions], self.draft.copy())

    @property
    def head(self) -> Snapshot:
        return self.inbox.views[0].comparison.head.with_edits(self.draft.edits)

    def current(self, item: InboxItem) -> tuple[Contract, Criterion] | None:
        """The item's criterion after the decisions so far, which may have moved, restored or removed it."""
        if item.criterion is None:
            return None
        contract = (item.entry or item.criterion)[0]
        if self.draft.edits.keys().isdisjoint(files_of(contract)):
            return item.entry
        contract = reread(contract, self.head.read(contract.path) or b"", self.head)
        by_name = {criterion_name(contract, entry): entry for entry in contract.criteria}
        names = (criterion_name(*version) for version in (item.entry, item.locked) if version)
        return next(((contract, by_name[name]) for name in names if name in by_name), None)

    def undecided(self, item: InboxItem) -> list[Finding]:
        """Two requests can come with the same pending change. The first answer settles it."""
        settled = {id(found) for decision in self.decisions for found in decision.item.findings}
        return [found for found in item.findings if id(found) not in settled]

    def is_moot(self, item: InboxItem) -> bool:
        """Whether an earlier decision has already taken this pass back, or attested it."""
        if item.kind != "pass":
            return False
        found = self.current(item)
        attested = [one.item for one in self.decisions if one.verb == "attested"]
        return not (found and found[1].passing) or any(other.entry == item.entry for other in attested)

    def proposed(self, item: InboxItem) -> bytes | None:
        """The item's file with its request's proposal in it. Raises `EnforcerError` where that does not fit."""
        if item.request is None or item.request.kept:
            return None
        if item.request.file:
            return proposed_file(item.request, self.head)
        found = self.current(item)
        try:
            return proposed_entry(item.request, *found) if found else None
        except EnforcerError:
            # The agent has made the edit as well as asking for it.
            if self.undecided(item):
                return None
            raise

    def accept(self, item: InboxItem) -> None:
        if item.kind == "pass":
            return self.give_word(item, "existing" if is_vacuous(item) else "attested")
        content = self.proposed(item)
        if content is None and item.request and not (item.request.kept or self.undecided(item)):
            raise EnforcerError(
                f"The request about {item.id} proposes nothing that can be written in.",
                "Edit it in `enforcer review` at a terminal, or reject it.",
            )
        if content is not None:
            self.draft.edits[item.path] = content
        for change in item.amendment.changes if item.amendment else ():
            self.draft.state(change)
        return self._decide(item, "accepted")

    def write(self, item: InboxItem, content: bytes) -> None:
        """Takes the item's file as the person saved it in their editor."""
        if item.request and item.request.file:
            require_askable(self.head, item.path)
        if item.path == CONFIG_PATH:
            parse_config(content)
        for contract in self.inbox.views[0].comparison.contracts:
            try:
                if contract.path == item.path:
                    reread(contract, content)
            except DocumentError as error:
                raise EnforcerError(f"{item.path} cannot be read: {error}.", "Edit it again.") from error
        self.draft.edits[item.path] = content
        self._decide(item, "edited")

    def drop(self, item: InboxItem) -> None:
        self.draft.edits[item.path] = drop(*self._require(item))
        self._decide(item, "dropped")

    def give_word(self, item: InboxItem, kind: Literal["attested", "existing"]) -> None:
        if item.has_failed:
            raise EnforcerError(
                f"A test of {item.id} fails, and no one's word can change that.",
                "Reject it with a note for the agent, or correct the test.",
            )
        self.draft.give_word(kind, *self._require(item))
        self._decide(item, kind)

    def reject(self, item: InboxItem, note: str) -> None:
        """Puts back what was changed, takes back a pass that rests on it, and keeps the note."""
        pending = [found for found in self.undecided(item) if found.changes]
        resting = list(self._passes_resting_on(kept_forms(item.request))) if item.request else []
        self._restore(item, {change for found in pending for change in found.changes})
        for other in resting:
            if (found := self.current(other)) and found[1].passing:
                self.draft.reopen(*found, self.head)
        found = self.current(item)
        if found and item.kind == "pass":
            self._take_back(*found)
        elif found and found[1].passing and pending and self._is_new_pass(item):
            self.draft.reopen(*found, self.head)
        content = self._rejection(item, note, found or item.criterion).dump()
        self.draft.edits[
            f"{REJECTIONS_FOLDER}{slug(item.id.lstrip('#'))}-{content_hash(content)[:6]}.json"
        ] = content
        self._decide(item, "rejected", note)

    def _passes_resting_on(self, forms: set[Change]) -> Iterator[InboxItem]:
        """Those whose receipts were made with a test, a file or a wording in one of these forms."""
        comparison = self.inbox.views[0].comparison
        store = EvidenceStore(comparison.head, comparison.contracts)
        names = {form.subject for form in forms}
        files = {(form.contract, form.after) for form in forms if form.aspect == "file"}
        for contract in comparison.contracts if forms else ():
            for criterion in contract.criteria:
                stored = store.receipt(contract, criterion) if criterion.passing else None
                if not (stored and (receipt := stored.receipt)):
                    continue
                ran = {test.digest for test in receipt.tests}
                tests = current_tests(receipt, store.sources)
                is_reworded = any(form.after == criterion.terms.wording for form in forms)
                if (
                    any(test.id in names and test.digest in ran for test in tests)
                    or any((path, f"sha256:{recorded}") in files for path, recorded in receipt.locks.items())
                    or (is_reworded and has_fingerprint(contract, criterion, receipt.fingerprint))
                ):
                    yield InboxItem("pass", contract.path, (contract, criterion))

    def _is_merged(self, path: str) -> bool:
        repository = self.head.repository
        tip = repository.resolve("HEAD")
        point = tip and bases.branch_point(repository, tip)
        return bool(point and repository.find_object(f"{point}:{path}"))

    def _take_back(self, contract: Contract, criterion: Criterion) -> None:
        self.draft.reopen(contract, criterion, self.head)
        # Its receipt goes too, or the same evidence could be offered again.
        for folder in criterion_folders(contract, criterion):
            self.draft.edits |= dict.fromkeys(self.head.under(folder))

    def _decide(self, item: InboxItem, verb: Verb, note: str = "") -> None:
        if item.request_path:
            self.draft.edits[item.request_path] = None
            if item.request and item.request.kept and self._is_merged(item.request_path):
                self.draft.state(answer_to(item.request_path))
        self.decisions.append(ReviewDecision(replace(item, findings=self.undecided(item)), verb, note))

    def _require(self, item: InboxItem) -> tuple[Contract, Criterion]:
        if found := self.current(item):
            return found
        raise EnforcerError(f"{item.id} is no longer in its list.", "Leave it, or reject it.")

    def _is_new_pass(self, item: InboxItem) -> bool:
        if item.entry is None or item.is_about_a_file:
            return False
        (contract, criterion), reports = item.entry, self.inbox.views[0].report.contracts
        proofs = next(entry.proofs for entry in reports if entry.path == contract.path)
        return criterion.position in proofs and proofs[criterion.position].new

    def _restore(self, item: InboxItem, changes: set[Change]) -> None:
        edits = self.draft.edits
        if item.amendment:
            edits[item.path] = None
        if item.path == CONFIG_PATH and CONFIG_PATH in self.head:
            # The last is the branch's own view, which holds the value that was agreed.
            ordered = (change for found in reversed(item.findings) for change in found.changes)
            values = {
                tuple(change.subject.split(".")): change.before and json.loads(change.before)
                for change in ordered
                if change in changes and change.contract == CONFIG_PATH and " " not in change.subject
            }
            edits[CONFIG_PATH] = with_settings(self.head.read(CONFIG_PATH), values)
        elif changes:
            options = replace(self.inbox.options, edits=dict(edits), repairing=True)
            repository = self.head.repository
            edits |= plan_repairs(repository, options, lambda found: not changes.isdisjoint(found.changes))

    def _rejection(self, item: InboxItem, note: str, about: tuple[Contract, Criterion] | None) -> Rejection:
        if item.request:
            proposal = proposal_in_words(item.request)
            what = f"the request ({one_line(proposal or item.request.reason, 200)})"
        else:
            what = "the pass" if item.kind == "pass" else f"the change to {item.path}"
        return Rejection(
            contract=about[0].key if about else None,
            criterion=about[1].label if about else None,
            fingerprint=fingerprint(*about) if about else None,
            file=item.path if item.is_about_a_file else None,
            what=what,
            request=item.request,
            note=mask(note),
            author=author_of(self.head.repository),
            created_at=datetime.now(UTC),
        )

    def conclude(self) -> Outcome:
        """Checks the files as they will be. Only what was accepted, or written in this review, is approved."""
        repository, before = self.head.repository, self.inbox.views
        options = replace(self.inbox.options, replay="none", held_out=None)
        views = views_of(repository, replace(options, edits=self.draft.edits, repairing=True))
        known = {change for view in before for found in view.approvable for change in found.changes}
        agreed = [one.item for one in self.decisions if one.verb != "rejected"]
        written = {item.path for item in agreed if item.path in self.draft.edits}
        taken_back = {
            item.path for item, verb, _ in self.decisions if (item.kind, verb) == ("pass", "rejected")
        }
        on_the_branch = {change for found in views[0].approvable for change in found.changes}
        refused = (item.request for item, verb, _ in self.decisions if verb == "rejected" and item.request)
        undone = {form for request in refused for form in kept_forms(request)}

        def is_ours(change: Change, path: str) -> bool:
            # Undoing a commit of the branch can itself look like an edit to the next commit's check.
            # A kept edit that was verified is locked for the branch as well.
            was_kept = form_of(change._replace(after=change.before)) in undone
            is_undoing = path in self.draft.edits and (was_kept or change not in on_the_branch)
            # The receipt of a rejected pass takes its locked check along.
            is_released = path in taken_back and (change.aspect, change.after) == ("check", None)
            return change not in known and (path in written or is_undoing or is_released)

        proposal, unseen = self.draft.copy(), []
        for view in views:
            # Twins have equal changes, and each needs its own yes.
            accepted = Counter(change for item in agreed for change in item.changes)
            chosen = []
            for found in view.approvable:
                changes = tuple(one for one in found.changes if accepted[one] > 0 or is_ours(one, found.path))
                if any(one not in known and one not in proposal.changes for one in changes):
                    unseen.append(replace(found, changes=changes))
                accepted.subtract(changes)
                chosen += [replace(found, changes=changes)] if changes else []
            proposal.approve(view, chosen)
        # A request that was left stays open, even where a change that was accepted comes close to it.
        proposal.edits = dict(self.draft.edits)
        after = once_recorded(repository, options, proposal)
        outdated = outdated_passes(before[0], after, proposal) if proposal.changes else []
        for contract, criterion in outdated:
            proposal.reopen(contract, criterion, self.head)
        after = once_recorded(repository, options, proposal) if outdated else after
        left = [found for found in after.report.findings if found.severity == "error"]
        return Outcome(proposal, unseen, [criterion.label for _, criterion in outdated], left)

    @property
    def reason(self) -> str:
        """The amendment's reason, where the person gives none."""
        parts = (
            f"{verb} {item.id}" + (f" ({one_line(item.request.reason, 120)})" if item.request else "")
            for item, verb, _ in self.decisions
        )
        return one_line(f"Review: {'; '.join(parts)}", 2000)


def is_vacuous(item: InboxItem) -> bool:
    """Whether its check holds without work of its own. A yes then keeps that check running."""
    is_early = item.proof is not None and item.proof.caveat is not None and not item.findings
    return is_early or any(found.rule == VACUOUS for found in item.findings)


def close(review: OpenReview, outcome: Outcome, reason: str, confirmed: bool, key: Path | None) -> str:
    """One amendment and one signature for everything. Returns what to tell the person."""
    repository = review.head.repository
    opened = review.inbox.as_opened
    require_unchanged(repository, {path: opened[path] for path in outcome.proposal.edits if path in opened})
    working = working_snapshot(repository)
    # What a rejection puts back or deletes, such as an attached file, may never have been committed.
    rejects = any(decision.verb == "rejected" for decision in review.decisions)
    at_risk = (path for path in outcome.proposal.edits if not path.startswith(REQUESTS_FOLDER))
    replaced = {path: working.read(path) for path in at_risk} if rejects else {}
    backups = backup_folder(repository)
    for path, content in replaced.items():
        if content is not None:
            write_atomically(backups / path, content)
    amendment = record(repository, outcome.proposal, reason or review.reason, confirmed, key)
    lines = [
        f"Recorded {counted(len(review.decisions), 'decision')}"
        + (f" in {amendment}." if amendment else "."),
        *([f"The files as they were are in {backups}"] if any(replaced.values()) else []),
        'It is all staged: git commit -m "Review"',
    ]
    return "\n".join(lines)
