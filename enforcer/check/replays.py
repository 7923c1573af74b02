"""Choosing which checks to replay, and what each outcome means for its pass."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from enforcer.check.options import CheckOptions
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.text import quoted, shell_word
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence.case import Case
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.phrasing import verify_command
from enforcer.rules.evidence.verification import Verification, verification_for

if TYPE_CHECKING:
    from enforcer.check.replay import ReplayOutcome


def passes_rightly_on_base(case: Case, ledger: Ledger) -> bool:
    existing = partial(about_claim, "existing", case.contract, case.criterion)
    return case.criterion.terms.negative or ledger.vouches(existing, case.lineage.keys)


def replay_cases(
    cases: Sequence[Case], comparison: Comparison, ledger: Ledger, options: CheckOptions
) -> list[str]:
    """Sets the level and findings of each case that it replays. Returns notices."""
    share, shares = options.shard or (1, 1)
    chosen = list(_due(cases, comparison, options))[share - 1 :: shares]
    if not chosen:
        return []
    from enforcer.check.replay import ReplayJob, replay

    jobs = []
    for case, check in chosen:
        # A project-wide suite passes on any healthy base, so running it there would say nothing.
        discriminate = case.is_new and check.source != "project" and not passes_rightly_on_base(case, ledger)
        jobs.append(ReplayJob(case.contract, case.criterion, check, discriminate))
    notices = []
    for (case, check), job, outcome in zip(
        chosen, jobs, replay(comparison, jobs, options.progress), strict=True
    ):
        _take(case, check, outcome)
        if outcome.passed and job.discriminate and outcome.passes_on_base is None:
            notices.append(f"{case.criterion.label} could not be tried on the base: {outcome.detail}")
    return notices


def _due(
    cases: Sequence[Case], comparison: Comparison, options: CheckOptions
) -> Iterator[tuple[Case, Verification]]:
    if options.replay == "none":
        return
    config = comparison.config
    is_demanded = options.require_done is True and reaches(config.evidence.level, "replayed")
    everything = options.replay == "all" or is_demanded
    for case in cases:
        is_due = case.is_claimed or (everything and case.lineage.live)
        if not is_due or case.level == "attested" or options.contract not in (None, case.contract.path):
            continue
        if check := verification_for(case.criterion, case.dossier.receipt, config):
            yield case, check


def _take(case: Case, check: Verification, outcome: "ReplayOutcome") -> None:
    case.was_replayed = True
    entry, name = case.criterion, quoted(check.summary)
    if not outcome.passed:
        fix = f"Make it pass from a clean checkout and run {verify_command(entry)}, or set it back to open."
        case.level = "none"
        case.findings.append(
            case.finding("verification-failed", f"{name} fails when replayed: {outcome.detail}", fix)
        )
    elif outcome.passes_on_base:
        message = f"{name} passes on the base too, without the work, so it proves nothing."
        fix = (
            f'Set it back to open, and ask a person: `enforcer ask {shell_word(entry.label)} --reason "..."`. '
            "They can approve a check that fails without the work, or agree that the behaviour was there before."
        )
        case.level = "none"
        case.findings.append(case.finding("verification-vacuous", message, fix))
    elif not any(found.severity == "error" for found in case.findings):
        case.level = "discriminating" if outcome.passes_on_base is False else "replayed"
