"""Choosing which passes to replay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger, about_claim
from enforcer.check.options import CheckOptions
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.text import listed
from enforcer.evidence.attachments import Pass
from enforcer.evidence.checks import SUITE, Verification
from enforcer.evidence.jobs import ReplayJob, ReplayOutcome
from enforcer.evidence.levels import reaches
from enforcer.evidence.locks import Alteration
from enforcer.evidence.plans import Planner
from enforcer.evidence.store import ArtifactStore


def passes_rightly_on_base(passing: Pass, ledger: Ledger) -> bool:
    existing = partial(about_claim, "existing", passing.contract, passing.criterion)
    return passing.criterion.terms.negative or ledger.has_statement(existing, passing.lineage.keys)


def _is_settled(passing: Pass, job: ReplayJob) -> bool:
    """An old pass's `unchanged` bound only the change that passed it."""
    return "unchanged" in job.plan.spec and passing.base is not None and passing.base.passing


class Replayer(NamedTuple):
    comparison: Comparison
    ledger: Ledger
    options: CheckOptions
    planner: Planner
    base: ArtifactStore
    alterations: Mapping[tuple[str, int], list[Alteration]]

    def outcomes(self, passes: Sequence[Pass]) -> dict[Pass, ReplayOutcome]:
        options = self.options
        if options.replay == "none" and not options.rerun:
            return {}
        share, shares = options.shard or (1, 1)
        chosen = (passing for passing in passes if options.contract in (None, passing.contract.path))
        due = [(passing, own) for passing in chosen if (own := list(self._jobs(passing)))][
            share - 1 :: shares
        ]
        jobs = [(passing, job) for passing, its in due for job in its]
        ran = iter(
            self._run([job for passing, job in jobs if not _is_settled(passing, job)], whole=shares == 1)
        )
        outcomes: dict[Pass, ReplayOutcome] = {}
        for passing, job in jobs:
            settled = ReplayOutcome(job.plan, True, "", is_proof=options.replay != "none")
            outcome = settled if _is_settled(passing, job) else next(ran)
            if not job.is_extra or not (outcome.passed or outcome.could_not_start):
                outcomes[passing] = outcome
        return outcomes

    def _run(self, jobs: list[ReplayJob], whole: bool) -> list[ReplayOutcome]:
        # Loads the runners, and with them pydantic.
        from enforcer.evidence import replay

        comparison, progress = self.comparison, self.options.progress
        if self.options.replay == "none":
            return replay.rerun(comparison, self.planner, jobs, progress)
        base = Planner(self.base, [each.base for each in comparison.lineages if each.base], comparison.config)
        return replay.replay(comparison, self.planner, base, jobs, progress, whole)

    def _jobs(self, passing: Pass) -> Iterator[ReplayJob]:
        options, config, contract, criterion = (
            self.options,
            self.comparison.config,
            passing.contract,
            passing.criterion,
        )
        is_demanded = options.require_done is True and reaches(config.evidence.level, "replayed")
        is_live, everything = passing.lineage.live, options.replay != "new" or is_demanded
        is_due = passing.is_claimed or (is_live and (everything or bool(self._edited(passing))))
        if passing.is_attested or not (is_due or (is_live and config.verify.suites)):
            return
        check = self.planner.check_of(contract, criterion, passing.evidence.receipt)
        # One run of the suite serves every pass that it decides.
        if check and (is_due or check.uses_suite):
            yield self._job(passing, check)
        # Another check must not be a way around the tests that name the criterion.
        if (
            check != SUITE
            and is_live
            and config.verify.suites
            and self.planner.binder.is_named(contract, criterion)
        ):
            yield ReplayJob(self.planner.plan(contract, criterion, SUITE, None), False, False, is_extra=True)

    def _edited(self, passing: Pass) -> tuple[Alteration, ...]:
        altered = self.alterations.get((passing.contract.path, passing.criterion.position), ())
        return tuple(each for each in altered if not each.is_weakened)

    def _job(self, passing: Pass, check: Verification) -> ReplayJob:
        plan = self.planner.plan(passing.contract, passing.criterion, check, passing.evidence.receipt)
        # A project-wide command passes on any healthy base, so running it there would say nothing.
        discriminate = (
            passing.is_new and check.source != "project" and not passes_rightly_on_base(passing, self.ledger)
        )
        return ReplayJob(plan, passing.is_new, discriminate, self._edited(passing))


def base_notices(replays: Mapping[Pass, ReplayOutcome]) -> list[str]:
    """Why passes got no further than they did, short of emptying, once for each cause."""
    labels: dict[str, list[str]] = defaultdict(list)
    for passing, replayed in replays.items():
        if replayed.remark and replayed.passes_on_base is None and not replayed.is_shallow:
            what = "could not be judged without the work" if replayed.is_proof else "could not be replayed"
            labels[f"{what}: {replayed.remark}"].append(passing.criterion.label)
    return [f"{listed(own)} {remark}" for remark, own in labels.items()]


def once_for_each_cause(findings: list[Finding], replays: Mapping[Pass, ReplayOutcome]) -> list[Finding]:
    """A set-up or a suite that cannot start is one fault, however many checks wait on it."""
    causes = {
        (passing.contract.path, passing.criterion.label): replayed.detail
        for passing, replayed in replays.items()
        if replayed.could_not_start
    }
    groups: dict[object, list[Finding]] = defaultdict(list)
    for found in findings:
        cause = causes.get((found.path, found.criterion or "")) if found.family == "replay" else None
        groups[cause or id(found)].append(found)
    return [
        replace(
            first,
            message=f"{first.message.rstrip('.')}. That also stops {listed([one.criterion or '' for one in rest])}.",
        )
        if rest
        else first
        for first, *rest in groups.values()
    ]
