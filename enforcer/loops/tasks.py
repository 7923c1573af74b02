"""A loop file as a flat list of work, what of it this runner refuses, and its description for `loop show`."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

import yaml

from enforcer.contracts.dialects.looplang.model import FlowStep, Loop, LoopDefinition, LoopFile, LoopLine
from enforcer.core.errors import EnforcerError
from enforcer.core.text import one_line
from enforcer.loops.files import load, read_text, shown
from enforcer.rules.loops import blindness

_MOST_TASKS = 10_000
_DEEPEST_FLOW = 50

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

_LEVELS = {
    "loop": "set by the loop, line {line}",
    "file": "the file's default, line {line}",
    "project": "the project's default, {path}:{line}",
    "default": "the built-in default",
}


class LoopTask(NamedTuple):
    id: str
    title: str
    loop: Loop
    path: Path  # the file that defines it
    folder: Path
    # From the flow that runs it: gates, its item of a `for each`, and the tasks whose results it is given.
    gates: tuple[str, ...] = ()
    brief: str = ""
    follows: tuple[str, ...] = ()


class Schedule:
    def __init__(self, path: Path) -> None:
        self.tasks: list[LoopTask] = []
        # Every file that decided what the tasks are.
        self.sources: set[Path] = set()
        self._add_file(path.resolve(), (), "", "", ())

    def _add_file(
        self, path: Path, callers: tuple[Path, ...], prefix: str, brief: str, follows: tuple[str, ...]
    ) -> None:
        if path in callers or len(callers) > _DEEPEST_FLOW:
            chain = " runs ".join(map(shown, (*callers, path)))
            raise EnforcerError(f"This flow never ends: {chain}.", "Take one of those steps out.")
        file = load(path)
        if not file.definitions:
            raise EnforcerError(f"{shown(path)} defines no loop.", 'Add one that starts with `loop "NAME":`.')
        self.sources |= {path, Path(file.settings.project_path or path)}
        for definition in file.definitions:
            if definition.kind == "flow":
                self._add_flow(definition, (*callers, path), prefix, brief, follows)
            for name, loop in definition.units:
                if isinstance(loop, Loop):
                    folder = (path.parent / loop.target).resolve()
                    title = prefix + (name or one_line(loop.goal.value, 40))
                    self._add(
                        LoopTask(f"s{len(self.tasks) + 1}", title, loop, path, folder, (), brief, follows)
                    )

    def _add(self, task: LoopTask) -> None:
        if len(self.tasks) == _MOST_TASKS:
            raise EnforcerError(f"This flow runs over {_MOST_TASKS} loops.", "Split it into several runs.")
        self.tasks.append(task)

    def _add_flow(
        self,
        flow: LoopDefinition,
        callers: tuple[Path, ...],
        prefix: str,
        brief: str,
        follows: tuple[str, ...],
    ) -> None:
        path = callers[-1]
        results: dict[str, tuple[str, ...]] = {}
        for step in (unit.body for unit in flow.units if isinstance(unit.body, FlowStep)):
            if step.result_of and step.result_of not in results:
                raise EnforcerError(
                    f"{shown(path)}:{step.span[0] + 1}: no earlier step is named {step.result_of}.",
                    "A step is named after its file, without `.loop`.",
                )
            given = results[step.result_of] if step.result_of else follows
            first = len(self.tasks)
            for label, item in self._items(path, step):
                target = (path.parent / step.file.value).resolve()
                self._add_file(target, callers, f"{prefix}{label}: ", f"{brief}\n\n{item}".strip(), given)
            opening = self.tasks[first]
            self.tasks[first] = opening._replace(gates=(*(gate.value for gate in step.gates), *opening.gates))
            follows = results[step.name] = tuple(task.id for task in self.tasks[first:])

    def _items(self, path: Path, step: FlowStep) -> Iterator[tuple[str, str]]:
        if not step.each_in:
            yield step.name, ""
            return
        source = path.parent / step.each_in
        place = f"{shown(path)}:{step.span[0] + 1}"
        if not source.is_file():
            raise EnforcerError(
                f"{place}: {step.each_in} does not exist.",
                "The items are fixed when the run starts. If a step writes them, run that step on its own first.",
            )
        self.sources.add(source.resolve())
        items = _split(source)
        if not items:
            raise EnforcerError(
                f"{place}: {step.each_in} has no items.",
                "List them in YAML, or as `## ` sections of Markdown.",
            )
        for number, item in enumerate(items, 1):
            yield f"{step.name} {number}/{len(items)}", f"This loop is for this {step.name}:\n{item}"


def _split(source: Path) -> list[str]:
    """The `## ` sections of Markdown, or the entries of the first list in YAML, as they are written."""
    text = re.sub(r"\r\n?", "\n", read_text(source))
    if source.suffix.lower() == ".md":
        return [section.strip() for section in re.split(r"(?m)^(?=##\s)", text)[1:]]

    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise EnforcerError(f"{shown(source)} is not valid YAML: {error}", "Correct that line.") from error
    nodes = [value for _, value in root.value] if isinstance(root, yaml.MappingNode) else [root]
    entries: list[yaml.Node] = next((node.value for node in nodes if isinstance(node, yaml.SequenceNode)), [])
    pieces = (
        " " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index] for node in entries
    )
    return [dedent(piece).strip() for piece in pieces]


# What a loop file asks for and this runner cannot give. It is refused at the start, never skipped.


class Refusal(NamedTuple):
    path: str
    line: int
    reason: str


class Means(NamedTuple):
    """What this run can offer a loop: its folder, and whether a person is there."""

    root: Path
    has_person: bool


def refusals(tasks: Sequence[LoopTask], means: Means) -> list[Refusal]:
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


def idle_lines(tasks: Sequence[LoopTask]) -> list[str]:
    lines = (
        f"`{setting.line.text}` has no effect: {why}."
        for task in tasks
        for name, why in _IDLE.items()
        if (setting := task.loop.settings.values.get(name))
    )
    return list(dict.fromkeys(lines))


def _refusal(path: str, line: LoopLine, reason: str) -> Refusal:
    return Refusal(path, line.number, f"`{line.text}`: {reason}")


def _statements(task: LoopTask, means: Means) -> Iterator[tuple[LoopLine, str]]:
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


def _settings(task: LoopTask, means: Means, first: bool) -> Iterator[tuple[str, str]]:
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


def as_data(path: str, file: LoopFile) -> dict[str, Any]:
    loops, steps = [], []
    for definition in file.definitions:
        for name, body in definition.units:
            entry = {"id": name, "name": body.name, "line": body.span[0] + 1}
            if isinstance(body, Loop):
                pipeline = definition.name if definition.kind == "pipeline" else None
                loops.append(entry | {"pipeline": pipeline} | _loop(path, body))
            else:
                steps.append(entry | {"flow": definition.name} | _step(body))
    return {"schema_version": 1, "path": path, "loops": loops, "flow_steps": steps}


def _loop(path: str, loop: Loop) -> dict[str, Any]:
    steps, level, line = loop.cycle
    where = shown(loop.settings.project_path or path) if level == "project" else path
    limits = [rule.tries for rule in loop.transitions if rule.on == "tries" and rule.stops]
    return {
        "goal": loop.goal.value,
        "cycle": list(steps),
        "cycle_level": level,
        "cycle_set_at": {"path": where, "line": line.number} if line else None,
        "done_when": [predicate.text for predicate in loop.predicates],
        "gates": [gate.value for gate in loop.gates] + [f"ask me before {x}" for x in loop.listed("ask")],
        "also": loop.listed("also"),
        "tries": min(limits, default=None),
    }


def _step(step: FlowStep) -> dict[str, Any]:
    return {"run": step.file.value, "for_each_in": step.each_in, "gates": [gate.value for gate in step.gates]}


def as_lines(path: str, file: LoopFile) -> Iterator[str]:
    data = as_data(path, file)
    entries = sorted(data["loops"] + data["flow_steps"], key=lambda entry: entry["line"])
    if not entries:
        yield f"{path} defines no loop."
    for entry in entries:
        yield f"{path}:{entry['line']}: {entry['id'] or 'a loop without a name'}"
        yield from (f"  {label + ':':<11}{value}" for label, value in _rows(entry))


def _rows(entry: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if "run" in entry:
        each = f", for each item in {entry['for_each_in']}" if entry["for_each_in"] else ""
        yield "run", entry["run"] + each
    else:
        level = _LEVELS[entry["cycle_level"]].format(**entry["cycle_set_at"] or {})
        yield "goal", entry["goal"]
        yield "cycle", f"{', '.join(entry['cycle'])} ({level})"
        yield from (("done when", text) for text in entry["done_when"])
        yield from (("also", text) for text in entry["also"])
        if entry["tries"]:
            yield "tries", f"at most {entry['tries']}"
    yield from (("gate", text) for text in entry["gates"])
