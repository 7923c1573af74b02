"""What a loop file asks for and this runner cannot give. It is refused at the start, never skipped."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from enforcer.commands.loops.files import shown
from enforcer.commands.loops.tasks import Task
from enforcer.contracts.dialects.looplang.lines import Line
from enforcer.rules.loops.faults import blindness

_AT_A_TERMINAL = "this needs a person, and standard input is not a terminal"
# A setting, the one value of it that asks for nothing, and why any other cannot be honoured.
_SETTINGS = (
    ("use", "", "methods are not built in"),
    ("schedule", "manual", "nothing is scheduled; start the run from cron or CI"),
    ("runs as", "", "the agent runs as you"),
    ("meter", "", "tokens and cost are not measured"),
    ("cost limit", "", "tokens and cost are not measured"),
    ("sandbox", "", "there is no sandbox; put one in the --agent command"),
    ("git push", "false", "nothing is pushed"),
    ("git pull request", "", "no pull request is opened"),
)
# These ask for nothing that a run could fail to give. The user is told all the same.
_IDLE = {"notify": "the loop language notifies nobody", "run with": "--agent chooses the agent"}


class Refusal(NamedTuple):
    path: str
    line: int
    reason: str


class Means(NamedTuple):
    """What this run can offer a loop: its folder, and whether a person is there."""

    root: Path
    has_person: bool


def refusals(tasks: Sequence[Task], means: Means) -> list[Refusal]:
    found = set()
    for task in tasks:
        path, settings = shown(task.path), task.loop.settings
        if blind := blindness(path, task.title, task.loop):
            found.add(Refusal(path, blind.line or 1, f"{blind.rule}: {blind.message} {blind.fix}"))
        if task.gates and not means.has_person:
            found.add(Refusal(path, task.loop.span[0] + 1, f"`{task.gates[0]}`: {_AT_A_TERMINAL}"))
        found.update(_refusal(path, line, reason) for line, reason in _statements(task, means))
        for name, reason in _settings(task, means, first=task is tasks[0]):
            where = settings.project_path if name in settings.project_names else None
            found.add(_refusal(shown(where or task.path), settings.values[name].line, reason))
    return sorted(found)


def idle_lines(tasks: Sequence[Task]) -> list[str]:
    lines = (
        f"`{setting.line.text}` has no effect: {why}."
        for task in tasks
        for name, why in _IDLE.items()
        if (setting := task.loop.settings.values.get(name))
    )
    return list(dict.fromkeys(lines))


def _refusal(path: str, line: Line, reason: str) -> Refusal:
    return Refusal(path, line.number, f"`{line.text}`: {reason}")


def _statements(task: Task, means: Means) -> Iterator[tuple[Line, str]]:
    loop = task.loop
    for predicate in (*loop.predicates, *(hook.predicate for hook in loop.hooks)):
        if predicate.kind == "skill":
            yield predicate.line, "a model's word never ends a loop; use a command or `a human confirms`"
        elif predicate.kind == "human" and not means.has_person:
            yield predicate.line, _AT_A_TERMINAL
        elif predicate.kind == "test" and not shutil.which("npm"):
            yield predicate.line, 'this runs `npm test`, and npm is not on PATH; write `"COMMAND" passes`'
    if not means.has_person:
        yield from ((gate.line, _AT_A_TERMINAL) for gate in (*loop.gates, *loop.lists.get("ask", ())))
    for server in loop.lists.get("tools", ()):
        yield server.line, "tool servers are not started; configure them in the agent"
    for rule in loop.transitions:
        if rule.on == "pass" and rule.line and any(action.verb != "stop" for action in rule.actions):
            yield rule.line, "a loop that has met its goal stops; put further work under `also:`"


def _settings(task: Task, means: Means, first: bool) -> Iterator[tuple[str, str]]:
    """Refusals for settings. Only the first task needs its folder and plan now: a stage may make the rest."""
    settings = task.loop.settings
    yield from ((name, why) for name, idle, why in _SETTINGS if settings.get(name, idle).lower() != idle)
    if settings.get("git work") == "worktree":
        yield "git work", "no worktree is made; make one with `git worktree add` and run there"
    if "target" in settings.values:
        if not task.folder.is_relative_to(means.root):
            yield "target", "that folder is outside the repository"
        elif first and not task.folder.is_dir():
            yield "target", "that folder does not exist"
    if first and settings.get("plan from") and not (task.folder / settings.get("plan from")).is_file():
        yield "plan from", "that file does not exist"
    memory = settings.get("remember in")
    if memory and not (task.folder / memory).resolve().is_relative_to(means.root):
        yield "remember in", "that file is outside the repository"
