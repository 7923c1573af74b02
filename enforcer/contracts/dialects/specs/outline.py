"""A Markdown file as headings, list items, paragraphs and rows, read line by line as the spec tools do.

CommonMark would take a task that is indented too far for code, and costs ten times as much.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from enforcer.contracts.dialects.markdown.blocks import TOO_DEEP, split_lines
from enforcer.contracts.dialects.specs import marks
from enforcer.contracts.dialects.specs.marks import Unmarked
from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex

_QUOTE = regex(r"[ \t]{0,12}(?:>[ ]?)+")
_FENCE = regex(r"(`{3,})[^`]*$|(~{3,})")
_HEADING = regex(r"(#{1,6})\s+(.*)")
_ITEM = regex(r"(?:[-*+]|(\d{1,9})[.)])(?:\s+|(?=\[.?\]))|(\d{1,9})[．、]\s*")
# Pasted from a word processor.
_PASTED_ITEM = regex(r"[•●◦▪]\s*|[a-z][.)]\s+")
_RULE = regex(r"[-*_= ]{3,}$|\|[-:| ]+$")
_CODE_OR_COMMENT = regex(r"(`[^`]*`)|<!--(?:(?!<!--).)*?-->")
# People stack these without a blank line between them: "**FR-2**: ...", "2.3 WHEN ...", "**Label**: ...".
_FRESH_START = regex(
    r"\*\*(?![:：])[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|\**[A-Z]{2,5}-\d+\**[:：]|\d+\.\d+\.? [A-Z]{2}"
)
_TICK = regex(r"\[([ xX])\](?![(\[])\s*")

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
    # What was taken out of its text, in an outline that sets statuses apart.
    box: str | None = None
    ticks: list[int] = field(default_factory=list)  # the lines whose status says that it passes
    notes: tuple[str, ...] = ()
    is_altered: bool = False

    def take(self, line: Unmarked, number: int) -> None:
        self.text = f"{self.text} {line.text}" if self.text else line.text
        if line.statuses or line.notes:
            self.ticks += [number] if any(map(marks.is_a_pass, line.statuses)) else []
            self.notes, self.is_altered = line.notes, True

    @property
    def until(self) -> int:
        return self.inside[-1].end if self.inside else self.end

    @property
    def cells(self) -> list[str]:
        return self.text.split(" | ")


class _Outliner:
    def __init__(self, sets_apart: bool) -> None:
        self._sets_apart = sets_apart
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
            self._add("code", number, indent, is_quoted)
        elif heading := _HEADING.match(text):
            level = len(heading[1])
            self._headings = tuple(outer for outer in self._headings if outer.depth < level)
            self._items.clear()
            node, title = self._add("heading", number, level, False), heading[2].rstrip("# ")
            node.take(marks.of_a_heading(title) if self._sets_apart else Unmarked(title), number)
            self._headings += (node,)
        elif self._sets_apart and self._headings and (status := marks.status_line(text.lstrip("- "))):
            owner = self._items[-1] if self._items and indent > self._items[-1].depth else self._headings[-1]
            owner.ticks += [number] if marks.is_a_pass(status) else []
            owner.is_altered = True
        elif item := _ITEM.match(text):
            node = self._add("item", number, indent, is_quoted)
            node.number = int(item[1] or item[2]) if item[1] or item[2] else None
            self._items.append(node)
            self._read_item(node, text[item.end() :])
        elif self._sets_apart and (item := _PASTED_ITEM.match(text)):
            node = self._add("item", number, indent, is_quoted)
            node.is_altered = True
            self._items.append(node)
            self._read_item(node, text[item.end() :])
        elif text.startswith("|"):
            cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", text.strip("|"))]
            row = marks.of_a_row(cells) if self._sets_apart else Unmarked(" | ".join(cells))
            self._add("row", number, indent, is_quoted).take(row, number)
        else:
            line = marks.of_a_line(text) if self._sets_apart else Unmarked(text)
            if not (last and _continues(last, line.text, number, indent, is_quoted)):
                last = self._add("paragraph", number, indent, is_quoted)
            last.take(line, number)
            last.end = number + 1
            if self._sets_apart and (tight := marks.with_a_tight_id(last.text)) != last.text:
                last.text, last.is_altered = tight, True

    def _read_item(self, node: Node, text: str) -> None:
        if not self._sets_apart:
            node.text = text
            return
        if box := _TICK.match(text):
            node.box, text = box[1], text[box.end() :]
        node.take(marks.of_an_item(text, node.number is not None, node.parent is not None), node.start)
        if (tight := marks.with_a_tight_id(node.text)) != node.text:
            node.text, node.is_altered = tight, True

    def _add(self, kind: Kind, number: int, depth: int, is_quoted: bool) -> Node:
        # A quotation after an item is a remark on it, however it is indented.
        while self._items and self._items[-1].depth + 1 >= depth and not (is_quoted and kind == "paragraph"):
            self._items.pop()
        if kind == "item" and len(self._items) >= limits.NESTING:
            raise DocumentError(TOO_DEEP, number + 1, 1)
        parent = self._items[-1] if self._items else None
        node = Node(kind, "", number, number + 1, depth, self._headings, parent, is_quoted=is_quoted)
        for outer in (*self._headings, *self._items):
            outer.inside.append(node)
        self.nodes.append(node)
        return node


def _continues(last: Node, text: str, number: int, indent: int, is_quoted: bool) -> bool:
    if last.kind not in ("item", "paragraph") or last.is_quoted != is_quoted:
        return False
    if text[:3].rstrip(":： ") == "**" and len(last.text) < 100 and last.text.count("**") == 1:
        return True
    is_unfinished = indent > last.depth or last.text in ("", "**")
    return last.end == number and (is_unfinished or not _FRESH_START.match(text))


def outline(text: str, statuses_apart: bool = False) -> list[Node]:
    """In the order of the file. Comments are left out, and a fenced block is one node."""
    outliner = _Outliner(statuses_apart)
    for number, line in enumerate(split_lines(text.replace("\xa0", " "))):
        outliner.feed(number, line)
    return outliner.nodes
