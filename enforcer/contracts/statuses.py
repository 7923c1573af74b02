"""Setting a criterion's status in its file, in the words that the file already uses."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from enforcer.contracts.annotations import DEFERRAL
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.markdown.blocks import split_lines
from enforcer.contracts.dialects.specs.marks import without_a_pass
from enforcer.contracts.dialects.structured.vocabulary import canonical, state_of
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.documents.document import Document
from enforcer.core.documents.formats import parse
from enforcer.core.documents.splices import set_scalar
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.patterns import regex
from enforcer.core.text import Splice, spliced

Status = Literal["pass", "fail", "open"]

_OPPOSITES = [
    ("passing", "failing"),
    ("passed", "failed"),
    ("pass", "fail"),
    ("verified", "unverified"),
    ("true", "false"),
    ("yes", "no"),
    ("1", "0"),
]
_ISC_WORDS = {"pass": "pass", "fail": "fail", "open": "unverified"}
_MARKER = (
    r"(?:[*_`\[]{1,5}[^\[\]]{0,200}\][*_`\]]*|\([^()]{0,200}\)|[^\x00-\x7f\w]{1,4}|[A-Z][A-Z-]{1,30}:?)"
    r"(?= +[*_`]*ISC-)"
)
_BULLET = regex(rf"([\s>]*(?:(?:[-*+]|\d+[.)])\s+)+)(\[[^\[\]]*\](?!\()|{_MARKER})?")
# A deferral before or just after the id, which a tick takes off.
_DEFERRED = regex(rf"^( ?(?:[*_`]{{0,5}}[\w.-]{{1,40}}[*_`]{{0,5}}(?::| [—–-])?[*_`]{{0,5}} )?){DEFERRAL}")


def _word(old: str, passing: bool, in_use: Sequence[Any]) -> str:
    wanted = "pass" if passing else "open"
    pairs = {word: pair for pair in _OPPOSITES for word in pair}
    peers = [value for value in in_use if isinstance(value, str) and state_of(value) == wanted]
    if not passing:
        peers = [value for value in peers if not re.search("(?i)progress|block|review|doing|active", value)]
    if old.lower() in pairs:
        word = pairs[old.lower()][not passing]
    elif peers:
        return max(sorted(set(peers)), key=peers.count)
    else:
        word = "done" if passing else "pending"
    return word.upper() if old.isupper() else word.capitalize() if old.istitle() else word


def _new_value(
    contract: Contract, document: Document, field: str, old: Any, outcome: Status
) -> str | int | bool:
    passing = outcome == "pass"
    if contract.dialect == "isc" and canonical(field) == "status":
        return _ISC_WORDS[outcome]
    if type(old) in (int, float):
        return int(passing)
    if isinstance(old, bool) or (old is None and canonical(field) not in ("status", "state")):
        return passing
    return _word_in_use(contract, document, field, str(old or ""), passing)


# A batch asks this for every entry, and each answer reads the whole list.
@lru_cache(maxsize=16)
def _word_in_use(contract: Contract, document: Document, field: str, old: str, passing: bool) -> str:
    entries = (document.value(peer.place) for peer in contract.criteria if peer.status_field == field)
    return _word(old, passing, [entry[field] for entry in entries])


def status_splices(
    contract: Contract, document: Document, criterion: Criterion, outcome: Status
) -> list[Splice[str]]:
    entry = document.value(criterion.place)
    if not isinstance(entry, dict) or not document.children(criterion.place):
        return []
    usual = next((peer.status_field for peer in contract.criteria if peer.status_field), None)
    field = criterion.status_field or usual or DIALECTS[contract.dialect].status_field
    fields = [field]
    if outcome != "pass":
        # A second field that still said "done" would contradict the first.
        fields += [
            key
            for key in entry
            if key != field
            and canonical(key) in ("status", "state", "complete")
            and state_of(entry[key]) == "pass"
        ]
    return [
        set_scalar(
            document, criterion.place, key, _new_value(contract, document, key, entry.get(key), outcome)
        )
        for key in fields
    ]


def with_box(line: str, passing: bool) -> str:
    """A Markdown criterion's first line, ticked or not."""
    if bullet := _BULLET.match(line):
        rest = line[bullet.end() :]
        rest = _DEFERRED.sub(r"\1", rest) if passing else rest
        return f"{bullet[1]}[{'x' if passing else ' '}]{'' if bullet[2] else ' '}{rest}"
    cells = re.split(r"((?<!\\)\|)", line)
    statuses = [
        number
        for number, cell in enumerate(cells)
        if cell.strip() and state_of(cell.strip()) == ("open" if passing else "pass")
    ]
    for number in statuses[:1]:
        old = cells[number].strip()
        new = ("[x]" if passing else "[ ]") if old.startswith("[") else _word(old, passing, [])
        cells[number] = cells[number].replace(old, new)
    return "".join(cells)


def _edited(contract: Contract, outcomes: Mapping[Criterion, Status]) -> str:
    text = contract.source.text
    if not contract.is_markdown:
        document = parse(contract.path, text, several=True)
        splices = (status_splices(contract, document, *each) for each in outcomes.items())
        return spliced(text, (splice for own in splices for splice in own))

    lines = split_lines(text)
    for criterion, outcome in outcomes.items():
        if criterion.has_box:
            lines[criterion.line - 1] = with_box(lines[criterion.line - 1], outcome == "pass")
        for line in criterion.marked_at:
            lines[line - 1] = without_a_pass(lines[line - 1])
    return "".join(lines)


def set_status(contract: Contract, criterion: Criterion, outcome: Status) -> bytes:
    return set_statuses(contract, {criterion: outcome})


def set_statuses(contract: Contract, outcomes: Mapping[Criterion, Status]) -> bytes:
    """The file's new content. Only those statuses differ, which is checked by reading the result."""
    source = contract.source
    outcomes = {
        entry: outcome
        for entry, outcome in outcomes.items()
        if entry.has_box or entry.marked_at
        if entry.passing != (outcome == "pass") or (not entry.passing and contract.dialect == "isc")
    }
    if not outcomes:
        return source.encode(source.text)
    content = source.encode(_edited(contract, outcomes))
    wanted = {entry.position: outcome == "pass" for entry, outcome in outcomes.items()}
    expected = [wanted.get(entry.position, entry.passing) for entry in contract.criteria if entry.has_box]
    try:
        result = ContractReader(Config()).read(contract.path, content, contract.dialect, known=True)
    except DocumentError:
        result = None
    if result is None or [entry.passing for entry in result.criteria if entry.has_box] != expected:
        first = next(iter(outcomes))
        raise EnforcerError(
            f"{contract.path}:{first.line}: the status of {first.label} cannot be set on its own.",
            "Give the entry a status of its own, not one shared through a YAML anchor, then try again.",
        )
    return content
