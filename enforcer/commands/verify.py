"""`enforcer verify`: runs the checks of several criteria, and says what the suite left unbound."""

import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from difflib import get_close_matches
from itertools import islice, product
from typing import NamedTuple

from enforcer.contracts.model import Contract, Criterion, Terms, prerequisites
from enforcer.contracts.selection import locate
from enforcer.core import processes
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.signals import interruptible, uninterrupted
from enforcer.core.text import counted, listed, one_line, quoted, shell_word
from enforcer.evidence.attempts import (
    Attempt,
    WorkingChecks,
    carry_out,
    conclude,
    could_not_check,
    prepare,
)
from enforcer.evidence.checks import SUITE
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.plans import TestPlan
from enforcer.evidence.receipts import Receipt
from enforcer.evidence.recording import find_again, record, require_final, require_ready, reread
from enforcer.evidence.selection import is_called
from enforcer.evidence.trials import Decider, Decision, SharedRun
from enforcer.runners.model import last_lines
from enforcer.source.languages import language_of

Target = tuple[Contract, Criterion]
# Writing reads the whole list, so quick checks are written in groups. This keeps that to a tenth of the time.
_RUNNING_PER_WRITING = 10

_MOST_LISTED = 10


class Result(NamedTuple):
    """It has a receipt and a decision, or a refusal. With a refusal and a decision, it passed but must wait."""

    contract: Contract
    criterion: Criterion
    receipt: Receipt | None = None
    decision: Decision | None = None
    refusal: EnforcerError | None = None


class SuiteBrokenError(EnforcerError):
    def __init__(self, run: SharedRun, remedy: str) -> None:
        output = "".join(f"\n  {line}" for line in last_lines(run.result.log).splitlines())
        super().__init__(
            f"Nothing was recorded: {run.result.detail.rstrip('.')}.{output}",
            remedy,
        )


class Batch:
    """Threads only run checks. Git and the contract are read and written by the caller's thread.

    With `whole_suite`, the tests of no criterion run too, and a suite that gives no report decides nothing.
    """

    def __init__(
        self,
        checks: WorkingChecks,
        command: str | None,
        jobs: int,
        whole_suite: bool = False,
        tests: Sequence[str] = (),
    ) -> None:
        self._checks, self._repository, self._config = checks, checks.repository, checks.config
        self._command, self._jobs, self._whole = command, jobs, whole_suite
        self._tests = tests
        self._decider = Decider(checks.planner)
        # Criteria with the very same check, or with tests in the suite, share one run.
        self._sharing: dict[str, list[TestPlan]] = defaultdict(list)
        self.runs: dict[str, Future[SharedRun]] = {}
        self._waiting: dict[Target, Attempt | EnforcerError] = {}
        self._started: list[tuple[Future[SharedRun], Attempt]] = []
        self._unsettled: Counter[tuple[str, Terms]] = Counter()
        self._unwritten: list[tuple[Attempt, Decision]] = []
        self._just_passed: dict[str, set[Terms]] = defaultdict(set)
        self._current: dict[str, Contract] = {}
        self._next_write = 0.0

    def run(self, targets: Sequence[Target]) -> Generator[Result, None, None]:
        """Yields each result once it is on disk. Close the iterator to end what is still running."""
        self._waiting = {target: self._attempt(*target) for target in targets}
        self._unsettled.update((contract.path, criterion.terms) for contract, criterion in targets)
        pool = ThreadPoolExecutor(self._jobs)
        with interruptible():
            try:
                while self._waiting or self._started:
                    if target := self._take_next():
                        yield from self._start(pool, *target)
                    else:
                        yield from self._collect()
                    if time.monotonic() >= self._next_write:
                        yield from self._write()
                yield from self._write()
            finally:
                with processes.cancelling():
                    pool.shutdown(cancel_futures=True)
                self._write()

    def _attempt(self, contract: Contract, criterion: Criterion) -> Attempt | EnforcerError:
        try:
            if self._tests:
                check = self._checks.bind(contract, criterion, self._tests)
            else:
                check = self._checks.choose(contract, criterion, self._command)
            attempt = prepare(self._checks, contract, criterion, check)
        except EnforcerError as refusal:
            return refusal
        self._sharing[attempt.plan.run_key].append(attempt.plan)
        return attempt

    def _take_next(self) -> Target | None:
        if len(self._started) >= self._jobs:
            return None
        for contract, criterion in self._waiting:
            needed = prerequisites(contract, criterion)
            if not any(self._unsettled[contract.path, entry.terms] for entry in needed):
                return contract, criterion
        # With nothing running, those left wait on each other. Starting one gets the reason said.
        return None if self._started else next(iter(self._waiting), None)

    def _start(self, pool: ThreadPoolExecutor, contract: Contract, criterion: Criterion) -> Iterator[Result]:
        attempt = self._waiting.pop((contract, criterion))
        try:
            # The whole suite runs anyway, so there a dependency holds up only a pass.
            if not self._whole:
                yield from self._require_ready(contract, criterion)
            if isinstance(attempt, EnforcerError):
                raise attempt
        except EnforcerError as refusal:
            self._unsettled[contract.path, criterion.terms] -= 1
            yield Result(contract, criterion, refusal=refusal)
            return
        if (key := attempt.plan.run_key) not in self.runs:
            # Interrupted as it starts a thread, the pool would lose track of it.
            with uninterrupted():
                self.runs[key] = pool.submit(
                    carry_out, self._repository, self._config, self._sharing[key], self._whole
                )
        self._started.append((self.runs[key], attempt))

    def _collect(self) -> Iterator[Result]:
        # The timeout lets Ctrl-C through on Windows.
        done, _ = wait([future for future, _ in self._started], 0.5, FIRST_COMPLETED)
        finished = [run for run in self._started if run[0] in done]
        self._started = [run for run in self._started if run[0] not in done]
        for future, attempt in finished:
            contract, criterion = attempt.plan.contract, attempt.plan.criterion
            self._unsettled[contract.path, criterion.terms] -= 1
            if isinstance(refusal := future.exception(), EnforcerError):
                yield Result(contract, criterion, refusal=refusal)
            else:
                yield from self._finish(attempt, future.result())

    def _finish(self, attempt: Attempt, run: SharedRun) -> Iterator[Result]:
        contract, criterion = attempt.plan.contract, attempt.plan.criterion
        if self._whole and not run.result.passed:
            raise SuiteBrokenError(
                run, "Make `[verify] suite` run to its end and write its report, then try again."
            )
        decision = self._decider.decide(attempt.plan, run)
        if refusal := could_not_check(self._checks, attempt, decision):
            yield Result(contract, criterion, refusal=refusal)
            return
        try:
            if self._whole and decision.result.passed:
                yield from self._require_ready(contract, criterion)
        except EnforcerError as waiting:
            yield Result(contract, criterion, None, decision, waiting)
            return
        self._unwritten.append((attempt, decision))
        if decision.result.passed:
            self._just_passed[contract.path].add(criterion.terms)

    def _require_ready(self, contract: Contract, criterion: Criterion) -> Iterator[Result]:
        """A dependency that has just failed may still be marked as passing, so failures are written first."""
        if prerequisites(contract, criterion) and not all(each.result.passed for _, each in self._unwritten):
            yield from self._write()
        if contract.path not in self._current:
            self._current[contract.path] = reread(self._repository, self._config, contract)
        current = self._current[contract.path]
        require_ready(current, find_again(current, contract, criterion), self._just_passed[contract.path])

    def _write(self) -> list[Result]:
        if not self._unwritten:
            return []
        started, by_contract = time.monotonic(), defaultdict(list)
        for attempt, decision in self._unwritten:
            by_contract[attempt.plan.contract.path].append((attempt, decision))
        self._unwritten = []
        self._just_passed.clear()
        self._current.clear()
        results = [result for finished in by_contract.values() for result in self._record(finished)]
        self._next_write = time.monotonic() + _RUNNING_PER_WRITING * (time.monotonic() - started)
        return results

    def _record(self, finished: list[tuple[Attempt, Decision]]) -> Iterator[Result]:
        records = [conclude(self._checks, attempt, decision) for attempt, decision in finished]
        try:
            written = record(self._repository, self._config, records)
        except EnforcerError as refusal:
            written = [refusal] * len(records)
        for each, (_, decision), result in zip(records, finished, written, strict=True):
            if isinstance(result, EnforcerError):
                yield Result(each.contract, each.criterion, refusal=result)
            else:
                yield Result(each.contract, each.criterion, result, decision)


class Coverage(NamedTuple):
    bound: list[Target]
    without_a_test: list[Criterion]
    with_another_check: list[Criterion]


def require_suite(config: Config) -> None:
    if not config.verify.suites:
        raise EnforcerError(
            "No test suite is configured.",
            'Add one under [verify] in enforcer.toml, such as suite = "pytest --junitxml={report}", '
            "or run `enforcer init --suite COMMAND`.",
        )


def tests_called(index: Inventory, typed: str) -> list[str]:
    """The ids that `FILE::NAME` stands for. A file, a class or a group stands for the tests that it has now."""
    file, _, name = typed.partition("::")
    path = locate(index.snapshot, file) if file else None
    if path is None:
        raise EnforcerError(
            f"There is no file {quoted(file)} that git can see.",
            "Name a test as FILE::NAME, with any class or group between: tests/test_cart.py::TestCart::test_total",
        )
    if not language_of(path) and index.role(path) in TEST_CODE:
        # Only the runner's report can say whether it is there.
        return [f"{path}::{name}" if name else path]
    tests = index.tests_in(path).values() if index.holds_tests(path) else ()
    ids = [test.id for test in tests]
    if not ids:
        raise EnforcerError(f"{path} has no tests.", "Name a file of the test suite.")
    if f"{path}::{name}" in ids:
        return [f"{path}::{name}"]
    if found := [test.id for test in tests if is_called(test, name)]:
        return found
    close = get_close_matches(f"{path}::{name}", ids, cutoff=0)
    raise EnforcerError(
        f"{path} has no test {quoted(name)}.", f"The nearest: {listed(list(map(shell_word, close)))}."
    )


def coverage(checks: WorkingChecks, contract: Contract) -> Coverage:
    require_suite(checks.config)
    require_final(contract)
    found = Coverage([], [], [])
    for criterion in (criterion for criterion in contract.criteria if criterion.state != "skip"):
        check = checks.known(contract, criterion)
        if check and check.uses_suite:
            found.bound.append((contract, criterion))
        elif check and check.source != "project":
            found.with_another_check.append(criterion)
        else:
            found.without_a_test.append(criterion)
    return found


def contradicted(
    checks: WorkingChecks, contract: Contract, found: Coverage, runs: Iterable[SharedRun]
) -> list[Result]:
    """The other passes that a result of the suite names, and fails. Only a check of their own sets them back."""
    decider, results = Decider(checks.planner), []
    passes = [entry for entry in (*found.with_another_check, *found.without_a_test) if entry.passing]
    for run, criterion in product(runs, passes):
        decision = decider.decide(checks.planner.plan(contract, criterion, SUITE, None), run)
        if decision.result.judged and not decision.result.passed:
            results.append(Result(contract, criterion, decision=decision))
    return results


def remarks(
    checks: WorkingChecks,
    contract: Contract,
    found: Coverage,
    runs: Iterable[SharedRun],
    results: Iterable[Result],
) -> Iterator[str]:
    binder = checks.planner.binder
    if bare := found.without_a_test:
        name = "_".join(binder.names.for_test(contract, bare[0]))
        yield f"No test names {_labels(bare)}. For {one_line(bare[0].label, 40)}, name one like test_{name}."
        advice = dict.fromkeys(binder.advice(contract, each) for each in bare)
        yield from islice(filter(None, advice), _MOST_LISTED)
    for other in binder.names.lists:
        left = (each for each in other.criteria if each.state == "open" and other.path != contract.path)
        if not found.bound and any(binder.is_named(other, each) for each in left):
            yield f"Another list has tests: `enforcer verify --suite --contract {shell_word(other.path)}`."
    if found.with_another_check:
        yield f"With a check of their own, which `enforcer verify --all` runs: {_labels(found.with_another_check)}."
    strays = list(binder.strays())
    for test, name in strays[:_MOST_LISTED]:
        yield f"{one_line(test.id, 120)} names no criterion: {one_line(name, 60)}."
    if rest := strays[_MOST_LISTED:]:
        yield f"{counted(len(rest), 'more test')} name no criterion."
    bound = {case.id for result in results if result.decision for case in result.decision.cases}
    failed = (case.id for run in runs for case in run.result.tests or () if case.status == "failed")
    if unrelated := [one_line(mask(name), 120) for name in dict.fromkeys(failed) if name not in bound]:
        yield f"Also failed, and bound to no criterion here: {listed(unrelated)}."


def _labels(criteria: list[Criterion]) -> str:
    return listed([one_line(criterion.label, 40) for criterion in criteria], 20)
