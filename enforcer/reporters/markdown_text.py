"""Users' text as Markdown that stays text: no markup, HTML, mention, link or way out of a fence."""

import re
from collections.abc import Sequence
from itertools import groupby

from enforcer.core.patterns import regex
from enforcer.core.text import one_line, printable
from enforcer.reporters.blocks import without_commands

# GitHub turns these into mentions, references, links, emoji and formulas after it has read the escapes.
# Only code is exempt.
_LIVE = regex(r"[@$]|#\d|://|www\.|\bGH-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = regex(r"[\\`*\[\]<>&~|#!]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = regex(r"^(\d*)([-+=:.)])")
# A word, or a code span that the message's author meant.
_PIECE = regex(r"`[^`]+`|\s+|[^\s`]+|`")


def prose(text: str, width: int = 1000) -> str:
    """One line. What the text itself has between backticks stays code."""
    pieces = _PIECE.findall(printable(one_line(text, width)))
    parts = []
    for is_code, run in groupby(pieces, key=lambda piece: _is_span(piece) or bool(_LIVE.search(piece))):
        joined = "".join(piece[1:-1] if _is_span(piece) else piece for piece in run)
        parts.append(_span(joined) if is_code else _MARKUP.sub(r"\\\g<0>", joined))
    return _BLOCK_START.sub(r"\1\\\2", "".join(parts))


def code(text: str, width: int = 200) -> str:
    return _span(printable(one_line(text, width)))


def fenced(lines: Sequence[str], language: str) -> list[str]:
    """`lines` must hold no line break or control character."""
    fence = "`" * max(3, _longest_backticks("\n".join(lines)) + 1)
    return [fence + language, *map(without_commands, lines), fence]


def _is_span(piece: str) -> bool:
    return len(piece) > 2 and piece.startswith("`")


def _span(text: str) -> str:
    # Pieces that were harmless apart can spell a runner's command once they are joined.
    text = printable(text) or " "
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
