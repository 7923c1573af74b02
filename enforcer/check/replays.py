"""Choosing which passes to replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from enforcer.check.options import CheckOptions
from enforcer.check.replay.jobs import ReplayJob, ReplayOutcome
from enforcer.contracts.history.comparison import Comparison
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.passes import Pass
from enforcer.rules.evidence.verification import Verification, verification_for


def passes_rightly_on_base(passing: Pass, ledger: Ledger) -> bool:
    existing = partial(about_claim, "existing", passing.contract, passing.criterion)
    return passing.criterion.terms.negative or ledger.has_statement(existing, passing.lineage.keys)


def replay_passes(
    passes: Sequence[Pass], comparison: Comparison, ledger: Ledger, options: CheckOptions
) -> dict[Pass, ReplayOutcome]:
    if options.replay == "none":
        return {}
    # Loads the runners, and with them pydantic.
    from enforcer.check.replay.replaying import replay

    share, shares = options.shard or (1, 1)
    jobs = {}
    for passing, check in list(_due(passes, comparison, options))[share - 1 :: shares]:
        # A project-wide suite passes on any healthy base, so running it there would say nothing.
        discriminate = (
            passing.is_new and check.source != "project" and not passes_rightly_on_base(passing, ledger)
        )
        jobs[passing] = ReplayJob(passing.contract, passing.criterion, check, discriminate)
    return dict(zip(jobs, replay(comparison, list(jobs.values()), options.progress), strict=True))


def _due(
    passes: Sequence[Pass], comparison: Comparison, options: CheckOptions
) -> Iterator[tuple[Pass, Verification]]:
    config = comparison.config
    is_demanded = options.require_done is True and reaches(config.evidence.level, "replayed")
    everything = options.replay == "all" or is_demanded
    for passing in passes:
        is_due = passing.is_claimed or (everything and passing.lineage.live)
        if not is_due or passing.is_attested or options.contract not in (None, passing.contract.path):
            continue
        if check := verification_for(passing.criterion, passing.evidence.receipt, config):
            yield passing, check
