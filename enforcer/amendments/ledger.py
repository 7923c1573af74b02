"""The amendments in a change: which are approved, and what they cover."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcer.errors import DocumentError
from enforcer.findings import Change, Finding
from enforcer.git import Snapshot
from enforcer.text import one_line, quoted

if TYPE_CHECKING:
    from enforcer.amendments.format import Amendment

AMENDMENTS_FOLDER = ".enforcer/amendments/"
# Given an amendment's path and content: the login of a reviewer who approved exactly that.
Reviewer = Callable[[str, bytes], str | None]


class Entry(NamedTuple):
    path: str
    amendment: "Amendment"
    changes: tuple[Change, ...]
    approval: str | None = None  # "terminal", "signature" or "review"
    approver: str = ""


def read_amendment(path: str, content: bytes) -> Entry:
    from enforcer.amendments.format import Amendment

    amendment = Amendment.load(content)
    return Entry(path, amendment, tuple(record.as_change() for record in amendment.changes))


def _paths(snapshot: Snapshot) -> list[str]:
    return [path for path in snapshot.under(AMENDMENTS_FOLDER) if path.endswith(".json")]


def _same_thing(first: Change, second: Change, keys: Sequence[str]) -> bool:
    # A wording names its own criterion, whose position may have changed since.
    same_subject = first.aspect == "wording" or first.subject == second.subject
    return first.aspect == second.aspect and same_subject and first.contract in (second.contract, *keys)


def standing_change(aspect: str, contract: str, label: str, text: str, digest: str) -> Change:
    """A person's word that outlasts the change that it came in. `Ledger.vouches` finds it by the digest."""
    return Change(contract, aspect, label, None, f"{one_line(text, 200)} (sha256:{digest})")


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
        self._base, self._head, self._signers = base, head, signers or base
        self._strict, self._reviewer = strict, reviewer
        self._unreadable: dict[str, DocumentError] = {}

    @cached_property
    def _old(self) -> list[Entry]:
        entries = []
        for path in _paths(self._base):
            with suppress(DocumentError):
                entries.append(read_amendment(path, self._base.read(path) or b""))
        return entries

    @cached_property
    def new(self) -> list[Entry]:
        """Oldest first. A copy of another amendment, under any name, is not new."""
        entries: list[Entry] = []
        for path in _paths(self._head):
            if self._head.blob_id(path) == self._base.blob_id(path):
                continue
            content = self._head.read(path) or b""
            try:
                entry = read_amendment(path, content)
            except DocumentError as error:
                self._unreadable[path] = error
                continue
            seen = (*self._old, *(other for other in entries if other.approval))
            if all(
                (other.amendment.created_at, other.changes) != (entry.amendment.created_at, entry.changes)
                for other in seen
            ):
                entries.append(self._approved(entry, content))
        return sorted(entries, key=lambda entry: entry.amendment.created_at)

    def _approved(self, entry: Entry, content: bytes) -> Entry:
        from enforcer.amendments import signing

        amendment = entry.amendment
        signers = self._signers.read(signing.SIGNERS_PATH)
        if amendment.signature and (
            name := signing.signer(signing.payload(content), amendment.signature, signers)
        ):
            return entry._replace(approval="signature", approver=name)
        if self._reviewer and (login := self._reviewer(entry.path, content)):
            return entry._replace(approval="review", approver=login)
        if amendment.confirmed and not self._strict:
            return entry._replace(approval="terminal", approver=amendment.author)
        return entry._replace(approver=amendment.author)

    def covers(self, changes: Sequence[Change], keys: Sequence[str] = (), pending: bool = False) -> bool:
        """`keys` are the contract's earlier names. `pending` counts amendments that await approval too."""
        return bool(changes) and all(self.copies_covered(change, keys, pending) for change in changes)

    def copies_covered(self, change: Change, keys: Sequence[str] = (), pending: bool = False) -> int:
        """How often this change is approved. Amendments apply in order, so A to B and B to C cover A to C."""
        state, copies = change.before, 0
        for entry in self.new:
            if not (entry.approval or pending):
                continue
            steps, direct = (
                [
                    step
                    for step in self._index[entry.path].get((change.aspect, start), ())
                    if _same_thing(step, change, keys)
                ]
                for start in (state, change.before)
            )
            again = [step for step in direct if step.after == change.after]
            if again:
                state, copies = change.after, len(again) + (copies if state == change.after else 0)
            elif steps and state is not None:
                state = change.after if any(step.after == change.after for step in steps) else steps[0].after
                copies = 1
        return copies if state == change.after else 0

    @cached_property
    def _index(self) -> dict[str, dict[tuple[str, str | None], list[Change]]]:
        index: dict[str, dict[tuple[str, str | None], list[Change]]] = {entry.path: {} for entry in self.new}
        for entry in self.new:
            for change in entry.changes:
                index[entry.path].setdefault((change.aspect, change.before), []).append(change)
        return index

    @cached_property
    def rewordings(self) -> dict[str | None, str]:
        """Each newly approved wording, and the amendment that approved it."""
        approved = (entry for entry in self.new if entry.approval)
        return {
            change.after: entry.path
            for entry in approved
            for change in entry.changes
            if change.aspect == "wording"
        }

    @cached_property
    def _standing(self) -> dict[tuple[str, str], list[tuple[str, bool]]]:
        """By aspect and fingerprint: the contract, and whether the amendment is new."""
        standing: dict[tuple[str, str], list[tuple[str, bool]]] = {}
        for entry in (*self._old, *(entry for entry in self.new if entry.approval)):
            for change in entry.changes:
                if change.after and " (sha256:" in change.after:
                    digest = change.after.rpartition("(sha256:")[2].removesuffix(")")
                    standing.setdefault((change.aspect, digest), []).append(
                        (change.contract, bool(entry.approval))
                    )
        return standing

    def vouches(
        self, aspect: str, digest: Callable[[], str], keys: Sequence[str], only_new: bool = False
    ) -> bool:
        """Whether a person gave this kind of word for that fingerprint, in this contract or before it moved."""
        if not self._standing:
            return False
        return any(
            (is_new or not only_new)
            and (key in keys or (not only_new and key.partition("@")[0] not in self._head))
            for key, is_new in self._standing.get((aspect, digest()), ())
        )

    def findings(self) -> Iterator[Finding]:
        approved = Counter(change for entry in self.new if entry.approval for change in entry.changes)
        for entry in self.new:
            if not entry.approval and not all(approved[change] for change in entry.changes):
                yield Finding("amendment-unapproved", entry.path, self._lack(entry), self._way_out(), line=1)
        for path, error in self._unreadable.items():
            message = f"This is not an amendment that `enforcer amend` wrote: {error.problem}."
            yield Finding(
                "amendment-unapproved", path, message, "Remove it, and ask a person to amend.", line=1
            )
        for path in _paths(self._base):
            if self._head.blob_id(path) != self._base.blob_id(path) and not self._is_reformatted(path):
                # Without its record, a spent amendment could be brought back and used again.
                yield Finding(
                    "policy-loosened",
                    path,
                    f"The record of a past amendment was {'rewritten' if path in self._head else 'removed'}.",
                    "Restore it with `enforcer check --fix`.",
                    line=1,
                    changes=(Change(path, "file", "", self._base.blob_id(path), self._head.blob_id(path)),),
                    original=self._base.blob_id(path),
                )

    def _is_reformatted(self, path: str) -> bool:
        with suppress(DocumentError):
            return read_amendment(path, self._base.read(path) or b"") == read_amendment(
                path, self._head.read(path) or b""
            )
        return False

    def _lack(self, entry: Entry) -> str:
        name = f"The amendment {quoted(entry.amendment.reason, 60)}"
        if entry.amendment.signature:
            return f"{name} has no valid signature from a key in the base's .enforcer/allowed_signers."
        if entry.amendment.confirmed:
            return f"{name} was only confirmed at a terminal, which is not enough here."
        return f"{name} was neither confirmed nor signed."

    def _way_out(self) -> str:
        again = "A person runs `enforcer amend` again, signing with an enrolled key"
        return (
            f"{again}, or a reviewer with write access approves the pull request."
            if self._strict
            else f"{again}."
        )
