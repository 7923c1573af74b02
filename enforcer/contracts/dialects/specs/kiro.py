"""Kiro: `.kiro/specs/NAME/requirements.md` or `bugfix.md`, whose acceptance criteria are the criteria."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from enforcer.contracts.dialects.specs.labels import (
    changes_the_subject,
    labelled,
    look_like_criteria,
    names_a_criterion,
)
from enforcer.contracts.dialects.specs.outline import Node
from enforcer.contracts.dialects.specs.plans import tasks_beside, tasks_path, with_tasks
from enforcer.contracts.dialects.specs.requirements import (
    Found,
    assemble,
    is_a_note,
    lines_of,
    numbered,
    outcome,
    unboxed,
)
from enforcer.contracts.features import Feature, Files
from enforcer.contracts.model import Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,2}"
# "Requirement 2", "要件 2: …", "REQ-2", "2. Lockout".
_GROUP = regex(
    rf"[\W_]{{0,8}}(?P<words>(?:[^\W\d_]{{1,20}}[ #-]{{0,2}}){{0,3}}?)(?P<number>{_NUMBER})(?![A-Za-z\d])"
)
_OWN_NUMBER = regex(r"[*_]{0,2}(?:AC[ -]?)?(\d{1,4}(?:\.\d{1,4}){1,2})[*_]{0,2}[.:]?[*_]{0,2}\s+")
_EARS = regex(r"\b(?:SHALL|MUST|THEN)\b")
_ACCEPTANCE = regex(r"(?i)acceptance criteria")
_REQUIREMENTS = regex(r"(?i)\brequirements?\b")
_STORY = regex(r"(?i)[*_]*(?:user story|objective|as an? )")
_PLANNED = regex(r"phase|step|option|sprint|week|milestone|version|v$")
_CITATION = regex(
    r"(?i)(?:requirements?|\breqs?\b|validates)\W{0,6}(?=[\dA-Z])([^_*()]{1,600})"
    r"|(?<!\S)[_*]{1,2}(?!depends|boundary|leverage|prompt|propert|dependenc)[^\W\d_][^_*:：]{0,30}[:：]([^_*]{1,600})"
)
_ASIDE = regex(r"[(（][^()（）]*[)）]")
_CITED = regex(
    rf"(?<![\w.])(?:(?:REQ|AC|R)-?)?({_NUMBER})(?![\w.]\d|\w)(?: ?(?:[-–~〜]|to|through) ?({_NUMBER}))?"
)


def _group_of(node: Node) -> Node | None:
    groups = [heading for heading in node.headings if heading.depth > 1 and _GROUP.match(heading.text)]
    return groups[-1] if groups else None


def _is_criterion(node: Node, group: Node | None, is_labelled: bool) -> bool:
    """`is_labelled`: a heading or a line such as "Acceptance criteria:", in any language, comes before it."""
    if _EARS.search(node.text) and not _STORY.match(node.text):
        return node.kind == "item" or group is not None or bool(_OWN_NUMBER.match(node.text))
    if node.kind != "item":
        return group is not None and bool(_OWN_NUMBER.match(node.text))
    if any(_ACCEPTANCE.search(heading.text) for heading in node.headings[1:]):
        return True
    title = _GROUP.match(group.text) if group else None
    # "## 1. Introduction" numbers a chapter, and "### Requirement 1" a requirement.
    return title is not None and (is_labelled or bool(title["words"] and node.number is not None))


def _candidates(nodes: list[Node]) -> dict[Node | None, list[Node]]:
    groups: dict[Node | None, list[Node]] = defaultdict(list)
    is_labelled = False
    for node in nodes:
        group = _group_of(node)
        if node.kind == "heading":
            is_labelled = group is not None and not _GROUP.match(node.text)
        elif node.kind in ("item", "paragraph") and node.parent is None and not node.is_quoted:
            if _is_criterion(node, group, is_labelled):
                groups[group].append(node)
            elif node.kind == "paragraph" and len(node.text) < 60:
                is_labelled = node.text.endswith((":", "：", "**"))
    # Roadmaps and options have numbered headings too. Where one kind plainly holds criteria, the others do not.
    kinds = {_kind(group) for group, items in groups.items() if group and any(map(_is_plainly_one, items))}
    return {group: items for group, items in groups.items() if not kinds or _kind(group) in (None, *kinds)}


def _kind(group: Node | None) -> str | None:
    title = _GROUP.match(group.text) if group else None
    return title["words"].strip(" #-").lower() if title else None


def _is_plainly_one(node: Node) -> bool:
    return bool(_EARS.search(node.text)) or any(_ACCEPTANCE.search(title.text) for title in node.headings[1:])


def _is_numbered(node: Node) -> bool:
    return node.number is not None or bool(_OWN_NUMBER.match(unboxed(node)[1]))


def _criteria(nodes: list[Node]) -> Iterator[Found]:
    for group, items in _candidates(nodes).items():
        # Beside numbered criteria, a plain bullet is a remark unless it demands something.
        if any(map(_is_numbered, items)):
            items = [node for node in items if _is_numbered(node) or _EARS.search(node.text)]
        title = _GROUP.match(group.text) if group else None
        for number, node in numbered(items):
            box, text = unboxed(node)
            if own := _OWN_NUMBER.match(text):
                yield Found(node, text[own.end() :], name=own[1], box=box)
            else:
                yield Found(node, text, name=f"{title['number']}.{number}" if title else None, box=box)


def _bullets(nodes: list[Node], found: list[Found]) -> Iterator[Found]:
    """The other items under a label of criteria, or right under a requirement. They are numbered after `found`."""
    taken, names = lines_of(entry.node for entry in found), {entry.name for entry in found}
    kinds = {_kind(_group_of(entry.node)) for entry in found} - {None}
    listed = {
        node for label, members in labelled(nodes).items() for node in members if node.parent in (None, label)
    }
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    is_direct = False
    for node in nodes:
        if node.kind == "heading":
            is_direct = node.depth > 1 and _is_a_requirement(node, kinds)
        elif changes_the_subject(node):
            is_direct = False
        elif node.kind == "item" and (node in listed or (is_direct and node.parent is None)):
            box, text = unboxed(node)
            if node.start in taken or node.is_quoted or not text or is_a_note(text) or _STORY.match(text):
                continue
            group = _group_of(node)
            title = _GROUP.match(group.text) if group else None
            free = (f"{title['number']}.{number}" for number in numbers[title["number"]]) if title else ()
            yield Found(node, text, name=next((name for name in free if name not in names), None), box=box)


def _is_a_requirement(heading: Node, kinds: set[str | None]) -> bool:
    """`kinds` are the words that number the headings of the criteria which are plainly such."""
    if (kind := _kind(heading)) and (kind in kinds or not kinds) and not _PLANNED.match(kind):
        return True
    outer = heading.headings[-1:] if _group_of(heading) is None else ()
    return any(title.depth > 1 and _REQUIREMENTS.search(title.text) for title in (heading, *outer))


def read(path: str, source: Decoded, nodes: list[Node], known: bool) -> Contract | None:
    found = list(_criteria(nodes))
    found = sorted((*found, *_bullets(nodes, found)), key=lambda entry: entry.node.start)
    groups = (_GROUP.match(node.text) for node in nodes if node.kind == "heading")
    names = {*(title["number"] for title in groups if title), *(entry.name or "" for entry in found)}
    listed = {node for members in labelled(nodes).values() for node in members}
    defects: list[Found] = []
    if path.lower().endswith("bugfix.md"):
        # 1.x is the defect, which is not to be proven. 3.x must stay as it is, so it rightly passes on the base.
        defects = [entry for entry in found if (entry.name or "").startswith("1.")]
        found = [
            entry._replace(negative=(entry.name or "").startswith("3."))
            for entry in found
            if entry not in defects
        ]
    return assemble(
        path,
        source,
        "kiro",
        nodes,
        found,
        known=known,
        clauses=(outcome(entry, f"defect {entry.name}") for entry in defects),
        feature=Feature(posixpath.dirname(path), mentions=frozenset(names)),
        suspects=(node for node in look_like_criteria(nodes, _may_demand) if not _STORY.match(node.text)),
        listed=(node for node in nodes if _is_listed(node, listed) and not _STORY.match(node.text)),
    )


def _is_listed(node: Node, listed: set[Node]) -> bool:
    return node in listed or any(title in listed or names_a_criterion(title) for title in node.headings[1:])


def _may_demand(node: Node) -> bool:
    """An introduction or a glossary explains SHALL, or sums the requirements up."""
    return any(_GROUP.match(title.text) or _REQUIREMENTS.search(title.text) for title in node.headings[1:])


def cited_numbers(text: str) -> Iterator[str]:
    """Each of "1.2, 3.1-3.4" and the like."""
    for first, last in _CITED.findall(_ASIDE.sub("", text)):
        group, dot, start = first.rpartition(".")
        other, _, stop = last.rpartition(".")
        if last and other in (group, ""):
            yield from (f"{group}{dot}{number}" for number in range(int(start), int(stop) + 1)[:200])
        else:
            yield from filter(None, (first, last))


def _cites(task: Node, own: list[Node]) -> Iterator[str]:
    for line in (task, *own):
        for named, emphasised in _CITATION.findall(line.text[:5000]):
            # "**Port:** 8080" is a detail. A citation is in italics, and holds little but numbers.
            listed = named or (emphasised if "_" in line.text or "." in emphasised else "")
            if listed.lstrip()[:4].strip("REQAC-")[:1].isdecimal():
                yield from cited_numbers(listed)


def plan(contract: Contract, files: Files, path: str) -> Contract:
    folder = posixpath.dirname(path)
    return with_tasks(contract, files, tasks_beside(files, folder, _cites), [tasks_path(folder)])
