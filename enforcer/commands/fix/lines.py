"""Repairs to Markdown contracts and loop files, line by line."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from enforcer.commands.fix.damage import Damage
from enforcer.contracts.annotations import note_lets_out
from enforcer.contracts.dialects import loop
from enforcer.contracts.dialects.markdown.blocks import parse_page, split_lines
from enforcer.contracts.editing import with_box
from enforcer.contracts.history.comparison import Held, Lineage
from enforcer.contracts.history.differences import differences
from enforcer.contracts.model import Contract, Criterion, Place
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

_BULLET = regex(r"^\s*(?:[-*+]|\d+[.)])\s+")
_HEADING = regex(r"#{1,6} ")


def _numbers(place: Place) -> range:
    return range(int(place[0]), int(place[1]))


class _File:
    def __init__(self, contract: Contract) -> None:
        self.lines = [line.rstrip("\r\n") for line in split_lines(contract.source.text)]
        # Criteria nest, and each line belongs to the innermost.
        self._owner = {
            number: entry.position for entry in contract.criteria for number in _numbers(entry.place)
        }

    def own(self, criterion: Criterion) -> list[int]:
        numbers = [
            number for number in _numbers(criterion.place) if self._owner[number] == criterion.position
        ]
        while len(numbers) > 1 and not "".join(self.lines[numbers[-1] : numbers[-1] + 1]).strip():
            numbers.pop()
        return numbers

    def parts(self, criterion: Criterion) -> list[list[str]]:
        """Its own paragraph, then each sub-bullet."""
        parts: list[list[str]] = []
        for number in self.own(criterion):
            if not parts or _BULLET.match(self.lines[number]):
                parts.append([])
            parts[-1].append(self.lines[number])
        return parts

    @cached_property
    def _headings(self) -> list[str | None]:
        above: list[str | None] = [None]
        for line in self.lines:
            above.append(line if _HEADING.match(line) else above[-1])
        return above

    def heading_above(self, number: int) -> str | None:
        return self._headings[number]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each line that is not blank occurs."""
        found = defaultdict(list)
        for number, line in enumerate(self.lines):
            if line.strip():
                found[line].append(number)
        return dict(found)


def _text(part: list[str]) -> str:
    return normalise(_BULLET.sub("", " ".join(part), count=1))


class LineRepair:
    """`by_value`: rewriting an entry in place did not work, so its section is to blame and it must move back."""

    def __init__(self, lineage: Lineage, by_value: bool) -> None:
        self._lineage, self._contract, self._by_value = lineage, lineage.last, by_value
        self._files: dict[Contract, _File] = {}
        self._head = self._file(self._contract)
        self._replaced: dict[int, list[str]] = {}
        self._inserted: dict[int, list[str]] = {}
        self._new_sections: set[str] = set()
        # By the version that holds them: each entry that head still has, as its old line and its entry in head.
        self._survivors: dict[Contract, list[tuple[int, Criterion]]] = defaultdict(list)
        for held, head in lineage.pairs:
            if held and head:
                self._survivors[held.origin].append((held.criterion.line, head))
        for survivors in self._survivors.values():
            survivors.sort(key=lambda survivor: survivor[0])
        self._shared_lines: dict[_File, list[int]] = {}
        # By the place of an insertion: the first line of the origin that it has not brought back yet.
        self._brought_to: dict[tuple[_File, int], int] = {}

    def _file(self, contract: Contract) -> _File:
        if contract not in self._files:
            self._files[contract] = _File(contract)
        return self._files[contract]

    def _result(self) -> str:
        lines, newline = split_lines(self._contract.source.text), self._contract.source.newline
        pieces: list[str] = []
        for number, line in enumerate([*lines, ""]):
            added = [text + newline for text in self._inserted.get(number, [])]
            if added and pieces and not pieces[-1].endswith(("\r", "\n")):
                pieces.append(newline)
            pieces += added
            if number not in self._replaced:
                pieces += [line] if line else []
            elif replacement := self._replaced[number]:
                pieces.append(newline.join(replacement) + line[len(line.rstrip("\r\n")) :])
        return "".join(pieces)

    def _replace(self, numbers: list[int] | range, lines: list[str]) -> None:
        self._replaced |= {number: [] for number in numbers} | {numbers[0]: lines}

    def restore(self, damage: Damage) -> str:
        if damage.edited and not self._contract.is_markdown:
            held, head = damage.edited[0]
            return loop.restore(self._contract, head, held.origin, held.criterion)
        for held, head in damage.edited:
            self._replace(self._head.own(head), [] if self._by_value else list(self._rewritten(held, head)))
        for held in damage.deleted:
            self._put_back(held)
        for old, origin, new in damage.clauses:
            lines = [self._file(origin).lines[number] for number in _numbers(old.place)]
            if new:
                self._replace(_numbers(new.place), lines)
            else:
                self._put_after_context(self._file(origin), old.line - 1, lines)
        if damage.redrafted:
            self._replace(range(*parse_page(self._contract.source.text).fields["draft"][1:]), [])
        return self._result()

    def set_back(self, damage: Damage) -> str:
        for _, head in damage.unearned:
            assert head
            self._replace([head.line - 1], [with_box(self._head.lines[head.line - 1], passing=False)])
        return self._result()

    def _rewritten(self, held: Held, head: Criterion) -> Iterator[str]:
        """The held lines, with head's tick and whatever it honestly added."""
        old = held.criterion
        (paragraph, *bullets), (_, *new_bullets) = self._file(held.origin).parts(old), self._head.parts(head)
        aspects = {difference.aspect for difference in differences(old, head, in_markdown=True)}
        honest = [note for note in head.notes if head.state != "skip" and not note_lets_out(note, old.claim)]
        bullet_texts, held_text = set(map(_text, new_bullets)), normalise(" ".join(paragraph))
        inline = [
            note
            for note in honest
            if note not in bullet_texts and note not in held_text and note[0] in "([*_—–-<"
        ]
        paragraph = [*paragraph[:-1], " ".join([paragraph[-1], *inline])]
        if head.passing != old.passing and head.state != "skip":
            paragraph[0] = with_box(paragraph[0], head.passing)
        known, rewrote = set(map(_text, bullets)), not aspects.isdisjoint({"probe", "field sub-bullet"})
        bullets += [
            part
            for part in new_bullets
            if (text := _text(part)) not in known
            and (text in honest or not (rewrote or note_lets_out(text, old.claim)))
        ]
        yield from (line for part in (paragraph, *bullets) for line in part)

    def _put_back(self, held: Held) -> None:
        origin, old = self._file(held.origin), held.criterion
        lines = [origin.lines[number] for number in origin.own(old)]
        section = origin.heading_above(old.line - 1) if self._contract.is_markdown else None
        if self._contract.is_markdown and (not lines[0].strip() or lines[0].lstrip().startswith("|")):
            self._put_after_context(origin, old.line - 1, lines)
            return
        at = self._place_for(held, section)
        if at is None:
            at = len(self._head.lines)
            if section is not None and section not in self._new_sections:
                self._new_sections.add(section)
                lines = ["", section, "", *lines]
        self._inserted.setdefault(at, []).extend(lines)

    def _place_for(self, held: Held, section: str | None) -> int | None:
        """Beside an old neighbour that is still in its section, else at the top of that section."""
        old, file = held.criterion, self._head
        survivors = self._survivors[held.origin]
        start = bisect_left(survivors, old.line, key=lambda survivor: survivor[0])
        end = bisect_right(survivors, old.line, key=lambda survivor: survivor[0])
        before = [head for _, head in survivors[max(start - 1, 0) : start]]
        after = [head for _, head in survivors[end : end + 1]]
        if before and (section is None or file.heading_above(before[0].line - 1) == section):
            return file.own(before[0])[-1] + 1
        if after and (section is None or file.heading_above(after[0].line - 1) == section):
            return after[0].line - 1
        if section is None or section not in file.places:
            return None
        at = file.places[section][0] + 1
        return at + 1 if at < len(file.lines) and not file.lines[at].strip() else at

    def _put_after_context(self, origin: _File, number: int, lines: list[str]) -> None:
        """After the nearest earlier line that head still has. A table's head comes back too, if it went."""
        head = self._head
        if origin not in self._shared_lines:
            self._shared_lines[origin] = [
                index for index, line in enumerate(origin.lines) if line in head.places
            ]
        shared = self._shared_lines[origin]
        if not (index := bisect_left(shared, number)):
            self._inserted.setdefault(0, []).extend(
                ["---", *lines, "---"] if origin.lines[0] == "---" else lines
            )
            return
        earlier = shared[index - 1]
        context = origin.lines[earlier]
        places = head.places[context]
        at = places[min(bisect_left(origin.places[context], earlier), len(places) - 1)] + 1
        start = max(earlier + 1, self._brought_to.get((origin, at), 0))
        self._brought_to[origin, at] = number + len(lines)
        is_inside = context.lstrip().startswith("|") or not lines[0].lstrip().startswith("|")
        self._inserted.setdefault(at, []).extend(
            lines if is_inside else [*origin.lines[start:number], *lines]
        )
