"""Bytes to text and back, keeping the encoding."""

import json
from contextlib import suppress
from typing import NamedTuple

from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.core.git.repository import is_oversized
from enforcer.core.patterns import regex

_BYTE_ORDER_MARK = "\ufeff"
_XML_DECLARATION = regex(rb"""\s*+<\?xml\s[^>]{0,100}?encoding\s*+=\s*+["']([\w.-]{1,40})""")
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


def decode(content: bytes, lenient: bool = False) -> Decoded:
    """Raises DocumentError for a file that is too large, or that holds a byte which is not text.

    `lenient` is for what programs print: it takes any size, and replaces such a byte.
    """
    if not lenient and (len(content) > limits.CONTRACT_BYTES or is_oversized(content)):
        raise DocumentError(f"the file is over the limit of {limits.CONTRACT_BYTES // limits.MEGABYTE} MB")
    codec = _codec_of(content)
    try:
        text = content.decode(codec, "replace" if lenient else "strict")
    except UnicodeDecodeError as error:
        good = content[: error.start].decode(codec, "replace").removeprefix(_BYTE_ORDER_MARK)
        problem = f"byte 0x{content[error.start]:02x} is not {codec.upper()}, so the encoding is unknown"
        raise error_at(good, len(good), f"{problem}; save the file as UTF-8") from error
    if text.startswith(_BYTE_ORDER_MARK):
        return Decoded(text[1:], codec, _BYTE_ORDER_MARK.encode(codec))
    return Decoded(text, codec)


def _codec_of(content: bytes) -> str:
    """A codec that keeps the byte order and the mark, so that the text is written back as it was."""
    # XML may name its encoding. The XML parser would do this itself, but it refuses Shift_JIS and GBK, and a
    # name that is wrong, as when .NET saves UTF-8 under "utf-16".
    if declared := _XML_DECLARATION.match(content):
        name = declared[1].decode().lower()
        with suppress(LookupError, ValueError):
            if declared[0].decode(name, "replace").encode() == declared[0] and content.decode(name):
                return name
    codec = json.detect_encoding(content).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        return f"{codec}-le" if content.startswith(b"\xff") else f"{codec}-be"
    return codec


def line_feeds(text: str) -> str:
    """The same text and offsets, with a line feed at the end of every line."""
    return text.replace("\r", "\n") if "\n" not in text else text


def error_at(text: str, offset: int, problem: str) -> DocumentError:
    text = line_feeds(text)
    return DocumentError(problem, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def with_plain_spaces(text: str) -> str:
    """No-break spaces between the tokens become spaces. Strings and comments stay as they are."""
    return text if text.isascii() else _STRING_OR_SPACE.sub(lambda match: match[1] or " ", text)
