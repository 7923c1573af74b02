"""Holding each pass to the level that the configuration demands."""

from dataclasses import replace
from functools import partial

from enforcer.check.options import CheckOptions
from enforcer.check.replays import passes_rightly_on_base
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.text import quoted, shell_word
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence.case import Case
from enforcer.rules.evidence.model import Proof, reaches
from enforcer.rules.evidence.phrasing import verify_command
from enforcer.rules.evidence.store import Shelf
from enforcer.rules.evidence.verification import Verification, about_check, own_verification, verification_for

_RULE = "evidence-insufficient"
_UNPROVEN = Proof()


class Assessor:
    def __init__(self, comparison: Comparison, ledger: Ledger, base: Shelf, options: CheckOptions) -> None:
        self._config, self._ledger, self._base, self._options = comparison.config, ledger, base, options
        self._demanded = comparison.config.evidence.level
        self._demands_replay = reaches(self._demanded, "replayed")

    def proof(self, case: Case) -> Proof:
        """Also settles the case's findings: it may fall short, or a person may have accepted it."""
        proof = _UNPROVEN if case.level == "none" and not case.is_new else self._earned(case)
        if proof.proven or case.is_new or any(found.rule == "verification-failed" for found in case.findings):
            return proof
        accepted = partial(about_claim, "accepted", case.contract, case.criterion)
        if not self._ledger.vouches(accepted, case.lineage.keys):
            return proof
        case.level, case.findings = "accepted", []
        return Proof("accepted", proven=True)

    def _earned(self, case: Case) -> Proof:
        check = verification_for(case.criterion, case.dossier.receipt, self._config)
        proof = self._facts(case, check)
        if case.level in ("none", "attested"):
            return replace(proof, proven=case.level == "attested")
        if check and proof.agent_chosen and self._config.evidence.checks == "trusted":
            case.findings = [_untrusted(case, check)]
            return proof
        if self._demands_replay and check and not case.was_replayed and self._is_deferred(case):
            return replace(proof, proven=True, awaits_replay=True)
        shortfall = self._shortfall(case, check)
        if shortfall and case.is_new:
            case.findings = [case.finding(_RULE, *shortfall)]
        return replace(proof, proven=shortfall is None)

    def _facts(self, case: Case, check: Verification | None) -> Proof:
        proof = Proof(case.level, new=case.is_new, artifacts=tuple(case.dossier.artifacts))
        if check is None:
            return proof
        if check.source != "project":
            return replace(proof, check=check.summary, agent_chosen=self._is_agent_chosen(case, check))
        was_run = case.dossier.recorded or case.was_replayed
        return replace(proof, check=check.summary, project_wide=True) if was_run else proof

    def _is_deferred(self, case: Case) -> bool:
        """Its replay is another run's job: CI's, another shard's, or the one that let it into the base."""
        options = self._options
        if options.replay != "none" or options.staged or options.replay_elsewhere:
            return True
        return not case.is_new and not options.require_done

    def _shortfall(self, case: Case, check: Verification | None) -> tuple[str, str] | None:
        if reaches(case.level, self._demanded):
            return None
        message = f"Its evidence is {case.level}, and enforcer.toml demands {self._demanded}"
        if case.level == "replayed":
            if not case.is_new or passes_rightly_on_base(case, self._ledger):
                return None
            return f"{message}.", "Give it a check of its own that runs, and fails, on the base."
        if check and self._demands_replay:
            return f"{message}.", "Replay it: `enforcer check --replay`."
        reason = "; there is nothing to replay" if self._demands_replay else ""
        return f"{message}{reason}.", f"Prove it with {verify_command(case.criterion)}."

    def _is_agent_chosen(self, case: Case, check: Verification) -> bool:
        if case.base and case.lineage.base:
            filed = self._base.receipt(case.lineage.base, case.base) if check.source == "command" else None
            known = own_verification(case.base, filed.receipt if filed else None)
            if known and known.spec == check.spec:
                return False
        trust = partial(about_check, case.contract, case.criterion, check)
        return not self._ledger.vouches(trust, case.lineage.keys)


def _untrusted(case: Case, check: Verification) -> Finding:
    finding = case.finding(
        _RULE,
        f"Its check, {quoted(check.summary)}, came with this change, and enforcer.toml demands trusted checks.",
        f'Ask a person to approve that check: `enforcer ask {shell_word(case.criterion.label)} --reason "..."`.',
    )
    trust = about_check(case.contract, case.criterion, check)
    return replace(finding, after=check.in_full, changes=(trust.as_change(),))
