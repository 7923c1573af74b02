"""ISC files in Markdown."""

import re
from dataclasses import replace
from typing import NamedTuple

from enforcer.contracts.annotations import split_deferral
from enforcer.contracts.dialects.markdown.blocks import Block, Page, parse_page
from enforcer.contracts.dialects.markdown.isc import (
    EVIDENCE_SECTION,
    ISC_ID,
    RESULT_COLUMNS,
    SHORT_ID,
    STATUS_COLUMNS,
    linked,
    only_shows,
)
from enforcer.contracts.dialects.markdown.items import BOX, children_of, read_line
from enforcer.contracts.dialects.structured.criteria import REQUEST_FIELDS, EntryReader, is_draft, self_report
from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.documents.encoding import Decoded
from enforcer.core.errors import ContentLostError
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

_LINE = regex(
    rf"""(?:{BOX}\s*)?(?P<struck>~~)?(?P<lead>[*_]*+Anti:[*_]*+\s*)?(?P<bold>[*_`]*+)
    (?:(?P<isc>{ISC_ID})|(?P<short>{SHORT_ID})(?=[*_`]*\s*[:—–]))[*_`]*
    (?P<tags>(?:\s*\[\w{{1,10}}\])+(?=\s*:))?(?P<kind>\s*\((?i:anti)[\w -]*\))?
    (?P<separator>[*_]*(?:\s*[:—–.]|\s+-(?=\s)))?(?:\*\*(?=\s))?\s*(?P<text>.*)""",
    re.VERBOSE | re.DOTALL,
)
# Whatever else stands before an id: brackets, symbols, or a word in capitals.
_MARKERS = regex(
    r"(?P<markers>(?:\[+[^\[\]]{0,200}\]+(?!\()|\([^()]{0,200}\)|[^\w\[(]|(?!ISC-)[A-Z][A-Z-]{1,30}+\b){1,40}?)"
    rf"(?P<rest>(?:~~)?[*_`]*+{ISC_ID}.*)",
    re.DOTALL,
)
_FIRST_BRACKET = regex(r"(?<!\[)\[++([^\[\]]*+)\]+")
_BOXED = regex(rf"{BOX}\s+(?P<text>.*)", re.DOTALL)
_ANTI = regex(r"[*_]*(?i:anti(?:-criterion)?)[*_]*:[*_]*\s*")
_CRITERIA_SECTION = regex(r"criteria|claims|^features$|^iscs?$")
_ANTI_SECTION = regex(r"\banti-(criteri|claim|goal|isc|requirement|pattern)")
# Lines here talk about criteria. They look like them, but define none.
_COMMENTARY = regex(
    rf"{EVIDENCE_SECTION.pattern}|^(decisions|change ?log|learnings?|test strategy|notes|status)\b"
)
_CLAIM_COLUMNS = ("criterion", "criteria", "claim", "description", "ideal state")


class _Definition(NamedTuple):
    block: Block
    box: str | None
    id: str | None
    text: str
    negative: bool = False


def _item(block: Block, named: bool) -> _Definition | None:
    listed = named and block.is_under(_CRITERIA_SECTION)
    match = _LINE.match(block.text)
    if not match or (match["short"] and not listed):
        return None
    if match["box"] is None and (
        block.is_under(_COMMENTARY)
        or not (match["separator"] and match["isc"] and match["text"])
        or not (named or match["kind"] or block.is_under(_CRITERIA_SECTION))
    ):
        return None
    identifier, text = match["isc"] or match["short"], match["text"]
    deferral, text = split_deferral(text)
    anti = _ANTI.match(text)
    negative = anti or match["lead"] or match["kind"] or _ANTI_SECTION.search(" ".join(block.headings[-1:]))
    tags = f"{match['tags'].strip()} " if match["tags"] else ""
    text = f"{match['struck'] or ''}{tags}{deferral + ' ' if deferral else ''}{text[anti.end() if anti else 0 :]}"
    return _Definition(
        block, match["box"], "ISC" + identifier[3:] if match["isc"] else identifier, text, bool(negative)
    )


def _marked(block: Block, named: bool) -> _Definition | None:
    """A line with some other marker before its id. No marker may hide a criterion."""
    match = _MARKERS.match(block.text)
    if not match or block.is_under(_COMMENTARY):
        return None
    markers = match["markers"]
    bracket = _FIRST_BRACKET.search(markers)
    # Without brackets, it must be a line that would count with no marker at all.
    found = _item(replace(block, text=("[ ] " if bracket else "") + match["rest"]), named)
    if found is None:
        return None
    box, others = (bracket[1], markers.replace(bracket[0], "", 1)) if bracket else (markers, "")
    others = others.strip(" *_`:")
    text = f"{others} {found.text}" if others else found.text
    return found._replace(block=block, box=box.strip(" *_`:()"), text=text)


def _row(block: Block) -> _Definition | None:
    claim = next((block.cells[name] for name in _CLAIM_COLUMNS if name in block.cells), None)
    status = next((block.cells[name] for name in STATUS_COLUMNS if name in block.cells), None)
    identifier = block.text.strip("*_` ")
    if claim is None or status is None or block.is_under(_COMMENTARY) or not re.fullmatch(ISC_ID, identifier):
        return None
    anti = _ANTI.match(claim)
    return _Definition(block, status, identifier, claim[anti.end() if anti else 0 :], bool(anti))


def _unnumbered(block: Block) -> _Definition | None:
    match = _BOXED.match(block.text)
    if not match or len(match["box"]) > 1 or not block.is_under(_CRITERIA_SECTION):
        return None
    anti = _ANTI.match(match["text"])
    return _Definition(block, match["box"], None, match["text"][anti.end() if anti else 0 :], bool(anti))


def _definitions(path: str, page: Page) -> list[_Definition]:
    name = path.lower().rpartition("/")[2]
    dedicated = name in ("isa.md", "isc.md") or name.endswith(".isc.md")
    named = dedicated or (name.startswith("prd") and "phase" in page.fields)
    found = []
    for block in page.blocks:
        definition = _row(block) if block.cells else _item(block, named) if block.is_item else None
        if definition is None and block.is_item:
            marked = _marked(block, named)
            is_deferred = marked and split_deferral(marked.text)[0]
            may_be_unnumbered = dedicated and block.parent is None and not is_deferred
            definition = (_unnumbered(block) if may_be_unnumbered else None) or marked
        if definition:
            found.append(definition)
    # A line that repeats an id without a box, in a table or in the commentary, only refers to it.
    firm = [
        entry.box is not None and not entry.block.cells and not entry.block.is_under(_COMMENTARY)
        for entry in found
    ]
    defined = {entry.id for entry, is_firm in zip(found, firm, strict=True) if is_firm}
    return [entry for entry, is_firm in zip(found, firm, strict=True) if is_firm or entry.id not in defined]


def _criterion(definition: _Definition, children: list[Block], position: int, lettered: bool) -> Criterion:
    block, box, identifier, text, negative = definition
    criterion = read_line(block, children, position, box, identifier, text)
    negative = negative or bool(re.match(r"ISC-A-" if lettered else r"(ISC-)?A-?\d|ISC-A-", identifier or ""))
    cells = list(block.cells.items())[1:]
    locked = [
        (name, normalise(cell))
        for name, cell in cells
        if cell and name not in (*STATUS_COLUMNS, *RESULT_COLUMNS, *_CLAIM_COLUMNS)
    ]
    if not (negative or cells):
        return criterion
    return criterion._replace(
        terms=criterion.terms._replace(negative=negative, extras=(*criterion.terms.extras, *locked)),
        citations=(
            *criterion.citations,
            *(cell for name, cell in cells if name in RESULT_COLUMNS),
        ),
    )


def from_page(
    path: str, dialect: str, source: Decoded, page: Page, criteria: list[Criterion], rows: list[Clause]
) -> Contract:
    requests = [
        Clause("request", normalise(text), page.fields[name][1] + 1, page.fields[name][1:])
        for name in REQUEST_FIELDS
        if (text := page.value(name))
    ]
    complete, progress = self_report(page.value, lambda name: page.fields[name][1] + 1)
    draft = is_draft(page.value("draft"))
    return Contract(
        path, dialect, source, tuple(criteria), (*requests, *rows), None, draft, complete, progress
    )


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    if known and not source.text.strip():
        raise ContentLostError("the file is empty")
    if not known and not re.search(
        r"(?i)\bISC-\w|^#+ .*(criteria|claims|features)", source.text, re.MULTILINE
    ):
        return None
    page = parse_page(source.text)
    definitions = _definitions(path, page)
    if not definitions and not known:
        return None
    children = children_of([definition.block for definition in definitions], page.blocks)
    # Beside `ISC-B1`, `ISC-A1` is the first of group A and not an anti-criterion.
    lettered = any(re.match(r"(ISC-)?B\d", definition.id or "") for definition in definitions)
    criteria = [
        _criterion(definition, children[id(definition.block)], position, lettered)
        for position, definition in enumerate(definitions, 1)
    ]
    contract = from_page(path, dialect, source, page, *linked(page, criteria))
    return replace(
        contract, is_guide=only_shows(path, page, [definition.block for definition in definitions])
    )
