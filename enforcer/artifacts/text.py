"""An artifact's text, as it looked on the screen."""

import json
from typing import Any

from enforcer.artifacts.results import Flaw
from enforcer.core.documents.encoding import detect
from enforcer.core.patterns import regex

_ESCAPES = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[=>78])")


def text_of(content: bytes) -> str:
    """Decodes leniently, since programs print in any encoding."""
    mark, codec = detect(content)
    return on_screen(content[len(mark) :].decode(codec, errors="replace"))


def on_screen(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_of(content: bytes) -> Any:
    try:
        return json.loads(text_of(content))
    except (ValueError, RecursionError) as error:
        raise Flaw("is truncated, or is not JSON") from error


def dig(data: Any, *keys: str) -> Any:
    """The value under those keys, or None where the data has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def items(data: Any, *keys: str) -> list[Any]:
    found = dig(data, *keys)
    return found if isinstance(found, list) else []
