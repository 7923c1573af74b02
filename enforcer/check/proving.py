"""Whether a pass is proven, and at what level. Nothing else decides either."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger, about_claim
from enforcer.check.options import CheckOptions
from enforcer.check.replays import passes_rightly_on_base
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.remedies import asking
from enforcer.core.text import listed, quoted
from enforcer.evidence.attachments import Pass, verify_command
from enforcer.evidence.checks import Verification, locked_files, verification_for
from enforcer.evidence.jobs import ReplayOutcome
from enforcer.evidence.levels import Level, Proof, reaches
from enforcer.evidence.recorded_tests import current_tests
from enforcer.evidence.selection import Selection
from enforcer.evidence.showing import with_source
from enforcer.evidence.trust import Trust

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
    if replayed and replayed.is_proof and not (passing.objection and passing.objection.severity == "error"):
        if replayed.passes_on_base is None:
            return "replayed"
        return "sensitive" if replayed.is_shallow is False else "discriminating"
    if not passing.is_supported:
        return "none"
    return "recorded" if passing.evidence.recorded else "attached"


class Prover:
    def __init__(self, comparison: Comparison, ledger: Ledger, trust: Trust, options: CheckOptions) -> None:
        self._config, self._ledger, self._trust, self._options = comparison.config, ledger, trust, options
        self._changed = comparison.changed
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
        criterion, receipt = passing.criterion, passing.evidence.receipt
        check = replayed.plan.check if replayed else verification_for(criterion, receipt, self._config)
        proof = Proof(
            _level(passing, replayed), new=passing.is_new, artifacts=tuple(passing.evidence.artifacts)
        )
        new_check = None
        if check and check.source != "project":
            new_check = self._trust.new_check(passing.lineage, passing.base, criterion, check, receipt)
            proof = self._with_tests(replace(proof, agent_chosen=bool(new_check)), passing, check, replayed)
        elif check and (passing.evidence.recorded or replayed):
            proof = replace(proof, check=check.shown, project_wide=True)
        findings = tuple(filter(None, (passing.objection, replayed and _replay_finding(passing, replayed))))
        if proof.level in ("none", "attested"):
            return ProofResult(replace(proof, proven=proof.level == "attested"), findings)
        if new_check and self._trust.is_demanded:
            return ProofResult(proof, (new_check.finding(_RULE, passing.contract.path, criterion),))
        if self._demands_replay and check and not replayed and self._is_deferred(passing):
            return ProofResult(replace(proof, proven=True, awaits_replay=True), findings)
        if shortfall := self._shortfall(passing, proof, check):
            is_said = not passing.is_new or (replayed and replayed.is_shallow)
            return ProofResult(proof, findings if is_said else (passing.finding(_RULE, *shortfall),))
        return ProofResult(replace(proof, proven=True), findings)

    def _with_tests(
        self, proof: Proof, passing: Pass, check: Verification, replayed: ReplayOutcome | None
    ) -> Proof:
        receipt = passing.evidence.receipt
        receipt = receipt if receipt and receipt.verification == check.spec else None
        tests = (replayed.tests or replayed.plan.required) if replayed else ()
        names = [test.id for test in tests or (receipt.tests if receipt else ())]
        is_locked = check.command is None or bool(receipt and (receipt.tests or receipt.locks))
        proof = replace(
            proof,
            check=listed(names, 3) if check.source == "suite" and names else check.shown,
            flaky=replayed.flaky if replayed else bool(receipt and receipt.flaky),
            locks_nothing=not is_locked and not locked_files(check, passing.store.snapshot),
            remark=replayed.remark if replayed else None,
        )
        # Nobody reviews in a hook, and it should not wait for a parser.
        if not passing.is_new or self._options.precedes_a_commit:
            return proof
        index = passing.store.sources
        tests = tests or tuple(current_tests(receipt, index) if receipt else Selection(check).tests(index))
        # The tests are shown one by one, so the check need not list them too.
        return with_source(replace(proof, check=check.shown), passing.criterion, tests, self._changed)

    def _is_deferred(self, passing: Pass) -> bool:
        """Whether another run replays it: CI, another shard, or the one that let it into the base."""
        options = self._options
        if options.replay != "none" or options.staged or options.replay_elsewhere:
            return True
        return not passing.is_new and not options.require_done

    def _shortfall(self, passing: Pass, proof: Proof, check: Verification | None) -> tuple[str, str] | None:
        level = proof.level
        if reaches(level, self._demanded):
            return None
        message = f"Its evidence is {level}, and enforcer.toml demands {self._demanded}"
        if reaches(level, "replayed"):
            if not passing.is_new or passes_rightly_on_base(passing, self._ledger):
                return None
            message += f": {proof.remark}." if proof.remark else "."
            if level == "replayed":
                return message, "Give it a check of its own that runs, and fails, on the base."
            return (
                message,
                f"If no test can show more, {asking(passing.criterion.label)}. They can attest it.",
            )
        if check and self._demands_replay:
            return f"{message}.", "Replay it: `enforcer check --replay`."
        reason = "; there is nothing to replay" if self._demands_replay else ""
        return f"{message}{reason}.", f"Prove it with {verify_command(passing.criterion, check)}."


def _replay_finding(passing: Pass, replayed: ReplayOutcome) -> Finding | None:
    entry, check = passing.criterion, replayed.plan.check
    name = listed([test.id for test in replayed.tests], 2) if check.uses_suite else quoted(check.summary)
    name = name or "Its check"
    if not replayed.passed:
        how, where = ("run again", "") if replayed.in_place else ("replayed", " from a clean checkout")
        fix = f"Make it pass{where} and run {verify_command(entry, check)}, or set it back to open."
        subject = "Its check" if check.uses_suite else name
        failed = passing.finding("verification-failed", f"{subject} fails when {how}: {replayed.detail}", fix)
        return replace(failed, log=replayed.log or None)
    if replayed.passes_on_base:
        message = f"{name} passes on the base too, without the work, so it proves nothing."
        fix = (
            f"Set it back to open, and {asking(entry.label)}. "
            "They can approve a check that fails without the work, or agree that the behaviour was there before."
        )
        return passing.finding("verification-vacuous", message, fix)
    if replayed.is_shallow:
        message = f"{name} is shallow: {replayed.remark}."
        fix = f"Add a test that asserts on what the work returns or does, and run {verify_command(entry, check)}."
        return passing.finding("verification-shallow", message, fix)
    return None
