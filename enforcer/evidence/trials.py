"""Runs plans, and decides each from what its tests did. `verify`, `run` and replay all decide here."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from enforcer.artifacts.results import ReportedTest
from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.core.text import counted, listed, one_line, slug
from enforcer.evidence.cases import CaseFinder, why_none
from enforcer.evidence.levels import Outcome, Trial
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.runners.model import RunResult, Site, cleaned, last_lines
from enforcer.runners.suites.results import Results
from enforcer.source.languages import may_hold_tests
from enforcer.source.model import SourceTest

_MOST_LINES = 40
# How the runners and assertion libraries begin to say that an expectation was not met.
_ASSERTED = regex(
    r"^(?:assert(?:ion)?\b|[\w.]*(?:Assertion\w*|ComparisonFailure|TestingLibraryElementError)\b|Failed: DID NOT"
    r"|(?:Error: )?(?:expect\b|Snapshot|Unable to find)|Expected |Missing expected"
    r"|The (?:expression|input) |\S+_test\.go:\d)"
)
_STACK = regex(
    r"(?m)^(?:Traceback \(most|\s+at .*:\d+|panic: |thread '.*panicked)|\b(?:Syntax|Type|Import)Error\b"
)
_SCRIPT_ASSERTED = regex(r"(?m)^[\w.]*AssertionError\b")
_QUOTED = regex(r"(?m)^\| .*")
# The probes put this before the message of a failure in a fixture, a hook or an import.
_IN_SET_UP = "in set-up: "


@dataclass(frozen=True, eq=False)
class SharedRun:
    """One run, which may serve many plans."""

    result: RunResult
    # Where its whole log and its trace were kept, outside the commit.
    kept: tuple[Path, ...] = ()

    @cached_property
    def results(self) -> Results:
        return Results(self.result.tests or ())


@dataclass(frozen=True)
class Decision:
    result: RunResult
    # The tests that it locks: those that passed, or were meant to where the runner gave no report.
    tests: tuple[SourceTest, ...] = ()
    cases: tuple[ReportedTest, ...] = ()
    kept: tuple[Path, ...] = ()

    @property
    def flaky(self) -> bool:
        return any(case.flaky for case in self.cases)

    @property
    def excerpt(self) -> str:
        """The part of the output that is about its first failed test, or else the end."""
        log = self.result.log
        name = next((case.name[-1] for case in self.cases if case.status == "failed" and case.name), "")
        # pytest heads each failure with underscores, Jest with a dot, and the others with a word.
        heading = rf"^(?:_+ (?:\S+\.)?|\s*(?:●|-* ?FAIL|✖|not ok|----).*){re.escape(name)}(?!\w)"
        if self.result.tests is None and name and (found := re.search(heading, log, re.MULTILINE)):
            own = re.split(r"\n(?=[_=]{3,} )", log[found.start() :], maxsplit=1)[0]
            return last_lines("\n".join(own.splitlines()[:_MOST_LINES]))
        return last_lines(log)

    @property
    def did_not_load(self) -> bool:
        """Whether all that failed is a file that could not be imported."""
        failed = [case for case in self.cases if case.status == "failed"]
        return bool(failed) and not any(case.name for case in failed)

    @property
    def outcome(self) -> Outcome:
        result, failed = self.result, [case for case in self.cases if case.status == "failed"]
        if result.passed:
            return "holds"
        if not result.started:
            return "unserved" if result.detail.startswith("the app server") else "absent"
        if not result.judged:
            # Playwright starts the app itself, and runs no test if it does not come up.
            return "unserved" if "config.webServer" in result.detail and not self.cases else "unjudged"
        if not failed:
            # What the app server printed is set apart, so its own errors do not count.
            own = _QUOTED.sub("", result.log)
            return "crashes" if _STACK.search(own) and not _SCRIPT_ASSERTED.search(own) else "fails"
        messages = [case.message for case in failed if case.name and not case.message.startswith(_IN_SET_UP)]
        if not messages:
            return "unloaded"
        return "fails" if any(map(_ASSERTED.search, messages)) else "crashes"


def run_together(
    plans: Sequence[TestPlan], site: Site, whole: bool = False, brief: bool = False
) -> SharedRun:
    """The plans have one `run_key`. Unless the `whole` suite is wanted, only their tests run."""
    can_narrow = not whole and all(plan.can_narrow for plan in plans)
    only = {test.id: test for plan in plans for test in plan.required} if can_narrow else {}
    return SharedRun(plans[0].as_run.run(site, list(only.values()), brief))


def as_trial(decision: Decision, run: SharedRun) -> Trial:
    result = decision.result
    if result.passed:
        return Trial("holds", result.detail, tests=decision.tests, flaky=decision.flaky)
    could_not_start = not run.result.judged and not run.result.tests
    return Trial(decision.outcome, result.detail, decision.excerpt, could_not_start=could_not_start)


def has_run(cases: Sequence[ReportedTest]) -> bool:
    return bool(cases) and not any(case.status == "skipped" for case in cases)


class Decider:
    def __init__(self, planner: Planner) -> None:
        self._cases, self._index = CaseFinder(planner.binder), planner.index

    def decide(self, plan: TestPlan, run: SharedRun, excused: Collection[str] = ()) -> Decision:
        """`excused` are the ids of tests that need not have run."""
        decide = self._by_its_tests if plan.check.uses_suite else self._by_its_command
        return replace(decide(plan, run, excused), kept=run.kept)

    def _by_its_command(self, plan: TestPlan, run: SharedRun, excused: Collection[str]) -> Decision:
        result, meant = run.result, plan.required or plan.selected
        if result.tests is None or not plan.check.locks_its_tests:
            return Decision(result, meant, result.tests or ())
        passed = tuple(self.tests_with(run, "passed"))
        ids = {test.id for test in passed}.union(excused)
        idle = [test for test in plan.required if test.id not in ids]
        if result.passed and idle:
            result = replace(result, passed=False, detail=why_idle(idle[0].id, run.results.of(idle[0])))
        return Decision(result, passed if result.passed and passed else meant, run.result.tests or ())

    def tests_with(self, run: SharedRun, status: str) -> list[SourceTest]:
        """The tests in the source that have such a result."""
        cases = [case for case in run.result.tests or () if case.status == status]
        paths = {case.origin[0] if case.origin else case.path for case in cases}
        among = None if None in paths else sorted(path for path in paths if path and may_hold_tests(path))
        tests = self._index.tests(among)
        return [test for test in tests if any(case.status == status for case in run.results.of(test))]

    def _by_its_tests(self, plan: TestPlan, run: SharedRun, excused: Collection[str]) -> Decision:
        by_test = self._cases.of(plan, run.results)
        cases = tuple(case for own in by_test.values() for case in own)
        failed = [case for case in cases if case.status == "failed"]
        idle = [name for name, own in by_test.items() if not has_run(own) and name not in excused]
        passed = [case for case in cases if case.status == "passed"]
        result = replace(run.result, passed=False, files=_pictures(cases), tests=None)
        if failed:
            result = replace(result, detail=_why_failed(failed), judged=True, started=True)
        elif not run.result.passed and (idle or not passed):
            result = replace(result, judged=False)
        elif idle or not passed:
            name = next(iter(idle or by_test), None)
            detail = why_idle(name, by_test[name]) if name else why_none(plan)
            result = replace(result, detail=detail, judged=False)
        elif run.result.passed:
            names = [name for name, own in by_test.items() if has_run(own)]
            retry = ", only on a retry" if any(case.flaky for case in cases) else ""
            what = names[0] if len(names) == 1 else counted(len(names), "test")
            result = replace(result, passed=True, detail=one_line(cleaned(f"{what} passed{retry}"), 300))
        return Decision(result, plan.required, cases)


def why_idle(name: str, cases: Sequence[ReportedTest]) -> str:
    reason = next((f" ({case.message})" for case in cases if case.status == "skipped" and case.message), "")
    what = f"was skipped or expected to fail{reason}" if cases else "did not run"
    return one_line(cleaned(f"{name} {what}"), 300)


def _why_failed(failed: list[ReportedTest]) -> str:
    first = failed[0]
    names = listed(list(dict.fromkeys(case.id for case in failed)), 1)
    what = f"{names} failed" if first.name else f"{first.id} could not be loaded"
    return one_line(cleaned(f"{what}: {first.message}" if first.message else what), 300)


def _pictures(cases: Sequence[ReportedTest]) -> dict[str, bytes]:
    files = [(name, content) for case in cases for name, content in case.files.items()]
    return {
        f"{number}-{slug(mask(name.rpartition('.')[0]))}.{name.rpartition('.')[2]}": content
        for number, (name, content) in enumerate(files, 1)
    }
