"""What a change did to the checks, tests and files that committed criteria rely on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Change
from enforcer.core.git.repository import content_hash
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.progress import tracked
from enforcer.evidence.checks import SUITE, Check, own_check
from enforcer.evidence.committed import CommittedChecks, CommittedReceipt, Lock, check_change, is_same_check
from enforcer.evidence.held_tests import Alteration, HeldTests, file_change
from enforcer.evidence.ownership import Ownership
from enforcer.evidence.product import ProductChanges
from enforcer.evidence.receipts import Receipt, as_test, current_tests
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.timeline import AT_BASE, Timeline


def _is_entry_edit(held: Held, head: Criterion, old: Check) -> bool:
    """Whether the wording, `verify` or probe was rewritten, which the wording rules already report."""
    terms = held.criterion.terms
    if terms[:3] != head.terms[:3]:
        return True
    only_added = set(terms.probes) < set(head.terms.probes) or held.criterion.command == head.command
    return old.source == "contract" and (terms.verify is not None or not only_added)


def _is_superseded(lineage: Lineage, held: Held, head: Criterion) -> bool:
    """A standing requirement's next form has tests of its own. The spec rules judge the change that brought it."""
    is_standing = lineage.last.feature is not None and lineage.last.feature.standing
    return is_standing and held.criterion.terms[:3] != head.terms[:3]


def _suites_files(receipt: Receipt) -> Collection[str]:
    """The files of its tests in other languages, which only a receipt of the suite names."""
    return receipt.locks if receipt.verification == SUITE.spec else ()


class ChangedCheck(NamedTuple):
    path: str
    criterion: Criterion
    change: Change
    old: Check | None = None
    new: Check | None = None
    # The tests and files that its receipt let go of.
    freed: Sequence[str] = ()


class ChangedFile(NamedTuple):
    change: Change
    blob: str  # what it is held to
    labels: list[str]
    # It is an agent's test, and the product changed with it.
    is_replaced: bool = False


class LockChanges(NamedTuple):
    checks: list[ChangedCheck]
    files: list[ChangedFile]
    # By the test's id: each version that it is held to, with the labels of the criteria that hold it.
    tests: dict[str, dict[Alteration, dict[str, None]]]
    # By contract and position.
    by_criterion: dict[tuple[str, int], list[Alteration]]
    # The criteria whose check has another form, which replay must find to depend on the work.
    replaced: set[tuple[str, int]]


class Locks:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, base: EvidenceStore, head: EvidenceStore
    ) -> None:
        self._comparison, self._ledger, self._base, self._head = comparison, ledger, base, head
        self._timeline = Timeline(comparison)
        self._checks = CommittedChecks(ledger, base, self._timeline)
        self._touched = comparison.changed.union(self._timeline.versions)
        self.owners = Ownership(comparison, ledger, head.sources)
        self._product = ProductChanges(comparison, self._timeline, head.sources)
        self._tests = HeldTests(
            comparison, ledger, self._timeline, base, head.sources, self.owners, self._product
        )

    @cached_property
    def changes(self) -> LockChanges:
        found = LockChanges([], [], defaultdict(lambda: defaultdict(dict)), defaultdict(list), set())
        owned: set[str] = set()
        files: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        if self._candidates and self._tests.may_have_changed:
            checks = filter(None, (own_check(held.criterion) for _, held, _ in self._candidates))
            self._base.sources.expect(path for check in checks for path, _ in check.selection.files)
        for lineage, held, head, every_receipt in self._at_stake():
            locks = self._checks.locks(lineage, held, every_receipt)
            specs = [lock.check.spec for lock in locks]
            receipts = [each for each in every_receipt if each.receipt.verification in specs]
            if standing := self._still_locked(lineage, held, head, every_receipt, locks):
                changed = self._replaced(lineage, held, head, standing[-1].check)
                found.checks.extend(filter(None, [changed or self._narrowed(lineage, head, receipts)]))
            touched = (each for lock in locks for each in self._touched_files(lock))
            place = lineage.last.path, head.position
            for path, blob in (*touched, *self._mentioning_files(receipts)):
                if blob == self._comparison.head.blob_id(path):
                    continue
                is_named = any("locks" in lock.check.spec for lock in locks)
                if is_named or self.owners.owns_file(lineage, held, path):
                    owned.add(path)
                elif not head.passing:
                    continue
                files[path, blob][head.label] = None
                found.replaced.update(() if path in owned else [place])
            if self._tests.may_have_changed:
                stored = self._head.receipt(lineage.last, head, lineage.keys)
                for altered in self._tests.alterations(
                    lineage, (held, head), locks, receipts, stored and stored.receipt
                ):
                    found.by_criterion[place].append(altered)
                    found.tests[(altered.new or altered.old).id][altered][head.label] = None
                    found.replaced.update([place] if altered.kind in ("replaced", "late") else ())
        for (path, blob), labels in files.items():
            if changed_file := self._changed_file(path, blob, list(labels)):
                may_follow = path not in owned and path in self._comparison.head
                is_replaced = may_follow and self._product.alters(self._timeline.arrival(path))
                found.files.append(changed_file._replace(is_replaced=is_replaced))
        found.files.extend(self._lost_receipts())
        return found

    def _lost_receipts(self) -> Iterator[ChangedFile]:
        """A standing requirement has no status to take back, so only its receipt ties it to its tests."""
        for lineage, held, head in self._candidates:
            if lineage.last.has_statuses or not (lineage.base and held.at_base):
                continue
            stored = self._base.receipt(lineage.base, held.at_base)
            if stored and held.at_base.terms == head.terms and not self._head.receipt(lineage.last, head):
                blob = self._comparison.base.blob_id(stored.path)
                yield from filter(None, [blob and self._changed_file(stored.path, blob, [head.label])])

    def _at_stake(self) -> Iterator[tuple[Lineage, Held, Criterion, list[CommittedReceipt]]]:
        for lineage, held, head in tracked("Comparing tests", self._candidates, len(self._candidates)):
            receipts = self._checks.receipts(lineage, held)
            if not self._is_untouched(lineage, held, head, receipts):
                yield lineage, held, head, receipts

    def _is_untouched(
        self, lineage: Lineage, held: Held, head: Criterion, receipts: list[CommittedReceipt]
    ) -> bool:
        """True of most criteria: no test changed, and all that it has is one receipt of the suite, as it was."""
        entries = (held.criterion, held.at_base, head)
        if self._tests.may_have_changed or receipts[1:] or any(own_check(one) for one in entries if one):
            return False
        if not receipts:
            return True
        receipt, stored = receipts[0].receipt, self._head.receipt(lineage.last, head, lineage.keys)
        is_kept = stored is not None and stored.receipt is receipt
        return is_kept and receipt.verification == SUITE.spec and not receipt.locks

    def _still_locked(
        self,
        lineage: Lineage,
        held: Held,
        head: Criterion,
        receipts: list[CommittedReceipt],
        locks: list[Lock],
    ) -> list[Lock]:
        """An agent's check goes with its pass and receipt, as in a revert. A later pass then locks its own."""
        if not locks or locks[-1].check.source == "contract" or self.owners.owns_all:
            return locks
        if not (head.passing or self._head.receipt(lineage.last, head, lineage.keys)):
            return []
        start = self._tests.standing_since(lineage, held, head)
        later = [each for each in receipts if each.since >= start]
        return locks if start == AT_BASE else self._checks.locks(lineage, held, later)

    @cached_property
    def _candidates(self) -> list[tuple[Lineage, Held, Criterion]]:
        """The criteria that may have a committed check."""
        has_receipts = self._base.receipts or any(path.startswith(EVIDENCE_FOLDER) for path in self._touched)
        is_any = has_receipts or (self._comparison.config.verify.suites and self._tests.may_have_changed)
        return [
            (lineage, held, head)
            for lineage in self._comparison.lineages
            if lineage.live
            for held, head in lineage.pairs
            if held and head and (is_any or held.criterion.terms.verify or held.criterion.command)
            if not _is_superseded(lineage, held, head)
        ]

    def _replaced(self, lineage: Lineage, held: Held, head: Criterion, old: Check) -> ChangedCheck | None:
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        new = own_check(head, stored.receipt if stored else None)
        if _is_entry_edit(held, head, old) or (new and is_same_check(old, new)):
            return None
        return ChangedCheck(lineage.last.path, head, check_change(lineage, head, old, new), old, new)

    def _narrowed(
        self, lineage: Lineage, head: Criterion, receipts: list[CommittedReceipt]
    ) -> ChangedCheck | None:
        """A receipt that lets go of a test would free it for the next change."""
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        if not (stored and stored.receipt and (freed := self._freed(receipts, stored.receipt))):
            return None
        change = Change(lineage.last.key, "locked tests", subject(head), "\n".join(freed), None)
        return ChangedCheck(lineage.last.path, head, change, freed=freed)

    def _freed(self, receipts: list[CommittedReceipt], last: Receipt) -> list[str]:
        """The tests and files that are still there, and that only the earlier receipts lead to."""
        index, others = self._head.sources, [receipt for receipt, _ in receipts if receipt != last]
        gone = (as_test(record) for receipt in others for record in receipt.tests if record not in last.tests)
        tests = {test.id for test in (*map(index.locate, gone), *self._tests.moved(receipts)) if test}
        tests -= {test.id for test in (current_tests(last, index) if tests else ())}
        files = {path for receipt in others for path in _suites_files(receipt)} - {*_suites_files(last)}
        return sorted(tests.union(path for path in files - self._touched if path in self._comparison.head))

    def _mentioning_files(self, receipts: list[CommittedReceipt]) -> Iterator[tuple[str, str]]:
        for receipt, since in receipts:
            for path in self._touched.intersection(_suites_files(receipt)):
                if blob := self._held_blob(path, since):
                    yield path, blob

    def _touched_files(self, lock: Lock) -> Iterator[tuple[str, str]]:
        """Each touched file that is locked whole, with the blob that it is held to."""
        check = lock.check
        candidates = (
            self._touched if "locks" in check.spec else self._touched.intersection(check.lock_patterns)
        )
        for path in sorted(filter(check.may_lock, candidates)):
            blob = self._held_blob(path, lock.since)
            is_changed = blob != self._comparison.head.blob_id(path)
            if blob and is_changed and check.locks_whole(path, self._base.sources, blob):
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
        return self._ledger.covers([file_change(path, self._hash(old), new and self._hash(new))])

    def _hash(self, blob: str) -> str:
        return content_hash(self._comparison.repository.read_object(blob))

    def _changed_file(self, path: str, blob: str, labels: list[str]) -> ChangedFile | None:
        if blob == self._comparison.head.blob_id(path):
            return None
        before, after = self._hash(blob), self._head.hash(path)
        return None if before == after else ChangedFile(file_change(path, before, after), blob, labels)
