"""What a loop file says, with every default resolved."""

import posixpath
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from enforcer.contracts.dialects.looplang.lines import Line

STEPS = ("plan", "act", "observe")
PLAN_GATE = "a human approves the plan first"
REVIEW_GATE = "a human reviews before stopping"
ENTRY_GATE = "a human approves before "


class Cycle(NamedTuple):
    steps: tuple[str, ...] = STEPS
    level: Literal["default", "project", "file", "loop"] = "default"
    line: Line | None = None


class Predicate(NamedTuple):
    kind: Literal["passes", "finds nothing", "test", "human", "skill"]
    subject: str  # the command, the test, what a person confirms, or the skill
    text: str  # one spelling for every way of writing it
    line: Line
    times: int = 1


class Hook(NamedTuple):
    point: str
    predicate: Predicate


class Action(NamedTuple):
    verb: Literal["stop", "reflect", "plan", "act", "observe", "ask"]
    detail: str = ""  # the warning of a stop, or the focus of a reflection


class Transition(NamedTuple):
    on: Literal["pass", "fail", "blocked", "tries"]
    actions: tuple[Action, ...]
    tries: int = 0
    line: Line | None = None

    @property
    def stops(self) -> bool:
        return any(action.verb == "stop" for action in self.actions)


class Phrase(NamedTuple):
    """What a line says, in a canonical spelling."""

    value: str
    line: Line


class Settings(NamedTuple):
    """What a loop inherits. `values` has names such as "target", "git commit" and "model fast"."""

    cycle: Cycle
    values: dict[str, Phrase]
    # Lines that came from here are in another file.
    project_path: str | None = None
    project_names: frozenset[str] = frozenset()

    def get(self, name: str, default: str = "") -> str:
        return self.values[name].value if name in self.values else default

    def overridden(self, values: dict[str, Phrase]) -> "Settings":
        return self._replace(values=self.values | values, project_names=self.project_names - values.keys())


@dataclass
class Loop:
    """A `loop` or a `stage`."""

    name: str | None
    span: tuple[int, int]
    settings: Settings
    goal: Phrase
    predicates: list[Predicate] = field(default_factory=list)
    gates: list[Phrase] = field(default_factory=list)
    hooks: list[Hook] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    # By "look at", "examples", "knowledge", "also", "skills", "tools", "allow" and "ask".
    lists: dict[str, list[Phrase]] = field(default_factory=dict)
    parallel: bool = False

    @property
    def cycle(self) -> Cycle:
        return self.settings.cycle

    @property
    def target(self) -> str:
        """Its working folder, from the folder of its file."""
        return posixpath.normpath(self.settings.get("target", "."))

    def listed(self, name: str) -> list[str]:
        return [item.value for item in self.lists.get(name, ())]

    def has_gate(self, text: str) -> bool:
        return any(gate.value == text for gate in self.gates)


class FlowStep(NamedTuple):
    name: str
    span: tuple[int, int]
    file: Phrase
    gates: list[Phrase]
    result_of: str | None = None
    each_in: str | None = None

    @property
    def goal(self) -> Phrase:
        each = f' for each item in "{self.each_in}"' if self.each_in else ""
        return Phrase(f'run "{self.file.value}"{each}', self.file.line)


class Unit(NamedTuple):
    """A loop, stage or flow step, under a name that no other in its file has."""

    id: str | None
    body: Loop | FlowStep


class Definition(NamedTuple):
    kind: str  # loop, pipeline or flow
    name: str | None
    line: int
    units: tuple[Unit, ...]


class LoopFile(NamedTuple):
    definitions: tuple[Definition, ...]
    settings: Settings  # as they stand at the end of the file

    @property
    def units(self) -> list[Unit]:
        return [unit for definition in self.definitions for unit in definition.units]
