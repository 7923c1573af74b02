"""The JSON formats that Enforcer itself stores, each a frozen dataclass, and building one from plain data."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import Field, fields, is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from enforcer.core.documents.encoding import decode
from enforcer.core.documents.validation import first_invalid
from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_Shape = TypeVar("_Shape")
_Builder = Callable[[Any], Any]
_BUILDERS: dict[Any, _Builder] = {}
_TIME = regex(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:[0-5]\d)")


class _WithZone:
    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return handler(source) | {"tz_constraint": "aware"}


Time = Annotated[datetime, _WithZone()]


class Stored:
    """The base of each format, which is a frozen dataclass with keyword fields."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    @classmethod
    def load(cls, content: bytes) -> Self:
        text = decode(content).text
        # Python reads half a character, which nothing could then print or store.
        with suppress(ValueError, RecursionError):
            if "\\ud" not in text.lower() and (built := build_exactly(cls, json.loads(text))):
                return built
        return cls._validate(text)

    @classmethod
    def _validate(cls, text: str) -> Self:
        from pydantic import ValidationError

        try:
            valid: Self = _adapter(cast(Any, cls)).validate_json(text)
        except ValidationError as error:
            invalid = first_invalid(error)
            if invalid.name == "version":
                raise DocumentError("it has a version that this Enforcer does not know; upgrade") from error
            raise DocumentError(f"{invalid.name}: {invalid.words}".removeprefix(": ")) from error
        return valid

    def dump(self, without: frozenset[str] = frozenset()) -> bytes:
        return _adapter(cast(Any, type(self))).dump_json(self, indent=2, exclude=set(without)) + b"\n"


def about(description: str, **limits: int) -> dict[str, Any]:
    """A field's `metadata`, which pydantic and the published schema read."""
    return {"description": description, **limits}


@cache
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def build_exactly(shape: type[_Shape], data: Any) -> _Shape | None:
    """Builds the dataclass from data that has exactly its annotated types, as all that Enforcer writes does.

    For any other data it returns None, and pydantic then decides. This saves importing pydantic, which takes
    longer than the rest of a commit's check.
    """
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        built: _Shape = _builder(shape)(data)
        return built
    return None


def _checked(value: Any, holds: object) -> Any:
    if not holds:
        raise ValueError(value)
    return value


def _of(kind: type, value: Any) -> Any:
    return _checked(value, type(value) is kind)


def _builder(kind: Any) -> _Builder:
    if kind not in _BUILDERS:
        _BUILDERS[kind] = _new_builder(kind)
    return _BUILDERS[kind]


def _new_builder(kind: Any) -> _Builder:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if kind is float:
        return lambda value: float(_checked(value, type(value) in (int, float)))
    if kind == Time:
        return lambda value: datetime.fromisoformat(_checked(value, _TIME.fullmatch(value)))
    if origin is Literal:
        return lambda value: _checked(value, value in parts and type(value) in map(type, parts))
    if origin in (Union, UnionType):
        return _first_of([_builder(part) for part in parts])
    if origin is tuple and parts[1:] == (...,):
        item = _builder(parts[0])
        return lambda value: tuple(map(item, _of(list, value)))
    if origin is dict and parts[0] is str:
        member = _builder(parts[1])
        return lambda value: {key: member(each) for key, each in _of(dict, value).items()}
    if is_dataclass(kind) and isinstance(kind, type):
        members = {field.name: _member(field) for field in fields(kind)}
        return lambda value: kind(**{key: members[key](each) for key, each in _of(dict, value).items()})
    # Text, integers, booleans and None. No data has any other type, so pydantic gets those.
    return lambda value: _of(kind, value)


def _first_of(builders: list[_Builder]) -> _Builder:
    def build(value: Any) -> Any:
        for builder in builders[:-1]:
            with suppress(ValueError, TypeError, KeyError):
                return builder(value)
        return builders[-1](value)

    return build


def _member(field: "Field[Any]") -> _Builder:
    build, limits = (
        _builder(field.type),
        {key: value for key, value in field.metadata.items() if key != "description"},
    )
    if limits == {"min_length": 1}:
        return lambda value: build(_checked(value, value))
    # Any other limit is pydantic's to check.
    return (lambda value: build(_checked(value, value is None))) if limits else build
