"""Plain data into our dataclasses. pydantic decides what is valid, and says why something is not.

Importing it takes longer than the rest of a commit's check. So data that has exactly the annotated types,
as all that Enforcer writes does, is built directly, and pydantic sees only the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import Field, fields, is_dataclass
from datetime import datetime
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from enforcer.core.patterns import regex

_Shape = TypeVar("_Shape")
_Builder = Callable[[Any], Any]
_BUILDERS: dict[Any, _Builder] = {}
_TIME = regex(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:[0-5]\d)")


class _WithZone:
    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return handler(source) | {"tz_constraint": "aware"}


Time = Annotated[datetime, _WithZone()]


def build_exactly(shape: type[_Shape], data: Any) -> _Shape | None:
    """None where the data is anything but exactly right, which leaves the verdict to pydantic."""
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
