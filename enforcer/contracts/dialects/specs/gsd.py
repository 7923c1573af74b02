"""GSD: `.planning/REQUIREMENTS.md`, whose current requirements are the criteria. Phases and plans are its tasks."""

import html
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from enforcer.contracts.dialects.specs.labels import DEMAND
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.plans import text_in, with_tasks
from enforcer.contracts.dialects.specs.requirements import Found, assemble, plain, unboxed
from enforcer.contracts.features import Feature, Files, Task
from enforcer.contracts.model import Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_ID = r"[A-Z][A-Z0-9]{0,14}(?:[-_][A-Z0-9]{1,14}){0,3}-[A-Z]?\d{1,4}[a-z]?(?:\.\d{1,3})?"
_DEFINITION = regex(
    rf"(?P<lead>[*_`~]{{0,6}})(?P<id>{_ID}|[A-Z]{{1,4}}\d{{1,4}}(?:\.\d{{1,3}})?(?=\*\*|:))(?![\w-]|\.\.)"
    r"(?P<tail>[*_`~]{0,6})(?:\s*(?:[:：]|[—–-](?=\s)))?(?:\*\*(?=\s))?\s*(?P<text>.+)"
)
_IDS = regex(rf"(?<![\w-]){_ID}\b")
_RANGE = regex(r"\b([A-Z][A-Z0-9]{0,14})-(\d{1,4}) ?(?:\.\.\.?|[–~]|to|through) ?(?:\1-)?(\d{1,4})\b")
_VERSION = regex(r"(?i)\bv(\d+(?:\.\d+)*)")
_LATER = regex(r"(?i)\b(?:future|deferred|backlog|later|next milestone)\b")
_REQUIREMENTS = regex(r"(?i)^(?!.*(?:trace|coverage|mapping)).*requirements")
_PHASE = regex(r"[*_]*[^\W\d_]{1,12} ?0*(\d{1,4}(?:\.\d{1,3})?)\b")
_LISTED = regex(r"[*_]*[^\W\d_][^*:：]{0,20}(?:[:：][*_]*|[*_]+[:：])[\s\[`]*[A-Z]")
_PLAN_FILE = regex(r"/0*(\d{1,4}(?:\.\d{1,3})?)[^/]{0,255}/([^/]{0,255})PLAN([^/]{0,255})\.md$")
_PLAN_CITES = regex(r"^requirements:(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_AUTOMATED = regex(r"<automated>((?:(?!<automated>).){1,4000}?)</automated>", re.DOTALL)


def _section(node: Node) -> Node | None:
    return next((heading for heading in node.headings if heading.depth == 2), None)


def _is_for_later(node: Node, first: Node) -> bool:
    """Whether its headings put it after the milestone that the file's first requirement belongs to."""
    own = [heading for heading in node.headings if heading.depth > 1 and heading not in first.headings]
    current = next(
        (found[1] for outer in reversed(first.headings) if (found := _VERSION.search(outer.text))), "1"
    )
    versions = (found[1] for heading in own if (found := _VERSION.match(heading.text.strip("*_ "))))
    return any(_numbers(version) > _numbers(current) for version in versions) or any(
        heading.depth == 2 and _LATER.search(heading.text) for heading in own
    )


def _numbers(version: str) -> tuple[int, ...]:
    return (*(int(part[:6]) for part in version.split(".")), 0, 0)[:3]


def _definitions(nodes: list[Node]) -> Iterator[Found]:
    for node in (node for node in nodes if node.kind == "item"):
        box, text = unboxed(node)
        if (match := _DEFINITION.match(text)) and (box is not None or "**" in match["lead"]):
            words = (
                match["text"] if match["tail"] else match["text"].replace("**", "", match["lead"].count("**"))
            )
            yield Found(node, words, match["id"], box=box, is_struck="~~" in match["lead"])


def _is_of_requirements(section: Node | None) -> bool:
    return section is not None and bool(_REQUIREMENTS.search(section.text))


def _may_define(node: Node) -> bool:
    """The table that maps each id to its phase defines none."""
    if node.kind == "row":
        return _is_of_requirements(_section(node)) and not any(map(_PHASE.match, node.cells[1:2]))
    return node.kind == "heading" and node.depth > 2


def _titled(nodes: list[Node], found: list[Found]) -> Iterator[Found]:
    """Those that are a row, or a heading with what is under it. One that heads other requirements only groups them."""
    items, ids = {entry.node for entry in found}, {entry.id for entry in found}
    for node in filter(_may_define, nodes):
        match = _DEFINITION.match(node.text)
        if match and "-" in match["id"] and match["id"] not in ids and items.isdisjoint(node.inside):
            ids.add(match["id"])
            words = " ".join((match["text"].lstrip("| "), *(unboxed(line)[1] for line in node.inside)))
            yield Found(node, words, match["id"], is_struck="~~" in match["lead"])


def read(path: str, source: Decoded, nodes: list[Node], known: bool) -> Contract | None:
    if not known and "[CAT]-01" in source.text:
        return None  # The template, whose other examples read like real requirements.
    found = list(_definitions(nodes))
    found = sorted((*found, *_titled(nodes, found)), key=lambda entry: entry.node.start)
    # Requirements for later have no boxes, whatever their heading says and in any language.
    if boxed := {_section(entry.node) for entry in found if entry.box is not None}:
        found = [entry for entry in found if _section(entry.node) in boxed]
    found = [entry for entry in found if not _is_for_later(entry.node, found[0].node)]
    feature = Feature(posixpath.dirname(path), mentions=frozenset(_IDS.findall(source.text)))
    suspects = _suspects(nodes, found)
    return assemble(path, source, "gsd", nodes, found, known=known, feature=feature, suspects=suspects)


def _suspects(nodes: list[Node], found: list[Found]) -> Iterator[Node]:
    """Among the current requirements, a box or a demand with no id. Anywhere but later, an id that was not read."""
    ids, sections = {entry.id for entry in found}, {_section(entry.node) for entry in found}
    for node in nodes:
        box, text = unboxed(node)
        if node.kind == "code" or (found and _is_for_later(node, found[0].node)):
            continue
        if definition := _DEFINITION.match(text):
            is_listed = _section(node) in sections or _is_of_requirements(_section(node))
            if definition["id"] not in ids and (box is not None or is_listed):
                yield node
        elif _section(node) in sections and node.kind == "item" and (box is not None or DEMAND.search(text)):
            yield node


def _cited(text: str) -> tuple[str, ...]:
    spans = (
        f"{kind}-{number:0{len(first)}}"
        for kind, first, last in _RANGE.findall(text)
        for number in range(int(first), int(last) + 1)[:200]
    )
    return tuple(dict.fromkeys((*_IDS.findall(text), *spans)))


@lru_cache(maxsize=8)
def _phases(path: str, text: str) -> dict[str, Task]:
    """By its number, each phase of the roadmap that lists requirements."""
    nodes = outline(text)
    boxes = (unboxed(node) for node in nodes if node.kind == "item")
    done = {phase[1] for box, words in boxes if box in ("x", "X") and (phase := _PHASE.match(words))}
    phases = {}
    for heading in (node for node in nodes if node.kind == "heading" and node.depth > 1):
        if phase := _PHASE.match(heading.text):
            lists = (
                node.text
                for node in heading.inside
                if node.headings[-1] is heading and _LISTED.match(node.text)
            )
            if cites := next(
                filter(None, (_cited(line) for line in lists if _IDS.match(_after_label(line)))), ()
            ):
                label, _, title = plain(heading.text).partition(":")
                state = "done" if phase[1] in done else "open"
                phases[phase[1]] = Task(path, heading.start + 1, label, title.strip(), state, cites=cites)  # type: ignore[arg-type]
    return phases


def _after_label(line: str) -> str:
    label = _LISTED.match(line)
    return line[label.end() - 1 :] if label else line


def _commands(text: str) -> Iterator[str]:
    for found in _AUTOMATED.findall(text):
        command = html.unescape(found).strip().removeprefix("<![CDATA[").removesuffix("]]>").strip("` \n")
        if command and not command.startswith("MISSING"):
            yield command


def _plans(files: Files, folder: str) -> Iterator[tuple[str, Task]]:
    """Each with its phase's number. A plan is done once it has a summary."""
    paths = files.under(f"{folder}/phases/")
    for path in paths:
        if name := _PLAN_FILE.search(path):
            text = text_in(files, path).replace("\r\n", "\n")
            cites = _PLAN_CITES.search(text.partition("\n---")[0])
            is_done = f"{posixpath.dirname(path)}/{name[2]}SUMMARY{name[3]}.md" in paths
            task = Task(
                path,
                text.count("\n", 0, cites.start()) + 1 if cites else 1,
                f"{name[2]}PLAN{name[3]}",
                posixpath.basename(posixpath.dirname(path)),
                "done" if is_done else "open",
                cites=_cited(cites[1]) if cites else (),
                commands=tuple(_commands(text)),
            )
            yield name[1], task


def plan(contract: Contract, files: Files, path: str) -> Contract:
    folder = posixpath.dirname(contract.path)
    roadmap = f"{folder}/ROADMAP.md"
    tasks = [*_phases(roadmap, text_in(files, roadmap)).items(), *_plans(files, folder)]
    # Earlier milestones leave their phases behind, and may have used the same ids. The table names this one's.
    rows = (node.cells for node in outline(contract.source.text) if node.kind == "row")
    traced = {
        phase[1]
        for name, *cells in rows
        if name.strip("*` ") in contract.by_id
        for cell in cells[:2]
        if (phase := _PHASE.match(cell) or _PHASE.match(f"Phase {cell}"))
    }
    current = tuple(
        task
        for phase, task in tasks
        if (
            phase in traced
            if traced
            else task.state == "open" and not contract.by_id.keys().isdisjoint(task.cites)
        )
    )
    planned = with_tasks(contract, files, current, [roadmap, *(task.path for _, task in tasks)])
    assert planned.feature
    # What a finished plan cited is history, and no longer a fault of the plan.
    strays = tuple(stray for stray in planned.feature.strays if stray[0].state == "open")
    return replace(planned, feature=planned.feature._replace(strays=strays))
