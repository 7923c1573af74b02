"""Observing a criterion in `enforcer run`."""

from enforcer.check.report import ContractReport
from enforcer.commands.loops.keeper import Keeper, spell
from enforcer.commands.loops.predicates import CheckResult
from enforcer.commands.loops.session import Session
from enforcer.commands.loops.state import Start
from enforcer.commands.loops.workspace import Mark, changed_since
from enforcer.commands.verify.choosing import Checks
from enforcer.commands.verify.recording import record_one
from enforcer.commands.verify.single import Attempt, carry_out, conclude, could_not_check, prepare
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import EnforcerError
from enforcer.rules.evidence.deciding import Decider, SharedRun, run_key
from enforcer.rules.evidence.verification import Verification
from enforcer.runners.model import is_bookkeeping


class Observer:
    """Evidence that the agent leaves proves nothing here: a criterion counts once its check ran in this run."""

    def __init__(self, session: Session, keeper: Keeper, start: Start, agent_checks: bool) -> None:
        self._session, self._keeper, self._start, self._agent_checks = session, keeper, start, agent_checks
        self._repository = session.setup.repository
        # Within one cycle the work does not change, so criteria with the same check share one run of it.
        self._runs: dict[tuple[int, str], SharedRun] = {}
        self._observed_in: dict[str, int] = {}

    def unobserved(self, entry: ContractReport) -> list[Criterion]:
        """What is left to work on: neither verified in this run, nor proven from its start until now."""
        left = []
        for criterion in entry.contract.criteria:
            name = criterion_name(entry.contract, criterion)
            was_verified = criterion.passing and name in self._session.state.finished
            was_proven = name in self._start.proven and entry.is_proven(criterion)
            if not (was_verified or was_proven or criterion.position in entry.approved_skips):
                left.append(criterion)
        return left

    def checks(self, contract: Contract, criterion: Criterion) -> list[Verification]:
        """The check from the start, and then one that the agent added. All of them must pass."""
        first = self._start.checks.get(criterion_name(contract, criterion))
        now = Checks(self._repository, self._session.config).known(contract, criterion)
        return [check for check in (first, now if now != first else None) if check]

    def can_verify(self, contract: Contract, criterion: Criterion) -> bool:
        return criterion.state != "skip" and (self._agent_checks or bool(self.checks(contract, criterion)))

    def is_fresh(self, name: str, cycle: int) -> bool:
        """Whether it was observed after that cycle's work."""
        return self._observed_in.get(name) == cycle

    def observe(self, name: str, cycle: int, keep_receipt: bool = False) -> CheckResult:
        """`keep_receipt` leaves the record of an earlier pass alone, if it holds again."""
        seen = self._verify(name, cycle, keep_receipt)
        self._observed_in[name] = cycle
        others = {other: result for other, result in self._session.state.finished.items() if other != name}
        self._session.save(finished=others | ({name: seen.summary} if seen.passed else {}))
        return seen

    def _verify(self, name: str, cycle: int, keep_receipt: bool) -> CheckResult:
        if unmended := self._keeper.unmended:
            details = "\n".join(f"{spell(finding)} {finding.fix}" for finding in unmended)
            return CheckResult(False, "the contract is damaged, so nothing was verified", details)
        contract, criterion = self._keeper.find(name)
        if criterion is None or not (checks := self.checks(contract, criterion)):
            return CheckResult(False, "the criterion has no check yet")
        if checks[0].source == "project" and not self._has_work(contract):
            return CheckResult(False, "nothing has changed, so the project-wide check says nothing about it")
        here = Checks(self._repository, self._session.config)
        for check in checks:
            agent_chosen = check != self._start.checks.get(name)
            try:
                attempt = prepare(here, contract, criterion, check)
                decision = Decider(here.planner).decide(attempt.plan, self._run(attempt, cycle))
            except EnforcerError as error:
                if not agent_chosen:
                    raise
                return CheckResult(False, error.cause)
            if not decision.result.passed:
                break
        outcome = decision.result
        if not (outcome.passed and keep_receipt) and not could_not_check(here, attempt, decision):
            record_one(self._repository, here.config, conclude(here, attempt, decision))
        label = "its tests" if check.uses_suite else f"`{check.summary}`"
        label += " (agent-chosen)" if agent_chosen else ""
        return CheckResult(outcome.passed, f"{label}: {outcome.detail}", outcome.log)

    def _has_work(self, contract: Contract) -> bool:
        changed = changed_since(self._repository, Mark(self._start.commit, self._start.left_out))
        return not all(is_bookkeeping(path, contract.path) for path in changed)

    def _run(self, attempt: Attempt, cycle: int) -> SharedRun:
        plan = attempt.plan
        # The suite is narrowed to one criterion's tests.
        key = cycle, run_key(plan) + (plan.criterion.label if plan.check.uses_suite else "")
        self._runs = {other: outcome for other, outcome in self._runs.items() if other[0] == cycle}
        if key not in self._runs:
            self._runs[key] = carry_out(self._repository, self._session.config, [plan])
        return self._runs[key]
