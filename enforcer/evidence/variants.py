"""The versions of the project that replay tries a check on. Each is head with some files laid over it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import FILE, Entry, Snapshot, commit_snapshot, empty_snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import listed
from enforcer.evidence import levels
from enforcer.evidence.held_tests import Alteration
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.levels import Trial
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
from enforcer.source.stubs import asserts_something, emptied, stubbed, throwing, undone

# What installs, builds and runs the work. Emptied, it would stop every check alike.
_TOOLING = regex(
    r"(?:^|/)(?:\.[^/]*(?:/|$)|(?:[^/]*\.config\.[^/]*|[jt]sconfig[^/]*|[^/]*(?:\.lock|[-.]lock\.\w+)|pnpm-[^/]*|go\.sum"
    r"|setup\.(?:py|cfg)|manage\.py|(?:GNUm|M)akefile|[Jj]ustfile|enforcer\.toml)$)"
)
_NAMED_FUNCTION = regex(r"(?<![\w.])([A-Za-z_][\w.]*)\(\)|`([A-Z]\w*\.\w+)`")
_EMPTYINGS = {levels.EMPTIED, levels.STUBBED, levels.NOTHING, levels.UNDONE}
# The field, key, table or column that an error misses.
_MISSED = regex(r"""['"]([^'"]+)['"]\)?$|: (?:\w+\.)?(\w+)$""")


@dataclass(eq=False)
class Subject:
    """One check on its way through the variants."""

    plan: TestPlan
    is_new: bool = False
    # It must be shown to depend on the work.
    needs_the_work: bool = False
    # The owner's tests that the change edited, whose locked versions must pass too.
    edited: tuple[Alteration, ...] = ()
    # The agent's tests that have another form, whose old forms show what the product stopped doing.
    replaced: tuple[Alteration, ...] = ()
    # The previous commit in the range that passed something, if its own pass came after one.
    earlier: str | None = None
    # Files in which the suspect code raises an error, which its tests must not notice.
    suspects: Overlay = field(default_factory=dict)
    trials: dict[str, Trial] = field(default_factory=dict)
    # Its tests that did not run on head, with why. The base shows whether that is this change's doing.
    idle: dict[SourceTest, Trial] = field(default_factory=dict)
    # None of its tests ran, and nothing else is wrong.
    may_idle: bool = False
    run: SharedRun | None = None  # on head

    def holds_on(self, *names: str) -> bool:
        return any(self.trials[name].holds for name in names if name in self.trials)

    def outcome_on(self, name: str) -> levels.Outcome | None:
        return self.trials[name].outcome if name in self.trials else None

    @property
    def grade(self) -> levels.Grade:
        tests = self.trials[levels.HEAD].tests if self.needs_the_work else ()
        return levels.grade(
            self.trials, self.may_idle, bool(tests) and not any(map(asserts_something, tests))
        )

    @property
    def is_due(self) -> bool:
        """Whether it is to be tried without the work."""
        return self.needs_the_work and self.holds_on(levels.HEAD) and not self.grade.failure

    @property
    def is_convincing(self) -> bool:
        return self.is_due and not self.grade.doubt and self.grade.level != "replayed"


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


class Work:
    """What head has that an earlier snapshot lacks, and the files that take it out in each way."""

    def __init__(self, before: Snapshot, head: Snapshot, paths: Iterable[str]) -> None:
        self._before, self._head = before, head
        self._paths = [
            path for path in paths if not (_TOOLING.search(path) or is_manifest(path) or head.is_link(path))
        ]
        self._code = [path for path in self._paths if language_of(path)]
        self.stubbed = cache(partial(self._each, stubbed))

    @cached_property
    def _old(self) -> dict[str, bytes]:
        return {path: content for path in self._code if (content := self._before.read(path)) is not None}

    def _edited(self, contents: Iterable[tuple[str, bytes | None]]) -> Overlay:
        return {
            path: Entry(entry.mode, content)
            for path, content in contents
            if content is not None and (entry := self._head.entry(path)) and content != self._head.read(path)
        }

    def _each(
        self,
        empty: Callable[..., bytes | None],
        way: Way,
        source: Callable[[str], bytes | None] | None = None,
    ) -> Overlay:
        def without_work(path: str) -> bytes | None:
            head, language = (source or self._head.read)(path) or b"", language_of(path)
            others = [
                text for other, text in self._old.items() if other != path and language_of(other) == language
            ]
            return empty(path, self._old.get(path), head, way, others) or head

        return self._edited((path, without_work(path)) for path in self._code)

    @cached_property
    def emptied(self) -> Overlay:
        return self._each(emptied, "dummy")

    @cached_property
    def undone(self) -> Overlay:
        """The stubs, and all else put back. A new file that is not code is blank."""

        def blank(path: str) -> bytes:
            return (
                (b"[]" if (self._head.read(path) or b"").startswith(b"[") else b"{}")
                if path.endswith(".json")
                else b""
            )

        files = self._each(
            stubbed, "denial", lambda path: undone(path, self._old.get(path), self._head.read(path) or b"")
        )
        others = [path for path in self._paths if not language_of(path)]
        files |= self._edited((path, blank(path)) for path in others if path not in self._before)
        return files | {path: self._before.entry(path) for path in others if path in self._before}

    @cached_property
    def has_code(self) -> bool:
        """Outside functions, only Python and JavaScript can be emptied."""
        present = (path for path in self._code if (self._head.read(path) or b"").strip())
        return bool(self.emptied) or any(language_of(path) not in ("go", "rust") for path in present)

    @property
    def changes_code(self) -> bool:
        return any(self._old.get(path) for path in self.emptied)

    def throwing(self, names: Sequence[tuple[str, ...]]) -> Overlay:
        contents = ((path, self._head.read(path) or b"") for path in self._code if names)
        likely = ((path, text) for path, text in contents if any(name[-1].encode() in text for name in names))
        return self._edited((path, throwing(path, text, names)) for path, text in likely)


class Variants:
    """The variants of one change, in the order in which they are tried."""

    def __init__(
        self, comparison: Comparison, head: Planner, base: Planner, subjects: Sequence[Subject]
    ) -> None:
        self._comparison, self._head, self._base, self._subjects = comparison, head, base, subjects
        self.decider = Decider(head)

    def on_head(self) -> Variant:
        return Variant(levels.HEAD, True, lambda _: True, judge=self._judge_head)

    def after_head(self) -> Iterator[Variant]:
        """Each is made once those before it were tried, and runs only for the checks that are still in doubt."""
        yield self._with_old_forms(levels.AS_LOCKED, lambda subject: subject.edited)
        yield self._with_old_forms(levels.OLD_FORM, lambda subject: subject.replaced)
        yield Variant(
            levels.IDLE_ON_BASE,
            False,
            self._idle_before,
            lambda: self._from_base(self._changed("work", *TEST_CODE)),
            plan=self._plan_on_base,
            judge=self._judge_idle,
            is_base=True,
        )
        due = [subject for subject in self._subjects if subject.is_due]
        if new := [subject for subject in due if subject.is_new]:
            yield from self._on_the_base(new)
        if old := [subject for subject in due if not subject.is_new]:
            yield from self._emptyings(self._project, old)
            yield Variant(
                levels.BARE,
                False,
                lambda subject: subject in old and not subject.trials.keys() & _EMPTYINGS,
                lambda: dict.fromkeys(self._all_work),
            )
        names = {each: found for each in due if each.is_convincing and (found := self._uncalled(each))}
        yield Variant(
            levels.THROWING,
            False,
            names.get,
            lambda: self._project.throwing([name for each in names.values() for name in each]),
            judge=self._saying(lambda subject: listed([f"{'.'.join(name)}()" for name in names[subject]])),
        )
        by_commit = defaultdict(list)
        for subject in due:
            if subject.earlier and subject.is_convincing:
                by_commit[subject.earlier].append(subject)
        for commit, subjects in by_commit.items():
            judge = self._saying(lambda subject: (subject.earlier or "")[:7])
            yield Variant(
                levels.EARLIER, False, subjects.__contains__, partial(self._at, commit), judge=judge
            )
        yield Variant(
            levels.REACHING,
            False,
            lambda subject: subject.suspects and subject.holds_on(levels.HEAD) and not subject.grade.doubt,
            lambda: next(each.suspects for each in self._subjects if each.suspects),
        )

    def _on_the_base(self, subjects: list[Subject]) -> Iterator[Variant]:
        yield Variant(
            levels.BASE, False, subjects.__contains__, self._without_the_work, self._own_on_base, is_base=True
        )
        # A new script that passes on the base is the work only if the check can tell it from an empty one.
        yield Variant(
            levels.BLANK_SCRIPT,
            False,
            lambda subject: subject.holds_on(levels.BASE) and self._new_script(subject.plan),
            self._without_the_work,
            partial(self._own_on_base, is_blank=True),
            is_base=True,
        )
        work = self._work(self._comparison.base, self._changed("work"))
        # What holds on the base can depend on the work only through code that was there.
        yield from self._emptyings(
            work, [each for each in subjects if not each.grade.doubt or work.changes_code]
        )
        # The base may have nothing to set up from, so its files are laid over head's set-up.
        yield Variant(
            levels.BARE,
            False,
            lambda subject: (
                subject.outcome_on(levels.BASE) == "unjudged"
                and not subject.trials.keys() & _EMPTYINGS
                and self._comparison.config.verify.setup
            ),
            self._without_the_work,
            self._own_on_base,
        )

    def _emptyings(self, work: Work, subjects: list[Subject]) -> Iterator[Variant]:
        def is_open(subject: Subject) -> bool:
            is_settled = (
                levels.notices_emptying(subject.trials) or subject.outcome_on(levels.EMPTIED) == "unserved"
            )
            return subject in subjects and subject.plan.check.runs_code and not is_settled and work.has_code

        def is_stubbed(subject: Subject) -> bool:
            """With no old body in it, the emptied copy was the stricter one."""
            return (
                is_open(subject)
                and bool(work.emptied)
                and (work.changes_code or not subject.holds_on(levels.EMPTIED))
            )

        yield Variant(
            levels.EMPTIED,
            False,
            lambda subject: is_open(subject) and work.emptied and not subject.grade.doubt,
            lambda: work.emptied,
        )
        yield Variant(levels.STUBBED, False, is_stubbed, partial(work.stubbed, "dummy"))
        yield Variant(
            levels.NOTHING,
            False,
            lambda subject: is_open(subject) and subject.outcome_on(levels.STUBBED) not in ("holds", None),
            partial(work.stubbed, "nothing"),
        )
        yield Variant(levels.UNDONE, False, is_open, lambda: work.undone, judge=self._judge_undone)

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
        subject.run = run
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
        locked = next((each.old for each in (*subject.edited, *subject.replaced) if each.new == test), test)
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

    # With altered tests as they were.

    def _with_old_forms(self, name: str, altered: Callable[[Subject], Iterable[Alteration]]) -> Variant:
        def running(subject: Subject) -> list[Alteration]:
            """A test that does not run here would not run as it was either."""
            return [
                each
                for each in altered(subject)
                if subject.holds_on(levels.HEAD) and each.new not in subject.idle
            ]

        comparison, files = self._comparison, dict[str, bytes]()
        for old, blob, new, *_ in dict.fromkeys(
            each for subject in self._subjects for each in running(subject)
        ):
            path = (new or old).path
            content = files.get(path) or comparison.head.read(path)
            files[path] = put_back(old, comparison.repository.read_object(blob), path, content)
        snapshot = comparison.head.with_edits(files)
        index = Inventory(snapshot, self._head.index)

        def plan(subject: Subject) -> TestPlan:
            edits = running(subject) if subject.plan.check.uses_suite else []
            back = (index.locate(replace(old, path=(new or old).path)) for old, _, new, *_ in edits)
            return replace(subject.plan, required=tuple(filter(None, back)), unplaced=(), files=())

        def judge(subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
            return as_trial(self.decider.decide(plan, run, {test.id for test in plan.required}), run)

        return Variant(
            name,
            True,
            running,
            lambda: {path: snapshot.entry(path) for path in files},
            plan=plan,
            judge=judge,
        )

    # Without the work.

    def _work(self, before: Snapshot, paths: Iterable[str]) -> Work:
        checks = {path for subject in self._subjects for path in subject.plan.files}
        return Work(before, self._comparison.head, (path for path in paths if path not in checks))

    @cached_property
    def _all_work(self) -> list[str]:
        return [path for path in self._comparison.head.under() if self._head.index.role(path) == "work"]

    @cached_property
    def _project(self) -> Work:
        """The work of a pass that is older than the base may be anywhere."""
        return self._work(empty_snapshot(self._comparison.repository), self._all_work)

    def project_stubs(self) -> Overlay:
        return self._project.stubbed("dummy")

    def judge(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        return as_trial(self.decider.decide(plan, run), run)

    def _saying(self, detail: Callable[[Subject], str]) -> Callable[[Subject, TestPlan, SharedRun], Trial]:
        return lambda subject, plan, run: self.judge(subject, plan, run)._replace(detail=detail(subject))

    def _text_of(self, subject: Subject) -> str:
        tests = subject.trials[levels.HEAD].tests
        files = (
            (self._comparison.head.read(path) or b"").decode(errors="replace") for path in subject.plan.files
        )
        return "\n".join((*(test.text + test.support for test in tests), *files, subject.plan.check.summary))

    def _judge_undone(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        """Much can crash in that copy. It counts where the test itself names what has gone."""
        trial = self.judge(subject, plan, run)
        missed = _MISSED.search(trial.detail) if trial.outcome == "crashes" else None
        if missed and re.search(rf"(?<!\w){re.escape(missed[1] or missed[2])}(?!\w)", self._text_of(subject)):
            return trial._replace(outcome="fails")
        return trial

    def _uncalled(self, subject: Subject) -> list[tuple[str, ...]]:
        """The project's functions that the claim names, unless its tests plainly call one."""
        written = (
            _NAMED_FUNCTION.findall(subject.plan.criterion.claim) if subject.plan.check.runs_code else []
        )
        names = [tuple("".join(each).split(".")) for each in dict.fromkeys(written)]
        if any(
            f"{name[-1]}("
            in regex(r"(?m)(?:#|//).*$").sub("", self._text_of(subject)).replace(f"_{name[-1]}(", "")
            for name in names
        ):
            return []
        return [name for name in names if self._project.throwing([name])]

    def _at(self, commit: str) -> Overlay:
        """The work as it was then, with head's tests."""
        then, head = commit_snapshot(self._comparison.repository, commit), self._comparison.head
        checks = {path for subject in self._subjects for path in subject.plan.files}
        touched = self._comparison.changed.union(*(each.files for each in self._comparison.commits)) - checks
        differing = (
            path for path in touched if then.entry(path) != head.entry(path) and not head.under(f"{path}/")
        )
        return {path: then.entry(path) for path in differing if self._head.index.role(path) == "work"}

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
