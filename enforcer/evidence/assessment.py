"""All that one check learns about evidence, in the order in which it is learned."""

from dataclasses import replace
from functools import cached_property

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison
from enforcer.evidence.attachments import FileChecker, Pass, check_reuse
from enforcer.evidence.levels import DroppedTest, SupportChange
from enforcer.evidence.locks import Locks
from enforcer.evidence.plans import Planner
from enforcer.evidence.proofs import Demands, Prover, Replayed, Standing, holds_rightly_on_base
from enforcer.evidence.remembered import RememberedRefusals, RememberedReplay
from enforcer.evidence.trust import Trust


class Assessment:
    """Each part is worked out when it is first asked for. Only `standings` may run the project's code."""

    def __init__(self, comparison: Comparison, ledger: Ledger, demands: Demands) -> None:
        self._comparison, self._ledger, self._demands = comparison, ledger, demands
        self._files = FileChecker(comparison, ledger, demands.precedes_a_commit and not comparison.commits)
        self._planner = Planner(self._files.head, comparison.contracts, comparison.config)
        self.locks = Locks(comparison, ledger, self._files.base, self._files.head)
        self.trust = Trust(comparison, ledger, self._files.base, self._files.head, self._planner)
        # Whether `standings` rest on a replay by `done` of this very tree.
        self.was_done_run = False
        # What the replay behind `standings` saw of the files around the tests.
        self.support: list[SupportChange | DroppedTest] = []

    @cached_property
    def standings(self) -> dict[Pass, Standing]:
        lineages = (each for each in self._comparison.lineages if each.live or each.is_retiring)
        passes = check_reuse(
            [one for each in lineages if not each.last.draft for one in self._files.passes(each)]
        )
        self._files.head.inspections.save()
        demands, memory = self._demands, RememberedReplay(self._comparison, self._demands.contract)
        recalled = memory.recall(passes, self._planner) if demands.memory == "recall" else None
        self.was_done_run = recalled is not None or demands.memory == "renew"
        if recalled is not None:
            demands = replace(demands, replay="all", is_final=True)
        replays, self.support = recalled or self._replays(passes)
        if demands.memory == "renew":
            memory.keep(replays, self.support)
        prover = Prover(self._comparison, self._ledger, self.trust, self._planner, demands, replays)
        standings = {passing: prover.standing(passing) for passing in passes}
        if demands.gates_merge and demands.replay == "none":
            from enforcer.evidence.replay import idle_passes

            # The job that replays runs the branch's code, so its caveats cannot be taken over.
            for passing, caveat in idle_passes(passes, self._comparison, self._files.head.sources).items():
                standing = standings[passing]
                if not holds_rightly_on_base(passing, self._ledger):
                    standings[passing] = standing._replace(proof=replace(standing.proof, caveat=caveat))
        return standings

    def _replays(self, passes: list[Pass]) -> tuple[dict[Pass, Replayed], list[SupportChange | DroppedTest]]:
        refusals = RememberedRefusals(self._comparison)
        if self._demands.replay == "none":
            return {}, [] if self._demands.precedes_a_commit else [*refusals.recall()]
        # Loads the runners, and with them pydantic.
        from enforcer.evidence.replay import replay_passes
        from enforcer.evidence.support import Support

        comparison = self._comparison
        base = Planner(
            self._files.base, [each.base for each in comparison.lineages if each.base], comparison.config
        )
        planners = self._planner, base
        support = Support(comparison, self._ledger, self.locks, self._planner.index, base.index)
        replays = replay_passes(
            passes, comparison, self._ledger, self._demands, planners, self.locks.changes, support
        )
        refusals.keep(support.found)
        return replays, support.found
