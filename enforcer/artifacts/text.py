"""An artifact as text, as JSON or as XML."""

import json
from typing import TYPE_CHECKING, Any

from enforcer.artifacts.results import Flaw
from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ESCAPES = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[=>78])")


def text_of(content: bytes) -> str:
    return on_screen(decode(content, lenient=True).text)


def on_screen(text: str) -> str:
    """Without colour codes, and with plain line ends."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_of(content: bytes) -> Any:
    try:
        return json.loads(text_of(content))
    except (ValueError, RecursionError) as error:
        raise Flaw("is truncated, or is not JSON") from error


def xml_of(content: bytes) -> "Element":
    # The XML parser is slow to load, and most commits attach no XML.
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(text_of(content).lstrip())
    except DefusedXmlException as error:
        raise Flaw("declares XML entities, which Enforcer does not expand") from error
    except (ElementTree.ParseError, ValueError) as error:
        raise Flaw("is truncated, or is not XML") from error


def dig(data: Any, *keys: str) -> Any:
    """The value under those keys, or None where the data has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def items(data: Any, *keys: str) -> list[Any]:
    found = dig(data, *keys)
    return found if isinstance(found, list) else []
