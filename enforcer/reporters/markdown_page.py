"""Sections of list items, cut to fit a size limit."""

from collections.abc import Sequence
from typing import NamedTuple

from enforcer.core.masking import mask
from enforcer.core.text import counted

# Enough for a section's "left out" line and the blank lines round it.
_RESERVE = 160


class Item(NamedTuple):
    text: str
    stands_for: int = 1
    # Without its source code or log, for a page that has no room for them.
    brief: str | None = None


class Section(NamedTuple):
    title: str
    items: Sequence[Item]
    noun: tuple[str, str] = ("finding", "findings")
    collapsed: bool = False
    legend: str = ""


def page(opening: str, sections: Sequence[Section], room: int | None) -> str:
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


def _fitting(items: Sequence[Item], room: int) -> Sequence[Item]:
    """As many as fit in brief. The room that is left goes to the first of them, in full."""
    kept = []
    for item in items:
        brief = Item(item.brief or item.text, item.stands_for)
        if _size(brief.text) >= room:
            break
        room -= _size(brief.text) + 1
        kept.append(brief)
    for index, brief in enumerate(kept):
        if (more := _size(items[index].text) - _size(brief.text)) <= room:
            room -= more
            kept[index] = items[index]
    return kept


def _written(section: Section, shown: Sequence[Item]) -> str:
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
