"""An artifact as text, as JSON or as XML."""

import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from enforcer.artifacts.results import Flaw
from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ESCAPES = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[=>78])")
# Narrower, since half an escape must not take the markup after it along.
_COLOURS = regex(r"\x1b\[[\d;:?]*+[A-Za-z]")
_NOT_IN_XML = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_REFERENCE = regex(r"&#(?:x0*+([0-9a-fA-F]{0,4})|0*+(\d{0,5}));")
# The elements into which runners copy what a test printed or threw. The second branch keeps the search linear.
_PRINTED = regex(
    r'(?s)(<(system-(?:out|err)|failure|error|Std(?:Out|Err)|output)(?:\s++[\w:-]++="[^"]*+")*+\s*+>)'
    r"(?:.*?(</\2>)|.*)|<!--(?:.*?-->|.*)"
)
# One JUnit report after another, as from shards that print theirs.
_JOINED = regex(r"</testsuites?>\s*+<(?:\?xml|testsuite)")
_DECLARATION = regex(r"<\?xml[^<>]*+>")


def text_of(content: bytes) -> str:
    return on_screen(decode(content, lenient=True).text)


def on_screen(text: str) -> str:
    """Without colour codes, and with plain line ends."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_of(content: bytes) -> Any:
    try:
        return json.loads(text_of(content), strict=False)
    except (ValueError, RecursionError) as error:
        raise Flaw("is truncated, or is not JSON") from error


def _unless_forbidden(reference: re.Match[str]) -> str:
    """XML forbids these characters as references too, so they become what they stand for, and go with the rest."""
    character = chr(int(reference[1], 16) if reference[1] else int(reference[2] or 0))
    return character if _NOT_IN_XML.match(character) else reference[0]


def xml_of(content: bytes) -> "Element":
    """Runners copy a test's output into their reports as it is, so whatever that breaks is left out."""
    # The XML parser is slow to load, and most commits attach no XML.
    from defusedxml import DefusedXmlException, ElementTree

    text = _REFERENCE.sub(_unless_forbidden, decode(content, lenient=True).text)
    text = _NOT_IN_XML.sub("", _COLOURS.sub("", text)).lstrip()
    try:
        with suppress(ElementTree.ParseError):
            return ElementTree.fromstring(text)
        text = _PRINTED.sub(r"\1\3", text)
        with suppress(ElementTree.ParseError):
            return ElementTree.fromstring(text)
        if _JOINED.search(text):
            text = f"<testsuites>{_DECLARATION.sub('', text)}</testsuites>"
        return ElementTree.fromstring(text)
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
