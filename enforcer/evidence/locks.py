"""`verification-changed`: the check that a committed criterion relies on, and its files, stay as they are."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.model import Contract, Criterion
from enforcer.diff.comparison import Comparison, Held, Lineage
from enforcer.diff.contract_rules import remedy
from enforcer.diff.differences import subject
from enforcer.errors import DocumentError
from enforcer.evidence.receipts import EVIDENCE_FOLDER, content_hash, receipt_path
from enforcer.evidence.shelf import Shelf
from enforcer.evidence.verification import Verification, lock_patterns, matches_lock, own_verification
from enforcer.findings import Change, Finding
from enforcer.git.history import FileChange
from enforcer.text import listed

_AT_BASE = -1


class Lock(NamedTuple):
    verification: Verification
    since: int  # the index of the commit that first held it


def _is_same_check(old: Verification, new: Verification) -> bool:
    """A bare command may be written into the entry, with more locks but no fewer."""
    bare = old.spec == {"run": new.spec.get("run")}
    return old.spec == new.spec or (bare and set(lock_patterns(old)) <= set(lock_patterns(new)))


def _is_entry_edit(held: Held, head: Criterion, old: Verification) -> bool:
    """A rewritten wording, `verify` or probe is judged as a change to the entry, and not again here."""
    terms = held.criterion.terms
    # Without an id, a receipt goes by the wording, so an amended entry starts afresh.
    reworded = head.id is None and held.at_base is not None and held.at_base.terms[:3] != terms[:3]
    if reworded or terms[:3] != head.terms[:3]:
        return True
    only_added = set(terms.probes) < set(head.terms.probes) or held.criterion.command == head.command
    return old.source == "contract" and (terms.verify is not None or not only_added)


class Locks:
    def __init__(self, comparison: Comparison, ledger: Ledger, base: Shelf, head: Shelf) -> None:
        self._comparison, self._ledger, self._base, self._head = comparison, ledger, base, head

    @cached_property
    def _history(self) -> dict[str, list[tuple[int, FileChange]]]:
        history: dict[str, list[tuple[int, FileChange]]] = {}
        for number, commit in enumerate(self._comparison.commits):
            for path, change in commit.files.items():
                history.setdefault(path, []).append((number, change))
        return history

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return {commit.id: number for number, commit in enumerate(self._comparison.commits)}

    @cached_property
    def _touched(self) -> list[str]:
        return sorted(self._comparison.changed.union(self._history))

    def findings(self) -> Iterator[Finding]:
        receipts_changed = any(path.startswith(EVIDENCE_FOLDER) for path in self._touched)
        reliant: dict[tuple[str, str], list[str]] = {}
        for lineage in (lineage for lineage in self._comparison.lineages if lineage.live):
            has_receipts = receipts_changed or bool(self._base.receipts)
            for held, head in lineage.pairs:
                if not (
                    held and head and (has_receipts or held.criterion.terms.verify or held.criterion.command)
                ):
                    continue
                if lock := self._lock(lineage, held):
                    yield from self._replaced(lineage, held, head, lock)
                    for path_and_blob in self._edited_files(lock):
                        reliant.setdefault(path_and_blob, []).append(head.label)
        for (path, blob), labels in reliant.items():
            if finding := self._file_finding(path, blob, labels):
                yield finding

    def _lock(self, lineage: Lineage, held: Held) -> Lock | None:
        """The first committed check of this criterion, other than one whose removal a person approved."""
        for lock in self._committed_checks(lineage, held):
            removal = Change(
                lineage.last.key, "check", subject(held.criterion), lock.verification.canonical, None
            )
            if not (self._ledger.new and self._ledger.covers([removal], lineage.keys)):
                return lock
        return None

    def _committed_checks(self, lineage: Lineage, held: Held) -> Iterator[Lock]:
        """Oldest first."""
        written = own_verification(held.criterion, None)
        if held.at_base and lineage.base:
            filed = self._base.receipt(lineage.base, held.at_base)
            if found := own_verification(held.at_base, filed.receipt if filed else None):
                yield Lock(written if written and found.source == "contract" else found, _AT_BASE)
        since = self._numbers.get(held.checked_since, 0)
        recorded = self._recorded_commands(held.origin, held.criterion)
        yield from (lock for lock in recorded if written is None or lock.since < since)
        if written:
            yield Lock(written, since)

    def _recorded_commands(self, contract: Contract, criterion: Criterion) -> Iterator[Lock]:
        versions = self._history.get(receipt_path(contract, criterion), []) if self._history else []
        for number, blob in ((number, change.after) for number, change in versions if change.after):
            from enforcer.evidence.receipt_format import Receipt

            with suppress(DocumentError):
                receipt = Receipt.load(self._comparison.repository.read_object(blob))
                if receipt.source == "command" and receipt.verification:
                    yield Lock(Verification(receipt.verification, "command"), number)

    def _replaced(self, lineage: Lineage, held: Held, head: Criterion, lock: Lock) -> Iterator[Finding]:
        contract, old = lineage.last, lock.verification
        filed = self._head.receipt(contract, head, lineage.keys)
        new = own_verification(head, filed.receipt if filed else None)
        if _is_entry_edit(held, head, old) or (new and _is_same_check(old, new)):
            return
        yield Finding(
            "verification-changed",
            contract.path,
            f"Its committed check was {'replaced' if new else 'removed'}.",
            remedy("verification-changed", head.label),
            head.line,
            criterion=head.label,
            before=old.summary,
            after=new.summary if new else None,
            changes=(
                Change(contract.key, "check", subject(head), old.canonical, new.canonical if new else None),
            ),
        )

    def _edited_files(self, lock: Lock) -> Iterator[tuple[str, str]]:
        """Each touched file under the lock, with the blob that it is held to."""
        patterns = lock_patterns(lock.verification)
        explicit = "locks" in lock.verification.spec
        for path in self._touched if explicit else patterns:
            is_touched = path in self._comparison.changed or path in self._history
            if (
                is_touched
                and matches_lock(lock.verification, patterns, path)
                and (blob := self._held_blob(path, lock.since))
            ):
                yield path, blob

    def _held_blob(self, path: str, since: int) -> str | None:
        """The file as it was when the lock was committed or, if it came later, as it first arrived."""
        history = self._history.get(path, [])
        earlier = [change.after for number, change in history if number <= since]
        blob = earlier[-1] if earlier else self._comparison.base.blob_id(path)
        return blob or next(
            (change.after for number, change in history if number > since and change.after), None
        )

    def _file_finding(self, path: str, blob: str, labels: list[str]) -> Finding | None:
        if blob == self._comparison.head.blob_id(path):
            return None
        before, after = content_hash(self._comparison.repository.read_object(blob)), self._head.hash(path)
        if before == after:
            return None
        return Finding(
            "verification-changed",
            path,
            f"This file was {'edited' if after else 'removed'}, and the check of {listed(labels)} relies on it.",
            "Put new tests in another file. " + remedy("verification-changed", labels[0]),
            line=1,
            criterion=labels[0],
            changes=(Change(path, "file", "", f"sha256:{before}", after and f"sha256:{after}"),),
            original=blob,
        )
