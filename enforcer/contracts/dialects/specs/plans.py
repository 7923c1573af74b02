"""A feature's plan: its tasks, and which requirements they serve and so claim."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from enforcer.contracts.annotations import opens_with_a_postponement, trailers
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.requirements import is_shelved, plain
from enforcer.contracts.dialects.structured.vocabulary import state_of
from enforcer.contracts.features import Files, Task
from enforcer.contracts.folders import criterion_folders
from enforcer.contracts.identity import contract_folder, fingerprint, spellings
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.encoding import decode
from enforcer.core.paths import RECEIPT_NAME
from enforcer.core.patterns import regex

_TASK = regex(
    r"(?P<struck>~~)?\[ *+(?P<box>[^\[\]P]?|[A-Za-z]{4,12}) *\](?![(\[])(?P<optional>\\?\*(?=\s))?\s*(?P<too>~~)?"
    r"(?:\**(?P<id>T-?\d{1,6}[a-z]?|\d{1,4}(?:\.\d{1,4})+[a-z]?|\d{1,4}(?=\.))[.:]?\**\s+)?(?P<text>.*)"
)
_STRUCK = regex(r"(?:\[\w{1,8}\] ){0,4}~~")
_FOLLOW_UP = regex(r"\((?:missing|partial|contradicts|unrequested)\)\W*$")
# Given a task and the lines that belong to it: the requirements that it names.
Citing = Callable[[Node, list[Node]], Iterable[str]]

# spec-kit's tasks cite stories as a rule, and an FR now and then. A few such do not make the rest unserved.
_SHARE_THAT_IS_TRACED = 0.5


def text_in(files: Files, path: str) -> str:
    """A stray byte in a plan costs one character, not the plan."""
    return decode(files.read(path) or b"", lenient=True).text


def _state(box: str, is_struck: bool, node: Node, remarks: list[str]) -> Literal["open", "done", "dropped"]:
    # `[~]` and `[-]` are queued and running.
    state = state_of(box) if box != "~" else "open"
    if state == "pass":
        return "done"
    is_put_off = is_struck or state == "skip" or any(map(opens_with_a_postponement, remarks))
    return "dropped" if is_put_off or is_shelved(node) else "open"


@lru_cache(maxsize=256)
def read_tasks(path: str, text: str, citing: Citing | None = None) -> tuple[Task, ...]:
    boxes = {
        node: match for node in outline(text) if node.kind == "item" and (match := _TASK.match(node.text))
    }
    tasks: dict[Node, Task] = {}
    for node, match in boxes.items():
        if len(match["box"]) > 1 and not state_of(match["box"]):
            continue
        subtasks = {line for child in node.inside if child in boxes for line in (child, *child.inside)}
        own = [child for child in node.inside if child not in subtasks]
        words = plain(match["text"])
        is_struck = bool(match["struck"] or match["too"] or _STRUCK.match(words))
        tags = [tag + "]" for tag in words.split("]")[:4] if tag.lstrip().startswith("[")]
        notes = [*tags, *(words[start:] for start, _ in trailers(words)), *(plain(line.text) for line in own)]
        parent = tasks.get(node.parent) if node.parent else None
        cites = tuple(dict.fromkeys(citing(node, own) if citing else ()))
        tasks[node] = Task(
            path,
            node.start + 1,
            match["id"],
            words.replace("~~", ""),
            _state(match["box"], is_struck, node, notes),
            bool(match["optional"] or (parent and parent.optional)),
            cites or (parent.cites if parent else ()),
            (*notes, *["(dropped)"] * is_struck),
            is_follow_up=bool(_FOLLOW_UP.search(words[-40:])),
            inherits=not cites,
        )
    return tuple(tasks.values())


def tasks_path(folder: str) -> str:
    return posixpath.join(folder, "tasks.md")


def tasks_beside(files: Files, folder: str, citing: Citing | None = None) -> tuple[Task, ...]:
    path = tasks_path(folder)
    return read_tasks(path, text_in(files, path), citing)


@lru_cache(maxsize=50_000)
def _cited_as(name: str) -> str:
    """`FR-002`, `fr-2` and `FR2` are one name."""
    return re.sub(r"(?<![\d])0+(?=\d)|(?<=\D)[- ](?=\d)", "", name.upper())


def _names(criterion: Criterion) -> set[str]:
    """Its own name, and its group's: `2.3` is also served by a task for `2`, and `US1/AC2` by one for `US1`."""
    name = _cited_as(criterion.label)
    return {name, *(name[: cut.start()] for cut in re.finditer(r"[./]", name))} if criterion.name else {name}


def _is_finished(tasks: tuple[Task, ...]) -> bool:
    live = [task for task in tasks if task.state != "dropped"]
    needed = [task for task in live if not task.optional] or live
    return bool(needed) and all(task.state == "done" for task in needed)


def _traced(contract: Contract, citing: dict[int, tuple[Task, ...]]) -> set[int]:
    """The positions of the requirements of those kinds that the plan cites at all."""
    kinds = defaultdict(list)
    for entry in contract.criteria:
        kinds[entry.id is None].append(entry.position)
    traced = set()
    for is_positional, positions in kinds.items():
        cited = sum(any(not task.is_follow_up for task in citing[position]) for position in positions)
        is_occasional = contract.dialect == "spec-kit" and not is_positional
        if cited and cited >= (_SHARE_THAT_IS_TRACED * len(positions) if is_occasional else 1):
            traced.update(positions)
    return traced


def _with_receipts(contract: Contract, files: Files, entries: list[Criterion]) -> set[int]:
    """The positions of those whose receipt records a pass. Whether it holds is for the evidence rules."""
    folder = contract_folder(contract.key)
    stored = set(files.under(folder)) if entries else set()
    proven = set()
    for entry in (spelling for each in entries if stored for spelling in spellings(each)):
        paths = (own + RECEIPT_NAME for own in criterion_folders(contract, entry))
        if path := next(filter(stored.__contains__, paths), None):
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                receipt = json.loads(files.read(path) or b"")
                if (receipt["result"], receipt["fingerprint"]) == ("pass", fingerprint(contract, entry)):
                    proven.add(entry.position)
    return proven


def with_tasks(contract: Contract, files: Files, tasks: tuple[Task, ...], paths: Iterable[str]) -> Contract:
    """The contract, with the statuses that its tasks and receipts give to requirements that have no box."""
    assert contract.feature
    by_name = defaultdict(list)
    for task in tasks:
        for name in task.cites:
            by_name[_cited_as(name)].append(task)
    citing = {
        entry.position: tuple(
            sorted({task for name in _names(entry) for task in by_name.get(name, ())}, key=_place)
        )
        for entry in contract.criteria
    }
    traced = _traced(contract, citing)
    general = tuple(task for task in tasks if not (task.is_follow_up and task.cites))
    serving = {
        position: own if position in traced or any(not task.is_follow_up for task in own) else general + own
        for position, own in citing.items()
    }
    waiting = [entry for entry in contract.criteria if entry.state == "open" and not entry.has_box]
    claimed = {entry.position for entry in waiting if _is_finished(serving[entry.position])}
    claimed |= _with_receipts(contract, files, [entry for entry in waiting if entry.position not in claimed])
    criteria = tuple(
        entry._replace(
            state="pass" if entry.position in claimed else entry.state,
            planned_check=_planned_check(citing[entry.position]),
        )
        for entry in contract.criteria
    )
    known = {
        *map(_cited_as, contract.feature.mentions),
        *(name for entry in criteria for name in _names(entry)),
    }
    strays = ((task, tuple(name for name in task.cites if _cited_as(name) not in known)) for task in tasks)
    feature = contract.feature._replace(
        tasks=tasks,
        serving=serving,
        unserved=tuple(
            entry.position
            for entry in criteria
            if entry.position in traced and entry.state == "open"
            if all(task.state == "dropped" for task in citing[entry.position])
        ),
        strays=tuple(
            (task, names) for task, names in strays if names and task.state != "dropped" and not task.inherits
        ),
        files=tuple(paths),
        started=any(task.state == "done" for task in tasks) or any(entry.passing for entry in criteria),
    )
    return replace(contract, criteria=criteria, feature=feature)


def _place(task: Task) -> tuple[str, int]:
    return task.path, task.line


def _planned_check(tasks: tuple[Task, ...]) -> str | None:
    commands = list(dict.fromkeys(command for task in tasks for command in task.commands))
    # Each in its own shell, since one may change the folder.
    return (
        " && ".join(f"( {command} )" for command in commands) if commands[1:] else next(iter(commands), None)
    )
