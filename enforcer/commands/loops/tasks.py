"""A loop file as a flat list of work: pipelines and flows are unrolled before anything runs."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import yaml

from enforcer.commands.loops.files import load, read_text, shown
from enforcer.contracts.dialects.looplang.model import Definition, FlowStep, Loop
from enforcer.core.errors import EnforcerError
from enforcer.core.text import one_line

_MOST_TASKS = 10_000
_DEEPEST_FLOW = 50


class Task(NamedTuple):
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
        self.tasks: list[Task] = []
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
                    self._add(Task(f"s{len(self.tasks) + 1}", title, loop, path, folder, (), brief, follows))

    def _add(self, task: Task) -> None:
        if len(self.tasks) == _MOST_TASKS:
            raise EnforcerError(f"This flow runs over {_MOST_TASKS} loops.", "Split it into several runs.")
        self.tasks.append(task)

    def _add_flow(
        self, flow: Definition, callers: tuple[Path, ...], prefix: str, brief: str, follows: tuple[str, ...]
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
