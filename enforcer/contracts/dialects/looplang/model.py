"""What a loop file says: its lines as statements, and its loops with every default resolved."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex

_LINE_END = regex(r"\r\n|\r|\n")
_BEFORE_COMMENT = regex(r'(?:[^"#]+|"[^"]*"?)*+')
_SEPARATOR = regex(r'"[^"]*"|(,|\bthen\b)', re.IGNORECASE)

STEPS = ("plan", "act", "observe")
PLAN_GATE = "a human approves the plan first"
REVIEW_GATE = "a human reviews before stopping"
ENTRY_GATE = "a human approves before "


class LoopLine(NamedTuple):
    """A statement without its comment. `number` and `last` count from 1, and differ if it is wrapped."""

    number: int
    last: int
    indent: int
    text: str

    def match(self, pattern: str) -> re.Match[str] | None:
        return match(pattern, self.text)


class StatementBlock(NamedTuple):
    header: LoopLine
    body: Sequence[LoopLine]

    @property
    def span(self) -> tuple[int, int]:
        """Its first line and the one after its last, from 0."""
        return self.header.number - 1, (self.body[-1] if self.body else self.header).last


class LoopError(DocumentError):
    def __init__(self, problem: str, line: LoopLine, fix: str) -> None:
        super().__init__(problem, line.number, line.indent + 1)
        self.fix = fix


def match(pattern: str, text: str) -> re.Match[str] | None:
    """Match the whole text, in any letter case. A space in the pattern stands for any run of blanks."""
    return re.fullmatch(pattern.replace(" ", r"\s++"), text, re.IGNORECASE | re.DOTALL)


def read_lines(text: str) -> list[LoopLine]:
    lines = []
    for number, raw in enumerate(_LINE_END.split(text), 1):
        found = _BEFORE_COMMENT.match(raw)
        if code := found[0].rstrip() if found else "":
            lines.append(LoopLine(number, number, len(code) - len(code.lstrip()), code.lstrip()))
    return lines


def block_at(lines: Sequence[LoopLine], start: int) -> StatementBlock:
    end = start + 1
    while end < len(lines) and lines[end].indent > lines[start].indent:
        end += 1
    return StatementBlock(lines[start], lines[start + 1 : end])


def blocks(lines: Sequence[LoopLine]) -> Iterator[StatementBlock]:
    position = 0
    while position < len(lines):
        block = block_at(lines, position)
        position += 1 + len(block.body)
        yield block


def sequence(text: str) -> list[str]:
    """Split at commas and "then", except inside quotes."""
    cuts = [found.span() for found in _SEPARATOR.finditer(text) if found[1]]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [part for start, end in zip(starts, ends, strict=True) if (part := text[start:end].strip())]


def items(text: str) -> tuple[str, ...]:
    """The items of "a, b, and c"."""
    return tuple(item for part in text.split(",") if (item := re.sub(r"(?i)^and\s+", "", part.strip())))


class Cycle(NamedTuple):
    steps: tuple[str, ...] = STEPS
    level: Literal["default", "project", "file", "loop"] = "default"
    line: LoopLine | None = None


class Predicate(NamedTuple):
    kind: Literal["passes", "finds nothing", "test", "human", "skill"]
    subject: str  # the command, the test, what a person confirms, or the skill
    text: str  # one spelling for every way of writing it
    line: LoopLine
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
    line: LoopLine | None = None

    @property
    def stops(self) -> bool:
        return any(action.verb == "stop" for action in self.actions)


class Phrase(NamedTuple):
    """What a line says, in a canonical spelling."""

    value: str
    line: LoopLine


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


class LoopDefinition(NamedTuple):
    kind: str  # loop, pipeline or flow
    name: str | None
    line: int
    units: tuple[Unit, ...]


class LoopFile(NamedTuple):
    definitions: tuple[LoopDefinition, ...]
    settings: Settings  # as they stand at the end of the file

    @property
    def units(self) -> list[Unit]:
        return [unit for definition in self.definitions for unit in definition.units]
