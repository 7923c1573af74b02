"""The amendments in a change: which are approved, and what they cover."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change
from enforcer.core.git import Snapshot
from enforcer.core.paths import AMENDMENTS_FOLDER, SIGNERS_PATH
from enforcer.rules.amendments.chains import Link, copies_covered
from enforcer.rules.amendments.statements import Statement

if TYPE_CHECKING:
    from enforcer.rules.amendments.format import Amendment

# Given an amendment's path and content: the login of a reviewer who approved exactly that.
Reviewer = Callable[[str, bytes], str | None]


class LedgerEntry(NamedTuple):
    path: str
    amendment: "Amendment"
    changes: tuple[Change, ...]
    approval: str | None = None  # "terminal", "signature" or "review"
    approver: str = ""


def read_amendment(path: str, content: bytes) -> LedgerEntry:
    from enforcer.rules.amendments.format import Amendment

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
        from enforcer.rules.amendments import signing

        amendment = entry.amendment
        if amendment.signature:
            signers = self._signers.read(SIGNERS_PATH)
            if name := signing.signer(signing.payload(content), amendment.signature, signers):
                return entry._replace(approval="signature", approver=name)
        if self._reviewer and (login := self._reviewer(entry.path, content)):
            return entry._replace(approval="review", approver=login)
        if amendment.confirmed and not self.strict:
            return entry._replace(approval="terminal", approver=amendment.author)
        return entry._replace(approver=amendment.author)

    @cached_property
    def _links(self) -> list[tuple[LedgerEntry, Link]]:
        return [(entry, Link(entry.changes)) for entry in self.new]

    def covers(self, changes: Sequence[Change], keys: Sequence[str] = (), pending: bool = False) -> bool:
        """`keys` are the contract's earlier names. `pending` counts amendments that await approval too."""
        return bool(changes) and all(self.copies_covered(change, keys, pending) for change in changes)

    def copies_covered(self, change: Change, keys: Sequence[str] = (), pending: bool = False) -> int:
        chain = (link for entry, link in self._links if entry.approval or pending)
        return copies_covered(change, chain, keys)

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
        return False
