"""Each locked test as it was when it was locked, or last approved, beside what it is in head."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.core.findings import Change
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.evidence.binding import Binder
from enforcer.rules.evidence.committed_checks import CommittedReceipt, Lock
from enforcer.rules.evidence.recorded_tests import as_test, tests_in_locked_file
from enforcer.rules.evidence.selection import Selection, is_called
from enforcer.rules.evidence.sources import SourceIndex
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.timeline import AT_BASE, Timeline
from enforcer.rules.evidence.verification import SUITE, may_be_a_test
from enforcer.source.model import SourceTest

_Hold = tuple[int, SourceTest]  # since when, and as what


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
        base: ArtifactStore,
        head: SourceIndex,
    ) -> None:
        self._comparison, self._ledger, self._timeline, self._head = comparison, ledger, timeline, head
        self._watched = dict.fromkeys(
            sorted(filter(may_be_a_test, comparison.changed.union(timeline.versions)))
        )
        versions = (version for path in self._watched for version in timeline.versions.get(path, ()))
        self._moments = sorted({AT_BASE, *(moment for moment, _ in versions)})
        self._base, self._indexes = base, {AT_BASE: base.sources}
        self._altered: dict[_Hold, Alteration | None] = {}

    @cached_property
    def may_have_changed(self) -> bool:
        """False where the change only brings new test files."""
        base, head = self._comparison.base, self._comparison.head
        return any(
            {base.blob_id(path), *(blob for _, blob in self._timeline.versions.get(path, ()))}
            - {None, head.blob_id(path)}
            for path in self._watched
        )

    def at(self, moment: int) -> SourceIndex:
        moment = self._moments[bisect_right(self._moments, moment) - 1]
        if moment not in self._indexes:
            entries = {
                path: Entry(FILE, blob) if blob else None
                for path in self._watched
                for when, blob in self._timeline.versions.get(path, ())
                if when <= moment
            }
            self._indexes[moment] = SourceIndex(self._comparison.base.with_entries(entries), self._head)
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
            selection, index = Selection(check), self.at(since)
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

    def _is_approved(
        self, old: SourceTest, home: SourceIndex, new: SourceTest | None, now: SourceIndex
    ) -> bool:
        """As a test, or with its whole file, which is how version 1 amendments say it."""
        whole = file_change(old.path, home.hash(old.path) or "", now.hash(old.path))
        return self._ledger.covers([_test_change(old, new)]) or self._ledger.covers([whole])
