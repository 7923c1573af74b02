"""Bytes to text and back, keeping the encoding."""

import codecs
from typing import NamedTuple

from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.core.git.repository import is_oversized
from enforcer.core.patterns import regex

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# They look like a space, and come with text that was copied from a page. No parser takes them for one.
ODD_SPACES = "\xa0\u2000-\u200a\u202f\u3000"
ODD_SPACE_PROBLEM = "this is a no-break space or another special one; type a plain space in its place"

_STRING_OR_SPACE = regex(
    r'''("""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+)"""
    f"|[{ODD_SPACES}]",
)


class Decoded(NamedTuple):
    """Text with its line ends untouched, and how to write it back."""

    text: str
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)

    @property
    def newline(self) -> str:
        if "\r\n" in self.text:
            return "\r\n"
        return "\r" if "\r" in self.text and "\n" not in self.text else "\n"


def detect(content: bytes) -> tuple[bytes, str]:
    """The byte-order mark, if any, and the codec."""
    for mark, codec in _MARKS:
        if content.startswith(mark):
            return mark, codec
    # Without a mark, UTF-16 shows itself by the zero half of its first, ASCII, character.
    if len(content) > 1 and len(content) % 2 == 0 and (content[0] == 0) != (content[1] == 0):
        return b"", "utf-16-be" if content[0] == 0 else "utf-16-le"
    return b"", "utf-8"


def decode(content: bytes) -> Decoded:
    if len(content) > limits.CONTRACT_BYTES or is_oversized(content):
        raise DocumentError(f"the file is over the limit of {limits.CONTRACT_BYTES // limits.MEGABYTE} MB")
    mark, codec = detect(content)
    body = content[len(mark) :]
    try:
        return Decoded(body.decode(codec), codec, mark)
    except UnicodeDecodeError as error:
        good = body[: error.start].decode(codec, errors="replace")
        problem = f"byte 0x{body[error.start]:02x} is not {codec.upper()}, so the encoding is unknown"
        raise error_at(good, len(good), f"{problem}; save the file as UTF-8") from error


def line_feeds(text: str) -> str:
    """The same text and offsets, with a line feed at the end of every line."""
    return text.replace("\r", "\n") if "\n" not in text else text


def error_at(text: str, offset: int, problem: str) -> DocumentError:
    text = line_feeds(text)
    return DocumentError(problem, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def with_plain_spaces(text: str) -> str:
    """No-break spaces between the tokens become spaces. Strings and comments stay as they are."""
    return text if text.isascii() else _STRING_OR_SPACE.sub(lambda match: match[1] or " ", text)
