"""Working through the contract, one criterion at a time."""

from dataclasses import replace

from enforcer.check.report import ContractReport, Report
from enforcer.commands.loops.criteria import Observer
from enforcer.commands.loops.engine import Engine
from enforcer.commands.loops.predicates import CheckResult
from enforcer.commands.loops.session import LoopResult, Session
from enforcer.commands.loops.state import Progress
from enforcer.commands.loops.steps import Halt, Steps
from enforcer.commands.loops.tasks import Task
from enforcer.commands.progress.order import requested, take_next
from enforcer.commands.progress.surveying import survey
from enforcer.commands.progress.task import describe_next
from enforcer.contracts.dialects.looplang.lines import Line
from enforcer.contracts.dialects.looplang.model import Cycle, Loop, Phrase, Settings
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Criterion
from enforcer.core.text import counted, one_line

_ASKED = "the agent has asked a person about it, so it is left as it is"
_LEAVE_THE_CHECK = "Enforcer runs `enforcer verify` itself after the act step, and sets the status."
_WRITE_A_TEST = f"This criterion has no test yet. Write one, named as above. {_LEAVE_THE_CHECK}"
_WRITE_A_CHECK = (
    "This criterion has no check. In a new file, write a test that fails without the work. Name it in the "
    'entry: `"verify": {"run": "COMMAND"}`, or in Markdown a sub-bullet ``- Verify: `COMMAND` ``.'
)


class Worklist:
    def __init__(self, session: Session, path: str, observer: Observer, commit: bool) -> None:
        self._session, self._observer, self._commit = session, observer, commit
        self._setup, self._file = session.setup, session.setup.repository.root / path
        self._relapses: dict[str, str] = {}

    def _survey(self) -> tuple[Report, ContractReport]:
        return survey(self._setup.repository, str(self._file))

    def work(self) -> LoopResult | None:
        """None once there is nothing more to work on; else why it stopped."""
        while True:
            report, entry = self._survey()
            criterion = take_next(report, entry, self._observer.unobserved(entry))
            if criterion is None:
                if self._recheck(entry, everything=True):
                    return None
            elif not self._observer.can_verify(entry.contract, criterion):
                return LoopResult(
                    False, f"{criterion.label} was added during the run, and cannot be verified."
                )
            elif self._session.state.cycles >= self._setup.max_cycles:
                return LoopResult(
                    False, f"Stopped: the cap of {counted(self._setup.max_cycles, 'cycle')} is reached."
                )
            elif stop := self._take(report, entry, criterion):
                return stop

    def _take(self, report: Report, entry: ContractReport, criterion: Criterion) -> LoopResult | None:
        session, label, name = self._session, criterion.label, criterion_name(entry.contract, criterion)
        verified = entry.required - len(self._observer.unobserved(entry))
        self._setup.say(f"[{verified}/{entry.required} verified] {label}: {one_line(criterion.claim)}")
        goal = Phrase(criterion.claim or label, Line(criterion.line, criterion.line, 0, ""))
        loop = Loop(label, (0, 0), Settings(Cycle(), {}), goal)
        task = Task(name, label, loop, self._file, self._setup.repository.root)
        session.trace.sub(name, goal.value)
        steps = Steps(session, task, {"ENFORCER_CRITERION": label})
        steps.context["The criterion"] = describe_next(replace(report, findings=()), entry, criterion)
        has_check = self._observer.checks(entry.contract, criterion)
        write_one = _WRITE_A_TEST if session.config.verify.suites else _WRITE_A_CHECK
        steps.context["Its check"] = _LEAVE_THE_CHECK if has_check else write_one
        if session.state.current.task != name or name in self._relapses:
            session.save(current=Progress(task=name, failure=self._relapses.pop(name, "")))

        def look() -> CheckResult:
            seen = self._observer.observe(name, session.state.cycles + 1)
            if not seen.passed and self._is_asked(name):
                session.save(cycles=session.state.cycles + 1)
                raise Halt(_ASKED)
            return seen

        cap = session.state.current.tries + self._setup.max_cycles - session.state.cycles
        outcome = Engine(steps, look, cap).pursue()
        if outcome.met:
            session.trace.verify(name, True, one_line(outcome.summary.partition("\n")[0], 300))
            self._recheck(self._survey()[1], everything=False)
            if self._commit:
                session.commit(one_line(f"Verify {label}: {criterion.claim}", 72))
        elif outcome.summary == _ASKED:
            steps.show("asked", _ASKED)
        else:
            return outcome._replace(summary=f"{label} is not verified. {outcome.summary}")
        return None

    def _is_asked(self, name: str) -> bool:
        report, entry = self._survey()
        asked = (entry.contract.criteria[position - 1] for position in requested(report, entry))
        return any(criterion_name(entry.contract, criterion) == name for criterion in asked)

    def _recheck(self, entry: ContractReport, everything: bool) -> bool:
        """Later work can break a criterion, or change a test that its receipt names. True if all hold."""
        session, cycle, holds = self._session, self._session.state.cycles, True
        for criterion in entry.contract.criteria:
            name, proven = criterion_name(entry.contract, criterion), entry.is_proven(criterion)
            if name not in session.state.finished or self._observer.is_fresh(name, cycle):
                continue
            if everything or not proven:
                seen = self._observer.observe(name, cycle, keep_receipt=proven)
                verb = "still passes" if seen.passed else f"fails again: {seen.summary}"
                self._setup.say(f"  {'recheck':<9}{criterion.label} {verb}")
                session.restore()
                if not seen.passed:
                    session.trace.verify(name, False, one_line(seen.summary, 300))
                    self._relapses[name] = f"It passed earlier, and later work broke it. {seen.report}"
                    holds = False
        return holds
