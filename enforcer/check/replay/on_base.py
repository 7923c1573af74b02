"""The rounds on the base: with head's tests, where a new pass must fail, and with its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from enforcer.check.replay.copies import CleanCopy
from enforcer.check.replay.own_files import (
    changed_bookkeeping,
    changed_test_code,
    own_files,
    program_missing_from_base,
)
from enforcer.check.replay.trials import Laid, Round, Trials, entries_of
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.sides import Sides
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.rules.evidence.deciding import Decider, Decision, has_run, run_key
from enforcer.rules.evidence.plans import Plan, Planner
from enforcer.source.model import SourceTest


class BaseRounds:
    def __init__(
        self, comparison: Comparison, planner: Planner, trials: Trials, scratch: Path, plans: Sequence[Plan]
    ) -> None:
        """`planner` is the base's. What nearly every check needs of head is laid over the copy once."""
        self._comparison, self._planner, self._trials = comparison, planner, trials
        self._tests = changed_test_code(comparison)
        base = comparison.base
        laid = entries_of(comparison.head, changed_bookkeeping(plans, comparison) | self._tests)
        is_reused = len(set(map(run_key, plans))) > 1
        copy = CleanCopy(scratch, base.with_entries(laid), base.commit, comparison.config.verify, is_reused)
        self._round = Round(copy, Sides(base, base, frozenset()), despite_set_up=True)

    def with_new_tests(self, plans: list[Plan], decider: Decider) -> dict[Plan, Decision]:
        def decided(
            plans: list[Plan], program: Mapping[Plan, Mapping[str, Entry | None]]
        ) -> dict[Plan, Decision]:
            how = self._round._replace(laid=lambda group: self._laid(group) | dict(program.get(group[0], {})))
            return {plan: decider.decide(plan, run) for plan, run in self._trials.run(plans, how).items()}

        # A new script may be the check or the work. If it fails there too, it needs the rest of the change.
        scripts = {plan: path for plan in plans if (path := self._new_program(plan))}
        decisions = decided(
            plans, {plan: {path: self._comparison.head.entry(path)} for plan, path in scripts.items()}
        )
        # If it passes, it is the work only where the check can tell it from a script that does nothing.
        alone = {
            plan: {path: self._blank(path)} for plan, path in scripts.items() if decisions[plan].result.passed
        }
        return decisions | decided(list(alone), alone)

    def first_that_ran(
        self, idle: Mapping[Plan, list[SourceTest]], as_locked: Mapping[SourceTest, SourceTest]
    ) -> dict[Plan, SourceTest]:
        """For each plan, one of its idle tests that the base did run, or that is new and should have run.

        A test that has gained an assertion can be followed back only `as_locked`.
        """
        index, found = self._planner.index, {}
        earlier: dict[Plan, tuple[Plan, dict[SourceTest, SourceTest]]] = {}
        for plan, tests in idle.items():
            before = {test: old for test in tests if (old := index.locate(as_locked.get(test, test)))}
            # The receipt of a command vouches for its tests. The suite may have gained one that is not ready.
            vouched = () if plan.check.uses_suite else plan.required
            if new := [test for test in tests if test in vouched and test not in before]:
                found[plan] = new[0]
            elif before:
                there = self._planner.plan(plan.contract, plan.criterion, plan.check, None)
                earlier[replace(there, required=tuple(before.values()))] = plan, before
        how = self._round._replace(laid=lambda _: entries_of(self._comparison.base, self._tests))
        for there, run in self._trials.run(list(earlier), how).items():
            plan, before = earlier[there]
            for test, old in before.items():
                cases = run.results.of(old)
                # A file that the base cannot load says nothing of a test that asks to be skipped.
                if has_run(cases) and (any(case.name for case in cases) or not old.obstacles):
                    found.setdefault(plan, test)
        return found

    def _laid(self, plans: list[Plan]) -> Laid:
        own = own_files(plans, self._comparison)
        laid = entries_of(self._comparison.head, own - self._tests)
        if plans[0].check.command is None and not plans[0].check.uses_suite:
            # To a check that runs no tests, a test file is work like any other.
            laid |= entries_of(self._comparison.base, self._tests - own)
        return laid

    def _new_program(self, plan: Plan) -> str | None:
        laid = self._tests | own_files([plan], self._comparison)
        return program_missing_from_base(plan.check.command or "", self._comparison, laid)

    def _blank(self, path: str) -> Entry:
        head = self._comparison.head
        first, entry = (head.read(path) or b"").partition(b"\n")[0], head.entry(path)
        return Entry(entry.mode if entry else FILE, first + b"\n" if first.startswith(b"#!") else b"")
