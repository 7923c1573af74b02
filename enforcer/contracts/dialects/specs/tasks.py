"""A plan's boxes as tasks, with the marks that the spec tools give them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from enforcer.contracts.annotations import trailers
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.requirements import is_shelved, plain
from enforcer.contracts.dialects.structured.vocabulary import state_of
from enforcer.contracts.features import Files, Task
from enforcer.contracts.postponing import opens_with_a_postponement
from enforcer.core.documents.encoding import detect
from enforcer.core.patterns import regex

_TASK = regex(
    r"(?P<struck>~~)?\[ *+(?P<box>[^\[\]P]?|[A-Za-z]{4,12}) *\](?![(\[])(?P<optional>\\?\*(?=\s))?\s*(?P<too>~~)?"
    r"(?:\**(?P<id>T-?\d{1,6}[a-z]?|\d{1,4}(?:\.\d{1,4})+[a-z]?|\d{1,4}(?=\.))[.:]?\**\s+)?(?P<text>.*)"
)
_STRUCK = regex(r"(?:\[\w{1,8}\] ){0,4}~~")
_FOLLOW_UP = regex(r"\((?:missing|partial|contradicts|unrequested)\)\W*$")
# Given a task and the lines that belong to it: the requirements that it names.
Citing = Callable[[Node, list[Node]], Iterable[str]]


def text_in(files: Files, path: str) -> str:
    """A stray byte in a plan costs one character, not the plan."""
    content = files.read(path) or b""
    mark, codec = detect(content)
    return content[len(mark) :].decode(codec, errors="replace")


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


def tasks_beside(files: Files, folder: str, citing: Citing | None = None) -> tuple[Task, ...]:
    path = f"{folder}/tasks.md"
    return read_tasks(path, text_in(files, path), citing)
