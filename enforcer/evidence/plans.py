"""What a check comes to in one snapshot: the command to run there, and the tests that decide it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import SUITE, BoundTests, Check, check_for
from enforcer.evidence.receipts import Receipt, recorded_tests
from enforcer.evidence.selection import Moves, Selection
from enforcer.evidence.store import EvidenceStore
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest


@dataclass(frozen=True, eq=False)
class TestPlan:
    contract: Contract
    criterion: Criterion
    check: Check
    # The check with moved and renamed tests followed.
    as_run: Check
    # Each of these must run and pass.
    required: tuple[SourceTest, ...] = ()
    # What a command's words seem to select. Its runner has the last word.
    selected: tuple[SourceTest, ...] = ()
    # Entries of `tests` that only the runner's report can find.
    unplaced: tuple[str, ...] = ()
    # Locked whole.
    files: tuple[str, ...] = ()

    @property
    def can_narrow(self) -> bool:
        """Whether running `required` is all that it needs of the suite."""
        return bool(self.required) and not self.unplaced and not (self.check is SUITE and self.files)

    @property
    def run_key(self) -> str:
        """Plans with the same key share one run."""
        if self.check.uses_suite:
            return f"suite {self.check.spec.get('timeout')}"
        return json.dumps([self.contract.path, self.as_run.spec], sort_keys=True)


class Planner:
    def __init__(self, store: EvidenceStore, contracts: Sequence[Contract], config: Config) -> None:
        self.index, self.config = store.sources, config
        self.binder = Binder(store, contracts)

    def check_of(self, contract: Contract, criterion: Criterion, receipt: Receipt | None) -> Check | None:
        return check_for(criterion, receipt, self.config, partial(self.binder.is_named, contract, criterion))

    def plan(
        self, contract: Contract, criterion: Criterion, check: Check, receipt: Receipt | None
    ) -> TestPlan:
        """`receipt` brings the tests that the check has passed with, under whatever names they have now."""
        if receipt and (receipt.never_passed or not check.extends(receipt.verification)):
            receipt = None
        known = self._followed(recorded_tests(receipt, self.index) if receipt else [])
        proven = [new for _, new in known]
        planned = partial(TestPlan, contract, criterion, check)
        if check is SUITE:
            tests = _distinct(*self.binder.tests(contract, criterion), *proven)
            return planned(check, tests, files=tuple(self.binder.files(contract, criterion)))
        files = tuple(check.whole_files(self.index))
        if isinstance(check, BoundTests):
            # Once a receipt has a test, it is followed from there: its name here is only the one that it had.
            followed = BoundTests(receipt.verification or {}, "command").named_tests if receipt else []
            by_id = {
                name: self.index.tests_in(name.partition("::")[0]).get(name) for name in check.named_tests
            }
            tests = _distinct(*filter(None, by_id.values()), *proven, *self.binder.tests(contract, criterion))
            unread = (name for name, test in by_id.items() if test is None)
            absent = (
                name for name in unread if name not in followed or not language_of(name.partition("::")[0])
            )
            return planned(check, tests, unplaced=tuple(absent), files=files)
        moves = [*known, *self._followed(list(check.selection.departed(self.index)))]
        selected = _distinct(*check.selection.tests(self.index), *(new for _, new in moves))
        if check.uses_suite:
            found = [*selected, *(old for old, _ in moves)]
            unplaced = (
                name for name in check.named_tests if not any(map(Selection(named=[name]).selects, found))
            )
            return planned(check, selected, unplaced=tuple(unplaced), files=files)
        # A version 1 receipt does not say which of a file's tests ran.
        required = _distinct(*proven) if receipt and receipt.tests else ()
        return planned(check.following(moves, self.index), required, selected, files=files)

    def _followed(self, tests: list[SourceTest]) -> Moves:
        return [(old, new) for old in tests if (new := self.index.locate(old))]


def _distinct(*tests: SourceTest) -> tuple[SourceTest, ...]:
    return tuple(dict.fromkeys(tests))
