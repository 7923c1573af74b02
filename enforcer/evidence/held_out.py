"""The owner's tests, kept outside the repository and laid over head. Only counts leave this module, unless asked."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Contract
from enforcer.core.errors import EnforcerError
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.core.patterns import regex
from enforcer.core.text import counted
from enforcer.evidence.attachments import Pass
from enforcer.evidence.cases import CaseFinder
from enforcer.evidence.checks import SUITE
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.levels import Trial
from enforcer.evidence.names import Names
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.proofs import Demands
from enforcer.evidence.support import Run
from enforcer.evidence.trials import SharedRun, why_idle
from enforcer.evidence.variants import Subject, Variant, Variants
from enforcer.evidence.workspace import Overlay
from enforcer.runners.model import cleaned
from enforcer.source.languages import LANGUAGES, language_of, may_hold_tests
from enforcer.source.model import SourceTest
from enforcer.source.tests import find_tests
from enforcer.source.trees import parse

# What a clone of a private repository has beside its tests.
_CLUTTER = regex(r"(?:^|/)(?:\.git[^/]*|\.\w+_cache|\.DS_Store|__pycache__|node_modules|\.?venv)$")
_NOTES = regex(r"(?i)(?:readme|licen[cs]e)(?:\.\w+)?")
_HELD_OUT, _STUBBED, _WITH_OLD_SUPPORT = "held out", "held out, stubbed", "held out, with the old support"


def _outside(given: Path, root: Path) -> Path:
    folder, root = Path(os.path.realpath(given)), root.resolve()
    if not folder.is_dir():
        raise EnforcerError(f"There is no folder of held-out tests at {given}.", "Correct the path.")
    if folder.is_relative_to(root) or root.is_relative_to(folder):
        raise EnforcerError(
            f"The folder of held-out tests, {folder}, overlaps the repository, where an agent reads everything.",
            "Keep them in a folder of their own, outside the repository.",
        )
    return folder


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for file in sorted(folder.iterdir()):
        path = prefix + file.name
        if _CLUTTER.search(path) or _NOTES.fullmatch(path):
            continue
        if file.is_dir():
            yield from _files(file, f"{path}/")
        else:
            yield path, file.read_bytes()


def _hides_tests(path: str, content: bytes, found: int) -> bool:
    """Whether a syntax error cost it a test. The parser also trips on some valid code, which the runner judges."""
    start = LANGUAGES[language_of(path) or ""].test
    begun = sum(b"describe" not in each for each in start.findall(content)) if start else 0
    return found < max(begun, 1) and bool((tree := parse(path, content)) and tree.is_broken)


class HeldOut:
    def __init__(
        self, comparison: Comparison, demands: Demands, planner: Planner, passes: Sequence[Pass]
    ) -> None:
        self._reveals, self._cases = demands.reveals_held_out, CaseFinder(planner.binder)
        assert demands.held_out
        folder = _outside(demands.held_out, comparison.repository.root)
        if not planner.config.verify.suites:
            raise EnforcerError(
                "Held-out tests run with the project's suite, and none is configured.",
                'A person adds `suite = "COMMAND"` under [verify] in enforcer.toml, on the default branch.',
            )
        try:
            files = dict(_files(folder))
        except OSError as error:
            problem = f"A held-out file cannot be read: {error.strerror}."
            raise self._error(problem, "Mend or remove it.", [error.filename]) from None
        # From the disk, so that a script stays executable.
        self._files: Overlay = {path: Entry(FILE, (folder / path).resolve()) for path in files}
        self.notices: list[str] = []
        self._has_run = False
        bound = self._bind(self._read_tests(files, planner.index), planner.binder.names, comparison.contracts)
        passing = {
            each: Subject(TestPlan(each.contract, each.criterion, SUITE, SUITE, tuple(tests)))
            for each in passes
            if each.lineage.live and (tests := bound.pop((each.contract.path, each.criterion.position), None))
        }
        is_first_shard = (demands.shard or (1, 1))[0] == 1
        self.subjects = {
            each: subject
            for each, subject in passing.items()
            if is_first_shard and demands.contract in (None, each.contract.path)
        }
        due = {test for subject in passing.values() for test in subject.plan.required}
        if waiting := list({test.id: test for own in bound.values() for test in own if test not in due}):
            self._note(
                f"Not run until their criteria pass: {counted(len(waiting), 'held-out test')}.", waiting
            )

    def _details(self, lines: Sequence[str]) -> str:
        return "".join(f"\n{line}" for line in lines) if self._reveals else ""

    def _error(self, cause: str, remedy: str, details: Sequence[str]) -> EnforcerError:
        hint = " `enforcer review --list --held-out DIR` shows more." if details and not self._reveals else ""
        return EnforcerError(cause + self._details(details), remedy + hint)

    def _note(self, notice: str, names: Sequence[str]) -> None:
        self.notices.append(notice + self._details(names).replace("\n", " "))

    def _read_tests(self, files: dict[str, bytes], head: Inventory) -> list[SourceTest]:
        """Refuses a copy of the work, which would be tested in its place, and a file whose tests would be missed."""
        shared = (path for path, content in files.items() if head.snapshot.read(path) not in (None, content))
        if work := [path for path in shared if head.role(path) not in TEST_CODE]:
            raise self._error(
                f"{counted(len(work), 'held-out file')} would replace the repository's own work.",
                "Keep only tests and their support files in the folder, under names of their own.",
                work,
            )
        # Not through an inventory, which keeps what it parses in the git folder.
        tests = {path: find_tests(path, content) for path, content in files.items() if language_of(path)}
        paths = filter(may_hold_tests, tests)
        if broken := [path for path in paths if _hides_tests(path, files[path], len(tests[path]))]:
            raise self._error(
                f"{counted(len(broken), 'held-out file')} cannot be parsed.", "Mend it.", broken
            )
        return [test for own in tests.values() for test in own]

    def _bind(
        self, tests: list[SourceTest], names: Names, contracts: Sequence[Contract]
    ) -> dict[tuple[str, int], list[SourceTest]]:
        bound, strays = dict[tuple[str, int], list[SourceTest]](), []
        for test in tests:
            named = names.in_test(test)
            for each in named:
                bound.setdefault(each.key, []).append(test)
            if not named:
                strays.append(test)
        # Otherwise a branch could cut a test loose by adding a list with the same id.
        alone = [Names([contract]) for contract in contracts]
        if shared := [one.id for one in strays if any(each.in_test(one) for each in alone)]:
            raise self._error(
                f"Several lists have the id that is named by {counted(len(shared), 'held-out test')}.",
                "Say which list in a comment above each: `criterion: LIST:ID`.",
                shared,
            )
        if not bound:
            raise self._error(
                "No held-out test ran: the folder has no test that names a criterion.",
                "Name each test for its criterion, as in test_cart_1_rounds_down.",
                [test.id for test in strays],
            )
        if strays:
            count = counted(len(strays), "held-out test")
            self._note(f"Not run, for naming no criterion: {count}.", [test.id for test in strays])
        return bound

    def replay(self, run: Run, variants: Variants, others: Sequence[Subject], old_support: Overlay) -> None:
        """This comes after every run whose output is shown, since the code under test could keep what it saw."""
        failed = {
            (each.plan.contract.path, each.plan.criterion.position) for each in others if each.grade.failure
        }
        due = [
            subject
            for each, subject in self.subjects.items()
            if (each.contract.path, each.criterion.position) not in failed
        ]
        try:
            run(Variant(_HELD_OUT, True, lambda _: True, self._files.copy, judge=self._judge), due)
            # A changed hook or setting may skip the body of every test that it does not know.
            if old_support and any(each.holds_on(_HELD_OUT) for each in due):
                stubbed = variants.project_stubs() | self._files
                run(Variant(_STUBBED, False, lambda each: each.holds_on(_HELD_OUT), stubbed.copy), due)
                files = old_support | stubbed
                run(Variant(_WITH_OLD_SUPPORT, False, lambda each: each.holds_on(_STUBBED), files.copy), due)
        except EnforcerError as error:
            cause, remedy = "The held-out tests cannot be laid over head.", "Check the names of their files."
            raise self._error(cause, remedy, [error.cause, error.remedy]) from None
        if due and not self._has_run:
            raise self._error(
                "No held-out test ran: the suite skipped them, did not find them, or did not start.",
                "Lay the folder out like the repository, as in DIR/tests/, and look for what skips or deselects them.",
                [due[0].trials[_HELD_OUT].log],
            )
        if passed := {test for each in due if not self._failure(each) for test in each.plan.required}:
            self.notices.insert(0, f"{counted(len(passed), 'held-out test')} passed.")

    @property
    def failures(self) -> list[tuple[Pass, Trial]]:
        return [(each, trial) for each, subject in self.subjects.items() if (trial := self._failure(subject))]

    def _failure(self, subject: Subject) -> Trial | None:
        if subject.outcome_on(_WITH_OLD_SUPPORT) in ("fails", "crashes"):
            return Trial(
                "fails", "Its held-out tests cannot fail with this change's support files or runner settings"
            )
        trial = subject.trials.get(_HELD_OUT)
        return None if trial is None or trial.holds else trial

    def _judge(self, subject: Subject, plan: TestPlan, run: SharedRun) -> Trial:
        counts, lines = Counter[str](), list[str]()
        by_test = self._cases.of(plan, run.results)
        namesakes = Counter(test.id for test in plan.required)
        for test in {test.id: test for test in plan.required}.values():
            cases = by_test[test.id]
            counts.update(
                "could not be loaded" if case.status == "failed" and not case.name else case.status
                for case in cases
            )
            # Python keeps only the last test of a name.
            missing = max(namesakes[test.id] - len(cases), 0)
            counts["did not run"] += missing
            if missing or any(case.status != "passed" for case in cases):
                why = [f"{case.id} failed: {case.message}" for case in cases if case.status == "failed"]
                lines += (*(why or [why_idle(test.id, cases)]), test.text, "")
        total, log = counts.total(), cleaned(self._details([*lines, run.result.log])).strip()
        tests = counted(total, "held-out test")
        self._has_run |= run.result.timed_out or counts["skipped"] + counts["did not run"] < total
        if run.result.timed_out:
            return Trial("fails", f"The run with its {tests} timed out", log)
        if not run.result.passed and counts["passed"] == total:
            return Trial("fails", f"The run with its {tests} stopped early", log)
        if counts.pop("passed", 0) == total:
            return Trial("holds")
        counts["did not run"] += counts.pop("skipped", 0)
        return Trial("fails", ", and ".join(f"{n} of {tests} {what}" for what, n in counts.items() if n), log)
