"""Repairs to Markdown contracts, loop files and the features of spec tools, line by line."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from enforcer.commands.fix.damage import Damage, survivors
from enforcer.contracts.annotations import note_lets_out
from enforcer.contracts.dialects import loop
from enforcer.contracts.dialects.markdown.blocks import parse_page, split_lines
from enforcer.contracts.dialects.specs.marks import without_a_pass
from enforcer.contracts.features import Files
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.history.differences import differences
from enforcer.contracts.model import Contract, Criterion, Place
from enforcer.contracts.statuses import with_box
from enforcer.core.documents.encoding import decode
from enforcer.core.git.snapshot import CommitFiles
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

_BULLET = regex(r"^\s*(?:[-*+]|\d+[.)])\s+")
_HEADING = regex(r"#{1,6} ")

_NUMBER = regex(r"^\s*\d{1,9}(?=[.)] )")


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
        # By the version that holds a deleted entry: the old line of each survivor, and its entry in head.
        self._survivors: dict[Contract, list[tuple[int, Criterion]]] = {}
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
        for origin in {held.origin for held in damage.deleted}:
            kept = ((old.line, head) for old, head in survivors(self._lineage, origin))
            self._survivors[origin] = sorted(kept, key=lambda survivor: survivor[0])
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
        kept = self._survivors[held.origin]
        start = bisect_left(kept, old.line, key=lambda survivor: survivor[0])
        end = bisect_right(kept, old.line, key=lambda survivor: survivor[0])
        before = [head for _, head in kept[max(start - 1, 0) : start]]
        after = [head for _, head in kept[end : end + 1]]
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


class FeatureRepair(LineRepair):
    def __init__(self, lineage: Lineage, by_value: bool) -> None:
        super().__init__(lineage, by_value)
        # By its old line: where in head each deleted requirement was put back.
        self._restored_at: dict[int, int] = {}

    def restore(self, damage: Damage) -> str:
        assert self._contract.feature
        for held, head in damage.edited:
            lost = [line for line in self._file(held.origin).lines if line not in self._head.lines]
            for number in self._contract.feature.put_off_at.get(head.position, ()):
                # A heading or a row that was marked goes back to what it was. A new remark goes.
                self._replaced[number - 1] = get_close_matches(self._head.lines[number - 1], lost, 1, 0.5)
        return super().restore(damage)

    def set_back(self, damage: Damage) -> str:
        for number in (line - 1 for _, head in damage.unearned if head for line in head.marked_at):
            self._replaced[number] = without_a_pass(self._head.lines[number]).splitlines()
        return super().set_back(
            damage._replace(unearned=[pair for pair in damage.unearned if pair.head and pair.head.has_box])
        )

    def _rewritten(self, held: Held, head: Criterion) -> Iterator[str]:
        """The held lines, with head's number and tick."""
        origin = self._file(held.origin)
        first, *rest = (origin.lines[number] for number in origin.own(held.criterion))
        if number := _NUMBER.match(self._head.lines[head.line - 1]):
            first = _NUMBER.sub(number[0], first)
        if head.has_box and held.criterion.has_box and head.state != "skip":
            first = with_box(first, head.passing)
        yield from (first, *rest)

    def _put_back(self, held: Held) -> None:
        """After the requirement that came before it, with whichever of the headings between them went too."""
        origin, old = self._file(held.origin), held.criterion
        ends = {line: int(head.place[1]) for line, head in self._survivors[held.origin]} | self._restored_at
        earlier = [entry for entry in held.origin.criteria if entry.line < old.line and entry.line in ends]
        at, present = ends[earlier[-1].line] if earlier else 0, self._head.lines
        pending: list[str] = []
        stop = min(
            (entry.line - 1 for entry in self._contract.criteria if entry.line > at), default=len(present)
        )
        for line in origin.lines[int(earlier[-1].place[1]) if earlier else 0 : old.line - 1]:
            if line.strip() and line in present[at:stop]:
                at, pending = present.index(line, at) + 1, []
            elif not line.strip() and not pending and at < stop and not present[at].strip():
                at += 1
            else:
                pending.append(line)
        lines = [*pending, *(origin.lines[number] for number in origin.own(old))]
        if not pending and "".join(present[at : at + 1]).startswith("#"):
            lines.append("")
        self._inserted.setdefault(at, []).extend(lines)
        self._restored_at[old.line] = at


def unticked(lineage: Lineage, damage: Damage, comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    """For each unearned claim of a requirement with no box, the last task that this change ticked for it."""
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    assert after
    done = {(task.id, task.text) for task in before.tasks if task.state == "done"} if before else set()
    lines: dict[str, set[int]] = defaultdict(set)
    for _, head in damage.unearned:
        tasks = after.serving.get(head.position, ()) if head and not head.has_box else ()
        ticked = [task for task in tasks if task.state == "done" and (task.id, task.text) not in done]
        for task in ([task for task in ticked if not task.optional] or ticked)[-1:]:
            lines[task.path].add(task.line - 1)
    for path, numbers in lines.items():
        yield path, without_ticks(comparison.head, path, numbers)


def without_ticks(files: Files, path: str, numbers: set[int]) -> bytes:
    """A file of tasks, with those on these lines open again. Lines count from 0."""
    source = decode(files.read(path) or b"")
    edited = (
        with_box(line, passing=False) if number in numbers else line
        for number, line in enumerate(split_lines(source.text))
    )
    return source.encode("".join(edited))


def rest_of_the_folder(lineage: Lineage, comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    """What went with a deleted feature's requirements. Without its tasks it would not be started."""
    feature, commit = lineage.last.feature, lineage.last_commit or comparison.base.commit
    if feature and feature.folder and commit:
        files, folder = CommitFiles(comparison.repository, commit), f"{feature.folder}/"
        for path in feature.files if comparison.head.under(folder) else files.under(folder):
            if path not in comparison.head and path != lineage.last.path and (content := files.read(path)):
                yield path, content
