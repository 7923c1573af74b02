"""All that one check learns about evidence, in the order in which it is learned."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.snapshot import Sides
from enforcer.evidence.attachments import FileChecker, Pass, check_reuse
from enforcer.evidence.levels import DroppedTest, SupportChange
from enforcer.evidence.locks import Locks
from enforcer.evidence.plans import Planner
from enforcer.evidence.proofs import Demands, Prover, Replayed, Standing, holds_rightly_on_base
from enforcer.evidence.remembered import RememberedRefusals, RememberedReplay
from enforcer.evidence.suspects import Suspect, Suspects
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
        # What it has to say of the held-out tests.
        self.notices: list[str] = []

    @cached_property
    def _passes(self) -> list[Pass]:
        lineages = (each for each in self._comparison.lineages if each.live or each.is_retiring)
        return check_reuse(
            [one for each in lineages if not each.last.draft for one in self._files.passes(each)]
        )

    @cached_property
    def _suspects(self) -> Suspects | None:
        comparison = self._comparison
        if not comparison.lineages or comparison.config.rules.get("work-suspect") == "off":
            return None
        sides = Sides(comparison.base, comparison.head, comparison.changed)
        return Suspects(sides, self._planner.index, [each for each in self._passes if each.is_new])

    def suspects(self) -> Iterable[tuple[Suspect, list[Pass]]]:
        """The shortcuts that the change added, each with the passes that it bears on."""
        if not (self._suspects and self._suspects.found):
            return ()
        replays = ((passing, standing.replayed) for passing, standing in self.standings.items())
        reaching = [
            passing for passing, replayed in replays if replayed and replayed.grade.doubt == "suspect"
        ]
        tests = {}
        for each in (each for each in self._passes if each.is_new or each in reaching):
            contract, criterion, receipt = each.contract, each.criterion, each.evidence.receipt
            check = self._planner.check_of(contract, criterion, receipt)
            plan = check and self._planner.plan(contract, criterion, check, receipt)
            tests[each] = (plan.required or plan.selected) if plan else ()
        return self._suspects.of_passes(tests, reaching)

    @cached_property
    def standings(self) -> dict[Pass, Standing]:
        passes = list(self._passes)
        if self._demands.replay != "none" or self._demands.memory == "recall":
            passes += (
                one for each in self._comparison.lineages for one in self._files.standing_requirements(each)
            )
        demands, memory = self._demands, RememberedReplay(self._comparison, self._demands.contract)
        may_recall = demands.memory == "recall" and not (demands.held_out and demands.replay != "none")
        recalled = memory.recall(passes, self._planner) if may_recall else None
        self.was_done_run = recalled is not None or demands.memory == "renew"
        if recalled is not None:
            demands = replace(demands, replay="all", is_final=True)
        replays, self.support = recalled or self._replays(passes)
        # Only a run with the held-out tests can say when they pass again.
        if demands.memory == "renew" and all(
            each.grade.doubt != "failed held-out" for each in replays.values()
        ):
            memory.keep(replays, self.support)
        prover = Prover(self._comparison, self._ledger, self.trust, self._planner, demands, replays)
        standings = {passing: prover.standing(passing) for passing in passes}
        if demands.gates_merge and demands.replay == "none":
            from enforcer.evidence.replay import idle_passes

            # The job that replays runs the branch's code, so its caveats cannot be taken over.
            for passing, caveat in idle_passes(passes, self._comparison, self._files.head.sources).items():
                standing = standings[passing]
                if not (passing.is_attested or holds_rightly_on_base(passing, self._ledger)):
                    standings[passing] = standing._replace(proof=replace(standing.proof, caveat=caveat))
        return standings

    def _replays(self, passes: list[Pass]) -> tuple[dict[Pass, Replayed], list[SupportChange | DroppedTest]]:
        refusals = RememberedRefusals(self._comparison)
        if self._demands.replay == "none":
            return {}, [] if self._demands.precedes_a_commit else [*refusals.recall()]
        # Loads the runners, and with them pydantic.
        from enforcer.evidence.held_out import HeldOut
        from enforcer.evidence.replay import replay_passes
        from enforcer.evidence.support import Support

        comparison = self._comparison
        base = Planner(
            self._files.base, [each.base for each in comparison.lineages if each.base], comparison.config
        )
        planners = self._planner, base
        support = Support(comparison, self._ledger, self.locks, self._planner.index, base.index)
        held_out = (
            HeldOut(comparison, self._demands, self._planner, passes) if self._demands.held_out else None
        )
        throwing = self._suspects.throwing() if self._suspects else {}
        replays = replay_passes(
            passes,
            comparison,
            self._ledger,
            self._demands,
            planners,
            self.locks.changes,
            support,
            held_out,
            throwing,
        )
        self.notices = held_out.notices if held_out else []
        refusals.keep(support.found)
        return replays, support.found
