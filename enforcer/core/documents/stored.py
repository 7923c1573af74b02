"""The base of the JSON formats that Enforcer itself stores. Each is a frozen dataclass with keyword fields."""

import json
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from enforcer.core.documents.encoding import decode
from enforcer.core.documents.shapes import build_exactly
from enforcer.core.errors import DocumentError

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def about(description: str, **limits: int) -> dict[str, Any]:
    """A field's `metadata`, which pydantic and the published schema read."""
    return {"description": description, **limits}


@cache
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


class Stored:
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
            problems = {".".join(map(str, problem["loc"])): problem["msg"] for problem in error.errors()}
            if "version" in problems:
                raise DocumentError("it has a version that this Enforcer does not know; upgrade") from error
            where, message = next(iter(problems.items()))
            message = message.replace("Unexpected keyword argument", "Unknown key")
            raise DocumentError(f"{where}: {message}" if where else message) from error
        return valid

    def dump(self, without: frozenset[str] = frozenset()) -> bytes:
        return _adapter(cast(Any, type(self))).dump_json(self, indent=2, exclude=set(without)) + b"\n"
