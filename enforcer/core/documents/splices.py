"""Edits to JSON and YAML text that leave every other byte alone."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from enforcer.core.documents.document import Document, KeyPath, Span
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.patterns import regex
from enforcer.core.text import Splice

_LONGEST_MARGIN = 2000
_LINE_END = regex(r"\r\n|\r|\n")


def _margin(text: str, offset: int) -> str:
    """What stands on the line before the offset, or the end of that on a very long line."""
    before = text[max(offset - _LONGEST_MARGIN, 0) : offset]
    return before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]


@lru_cache(maxsize=2)
def _newline(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def _indent(document: Document, parent: KeyPath, offset: int) -> str:
    margin = _margin(document.text, offset)
    if document.is_flow(parent):
        return margin[: len(margin) - len(margin.lstrip())]
    return " " * len(margin)


class Fragment(NamedTuple):
    """A member or item to put into a document: its value, and its source text where that can be reused."""

    key: str | int
    value: Any
    origin: Document | None = None
    path: KeyPath = ()

    def render(self, target: Document, parent: KeyPath, indent: str) -> str:
        origin = self.origin
        span = origin.span(self.path) if origin else None
        same_style = (
            origin
            and type(origin) is type(target)
            and origin.is_flow(self.path[:-1]) == target.is_flow(parent)
        )
        if origin and span and same_style:
            old_indent = _indent(origin, self.path[:-1], span.start)
            first, *rest = _LINE_END.split(origin.text[span.start : span.end])
            moved = [indent + line.removeprefix(old_indent) if line.strip() else line for line in rest]
            return _newline(target.text).join([first, *moved])
        # JSON on one line is valid in both syntaxes.
        value = json.dumps(self.value, ensure_ascii=False)
        if isinstance(self.key, int):
            return value if target.is_flow(parent) else f"- {value}"
        plain = not isinstance(target, JsonDocument) and self.key.isidentifier()
        if plain and self.origin is None and isinstance(self.value, str) and self.value.isalpha():
            value = self.value
        return f"{self.key if plain else json.dumps(self.key, ensure_ascii=False)}: {value}"


def replace(document: Document, parent: KeyPath, span: Span, fragment: Fragment) -> Splice[str]:
    return Splice(
        span.start, span.end, fragment.render(document, parent, _indent(document, parent, span.start))
    )


def insert(document: Document, parent: KeyPath, after: Span | None, fragment: Fragment) -> Splice[str]:
    """Put a fragment after one of the parent's children, or first. The parent must have a child."""
    text = document.text
    neighbour = after or document.children(parent)[0]
    indent = _indent(document, parent, neighbour.start)
    rendered = fragment.render(document, parent, indent)
    gap = _newline(text) + indent
    if document.is_stream and not parent:
        gap = f"{_newline(text)}---{_newline(text)}"
    if document.is_flow(parent):
        gap = "," + (" " if _margin(text, neighbour.start).strip() else gap)
    elif after:
        line_end = _LINE_END.search(text, after.end)
        offset = line_end.start() if line_end else len(text)
        return Splice(offset, offset, gap + rendered)
    if after:
        return Splice(after.end, after.end, gap + rendered)
    return Splice(neighbour.start, neighbour.start, rendered + gap)


def remove(document: Document, parent: KeyPath, span: Span) -> Splice[str]:
    """Take out one of several children."""
    children = document.children(parent)
    index = children.index(span)
    if index == 0:
        return Splice(span.start, children[1].start if len(children) > 1 else span.end, "")
    if document.is_flow(parent):
        return Splice(children[index - 1].end, span.end, "")
    line_start = span.start - len(_margin(document.text, span.start))
    return Splice(line_start - len(_newline(document.text)), span.end, "")


def set_scalar(document: Document, parent: KeyPath, key: str, value: str | int | bool) -> Splice[str]:
    span = document.span((*parent, key))
    if span is None:
        return insert(document, parent, document.children(parent)[-1], Fragment(key, value))
    old = document.text[span.value_start : span.end]
    text = json.dumps(value)
    if isinstance(value, str) and not isinstance(document, JsonDocument) and not old.startswith('"'):
        text = f"'{value}'" if old.startswith("'") else value
    return Splice(span.value_start, span.end, text if old else f" {text}")
