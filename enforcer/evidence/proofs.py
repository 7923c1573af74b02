"""Whether each pass is proven, from its files, its replay, what is demanded and what a person said."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.amendments.ledger import Ledger, about_claim
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.text import listed
from enforcer.evidence.attachments import Pass
from enforcer.evidence.checks import SUITE, Check, check_for
from enforcer.evidence.held_tests import shown
from enforcer.evidence.levels import Grade, Level, Proof, ShownTest, Trial, reaches
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.receipts import current_tests, receipt_path
from enforcer.evidence.trust import NewCheck, Trust
from enforcer.source.model import SourceTest

_MOST_SHOWN = 10


@dataclass(frozen=True)
class Demands:
    """What the caller of a check asks of the evidence."""

    replay: Literal["none", "new", "all"] = "none"
    # "recall" takes the last replay of `done`, if that was of this tree. "renew" replaces it.
    memory: Literal["none", "recall", "renew"] = "none"
    # (I, N): replay only the I-th of N shares, counting from 1.
    shard: tuple[int, int] | None = None
    # The folder of held-out tests, and whether findings may name and quote them.
    held_out: Path | None = None
    reveals_held_out: bool = False
    # Limits replay to the contract at this path.
    contract: str | None = None
    # The verdict is on whether the work is done.
    is_final: bool = False
    # CI or another job replays, so a demanded replay that has not run is no error here.
    is_replayed_elsewhere: bool = False
    # Nobody reads tests in a hook, and it should not wait for a parser.
    precedes_a_commit: bool = False
    # The verdict lets the change be merged, though another job replays it.
    gates_merge: bool = False
    # Given a pass's files: the login of a maintainer who approved exactly the commit that brings them.
    approver: Callable[[tuple[str, ...]], str | None] | None = None

    @property
    def refuses_self_reported(self) -> bool:
        return self.replay != "none" or self.is_final or self.gates_merge


class Replayed(NamedTuple):
    plan: TestPlan
    grade: Grade
    on_head: Trial
    # Of its tests that were replaced.
    old_form: Trial | None = None


class Standing(NamedTuple):
    """A pass's proof, with the facts that `rules.evidence` puts into words."""

    proof: Proof
    check: Check | None = None
    replayed: Replayed | None = None
    # Its check needs a person's approval first.
    untrusted: NewCheck | None = None
    # Its level is below the one that is demanded.
    is_short: bool = False
    # It was passing at the base, and only this verdict asks more of it.
    is_overdue: bool = False
    # A maintainer's review would attest it.
    awaits_approval: bool = False

    def has_problem(self, passing: Pass) -> bool:
        is_doubted = self.replayed and self.replayed.grade.doubt
        is_refused = self.untrusted or passing.objection or self.falls_short(passing)
        return self.proof.level != "accepted" and bool(is_doubted or is_refused)

    def falls_short(self, passing: Pass) -> bool:
        return self.is_short and (passing.is_new or self.is_overdue)


# Long lists have thousands of old passes with no evidence, and they all share this.
_UNPROVEN = Standing(Proof())


def holds_rightly_on_base(passing: Pass, ledger: Ledger) -> bool:
    """An anti-criterion does, and so does behaviour that a person agreed was there before."""
    existing = partial(about_claim, "existing", passing.contract, passing.criterion)
    return passing.criterion.terms.negative or ledger.has_statement(existing, passing.lineage.keys)


def _level(passing: Pass, replayed: Replayed | None) -> Level:
    if passing.is_attested and not (replayed and replayed.grade.failure):
        return "attested"
    earned = replayed and replayed.grade.level
    if earned and (earned == "none" or not (passing.objection and passing.objection.is_fatal)):
        return earned
    if not passing.is_supported:
        return "none"
    return "recorded" if passing.evidence.recorded else "attached"


def _files_of(passing: Pass) -> tuple[str, ...]:
    receipt = [receipt_path(passing.contract, passing.criterion)] if passing.evidence.receipt else []
    return (*receipt, *passing.evidence.artifacts) or (passing.contract.path,)


class Prover:
    def __init__(
        self,
        comparison: Comparison,
        ledger: Ledger,
        trust: Trust,
        planner: Planner,
        demands: Demands,
        replays: Mapping[Pass, Replayed],
    ) -> None:
        self._config, self._changed = comparison.config, comparison.changed
        self._planner = planner
        self._ledger, self._trust, self._demands, self._replays = ledger, trust, demands, replays

    def standing(self, passing: Pass) -> Standing:
        replayed = self._replays.get(passing)
        if replayed:
            grade = self._trust.weigh(passing.lineage, passing.base, replayed.plan, replayed.grade)
            replayed = replayed._replace(grade=grade)
        if not passing.contract.has_statuses:
            return Standing(Proof("recorded"), replayed=replayed)
        has_something = passing.is_new or passing.is_supported or passing.is_attested or passing.objection
        standing = self._earned(passing, replayed) if has_something or replayed else _UNPROVEN
        if (standing.proof.proven and not standing.proof.lacks_check) or (
            replayed and replayed.grade.failure
        ):
            return standing
        accepted = partial(about_claim, "accepted", passing.contract, passing.criterion)
        # What a branch inherited is new to `done`, which starts earlier and so sees the amendment as new too.
        if self._ledger.has_statement(accepted, passing.lineage.keys, only_new=passing.is_new):
            return Standing(Proof("accepted", proven=True, verified=True, new=passing.is_new))
        return standing

    def _earned(self, passing: Pass, replayed: Replayed | None) -> Standing:
        criterion, receipt = passing.criterion, passing.evidence.receipt
        check = replayed.plan.check if replayed else check_for(criterion, receipt, self._config)
        proof = Proof(
            _level(passing, replayed), new=passing.is_new, artifacts=tuple(passing.evidence.artifacts)
        )
        new_check = None
        if check and check.source != "project":
            new_check = self._trust.new_check(passing.lineage, passing.base, criterion, check, receipt)
            proof = self._described(proof, passing, check, replayed, bool(new_check))
        elif check and (passing.evidence.recorded or replayed):
            proof = replace(proof, check=check.shown, project_wide=True)
        standing = Standing(proof, check, replayed)
        if proof.level == "none":
            return standing
        if proof.level == "attested":
            return standing._replace(proof=replace(proof, proven=True, verified=True))
        if new_check and self._trust.is_demanded:
            return standing._replace(untrusted=new_check)
        if self._is_verified(passing, proof, replayed):
            proof = replace(proof, verified=True)
            standing = standing._replace(proof=proof)
        if self._config.evidence.level is None:
            return self._by_default(passing, standing)
        if check and not replayed and self._awaits_replay(passing):
            return standing._replace(proof=replace(proof, proven=True, awaits_replay=True))
        if self._is_enough(passing, proof.level):
            return standing._replace(proof=replace(proof, proven=True))
        return standing._replace(is_short=True)

    def _is_verified(self, passing: Pass, proof: Proof, replayed: Replayed | None) -> bool:
        if replayed is None or replayed.grade.doubt or not reaches(proof.level, "replayed"):
            return False
        need_only_hold = holds_rightly_on_base(passing, self._ledger) or replayed.plan.check.judges_one_change
        return need_only_hold or reaches(proof.level, "discriminating")

    def _by_default(self, passing: Pass, standing: Standing) -> Standing:
        """Stop the merge, not the work: a self-reported pass is enough until the change is merged or done."""
        proof, check, replayed, demands = standing.proof, standing.check, standing.replayed, self._demands
        if proof.verified:
            return standing._replace(proof=replace(proof, proven=True))
        is_judged = demands.is_final or (demands.refuses_self_reported and passing.is_new)
        if not replayed:
            is_holding_enough = check and holds_rightly_on_base(passing, self._ledger)
            has_check = bool(is_holding_enough or (check and check.source != "project")) or self._is_named(
                passing
            )
            proof = replace(proof, lacks_check=not has_check, awaits_replay=has_check)
            is_replay_due = (
                demands.is_final and demands.replay == "none" and not demands.is_replayed_elsewhere
            )
            is_judged &= is_replay_due or not has_check
        if not (is_judged or (replayed and replayed.grade.doubt)):
            return standing._replace(proof=replace(proof, proven=True))
        # A reviewer saw only this change's passes, and a check that has not run may be one that fails.
        approver = demands.approver if passing.is_claimed and not proof.awaits_replay else None
        if approver and (login := approver(_files_of(passing))):
            proof = replace(proof, level="attested", proven=True, verified=True, lacks_check=False)
            return Standing(replace(proof, approver=login), check)
        return standing._replace(
            proof=proof, is_short=True, is_overdue=demands.is_final, awaits_approval=approver is not None
        )

    def _is_named(self, passing: Pass) -> bool:
        """Whether the suite has a test named for it, which replay runs though no receipt mentions it."""
        is_asked = bool(self._config.verify.suites) and not self._demands.precedes_a_commit
        return is_asked and self._planner.binder.is_named(passing.contract, passing.criterion)

    def _awaits_replay(self, passing: Pass) -> bool:
        """Whether a demanded replay is another run's: CI's, another shard's, or the one that let it into the base."""
        demands = self._demands
        is_elsewhere = demands.replay != "none" or demands.is_replayed_elsewhere
        return self._config.evidence.always_replays and (
            is_elsewhere or not (passing.is_new or demands.is_final)
        )

    def _is_enough(self, passing: Pass, level: Level) -> bool:
        need_only_hold = not passing.is_new or holds_rightly_on_base(passing, self._ledger)
        return reaches(level, self._config.evidence.level or "none") or (
            reaches(level, "replayed") and need_only_hold
        )

    def _described(
        self, proof: Proof, passing: Pass, check: Check, replayed: Replayed | None, is_agents: bool
    ) -> Proof:
        receipt, index = passing.evidence.receipt, passing.store.sources
        receipt = receipt if receipt and receipt.verification == check.spec else None
        tests = (replayed.on_head.tests or replayed.plan.required) if replayed else ()
        names = [test.id for test in tests or (receipt.tests if receipt else ())]
        is_locked = check.command is None or bool(receipt and (receipt.tests or receipt.locks))
        first: list[SourceTest] = []
        if passing.is_new and not self._demands.precedes_a_commit:
            tests = tests or tuple(current_tests(receipt, index) if receipt else check.selection.tests(index))
            first, names = sorted(tests, key=lambda test: test.path not in self._changed)[:_MOST_SHOWN], []
        return replace(
            proof,
            check=listed(names, 3) if check is SUITE and names else check.shown,
            agent_chosen=is_agents,
            tests=tuple(ShownTest(test.id, test.path, test.line, shown(test)) for test in first),
            flaky=replayed.on_head.flaky if replayed else bool(receipt and receipt.flaky),
            locks_nothing=not (is_locked or check.whole_files(index) or check.selection.tests(index)),
            remark=replayed.grade.remark if replayed else None,
            caveat=replayed.grade.caveat if replayed else None,
        )
