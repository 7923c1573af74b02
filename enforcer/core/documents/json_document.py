"""JSON, with comments and trailing commas allowed and duplicate keys refused.

The standard library's scanner does the parsing. This walks one level at a time around it, to learn
where each value is.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from enforcer.core import limits
from enforcer.core.documents.document import Document, KeyPath, Span
from enforcer.core.documents.encoding import ODD_SPACE_PROBLEM, ODD_SPACES, error_at
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.patterns import regex

_SPACE = regex(r"[ \t\r\n]*")
_SEPARATOR = regex(r"[ \t\r\n]*(,?)[ \t\r\n]*")
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENTS = regex(rf"({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMAS = regex(rf"({_STRING})|,(?=\s*+[\]}}])")
TOO_DEEP = f"values are nested more than {limits.NESTING} deep"


def is_deeper(value: Any, levels: int) -> bool:
    """Whether it has more levels of lists and mappings than that. What YAML aliases share is visited once a level."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(levels):
        members = (member for each in level for member in (each.values() if isinstance(each, dict) else each))
        level = list({id(member): member for member in members if isinstance(member, dict | list)}.values())
        if not level:
            return False
    return True


class _DuplicateKeyError(Exception):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise _DuplicateKeyError
    return members


_decode: Callable[[str, int], tuple[Any, int]] = json.JSONDecoder(object_pairs_hook=_unique).raw_decode


def _blank(match: re.Match[str]) -> str:
    return match[1] or " " * len(match[0])


def _skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


class JsonDocument(Document):
    def __init__(self, text: str) -> None:
        self.text = self._plain = text
        self._children: dict[KeyPath, list[Span]] = {}
        try:
            self._load()
        except DocumentError:
            # Blanking keeps every offset, so spans and errors still point into the real text.
            self._plain = _TRAILING_COMMAS.sub(_blank, _COMMENTS.sub(_blank, text.replace("\t", " ")))
            self._load()

    def _load(self) -> None:
        start = _skip_space(self._plain, 0)
        if start == len(self._plain):
            raise ContentLostError("the file is empty")
        try:
            self.data, end = self._read(start, (), eager=True)
        except json.JSONDecodeError as error:
            raise self._syntax_error(
                error.pos, error.msg.removesuffix(" at").removesuffix(" starting")
            ) from error
        except RecursionError as error:
            raise error_at(self.text, start, TOO_DEEP) from error
        except ValueError as error:
            raise error_at(self.text, start, "a number has thousands of digits") from error
        if (rest := _skip_space(self._plain, end)) < len(self._plain):
            raise self._syntax_error(rest, "there is more text after the end of the JSON")
        self.root = Span("", start, start, end)

    def _syntax_error(self, offset: int, problem: str) -> DocumentError:
        if offset >= len(self._plain.rstrip()) or problem == "Unterminated string":
            place = error_at(self.text, offset, "")
            return ContentLostError("the file ends too early; it looks truncated", place.line, place.column)
        if self._plain.startswith(("<<<<<<<", "=======", ">>>>>>>"), offset):
            problem = "a merge conflict marker is still in the file"
        elif re.match(f"[{ODD_SPACES}]", self._plain[offset]):
            problem = ODD_SPACE_PROBLEM
        elif self._plain[offset] in "“”'":
            problem = f'JSON needs plain " quotes, not {self._plain[offset]}'
        return error_at(
            self.text, offset, problem[0].lower() + problem[1:] if problem[1].islower() else problem
        )

    def _read(self, offset: int, path: KeyPath, eager: bool) -> tuple[Any, int]:
        if eager and self._plain.startswith(("[", "{"), offset):
            return self._walk(offset, path)
        try:
            value, end = _decode(self._plain, offset)
        except _DuplicateKeyError:
            return self._walk(offset, path)
        # These values are a list's entries. Counting their brackets spares nearly all of them a walk.
        if end - offset > 2 * limits.NESTING:
            brackets = self._plain.count("[", offset, end) + self._plain.count("{", offset, end)
            if brackets > limits.NESTING and is_deeper(value, limits.NESTING + 1):
                raise error_at(self.text, offset, TOO_DEEP)
        return value, end

    def _walk(self, offset: int, path: KeyPath) -> tuple[Any, int]:
        text = self._plain
        spans: list[Span] = []
        is_object = text[offset] == "{"
        closer = "}" if is_object else "]"
        # Almost every list has its entries right under a top-level key, so those spans are taken on the way.
        eager = is_object and not path
        values: dict[str | int, Any] = {}
        offset = _skip_space(text, offset + 1)
        more = not text.startswith(closer, offset)
        while more:
            key, value_start = self._key(offset) if is_object else (len(spans), offset)
            if key in values:
                raise error_at(
                    self.text, offset, f'the key "{key}" appears twice, so one value hides the other'
                )
            values[key], end = self._read(value_start, (*path, key), eager)
            spans.append(Span(key, offset, value_start, end))
            separator = _SEPARATOR.match(text, end)
            assert separator
            offset, more = separator.end(), bool(separator[1])
        if not text.startswith(closer, offset):
            raise self._syntax_error(offset, f"expected ',' or '{closer}'")
        self._children[path] = spans
        return values if is_object else list(values.values()), offset + 1

    def _key(self, offset: int) -> tuple[str, int]:
        if not self._plain.startswith('"', offset):
            raise self._syntax_error(offset, "expected a key in double quotes")
        key, end = _decode(self._plain, offset)
        colon = _skip_space(self._plain, end)
        if not self._plain.startswith(":", colon):
            raise self._syntax_error(colon, "expected ':'")
        return key, _skip_space(self._plain, colon + 1)

    def children(self, path: KeyPath) -> list[Span]:
        if path not in self._children:
            span = self.span(path)
            if span is None or self._plain[span.value_start] not in "[{":
                return []
            self._walk(span.value_start, path)
        return self._children[path]
