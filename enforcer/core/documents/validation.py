"""What pydantic found wrong with a document, in the words of the person who wrote it."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pydantic import ValidationError

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_WORDS = {
    **dict.fromkeys(_UNKNOWN_KEY, "unknown key"),
    **dict.fromkeys(("tuple_type", "list_type"), "should be a list"),
    **dict.fromkeys(("model_type", "dataclass_type", "dict_type"), "should be an object"),
    "missing": "is missing",
}


class InvalidValue(NamedTuple):
    keys: tuple[str | int, ...]
    kind: str  # pydantic's name for the error
    words: str
    given: Any

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))

    @property
    def is_unknown_key(self) -> bool:
        return self.kind in _UNKNOWN_KEY


def first_invalid(error: "ValidationError") -> InvalidValue:
    """The likeliest cause. Another version explains all the rest, and a mistyped key explains a missing one."""
    found = min(
        error.errors(), key=lambda each: (each["loc"] != ("version",), each["type"] not in _UNKNOWN_KEY)
    )
    words = _WORDS.get(found["type"], found["msg"].removeprefix("Value error, ").removeprefix("Input "))
    return InvalidValue(found["loc"], found["type"], words, found["input"])
