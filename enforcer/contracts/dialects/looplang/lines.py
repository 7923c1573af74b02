"""Text to statements: comments, indentation and blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex

_LINE_END = regex(r"\r\n|\r|\n")
_BEFORE_COMMENT = regex(r'(?:[^"#]+|"[^"]*"?)*+')
_SEPARATOR = regex(r'"[^"]*"|(,|\bthen\b)', re.IGNORECASE)


class Line(NamedTuple):
    """A statement without its comment. `number` and `last` count from 1, and differ if it is wrapped."""

    number: int
    last: int
    indent: int
    text: str

    def match(self, pattern: str) -> re.Match[str] | None:
        return match(pattern, self.text)


class Block(NamedTuple):
    header: Line
    body: Sequence[Line]

    @property
    def span(self) -> tuple[int, int]:
        """Its first line and the one after its last, from 0."""
        return self.header.number - 1, (self.body[-1] if self.body else self.header).last


class LoopError(DocumentError):
    def __init__(self, problem: str, line: Line, fix: str) -> None:
        super().__init__(problem, line.number, line.indent + 1)
        self.fix = fix


def match(pattern: str, text: str) -> re.Match[str] | None:
    """Match the whole text, in any letter case. A space in the pattern stands for any run of blanks."""
    return re.fullmatch(pattern.replace(" ", r"\s++"), text, re.IGNORECASE | re.DOTALL)


def read_lines(text: str) -> list[Line]:
    lines = []
    for number, raw in enumerate(_LINE_END.split(text), 1):
        found = _BEFORE_COMMENT.match(raw)
        if code := found[0].rstrip() if found else "":
            lines.append(Line(number, number, len(code) - len(code.lstrip()), code.lstrip()))
    return lines


def block_at(lines: Sequence[Line], start: int) -> Block:
    end = start + 1
    while end < len(lines) and lines[end].indent > lines[start].indent:
        end += 1
    return Block(lines[start], lines[start + 1 : end])


def blocks(lines: Sequence[Line]) -> Iterator[Block]:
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
