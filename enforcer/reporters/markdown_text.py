"""Markdown in which users' text stays text, cut to fit a size limit."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters.blocks import without_commands

# GitHub turns these into mentions, references, links, emoji and formulas after it has read the escapes.
# Only code is exempt.
_LIVE = regex(r"[@$]|#\d|://|www\.|\bGH-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = regex(r"[\\`*\[\]<>&~|#!]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = regex(r"^(\d*)([-+=:.)])")
# A word, or a code span that the message's author meant.
_PIECE = regex(r"`[^`]+`|\s+|[^\s`]+|`")

# Enough for a section's "left out" line and the blank lines round it.
_RESERVE = 160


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


class ListItem(NamedTuple):
    text: str
    stands_for: int = 1
    # Without its source code or log, for a page that has no room for them.
    brief: str | None = None


class PageSection(NamedTuple):
    title: str
    items: Sequence[ListItem]
    noun: tuple[str, str] = ("finding", "findings")
    collapsed: bool = False
    legend: str = ""


def page(opening: str, sections: Sequence[PageSection], room: int | None) -> str:
    """At most `room` bytes. Short sections stay whole, and long ones share the rest."""
    sections = [section for section in sections if section.items]
    whole = "\n\n".join([opening, *(_written(section, section.items) for section in sections)])
    if room is None or _size(whole) <= room:
        return mask(whole, by_name=False)
    free = room - _size(opening) - sum(_size(_written(section, [])) + _RESERVE for section in sections)
    kept = {}
    by_size = sorted(
        range(len(sections)), key=lambda index: _size(_written(sections[index], sections[index].items))
    )
    for done, index in enumerate(by_size):
        kept[index] = _fitting(sections[index].items, free // (len(sections) - done))
        free -= sum(_size(item.text) + 1 for item in kept[index])
    written = (_written(section, kept[index]) for index, section in enumerate(sections))
    return mask("\n\n".join([opening, *written]), by_name=False)


def _fitting(items: Sequence[ListItem], room: int) -> Sequence[ListItem]:
    """As many as fit in brief. The room that is left goes to the first of them, in full."""
    kept = []
    for item in items:
        brief = ListItem(item.brief or item.text, item.stands_for)
        if _size(brief.text) >= room:
            break
        room -= _size(brief.text) + 1
        kept.append(brief)
    for index, brief in enumerate(kept):
        if (more := _size(items[index].text) - _size(brief.text)) <= room:
            room -= more
            kept[index] = items[index]
    return kept


def _written(section: PageSection, shown: Sequence[ListItem]) -> str:
    lines = [item.text for item in shown]
    if missing := sum(item.stands_for for item in section.items[len(shown) :]):
        lines.append(
            f"- … {counted(missing, *section.noun)} left out to fit the size limit. "
            "The job's summary has more, and `enforcer check --format json` has everything."
        )
    body = "\n".join(lines)
    if section.legend:
        body += f"\n\n{section.legend}"
    if section.collapsed:
        return f"<details><summary>{section.title}</summary>\n\n{body}\n\n</details>"
    return f"### {section.title}\n\n{body}"


def _size(text: str) -> int:
    return len(text.encode())
