"""What the rest of an ISC page says of its criteria: Test Strategy rows and Verification lines."""

from collections import defaultdict

from enforcer.contracts.annotations import without_markup
from enforcer.contracts.dialects.commands import SUCCESS, as_command
from enforcer.contracts.dialects.markdown.blocks import Block, Page
from enforcer.contracts.dialects.markdown.isc_ids import IdList
from enforcer.contracts.dialects.markdown.items import BOX
from enforcer.contracts.dialects.markdown.yaml_rows import rows_of
from enforcer.contracts.model import Clause, Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import normalise

EVIDENCE_SECTION = regex(r"^(\d+\.? )?(verification|evidence|log|results?)\b(?! criteria)")
_STRATEGY_SECTION = regex("test strategy")
STATUS_COLUMNS = ("status", "state", "done", "pass", "passes")
RESULT_COLUMNS = ("result", "evidence", "notes", "note", "actual")
_FREE_COLUMNS = (*STATUS_COLUMNS, *RESULT_COLUMNS)
_LEADING_BOX = regex(rf"^{BOX}\s*")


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
            rows.append(_row(block, next(iter(names), None)))
        for name in names:
            citations[name] += said
            commands[name] = commands.get(name) or command
    # These are locked too. They supply no command, so the checks that their criteria already have stand.
    for fence in (fence for fence in page.fences if fence.is_under(_STRATEGY_SECTION)):
        rows += (_row(row, next(iter(ids.referenced(row.text)[0]), None)) for row in rows_of(fence))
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


def _row(block: Block, criterion: str | None) -> Clause:
    cells = (
        without_markup(normalise(cell)) for name, cell in block.cells.items() if name not in _FREE_COLUMNS
    )
    text = " | ".join(filter(None, cells))
    return Clause("Test Strategy row", text, block.start + 1, (block.start, block.end), criterion)


def _command(cells: dict[str, str]) -> str | None:
    if not SUCCESS.fullmatch(cells.get("threshold", "").replace("`", "")):
        return None
    return next(
        filter(None, (as_command(cells.get(name, "")) for name in ("tool", "command", "check"))), None
    )
