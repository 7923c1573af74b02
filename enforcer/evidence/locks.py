"""The check that a committed criterion relies on, its tests and its files, stay as they are."""

import textwrap
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.identity import contract_folder, criterion_name, has_fingerprint, subject
from enforcer.contracts.model import Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import SUITE, Check, own_check, recorded_check
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.receipts import Receipt, as_test, current_tests, tests_in_locked_file
from enforcer.evidence.selection import Selection, is_called
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.source.languages import hint_of, may_hold_tests
from enforcer.source.model import SourceTest

_Hold = tuple[int, SourceTest]  # since when, and as what


class Lock(NamedTuple):
    check: Check
    since: int  # the moment of the commit that first held it


class CommittedReceipt(NamedTuple):
    receipt: Receipt
    since: int


def is_same_check(old: Check, new: Check) -> bool:
    """Whether `new` is `old`, or its bare command written into the entry with no fewer locks."""
    bare = old.spec == {"run": new.spec.get("run")}
    return old.spec == new.spec or (
        bare and set(filter(hint_of, old.lock_patterns)) <= set(new.lock_patterns)
    )


def check_change(lineage: Lineage, criterion: Criterion, old: Check, new: Check | None) -> Change:
    return Change(
        lineage.last.key, "check", subject(criterion), old.canonical, new.canonical if new else None
    )


class CommittedChecks:
    def __init__(self, ledger: Ledger, base: EvidenceStore, timeline: Timeline) -> None:
        self._ledger, self._base, self._timeline = ledger, base, timeline

    def locks(self, lineage: Lineage, held: Held, receipts: list[CommittedReceipt]) -> list[Lock]:
        """Its first check that no person has removed or replaced, then any fuller forms of that check."""

        def is_approved(old: Lock, new: Lock | None) -> bool:
            change = check_change(lineage, held.criterion, old.check, new.check if new else None)
            return self._ledger.covers([change], lineage.keys)

        standing: list[Lock] = []
        for lock in self._in_order(held, receipts):
            if self._ledger.new and is_approved(lock, None):
                continue
            if not standing:
                standing = [lock]
            elif standing[-1].check.spec == lock.check.spec:
                continue
            elif is_same_check(standing[-1].check, lock.check):
                standing.append(lock)
            elif is_approved(standing[-1], lock):
                standing = [lock]
        return standing

    def _in_order(self, held: Held, receipts: list[CommittedReceipt]) -> Iterator[Lock]:
        written = own_check(held.criterion)
        if held.at_base and (found := own_check(held.at_base)):
            yield Lock(written or found, AT_BASE)
        since = self._timeline.moments.get(held.checked_since or "", 0)
        for receipt, moment in receipts:
            is_shadowed = moment == AT_BASE and held.at_base and own_check(held.at_base)
            if (check := recorded_check(receipt)) and not is_shadowed and (not written or moment < since):
                yield Lock(check, moment)
        if written:
            yield Lock(written, since)

    def receipts(self, lineage: Lineage, held: Held) -> list[CommittedReceipt]:
        """Its receipts from the first pass on, oldest first, under any name that the contract has had."""
        found = [*self._at_base(lineage, held), *self._in_range(lineage, held)]
        return [each for each in found if not each.receipt.never_passed]

    def _at_base(self, lineage: Lineage, held: Held) -> Iterator[CommittedReceipt]:
        if held.at_base and lineage.base:
            # Without an id, a receipt goes by the wording, so an amended entry starts afresh.
            is_reworded = held.criterion.id is None and held.at_base.terms[:3] != held.criterion.terms[:3]
            stored = None if is_reworded else self._base.receipt(lineage.base, held.at_base)
            if stored and stored.receipt:
                yield CommittedReceipt(stored.receipt, AT_BASE)

    def _in_range(self, lineage: Lineage, held: Held) -> Iterator[CommittedReceipt]:
        if not self._timeline.versions:
            return
        born = self._timeline.moments.get(held.born or "", AT_BASE)
        name = criterion_name(held.origin, held.criterion)
        paths = {f"{contract_folder(key)}{name}/{RECEIPT_NAME}" for key in lineage.keys}
        versions = (version for path in paths for version in self._timeline.versions.get(path, ()))
        for moment, blob in sorted((moment, blob) for moment, blob in versions if blob):
            with suppress(DocumentError):
                receipt = Receipt.load(self._base.snapshot.repository.read_object(blob))
                # Before the entry was born, its id may have been that of work which has since retired.
                if moment >= born or has_fingerprint(held.origin, held.criterion, receipt.fingerprint):
                    yield CommittedReceipt(receipt, moment)


class Alteration(NamedTuple):
    old: SourceTest
    blob: str  # of the file that held `old`
    new: SourceTest | None
    is_weakened: bool
    reason: str  # completes "The test ..."

    @property
    def change(self) -> Change:
        return _test_change(self.old, self.new)


def shown(test: SourceTest) -> str:
    """With the helpers that it uses, which a person must see to judge it."""
    return "\n\n".join(filter(None, (test.support, textwrap.dedent(test.text))))


def _test_change(old: SourceTest, new: SourceTest | None) -> Change:
    before, after = shown(old), shown(new) if new else None
    # Something outside its text, such as a skip on its class, is all that differs.
    if new and before == after:
        after = f"{after}\n\n({', '.join(new.obstacles) or 'changed from outside'}; {new.digest})"
    return Change(old.path, "test", old.id, before, after)


def file_change(path: str, before: str, after: str | None) -> Change:
    return Change(path, "file", "", f"sha256:{before}", after and f"sha256:{after}")


class HeldTests:
    """Only the test files that the change touched are watched, so nothing else is parsed."""

    def __init__(
        self,
        comparison: Comparison,
        ledger: Ledger,
        timeline: Timeline,
        base: EvidenceStore,
        head: Inventory,
    ) -> None:
        self._comparison, self._ledger, self._timeline, self._head = comparison, ledger, timeline, head
        touched = sorted(comparison.changed.union(timeline.versions))
        self._watched = dict.fromkeys(path for path in touched if self._had_tests(path, base.sources))
        versions = (version for path in self._watched for version in timeline.versions.get(path, ()))
        self._moments = sorted({AT_BASE, *(moment for moment, _ in versions)})
        self._base, self._indexes = base, {AT_BASE: base.sources}
        self._altered: dict[_Hold, Alteration | None] = {}

    def _had_tests(self, path: str, base: Inventory) -> bool:
        """At the base, as it first came in the range, or in head. Gutting a file must not free it."""
        first = self._timeline.versions.get(path, [])[:1]
        in_range = any(blob and base.holds_tests(path, blob) for _, blob in first)
        return may_hold_tests(path) or base.holds_tests(path) or in_range or self._head.holds_tests(path)

    @cached_property
    def may_have_changed(self) -> bool:
        """False where the change only brings new test files."""
        base, head = self._comparison.base, self._comparison.head
        return any(
            {base.blob_id(path), *(blob for _, blob in self._timeline.versions.get(path, ()))}
            - {None, head.blob_id(path)}
            for path in self._watched
        )

    def at(self, moment: int) -> Inventory:
        moment = self._moments[bisect_right(self._moments, moment) - 1]
        if moment not in self._indexes:
            entries = {
                path: Entry(FILE, blob) if blob else None
                for path in self._watched
                for when, blob in self._timeline.versions.get(path, ())
                if when <= moment
            }
            self._indexes[moment] = Inventory(self._comparison.base.with_entries(entries), self._head)
        return self._indexes[moment]

    def alterations(
        self, lineage: Lineage, held: Held, locks: list[Lock], receipts: list[CommittedReceipt]
    ) -> Iterator[Alteration]:
        """`receipts` are those of the checks in `locks`."""
        holds = [
            *self._of_receipts(receipts),
            *self._of_checks(locks, receipts),
            *self._of_base(lineage, held, locks),
        ]
        holds = [(since, test) for since, test in holds if test.path in self._watched]
        for hold in holds:
            if hold not in self._altered:
                self._altered[hold] = self._alteration(*hold)
        # A merge may have brought the base's version, which was judged there, in place of the branch's older one.
        intact = {test.id for since, test in holds if since == AT_BASE and not self._altered[since, test]}
        for since, test in holds:
            if (found := self._altered[since, test]) and not (
                test.id in intact and AT_BASE < since < self._last_merge
            ):
                yield found

    @cached_property
    def _last_merge(self) -> int:
        commits = enumerate(self._comparison.commits)
        return max((moment for moment, commit in commits if commit.parents[1:]), default=AT_BASE)

    def moved(self, receipts: list[CommittedReceipt]) -> Iterator[SourceTest]:
        """The tests of these receipts that the change moved or renamed, as they are in head."""
        for _, old in self._of_receipts(receipts) if self.may_have_changed else ():
            new = self._head.locate(old, self._watched) if old.path in self._watched else None
            if new and new.id != old.id:
                yield new

    def _from(self, since: int) -> list[int]:
        return [since, *(moment for moment in self._moments if moment > since)]

    def _first_seen(self, old: SourceTest, since: int) -> Iterator[_Hold]:
        """The source decides what is locked. A receipt, which anyone can write, only says where to look."""
        for moment in self._from(since):
            if found := self.at(moment).locate(old, self._watched):
                yield moment, found
                return

    def _of_receipts(self, receipts: list[CommittedReceipt]) -> Iterator[_Hold]:
        for receipt, since in receipts:
            index = self.at(since)
            for record in receipt.tests:
                if record.path in self._watched or index.hash(record.path) != record.file:
                    yield from self._first_seen(as_test(record), since)
            for path, recorded in receipt.locks.items():
                if receipt.version == 1 and (path in self._watched or index.hash(path) != recorded):
                    for old in tests_in_locked_file(receipt, path, index):
                        yield from self._first_seen(old, since)

    def _of_checks(self, locks: list[Lock], receipts: list[CommittedReceipt]) -> Iterator[_Hold]:
        """What a check's words select: always for the files that an entry names, else until a receipt says more."""
        for check, since in locks:
            selection, index = check.selection, self.at(since)
            known = [receipt for receipt, moment in receipts if moment <= since]
            if check.source != "contract" and any(receipt.tests or not receipt.locks for receipt in known):
                continue
            if not known:
                yield from ((since, test) for test in selection.tests(index, self._watched))
            for path, name in selection.files:
                if path in self._watched and not any(
                    self._is_covered(each, path, since) for each in receipts
                ):
                    yield from self._first_named(selection, path, name, since)
            if not known:
                for old in selection.departed(index):
                    yield from self._first_seen(old, since)

    def _is_covered(self, committed: CommittedReceipt, path: str, since: int) -> bool:
        """Whether a version 1 receipt already says which of the file's tests are the check's."""
        receipt = committed.receipt
        is_known = committed.since <= since and path in receipt.locks
        return is_known and bool(tests_in_locked_file(receipt, path, self.at(committed.since)))

    def _first_named(self, selection: Selection, path: str, name: str, since: int) -> Iterator[_Hold]:
        for moment in self._from(since):
            if tests := [test for test in selection.tests(self.at(moment), [path]) if is_called(test, name)]:
                yield from ((moment, test) for test in tests)
                return

    def _of_base(self, lineage: Lineage, held: Held, locks: list[Lock]) -> Iterator[_Hold]:
        """The base's tests that name it, where they are trusted, or were merged as part of its pass.

        Replay counts such a test whether or not a receipt lists it.
        """
        config = self._comparison.config
        if lineage.base and held.at_base and config.verify.suites:
            is_merged = self._comparison.commits and held.at_base.passing and Lock(SUITE, AT_BASE) in locks
            if is_merged or config.evidence.checks == "trusted":
                yield from ((AT_BASE, test) for test in self._base_binder.tests(lineage.base, held.at_base))

    @cached_property
    def _base_binder(self) -> Binder:
        contracts = [lineage.base for lineage in self._comparison.lineages if lineage.base]
        return Binder(self._base, contracts, self._watched)

    def _alteration(self, since: int, old: SourceTest) -> Alteration | None:
        from enforcer.source.changes import compare_test

        home = self.at(since)
        for index in (*map(self.at, self._from(since)[1:]), self._head) if self._ledger.new else ():
            new = index.locate(old, self._watched)
            if self._is_approved(old, home, new, index):
                if new is None:
                    return None
                old, home = new, index
        blob, new = home.snapshot.blob_id(old.path) or "", self._head.locate(old, self._watched)
        if new is None:
            return Alteration(old, blob, None, True, "was deleted")
        kind, reason = compare_test(old, new)
        return None if kind == "same" else Alteration(old, blob, new, kind == "weakened", reason)

    def _is_approved(self, old: SourceTest, home: Inventory, new: SourceTest | None, now: Inventory) -> bool:
        """As a test, or with its whole file, which is how version 1 amendments say it."""
        whole = file_change(old.path, home.hash(old.path) or "", now.hash(old.path))
        return self._ledger.covers([_test_change(old, new)]) or self._ledger.covers([whole])


def _is_entry_edit(held: Held, head: Criterion, old: Check) -> bool:
    """Whether the wording, `verify` or probe was rewritten, which the wording rules already report."""
    terms = held.criterion.terms
    if terms[:3] != head.terms[:3]:
        return True
    only_added = set(terms.probes) < set(head.terms.probes) or held.criterion.command == head.command
    return old.source == "contract" and (terms.verify is not None or not only_added)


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


class LockChanges(NamedTuple):
    checks: list[ChangedCheck]
    files: list[ChangedFile]
    # By the test's id: each version that it is held to, with the labels of the criteria that hold it.
    tests: dict[str, dict[Alteration, dict[str, None]]]
    # By contract and position.
    by_criterion: dict[tuple[str, int], list[Alteration]]


class Locks:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, base: EvidenceStore, head: EvidenceStore
    ) -> None:
        self._comparison, self._ledger, self._base, self._head = comparison, ledger, base, head
        self._timeline = Timeline(comparison)
        self._checks = CommittedChecks(ledger, base, self._timeline)
        self._touched = comparison.changed.union(self._timeline.versions)
        self._tests = HeldTests(comparison, ledger, self._timeline, base, head.sources)

    @cached_property
    def changes(self) -> LockChanges:
        found = LockChanges([], [], defaultdict(lambda: defaultdict(dict)), defaultdict(list))
        files: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        if self._tests.may_have_changed:
            checks = filter(None, (own_check(held.criterion) for _, held, _ in self._candidates))
            self._base.sources.expect(path for check in checks for path, _ in check.selection.files)
        for lineage, held, head in self._candidates:
            receipts = self._checks.receipts(lineage, held)
            locks = self._checks.locks(lineage, held, receipts)
            specs = [lock.check.spec for lock in locks]
            receipts = [each for each in receipts if each.receipt.verification in specs]
            if locks:
                changed = self._replaced(lineage, held, head, locks[-1].check)
                found.checks.extend(filter(None, [changed or self._narrowed(lineage, head, receipts)]))
            touched = (each for lock in locks for each in self._touched_files(lock))
            for path_and_blob in (*touched, *self._mentioning_files(receipts)):
                files[path_and_blob][head.label] = None
            if self._tests.may_have_changed:
                for altered in self._tests.alterations(lineage, held, locks, receipts):
                    found.by_criterion[lineage.last.path, head.position].append(altered)
                    found.tests[(altered.new or altered.old).id][altered][head.label] = None
        found.files.extend(
            filter(None, (self._changed_file(*key, list(labels)) for key, labels in files.items()))
        )
        return found

    @cached_property
    def _candidates(self) -> list[tuple[Lineage, Held, Criterion]]:
        """The criteria that may have a committed check."""
        has_receipts = self._base.receipts or any(path.startswith(EVIDENCE_FOLDER) for path in self._touched)
        is_any = has_receipts or self._comparison.config.evidence.checks == "trusted"
        return [
            (lineage, held, head)
            for lineage in self._comparison.lineages
            if lineage.live
            for held, head in lineage.pairs
            if held and head and (is_any or held.criterion.terms.verify or held.criterion.command)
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
