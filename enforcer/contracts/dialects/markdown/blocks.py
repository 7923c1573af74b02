"""The parts of a Markdown file that can hold criteria: front matter, list items and table rows.

Whatever markdown-it takes for a comment, a code block or raw HTML holds none.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from enforcer.contracts.dialects.structured.vocabulary import canonical, puts_away
from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_FRONT_MATTER = regex(
    r"(?:\s*<!--.*?-->)?\s*^---[ \t]*\n(?=[\w#\"'])(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_FIELD = regex(r"^[\"']?(\w[\w -]*+)[\"']?[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
TOO_DEEP = f"lists or quotations are nested more than {limits.NESTING} deep"
_CONTAINERS = ("bullet_list_open", "ordered_list_open", "blockquote_open")
_PLAIN_START = regex(r"\[[ xX]\] |\*{0,2}[A-Za-z]")
_BULLET = regex(r"[-*+] ")
_HTML_TITLE = regex(r"<(?:h[1-6]|summary)\b[^<>]*>(?:<\w+>)*([^<]*)", re.IGNORECASE)
_HTML_TAG = regex(r"<(/?)([a-z]+)\b([^<>]*)>", re.IGNORECASE)
_HIDING = regex(r"(?<![\w-])hidden\b|display *: *none|line-through", re.IGNORECASE)
# Twice in front matter, one of these could show a reader the old value and an agent the new.
_LOCKED_FIELDS = ("request", "principalstatedgoal", "draft")


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one, as in Markdown."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


@dataclass
class Block:
    """A list item's first paragraph, a table row, or a loose paragraph. Lines count from 0."""

    text: str
    start: int
    end: int
    headings: tuple[str, ...]
    is_item: bool = False
    parent: "Block | None" = None
    # A heading, a label, a parent item or an HTML element around it takes it out of the work.
    put_away: bool = False
    # A row's cells, by the column's name in lower case.
    cells: dict[str, str] = field(default_factory=dict)

    def is_under(self, section: re.Pattern[str]) -> bool:
        return any(section.search(title) for title in self.headings)


@dataclass
class Page:
    # Front matter by canonical key: the raw value, and its first and after-last line.
    fields: dict[str, tuple[str, int, int]]
    blocks: list[Block]
    # The fenced blocks that may be YAML.
    fences: list[Block]

    def value(self, name: str) -> str | None:
        """One front matter value, parsed alone because the whole is often not valid YAML."""
        if name not in self.fields:
            return None
        raw = self.fields[name][0].strip()
        return yaml_value(re.sub(r"\s#.*", "", raw).strip() if name == "draft" else raw)


def yaml_value(raw: str) -> str:
    """One YAML scalar without its quotes or its block marker. Anything else stays as it is."""
    if not raw.startswith(("'", '"', "|", ">")):
        return raw
    from enforcer.core.documents.yaml_document import YamlDocument

    try:
        return str(YamlDocument(f"value: {raw}").data["value"])
    except DocumentError:
        return raw


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A list and its item are a level each. Past its limit, markdown-it passes over the rest in silence.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING + 1})
    parser.block.ruler.before("table", "one_line_item", _one_line_item)
    return parser.enable("table").disable(["inline", "text_join"])


def _one_line_item(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """A shortcut for the commonest line, on which markdown-it would try twenty rules to find a paragraph."""
    is_before_a_sibling = line + 1 < end and 0 <= state.sCount[line + 1] == state.listIndent < state.blkIndent
    if not is_before_a_sibling or state.sCount[line] != state.blkIndent:
        return False
    start, next_start = (state.bMarks[at] + state.tShift[at] for at in (line, line + 1))
    if not (_PLAIN_START.match(state.src, start) and _BULLET.match(state.src, next_start)):
        return False
    state.line = line + 1
    state.push("paragraph_open", "p", 1).map = [line, line + 1]
    state.push("inline", "", 0).content = state.src[start : state.eMarks[line]].rstrip(" \t")
    state.push("paragraph_close", "p", -1)
    return True


def parse_page(text: str) -> Page:
    text = re.sub(r"\r\n?", "\n", text)
    fields = {}
    # A list of criteria between two horizontal rules is not front matter.
    if (matter := _FRONT_MATTER.match(text)) and not re.search(r"^- \[.\] ", matter[1], re.MULTILINE):
        for entry in _FIELD.finditer(matter[1]):
            start = text.count("\n", 0, matter.start(1) + entry.start())
            if canonical(entry[1]) in _LOCKED_FIELDS and canonical(entry[1]) in fields:
                raise DocumentError(
                    f'"{entry[1].strip()}" is given twice, so one value hides the other', start + 1, 1
                )
            fields[canonical(entry[1])] = (entry[2], start, start + entry[0].rstrip().count("\n") + 1)
        text = "\n" * matter[0].count("\n") + text[matter.end() :]
    collector = _Collector()
    return Page(fields, collector.collect(_parser().parse(text.replace("\xa0", " "))), collector.fences)


def _is_label(text: str) -> bool:
    """Whether the text only names a group, unlike a task ("[ ] Backlog") or a sentence ("Dropped to 3 ms.")."""
    return len(text) < 80 and not text.startswith("[") and not text.endswith(".") and puts_away(text)


class _DroppedSections:
    """Tracks the headings and labels, such as "Dropped", that take the lines below them out of the work."""

    def __init__(self) -> None:
        self._headings: dict[str, bool] = {}
        self._label = False
        self._elements: list[tuple[str, bool]] = []

    @property
    def put_away(self) -> bool:
        return self._label or any(self._headings.values()) or bool(self._elements and self._elements[-1][1])

    def heading(self, tag: str, title: str) -> None:
        # The page's own title may well be "Backlog".
        is_page_title = tag == "h1" and not self._headings
        self._headings = {outer: away for outer, away in self._headings.items() if outer < tag}
        self._headings[tag] = puts_away(title) and not is_page_title
        self._label = False

    def paragraph(self, text: str) -> None:
        """A line such as "**Dropped:**" heads the list that follows it."""
        self._label = _is_label(text)

    def html(self, source: str) -> None:
        if source.lstrip().startswith("<!--"):
            return
        for closing, name, attributes in _HTML_TAG.findall(source.lower()):
            if closing and self._elements and self._elements[-1][0] == name:
                self._elements.pop()
                self._label = False
            elif not closing and name in ("del", "s", "strike", "template", "div", "details", "section"):
                hides = name in ("del", "s", "strike", "template") or _HIDING.search(attributes)
                self._elements.append((name, bool(hides or (self._elements and self._elements[-1][1]))))
        for title in _HTML_TITLE.findall(source):
            self.paragraph(title)


class _Collector:
    def __init__(self) -> None:
        self.dropped_sections = _DroppedSections()
        self.blocks: list[Block] = []
        self.fences: list[Block] = []
        self.headings: dict[str, str] = {}
        self.items: list[Block] = []
        self.columns: list[str] = []

    def collect(self, tokens: list["Token"]) -> list[Block]:
        for index, token in enumerate(tokens):
            start, end = token.map or (0, 0)
            if token.type in _CONTAINERS and token.level - len(self.items) >= limits.NESTING:
                raise DocumentError(TOO_DEEP, start + 1, 1)
            if token.type == "heading_open":
                self.headings = {tag: title for tag, title in self.headings.items() if tag < token.tag}
                self.headings[token.tag] = tokens[index + 1].content.strip("*_ ").lower()
                self.dropped_sections.heading(token.tag, self.headings[token.tag])
            elif token.type == "html_block":
                self.dropped_sections.html(token.content)
            elif token.type == "list_item_open":
                self.items.append(self._add("", start, end))
                self.items[-1].is_item = True
            elif token.type == "list_item_close":
                self.items.pop()
            elif token.type == "paragraph_open" and tokens[index - 1].type == "list_item_open":
                self.items[-1].text = tokens[index + 1].content
            elif token.type == "paragraph_open":
                if not self.items:
                    self.dropped_sections.paragraph(tokens[index + 1].content)
                self._add(tokens[index + 1].content, start, end)
            elif token.type == "fence" and token.info.strip().lower() in ("yaml", "yml", ""):
                self.fences.append(Block(token.content, start, end, tuple(self.headings.values())))
            elif token.type == "tr_open":
                self._row(tokens, index, start, end)
        return self.blocks

    def _add(self, text: str, start: int, end: int) -> Block:
        parent = self.items[-1] if self.items else None
        # "- Dropped:" with criteria under it.
        under_label = parent and (parent.put_away or _is_label(parent.text))
        put_away = self.dropped_sections.put_away or bool(under_label)
        self.blocks.append(
            Block(text, start, end, tuple(self.headings.values()), parent=parent, put_away=put_away)
        )
        return self.blocks[-1]

    def _row(self, tokens: list["Token"], index: int, start: int, end: int) -> None:
        cells = []
        for position in range(index, len(tokens)):
            if tokens[position].type == "tr_close":
                break
            if tokens[position].type == "inline":
                cells.append(tokens[position].content)
        if tokens[index - 1].type == "thead_open":
            self.columns = [
                cell.strip("*_ ").lower() or f"column {number}" for number, cell in enumerate(cells)
            ]
        else:
            self._add(cells[0], start, end).cells = dict(zip(self.columns, cells, strict=False))
