"""What an ISC page has beside its list: ids and their ranges, Test Strategy rows, Verification lines and samples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from enforcer.contracts.annotations import without_markup
from enforcer.contracts.dialects.markdown.blocks import Block, Page, yaml_value
from enforcer.contracts.dialects.markdown.items import BOX
from enforcer.contracts.dialects.probes import SUCCESS, as_command
from enforcer.contracts.model import Clause, Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

ISC_ID = r"(?![\w.-]{200})(?i:ISC)-(?:[^\W_]+[.-])*[^\W_]*\d[^\W_]*(?:[.-][^\W_]+)*"
# Newer files also number their claims C1, EQ-12 or H-AVAIL.
SHORT_ID = r"[A-Z]{1,4}(?:-?\d+(?:\.\d+)*[a-z]?|-[A-Z][A-Z\d]+)"

_ONE = r"(?:(?i:ISC)-)?(?:[A-Za-z]{1,20}+-?){0,2}\d+(?:\.\d+)*(?:-?[a-zA-Z](?![a-zA-Z]))?"
_THROUGH = r"\s*(?:\.\.\.?|…|–|\bthrough\b|\bto\b)\s*|-(?=\d|ISC)"
_REFERENCE = regex(rf"[\s*_`]*({_ONE}(?:(?:{_THROUGH}|\s*(?:[/,&]|\band\b)\s*){_ONE})*)")
_PART = regex(rf"({_ONE})(?:(?:{_THROUGH})({_ONE}))?")
# In a cell of ids, unlike in a sentence, a dash or an arrow can only make a range, and a space a list.
_LOOSE_RANGE = regex(r"(?<=\w) ?(?:[—~〜→]|-+>|--|-(?= )|\bthru\b) ?(?=(?i:ISC-)|\d)")
_LOOSE_LIST = regex(r"(?<=\d)(?: ?[+;、，] ?|,? and |<br ?/?>| )(?=(?i:ISC-)|\d)")
_DIGITS = regex(r"\d+")
_ID_COLUMNS = ("isc", "iscs", "id", "ids", "isc id")

_DASH = regex(r"( *)- ")
_ID_KEY = regex(rf" *[\"']?({ISC_ID})[\"']?:")
_MEMBER = regex(r"( *(?:- +)?)[\"']?(\w[\w -]{0,40})[\"']?:(?: |$)")
# The order of the table's columns, so that neither the order of keys nor the choice of form is a change.
_COLUMNS = ("isc", "id", "type", "check", "threshold", "tool", "anchors_to", "severity")

EVIDENCE_SECTION = regex(r"^(\d+\.? )?(verification|evidence|log|results?)\b(?! criteria)")
_STRATEGY_SECTION = regex("test strategy")
STATUS_COLUMNS = ("status", "state", "done", "pass", "passes")
RESULT_COLUMNS = ("result", "evidence", "notes", "note", "actual")
_FREE_COLUMNS = (*STATUS_COLUMNS, *RESULT_COLUMNS)
_LEADING_BOX = regex(rf"^{BOX}\s*")

_SAMPLE_HEADING = regex(
    r"^[\W\d]*+(?:\w+ ){0,2}examples?\b(?:$|[:( \d]{2}| \d| of | isc| criteri| list| line)"
    r"|^\W*(?:samples?(?:$|:| isc| criteri| list| line)|(?:isc |criteri\w+ )?(?:format|syntax|template)$)"
)
_LEAD_IN = regex(
    r"(?i)\b(?:for (?:example|instance)|e\.g|like (?:this|these|so)|looks? like|(?:an?|some) (?:example|sample)s?)\b"
    r"|^\W*(?:\w+ ){0,2}(?:example|sample|format)s?\W*$|^\W*(?:good|bad|wrong|right)\W*$"
)
_GUIDE = regex(
    r"(?i)(?<![a-z])(?:guides?|guidelines|tutorials?|how[ _-]?to|manual|handbook|cheat[ _-]?sheet|skill|contributing)"
    r"(?![a-z])"
)
_LIST_HEADING = regex(
    r"^[\W\d]*(?:(?:ideal state|acceptance|success|anti)[ -])?(?:criteria|claims|iscs?)\W*$"
)


class IdList:
    """A file's ids in the order of their numbers, so that moving a line changes no range."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = sorted(ids, key=lambda name: _DIGITS.sub(lambda run: run[0].zfill(12), name))
        self._indexes = {name: index for index, name in reversed(list(enumerate(self._ids)))}

    def referenced(self, text: str) -> tuple[list[str], str]:
        """The ids that a line starts by naming (`ISC-1/2`, `ISC-4..8`, `1–3`), and the rest of the line."""
        match = _REFERENCE.match(text)
        if not match:
            return [], text
        found: list[str] = []
        for first, last in _PART.findall(match[1]):
            start = self._index(first)
            end = self._index(last, like=first) if last else start
            if start is not None:
                found += self._ids[start : max(start, end or 0) + 1]
        return found, text[match.end() :]

    def _index(self, name: str, like: str = "") -> int | None:
        spellings = (like.rstrip("0123456789") + name, name, f"ISC-{name}", name.upper())
        return next((self._indexes[spelling] for spelling in spellings if spelling in self._indexes), None)


def _rows_of(fence: Block) -> Iterator[Block]:
    """A fenced YAML list, as the rows of a table. Real ones are often not valid YAML, so this goes by lines."""
    lines = [
        (number, line.expandtabs(2))
        for number, line in enumerate(fence.text.split("\n"), fence.start + 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    keyed = [index for index, (_, line) in enumerate(lines) if _ID_KEY.match(line)]
    dashes = {index: len(dash[1]) for index, (_, line) in enumerate(lines) if (dash := _DASH.match(line))}
    outermost = min(dashes.values(), default=0)
    starts = sorted({0, *(keyed or (index for index, depth in dashes.items() if depth == outermost))})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True) if lines else ():
        if cells := _cells([line for _, line in lines[start:end]]):
            name = next(iter(cells.values()))
            yield Block(name, lines[start][0], lines[end - 1][0] + 1, fence.headings, cells=cells)


def _cells(lines: list[str]) -> dict[str, str]:
    members: list[tuple[str, list[str]]] = []
    if key := _ID_KEY.match(lines[0]):
        members, lines = [("isc", [key[1]]), ("check", [lines[0][key.end() :]])], lines[1:]
    depth = None
    for line in lines:
        member = _MEMBER.match(line)
        if member and depth in (None, len(member[1])):
            depth = len(member[1])
            members.append((member[2].strip().lower(), [line[member.end() :]]))
        elif members:
            members[-1][1].append(line)
        else:
            members.append(("check", [line]))
    cells: dict[str, str] = {}
    for name, parts in sorted(members, key=lambda member: _rank(member[0])):
        if text := yaml_value("\n".join(parts).strip()):
            cells[name] = f"{cells[name]} {text}" if name in cells else text
    return cells


def _rank(name: str) -> tuple[int, str]:
    return _COLUMNS.index(name) if name in _COLUMNS else len(_COLUMNS), name


def linked(page: Page, criteria: list[Criterion]) -> tuple[list[Criterion], list[Clause]]:
    """The criteria with their citations and commands, and the Test Strategy rows, which are locked."""
    ids = IdList(criterion.id or "" for criterion in criteria)
    defined = {criterion.line for criterion in criteria}
    citations: dict[str | None, list[str]] = defaultdict(list)
    commands: dict[str | None, str | None] = {}
    rows = []
    for block in page.blocks:
        is_strategy = bool(block.cells) and block.is_under(_STRATEGY_SECTION)
        if block.start + 1 in defined or not (is_strategy or block.is_under(EVIDENCE_SECTION)):
            continue
        names, said = _mentions(block, ids, is_strategy)
        command = _command(block.cells) if is_strategy else None
        if is_strategy:
            rows.append(_row(block, next(iter(names), None), ids))
        for name in names:
            citations[name] += said
            commands[name] = commands.get(name) or command
    # These are locked too. They supply no command, so the checks that their criteria already have stand.
    for fence in (fence for fence in page.fences if fence.is_under(_STRATEGY_SECTION)):
        rows += (_row(row, next(iter(ids.referenced(row.text)[0]), None), ids) for row in _rows_of(fence))
    return [
        entry._replace(
            citations=(*entry.citations, *citations[entry.id]),
            command=entry.command or commands.get(entry.id),
        )
        for entry in criteria
    ], rows


def _mentions(block: Block, ids: IdList, is_strategy: bool) -> tuple[list[str], list[str]]:
    """The criteria that a block is about, and what it says of them. A sub-bullet is about its parent's."""
    names, rest = ids.referenced(_LEADING_BOX.sub("", block.text))
    if not names and block.parent:
        names, rest = ids.referenced(_LEADING_BOX.sub("", block.parent.text))[0], block.text
    if block.cells:
        cells = list(block.cells.items())[1:]
        return names, [cell for name, cell in cells if not is_strategy or name in _FREE_COLUMNS]
    return names, [normalise(rest).lstrip("*_`: —–-")]


def _row(block: Block, criterion: str | None, ids: IdList) -> Clause:
    cells = {
        name: without_markup(normalise(cell))
        for name, cell in block.cells.items()
        if name not in _FREE_COLUMNS
    }
    text = " | ".join(filter(None, cells.values()))
    with_ids = (name for name, cell in cells.items() if cell.lstrip("`[").startswith("ISC-"))
    column = next(chain((name for name in _ID_COLUMNS if name in cells), with_ids, cells), "")
    named = re.sub(r"""[`*"'\[\]]""", "", cells.pop(column, ""))
    if named.startswith("- "):
        named = named[2:].replace(" - ", ",")  # A YAML list.
    covers, rest = ids.referenced(_LOOSE_LIST.sub(",", _LOOSE_RANGE.sub("..", named)))
    check = " | ".join(filter(None, (rest.strip(), *cells.values())))
    place = block.start, block.end
    return Clause("Test Strategy row", text, block.start + 1, place, criterion, tuple(covers), check)


def _command(cells: dict[str, str]) -> str | None:
    if not SUCCESS.fullmatch(cells.get("threshold", "").replace("`", "")):
        return None
    return next(
        filter(None, (as_command(cells.get(name, "")) for name in ("tool", "command", "check"))), None
    )


def _introduced_as_samples(page: Page) -> Iterator[int]:
    """The id of each block that a heading, or the paragraph before it, calls an example."""
    lead_in: Block | None = None
    for block in page.blocks:
        if not (block.is_item or block.cells or block.parent):
            lead_in = block if _LEAD_IN.search(block.text[-300:]) else None
        elif block.is_under(_SAMPLE_HEADING) or (lead_in and lead_in.headings == block.headings):
            yield id(block)


def only_shows(path: str, page: Page, lines: list[Block]) -> bool:
    """Whether every one of these lines is a sample. A page that reports its own progress is a list."""
    if not lines or not page.fields.keys().isdisjoint(("phase", "progress")):
        return False
    samples = set(_introduced_as_samples(page))
    is_guide = _GUIDE.search(" ".join((path.rpartition("/")[2], *lines[0].headings[:1])))
    return all(id(line) in samples or (is_guide and not line.is_under(_LIST_HEADING)) for line in lines)
