"""Follows each test that a criterion relies on through the change, and says what became of it."""

import textwrap
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Literal, NamedTuple

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Change
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.core.paths import is_receipt
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import SUITE
from enforcer.evidence.committed import CommittedReceipt, Lock
from enforcer.evidence.inventory import Inventory, keeps_every_test
from enforcer.evidence.names import names_in
from enforcer.evidence.ownership import Ownership
from enforcer.evidence.product import ProductChanges
from enforcer.evidence.receipts import Receipt, as_test, current_tests, receipt_path, tests_in_locked_file
from enforcer.evidence.replacement import dropped_terms, evasion, has_fewer_assertions, only_waits_otherwise
from enforcer.evidence.selection import Selection, is_called
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.source.languages import language_of, may_hold_tests
from enforcer.source.model import SourceTest

_Hold = tuple[int, SourceTest]  # since when, and as what


class Alteration(NamedTuple):
    old: SourceTest
    blob: str  # of the file that held `old`
    new: SourceTest | None
    # "refused": it needs a person. "edited": an owner's test that keeps every assertion, and must hold as it was.
    # "replaced": an agent's test that follows the product. "late": the same, but in a commit that left the
    # product alone, which is honest only if the old form fails.
    kind: Literal["refused", "edited", "replaced", "late"]
    reason: str  # completes "The test ..."
    # It is refused only because the product did not change.
    lacks_work: bool = False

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
        owners: Ownership,
        product: ProductChanges,
    ) -> None:
        self._owners, self._product = owners, product
        self._comparison, self._ledger, self._timeline, self._head = comparison, ledger, timeline, head
        touched = sorted(comparison.changed.union(timeline.versions))
        self._watched = dict.fromkeys(path for path in touched if self._had_tests(path, base.sources))
        versions = (version for path in self._watched for version in timeline.versions.get(path, ()))
        self._moments = sorted({AT_BASE, *(moment for moment, _ in versions)})
        self._base, self._indexes = base, {AT_BASE: base.sources}

    def _had_tests(self, path: str, base: Inventory) -> bool:
        """At the base, as it first came in the range, or in head. Gutting a file must not free it."""
        if not language_of(path):
            return False
        first = self._timeline.versions.get(path, [])[:1]
        in_range = any(blob and base.holds_tests(path, blob) for _, blob in first)
        return may_hold_tests(path) or base.holds_tests(path) or in_range or self._head.holds_tests(path)

    @cached_property
    def may_have_changed(self) -> bool:
        """False where the change only brings new tests."""
        return not all(map(self._only_gained, self._watched))

    def _only_gained(self, path: str) -> bool:
        in_range = (blob for _, blob in self._timeline.versions.get(path, ()))
        earlier = {self._comparison.base.blob_id(path), *in_range} - {None, self._head.snapshot.blob_id(path)}
        # Of a file with many versions, it is quicker to follow only the tests that are locked.
        if len(earlier) != 1:
            return not earlier
        return keeps_every_test(self._head.tests_in(path, earlier.pop()), self._head.tests_in(path))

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
        self,
        lineage: Lineage,
        pair: tuple[Held, Criterion],
        locks: list[Lock],
        receipts: list[CommittedReceipt],
        last: Receipt | None,
    ) -> Iterator[Alteration]:
        """`receipts` are those of the checks in `locks`, and `last` is the one that head has."""
        held, head = pair
        recorded = [*self._of_receipts(receipts), *self._of_checks(locks, receipts)]
        is_merged = (
            self._comparison.commits
            and held.at_base
            and held.at_base.passing
            and Lock(SUITE, AT_BASE) in locks
        )
        named = [hold for hold in self._naming(lineage, held, head) if hold not in recorded]
        holds = [hold for hold in (*recorded, *named) if hold[1].path in self._watched]
        altered = {}
        for since, test in holds:
            is_unbound = (since, test) in named and self._lost_its_name(test, (lineage.last, head), last)
            if self._is_intact(test) and not is_unbound:
                continue
            # Only now is history read, to see whether it was named for this criterion at all.
            if since == AT_BASE and (since, test) in named and self._is_older(test, lineage, held):
                continue
            is_owners = self._owners.owns_test(lineage, held, test, since)
            # Replay counts a test that was merged as part of a pass, whether or not a receipt lists it.
            is_relied_on = (since, test) in recorded or (is_merged and since == AT_BASE)
            # An agent's test may go with its pass. A failure that sets the pass back is no way to bend it.
            if not (head.passing or (last and self._head.locate(test, self._watched))):
                is_relied_on = False
            if is_owners or (is_relied_on and since >= self.standing_since(lineage, held, head)):
                now = current_tests(last, self._head) if last else []
                altered[since, test] = self._alteration(since, test, is_owners, head, now)
            if is_owners and is_unbound and not ((found := altered[since, test]) and found.kind == "refused"):
                new, blob = self._head.locate(test, self._watched), self.at(since).snapshot.blob_id(test.path)
                altered[since, test] = Alteration(test, blob or "", new, "refused", "no longer names it")
        # A merge may have brought the base's version, which was judged there, in place of the branch's older one.
        intact = {test.id for since, test in holds if since == AT_BASE and not altered.get((since, test))}
        for (since, test), found in altered.items():
            if found and not (test.id in intact and AT_BASE < since < self._last_merge):
                yield found

    def _is_older(self, test: SourceTest, lineage: Lineage, held: Held) -> bool:
        base, criterion = lineage.base, held.at_base
        return bool(base and criterion and test in self._base_binder.older(base, criterion))

    def standing_since(self, lineage: Lineage, held: Held, head: Criterion) -> int:
        """The moment after a pass that the range brought was last taken back with its receipt."""
        if held.at_base and held.at_base.passing:
            return AT_BASE
        versions = self._timeline.versions.get(receipt_path(lineage.last, head), ())
        return max((moment for moment, blob in versions if blob is None), default=AT_BASE)

    def _lost_its_name(
        self, old: SourceTest, named: tuple[Contract, Criterion], last: Receipt | None
    ) -> bool:
        """Until a receipt lists a test, only its name makes it count."""
        new = self._head.locate(old, self._watched)
        if new is None or (new.id, new.criteria, new.rows) == (old.id, old.criteria, old.rows):
            return False
        is_listed = last is not None and new in current_tests(last, self._head)
        return not (is_listed or named in names_in(self._comparison.contracts).in_test(new))

    def _is_intact(self, old: SourceTest) -> bool:
        from enforcer.source.changes import compare_test

        new = self._head.locate(old, self._watched)
        return new is not None and compare_test(old, new).kind == "same"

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
                # Following it through every version of its file is slow, and says nothing if it is still the same.
                same = (
                    self._head.tests_in(record.path).get(record.id)
                    if since > AT_BASE and record.path in self._watched
                    else None
                )
                if same and same.digest == record.digest:
                    continue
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

    def _naming(self, lineage: Lineage, held: Held, head: Criterion) -> Iterator[_Hold]:
        """The tests that name it, at the base and as the default branch gained them, before any receipt lists them."""
        if not (self._comparison.config.verify.suites and lineage.last.has_statuses):
            return
        if lineage.base and held.at_base:
            yield from ((AT_BASE, test) for test in self._base_binder.namesakes(lineage.base, held.at_base))
        born = self._timeline.moments.get(held.born or "", AT_BASE)
        yield from (
            hold for hold in self._gained.get((lineage.last.path, head.position), ()) if hold[0] >= born
        )

    @cached_property
    def _gained(self) -> dict[tuple[str, int], list[_Hold]]:
        """By criterion, the tests that came to the default branch in the range, other than with a pass."""
        found, names, previous = defaultdict(list), names_in(self._comparison.contracts), self.at(AT_BASE)
        for moment, commit in enumerate(self._comparison.commits):
            if not self._owners.is_on_trunk(moment):
                continue
            index = self.at(moment)
            # Another branch's commits may come between a commit and its parent.
            paths = (
                self._watched
                if commit.parents[1:]
                else [path for path in self._watched if path in commit.files]
            )
            for path in () if any(map(is_receipt, commit.files)) else paths:
                if index.snapshot.blob_id(path) not in (
                    previous.snapshot.blob_id(path),
                    self._head.snapshot.blob_id(path),
                ):
                    for test in (
                        test
                        for name, test in index.tests_in(path).items()
                        if name not in previous.tests_in(path)
                    ):
                        for contract, criterion in names.in_test(test):
                            found[contract.path, criterion.position].append((moment, test))
            previous = index
        return found

    @cached_property
    def _base_binder(self) -> Binder:
        contracts = [lineage.base for lineage in self._comparison.lineages if lineage.base]
        return Binder(self._base, contracts, self._watched)

    def _forms(self, since: int, old: SourceTest) -> Iterator[tuple[int, Inventory, SourceTest | None]]:
        """Each later form of the test, with the moment that gave it. None is a time without it."""
        previous: SourceTest | None = old
        steps = [
            *((moment, self.at(moment)) for moment in self._from(since)[1:]),
            (self._product.now, self._head),
        ]
        for moment, index in steps:
            new = index.locate(previous or old, self._watched)
            if (new and (new.id, new.digest)) != (previous and (previous.id, previous.digest)):
                yield moment, index, new
            previous = new

    def _alteration(
        self, since: int, old: SourceTest, is_owners: bool, criterion: Criterion, now: list[SourceTest]
    ) -> Alteration | None:
        """`now` are the tests of its receipt in head. Each step is judged from the last form that was allowed."""
        from enforcer.source.changes import compare_test

        # `old` is what a person last saw or the product renamed, and `allowed` what the agent rightly made of it.
        home, allowed, allowed_since, is_late = self.at(since), old, since, False
        new: SourceTest | None = old
        refusal, lacks_work, seen = None, False, {old.digest}
        for moment, index, new in self._forms(since, old):
            is_approved = bool(self._ledger.new) and self._is_approved(old, home, new, index)
            # An agent's test may have had many forms. One yes to the last settles them all.
            is_approved |= new is not None and not is_owners and shown(new) in self._ledger.approved_tests
            if is_approved and new is None:
                return None
            if new and (
                is_approved
                or (allowed.digest == old.digest and self._follows_a_rename(old, home, new, allowed_since))
            ):
                old, home, is_owners, is_late = new, index, is_owners or is_approved, False
            elif is_owners:
                continue
            elif (heir := new or self._heir(now, since)) is None:
                refusal, lacks_work = "was deleted", False
                continue
            # The commits of merged branches are in one line here, so an older form can seem to come back.
            elif compare_test(allowed, heir).kind == "weakened" and not (
                heir.digest in seen and moment <= self._last_merge
            ):
                is_followed = self._product.alters(moment) or only_waits_otherwise(allowed, heir)
                may_be_late = not has_fewer_assertions(allowed, heir) and self._product.altered_since(
                    allowed_since, allowed
                )
                refusal, lacks_work = evasion(allowed, heir), False
                if not (refusal or is_followed or may_be_late):
                    refusal, lacks_work = (
                        f"{compare_test(allowed, heir).reason}, and the product did not change with it",
                        True,
                    )
                if refusal:
                    continue
                is_late |= not is_followed
                new = heir
            else:
                new = heir
            allowed, allowed_since, refusal = new, moment, None
            seen.add(new.digest)
        altered = partial(Alteration, old, home.snapshot.blob_id(old.path) or "")
        if is_owners:
            kind, reason = compare_test(old, new) if new else ("weakened", "was deleted")
            return (
                None
                if kind == "same"
                else altered(new, "refused" if kind == "weakened" else "edited", reason)
            )
        if refusal:
            return altered(new, "refused", refusal, lacks_work)
        kind, reason = compare_test(old, allowed)
        if dropped := kind == "weakened" and dropped_terms(criterion, old, [allowed, *now]):
            return altered(allowed, "refused", dropped)
        return None if kind == "same" else altered(allowed, "late" if is_late else "replaced", reason)

    def _heir(self, now: list[SourceTest], since: int) -> SourceTest | None:
        """A test that the criterion has gained, and passed with, stands in for one that is gone."""
        return next(
            (
                test
                for test in now
                if test.id not in self.at(since).tests_in(test.path) and not self._had(test, since)
            ),
            None,
        )

    def _had(self, test: SourceTest, since: int) -> bool:
        return any(other.digest == test.digest for other in self.at(since).tests(self._watched))

    def _follows_a_rename(self, old: SourceTest, home: Inventory, new: SourceTest, since: int) -> bool:
        from enforcer.source.renames import follows_a_rename

        content = home.snapshot.read(old.path) or b""
        moments = range(self._product.now, since, -1) if old.digest != new.digest else ()
        return any(follows_a_rename(old, content, new, *self._product.names(moment)) for moment in moments)

    def _is_approved(self, old: SourceTest, home: Inventory, new: SourceTest | None, now: Inventory) -> bool:
        """As a test, or with its whole file, which is how version 1 amendments say it."""
        whole = file_change(old.path, home.hash(old.path) or "", now.hash(old.path))
        return self._ledger.covers([_test_change(old, new)]) or self._ledger.covers([whole])
