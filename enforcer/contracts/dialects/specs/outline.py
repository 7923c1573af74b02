"""A Markdown file as headings, list items, paragraphs and rows, read line by line as the spec tools do.

CommonMark would take a task that is indented too far for code, and costs ten times as much.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from enforcer.contracts.dialects.markdown.blocks import split_lines
from enforcer.core.patterns import regex

_QUOTE = regex(r"[ \t]{0,12}(?:>[ ]?)+")
_FENCE = regex(r"(`{3,})[^`]*$|(~{3,})")
_HEADING = regex(r"(#{1,6})\s+(.*)")
_ITEM = regex(r"(?:[-*+]|(\d{1,9})[.)])(?:\s+|(?=\[.?\]))|(\d{1,9})[．、]\s*")
_RULE = regex(r"[-*_= ]{3,}$|\|[-:| ]+$")
_CODE_OR_COMMENT = regex(r"(`[^`]*`)|<!--(?:(?!<!--).)*?-->")
# People stack these without a blank line between them: "**FR-2**: ...", "2.3 WHEN ...", "**Label**: ...".
_FRESH_START = regex(r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|\**[A-Z]{2,5}-\d+\**[:：]|\d+\.\d+\.? [A-Z]{2}")

Kind = Literal["heading", "item", "paragraph", "row", "code"]


@dataclass(eq=False)
class Node:
    """Lines count from 0. `end` is after its own last line, `until` after that of whatever is under it."""

    kind: Kind
    text: str
    start: int
    end: int
    # A heading's level, or else the indent.
    depth: int
    # Those that it is under, outermost first.
    headings: tuple["Node", ...]
    parent: "Node | None" = None
    number: int | None = None
    is_quoted: bool = False
    # Everything under it, at any depth.
    inside: list["Node"] = field(default_factory=list)

    @property
    def until(self) -> int:
        return self.inside[-1].end if self.inside else self.end

    @property
    def cells(self) -> list[str]:
        return self.text.split(" | ")


class _Outliner:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._headings: tuple[Node, ...] = ()
        self._items: list[Node] = []
        self._fence = ""
        self._in_comment = False

    def feed(self, number: int, line: str) -> None:
        if self._in_comment:
            _, closed, line = line.partition("-->")
            self._in_comment = not closed
        if quote := _QUOTE.match(line):
            line = line[quote.end() :]
        text = line.strip()
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        if self._fence:
            if text.startswith(self._fence) and not text.strip(self._fence[0]):
                self._fence = ""
            else:
                self.nodes[-1].text += f" {text}"
            self.nodes[-1].end = number + 1
            return
        if "<!--" in text:
            text = _CODE_OR_COMMENT.sub(lambda found: found[1] or "", text).strip()
            self._in_comment = text.startswith("<!--")
        if text and not self._in_comment and not _RULE.match(text):
            self._read(number, text, indent, bool(quote))

    def _read(self, number: int, text: str, indent: int, is_quoted: bool) -> None:
        last = self.nodes[-1] if self.nodes else None
        if fence := _FENCE.match(text):
            self._fence = fence[1] or fence[2]
            self._add("code", "", number, indent, is_quoted)
        elif heading := _HEADING.match(text):
            level = len(heading[1])
            self._headings = tuple(outer for outer in self._headings if outer.depth < level)
            self._items.clear()
            self._headings += (self._add("heading", heading[2].rstrip("# "), number, level, False),)
        elif item := _ITEM.match(text):
            node = self._add("item", text[item.end() :], number, indent, is_quoted)
            node.number = int(item[1] or item[2]) if item[1] or item[2] else None
            self._items.append(node)
        elif text.startswith("|"):
            cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", text.strip("|")))
            self._add("row", " | ".join(cells), number, indent, is_quoted)
        elif (
            last
            and (last.end, last.is_quoted) == (number, is_quoted)
            and last.kind in ("item", "paragraph")
            and (indent > last.depth or not _FRESH_START.match(text))
        ):
            last.text, last.end = f"{last.text} {text}", number + 1
        else:
            self._add("paragraph", text, number, indent, is_quoted)

    def _add(self, kind: Kind, text: str, number: int, depth: int, is_quoted: bool) -> Node:
        # A quotation after an item is a remark on it, however it is indented.
        while self._items and self._items[-1].depth + 1 >= depth and not (is_quoted and kind == "paragraph"):
            self._items.pop()
        del self._items[20:]
        parent = self._items[-1] if self._items else None
        node = Node(kind, text, number, number + 1, depth, self._headings, parent, is_quoted=is_quoted)
        for outer in (*self._headings, *self._items):
            outer.inside.append(node)
        self.nodes.append(node)
        return node


def outline(text: str) -> list[Node]:
    """In the order of the file. Comments are left out, and a fenced block is one node."""
    outliner = _Outliner()
    for number, line in enumerate(split_lines(text.replace("\xa0", " "))):
        outliner.feed(number, line)
    return outliner.nodes
