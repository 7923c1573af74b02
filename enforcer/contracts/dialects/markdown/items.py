"""One Markdown list item, with its box, probes, notes and sub-bullets, read into a criterion."""

import re
from functools import lru_cache

from enforcer.contracts.annotations import outside_brackets, split_deferral, split_notes, trailers
from enforcer.contracts.dialects.markdown.blocks import Block
from enforcer.contracts.dialects.probes import as_command
from enforcer.contracts.dialects.structured.vocabulary import is_plainly_no_skip, state_of, without_box
from enforcer.contracts.model import Criterion, EntryFault, State, Terms
from enforcer.core.patterns import regex
from enforcer.core.text import normalise, quoted

BOX = r"\[(?P<box>[^\[\]]?|[A-Za-z][\w /-]{1,30})\](?!\()"
_AFTER_THE_LABEL = regex(r"[:,;(—–→#]| - ")
_PROBE = regex(r"(?:\| *|\()?[*_]{0,4}\b(?:Verify|Probe|probe|Falsifier)[*_]{0,4}:[*_]{0,4}")
_ID = r"(?=[\w.-]{0,80}\d)[\w.-]{1,80}+(?<=\w)"
_AFTER = regex(rf" ?\((?:after|depends on):? ({_ID}(?:, ?{_ID})*+)\)")
_DROPPED = regex(
    r"\[(?:[\d-]{10}:? )?(?:DROPPED|SKIPPED|CANCELL?ED|DESCOPED|REMOVED|NOT BUILT"
    r"|WON'?T ?(?:FIX|DO)|N/A|DEFERRED(?!-))\b"
    r"| [—–-] \**(?:DROPPED|SKIPPED|CANCELL?ED|DESCOPED)\**(?= *(?:[^\w\s]|$))"
    r"|(?i:[\[(](?:dropped|skipped|cancell?ed|descoped|deferred|n/a)[\])])"
)


def _split_probes(text: str) -> list[str]:
    if ":" not in text:
        return [text.strip()]
    starts = [
        match.start() for match in _PROBE.finditer(text[:20_000]) if outside_brackets(text, match.start())
    ]
    return [text[start:end].strip() for start, end in zip([0, *starts], [*starts, len(text)], strict=True)]


def _plain_probe(text: str) -> str:
    marker = _PROBE.match(text)
    assert marker
    return f"{marker[0].strip('|(*_: ').capitalize()}: {text[marker.end() :].strip()}"


def _state(box: str | None, text: str, put_away: bool) -> tuple[State, tuple[EntryFault, ...]]:
    # "DEFERRED-VERIFY: T-9" and "BLOCKED (no key)" are read by their label.
    state = state_of(box or "") or state_of(_AFTER_THE_LABEL.split(box or "", maxsplit=1)[0] or box)
    fault = EntryFault(f"has the unknown status {quoted(f'[{box}]')}", True, is_plainly_no_skip(box))
    faults = () if state or box in ("/", ">", "!", "?") else (fault,)
    if state == "pass" and not text.startswith("~~") and not _DROPPED.match(text):
        # A tick beside a later "[SKIPPED]" is still a claim to pass, and is judged as one.
        return state, faults
    dropped = text.startswith("~~") or put_away or _DROPPED.search(re.sub(r"`[^`]*`", "", text))
    return "skip" if dropped else state or "open", faults


def read_line(
    block: Block, children: list[Block], position: int, box: str | None, identifier: str | None, text: str
) -> Criterion:
    content = _read(box, identifier, text, block.put_away, tuple(child.text for child in children))
    return Criterion(position, block.start + 1, (block.start, block.end), *content[3:])


# Successive versions of a list share nearly all of their lines.
@lru_cache(maxsize=50_000)
def _read(
    box: str | None, identifier: str | None, text: str, put_away: bool, children: tuple[str, ...]
) -> Criterion:
    """The criterion, but for its place."""
    text = normalise(text)
    state, faults = _state(box, text, put_away)
    if text.startswith("~~"):
        text = normalise(text.replace("~~", ""))
    depends_on = [name.strip() for names in _AFTER.findall(text) for name in names.split(",")]
    claim, *probes = _split_probes(_AFTER.sub("", text))
    claim, claim_notes = split_notes(claim)
    notes, details = [*filter(None, split_deferral(claim)[:1]), *claim_notes], []
    for line in map(normalise, children):
        if _PROBE.match(line):
            probes.append(line)
        elif split_notes(f"claim — {line}")[0] == "claim":
            notes.append(line)
        elif line:
            details.append(without_box(line))
    locked_probes = []
    for probe, probe_notes in map(split_notes, map(_plain_probe, probes)):
        locked_probes.append(probe)
        notes += probe_notes
    unclear = [part[stretches[0][0] :] for part in (claim, *locked_probes) if (stretches := trailers(part))]
    return Criterion(
        0,
        0,
        (),
        Terms(
            identifier,
            (("claim", claim),),
            depends_on=tuple(sorted(set(depends_on))),
            probes=tuple(locked_probes),
            extras=tuple(("sub-bullet", line) for line in details),
        ),
        state,
        tuple(notes),
        (*unclear, *details),
        next(filter(None, map(as_command, locked_probes)), None),
        faults=faults if claim else (*faults, EntryFault("has no claim")),
    )


def children_of(owners: list[Block], blocks: list[Block]) -> dict[int, list[Block]]:
    """By the id of each owner: the blocks under it that are not criteria themselves."""
    children: dict[int, list[Block]] = {id(owner): [] for owner in owners}
    for block in blocks:
        parent = block.parent
        while parent and id(parent) not in children:
            parent = parent.parent
        if parent and id(block) not in children:
            children[id(parent)].append(block)
    return children
