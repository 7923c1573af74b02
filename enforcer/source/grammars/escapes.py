"""The text that a string literal stands for."""

import re

from enforcer.core.patterns import regex

_ESCAPE = regex(
    r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]{1,6}\}|N\{[\w -]{1,99}\}|[\s\S])"
)
_SIMPLE = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **{each: each for each in "\\'\"`"}}


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    # JavaScript writes an emoji as two escapes.
    return (
        _ESCAPE.sub(_character, text)
        .encode("utf-16-le", "surrogatepass")
        .decode("utf-16-le", "backslashreplace")
    )


def _character(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) == 1:
        return _SIMPLE.get(escape, match[0])
    if escape[0] == "N":
        return match[0].upper()
    return chr(min(int(escape[1:].strip("{}"), 16), 0x10FFFF))
