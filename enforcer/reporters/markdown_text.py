"""Markdown in which users' text stays text, cut to fit a size limit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import chain, groupby, zip_longest
from typing import NamedTuple

from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, printable
from enforcer.reporters.blocks import without_commands

# The hosts turn these into mentions, references, links, emoji, formulas and struck-out text after they have read
# the escapes. Only code is exempt.
_LIVE = regex(r"[@$]|#\d|://|www\.|\bGH-\d|:[\w+-]+:|[\[{][-+]", re.IGNORECASE)
# A colon may follow the text, and would then close an emoji.
_OPEN_EMOJI = regex(r":[\w+-]++\Z")
_MARKUP = regex(r"""[\\`*\[\]<>&~|#!^]|%(?=[\w"])|(?<![^\W_])_|_(?![^\W_])""")
_BLOCK_START = regex(r"^(\d*)([-+=:.)])")
# A word, or a code span that the message's author meant.
_PIECE = regex(r"`[^`]+`|\s+|[^\s`]+|`")

# Enough for the count in a section's note, and the blank lines round it.
_SPARE = 20
_NO_ROOM = (
    "left out to fit the size limit. The job's summary has more, and `enforcer check --format html` has all."
)


def prose(text: str, width: int = 1000) -> str:
    """One line. What the text itself has between backticks stays code."""
    pieces = _PIECE.findall(printable(one_line(text, width)))
    parts = []
    if pieces and not _is_span(pieces[-1]) and _OPEN_EMOJI.search(pieces[-1]):
        pieces[-1] = f"`{pieces[-1]}`"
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


class Form(Enum):
    """How much of an item is shown."""

    LINE = auto()
    BRIEF = auto()  # without source code, and with the end of a log
    FULL = auto()


class ListItem(NamedTuple):
    written: Callable[[Form], str]
    # Its kind, if it is folded away with others of that kind.
    fold: str | None = None

    @classmethod
    def of(cls, text: str) -> "ListItem":
        return cls(lambda form: text)


class PageSection(NamedTuple):
    title: str
    items: Sequence[ListItem]
    needs_a_person: bool = True
    collapsed: bool = False


def page(opening: str, sections: Sequence[PageSection], room: int | None) -> str:
    """At most `room` bytes."""
    sections = [section for section in sections if section.items]
    whole = {item: item.written(Form.FULL) for section in sections for item in section.items}

    def written(texts: Mapping[ListItem, str]) -> str:
        return "\n\n".join([opening, *(_section(section, texts, whole) for section in sections)])

    text = written(whole)
    if room is not None and _size(text) > room:
        # The headings, the folds and the notes on what is missing. An item pays for its own line break.
        frame = _size(written(dict.fromkeys(whole, ""))) - len(whole) + _SPARE * len(sections)
        text = written(_fitted(sections, room - frame))
    return mask(text, by_name=False)


def _fitted(sections: Sequence[PageSection], room: int) -> dict[ListItem, str]:
    """What needs a person is named first, and then told in full, before anything else gets room."""
    texts: dict[ListItem, str] = {}

    def grow(items: Iterable[ListItem], form: Form, sparing: int = 0) -> None:
        nonlocal room
        for item in items:
            if form == Form.LINE or item in texts:
                text = item.written(form)
                cost = _size(text) - (_size(texts[item]) if item in texts else -1)
                if cost <= room - sparing:
                    texts[item], room = text, room - cost

    for needed in (True, False):
        # Sections take turns, so that a long one crowds out no other.
        turns = zip_longest(*(section.items for section in sections if section.needs_a_person == needed))
        items = list(filter(None, chain.from_iterable(turns)))
        unfolded, folded = ([item for item in items if bool(item.fold) == which] for which in (False, True))
        grow(unfolded, Form.LINE)
        grow(unfolded, Form.BRIEF, sparing=room * 3 // 4)
        grow(folded, Form.LINE)
        grow(unfolded + folded, Form.BRIEF)
        grow(unfolded + folded, Form.FULL)
    return texts


def _section(section: PageSection, texts: Mapping[ListItem, str], whole: Mapping[ListItem, str]) -> str:
    shown = [item for item in section.items if item in texts]
    parts = ["\n".join(texts[item] for item in shown if not item.fold)]
    if folds := Counter(item.fold for item in shown if item.fold):
        summary = ", ".join(f"{count} more: {kind}" for kind, count in folds.items())
        parts.append(_collapsed(summary, "\n".join(texts[item] for item in shown if item.fold)))
    if any(texts.get(item) != whole[item] for item in section.items):
        missing = len(section.items) - len(shown)
        parts.append(f"{f'{missing} more were' if missing else 'Details were'} {_NO_ROOM}")
    body = "\n\n".join(filter(None, parts))
    return _collapsed(section.title, body) if section.collapsed else f"### {section.title}\n\n{body}"


def _collapsed(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _size(text: str) -> int:
    return len(text.encode())
