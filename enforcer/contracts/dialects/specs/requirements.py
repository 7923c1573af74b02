"""What the spec tools' readers share: one requirement as a criterion, and a file of them as a contract."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from enforcer.contracts.annotations import opens_with_a_postponement, split_notes, trailers, without_markup
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.structured.vocabulary import puts_away, role_of, state_of
from enforcer.contracts.features import Feature
from enforcer.contracts.model import Clause, Contract, Criterion, State, Terms
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

HOLE = regex(r"\[NEEDS CLARIFICATION[^\[\]]*\]")
_BOOKKEEPING = ("status", "note", "evidence", "free")
_BOX = regex(r"\[([^\[\]]?)\](?![(\[])\s*")
_PLACEHOLDER = regex(
    r"\[(?<!\S\[)(?!NEEDS CLARIFICATION|Source:)[A-Za-z][^\[\]]{2,200}\](?![(\[])|\{\{[^{}]{1,80}\}\}"
)
_TAG = regex(r"[*_]{0,2}[\[(][^\[\]()]{1,80}[\])]")
_NAME = r"(?<![\w.])(?:[A-Z][A-Z0-9-]{0,30}\d[a-z]?|\d{1,4}\.\d{1,4}|US\d{1,4}/AC\d{1,4})(?![\w/])"
_NAMES = regex(rf"{_NAME}(?:[*_`]{{0,2}}(?:, | and |, and | & )[*_`]{{0,2}}{_NAME}){{0,50}}")
_LINKING = regex(
    r"[\s*_`:：—–-]*(?:\([^()]{0,80}\) )?(?:(?:is|are|was|were|has been|have been|will be) )?(?:now )?"
)
# Requirements name source files all the time, and offer none of them as proof.
_CITES_EVIDENCE = regex(r"(?i)(?:evidence|verification)[/:]")
_FIELD = regex(r"\[?([^\W\d][^:：\d]{0,30})[:：]")
_STORY_PRIORITY = regex(r"(?<![A-Za-z])P(\d)(?!\d)")


class Found(NamedTuple):
    """A requirement as a reader finds it."""

    node: Node
    text: str
    id: str | None = None
    name: str | None = None
    box: str | None = None
    steps: tuple[str, ...] = ()
    negative: bool = False
    is_struck: bool = False


def plain(text: str) -> str:
    """Emphasis is a formatter's to change."""
    return without_markup(normalise(text))


def unboxed(node: Node) -> tuple[str | None, str]:
    box = _BOX.match(node.text) if node.box is None else None
    return (box[1], node.text[box.end() :]) if box else (node.box, node.text)


def is_a_note(line: str) -> bool:
    return split_notes(f"claim — {line}")[0] == "claim"


def lines_of(nodes: Iterable[Node]) -> set[int]:
    """Theirs, and those of all that is under them."""
    return {number for node in nodes for number in range(node.start, node.until)}


def numbered(nodes: Sequence[Node]) -> Iterator[tuple[int, Node]]:
    """By the numbers as written, unless they repeat, as when every item is written `1.`."""
    written = [node.number for node in nodes if node.number is not None]
    numbers = written if len(set(written)) == len(nodes) else range(1, len(nodes) + 1)
    return zip(numbers, nodes, strict=True)


def is_shelved(node: Node) -> bool:
    """Whether it is under a heading such as "Out of Scope". The page's title may be anything."""
    return any(heading.depth > 1 and _shelves(heading.text) for heading in node.headings)


def _shelves(title: str) -> bool:
    return puts_away(
        re.sub(r"(?i)\s(requirements|scope|considerations|releases?)$", " items", title)
    ) or puts_away(title)


def _story_priority(node: Node) -> float | None:
    found = (_STORY_PRIORITY.search(heading.text) for heading in reversed(node.headings))
    return next((float(match[1]) for match in found if match), None)


@lru_cache(maxsize=50_000)
def _remarks(text: str) -> tuple[str, ...]:
    """The tag that opens a text, and whatever has the form of a note at its end."""
    tag = _TAG.match(text)
    return (*([tag[0]] if tag else []), *(text[start:] for start, _ in trailers(text)))


def _is_put_off(text: str) -> bool:
    return text.startswith("~~") or any(map(opens_with_a_postponement, _remarks(text)))


def _is_placeholder(text: str) -> bool:
    return 2 * sum(map(len, _PLACEHOLDER.findall(text))) >= len(text)


def _criterion(found: Found, position: int) -> Criterion:
    node, text = found.node, plain(found.text)
    claim, trailing = split_notes(text.replace("~~", ""))
    notes = [*node.notes, *trailing, *(note for child in node.inside for note in child.notes)]
    details: list[str] = []
    for child in () if found.steps or node.kind == "heading" else node.inside:
        line = plain(unboxed(child)[1])
        is_note = child.is_quoted != node.is_quoted or is_a_note(line)
        (notes if is_note or opens_with_a_postponement(line) else details).append(line)
    is_put_off = found.is_struck or _is_put_off(text) or any(map(opens_with_a_postponement, notes))
    marked_at = tuple(number + 1 for number in node.ticks) if found.box is None else ()
    state: State = "skip" if is_put_off else "pass" if marked_at else state_of(found.box or "") or "open"
    return Criterion(
        position,
        node.start + 1,
        (node.start, node.until),
        Terms(
            found.id,
            (("claim", claim),),
            found.steps,
            found.negative,
            extras=tuple(("sub-bullet", line) for line in details if line),
        ),
        state,
        tuple(notes),
        tuple(text for text in (*_remarks(claim)[-1:], *details) if _CITES_EVIDENCE.search(text)),
        priority=_story_priority(node),
        name=found.name,
        has_box=found.box is not None,
        marked_at=marked_at,
        is_requirement=True,
    )


def outcome(found: Found, name: str) -> Clause:
    """Locked text that needs no proof. A mark that puts it off is part of that text."""
    text = plain(found.text)
    kept = text if _is_put_off(text) else split_notes(text)[0]
    return Clause(
        name, f"~~{kept}" * found.is_struck or kept, found.node.start + 1, (found.node.start, found.node.end)
    )


def _loose_text(listed: Iterable[Node], taken: set[int]) -> Iterator[Clause]:
    """What else stands among the criteria qualifies them, unless it is a remark or a field such as "Status: …"."""
    for node in listed:
        text = plain(node.text)
        field = _FIELD.match(text)
        is_bookkeeping = field and (
            role_of(field[1]) in _BOOKKEEPING or field[1].startswith(("Total", "Source"))
        )
        is_a_remark = node.is_quoted or is_a_note(text) or is_bookkeeping
        if text and not (node.start in taken or is_a_remark or is_shelved(node)):
            yield outcome(Found(node, node.text), "text among the criteria")


def _postponed_names(node: Node) -> Iterator[str]:
    """The requirements that a line elsewhere puts off: "FR-003 is deferred", or a row of a table."""
    for names in _NAMES.finditer(node.text[:2000]):
        rest = node.text[names.end() : names.end() + 300]
        leads = not node.text[: names.start()].strip("*_`~[]x ")
        linking = _LINKING.match(rest)
        assert linking
        remarks = node.cells[1:] if leads and node.kind == "row" else [rest[linking.end() :]]
        if any(map(opens_with_a_postponement, remarks)) or (leads and is_shelved(node)):
            yield from re.findall(_NAME, names[0])


def _put_off_at(
    entries: list[Found], criteria: list[Criterion], nodes: list[Node]
) -> dict[int, tuple[int, ...]]:
    lines: dict[int, list[int]] = defaultdict(list)
    positions = {entry.label: entry.position for entry in criteria}
    own = {node for found in entries for node in (found.node, *found.node.inside)}
    for node in nodes:
        if node not in own and node.kind != "code":
            for name in positions.keys() & _postponed_names(node):
                lines[positions[name]] += range(node.start + 1, node.end + 1)
    marked = {node for node in nodes if node.kind == "heading" and node.depth > 1 and _is_put_off(node.text)}
    for position, found in enumerate(entries, 1) if marked else ():
        lines[position] += (heading.start + 1 for heading in found.node.headings if heading in marked)
    return {position: tuple(numbers) for position, numbers in lines.items() if numbers}


def assemble(
    path: str,
    source: Decoded,
    dialect: str,
    nodes: list[Node],
    found: Iterable[Found],
    *,
    known: bool,
    expected: bool = True,
    clauses: Iterable[Clause] = (),
    feature: Feature | None = None,
    suspects: Iterable[Node] = (),
    listed: Iterable[Node] = (),
) -> Contract | None:
    """None for a template.

    `expected`: the path leaves no doubt that the file should hold requirements. `suspects` look like requirements.
    `listed` is all that stands under a label of criteria.
    """
    candidates = [entry for entry in found if not is_shelved(entry.node)]
    entries = [entry for entry in candidates if not _is_placeholder(plain(entry.text))]
    is_template = len(entries) < len(candidates) and all(HOLE.search(entry.text) for entry in entries)
    if not known and (is_template or not nodes or not (entries or expected)):
        return None
    criteria = [_criterion(entry, position) for position, entry in enumerate(entries, 1)]
    put_off, locked = _put_off_at(entries, criteria, nodes), list(clauses)
    read = lines_of(entry.node for entry in candidates).union(clause.line - 1 for clause in locked)
    unread = {
        node.start + 1: plain(node.text)
        for node in suspects
        if not (node.start in read or is_shelved(node) or _is_placeholder(node.text) or is_a_note(node.text))
    }
    if entries:
        locked += _loose_text(listed, read.union(line - 1 for line in unread))
    return Contract(
        path,
        dialect,
        source,
        tuple(entry._replace(state="skip") if entry.position in put_off else entry for entry in criteria),
        tuple(clause for clause in locked if not _is_placeholder(clause.text)),
        feature=(feature or Feature(posixpath.dirname(path)))._replace(put_off_at=put_off, unread=unread),
    )


Reader = Callable[[str, Decoded, list[Node], bool], Contract | None]


def read_feature(read: Reader, path: str, source: Decoded, known: bool) -> Contract | None:
    """Where a status was taken out of a criterion, it also has the terms that it gives with the status left in."""
    nodes = outline(source.text, statuses_apart=True)
    contract = read(path, source, nodes, known)
    if contract is None:
        return None
    firsts = {entry.line - 1 for entry in contract.criteria}
    altered = {node.start for node in nodes if node.is_altered or (node.box and node.start not in firsts)}
    if all(altered.isdisjoint(range(*map(int, entry.place))) for entry in contract.criteria):
        return contract
    as_written = read(path, source, outline(source.text), True)
    former = {entry.line: entry.terms for entry in as_written.criteria} if as_written else {}
    criteria = (
        entry._replace(former=former[entry.line])
        if former.get(entry.line, entry.terms) != entry.terms
        else entry
        for entry in contract.criteria
    )
    return replace(contract, criteria=tuple(criteria))
