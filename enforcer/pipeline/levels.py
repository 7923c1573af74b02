"""Above `recorded`: replaying checks, and holding each pass to the level that the configuration demands."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from enforcer.amendments.ledger import Ledger, standing_change
from enforcer.diff.comparison import Comparison
from enforcer.evidence.attached import Case
from enforcer.evidence.model import LEVELS, Level, Proof
from enforcer.evidence.phrasing import verify_command
from enforcer.evidence.receipts import fingerprint, text_hash
from enforcer.evidence.shelf import Shelf
from enforcer.evidence.verification import Verification, own_verification, verification_for
from enforcer.findings import Finding
from enforcer.options import CheckOptions
from enforcer.text import quoted, shell_word

if TYPE_CHECKING:
    from enforcer.replay import ReplayOutcome

_UNPROVEN = Proof()


class Assessor:
    def __init__(self, comparison: Comparison, ledger: Ledger, base: Shelf, options: CheckOptions) -> None:
        self._comparison, self._ledger, self._base, self._options = comparison, ledger, base, options
        self._demanded = comparison.config.evidence.level
        self._outcomes: dict[int, ReplayOutcome] = {}
        self.notices: list[str] = []

    def _check(self, case: Case) -> Verification | None:
        return verification_for(case.criterion, case.dossier.receipt, self._comparison.config)

    def _is_exempt(self, case: Case) -> bool:
        """Its check rightly passes on the base too."""
        digest = partial(fingerprint, case.contract, case.criterion)
        return case.criterion.terms.negative or self._ledger.vouches("existing", digest, case.lineage.keys)

    def replay(self, cases: Sequence[Case]) -> None:
        options = self._options
        if options.replay == "none":
            return
        from enforcer.replay import ReplayJob, replay

        everything = options.replay == "all" or (options.require_done is True and self._demands("replayed"))
        chosen = [
            (case, check)
            for case in cases
            if (case.is_new or everything)
            and case.level != "attested"
            and options.contract in (None, case.contract.path)
            if (case.is_new or case.lineage.live) and (check := self._check(case))
        ]
        share, shares = options.shard or (1, 1)
        chosen = chosen[share - 1 :: shares]
        jobs = [
            # A project-wide suite passes on any healthy base, so running it there would say nothing.
            ReplayJob(
                case.contract,
                case.criterion,
                check,
                case.is_new and check.source != "project" and not self._is_exempt(case),
            )
            for case, check in chosen
        ]
        outcomes = replay(self._comparison, jobs, options.progress) if jobs else []
        for (case, check), job, outcome in zip(chosen, jobs, outcomes, strict=True):
            self._outcomes[id(case)] = outcome
            self._take(case, check, outcome)
            if outcome.passed and job.discriminate and outcome.passes_on_base is None:
                self.notices.append(
                    f"{case.criterion.label} could not be tried on the base: {outcome.detail}"
                )

    def _take(self, case: Case, check: Verification, outcome: "ReplayOutcome") -> None:
        entry = case.criterion
        finding = partial(Finding, path=case.contract.path, line=entry.line, criterion=entry.label)
        if not outcome.passed:
            fix = (
                f"Make it pass from a clean checkout and run {verify_command(entry)}, or set it back to open."
            )
            message = f"{quoted(check.summary)} fails when replayed: {outcome.detail}"
            case.level, case.findings = (
                "none",
                [*case.findings, finding("verification-failed", message=message, fix=fix)],
            )
        elif outcome.passes_on_base:
            message = (
                f"{quoted(check.summary)} passes on the base too, without the work, so it proves nothing."
            )
            fix = (
                f'Set it back to open, and ask a person: `enforcer ask {shell_word(entry.label)} --reason "..."`. '
                "They can approve a check that fails without the work, or agree that the behaviour was there before."
            )
            case.level, case.findings = (
                "none",
                [*case.findings, finding("verification-vacuous", message=message, fix=fix)],
            )
        elif not any(found.severity == "error" for found in case.findings):
            case.level = "discriminating" if outcome.passes_on_base is False else "replayed"

    def _demands(self, level: Level) -> bool:
        return LEVELS.index(self._demanded) >= LEVELS.index(level)

    def proof(self, case: Case) -> Proof:
        """Also adds `evidence-insufficient` to the case."""
        if case.level == "none" and not case.is_new:
            return _UNPROVEN
        check = self._check(case)
        was_run = check is not None and (case.dossier.recorded or id(case) in self._outcomes)
        proof = Proof(
            case.level,
            new=case.is_new,
            artifacts=tuple(case.dossier.artifacts),
            check=check.summary if check and (was_run or check.source != "project") else None,
            agent_chosen=check is not None and self._is_agent_chosen(case, check),
            project_wide=check is not None and was_run and check.source == "project",
        )
        if case.level in ("none", "attested", "accepted"):
            return replace(proof, proven=case.level != "none")
        awaits = (
            self._demands("replayed")
            and check is not None
            and id(case) not in self._outcomes
            and self._is_deferred(case)
        )
        shortfall = None if awaits else self._shortfall(case, check)
        if shortfall and case.is_new:
            case.findings = []
            case.refuse("evidence-insufficient", *shortfall)
        if check and proof.agent_chosen and self._comparison.config.evidence.checks == "trusted":
            self._refuse_untrusted(case, check)
            return proof
        return replace(proof, proven=shortfall is None, awaits_replay=awaits)

    def _is_deferred(self, case: Case) -> bool:
        """Its replay is another run's job: CI's, another shard's, or the one that let it into the base."""
        options = self._options
        if options.replay != "none":
            return True
        return options.staged or options.replay_elsewhere or (not case.is_new and not options.require_done)

    def _shortfall(self, case: Case, check: Verification | None) -> tuple[str, str] | None:
        reached = LEVELS.index(case.level)
        if case.level == "replayed" and (not case.is_new or self._is_exempt(case)):
            reached += 1
        if reached >= LEVELS.index(self._demanded):
            return None
        message = f"Its evidence is {case.level}, and enforcer.toml demands {self._demanded}"
        if check is None or self._demanded == "recorded":
            return (
                f"{message}{'; there is nothing to replay' * self._demands('replayed')}.",
                f"Prove it with {verify_command(case.criterion)}.",
            )
        if case.level == "replayed":
            return f"{message}.", "Give it a check of its own that runs, and fails, on the base."
        return f"{message}.", "Replay it: `enforcer check --replay`."

    def _is_agent_chosen(self, case: Case, check: Verification) -> bool:
        if check.source == "project":
            return False
        if case.base and case.lineage.base:
            filed = self._base.receipt(case.lineage.base, case.base) if check.source == "command" else None
            known = own_verification(case.base, filed.receipt if filed else None)
            if known and known.spec == check.spec:
                return False
        return not self._ledger.vouches("trusted check", partial(_check_hash, case, check), case.lineage.keys)

    def _refuse_untrusted(self, case: Case, check: Verification) -> None:
        label = case.criterion.label
        case.findings = []
        case.refuse(
            "evidence-insufficient",
            f"Its check, {quoted(check.summary)}, came with this change, and enforcer.toml demands trusted checks.",
            f'Ask a person to approve that check: `enforcer ask {shell_word(label)} --reason "..."`.',
        )
        change = standing_change(
            "trusted check", case.contract.key, label, check.summary, _check_hash(case, check)
        )
        case.findings = [replace(case.findings[0], changes=(change,))]


def _check_hash(case: Case, check: Verification) -> str:
    return text_hash(fingerprint(case.contract, case.criterion) + check.canonical)
