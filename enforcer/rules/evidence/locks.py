"""`verification-changed`: the check that a committed criterion relies on, and its files, stay as they are."""

from collections import defaultdict
from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Change, Finding
from enforcer.core.git.content import content_hash
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.text import listed, shell_word
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.evidence.committed_checks import CommittedChecks, Lock, check_change, is_same_check
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.timeline import Timeline
from enforcer.rules.evidence.verification import Verification, lock_patterns, matches_lock, own_verification
from enforcer.rules.remedies import remedy

RULE = "verification-changed"


def _is_entry_edit(held: Held, head: Criterion, old: Verification) -> bool:
    """Whether the wording, `verify` or probe was rewritten, which the wording rules already report."""
    terms = held.criterion.terms
    if terms[:3] != head.terms[:3]:
        return True
    only_added = set(terms.probes) < set(head.terms.probes) or held.criterion.command == head.command
    return old.source == "contract" and (terms.verify is not None or not only_added)


def _file_change(path: str, before: str, after: str | None) -> Change:
    return Change(path, "file", "", f"sha256:{before}", after and f"sha256:{after}")


class Locks:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, base: ArtifactStore, head: ArtifactStore
    ) -> None:
        self._comparison, self._ledger, self._base, self._head = comparison, ledger, base, head
        self._timeline = Timeline(comparison)
        self._checks = CommittedChecks(ledger, base, self._timeline)
        self._touched = comparison.changed.union(self._timeline.versions)

    def findings(self) -> Iterator[Finding]:
        reliant: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for lineage, held, head in self._candidates():
            locks = self._checks.locks(lineage, held)
            if locks and (finding := self._replaced(lineage, held, head, locks[-1].verification)):
                yield finding
            for lock in locks:
                for path_and_blob in self._touched_files(lock):
                    reliant[path_and_blob][head.label] = None
        for (path, blob), labels in reliant.items():
            if finding := self._file_finding(path, blob, list(labels)):
                yield finding

    def _candidates(self) -> Iterator[tuple[Lineage, Held, Criterion]]:
        """The criteria that may have a committed check."""
        has_receipts = self._base.receipts or any(path.startswith(EVIDENCE_FOLDER) for path in self._touched)
        for lineage in (lineage for lineage in self._comparison.lineages if lineage.live):
            for held, head in lineage.pairs:
                if held and head and (has_receipts or held.criterion.terms.verify or held.criterion.command):
                    yield lineage, held, head

    def _replaced(self, lineage: Lineage, held: Held, head: Criterion, old: Verification) -> Finding | None:
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        new = own_verification(head, stored.receipt if stored else None)
        if _is_entry_edit(held, head, old) or (new and is_same_check(old, new)):
            return None
        fix = remedy(RULE, head.label)
        if new and new.source == "contract":
            ask = f'`enforcer ask {shell_word(head.label)} --reason "..."`'
            fix = f"Take the new check out of the entry. If it must change, ask a person: {ask}."
        return Finding(
            RULE,
            lineage.last.path,
            f"Its committed check was {'replaced' if new else 'removed'}.",
            fix,
            head.line,
            criterion=head.label,
            before=old.in_full,
            after=new.in_full if new else None,
            changes=(check_change(lineage, head, old, new),),
        )

    def _touched_files(self, lock: Lock) -> Iterator[tuple[str, str]]:
        """Each touched file under the lock, with the blob that it is held to."""
        check = lock.verification
        patterns = lock_patterns(check)
        candidates = self._touched if "locks" in check.spec else self._touched.intersection(patterns)
        for path in sorted(path for path in candidates if matches_lock(check, patterns, path)):
            if blob := self._held_blob(path, lock.since):
                yield path, blob

    def _held_blob(self, path: str, since: int) -> str | None:
        """The file as it was when the lock was committed, as it first came later, or as last approved."""
        held = self._comparison.base.blob_id(path)
        for moment, blob in self._timeline.versions.get(path, ()):
            if moment <= since or held is None or self._is_approved(path, held, blob):
                held = blob
        return held

    def _is_approved(self, path: str, old: str, new: str | None) -> bool:
        if not self._ledger.new:
            return False
        return self._ledger.covers([_file_change(path, self._hash(old), new and self._hash(new))])

    def _hash(self, blob: str) -> str:
        return content_hash(self._comparison.repository.read_object(blob))

    def _file_finding(self, path: str, blob: str, labels: list[str]) -> Finding | None:
        if blob == self._comparison.head.blob_id(path):
            return None
        before, after = self._hash(blob), self._head.hash(path)
        if before == after:
            return None
        return Finding(
            RULE,
            path,
            f"This file was {'edited' if after else 'removed'}, and the check of {listed(labels)} relies on it.",
            ("Put new tests in another file. " if after else "") + remedy(RULE, labels[0]),
            line=1,
            criterion=labels[0],
            changes=(_file_change(path, before, after),),
            original=blob,
        )
