"""What a contract itself says against a new pass: a caveat in its notes, or an open dependency."""

import re
from collections.abc import Iterator

from enforcer.contracts.annotations import DATE, OPENING, split_deferral
from enforcer.contracts.history.comparison import Lineage
from enforcer.contracts.model import Criterion, open_dependencies
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted

_ADMISSIONS = (
    r"not[ _-](?:yet |fully |actually |been )*(?:tested|verified|implemented|built|done|run)"
    r"|untested|unverified|out of scope"
    r"|(?:could ?n[o']t|can ?not|can't|unable to|did ?n[o']t) (?:be )?(?:test|verif|run)\w*|won'?t ?(?:fix|do)|deferred"
)
# These also begin honest sentences ("Blocked users see a banner"), so they count only as labels.
_LABELS = (
    r"skip(?:ped|ping)?|todo|fixme|blocked|partial(?:ly)?|wip|stub(?:bed)?|n/a|assumed|superseded"
    r"|pending|open|postponed|dropped"
)
_OPENS = regex(
    rf"{OPENING}(?:{DATE}\W{{0,20}}|(?i:note|status): *)?"
    rf"((?i:{_ADMISSIONS})\b|(?:{_LABELS.upper()})\b"
    rf"|(?i:(?:{_LABELS})(?=\s*(?:[:—–(\]).,;]|- |$|for now|because|due to|until))))"
)
_MENTIONS = regex(rf"\b((?i:{_ADMISSIONS}|stubbed|(?<!\d )(?<!none )skipped)|TODO)\b")


def _stem(words: str) -> str:
    """So that a claim about a deferral covers "deferred"."""
    return re.sub(r"(?:red|ped|bed)$", "", words.lower())


def admits_it_is_not_done(note: str) -> bool:
    return bool(_OPENS.match(note))


def caveat_on(path: str, criterion: Criterion) -> Finding | None:
    claim = " ".join((*(text for _, text in criterion.terms.texts), *criterion.terms.steps)).lower()
    fix = "Set it back with `enforcer check --fix` until the work is finished and proven."
    for note in (*criterion.notes, *criterion.citations):
        match = _OPENS.match(note)
        # "Deferred jobs run at night" only repeats a claim about deferred jobs. "DEFERRED:" never does.
        if match and (
            match[1].lower() not in claim or match[1].isupper() or note[match.end() :].startswith(":")
        ):
            message = f"Marked as passing, but its note says {quoted(note)}."
            return Finding("pass-with-caveat", path, message, fix, criterion.line, criterion=criterion.label)
    for note in criterion.notes:
        if words := next((words for words in _MENTIONS.findall(note) if _stem(words) not in claim), None):
            message = f"Marked as passing, and its note mentions {quoted(words)}."
            fix = "If part of it is not done, set it back to open."
            return Finding(
                "pass-with-caveat", path, message, fix, criterion.line, None, criterion.label, "warning"
            )
    return None


def check_passes(lineage: Lineage) -> Iterator[Finding]:
    contract = lineage.last
    for held, head in () if contract.draft else lineage.pairs:
        if head is None or head.state != "pass" or (held and held.at_base and held.at_base.state == "pass"):
            continue
        # A deferral that was there before the pass says nothing against it.
        earlier = split_deferral(held.criterion.claim)[0] if held else ""
        notes = tuple(note for note in head.notes if note != earlier)
        if caveat := caveat_on(contract.path, head._replace(notes=notes)):
            yield caveat
        if waiting := [entry.label for entry in open_dependencies(contract, head)]:
            yield Finding(
                "dependency-unmet",
                contract.path,
                f"Marked as passing before {listed(waiting)}, which it depends on.",
                f"Prove {listed(waiting)} first, or set this back with `enforcer check --fix`.",
                head.line,
                criterion=head.label,
            )
