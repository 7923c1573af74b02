"""Choosing which passes to replay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from enforcer.check.options import CheckOptions
from enforcer.check.replay.jobs import ReplayJob, ReplayOutcome
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.text import listed
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence.held_tests import Alteration
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.passes import Pass
from enforcer.rules.evidence.plans import Planner
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.verification import Verification


def passes_rightly_on_base(passing: Pass, ledger: Ledger) -> bool:
    existing = partial(about_claim, "existing", passing.contract, passing.criterion)
    return passing.criterion.terms.negative or ledger.has_statement(existing, passing.lineage.keys)


class Replayer(NamedTuple):
    comparison: Comparison
    ledger: Ledger
    options: CheckOptions
    planner: Planner
    base: ArtifactStore
    alterations: Mapping[tuple[str, int], list[Alteration]]

    def outcomes(self, passes: Sequence[Pass]) -> dict[Pass, ReplayOutcome]:
        comparison, options = self.comparison, self.options
        if options.replay == "none" and not options.rerun:
            return {}
        # Loads the runners, and with them pydantic.
        from enforcer.check.replay import replaying

        share, shares = options.shard or (1, 1)
        jobs = {
            passing: self._job(passing, check)
            for passing, check in list(self._due(passes))[share - 1 :: shares]
        }
        # An old pass's `unchanged` bound only the change that passed it.
        settled = {
            passing: ReplayOutcome(job.plan, True, "", in_place=options.replay == "none")
            for passing, job in jobs.items()
            if "unchanged" in job.plan.spec and passing.base and passing.base.passing
        }
        jobs = {passing: job for passing, job in jobs.items() if passing not in settled}
        if options.replay == "none":
            outcomes = replaying.rerun(comparison, self.planner, list(jobs.values()), options.progress)
        else:
            base = Planner(
                self.base, [each.base for each in comparison.lineages if each.base], comparison.config
            )
            outcomes = replaying.replay(
                comparison, self.planner, base, list(jobs.values()), options.progress, shares == 1
            )
        return settled | dict(zip(jobs, outcomes, strict=True))

    def _due(self, passes: Sequence[Pass]) -> Iterator[tuple[Pass, Verification]]:
        options, config = self.options, self.comparison.config
        is_demanded = options.require_done is True and reaches(config.evidence.level, "replayed")
        everything = options.replay != "new" or is_demanded
        for passing in passes:
            if passing.is_attested or options.contract not in (None, passing.contract.path):
                continue
            is_live = passing.lineage.live
            is_due = passing.is_claimed or (is_live and (everything or bool(self._edited(passing))))
            if not (is_due or (is_live and config.verify.suites)):
                continue
            check = self.planner.check_of(passing.contract, passing.criterion, passing.evidence.receipt)
            # One run of the suite serves every pass that it decides.
            if check and (is_due or check.uses_suite):
                yield passing, check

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
    """Why passes stayed at `replayed`, once for each cause."""
    labels: dict[str, list[str]] = defaultdict(list)
    for passing, replayed in replays.items():
        if replayed.remark and replayed.passes_on_base is None:
            labels[replayed.remark].append(passing.criterion.label)
    return [f"{listed(own)} could not be tried on the base: {remark}" for remark, own in labels.items()]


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
