"""Verifying several criteria: each after what it depends on, some at once."""

import json
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from enforcer.commands.verify.choosing import choose_check, saved_receipt
from enforcer.commands.verify.readiness import require_ready
from enforcer.commands.verify.recording import find_again, intact_artifacts, reread
from enforcer.commands.verify.single import Attempt, carry_out, conclude, prepare
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core import processes
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.signals import interruptible, uninterrupted
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import criterion_folder
from enforcer.runners.model import RunResult

Target = tuple[Contract, Criterion]


class Result(NamedTuple):
    """Either it ran, and has a receipt and an outcome, or it has a refusal."""

    contract: Contract
    criterion: Criterion
    receipt: Receipt | None = None
    outcome: RunResult | None = None
    refusal: EnforcerError | None = None


class Batch:
    """Threads only run checks. Git and the contract are read and written by the caller's thread.

    With `keep_current`, a pass that holds again keeps its receipt, so a routine run changes no file.
    """

    def __init__(
        self, repository: Repository, config: Config, command: str | None, jobs: int, keep_current: bool
    ) -> None:
        self._repository, self._config = repository, config
        self._command, self._jobs, self._keep_current = command, jobs, keep_current
        # Criteria with the very same check, such as the project-wide one, share one run.
        self._runs: dict[str, Future[RunResult]] = {}
        self._waiting: list[Target] = []
        self._started: list[tuple[Future[RunResult], Attempt]] = []

    def run(self, targets: Sequence[Target]) -> Generator[Result, None, None]:
        """Yields each result once it is on disk. Close the iterator to end what is still running."""
        self._waiting = list(targets)
        pool = ThreadPoolExecutor(self._jobs)
        with interruptible():
            try:
                while self._waiting or self._started:
                    if target := self._take_next():
                        yield from self._start(pool, *target)
                    else:
                        yield from self._collect()
            finally:
                with processes.cancelling():
                    pool.shutdown(cancel_futures=True)

    def _take_next(self) -> Target | None:
        if len(self._started) >= self._jobs:
            return None
        running = [(attempt.contract, attempt.criterion) for _, attempt in self._started]
        unsettled = {(contract.path, entry.terms) for contract, entry in self._waiting + running}
        for index, (contract, criterion) in enumerate(self._waiting):
            needed = filter(None, (contract.dependency(name) for name in criterion.terms.depends_on))
            if not any((contract.path, entry.terms) in unsettled for entry in needed):
                return self._waiting.pop(index)
        # With nothing running, those left wait on each other. Starting one gets the reason said.
        return self._waiting.pop(0) if self._waiting and not self._started else None

    def _start(self, pool: ThreadPoolExecutor, contract: Contract, criterion: Criterion) -> Iterator[Result]:
        repository, config = self._repository, self._config
        try:
            current = reread(repository, config, contract)
            entry = find_again(current, contract, criterion)
            require_ready(current, entry)
            check = choose_check(repository, config, current, entry, self._command)
            attempt = prepare(repository, current, entry, check)
        except EnforcerError as refusal:
            yield Result(contract, criterion, refusal=refusal)
            return
        key = json.dumps([contract.path, check.spec, attempt.locks], sort_keys=True)
        if key not in self._runs:
            # Interrupted as it starts a thread, the pool would lose track of it.
            with uninterrupted():
                self._runs[key] = pool.submit(carry_out, repository, config, attempt)
        self._started.append((self._runs[key], attempt))

    def _collect(self) -> Iterator[Result]:
        # The timeout lets Ctrl-C through on Windows.
        done, _ = wait([future for future, _ in self._started], 0.5, FIRST_COMPLETED)
        finished = [run for run in self._started if run[0] in done]
        self._started = [run for run in self._started if run[0] not in done]
        for future, attempt in finished:
            try:
                outcome = future.result()
                receipt = self._current_receipt(attempt) if outcome.passed and self._keep_current else None
                receipt = receipt or conclude(self._repository, self._config, attempt, outcome)
            except EnforcerError as refusal:
                yield Result(attempt.contract, attempt.criterion, refusal=refusal)
            else:
                yield Result(attempt.contract, attempt.criterion, receipt, outcome)

    def _current_receipt(self, attempt: Attempt) -> Receipt | None:
        contract, criterion, check = attempt.contract, attempt.criterion, attempt.verification
        receipt = saved_receipt(self._repository, contract, criterion) if criterion.passing else None
        if receipt is None:
            return None
        recorded = (
            receipt.result,
            receipt.contract,
            receipt.fingerprint,
            receipt.source,
            receipt.verification,
        )
        wanted = ("pass", contract.key, fingerprint(contract, criterion), check.source, check.spec)
        intact = intact_artifacts(self._repository, receipt, criterion_folder(contract, criterion))
        whole = 0 < len(intact) == len(receipt.artifacts)
        return receipt if recorded == wanted and receipt.locks == attempt.locks and whole else None
