"""The amendments in a change: which are approved, and which changes and statements they cover."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from enforcer.contracts.annotations import bare_claim
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.identity import fingerprint, spellings
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import AMENDMENTS_FOLDER, SIGNERS_PATH
from enforcer.core.text import one_line

if TYPE_CHECKING:
    from enforcer.amendments.format import Amendment

Kind = Literal["attested", "accepted", "existing", "trusted check"]
_DIGEST = " (sha256:"
SHOWN_WIDTH = 200

# Given an amendment's path and content: the login of a reviewer who approved exactly that.
Reviewer = Callable[[str, bytes], str | None]


class Link:
    """The changes of one amendment, by what they start from."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._steps: dict[tuple[str, str | None], list[Change]] = defaultdict(list)
        for change in changes:
            self._steps[change.aspect, change.before].append(change)

    def outcomes(self, change: Change, start: str | None, keys: Sequence[str]) -> list[str | None]:
        """What this amendment lets the subject of `change` become, from `start`."""
        return [
            step.after
            for step in self._steps.get((change.aspect, start), ())
            # The text of a test names it, wherever its file has moved to.
            if change.aspect == "test" or step.contract in (change.contract, *keys)
            # A wording names its own criterion, whose position may have changed since.
            if change.aspect in ("wording", "test") or step.subject == change.subject
        ]


def _copies_covered(change: Change, chain: Iterable[Link], keys: Sequence[str]) -> int:
    """How often the change is approved. Amendments apply in order, so A to B and B to C cover A to C."""
    state, copies = change.before, 0
    for link in chain:
        if direct := link.outcomes(change, change.before, keys).count(change.after):
            copies = direct + (copies if state == change.after else 0)
            state = change.after
        elif state is not None and (onward := link.outcomes(change, state, keys)):
            state = change.after if change.after in onward else onward[0]
            copies = onward.count(state)
    return copies if state == change.after else 0


class Statement(NamedTuple):
    """`text` is what the person reads, and `digest` what binds them."""

    kind: str
    contract: str
    label: str
    text: str
    digest: str
    # Earlier versions knew an entry with a `feature_id` by its position.
    had_no_id: bool = False
    # The same, in the terms that stored files may have for the criterion.
    former: "Statement | None" = None

    @classmethod
    def of(cls, change: Change) -> "Statement | None":
        text, marker, digest = (change.after or "").rpartition(_DIGEST)
        if not marker or change.before is not None:
            return None
        return cls(change.aspect, change.contract, change.subject, text, digest.removesuffix(")"))

    def as_change(self) -> Change:
        return Change(self.contract, self.kind, self.label, None, f"{self.text}{_DIGEST}{self.digest})")

    def reads_as(self, other: "Statement") -> bool:
        """Whether both show the same criterion. An agent could draft one text above the digest of another."""
        by_position = self.label[:1] == "#" and (other.label[:1] == "#" or other.had_no_id)
        same_label = self.label == other.label or by_position
        if self.kind == "trusted check":
            return same_label and self.text == other.text
        # Notes come and go after a Markdown claim.
        return same_label and self.text.startswith(bare_claim(other.text)[: SHOWN_WIDTH - 10])


def about_claim(kind: Kind, contract: Contract, criterion: Criterion) -> Statement:
    claim = bare_claim(criterion.claim) if contract.is_markdown else criterion.claim
    former = about_claim(kind, contract, spellings(criterion)[1]) if criterion.former else None
    return about(kind, contract, criterion, claim, fingerprint(contract, criterion))._replace(former=former)


def about(kind: Kind, contract: Contract, criterion: Criterion, text: str, digest: str) -> Statement:
    had_no_id = criterion.terms.id is None and criterion.id is not None
    return Statement(kind, contract.key, criterion.label, one_line(text, SHOWN_WIDTH), digest, had_no_id)


class LedgerEntry(NamedTuple):
    path: str
    amendment: "Amendment"
    changes: tuple[Change, ...]
    approval: str | None = None  # "terminal", "signature" or "review"
    approver: str = ""


def read_amendment(path: str, content: bytes) -> LedgerEntry:
    from enforcer.amendments.format import Amendment

    amendment = Amendment.load(content)
    return LedgerEntry(path, amendment, tuple(record.as_change() for record in amendment.changes))


def amendment_paths(snapshot: Snapshot) -> list[str]:
    return [path for path in snapshot.under(AMENDMENTS_FOLDER) if path.endswith(".json")]


def _is_copy(entry: LedgerEntry, other: LedgerEntry) -> bool:
    return (entry.amendment.created_at, entry.changes) == (other.amendment.created_at, other.changes)


class Ledger:
    """An amendment that the base already has is spent: it approves no change, but its word on a pass stands."""

    def __init__(
        self,
        base: Snapshot,
        head: Snapshot,
        strict: bool = False,
        reviewer: Reviewer | None = None,
        signers: Snapshot | None = None,
    ) -> None:
        self.base, self.head, self.strict = base, head, strict
        self._signers, self._reviewer = signers or base, reviewer
        # Filled as `new` is read.
        self.unreadable: dict[str, DocumentError] = {}

    @cached_property
    def _old(self) -> list[LedgerEntry]:
        entries = []
        for path in amendment_paths(self.base):
            with suppress(DocumentError):
                entries.append(read_amendment(path, self.base.read(path) or b""))
        return entries

    @cached_property
    def earlier_changes(self) -> list[Change]:
        """What the base's amendments approved."""
        return [change for entry in self._old for change in entry.changes]

    def was_amended(self, wording: str) -> bool:
        """Whether an amendment of the base reworded this. A branch that began earlier may still hold it."""
        return any(change.before == wording and change.after for change in self.earlier_changes)

    @cached_property
    def new(self) -> list[LedgerEntry]:
        """Oldest first. A copy of another amendment, under any name, is not new."""
        entries: list[LedgerEntry] = []
        for path in amendment_paths(self.head):
            if self.head.blob_id(path) == self.base.blob_id(path):
                continue
            content = self.head.read(path) or b""
            try:
                entry = read_amendment(path, content)
            except DocumentError as error:
                self.unreadable[path] = error
                continue
            seen = (*self._old, *(other for other in entries if other.approval))
            if not any(_is_copy(entry, other) for other in seen):
                entries.append(self._approved(entry, content))
        return sorted(entries, key=lambda entry: entry.amendment.created_at)

    def _approved(self, entry: LedgerEntry, content: bytes) -> LedgerEntry:
        from enforcer.amendments import signatures

        amendment = entry.amendment
        if amendment.signature:
            signers = self._signers.read(SIGNERS_PATH)
            if name := signatures.signer(signatures.payload(content), amendment.signature, signers):
                return entry._replace(approval="signature", approver=name)
        if self._reviewer and (login := self._reviewer(entry.path, content)):
            return entry._replace(approval="review", approver=login)
        if amendment.confirmed and not self.strict:
            return entry._replace(approval="terminal", approver=amendment.author)
        return entry._replace(approver=amendment.author)

    @cached_property
    def approved_tests(self) -> set[str | None]:
        """The text of each test that a new amendment approves."""
        changes = (change for entry in self.new if entry.approval for change in entry.changes)
        return {change.after for change in changes if change.aspect == "test"}

    @cached_property
    def _links(self) -> list[tuple[LedgerEntry, Link]]:
        return [(entry, Link(entry.changes)) for entry in self.new]

    def covers(self, changes: Sequence[Change], keys: Sequence[str] = (), pending: bool = False) -> bool:
        """`keys` are the contract's earlier names. `pending` counts amendments that await approval too."""
        return bool(changes) and all(self.copies_covered(change, keys, pending) for change in changes)

    def copies_covered(self, change: Change, keys: Sequence[str] = (), pending: bool = False) -> int:
        chain = (link for entry, link in self._links if entry.approval or pending)
        return _copies_covered(change, chain, keys)

    @cached_property
    def rewordings(self) -> dict[str | None, str]:
        """Each newly approved wording, and the amendment that first recorded it: signing may come later."""
        first: dict[Change, str] = {}
        approved = {}
        for entry in self.new:
            for change in (change for change in entry.changes if change.aspect == "wording"):
                path = first.setdefault(change, entry.path)
                if entry.approval:
                    approved[change.after] = path
        return approved

    @cached_property
    def _statements(self) -> dict[tuple[str, str], list[tuple[Statement, bool]]]:
        """By kind and digest, each with whether it is new."""
        found = defaultdict(list)
        for entry in (*self._old, *(entry for entry in self.new if entry.approval)):
            for statement in filter(None, map(Statement.of, entry.changes)):
                found[statement.kind, statement.digest].append((statement, bool(entry.approval)))
        return found

    def has_statement(
        self, statement: Callable[[], Statement], keys: Sequence[str], only_new: bool = False
    ) -> bool:
        """Whether a person said this, of this contract or of the file that it was before it moved."""
        if not self._statements:
            return False
        wanted = statement()
        for said, is_new in self._statements.get((wanted.kind, wanted.digest), ()):
            has_moved = not only_new and said.contract.partition("@")[0] not in self.head
            if said.reads_as(wanted) and (is_new or not only_new) and (said.contract in keys or has_moved):
                return True
        former = wanted.former
        return former is not None and self.has_statement(lambda: former, keys, only_new)


def unwaived(findings: Iterable[Finding], comparison: Comparison, ledger: Ledger) -> Iterator[Finding]:
    """The findings that no approved amendment covers."""
    keys = {lineage.last.path: lineage.keys for lineage in comparison.lineages}
    used: Counter[Change] = Counter()
    for finding in findings:
        if not finding.changes or not ledger.new:
            yield finding
            continue
        known = keys.get(finding.path, ())
        # Entries without ids can read alike. Approval for one of them is not approval for each.
        shares = [
            (change._replace(subject="") if change.aspect == "wording" else change)
            for change in finding.changes
            if change.aspect in ("wording", "skip") and (finding.criterion or "").startswith("#")
        ]
        is_used_up = any(0 < ledger.copies_covered(change, known) <= used[change] for change in shares)
        if not is_used_up and ledger.covers(finding.changes, known):
            used.update(shares)
        elif not is_used_up and ledger.covers(finding.changes, known, pending=True):
            yield replace(
                finding, fix=f"An amendment covers this, once it is approved. Otherwise: {finding.fix}"
            )
        else:
            yield finding
