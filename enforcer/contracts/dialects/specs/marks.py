"""The marks, such as `✅`, by which people give a line of a spec a status. They are no part of what it demands."""

import re
from typing import NamedTuple

from enforcer.contracts.annotations import DATE, opens_with_a_postponement, split_notes
from enforcer.core.patterns import regex

_TICKS = "✅✓✔☑🟢"
_CROSSES = "❌✗✘⚠🔴"
_SHORTCODE = ":(?:white|heavy)_check_mark:"
_MARK = rf"(?:[{_TICKS}{_CROSSES}⏳⬜☐🔲🚧🔄🟡]\ufe0f?|{_SHORTCODE}){{1,3}}"
_DONE = "done|completed?|implemented|verified|tested|confirmed|pass(?:ed|ing)?|met|satisfied"
_WORD = rf"(?i:{_DONE}|pending|in[ -]progress|not started|wip|to ?do|blocked|partial|fail(?:ed|ing)?)"
_SAID = rf"(?:{_MARK} ?)?[*_]{{0,2}}{_WORD}[*_]{{0,2}}(?:[ :,(-]{{1,3}}{DATE}\)?)?(?: ?{_MARK})?"
_BRACKETED = rf"(?:\[[ xX]\]|[\[(](?:{_MARK}|{_SAID})[\])])(?![(\[])"
_ID = r"[^\W\d_]{1,12}(?:[ #-]{0,2}|-[A-Z]{1,14}-)\d[\d.]{0,12}[a-z]?\b"
_OPENING = rf"[*_~]{{0,4}}(?:(?:{_ID}|\d[\d.]{{0,12}}|[^\W\d_]{{1,12}}(?=:))[*_]{{0,2}}[ :.—–*_-]{{0,6}}?)??"

_LEADING = regex(rf"({_OPENING}) ?({_MARK})(?: {_WORD}(?::| [—–-]))?( ?)")
_LEADING_A_TITLE = regex(rf"({_OPENING}) ?({_BRACKETED})( ?)")
_TRAILING = regex(rf"(?: [—–-])? ?({_MARK}(?: ?(?:{_SAID}|{_BRACKETED}))?)([*_:]{{0,3}})$")
_TRAILING_A_TITLE = regex(rf"(?: [—–-])? ([*_]{{0,2}}{_BRACKETED}|(?<=[—–-] ){_SAID})[*_]{{0,2}}()$")
_NUMBERED = regex(rf"[*_~]{{0,4}}(?:{_ID}|\d[\d.]{{0,12}} )[ :.—–*_-]{{0,6}}")
_BOLD_TITLE = regex(rf"\*\*{_ID}[^*]{{0,200}}\*\*")
_STATUS_LINE = regex(rf"(?:\*\*|(?=.{{0,60}}{_MARK}))(?:Status|STATUS)[*:]{{1,3}} ?({_SAID}|{_MARK})\.?")
_CELL = regex(rf"{_SAID}|{_MARK}|{_BRACKETED}")
_PASSED = regex(rf"(?i)[{_TICKS}]|{_SHORTCODE}|\[x\]|\b(?:{_DONE})\b")
# "The badge shows ✅" demands the mark.
_MENTIONED = regex(r"(?i)\b(?:shows?|displays?|prints?|an?|the|with|as|is|or|and|by|to) $")
_REPORT = regex(rf"(?i)[*_]*(?:{_DONE}|evidence|see)\b")
_STEP = regex(rf"(?i)[*_]*(?:given|when|then|and)\b|[*_]*{_ID}")
_LINE_START = regex(r"[\s>]*(?:(?:#{1,6}|[-*+]|\d{1,9}[.)])\s+)?")
_ANY_MARK = regex(_MARK)
# Most lines have none of these, and spare the hooks the patterns above.
_MAY_END_A_TITLE = regex(rf"{_MARK}|[(\[|]| [—–-]|Evidence:")
# GSD's own tick can leave a line break, and so a space, inside the bold id.
_LOOSE_ID = regex(r"\*\* ?([A-Z][A-Z\d_-]{0,60}-|[A-Z]{1,4}(?=\d)) ?([A-Z]?\d[\d.]{0,8}[a-z]?) ?\*\*")


class Unmarked(NamedTuple):
    text: str
    statuses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def is_a_pass(status: str) -> bool:
    return bool(_PASSED.search(status))


def status_line(text: str) -> str | None:
    """The status, if the line holds nothing else: `**Status:** Done`. A plain `status: done` may be a demand."""
    found = "status" in text[:10].lower() and _STATUS_LINE.fullmatch(text)
    return found[1] if found else None


def without_a_pass(line: str) -> str:
    """A line as it is in its file, without what says that it passes. Nothing is left of a mere status line."""
    start = _LINE_START.match(line)
    assert start
    text = line[start.end() :].rstrip()
    if status_line(text):
        return ""
    if text.startswith("|"):
        kept = "|".join(" " if _CELL.fullmatch(cell.strip()) else cell for cell in text.split("|"))
    elif "#" in start[0] or (not start[0] and _is_a_bold_title(text)):
        kept = of_a_heading(text).text
    else:
        kept = of_an_item(text, is_numbered=True, is_nested=False).text
    return start[0] + kept + line[start.end() + len(text) :]


def with_a_tight_id(text: str) -> str:
    found = _LOOSE_ID.match(text)
    return f"**{found[1]}{found[2]}**{text[found.end() :]}" if found else text


def _without_leading(line: Unmarked, pattern: re.Pattern[str]) -> Unmarked:
    found = pattern.match(line.text)
    if not found or found.end() == len(line.text):
        return line
    opening, rest = found[1], line.text[found.end() :]
    space = " " if opening.strip("*_~") and not opening.endswith(" ") and rest[0] not in ":*" else ""
    return Unmarked(f"{opening}{space}{rest}", (*line.statuses, found[2]))


def _without_trailing(line: Unmarked, pattern: re.Pattern[str]) -> Unmarked:
    found = pattern.search(line.text, max(len(line.text) - 80, 1))
    if not found or _MENTIONED.search(line.text[: found.start(1)][-12:]):
        return line
    before = line.text[: found.start()]
    kept = before[:-3] if before.endswith(" **") else before + found[2]  # The mark may be in bold.
    return Unmarked(kept, (*line.statuses, found[1]))


def of_a_heading(text: str) -> Unmarked:
    """A numbered one may also give its status in words, and end in a note."""
    if not _MAY_END_A_TITLE.search(text):
        return Unmarked(text)
    line = _without_trailing(_without_leading(Unmarked(text), _LEADING), _TRAILING)
    worded = _without_leading(line, _LEADING_A_TITLE)
    if not (number := _NUMBERED.match(worded.text)):
        return worded if text.startswith(("[ ]", "[x]", "[X]")) else line
    line = _without_trailing(worded, _TRAILING_A_TITLE)
    title, notes = split_notes(line.text[number.end() :])
    if not notes or any(map(opens_with_a_postponement, notes)):
        return line
    ticks = tuple(note[0] for note in notes if note[0] in _TICKS)
    return Unmarked(number[0] + title, (*line.statuses, *ticks), notes)


def of_an_item(text: str, is_numbered: bool, is_nested: bool) -> Unmarked:
    if not (mark := _ANY_MARK.search(text)):
        return Unmarked(text)
    # "✅ Verified by hand" is a note, and in a list of dos and don'ts "❌" is part of the demand.
    is_a_report = mark.start() == 0 and not is_numbered and _REPORT.match(text[mark.end() :].lstrip())
    if is_a_report or (is_nested and mark[0][0] in _CROSSES):
        return Unmarked(text)
    return _without_trailing(_without_leading(Unmarked(text), _LEADING), _TRAILING)


def _is_a_bold_title(text: str) -> bool:
    """As `**AC 1: Lockout** (done)` is."""
    return "**" in text[:10] and bool(_BOLD_TITLE.fullmatch(of_a_heading(text).text))


def of_a_line(text: str) -> Unmarked:
    """Of a paragraph, where a mark that opens anything but a step or an id opens a note."""
    if _is_a_bold_title(text):
        return of_a_heading(text)
    if not _ANY_MARK.search(text):
        return Unmarked(text)
    line = _without_leading(Unmarked(text), _LEADING)
    return _without_trailing(line if _STEP.match(line.text) else Unmarked(text), _TRAILING)


def of_a_row(cells: list[str]) -> Unmarked:
    """Only a row that has an id has a status. In another table, marks are what is demanded."""
    first = of_an_item(cells[0], is_numbered=True, is_nested=False)
    if not _NUMBERED.fullmatch(f"{first.text} "):
        return Unmarked(" | ".join(cells))
    statuses = tuple(cell for cell in cells[2:] if _CELL.fullmatch(cell))
    kept = (cell for cell in cells[2:] if cell and cell not in statuses)
    return Unmarked(" | ".join((first.text, *cells[1:2], *kept)), (*first.statuses, *statuses))
