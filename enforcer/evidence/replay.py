"""Replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import FILE, Entry, Sides
from enforcer.core.scratch import scratch_folder
from enforcer.core.signals import interruptible
from enforcer.evidence.inventory import SourceIndex
from enforcer.evidence.jobs import ReplayJob, ReplayOutcome
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.trials import (
    Decider,
    Decision,
    Laid,
    Round,
    SharedRun,
    Trials,
    WorkingTree,
    entries_of,
    has_run,
    run_key,
    why_idle,
)
from enforcer.evidence.variants import (
    changed_bookkeeping,
    changed_test_code,
    emptied_copies,
    locked_versions,
    own_files,
    program_missing_from_base,
)
from enforcer.evidence.workspace import CleanCopy
from enforcer.runners.model import last_lines
from enforcer.source.languages import is_test_code
from enforcer.source.model import SourceTest

Progress = Callable[[int, int], None] | None
# An emptied function can send its caller into an endless loop.
_LEAST_SECONDS, _SLOWER_BY = 60, 5


class BaseRounds:
    def __init__(
        self,
        comparison: Comparison,
        planner: Planner,
        trials: Trials,
        scratch: Path,
        plans: Sequence[TestPlan],
    ) -> None:
        """`planner` is the base's. What nearly every check needs of head is laid over the copy once."""
        self._comparison, self._planner, self._trials = comparison, planner, trials
        self._tests = changed_test_code(comparison)
        base = comparison.base
        laid = entries_of(comparison.head, changed_bookkeeping(plans, comparison) | self._tests)
        is_reused = len(set(map(run_key, plans))) > 1
        copy = CleanCopy(scratch, base.with_entries(laid), base.commit, comparison.config.verify, is_reused)
        self._round = Round(copy, Sides(base, base, frozenset()), despite_set_up=True)

    def with_new_tests(self, plans: list[TestPlan], decider: Decider) -> dict[TestPlan, Decision]:
        def decided(
            plans: list[TestPlan], program: Mapping[TestPlan, Mapping[str, Entry | None]]
        ) -> dict[TestPlan, Decision]:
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
        self, idle: Mapping[TestPlan, list[SourceTest]], as_locked: Mapping[SourceTest, SourceTest]
    ) -> dict[TestPlan, SourceTest]:
        """For each plan, one of its idle tests that the base did run, or that is new and should have run.

        A test that has gained an assertion can be followed back only `as_locked`.
        """
        index, found = self._planner.index, {}
        earlier: dict[TestPlan, tuple[TestPlan, dict[SourceTest, SourceTest]]] = {}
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

    def _laid(self, plans: list[TestPlan]) -> Laid:
        own = own_files(plans, self._comparison)
        laid = entries_of(self._comparison.head, own - self._tests)
        if plans[0].check.command is None and not plans[0].check.uses_suite:
            # To a check that runs no tests, a test file is work like any other.
            laid |= entries_of(self._comparison.base, self._tests - own)
        return laid

    def _new_program(self, plan: TestPlan) -> str | None:
        laid = self._tests | own_files([plan], self._comparison)
        return program_missing_from_base(plan.check.command or "", self._comparison, laid)

    def _blank(self, path: str) -> Entry:
        head = self._comparison.head
        first, entry = (head.read(path) or b"").partition(b"\n")[0], head.entry(path)
        return Entry(entry.mode if entry else FILE, first + b"\n" if first.startswith(b"#!") else b"")


def rerun(
    comparison: Comparison, planner: Planner, jobs: Sequence[ReplayJob], progress: Progress
) -> list[ReplayOutcome]:
    """Each check once more, in the working tree. Nothing is recorded."""
    plans, decider = [job.plan for job in jobs], Decider(planner)
    how = Round(WorkingTree(comparison.repository), _change(comparison), brief=False)
    with interruptible():
        runs = Trials(comparison.config.verify, progress).run(plans, how)
    outcomes = (
        _outcome(job, decider.decide(job.plan, runs[job.plan]), runs[job.plan], job.is_extra) for job in jobs
    )
    return [outcome._replace(is_proof=False, in_place=True) for outcome in outcomes]


def replay(
    comparison: Comparison,
    planner: Planner,
    base: Planner,
    jobs: Sequence[ReplayJob],
    progress: Progress,
    whole: bool,
) -> list[ReplayOutcome]:
    """One outcome a job, in order. Unless the `whole` suite is to run on head, only the jobs' tests do."""
    if not jobs:
        return []
    with (
        interruptible(),
        scratch_folder() as scratch,
    ):
        trials = Trials(comparison.config.verify, progress)
        return _Replay(comparison, planner, trials, scratch).run(jobs, base, whole)


def _change(comparison: Comparison) -> Sides:
    return Sides(comparison.base, comparison.head, comparison.changed)


def _outcome(job: ReplayJob, decision: Decision, run: SharedRun, may_idle: bool) -> ReplayOutcome:
    plan, result = job.plan, decision.result
    if may_idle and plan.check.uses_suite and plan.required and run.result.passed and not result.judged:
        return ReplayOutcome(plan, True, result.detail, remark=result.detail, is_proof=False)
    if result.passed:
        return ReplayOutcome(plan, True, result.detail, tests=decision.tests, flaky=decision.flaky)
    could_not_start = not run.result.judged and not run.result.tests
    return ReplayOutcome(plan, False, result.detail, decision.excerpt, could_not_start=could_not_start)


class _Replay:
    def __init__(self, comparison: Comparison, planner: Planner, trials: Trials, scratch: Path) -> None:
        self._comparison, self._planner, self._trials, self._scratch = comparison, planner, trials, scratch
        self._decider = Decider(planner)

    def run(self, jobs: Sequence[ReplayJob], base: Planner, whole: bool) -> list[ReplayOutcome]:
        comparison, plans = self._comparison, [job.plan for job in jobs]
        commit = comparison.head.commit or comparison.repository.resolve("HEAD")
        is_reused = len(set(map(run_key, plans))) > 1 or any(job.discriminate or job.edited for job in jobs)
        copy = CleanCopy(self._scratch, comparison.head, commit, comparison.config.verify, is_reused)
        on_head = Round(copy, _change(comparison))
        runs = self._trials.run(plans, on_head._replace(whole=whole, brief=False))
        idle = {job.plan: self._idle(job, runs[job.plan]) for job in jobs}
        outcomes = {}
        for job in jobs:
            decision = self._decider.decide(job.plan, runs[job.plan], {test.id for test in idle[job.plan]})
            outcomes[job.plan] = _outcome(job, decision, runs[job.plan], may_idle=not job.is_new)
        # A test that does not run here would not run as it was locked either.
        edited = (
            job._replace(edited=tuple(each for each in job.edited if each.new not in idle[job.plan]))
            for job in jobs
            if outcomes[job.plan].passed
        )
        outcomes |= self._locked_versions([job for job in edited if job.edited], on_head)
        new = [job.plan for job in jobs if job.discriminate and outcomes[job.plan].passed]
        slowest = max((runs[plan].result.seconds for plan in new), default=0)
        emptied = self._emptied(
            new, copy, on_head._replace(timeout=max(_LEAST_SECONDS, _SLOWER_BY * slowest))
        )

        rounds = BaseRounds(comparison, base, self._trials, self._scratch, plans)
        for plan, on_base in rounds.with_new_tests(new, self._decider).items():
            outcomes[plan] = _with_base(outcomes[plan], on_base, *emptied[plan])
        doubtful = {plan: tests for plan, tests in idle.items() if tests and outcomes[plan].passed}
        as_locked = {each.new: each.old for job in jobs for each in job.edited if each.new}
        for plan, test in rounds.first_that_ran(doubtful, as_locked).items():
            detail = why_idle(test.id, runs[plan].results.of(test))
            outcomes[plan] = ReplayOutcome(plan, False, detail, last_lines(runs[plan].result.log))
        return [outcomes[plan] for plan in plans]

    def _idle(self, job: ReplayJob, run: SharedRun) -> list[SourceTest]:
        """The check's tests that did not run. The base shows whether that is this change's doing."""
        plan = job.plan
        # A suite that ran to its end with no test at all has left out every one.
        is_reported = run.result.passed and not job.is_new if plan.check.uses_suite else run.result.tests
        if not is_reported or plan.check.source == "project":
            return []
        skipped = [] if plan.check.uses_suite else self._decider.tests_with(run, "skipped")
        tests = dict.fromkeys((*plan.required, *plan.selected, *skipped))
        return [test for test in tests if not has_run(run.results.of(test))]

    def _locked_versions(self, jobs: list[ReplayJob], on_head: Round) -> dict[TestPlan, ReplayOutcome]:
        """The failures of edited tests as they were locked. An edit must not be what makes a test pass."""
        if not jobs:
            return {}
        files = locked_versions(self._comparison, (altered for job in jobs for altered in job.edited))
        index = SourceIndex(self._comparison.head.with_edits(files), self._planner.index)
        laid = entries_of(index.snapshot, frozenset(files))
        plans = {_as_locked(job, index): job.plan for job in jobs}
        failures = {}
        for plan, run in self._trials.run(
            list(plans), on_head._replace(laid=lambda _: laid, brief=False)
        ).items():
            decision = self._decider.decide(plan, run, {test.id for test in plan.required})
            if not decision.result.passed:
                detail = f"as its tests were before this change edited them, {decision.result.detail}"
                failures[plans[plan]] = ReplayOutcome(plans[plan], False, detail, decision.excerpt)
        return failures

    def _emptied(
        self, plans: list[TestPlan], copy: CleanCopy, how: Round
    ) -> dict[TestPlan, tuple[bool | None, str | None]]:
        """For each plan: whether it passes with the work emptied, or else why that cannot be told."""
        copies = emptied_copies(self._comparison, own_files(plans, self._comparison)) if plans else []
        told: dict[TestPlan, tuple[bool | None, str | None]] = {}
        for plan in plans:
            if not copies:
                told[plan] = None, "the change has no function that Enforcer can empty"
            elif plan.spec.keys() & {"file", "unchanged"}:
                told[plan] = None, "its check runs no code"
        pending = [plan for plan in plans if plan not in told]
        for laid in copies:
            decisions = self._with_files(pending, how, laid)
            if self._comparison.config.verify.setup:
                # The tests may run what set-up built from the real work.
                survivors = [plan for plan in pending if decisions[plan].result.passed]
                decisions |= self._with_files(survivors, how._replace(then=copy.set_up), laid)
            for plan, decision in decisions.items():
                if decision.result.passed:
                    told[plan] = True, None
                elif decision.did_not_load or not decision.result.judged:
                    told[plan] = None, f"the emptied copy is itself broken: {decision.result.detail}"
            pending = [plan for plan in pending if not decisions[plan].result.passed]
        return {plan: told.get(plan, (False, None)) for plan in plans}

    def _with_files(self, plans: list[TestPlan], how: Round, laid: Laid) -> dict[TestPlan, Decision]:
        runs = self._trials.run(plans, how._replace(laid=lambda _: laid))
        return {plan: self._decider.decide(plan, run) for plan, run in runs.items()}


def _as_locked(job: ReplayJob, index: SourceIndex) -> TestPlan:
    """Its plan, for a snapshot in which the edited tests are back under their old names."""
    back = (index.locate(replace(old, path=(new or old).path)) for old, _, new, *_ in job.edited)
    required = tuple(filter(None, back)) if job.plan.check.uses_suite else ()
    return replace(job.plan, required=required, unplaced=(), files=())


def _with_base(
    outcome: ReplayOutcome, on_base: Decision, when_emptied: bool | None, why_not: str | None
) -> ReplayOutcome:
    if on_base.result.passed:
        return outcome._replace(passes_on_base=True)
    # A test in the work's own file, as is usual in Rust, cannot be laid over the base. The emptied copies stand in.
    is_inline = bool(outcome.tests) and not any(is_test_code(test.path) for test in outcome.tests)
    if not on_base.result.judged and not (is_inline and when_emptied is not None):
        return outcome._replace(remark=f"on the base, {on_base.result.detail}")
    passes_on_base = None if when_emptied and not on_base.result.judged else False
    remark = "it still passes when the new functions do nothing" if when_emptied else why_not
    # Where the work mends a crash, merely calling it fails in both emptied copies.
    if when_emptied is False and outcome.tests and not any(test.asserts for test in outcome.tests):
        when_emptied, remark = True, "it asserts nothing"
    return outcome._replace(passes_on_base=passes_on_base, is_shallow=when_emptied, remark=remark)
