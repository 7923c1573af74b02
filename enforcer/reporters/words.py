"""Word-level diffs, written as `[-removed-]{+added+}` so that they read without colour."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from enforcer.core.patterns import regex

Kind = Literal["same", "removed", "added"]
# Whether the two sides are equal here, and the span on each.
Run = tuple[bool, slice, slice]
_MARKS: dict[Kind, tuple[str, str]] = {"same": ("", ""), "removed": ("[-", "-]"), "added": ("{+", "+}")}

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each character is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_MARKS_ON_LETTERS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS_ON_LETTERS}])"
_TOKEN = regex(rf"\s*+(?:\d+(?:[.,]\d+)+|{_LETTER}+(?:['’]{_LETTER}+)?|\S)")
# Aligning takes memory in the product of both lengths. Past this, the middle is shown as replaced.
_MOST_CELLS = 100_000_000
_LINES_SEARCHED = 20
_ISLAND = 12
_CONTEXT = 50
_LONGEST_CHANGE = 240


class Segment(NamedTuple):
    kind: Kind
    text: str


def word_diff(before: str | None, after: str | None) -> str:
    """The changed lines, with long stretches shortened. Users' text is not escaped here."""
    return "\n".join("".join(map(marked, shortened(line))) for line in changed_lines(before, after))


def marked(segment: Segment) -> str:
    opening, closing = _MARKS[segment.kind]
    return f"{opening}{segment.text}{closing}"


def changed_lines(before: str | None, after: str | None) -> list[list[Segment]]:
    """Each line that differs, in full, as segments."""
    old, new = _lines(before), _lines(after)
    return [
        _segments(*pair)
        for same, old_span, new_span in aligned_runs(old, new)
        if not same
        for pair in _pair_lines(old[old_span], new[new_span])
    ]


def shortened(line: list[Segment]) -> list[Segment]:
    """Keeps the words round each change, and both ends of a long change."""
    kept = []
    for index, (kind, text) in enumerate(line):
        if kind == "same":
            start, end = _CONTEXT if index > 0 else 0, _CONTEXT if index < len(line) - 1 else 0
        else:
            start, end = _LONGEST_CHANGE - _CONTEXT, _CONTEXT
        if len(text) > start + end + _CONTEXT // 2:
            head = re.sub(r"(?<= )\S{1,15}$", "", text[:start])
            tail = re.sub(r"^\S{1,15}(?= )", "", text[len(text) - end :])
            text = f"{head}…{tail}"
        kept.append(Segment(kind, text))
    return kept


def _lines(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").split("\n") if line.strip()]


def aligned_runs(old: Sequence[str], new: Sequence[str]) -> Iterator[Run]:
    """Alternating runs of equal and unequal items."""
    old_at = new_at = 0
    for old_start, new_start, size in (*_matches(old, new), (len(old), len(new), 0)):
        if (old_start, new_start) != (old_at, new_at):
            yield False, slice(old_at, old_start), slice(new_at, new_start)
        old_at, new_at = old_start + size, new_start + size
        if size:
            yield True, slice(old_start, old_at), slice(new_start, new_at)


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    limit = min(len(old), len(new))
    start = next((index for index in range(limit) if old[index] != new[index]), limit)
    end = next((index for index in range(limit - start) if old[~index] != new[~index]), limit - start)
    old_middle, new_middle = old[start : len(old) - end], new[start : len(new) - end]
    matches = [(0, 0, start)]
    if not set(old_middle).isdisjoint(new_middle) and len(old_middle) * len(new_middle) <= _MOST_CELLS:
        from rapidfuzz.distance import Indel

        blocks = Indel.editops(old_middle, new_middle).as_matching_blocks()
        matches += [(start + block.a, start + block.b, block.size) for block in blocks]
    return [match for match in (*matches, (len(old) - end, len(new) - end, end)) if match[2]]


def _pair_lines(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs each line with its rewording, in order. A line with none is paired with nothing."""
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
        return
    taken = 0
    for line in old:
        nearby = [_likeness(line, other) for other in new[taken : taken + _LINES_SEARCHED]]
        if max(nearby, default=0) < 0.5:
            yield line, ""
            continue
        best = taken + nearby.index(max(nearby))
        yield from (("", added) for added in new[taken:best])
        yield line, new[best]
        taken = best + 1
    yield from (("", added) for added in new[taken:])


def _likeness(first: str, second: str) -> float:
    old, new = ({token.lstrip() for token in _TOKEN.findall(text[:1000])} for text in (first, second))
    return 2 * len(old & new) / (len(old) + len(new))


def _segments(before: str, after: str) -> list[Segment]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    old_words, new_words = [token.lstrip() for token in old], [token.lstrip() for token in new]
    only_spacing = old_words == new_words
    segments: list[Segment] = []
    runs = (
        aligned_runs(old, new)
        if only_spacing
        else _without_islands(aligned_runs(old_words, new_words), old, new)
    )
    for same, old_span, new_span in runs:
        removed, added = "".join(old[old_span]), "".join(new[new_span])
        # A word that became the first of its line lost its space; the other side still has it.
        gap = (
            "" if only_spacing and not same else (" " if removed[:1].isspace() or added[:1].isspace() else "")
        )
        if same:
            _append(segments, "same", gap + added.lstrip())
        else:
            _append(segments, "same", gap)
            _append(segments, "removed", _visible(removed.lstrip() if gap else removed))
            _append(segments, "added", _visible(added.lstrip() if gap else added))
    return segments


def _without_islands(runs: Iterable[Run], old: list[str], new: list[str]) -> list[Run]:
    """Merges a short shared word, such as "the", into the changes on both sides of it."""
    old_ends, new_ends = ([0, *accumulate(len(token.lstrip()) for token in side)] for side in (old, new))

    def size(run: Run) -> int:
        _, left, right = run
        return max(old_ends[left.stop] - old_ends[left.start], new_ends[right.stop] - new_ends[right.start])

    kept: list[Run] = []
    for run in runs:
        while not run[0] and len(kept) > 1 and size(kept[-1]) < min(_ISLAND, size(kept[-2]), size(run)):
            _, old_span, new_span = kept[-2]
            run = False, slice(old_span.start, run[1].stop), slice(new_span.start, run[2].stop)
            del kept[-2:]
        kept.append(run)
    return kept


def _append(segments: list[Segment], kind: Kind, text: str) -> None:
    if segments and segments[-1].kind == kind:
        text = segments.pop().text + text
    if text:
        segments.append(Segment(kind, text))


def _visible(text: str) -> str:
    """Spells out a change that consists of zero-width characters."""
    if text.isascii():
        return text
    return "".join(f"<U+{ord(c):04X}>" if unicodedata.category(c) == "Cf" else c for c in text)
