"""Whether a pass is proven, and at what level. Nothing else decides either."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from enforcer.check.options import CheckOptions
from enforcer.check.replay.jobs import ReplayOutcome
from enforcer.check.replays import passes_rightly_on_base
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.text import quoted, shell_word
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence.model import Level, Proof, reaches
from enforcer.rules.evidence.passes import Pass
from enforcer.rules.evidence.phrasing import verify_command
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.verification import Verification, about_check, own_verification, verification_for

_RULE = "evidence-insufficient"


class ProofResult(NamedTuple):
    proof: Proof
    findings: tuple[Finding, ...] = ()


# Long lists have thousands of old passes with no evidence, and they all share this.
_UNPROVEN = ProofResult(Proof())


def _level(passing: Pass, replayed: ReplayOutcome | None) -> Level:
    if passing.is_attested:
        return "attested"
    if replayed and (not replayed.passed or replayed.passes_on_base):
        return "none"
    if replayed and not (passing.objection and passing.objection.severity == "error"):
        return "discriminating" if replayed.passes_on_base is False else "replayed"
    if not passing.is_supported:
        return "none"
    return "recorded" if passing.evidence.recorded else "attached"


class Prover:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, base: ArtifactStore, options: CheckOptions
    ) -> None:
        self._config, self._ledger, self._base, self._options = comparison.config, ledger, base, options
        self._demanded = comparison.config.evidence.level
        self._demands_replay = reaches(self._demanded, "replayed")

    def prove(self, passing: Pass, replayed: ReplayOutcome | None) -> ProofResult:
        """From what its files show, how its replay went, what is demanded, and what a person said."""
        is_bare = not (
            passing.is_new or passing.is_supported or passing.is_attested or passing.objection or replayed
        )
        result = _UNPROVEN if is_bare else self._earned(passing, replayed)
        if result.proof.proven or passing.is_new or (replayed and not replayed.passed):
            return result
        accepted = partial(about_claim, "accepted", passing.contract, passing.criterion)
        if self._ledger.has_statement(accepted, passing.lineage.keys):
            return ProofResult(Proof("accepted", proven=True))
        return result

    def _earned(self, passing: Pass, replayed: ReplayOutcome | None) -> ProofResult:
        check = verification_for(passing.criterion, passing.evidence.receipt, self._config)
        proof = self._facts(passing, check, replayed)
        findings = tuple(
            filter(
                None, (passing.objection, check and replayed and _replay_finding(passing, check, replayed))
            )
        )
        if proof.level in ("none", "attested"):
            return ProofResult(replace(proof, proven=proof.level == "attested"), findings)
        if check and proof.agent_chosen and self._config.evidence.checks == "trusted":
            return ProofResult(proof, (_untrusted(passing, check),))
        if self._demands_replay and check and not replayed and self._is_deferred(passing):
            return ProofResult(replace(proof, proven=True, awaits_replay=True), findings)
        if shortfall := self._shortfall(passing, proof.level, check):
            return ProofResult(proof, (passing.finding(_RULE, *shortfall),) if passing.is_new else findings)
        return ProofResult(replace(proof, proven=True), findings)

    def _facts(self, passing: Pass, check: Verification | None, replayed: ReplayOutcome | None) -> Proof:
        proof = Proof(
            _level(passing, replayed), new=passing.is_new, artifacts=tuple(passing.evidence.artifacts)
        )
        if check is None:
            return proof
        if check.source != "project":
            return replace(proof, check=check.summary, agent_chosen=self._is_agent_chosen(passing, check))
        was_run = passing.evidence.recorded or replayed
        return replace(proof, check=check.summary, project_wide=True) if was_run else proof

    def _is_deferred(self, passing: Pass) -> bool:
        """Whether another run replays it: CI, another shard, or the one that let it into the base."""
        options = self._options
        if options.replay != "none" or options.staged or options.replay_elsewhere:
            return True
        return not passing.is_new and not options.require_done

    def _shortfall(self, passing: Pass, level: Level, check: Verification | None) -> tuple[str, str] | None:
        if reaches(level, self._demanded):
            return None
        message = f"Its evidence is {level}, and enforcer.toml demands {self._demanded}"
        if level == "replayed":
            if not passing.is_new or passes_rightly_on_base(passing, self._ledger):
                return None
            return f"{message}.", "Give it a check of its own that runs, and fails, on the base."
        if check and self._demands_replay:
            return f"{message}.", "Replay it: `enforcer check --replay`."
        reason = "; there is nothing to replay" if self._demands_replay else ""
        return f"{message}{reason}.", f"Prove it with {verify_command(passing.criterion)}."

    def _is_agent_chosen(self, passing: Pass, check: Verification) -> bool:
        if passing.base and passing.lineage.base:
            stored = (
                self._base.receipt(passing.lineage.base, passing.base) if check.source == "command" else None
            )
            known = own_verification(passing.base, stored.receipt if stored else None)
            if known and known.spec == check.spec:
                return False
        trust = partial(about_check, passing.contract, passing.criterion, check)
        return not self._ledger.has_statement(trust, passing.lineage.keys)


def _untrusted(passing: Pass, check: Verification) -> Finding:
    finding = passing.finding(
        _RULE,
        f"Its check, {quoted(check.summary)}, came with this change, and enforcer.toml demands trusted checks.",
        f'Ask a person to approve that check: `enforcer ask {shell_word(passing.criterion.label)} --reason "..."`.',
    )
    trust = about_check(passing.contract, passing.criterion, check)
    return replace(finding, after=check.in_full, changes=(trust.as_change(),))


def _replay_finding(passing: Pass, check: Verification, replayed: ReplayOutcome) -> Finding | None:
    entry, name = passing.criterion, quoted(check.summary)
    if not replayed.passed:
        fix = f"Make it pass from a clean checkout and run {verify_command(entry)}, or set it back to open."
        return passing.finding("verification-failed", f"{name} fails when replayed: {replayed.detail}", fix)
    if replayed.passes_on_base:
        message = f"{name} passes on the base too, without the work, so it proves nothing."
        fix = (
            f'Set it back to open, and ask a person: `enforcer ask {shell_word(entry.label)} --reason "..."`. '
            "They can approve a check that fails without the work, or agree that the behaviour was there before."
        )
        return passing.finding("verification-vacuous", message, fix)
    return None
