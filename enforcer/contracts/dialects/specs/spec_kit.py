"""spec-kit: `specs/NNN-name/spec.md`, whose FRs and acceptance scenarios are the criteria."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from enforcer.contracts.dialects.specs.labels import look_like_criteria
from enforcer.contracts.dialects.specs.outline import Node
from enforcer.contracts.dialects.specs.plans import tasks_beside, tasks_path, with_tasks
from enforcer.contracts.dialects.specs.requirements import (
    Found,
    assemble,
    is_shelved,
    numbered,
    outcome,
    unboxed,
)
from enforcer.contracts.features import Feature, Files
from enforcer.contracts.model import Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_ID = (
    r"(?P<kind>[A-Z]{1,6})(?:-[A-Z][A-Z0-9]{0,14}){0,3}[-‑_]?[A-Z]?\d{1,5}[A-Za-z]?"
    r"(?:[.-](?:\d{1,4}[a-z]?|[A-Za-z]\b)){0,3}"
)
_DEFINITION = regex(
    rf"(?:[✅❌⚠️🔄]+ *)?(?P<lead>[*_`~\[]{{0,6}})(?P<id>{_ID})(?![A-Za-z0-9])(?P<tail>[*_`~\]]{{0,6}})"
    r"(?P<separator>\s*(?:[:：|.]|[—–-](?=\s))(?:\*\*(?=\s))?)?\s*(?P<text>.*)"
)
_REQUIRING = regex(r"[A-Z]{1,3}R|REQ|RN?F|RN|FN|AC")
_DEMAND = regex(r"\b(?:MUST|SHALL)\b")
_STORY = regex(
    r"(?i)(?:story|\bUS)[ #-]*(\d{1,4}[a-z]?)\b|^\D{1,40}?(\d{1,4}[a-z]?)(?![a-z\d]).*(?<![a-z])P\d\b"
)
_SCENARIO = regex(r"(?i)[*_~]*given\b|(?:[^*]{0,300}\*\*[^*]{1,12}\*\*){3}")
_CITED = regex(
    r"\bUS-?\d{1,4}[a-z]?(?:/AC\d{1,4})?\b|\b(?:N?FR|REQ)(?:-[A-Z]{1,15})?-?\d{1,5}[a-z]?(?:\.\d{1,3})?\b"
)
_RANGE = regex(r"\b(N?FR|REQ)-?(\d{1,4}) ?(?:\.\.\.?|[–~〜-]|to|through) ?(?:\1-?)?(\d{1,4})\b")
_ANSWER = regex(r"[*_]*Q\d*[*_]*[:：].*(?:→|->|\bA[*_]*[:：])")
_NUMBERED_FOLDER = regex(r"(?:^|/)\d{3}[^/]*/[^/]+$")


def _definition(node: Node) -> tuple[str, Found] | None:
    """With its kind: the letters that its id starts with."""
    box, text = unboxed(node)
    match = _DEFINITION.match(text)
    if not match or not (match["separator"] or "*" in match["lead"] or node.kind == "heading"):
        return None
    words = match["text"] if match["tail"] else match["text"].replace("**", "", match["lead"].count("**"))
    if node.kind == "heading":
        words = " ".join((words, *(unboxed(line)[1] for line in node.inside)))
    elif not words and not node.inside:
        return None
    identifier = match["id"].replace("‑", "-")
    return match["kind"], Found(
        node, words or identifier, identifier, box=box, is_struck="~~" in match["lead"]
    )


def _definitions(nodes: list[Node]) -> dict[str, list[Found]]:
    """The requirements under "FR", and the success criteria under "SC"."""
    found: dict[str, list[Found]] = {"FR": [], "SC": []}
    first: dict[str | None, Node] = {}
    matches = [match for node in nodes if node.kind != "code" and (match := _definition(node))]
    # A table, or the answers that `clarify` records, may name an id before the line that defines it.
    for kind, entry in sorted(matches, key=lambda match: _is_a_reference(match[1].node)):
        node = entry.node
        if is_shelved(node) or not (kind == "SC" or _REQUIRING.fullmatch(kind) or _DEMAND.search(entry.text)):
            continue
        twin = first.setdefault(entry.id, node)
        if twin.headings[:2] == node.headings[:2] and (twin is node or not _is_a_reference(node)):
            found["SC" if kind == "SC" else "FR"].append(entry)
    defined = {entry.node for entry in found["FR"]}
    # A heading with an id only groups the requirements under it, where those have their own.
    found["FR"] = [
        entry
        for entry in found["FR"]
        if entry.node.kind != "heading" or defined.isdisjoint(entry.node.inside)
    ]
    for node in defined:
        nested = {line for child in node.inside if child in defined for line in (child, *child.inside)}
        node.inside = [line for line in node.inside if line not in nested]
    return found


def _without_ids(nodes: list[Node]) -> Iterator[Found]:
    for node in nodes:
        if node.kind == "item" and node.parent is None and any(map(_is_for_requirements, node.headings)):
            box, text = unboxed(node)
            yield Found(node, text, box=box)


def _is_for_requirements(heading: Node) -> bool:
    return heading.depth > 1 and "functional requirements" in heading.text.lower()


def _is_a_reference(node: Node) -> bool:
    return node.kind == "row" or any("clarif" in heading.text.lower() for heading in node.headings[1:])


def _story_of(node: Node) -> str | None:
    found = (_STORY.search(heading.text[:300]) for heading in reversed(node.headings) if heading.depth > 1)
    return next((f"US{match[1] or match[2]}" for match in found if match), None)


def _scenarios(nodes: list[Node], taken: set[Node]) -> Iterator[Found]:
    """A story's numbered items, and anywhere else what has the form of Given, When, Then."""
    stories: dict[str | None, list[Node]] = defaultdict(list)
    # By each item, the heading or the label that its list follows.
    leads: dict[Node, Node | None] = {}
    lead = None
    for node in nodes:
        if node.kind in ("heading", "paragraph") and node.parent is None:
            lead = node
        if node.kind == "item" and node.parent is None and node not in taken:
            story, text = _story_of(node), unboxed(node)[1]
            is_numbered = node.number is not None
            if (story and is_numbered) or ((story or is_numbered) and _SCENARIO.match(text)):
                stories[story].append(node)
                leads[node] = lead
    for story, items in stories.items():
        # Beside a list of scenarios, another holds something else, such as the steps of a test.
        plain = {leads[node] for node in items if _SCENARIO.match(unboxed(node)[1])}
        for number, node in numbered([node for node in items if not plain or leads[node] in plain]):
            box, text = unboxed(node)
            yield Found(node, text, name=f"{story}/AC{number}" if story else f"AC{number}", box=box)


def read(path: str, source: Decoded, nodes: list[Node], known: bool) -> Contract | None:
    defined = _definitions(nodes)
    # Many projects have a `specs/` of their own. Only a numbered folder, or an FR, is spec-kit's.
    is_own = bool(_NUMBERED_FOLDER.search(path))
    if is_own and not defined["FR"]:
        defined["FR"] = [entry for entry in _without_ids(nodes) if not _definition(entry.node)]
    taken = {line for entry in (*defined["FR"], *defined["SC"]) for line in (entry.node, *entry.node.inside)}
    found = sorted((*defined["FR"], *_scenarios(nodes, taken)), key=lambda entry: entry.node.start)
    stories = filter(None, map(_story_of, nodes))
    feature = Feature(
        posixpath.dirname(path),
        mentions=frozenset({*stories, *_CITED.findall(source.text)}),
        clarifications=sum(bool(_ANSWER.match(node.text[:2000])) for node in nodes),
    )
    return assemble(
        path,
        source,
        "spec-kit",
        nodes,
        found if is_own or known or defined["FR"] else (),
        known=known,
        expected=is_own,
        clauses=(outcome(entry, f"success criterion {entry.id}") for entry in defined["SC"]),
        feature=feature,
        suspects=_suspects(nodes, {entry.id for entry in (*defined["FR"], *defined["SC"])}),
    )


def _suspects(nodes: list[Node], ids: set[str | None]) -> Iterator[Node]:
    """What is listed among the requirements or the scenarios, or has an id that was not read."""
    listed = set(look_like_criteria(nodes, lambda node: any(map(_holds_requirements, node.headings[1:]))))
    for node in nodes:
        match = _DEFINITION.match(unboxed(node)[1])
        if match and _REQUIRING.fullmatch(match["kind"]):
            if (
                match["id"].replace("‑", "-") not in ids
                and node.kind != "heading"
                and not _is_a_reference(node)
            ):
                yield node
        elif node in listed or (
            node.kind == "item" and not node.parent and any(map(_is_for_requirements, node.headings[-1:]))
        ):
            yield node


def _holds_requirements(heading: Node) -> bool:
    return "requirements" in heading.text.lower() or bool(_STORY.search(heading.text[:300]))


def _cites(task: Node, own: list[Node]) -> list[str]:
    text = " ".join((task.text, *(line.text for line in own)))
    names: list[str] = _CITED.findall(text)
    for kind, first, last in _RANGE.findall(text):
        names += (f"{kind}-{number:0{len(first)}}" for number in range(int(first), int(last) + 1)[:200])
    # Prose mentions other stories ("after US1"). A label says which one the task is for.
    if labels := re.findall(r"US-?\d{1,4}[a-z]?\b", "".join(re.findall(r"\[[^\[\]]{1,40}\]", task.text))):
        return [*labels, *(name for name in names if not name.startswith("US"))]
    story = _story_of(task)
    return [
        *([story] if story else []),
        *(name for name in names if "/" in name or not name.startswith("US")),
    ]


def plan(contract: Contract, files: Files, path: str) -> Contract:
    folder = posixpath.dirname(path)
    return with_tasks(contract, files, tasks_beside(files, folder, _cites), [tasks_path(folder)])
