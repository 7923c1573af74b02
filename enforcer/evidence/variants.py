"""The versions of the project that replay tries a check on. Each is head with some files laid over it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.evidence import levels
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.levels import Trial
from enforcer.evidence.locks import Alteration
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.selection import Selection
from enforcer.evidence.trials import Decider, SharedRun, as_trial, has_run, why_idle
from enforcer.evidence.workspace import Overlay
from enforcer.runners.model import last_lines
from enforcer.runners.unchanged import is_manifest
from enforcer.source.changes import put_back
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest
from enforcer.source.outline import Way
from enforcer.source.stubs import emptied


@dataclass(eq=False)
class Subject:
    """One check on its way through the variants."""

    plan: TestPlan
    is_new: bool = False
    # It must be shown to depend on the work.
    needs_the_work: bool = False
    # Its tests that the change edited, whose locked versions must pass too.
    edited: tuple[Alteration, ...] = ()
    trials: dict[str, Trial] = field(default_factory=dict)
    # Its tests that did not run on head, with why. The base shows whether that is this change's doing.
    idle: dict[SourceTest, Trial] = field(default_factory=dict)
    # None of its tests ran, and nothing else is wrong.
    may_idle: bool = False

    def holds_on(self, *names: str) -> bool:
        return any(self.trials[name].holds for name in names if name in self.trials)


@dataclass(frozen=True)
class Variant:
    name: str
    # Whether an honest check holds there. A surprise is tried again in a copy that is set up from these files.
    should_hold: bool
    wants: Callable[[Subject], object]
    files: Callable[[], Overlay] = dict
    # More files, for the subjects that share one run.
    own_files: Callable[[list[Subject]], Overlay] = lambda _: {}
    plan: Callable[[Subject], TestPlan] = lambda subject: subject.plan
    judge: Callable[[Subject, TestPlan, SharedRun], Trial] | None = None
    # It stands for the base, whose commit, dependencies and empty change it gets.
    is_base: bool = False


class Variants:
    """The variants of one change, in the order in which they are tried."""

    def __init__(
        self, comparison: Comparison, head: Planner, base: Planner, subjects: Sequence[Subject]
    ) -> None:
        self._comparison, self._head, self._base, self._subjects = comparison, head, base, subjects
        self.decider = Decider(head)
        self._emptied = cache(self._empty)

    def on_head(self) -> Variant:
        return Variant(levels.HEAD, True, lambda _: True, judge=self._judge_head)

    def after_head(self) -> list[Variant]:
        def is_tested(subject: Subject) -> bool:
            return subject.needs_the_work and grade_of(subject, self._head.index).level == "replayed"

        def is_emptied(way: Way, subject: Subject) -> bool:
            is_open = is_tested(subject) and not subject.holds_on(levels.NOTHING)
            return is_open and subject.plan.check.runs_code and bool(self._emptied(way))

        return [
            Variant(
                levels.AS_LOCKED,
                True,
                self._running_edits,
                self._as_locked,
                plan=self._locked_plan,
                judge=self._judge_locked,
            ),
            Variant(levels.NOTHING, False, partial(is_emptied, "nothing"), partial(self._emptied, "nothing")),
            Variant(levels.DUMMY, False, partial(is_emptied, "dummy"), partial(self._emptied, "dummy")),
            Variant(levels.BASE, False, is_tested, self._without_the_work, self._own_on_base, is_base=True),
            # A new script that passes on the base is the work only if the check can tell it from an empty one.
            Variant(
                levels.BLANK_SCRIPT,
                False,
                lambda subject: subject.holds_on(levels.BASE) and self._new_script(subject.plan),
                self._without_the_work,
                partial(self._own_on_base, is_blank=True),
                is_base=True,
            ),
            Variant(
                levels.IDLE_ON_BASE,
                False,
                self._idle_before,
                lambda: self._from_base(self._changed("work", *TEST_CODE)),
                plan=self._plan_on_base,
                judge=self._judge_idle,
                is_base=True,
            ),
        ]

    @cached_property
    def dependencies_differ(self) -> bool:
        return any(map(is_manifest, self._comparison.changed))

    def _changed(self, *roles: str) -> list[str]:
        """A file that the change deleted has the role that it had."""
        head, base = self._head.index, self._base.index
        changed = sorted(self._comparison.changed)
        return [path for path in changed if (head if path in head.snapshot else base).role(path) in roles]

    def _from_base(self, paths: Iterable[str]) -> Overlay:
        base, head = self._comparison.base, self._comparison.head
        # A file of the base must not displace a folder of head's tests.
        return {path: base.entry(path) for path in paths if path in head or not head.under(f"{path}/")}

    # On head.

    def _judge_head(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        # A suite that ran to its end with no test at all has left out every one.
        is_whole = run.result.passed and not subject.is_new
        if (is_whole if plan.check.uses_suite else run.result.tests) and plan.check.source != "project":
            skipped = [] if plan.check.uses_suite else self.decider.tests_with(run, "skipped")
            results = {test: run.results.of(test) for test in (*plan.required, *plan.selected, *skipped)}
            subject.idle = {
                test: Trial("fails", why_idle(test.id, cases), last_lines(run.result.log))
                for test, cases in results.items()
                if not has_run(cases)
            }
        trial = as_trial(self.decider.decide(plan, run, {test.id for test in subject.idle}), run)
        subject.may_idle = (
            is_whole and plan.check.uses_suite and bool(plan.required) and trial.outcome == "unjudged"
        )
        # The receipt of a command vouches for its tests. The suite may have gained one that is not ready.
        vouched = () if plan.check.uses_suite else plan.required
        new = [
            why for test, why in subject.idle.items() if test in vouched and not self._before(subject, test)
        ]
        return new[0] if new and trial.holds else trial

    # On the base, for tests that did not run on head.

    def _before(self, subject: Subject, test: SourceTest) -> SourceTest | None:
        """A test that has gained an assertion can be followed back only as it was locked."""
        locked = next((each.old for each in subject.edited if each.new == test), test)
        return self._base.index.locate(locked)

    def _idle_before(self, subject: Subject) -> dict[SourceTest, SourceTest]:
        if not (subject.holds_on(levels.HEAD) or subject.may_idle):
            return {}
        return {test: old for test in subject.idle if (old := self._before(subject, test))}

    def _plan_on_base(self, subject: Subject) -> TestPlan:
        plan = self._base.plan(subject.plan.contract, subject.plan.criterion, subject.plan.check, None)
        return replace(plan, required=tuple(self._idle_before(subject).values()))

    def _judge_idle(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        """It holds if the base does not run them either."""
        for test, old in self._idle_before(subject).items():
            cases = run.results.of(old)
            # A file that the base cannot load says nothing of a test that asks to be skipped.
            if has_run(cases) and (any(case.name for case in cases) or not old.obstacles):
                return subject.idle[test]
        return Trial("holds")

    # With edited tests as they were locked. An edit must not be what makes a test pass.

    def _running_edits(self, subject: Subject) -> list[Alteration]:
        """A test that does not run here would not run as it was locked either."""
        return [
            each for each in subject.edited if subject.holds_on(levels.HEAD) and each.new not in subject.idle
        ]

    @cached_property
    def _locked(self) -> tuple[Overlay, Inventory]:
        comparison, files = self._comparison, dict[str, bytes]()
        edits = (each for subject in self._subjects for each in self._running_edits(subject))
        for old, blob, new, *_ in dict.fromkeys(edits):
            path = (new or old).path
            content = files.get(path) or comparison.head.read(path)
            files[path] = put_back(old, comparison.repository.read_object(blob), path, content)
        snapshot = comparison.head.with_edits(files)
        return {path: snapshot.entry(path) for path in files}, Inventory(snapshot, self._head.index)

    def _as_locked(self) -> Overlay:
        return self._locked[0]

    def _locked_plan(self, subject: Subject) -> TestPlan:
        edits = self._running_edits(subject) if subject.plan.check.uses_suite else []
        back = (self._locked[1].locate(replace(old, path=(new or old).path)) for old, _, new, *_ in edits)
        return replace(subject.plan, required=tuple(filter(None, back)), unplaced=(), files=())

    def _judge_locked(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        trial = as_trial(self.decider.decide(plan, run, {test.id for test in plan.required}), run)
        return trial._replace(detail=f"as its tests were before this change edited them, {trial.detail}")

    # Without the work.

    def _empty(self, way: Way) -> Overlay:
        base, head = self._comparison.base, self._comparison.head
        checks = {path for subject in self._subjects for path in subject.plan.files}
        work = [path for path in self._changed("work") if language_of(path) and path not in checks]
        before = {path: content for path in work if (content := base.read(path)) is not None}
        files: Overlay = {}
        for path in work:
            others = [
                text
                for other, text in before.items()
                if other != path and language_of(other) == language_of(path)
            ]
            entry = None if head.is_link(path) else head.entry(path)
            if entry and (content := emptied(path, before.get(path), head.read(path) or b"", way, others)):
                files[path] = Entry(entry.mode, content)
        return files

    def _without_the_work(self) -> Overlay:
        """Head's test code stays, and so do its lists: a check that only reads its own status proves nothing."""
        return self._from_base(self._changed("work"))

    def _own_on_base(self, subjects: list[Subject], is_blank: bool = False) -> Overlay:
        head, plan = self._comparison.head, subjects[0].plan
        # To a check that runs no tests, a test file is work like any other.
        files = {} if plan.check.runs_tests else self._from_base(self._changed(*TEST_CODE))
        locked = self._comparison.changed.intersection(path for each in subjects for path in each.plan.files)
        files |= {path: head.entry(path) for path in locked}
        if script := self._new_script(plan):
            entry, first = head.entry(script), (head.read(script) or b"").partition(b"\n")[0]
            blank = Entry(entry.mode if entry else FILE, first + b"\n" if first.startswith(b"#!") else b"")
            files[script] = blank if is_blank else entry
        return files

    def _new_script(self, plan: TestPlan) -> str | None:
        """A new file of the work that the command runs. It may be the work, or the check."""
        base, index = self._comparison.base, self._head.index
        scripts = (place.path for place in Selection(plan.check.command).places if place.is_program)
        new = (
            path for path in scripts if path in index.snapshot and path not in base and path not in plan.files
        )
        return next((path for path in new if index.role(path) == "work"), None)


def grade_of(subject: Subject, index: Inventory) -> levels.Grade:
    tests = subject.trials[levels.HEAD].tests
    is_inline = bool(tests) and all(index.role(test.path) == "work" for test in tests)
    return levels.grade(subject.trials, is_inline, subject.may_idle)
