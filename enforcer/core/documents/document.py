"""A parsed JSON or YAML file that knows where each of its values is."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

from enforcer.core.documents.encoding import error_at
from enforcer.core.errors import DocumentError

KeyPath = tuple[str | int, ...]
_FEW_MEMBERS = 32


class Span(NamedTuple):
    """A member or an item. `start` is at the member's key, or at the dash of a YAML item."""

    key: str | int
    start: int
    value_start: int
    end: int


class Document(ABC):
    text: str
    data: Any
    root: Span
    # It is several YAML documents, and `data` is the list of them.
    is_stream = False

    @abstractmethod
    def children(self, path: KeyPath) -> list[Span]:
        """What is written directly inside the value at `path`. Nothing, for a scalar or a YAML alias."""

    def value(self, path: KeyPath) -> Any:
        value = self.data
        for key in path:
            value = value[key]
        return value

    def span(self, path: KeyPath) -> Span | None:
        """None where the value is not written at that path, but inherited through a YAML alias."""
        if not path:
            return self.root
        children, key = self.children(path[:-1]), path[-1]
        if isinstance(key, int):
            return children[key] if key < len(children) else None
        if len(children) <= _FEW_MEMBERS:
            return next((child for child in children if child.key == key), None)
        if path[:-1] not in self._members:
            self._members[path[:-1]] = {child.key: child for child in children}
        return self._members[path[:-1]].get(key)

    @cached_property
    def _members(self) -> dict[KeyPath, dict[str | int, Span]]:
        """The large mappings that were searched, by key."""
        return {}

    def offset(self, path: KeyPath) -> int:
        span = self.span(path)
        return span.start if span else self.offset(path[:-1])

    def line(self, path: KeyPath) -> int:
        return self.error(path, "").line

    def error(self, path: KeyPath, problem: str) -> DocumentError:
        return error_at(self.text, self.offset(path), problem)

    def is_flow(self, path: KeyPath) -> bool:
        """Whether that collection is written in brackets, with commas, as all of JSON is."""
        span = self.span(path)
        return span is not None and bool(path or not self.is_stream) and self.text[span.value_start] in "[{"
