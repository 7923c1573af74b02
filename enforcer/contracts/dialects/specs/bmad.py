"""BMAD's stories: one file with numbered acceptance criteria, and tasks that cite them as `(AC: 1, 2)`."""

from collections.abc import Iterator

from enforcer.contracts.dialects.specs.kiro import cited_numbers
from enforcer.contracts.dialects.specs.outline import Node, outline
from enforcer.contracts.dialects.specs.plans import read_tasks, with_tasks
from enforcer.contracts.dialects.specs.requirements import Found, assemble, numbered, unboxed
from enforcer.contracts.features import Feature, Files
from enforcer.contracts.model import Contract
from enforcer.core.documents.encoding import Decoded
from enforcer.core.patterns import regex

_CITATION = regex(r"\(ACs?\b[^()]{1,200}\)|\(AC\d[^()]{0,200}\)")
_OWN_NUMBER = regex(
    r"[*_]{0,2}(?:AC[ #-]{0,2}|(?=[\d.]{3,12}[*_]{0,2}:))(\d{1,4}(?:\.\d{1,4}){0,2})\b[*_]{0,2}[:.]?[*_]{0,2}\s*"
)


def _section(nodes: list[Node], title: str) -> Node | None:
    headings = (node for node in nodes if node.kind == "heading" and node.depth == 2)
    return next((node for node in headings if node.text.lower().startswith(title)), None)


def _criteria(section: Node) -> Iterator[Found]:
    titled = [
        (node, own)
        for node in section.inside
        if node.kind == "heading" and (own := _OWN_NUMBER.match(node.text))
    ]
    for node, own in titled:
        yield Found(
            node, " ".join((node.text[own.end() :], *(line.text for line in node.inside))), name=f"AC{own[1]}"
        )
    items = [node for node in section.inside if node.kind == "item" and node.parent is None and not titled]
    for number, node in numbered(items):
        box, text = unboxed(node.text)
        written = _OWN_NUMBER.match(text)
        name = f"AC{written[1] if written else number}"
        yield Found(node, text[written.end() :] if written else text, name=name, box=box)


def read(path: str, source: Decoded, dialect: str, entries: object, known: bool) -> Contract | None:
    nodes = outline(source.text)
    section = _section(nodes, "acceptance criteria")
    # Other files share these folders: retrospectives, reviews, and stories that are not BMAD's.
    if not (known or (section and _section(nodes, "tasks"))):
        return None
    found = _criteria(section) if section else ()
    return assemble(
        path, source, dialect, nodes, found, known=known, feature=Feature(path.removesuffix(".md"))
    )


def _cites(task: Node, own: list[Node]) -> Iterator[str]:
    for citation in _CITATION.findall(task.text):
        yield from (f"AC{number}" for number in cited_numbers(citation[1:-1]))


def plan(contract: Contract, files: Files, path: str) -> Contract:
    section = _section(outline(contract.source.text), "tasks")
    lines = range(section.start + 1, section.until + 1) if section else range(0)
    tasks = tuple(
        task for task in read_tasks(contract.path, contract.source.text, _cites) if task.line in lines
    )
    return with_tasks(contract, files, tasks, [])
