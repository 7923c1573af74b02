"""Small rules for users' text: what counts as the same, what is safe to print, and editing it in place."""

import re
import shlex
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import AnyStr, Generic, NamedTuple

from enforcer.core.patterns import regex

# Controls, and the marks that reorder a line, could forge or hide a message.
_UNPRINTABLE = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def normalise(text: str) -> str:
    """Whitespace and Unicode normal form are not changes."""
    text = " ".join(text.split())
    if text.isascii():
        return text
    # JSON can spell half a character, which no receipt or amendment could then store.
    return unicodedata.normalize("NFC", text.encode(errors="backslashreplace").decode())


def printable(text: str) -> str:
    """Spell out whatever a terminal or a CI runner would obey. Line feeds and tabs stay."""
    text = _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return text.replace("##[", "## [")


def one_line(text: str, width: int = 100) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def quoted(text: str, width: int = 80) -> str:
    return f'"{one_line(text, width)}"'


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def listed(items: list[str], most: int = 5) -> str:
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def text_hash(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


@lru_cache(maxsize=50_000)
def slug(text: str) -> str:
    """A file name that is safe everywhere, and differs whenever the text does."""
    safe = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip(".-")[:60]
    if safe == text:
        return safe
    return f"{safe}-{text_hash(text)[:8]}".lstrip("-")


def shell_word(text: str) -> str:
    """Quoted so that it can be pasted into a suggested command."""
    return shlex.quote(text)


class Splice(NamedTuple, Generic[AnyStr]):
    """Replaces what lies between two offsets."""

    start: int
    end: int
    text: AnyStr


def spliced(text: AnyStr, splices: Iterable[Splice[AnyStr]]) -> AnyStr:
    """Insertions at one place keep their order. A splice that overlaps an earlier one is left out."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, replacement in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    pieces.append(text[done:])
    return text[:0].join(pieces)
