"""OpenSpec: a change's deltas, and the standing specs. A requirement's scenarios are its steps."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from enforcer.contracts.dialects.specs.labels import DEMAND
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.plans import tasks_beside, tasks_path, with_tasks
from enforcer.contracts.dialects.specs.requirements import Found, assemble, plain
from enforcer.contracts.features import Feature, Files
from enforcer.contracts.model import Contract
from enforcer.contracts.names import openspec_place
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_LABELLED = regex(r"(?P<struck>~~)?(?P<label>[^:：]{1,30})[:：]\s*(?P<name>.*)")
_TITLE = regex(r"(?i)[*_]*(?:requirement|scenario)\b")
_OPERATION = regex(r"(?i)(added|modified|removed|renamed)\b")
_NAMED_IN_A_LINE = regex(r"(?i)(?:(from|to):\s*)?`?(?:###\s*)?Requirement:([^`]+)")


class Removals(NamedTuple):
    """What a delta does to standing requirements, beside giving some a new text."""

    removed: frozenset[str]
    # The new name, by the old.
    renamed: dict[str, str]


def _operation(node: Node) -> str | None:
    found = (_OPERATION.match(heading.text) for heading in node.headings if heading.depth == 2)
    return next((match[1].lower() for match in found if match), None)


def _is_scenario(node: Node) -> bool:
    return node.kind == "heading" and (node.depth > 3 or node.text.lower().startswith("scenario"))


def _blocks(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """Each requirement's heading and name. Scenarios that slipped to its own level are moved under it."""
    current = None
    for node in (node for node in nodes if node.kind == "heading" and node.depth <= 3):
        title = _LABELLED.match(node.text) if node.depth == 3 else None
        if current and node.depth == 3 and _is_scenario(node):
            current.inside += (node, *node.inside)
        elif title and (title["label"].lower() == "requirement" or any(map(_is_scenario, node.inside))):
            current = node
            yield node, plain(title["name"]).replace("~~", "")
        else:
            current = None


def _requirement(heading: Node, name: str) -> Found:
    parts: list[list[str]] = [[]]
    for node in heading.inside:
        if _is_scenario(node):
            title = _LABELLED.match(node.text)
            is_plain = title and not title["struck"] and title["label"].lower() == "scenario"
            parts.append([f"{plain(title['name'] if title and is_plain else node.text)}:"])
        else:
            parts[-1].append(plain(node.text))
    prose, *scenarios = (" ".join(part) for part in parts)
    return Found(heading, prose or name, name, steps=tuple(scenarios), is_struck="~~" in heading.text)


def read(path: str, source: Decoded, nodes: list[Node], known: bool) -> Contract | None:
    place = openspec_place(path)
    blocks = [block for block in list(_blocks(nodes)) if _operation(block[0]) not in ("removed", "renamed")]
    # A delta that only takes requirements away has nothing to prove. `criterion-superseded` shows what it does.
    only_removes = not blocks and any(removals(source.text))
    feature = Feature(
        place.change if place and place.change else posixpath.dirname(path),
        standing=only_removes or bool(place and not place.change),
    )
    # In its template, each name is a comment.
    found = [_requirement(*block) if block[1] else Found(block[0], "") for block in blocks]
    suspects = filter(_is_suspect, nodes)
    return assemble(path, source, "openspec", nodes, found, known=known, feature=feature, suspects=suspects)


def _is_suspect(node: Node) -> bool:
    if _operation(node) in ("removed", "renamed"):
        return False
    if node.kind == "heading":
        return bool(_TITLE.match(node.text))
    # A spec's purpose may sum its requirements up in their own words.
    return bool(DEMAND.search(node.text)) and not any(
        "purpose" in title.text.lower() for title in node.headings
    )


def removals(text: str) -> Removals:
    removed, renamed, old = set(), {}, ""
    for node in outline(text):
        if (operation := _operation(node)) in ("removed", "renamed"):
            for side, name in _NAMED_IN_A_LINE.findall(node.text[:2000].replace(" TO:", "` TO:")):
                if operation == "removed":
                    removed.add(plain(name))
                elif side.lower() == "to":
                    renamed[old] = plain(name)
                else:
                    old = plain(name)
    return Removals(frozenset(removed), renamed)


def plan(contract: Contract, files: Files, path: str) -> Contract:
    place = openspec_place(path)
    folder = place.change if place else posixpath.dirname(path)
    if folder is None:
        # A standing requirement has nothing to prove, whatever mark it has.
        criteria = (entry._replace(state="open") if entry.passing else entry for entry in contract.criteria)
        return replace(contract, criteria=tuple(criteria)) if contract.passing else contract
    return with_tasks(contract, files, tasks_beside(files, folder), [tasks_path(folder)])
