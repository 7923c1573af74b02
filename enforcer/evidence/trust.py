"""Whether a criterion's check came from the base or a person, or was chosen by the branch, and with what right."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcer.amendments.ledger import SHOWN_WIDTH, Ledger, Statement
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.identity import contract_folder, fingerprint, spellings
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.paths import is_receipt
from enforcer.core.text import listed, one_line, text_hash
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import BoundTests, Check, own_check, recorded_check
from enforcer.evidence.held_tests import shown
from enforcer.evidence.inventory import TEST_CODE
from enforcer.evidence.levels import Grade, reaches
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.receipts import Receipt, RecordedTest
from enforcer.evidence.store import EvidenceStore
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.evidence.relevance import Relevance


class NewCheck(NamedTuple):
    """What a person would approve, and what they must read first."""

    statement: Statement
    in_full: str


def _about_check(contract: Contract, criterion: Criterion, check: Check) -> Statement:
    digest = text_hash(fingerprint(contract, criterion) + check.canonical)
    former = _about_check(contract, spellings(criterion)[1], check) if criterion.former else None
    text = one_line(check.summary, SHOWN_WIDTH)
    return Statement("trusted check", contract.key, criterion.label, text, digest, former=former)


class Trust:
    def __init__(
        self,
        comparison: Comparison,
        ledger: Ledger,
        base: EvidenceStore,
        head: EvidenceStore,
        planner: Planner,
    ) -> None:
        self._comparison, self._ledger, self._planner = comparison, ledger, planner
        self._base, self._head = base, head
        self.is_demanded = comparison.config.evidence.checks == "trusted"

    def new_check(
        self,
        lineage: Lineage,
        base: Criterion | None,
        head: Criterion,
        check: Check,
        receipt: Receipt | None,
    ) -> NewCheck | None:
        """None where the base had that check, or a person has approved it."""
        known = self._at_base(lineage, base)
        if known and known.spec == check.spec:
            return None
        if check.source != "suite":
            new = NewCheck(_about_check(lineage.last, head, check), check.in_full)
        elif receipt and receipt.tests and not self.is_demanded:
            # Only a label depends on this, which is not worth reading every test for.
            is_old = base is not None and all(map(self._was_in_base, receipt.tests))
            return None if is_old else NewCheck(_about_check(lineage.last, head, check), check.in_full)
        else:
            plan = self._planner.plan(lineage.last, head, check, receipt)
            if self._was_bound(lineage, base, plan):
                return None
            new = self._new_tests(plan)
        return None if self._ledger.has_statement(lambda: new.statement, lineage.keys) else new

    def weigh(self, lineage: Lineage, base: Criterion | None, plan: TestPlan, grade: Grade) -> Grade:
        """The grade that a check keeps, given who chose it.

        Any real test depends on some work, and binding one costs nothing. So tests that the branch bound
        must be about the criterion, and must not have held before its work came.
        """
        contract, criterion, check = plan.contract, plan.criterion, plan.check
        would_verify = not grade.doubt and reaches(grade.level or "none", "discriminating")
        is_bound = isinstance(check, BoundTests)
        # An old pass has no base to fail on, so a command that runs some other test would do as well.
        is_for_an_old_pass = check.source == "command" and base is not None and base.passing and plan.required
        if not (would_verify and (is_bound or is_for_an_old_pass)):
            return grade
        is_trusted = self.new_check(lineage, base, criterion, check, None) is None
        if is_trusted or self._planner.binder.tests(contract, criterion):
            return grade
        if is_bound and grade.caveat:
            return Grade("replayed", remark=grade.caveat)
        tests = plan.required
        strangers = [test.id for test in tests if not self._is_about(test, lineage, base, criterion)]
        # A command may run a whole file for the sake of one test.
        if 2 * len(strangers) > len(tests) if is_bound else len(strangers) == len(tests):
            return Grade("replayed", remark=f"nothing connects {listed(strangers, 2)} with this criterion")
        return grade

    def _is_about(self, test: SourceTest, lineage: Lineage, base: Criterion | None, head: Criterion) -> bool:
        """The base decides where it can, so that no later note, title or entry makes or breaks a connection."""
        at_base, at_head = self._relevance
        old = self._base.sources.locate(test)
        if old and base and lineage.base:
            is_new = not base.passing
            return at_base.cites(old, lineage.base, base) or at_base.is_about(old, lineage.base, base, is_new)
        return at_head.is_about(test, lineage.last, head, is_new=old is None)

    @cached_property
    def _relevance(self) -> tuple["Relevance", "Relevance"]:
        """At the base, and at head."""
        # A hook never replays, and need not load this.
        from enforcer.evidence.relevance import Relevance

        lineages = self._comparison.lineages
        before = [lineage.base for lineage in lineages if lineage.base]
        now = [lineage.last for lineage in lineages if lineage.live or lineage.is_retiring]
        planner = Planner(self._base, before, self._comparison.config)
        return Relevance.of(planner, before), Relevance.of(self._planner, now)

    def added(self) -> Iterator[tuple[str, Criterion, NewCheck]]:
        """Each check that the change brings. Once merged it would be trusted, so it is shown now."""
        lineages = self._comparison.lineages if self.is_demanded else ()
        for lineage in (lineage for lineage in lineages if lineage.live and not lineage.last.draft):
            was_final = lineage.base is not None and not lineage.base.draft
            for pair in lineage.pairs if lineage.last.has_statuses else ():
                base = pair.base if was_final else None
                if pair.head and (new := self._brought(lineage, base, pair.head)):
                    yield lineage.last.path, pair.head, new

    def _brought(self, lineage: Lineage, base: Criterion | None, head: Criterion) -> NewCheck | None:
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        receipt = stored.receipt if stored else None
        check = own_check(head, None)
        if check and base and own_check(base, None):
            return None  # The wording rules hold an entry's check.
        if not check and stored and (base is None or stored.path in self._comparison.changed):
            check = recorded_check(receipt)
        may_be_named = base is None or self._may_bind_tests
        if not check and may_be_named and not own_check(head, receipt):
            check = self._planner.check_of(lineage.last, head, None)
            check = check if check and check.source == "suite" else None
        return self.new_check(lineage, base, head, check, receipt) if check else None

    @cached_property
    def _may_bind_tests(self) -> bool:
        """Whether tests changed, or another list or its receipts, which may have had the better claim to them."""
        comparison, index = self._comparison, self._head.sources
        live = tuple(contract_folder(lineage.last.key) for lineage in comparison.lineages if lineage.live)
        return not all(lineage.live for lineage in comparison.lineages) or any(
            index.role(path) in TEST_CODE
            or index.holds_tests(path)
            or (is_receipt(path) and not path.startswith(live))
            for path in comparison.changed
        )

    def _at_base(self, lineage: Lineage, base: Criterion | None) -> Check | None:
        if base is None or lineage.base is None:
            return None
        stored = self._base.receipt(lineage.base, base)
        receipt = stored.receipt if stored else None
        # Version 1 does not say whether a failed command ever passed, and so whether anyone saw it.
        is_unseen = receipt is not None and receipt.version == 1 and receipt.result == "fail"
        return own_check(base, None if is_unseen else receipt)

    def _was_in_base(self, record: RecordedTest) -> bool:
        index, name = self._base.sources, record.id.rpartition("::")[2]
        if name.encode() not in (index.snapshot.read(record.path) or b""):
            return False
        if index.hash(record.path) == record.file:
            return True
        old = index.tests_in(record.path).get(record.id)
        return old is not None and old.digest == record.digest

    @cached_property
    def _base_binder(self) -> Binder:
        return Binder(self._base, [lineage.base for lineage in self._comparison.lineages if lineage.base])

    def _was_bound(self, lineage: Lineage, base: Criterion | None, plan: TestPlan) -> bool:
        """Whether the base had tests for it, and all still count. More tests can only make it stricter."""
        if base is None or lineage.base is None:
            return False
        tests, files = (
            self._base_binder.tests(lineage.base, base),
            self._base_binder.files(lineage.base, base),
        )
        kept = set(plan.required).issuperset(filter(None, map(self._head.sources.locate, tests)))
        return bool(tests or files) and kept and self._comparison.changed.isdisjoint(files)

    def _new_tests(self, plan: TestPlan) -> NewCheck:
        tests, index = plan.required, self._head.sources
        parts = sorted((*(test.digest for test in tests), *(index.hash(path) or "" for path in plan.files)))
        digest = text_hash(" ".join((fingerprint(plan.contract, plan.criterion), *parts)))
        text = one_line(", ".join((*(test.id for test in tests), *plan.files)), SHOWN_WIDTH)
        statement = Statement("trusted check", plan.contract.key, plan.criterion.label, text, digest)
        return NewCheck(statement, "\n\n".join((*map(shown, tests), *plan.files)))
