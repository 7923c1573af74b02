"""Repairs to a spec tool's feature: its requirements, the ticks that claimed them, and its folder."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from enforcer.commands.fix.damage import Damage
from enforcer.commands.fix.lines import LineRepair
from enforcer.contracts.dialects.markdown.blocks import split_lines
from enforcer.contracts.editing import with_box
from enforcer.contracts.features import Files
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.model import Criterion
from enforcer.core.documents.encoding import decode
from enforcer.core.git.trees import CommitFiles
from enforcer.core.patterns import regex

_NUMBER = regex(r"^\s*\d{1,9}(?=[.)] )")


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
        ends = {
            other.criterion.line: int(head.place[1])
            for other, head in self._lineage.pairs
            if other and head and other.origin is held.origin
        } | self._restored_at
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
    if feature and commit:
        files, folder = CommitFiles(comparison.repository, commit), f"{feature.folder}/"
        for path in feature.files if comparison.head.under(folder) else files.under(folder):
            if path not in comparison.head and path != lineage.last.path and (content := files.read(path)):
                yield path, content
