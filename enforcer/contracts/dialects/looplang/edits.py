"""Moving statements from one version of a loop file into another."""

import re
from collections.abc import Sequence

from enforcer.contracts.dialects.looplang.model import FlowStep, Loop, LoopDefinition, LoopLine
from enforcer.contracts.dialects.looplang.parser import parse
from enforcer.core.documents.encoding import Decoded


class Draft:
    """A version of a file, and one unit in it. Any edit makes earlier `Line`s stale."""

    def __init__(self, source: Decoded, position: int) -> None:
        self._position, self._newline = position, source.newline
        self._lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", source.text)

    def __str__(self) -> str:
        return "".join(self._lines)

    @property
    def body(self) -> Loop | FlowStep:
        return parse(str(self)).units[self._position - 1].body

    @property
    def definition(self) -> LoopDefinition:
        """The loop, pipeline or flow that holds the unit."""
        return [one for one in self.definitions if one.line <= self.body.span[0] + 1][-1]

    @property
    def definitions(self) -> tuple[LoopDefinition, ...]:
        return parse(str(self)).definitions

    def copy(self, start: int, end: int) -> list[str]:
        """Those lines, without the margin of the first."""
        margin = len(self._margin(start))
        lines = [line.rstrip("\r\n") for line in self._lines[start:end]]
        return [line[min(margin, len(line) - len(line.lstrip())) :] for line in lines]

    def copy_of(self, line: LoopLine | None) -> list[str]:
        return self.copy(line.number - 1, line.last) if line else []

    def paste(self, start: int, end: int, lines: Sequence[str], margin_of: int | None = None) -> None:
        margin = self._margin(start if margin_of is None else margin_of)
        if start and not self._lines[start - 1].endswith(("\r", "\n")):
            self._lines[start - 1] += self._newline
        self._lines[start:end] = [(margin + line if line else "") + self._newline for line in lines]

    def replace(self, line: LoopLine, lines: Sequence[str]) -> None:
        self.paste(line.number - 1, line.last, lines)

    def insert_after(self, line: LoopLine, lines: Sequence[str]) -> None:
        self.paste(line.last, line.last, lines, margin_of=line.number - 1)

    def insert_setting(self, lines: Sequence[str]) -> None:
        """Just above the definition that holds the unit."""
        top = self.definition.line - 1
        self.paste(top, top, lines)

    def _margin(self, index: int) -> str:
        line = self._lines[index]
        return line[: len(line) - len(line.lstrip(" \t"))]
