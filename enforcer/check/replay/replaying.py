"""The two rounds of a replay."""

import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from enforcer.check.replay.checkout import write_files
from enforcer.check.replay.copies import CleanCopy
from enforcer.check.replay.jobs import ReplayJob, ReplayOutcome
from enforcer.check.replay.own_files import own_files, program_missing_from_base
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.errors import DocumentError
from enforcer.core.git.sides import Sides
from enforcer.core.signals import interruptible
from enforcer.runners.model import RunResult, Site, last_lines
from enforcer.runners.running import run_spec
from enforcer.runners.spec import VerifySpec, parse_spec


def replay(
    comparison: Comparison, jobs: Sequence[ReplayJob], progress: Callable[[int, int], None] | None = None
) -> list[ReplayOutcome]:
    """One outcome a job, in order. Jobs with the very same check share a run."""
    if not jobs:
        return []
    with (
        interruptible(),
        tempfile.TemporaryDirectory(prefix="enforcer-", ignore_cleanup_errors=True) as scratch,
    ):
        return _Replay(comparison, Path(scratch).resolve(), progress).run(jobs)


def _key(job: ReplayJob) -> str:
    return json.dumps([job.contract.path, job.verification.source, job.verification.spec], sort_keys=True)


class _Replay:
    def __init__(
        self, comparison: Comparison, scratch: Path, progress: Callable[[int, int], None] | None
    ) -> None:
        self._comparison, self._scratch, self._progress = comparison, scratch, progress
        self._settings = comparison.config.verify
        self._done = self._total = 0

    def run(self, jobs: Sequence[ReplayJob]) -> list[ReplayOutcome]:
        comparison = self._comparison
        settled = [self._is_settled(job) for job in jobs]
        first = {_key(job): job for job, skip in zip(jobs, settled, strict=True) if not skip}
        second = {_key(job): job for job in jobs if job.discriminate and _key(job) in first}
        self._total = len(first) + len(second)
        self._advance(0)
        commit = comparison.head.commit or comparison.repository.resolve("HEAD")
        copy = CleanCopy(self._scratch, comparison.head, commit, self._settings, len(first))
        on_head = {key: self._on_head(copy, job) for key, job in first.items()}
        worthwhile = {key: job for key, job in second.items() if on_head[key].passed}
        self._advance(len(second) - len(worthwhile))
        copy = CleanCopy(
            self._scratch, comparison.base, comparison.base.commit, self._settings, len(worthwhile)
        )
        on_base = {key: self._on_base(copy, job) for key, job in worthwhile.items()}
        return [
            ReplayOutcome(True, "`unchanged` applies only to the change that passed it", None)
            if skip
            else _verdict(job, on_head[_key(job)], on_base.get(_key(job)) if job.discriminate else None)
            for job, skip in zip(jobs, settled, strict=True)
        ]

    def _is_settled(self, job: ReplayJob) -> bool:
        """Whether this is the `unchanged` check of an old pass, which binds only the change that passed it."""
        return "unchanged" in job.verification.spec and any(
            pair.head == job.criterion and pair.base is not None and pair.base.passing
            for lineage in self._comparison.lineages
            if lineage.last.path == job.contract.path
            for pair in lineage.pairs
        )

    def _advance(self, runs: int) -> None:
        self._done += runs
        if self._progress:
            self._progress(self._done, self._total)

    def _on_head(self, copy: CleanCopy, job: ReplayJob) -> RunResult:
        comparison = self._comparison
        try:
            spec = parse_spec(job.verification.spec)
        except DocumentError as error:
            outcome = RunResult(False, f"the check cannot run: {error.problem}")
        else:
            change = Sides(comparison.base, comparison.head, comparison.changed)
            outcome = self._prepare(copy, spec, frozenset()) or self._run(copy, job, spec, change)
        self._advance(1)
        return outcome

    def _on_base(self, copy: CleanCopy, job: ReplayJob) -> RunResult:
        comparison, spec = self._comparison, parse_spec(job.verification.spec)
        laid = own_files(job, comparison, is_command=spec.run is not None)
        set_up_failure = self._prepare(copy, spec, laid)
        # Run even then: on a broken base a failure says nothing, but a pass still shows a check of nothing.
        outcome = self._run(copy, job, spec, Sides(comparison.base, comparison.base, frozenset()))
        self._advance(1)
        if outcome.passed:
            return outcome
        if spec.run and (missing := program_missing_from_base(spec.run.command, comparison, laid)):
            advice = "if it is the check and not the work, it belongs under `locks`"
            outcome = RunResult(False, f"{missing} is not there ({advice})", judged=False)
        return set_up_failure or outcome

    def _prepare(self, copy: CleanCopy, spec: VerifySpec, laid: frozenset[str]) -> RunResult | None:
        """Returns the set-up command's failure, if it has one."""
        if spec.unchanged:
            return None  # it reads only git's objects
        failure = copy.refresh()
        write_files(self._comparison.head, sorted(laid), copy.repository.root)
        return failure

    def _run(self, copy: CleanCopy, job: ReplayJob, spec: VerifySpec, change: Sides) -> RunResult:
        site = Site(copy.repository, self._settings, copy.env, lambda: change, job.contract.path)
        return run_spec(spec, site)


def _verdict(job: ReplayJob, on_head: RunResult, on_base: RunResult | None) -> ReplayOutcome:
    if not on_head.passed:
        return ReplayOutcome(False, f"{on_head.detail}\n{last_lines(on_head.log)}".rstrip(), None)
    if on_base is None:
        return ReplayOutcome(True, on_head.detail, None)
    if not on_base.judged:
        detail = f"it could not be judged on the base, where {on_base.detail}"
        return ReplayOutcome(
            True, detail, None, f"{job.criterion.label} could not be tried on the base: {detail}"
        )
    return ReplayOutcome(True, f"on the base, {on_base.detail}", on_base.passed)
