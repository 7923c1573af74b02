"""The agent's steps in one loop, each with the checks around it."""

from collections.abc import Mapping

from enforcer.commands.loops import workspace
from enforcer.commands.loops.agent import READ_ONLY, AgentStep
from enforcer.commands.loops.files import read_text, shown
from enforcer.commands.loops.prompts import BLOCKED, clipped_reply, prompt
from enforcer.commands.loops.session import LoopResult, Session
from enforcer.commands.loops.tasks import Task
from enforcer.contracts.dialects.looplang.model import PLAN_GATE
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.text import listed, one_line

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
    def __init__(self, session: Session, task: Task, variables: Mapping[str, str]) -> None:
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
