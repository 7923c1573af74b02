"""BMAD's stories and specs: one file with acceptance criteria, and tasks that cite them as `(AC: 1, 2)`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from operator import is_not

from enforcer.contracts.dialects.markdown.blocks import split_lines
from enforcer.contracts.dialects.specs import labels
from enforcer.contracts.dialects.specs.kiro import cited_numbers
from enforcer.contracts.dialects.specs.labels import DEMAND, LABEL, NUMBERED, STEP, names_a_criterion
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.plans import read_tasks, with_tasks
from enforcer.contracts.dialects.specs.requirements import (
    Found,
    assemble,
    lines_of,
    numbered,
    outcome,
    unboxed,
)
from enforcer.contracts.features import Feature, Files
from enforcer.contracts.model import Clause, Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_CITATION = regex(r"\(ACs?\b[^()]{1,200}\)|\(AC\d[^()]{0,200}\)")
_OWN_NUMBER = regex(
    r"[*_]{0,2}(?:AC[ #-]{0,2}|(?=[\d.]{3,12}[*_]{0,2}:))(\d{1,4}(?:\.\d{1,4}){0,2})\b[*_]{0,2}[:.]?[*_]{0,2}\s*"
)
# Sections that quote the criteria, or report on them.
_RECORD = regex(
    r"(?i)\b(?:notes?|record|review|qa results|change ?log|references|verification|validation|coverage|status)\b"
)
# Among the criteria, "Input validation" and "Status page" are topics.
_INNER_RECORD = regex(
    r"(?i)\b(?:notes?|record|qa results|change ?log|references|coverage)\W*$"
    r"|^\W*(?:(?:acs?|acceptance criteria|implementation|code|test) )?(?:review|verification|validation|status)\W*$"
)
_GIVEN = regex(r"(?i)[*_ ]{0,3}(?:given|scenario|feature)\b")
_QUANTITY = regex(r" ?[^\W\d_A-Z]| ?[A-Z]{2}\b|%|-\w")
_GHERKIN = regex(r"\bGiven\b.{1,1000}\b[Tt]hen\b")
_FROZEN = regex(r"</?frozen-after-approval\b[^<>]{0,300}>")
_STATUS = regex(r"(?im)^[*_#> ]{0,8}status(?:[*_ ]{0,3}:|[*_ ]{0,3}\r?$)[\W_]{0,12}([a-z][a-z -]{0,30})")
_UNDERWAY = regex(
    r"(?i)in[ -]?(?:progress|review|dev)|(?:ready[ -]for[ -])?(?:review|done)|complete|built|implemented"
)
_DRAFT = regex(r"(?i)draft|backlog")
_STORY = regex(r"(?i)^# \W{0,4}story\b", re.MULTILINE)


def _section(nodes: list[Node], title: str) -> Node | None:
    headings = (node for node in nodes if node.kind == "heading" and node.depth == 2)
    return next((node for node in headings if node.text.lower().startswith(title)), None)


def _is_in_a_record(node: Node) -> bool:
    pattern = _RECORD
    for heading in (*node.headings, node):
        if heading.kind == "heading" and heading.depth > 1:
            if pattern.search(heading.text) and not names_a_criterion(heading):
                return True
            if LABEL.match(heading.text):
                pattern = _INNER_RECORD
    return False


def _listed(nodes: list[Node]) -> list[Node]:
    """All that stands under a label of criteria. With no label, all that is under a heading such as "AC 1"."""
    listed: set[Node] = set()
    for label, members in labels.labelled(nodes).items():
        if not any(map(_is_in_a_record, label.headings)):
            listed.update(members)
            if label.kind == "paragraph" and (rest := LABEL.sub("", label.text, count=1)):
                label.text = rest
                listed.add(label)
            for node in (node for node in members if node.parent is label):
                node.parent = None
    section = _section(nodes, "acceptance criteria")
    if section and (not _RECORD.search(section.text) or (not listed and _section(nodes, "tasks"))):
        listed.update(section.inside)
    # "Security Acceptance Criteria", and the like. After the tasks, such a section reports on the work.
    for title in takewhile(partial(is_not, _section(nodes, "tasks")), nodes):
        is_a_section = title.kind == "heading" and title.depth == 2
        if is_a_section and "acceptance criteria" in title.text.lower() and not _RECORD.search(title.text):
            listed.update(title.inside)
    if not listed:
        titles = (node for node in nodes if node.kind == "heading" and names_a_criterion(node))
        listed = {node for title in titles if not _is_in_a_record(title) for node in (title, *title.inside)}
    return [node for node in nodes if node in listed]


def _titled(listed: list[Node]) -> Iterator[Found]:
    for node in listed:
        if node.kind == "heading" and (own := _OWN_NUMBER.match(node.text.lstrip("~"))):
            words = (node.text.lstrip("~")[own.end() :], *(line.text for line in node.inside))
            yield Found(node, " ".join(words), name=f"AC{own[1]}", is_struck=node.text.startswith("~~"))


def _items(listed: list[Node]) -> Iterator[Found]:
    for number, node in numbered([node for node in listed if node.kind == "item" and node.parent is None]):
        box, text = unboxed(node)
        written = _OWN_NUMBER.match(text)
        name = f"AC{written[1] if written else number}"
        yield Found(node, text[written.end() :] if written else text, name=name, box=box)


def _title(node: Node) -> re.Match[str] | None:
    """A title's number is not locked, so it must be a position: those of "Returns 404" and "3 misses" are not."""
    title = NUMBERED.match(node.cells[0] if node.kind == "row" else node.text)
    if title is None or names_a_criterion(node) or _OWN_NUMBER.match(node.text):
        return title
    is_bare = not title["words"] and not _QUANTITY.match(title.string, title.end("number"))
    return title if is_bare and node.kind in ("heading", "row") else None


def _demands(text: str) -> bool:
    return bool(DEMAND.search(text) or _GHERKIN.search(text))


def _may_open(node: Node) -> bool:
    return node.kind in ("heading", "row") or bool(
        _title(node) or _GIVEN.match(node.text) or _demands(node.text)
    )


def _continues(passage: list[Node], node: Node) -> bool:
    first = passage[0]
    if first.kind == "row":
        return False
    if node.kind == "heading":
        return first in node.headings and bool(_title(first)) and not _title(node)
    if node.kind == "row":
        return len(passage) > 1 or bool(_title(first))
    if _title(node) or (_GIVEN.match(node.text) and first.kind != "heading" and not _title(first)):
        return False
    if first.kind == "code" and _GHERKIN.search(node.text):
        return False
    is_only_a_title = len(passage) == 1 and labels.is_a_label(first)
    return first.kind == "heading" or is_only_a_title or node.kind == "code" or bool(STEP.match(node.text))


def _passages(listed: list[Node]) -> Iterator[tuple[list[Node], bool]]:
    """The criteria that are written as prose or as rows, each with whether list items follow it."""
    passage: list[Node] = []
    has_items = False
    for node, following in zip(listed, [*listed[1:], None], strict=False):
        if node.kind == "item" or node.parent:
            has_items = True
            # A tick on a scenario's title is a tick on each of its steps.
            node.ticks += passage[0].ticks[:1] if passage and _title(passage[0]) else []
        elif passage and _continues(passage, node):
            passage.append(node)
        else:
            yield from [(passage, has_items)] if passage else ()
            opens_one = _may_open(node) and not (node.is_quoted or labels.is_a_header(node, following))
            passage, has_items = [node] if opens_one else [], False
    yield from [(passage, has_items)] if passage else ()


def _prose(listed: list[Node], names: set[str | None]) -> tuple[list[Found], list[Clause]]:
    """The criteria, and the titles of those whose steps are list items, which are criteria already."""
    found, titles = [], []
    spare = (name for number in count(1) if (name := f"AC{number}") not in names)
    for (first, *rest), has_items in _passages(listed):
        title = _title(first)
        words = first.text[title.end() :].lstrip("| ") if title else first.text
        if title and first.text.startswith("**") and "**" not in title[0][2:]:
            words = words.replace("**", "", 1)
        # As a heading, it takes all of its lines for its claim.
        node, text = (
            replace(first, kind="heading", inside=rest),
            " ".join((words, *(line.text for line in rest))),
        )
        entry = Found(node, text.strip(), is_struck=first.text.startswith("~~"))
        has_steps = any(STEP.match(line.text) for line in (first, *rest)) or _demands(text)
        if not entry.text or (first.kind == "heading" and not title and (_is_in_a_record(first) or not rest)):
            continue
        if has_items and not has_steps:
            titles += [outcome(entry, "title of a criterion")] if title else []
            continue
        name = f"AC{title['number']}" if title and f"AC{title['number']}" not in names else next(spare)
        names.add(name)
        found.append(entry._replace(name=name))
    return found, titles


def _frozen(source: Decoded, nodes: list[Node], taken: set[int]) -> Iterator[Clause]:
    """What a person approved, and BMAD tells the agent to leave alone."""
    if "<frozen-after-approval" not in source.text:
        return
    tags = [node for node in nodes if node.kind != "code" and _FROZEN.search(node.text)]
    last = tags[1].end if tags[1:] else len(split_lines(source.text))
    for node in nodes if tags else ():
        text = _FROZEN.sub("", node.text).strip()
        if tags[0].start <= node.start < last and node.kind != "heading" and text and node.start not in taken:
            yield outcome(Found(node, text), "frozen intent")


def _suspects(nodes: list[Node], listed: list[Node]) -> Iterator[Node]:
    """A step among the criteria, or under a heading such as "AC 1" that stands apart from them."""
    among = set(listed)
    for node in (node for node in nodes if node.kind != "heading" and STEP.match(node.text)):
        if node in among or (any(map(names_a_criterion, node.headings)) and not _is_in_a_record(node)):
            yield node


def read(path: str, source: Decoded, nodes: list[Node], known: bool) -> Contract | None:
    listed = _listed(nodes)
    found = list(_titled(listed))
    taken = lines_of(entry.node for entry in found)
    rest = [node for node in listed if node.start not in taken and not (found and _is_in_a_record(node))]
    names: set[str | None] = {entry.name for entry in found}
    found += (entry._replace(name=None) if entry.name in names else entry for entry in _items(rest))
    prose, titles = _prose(rest, {entry.name for entry in found})
    found = sorted((*found, *prose), key=lambda entry: entry.node.start)
    frozen = _frozen(source, nodes, lines_of(entry.node for entry in found))
    return assemble(
        path,
        source,
        "bmad",
        nodes,
        found,
        known=known,
        # Other files share these folders: retrospectives, reviews, and changes too small to have criteria.
        expected=bool(
            listed or (_STORY.search(source.text) and not re.search("(?i)review|report|retro", path))
        ),
        clauses=(*titles, *frozen),
        feature=Feature(path.removesuffix(".md")),
        suspects=_suspects(nodes, rest),
        listed=(node for node in rest if not _is_in_a_record(node)),
    )


def _cites(task: Node, own: list[Node]) -> Iterator[str]:
    for citation in _CITATION.findall(task.text):
        yield from (f"AC{number}" for number in cited_numbers(citation[1:-1]))


def plan(contract: Contract, files: Files, path: str) -> Contract:
    """With no heading for them, its tasks are all the boxes outside its criteria."""
    text = contract.source.text
    section = _section(outline(text), "tasks")
    taken = {number for entry in contract.criteria for number in range(*map(int, entry.place))}
    tasks = tuple(
        task
        for task in read_tasks(contract.path, text, _cites)
        if task.line - 1 not in taken and (section is None or section.start < task.line <= section.until)
    )
    planned = with_tasks(contract, files, tasks, [])
    assert planned.feature
    status = found[1] if (found := _STATUS.search(text)) else ""
    # A story with no tasks has no first tick to wait for.
    if _UNDERWAY.match(status) or not (tasks or _DRAFT.match(status)):
        return replace(planned, feature=planned.feature._replace(started=True))
    return planned
