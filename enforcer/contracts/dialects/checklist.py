"""Plain task lists, named under `[contracts] checklists`."""

import re

from enforcer.contracts.dialects.isc_markdown import from_page
from enforcer.contracts.dialects.markdown.blocks import parse_page
from enforcer.contracts.dialects.markdown.items import BOX, children_of, read_line
from enforcer.contracts.dialects.structured.criteria import EntryReader
from enforcer.contracts.dialects.structured.vocabulary import state_of
from enforcer.contracts.model import OPTIONAL, Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.errors import ContentLostError
from enforcer.core.patterns import regex

_TASK = regex(
    rf"{BOX}(?P<optional>\\?\*)?\s+(?P<struck>~~)?"
    r"(?:\**(?P<id>T\d+[a-z]?|\d+(?:\.\d+)+|\d+(?=\.))[.:]?\**\s+)?(?P<text>.*)",
    re.DOTALL,
)


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    if known and not source.text.strip():
        raise ContentLostError("the file is empty")
    page = parse_page(source.text)
    matches = [(block, _TASK.match(block.text)) for block in page.blocks if block.is_item]
    tasks = [
        (block, task) for block, task in matches if task and (len(task["box"]) < 2 or state_of(task["box"]))
    ]
    children = children_of([block for block, _ in tasks], page.blocks)
    criteria, is_kiro = [], ".kiro/" in path or "_Requirements:" in source.text
    for position, (block, task) in enumerate(tasks, 1):
        text = (task["struck"] or "") + (OPTIONAL if task["optional"] else "") + task["text"]
        # In Kiro `[~]` is queued. Elsewhere it strikes a task out.
        box = " " if is_kiro and task["box"] == "~" else task["box"]
        criterion = read_line(block, children[id(block)], position, box, task["id"], text)
        criteria.append(criterion._replace(optional=bool(task["optional"])))
    return from_page(path, dialect, source, page, criteria, []) if criteria or known else None
