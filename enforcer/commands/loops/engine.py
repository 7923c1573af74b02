"""The cycle: plan, act and observe until Enforcer sees the goal met, or a limit is reached."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from enforcer.commands.loops import predicates
from enforcer.commands.loops.predicates import CheckResult
from enforcer.commands.loops.session import LoopResult
from enforcer.commands.loops.state import Progress
from enforcer.commands.loops.steps import Halt, Setback, Steps
from enforcer.contracts.dialects.looplang.model import ENTRY_GATE, REVIEW_GATE, STEPS, Action, Transition
from enforcer.core.text import counted, one_line


class Engine:
    """Works on one task. `look` is the only source of success."""

    def __init__(self, steps: Steps, look: Callable[[], CheckResult], cap: int) -> None:
        self._steps, self._look, self._cap = steps, look, cap
        self._session, self._task, self._loop = steps.session, steps.task, steps.task.loop
        self._passes_left = self._loop.listed("also")

    def pursue(self) -> LoopResult:
        if self._session.state.current.task != self._task.id:
            self._session.save(current=Progress(task=self._task.id))
        try:
            self._enter()
            seen = self._repeat()
            self._hooks("on stop")
        except Halt as halt:
            with suppress(Halt):
                if self._session.state.current.tries:
                    self._hooks("on stop")
            return halt.outcome
        return LoopResult(True, seen.report)

    def _enter(self) -> None:
        own = (gate.value for gate in self._loop.gates if gate.value.startswith(ENTRY_GATE))
        for gate in (*self._task.gates, *own):
            if not self._steps.confirm(
                f"{self._task.title}: do you approve {gate.removeprefix(ENTRY_GATE)}?"
            ):
                raise Halt(f"Stopped at the gate `{gate}`.", paused=True)

    def _repeat(self) -> CheckResult:
        first = 0
        while True:
            self._stop_at_limit()
            tries = self._session.state.current.tries + 1
            self._session.setup.say(f"{self._task.title}: try {tries}")
            blocked = False
            try:
                seen = self._cycle(first)
            except Setback as setback:
                seen, blocked, observed = CheckResult(False, setback.reason), setback.blocked, False
            else:
                observed = True
            if self._loop.settings.get("git commit") == "cycle" and not seen.passed:
                self._hooks("on commit")
                self._session.commit(f"Try {tries}: {one_line(self._task.title, 60)}")
            failure = "" if seen.passed else seen.report
            self._session.save(cycles=self._session.state.cycles + 1)
            if seen.passed:
                self._hooks("on commit")
                return seen
            self._session.save(current=Progress(task=self._task.id, tries=tries, failure=failure))
            first = self._react(blocked, observed)

    def _cycle(self, first: int) -> CheckResult:
        """Runs one cycle. It stops at a passing observation, so that no act comes after the evidence."""
        self._hooks("before each cycle")
        seen = CheckResult(False, "nothing was observed after the last step")
        for step in self._loop.cycle.steps[first:]:
            if step == "observe":
                seen = self._observe()
                if seen.passed:
                    return self._finish(seen)
            else:
                (self._steps.plan if step == "plan" else self._steps.act)()
                self._hooks(f"after {step}")
        return seen

    def _observe(self) -> CheckResult:
        seen = self._look()
        # A check runs the agent's code, which could do what the agent may not.
        self._session.restore()
        self._steps.show("observe", f"{'passed' if seen.passed else 'failed'}: {seen.summary}")
        if not seen.passed:
            self._session.trace.verify(self._task.id, False, one_line(seen.summary, 300))
        self._hooks("after observe")
        return seen

    def _finish(self, seen: CheckResult) -> CheckResult:
        if self._passes_left:
            while self._passes_left:
                self._steps.also(self._passes_left[0])
                self._passes_left.pop(0)
            seen = self._observe()
        if seen.passed and self._loop.has_gate(REVIEW_GATE):
            if not self._steps.confirm(f'You are to review the work. Is "{self._loop.goal.value}" met?'):
                return CheckResult(False, "a person did not accept the work", self._steps.answer("Why not?"))
            return seen._replace(summary=f"{seen.summary}; a person accepted the work")
        return seen

    def _hooks(self, point: str) -> None:
        if checks := [hook.predicate for hook in self._loop.hooks if hook.point == point]:
            seen = predicates.observe(self._session, checks, self._task.folder)
            self._session.restore()
            self._steps.show("hook", f"{point}: {'passed' if seen.passed else 'failed'}: {seen.summary}")
            if not seen.passed:
                raise Halt(f"The `{point}` hook failed: {seen.report}")

    def _rule(self, blocked: bool) -> Transition:
        """The rule for this failure. A limit on tries goes first, so that nothing can stretch it."""
        tries, rules = self._session.state.current.tries, self._loop.transitions
        reached = [rule for rule in rules if rule.on == "tries" and rule.tries <= tries]
        if reached:
            return max(reached, key=lambda rule: (rule.stops, rule.tries))
        default = Transition("fail", (Action("reflect"),) if "plan" in self._loop.cycle.steps else ())
        return next((rule for rule in rules if rule.on == ("blocked" if blocked else "fail")), default)

    def _stop_at_limit(self) -> None:
        """Ends a loop that is out of tries, also one that was interrupted just as it ran out."""
        progress = self._session.state.current
        if progress.tries and (rule := self._rule(blocked=False)).on == "tries" and rule.stops:
            raise self._stop(next(action.detail for action in rule.actions if action.verb == "stop"))
        if progress.tries >= self._cap:
            raise self._stop(f"the cap of {counted(self._session.setup.max_cycles, 'cycle')} is reached")

    def _stop(self, warning: str) -> Halt:
        progress = self._session.state.current
        reason = f"Stopped after {counted(progress.tries, 'try', 'tries')}{': ' if warning else ''}{warning}."
        return Halt(f"{reason}\nLast failure: {progress.failure}" if progress.failure else reason)

    def _react(self, blocked: bool, observed: bool) -> int:
        """Follow the rule for a failed try. Gives the step at which the next one starts."""
        rule, cycle, first = self._rule(blocked), self._loop.cycle.steps, 0
        for verb, detail in rule.actions:
            progress = self._session.state.current
            if verb == "stop":
                raise self._stop(detail)
            if progress.tries >= self._cap:
                continue
            advice = ""
            if verb == "ask":
                question = f"{progress.failure.partition(chr(10))[0]}\nWhat should the agent know?"
                advice = f"A person says: {self._steps.answer(question)}"
            elif verb == "reflect" and observed:
                # Without a reflection, the next plan still has the failure itself.
                with suppress(Setback):
                    advice = self._steps.reflect(detail)
            elif verb in STEPS and verb in cycle and observed and "observe" in cycle[cycle.index(verb) :]:
                first = cycle.index(verb)
            advice = f"{progress.advice}\n\n{advice}".strip()
            self._session.save(current=replace(progress, advice=advice))
        return first
