"""The cycle: plan, act and observe until Enforcer sees the goal met, or a limit is reached."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from enforcer.contracts.dialects.looplang.model import (
    ENTRY_GATE,
    PLAN_GATE,
    REVIEW_GATE,
    STEPS,
    Action,
    Predicate,
    Transition,
)
from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.text import counted, listed, one_line
from enforcer.loops import workspace
from enforcer.loops.agent import BLOCKED, READ_ONLY, AgentStep, clipped_output, clipped_reply, prompt
from enforcer.loops.files import read_text, shown
from enforcer.loops.session import LoopResult, Progress, Session
from enforcer.loops.tasks import LoopTask

_FAILURES_IN_A_ROW = 3


class Halt(Exception):
    """The loop ends here, with its goal not met."""

    def __init__(self, reason: str, paused: bool = False) -> None:
        self.outcome = LoopResult(False, reason, paused)


class Setback(Exception):
    """This try ends here, and has failed."""

    def __init__(self, reason: str, blocked: bool = False) -> None:
        self.reason = reason
        self.blocked = blocked


class Steps:
    def __init__(self, session: Session, task: LoopTask, variables: Mapping[str, str]) -> None:
        self.session, self.task, self._variables = session, task, variables
        # Sections of the prompt, by title.
        self.context: dict[str, str] = {}
        self.plan_approved = False
        self._plan = ""
        self._permissions_asked = False
        self._failures: dict[AgentStep, int] = {}

    def show(self, step: str, text: str) -> None:
        self.session.setup.say(f"  {step:<9}{one_line(text, 300)}")

    def confirm(self, question: str) -> bool:
        person = self.session.setup.person
        return person is not None and person.confirm(question)

    def answer(self, question: str) -> str:
        if not self.session.setup.person:
            raise Halt(f"A person is needed, and standard input is not a terminal. {question}", paused=True)
        return self.session.setup.person.answer(question)

    def plan(self) -> None:
        if source := self.task.loop.settings.get("plan from"):
            self._plan = read_text(self.task.folder / source)
            self.show("plan", f"from {source}")
        else:
            self._plan = self._call("plan", {})
        self._approve_plan()

    def act(self) -> None:
        if not self._plan and self.task.loop.settings.get("plan from"):
            self.plan()
        self._approve_plan()
        self._call("act", {"Plan": self._plan})

    def reflect(self, focus: str) -> str:
        return self._call("reflect", {"The plan that was tried": self._plan, "Reflect on": focus})

    def also(self, work: str) -> None:
        self._call("also", {"Finishing pass": work, "Last failure": "", "Advice": ""})

    def _approve_plan(self) -> None:
        if self.plan_approved or not self.task.loop.has_gate(PLAN_GATE):
            return
        self.session.setup.say(self._plan or "There is no plan: the agent will act on the goal directly.")
        self.plan_approved = self.confirm("Do you approve this plan?")
        if not self.plan_approved:
            if "plan" not in self.task.loop.cycle.steps or self.task.loop.settings.get("plan from"):
                raise Halt("A person did not approve the plan.", paused=True)
            raise Setback(f"A person rejected the plan. {self.answer('What should change?')}")

    def _ask_permissions(self) -> None:
        """Enforcer cannot pause an agent in the middle of a step, so it asks before the first that writes."""
        if self._permissions_asked:
            return
        self._permissions_asked = True
        asked = self.task.loop.listed("ask")
        denied = [action for action in asked if not self.confirm(f"Allow the agent this: {action}?")]
        if "edit" in denied:
            raise Halt("A person did not allow edits.", paused=True)
        self.context["A person has allowed"] = "\n".join(f"- {a}" for a in asked if a not in denied)
        self.context["A person has forbidden"] = "\n".join(f"- {action}" for action in denied)

    def _model(self, step: AgentStep) -> str:
        settings = self.task.loop.settings
        return settings.get(f"model {settings.get(f'tier {step}', 'strong' if step == 'act' else 'fast')}")

    def _call(self, step: AgentStep, sections: Mapping[str, str]) -> str:
        session, task, repository = self.session, self.task, self.session.setup.repository
        if step not in READ_ONLY:
            self._ask_permissions()
        progress = session.state.current
        history = {"Last failure": progress.failure, "Advice": progress.advice}
        undone = {"Undone by Enforcer": "\n".join(session.notes)}
        text = prompt(step, task.loop, {**self.context, **history, **undone, **sections})
        if step not in READ_ONLY:
            session.notes.clear()

        self.show(step, sections.get("Finishing pass", "the agent is at work"))
        before = workspace.mark(repository)
        ran = session.setup.agent.call(step, text, task.folder, self._model(step), self._variables)
        changed = workspace.changed_since(repository, before)
        log = session.keep_log(step, f"{text}\n--- output\n{ran.output}\n--- errors\n{ran.errors}")
        effect = f"changed {listed(changed)}" if changed else "changed nothing"
        replied = ran.ok and step in READ_ONLY and not changed
        self.show("", f"{'replied' if replied else effect} ({ran.seconds:.0f} s)")
        if step in READ_ONLY and not changed:
            session.trace.read(step, task.id)
        else:
            session.trace.act(task.id, f"{step}: {effect}")
        session.restore()

        if step in READ_ONLY and (changed or repository.resolve("HEAD") != before.head):
            effect = effect if changed else "made a commit"
            raise Halt(f"The {step} step is read-only, but it {effect}. Review that before you run again.")
        self._failures[step] = 0 if ran.ok else self._failures.get(step, 0) + 1
        if not ran.ok:
            last_words = one_line(mask(ran.errors.strip() or ran.output.strip()).rpartition("\n")[2], 200)
            reason = f"The agent {ran.ending} in the {step} step" + (f": {last_words}" if last_words else ".")
            if ran.exit_code in (126, 127):
                raise EnforcerError(reason, f"Check that the --agent command runs in {task.folder}.")
            self.show("", f"{reason} Its output is in {shown(log)}.")
            if self._failures[step] == _FAILURES_IN_A_ROW:
                raise Halt(f"{reason} It has failed {_FAILURES_IN_A_ROW} times in a row.", paused=True)
            raise Setback(reason)
        last_line = ran.output.strip().rpartition("\n")[2].strip("*` ")
        if last_line.startswith(BLOCKED) and any(rule.on == "blocked" for rule in task.loop.transitions):
            raise Setback(
                f"The agent is blocked: {last_line.removeprefix(BLOCKED).strip('* ')}", blocked=True
            )
        return clipped_reply(ran.output)


class CheckResult(NamedTuple):
    passed: bool
    summary: str
    output: str = ""

    @property
    def report(self) -> str:
        return f"{self.summary}\n{clipped_output(self.output)}".strip()


def command_of(predicate: Predicate) -> str:
    if predicate.kind != "test":
        return predicate.subject
    return shlex.join(["npm", "test", "--", predicate.subject])


def observe(session: Session, predicates: Iterable[Predicate], folder: Path) -> CheckResult:
    """Stops at the first that fails. A person is asked only once the commands pass."""
    seen = []
    for predicate in sorted(predicates, key=lambda predicate: predicate.kind == "human"):
        seen.append(
            _ask(session, predicate) if predicate.kind == "human" else _run(session, predicate, folder)
        )
        if not seen[-1].passed:
            return seen[-1]
    return CheckResult(True, "; ".join(one.summary for one in seen), "".join(one.output for one in seen))


def _ask(session: Session, predicate: Predicate) -> CheckResult:
    person = session.setup.person
    if person and person.confirm(f"Do you confirm that {predicate.subject}?"):
        return CheckResult(True, predicate.text)
    reason = person.answer("What is missing?") if person else ""
    return CheckResult(False, f'a person did not confirm "{predicate.subject}"', reason)


def _run(session: Session, predicate: Predicate, folder: Path) -> CheckResult:
    command, output = command_of(predicate), ""
    for number in range(1, predicate.times + 1):
        ran = processes.run(command, cwd=folder, timeout=session.config.verify.timeout)
        output = mask(ran.output)
        if not ran.ok or (predicate.kind == "finds nothing" and output.strip()):
            which = f" on run {number} of {predicate.times}" if predicate.times > 1 else ""
            return CheckResult(
                False, f"`{command}` {'found something' if ran.ok else ran.ending}{which}", output
            )
    return CheckResult(True, predicate.text, output)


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
            seen = observe(self._session, checks, self._task.folder)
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
