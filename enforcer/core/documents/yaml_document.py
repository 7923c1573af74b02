"""YAML, built from the parser's events so that spans, duplicate keys and expansion are all in view."""

import re
from typing import Any

import yaml

from enforcer.core import limits
from enforcer.core.documents.document import Document, KeyPath, Span
from enforcer.core.documents.encoding import ODD_SPACE_PROBLEM, ODD_SPACES, error_at
from enforcer.core.documents.json_document import TOO_DEEP, is_deeper
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.patterns import regex

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# Only numbers that print as they were typed: the ids 007 and 1.10 stay text.
_NUMBER = regex(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,5}[1-9])?")
_LONGEST_NUMBER = 23
_PROPERTIES = regex(r"(?:[&!]\S*\s+)*")
# Where the syntax needs a plain space: in the indentation, after a dash, and after a key.
_MISPLACED_SPACE = regex(rf"^ *+(?:- ++)*+(?:-|[\w-]++:)?[{ODD_SPACES}]", re.MULTILINE)
_DASH = regex(r"(?:\s|#[^\r\n]*)*")


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style or event.tag or len(text) > _LONGEST_NUMBER:
        return text
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return text


def _start(event: Any) -> int:
    return int(event.start_mark.index)


def _end(event: Any) -> int:
    return int(event.end_mark.index)


def _misplaced_space(text: str, start: int, end: int) -> DocumentError | None:
    """The parser reads on past such a space, so the search begins a line early."""
    start = text.rfind("\n", 0, max(text.rfind("\n", 0, start), 0)) + 1
    line_end = text.find("\n", end)
    found = _MISPLACED_SPACE.search(text, start, len(text) if line_end < 0 else line_end)
    return error_at(text, found.end() - 1, ODD_SPACE_PROBLEM) if found else None


class YamlDocument(Document):
    def __init__(self, text: str, several: bool = False) -> None:
        """With `several`, a stream of documents is read as a list of them. Otherwise it is refused."""
        self.text, self._several = text, several
        self._children: dict[KeyPath, list[Span]] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        try:
            self._events = iter(_LOADER(text).get_event, None)
            self._load()
            if self._anchors and is_deeper(self.data, limits.NESTING + 1):
                raise DocumentError(f"through aliases, {TOO_DEEP}")
        except yaml.MarkedYAMLError as error:
            offset = error.problem_mark.index if error.problem_mark else 0
            start = error.context_mark.index if error.context_mark else offset
            if space := _misplaced_space(text, min(start, offset), offset):
                raise space from error
            tab = text.startswith("\t", offset)
            raise error_at(
                text, offset, "YAML cannot be indented with tabs" if tab else str(error.problem)
            ) from error
        except yaml.YAMLError as error:
            control = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", text)
            raise error_at(
                text, control.start() if control else 0, "YAML allows no such character"
            ) from error

    def _load(self) -> None:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            raise ContentLostError("the file is empty")
        event = next(self._events)
        self.data, start, end = self._read(event, ())
        self.root = Span("", start, start, end)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", True):
                if not self._several:
                    raise self._refuse(event, "a second YAML document would hide what is in it")
                self._add_document(event)

    def _add_document(self, event: Any) -> None:
        if not self.is_stream:
            self.is_stream, self.data = True, [self.data]
            self._children = {(0, *path): spans for path, spans in self._children.items()}
            self._children[()] = [self.root._replace(key=0)]
        value, start, end = self._read(event, (len(self.data),))
        self._children[()].append(Span(len(self.data), start, start, end))
        self.data.append(value)
        self.root = self.root._replace(end=end)

    def _refuse(self, event: Any, problem: str) -> DocumentError:
        return error_at(self.text, _start(event), problem)

    def _read(self, event: Any, path: KeyPath) -> tuple[Any, int, int]:
        """The value, and where it starts (after any anchor or tag) and ends."""
        start, end, size_before = event.start_mark.index, event.end_mark.index, self._size
        if len(path) > limits.NESTING:
            raise self._refuse(event, TOO_DEEP)
        # Nearly every event is a scalar with no anchor or tag, in no block of its own.
        if type(event) is yaml.ScalarEvent and not (event.anchor or event.tag or event.style in ("|", ">")):
            self._size += len(event.value) + 16
            return _scalar(event), start, end
        if isinstance(event, yaml.AliasEvent):
            return self._expand(event), start, end
        if (event.anchor or event.tag) and (properties := _PROPERTIES.match(self.text, start)):
            start = min(properties.end(), end)
        if isinstance(event, yaml.ScalarEvent):
            value, end = _scalar(event), start + len(self.text[start:end].rstrip())
            self._size += len(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value, end = self._sequence(event, start, path)
        else:
            value, end = self._mapping(event, path)
        self._size += 16
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before)
        return value, start, end

    def _expand(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._refuse(event, f"the alias *{event.anchor} has no finished anchor before it")
        value, size = self._anchors[event.anchor]
        self._size += size
        if self._size > limits.CONTRACT_BYTES:
            raise self._refuse(event, f"aliases expand past {limits.CONTRACT_BYTES // limits.MEGABYTE} MB")
        return value

    def _sequence(self, opening: Any, end: int, path: KeyPath) -> tuple[list[Any], int]:
        items: list[Any] = []
        spans = self._children[path] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            dash = None if opening.flow_style else _DASH.match(self.text, end)
            if dash and not spans and not self.text.startswith("-", dash.end()):
                # A list that is not indented under its key reports its start after the first dash.
                dash = _DASH.match(self.text, self.text.rfind("-", 0, end))
            value, start, end = self._read(event, (*path, len(items)))
            spans.append(Span(len(items), dash.end() if dash else _start(event), start, end))
            items.append(value)
        return items, _end(event) if opening.flow_style else end

    def _mapping(self, opening: Any, path: KeyPath) -> tuple[dict[str, Any], int]:
        members: dict[str, Any] = {}
        spans = self._children[path] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse(event, "a key must be plain text")
            is_odd = not event.value.isascii() and not event.style and _MISPLACED_SPACE.match(event.value)
            if is_odd and (space := _misplaced_space(self.text, _start(event), _end(event))):
                raise space
            if event.value in members:
                raise self._refuse(
                    event, f'the key "{event.value}" appears twice, so one value hides the other'
                )
            members[event.value], start, end = self._read(next(self._events), (*path, event.value))
            spans.append(Span(event.value, _start(event), start, end))
        merged = members.pop("<<", [])
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise self._refuse(opening, "<< can merge only mappings")
            members.update({key: value for key, value in source.items() if key not in members})
        return members, _end(event) if opening.flow_style else spans[-1].end

    def children(self, path: KeyPath) -> list[Span]:
        return self._children.get(path, [])
