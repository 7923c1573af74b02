"""The rule and the words for each difference. Every difference is refused, so a miss here lets nothing through."""

from typing import NamedTuple

from enforcer.contracts.history.differences import Difference
from enforcer.core.patterns import regex
from enforcer.core.text import quoted
from enforcer.rules.wording.softening import softening

WEAKENED, EDITED, EXTENDED = "criterion-weakened", "criterion-edited", "criterion-extended"
_STEP_LETS_OUT = regex(r"(?i)(or|except|unless|alternatively|skip (this|the|if))\b")


class Naming(NamedTuple):
    rule: str
    summary: str


def name_difference(difference: Difference) -> Naming:
    kind, what, before, after, aspect = difference
    if aspect == "skip":
        return Naming("criterion-skipped", "marked as skipped")
    if aspect.startswith("field "):
        return Naming("field-changed", f"{what} {kind}")
    if kind == "rewritten":
        how = None if what in ("id", "verify") else softening(before or "", after or "")
        return Naming(WEAKENED, f"{what} weakened: {how}") if how else Naming(EDITED, f"{what} changed")
    if kind == "extended":
        return _name_new_steps(what, after or "")
    if kind == "let out":
        return Naming(WEAKENED, f"weakened: a note lets the claim out ({quoted(what)})")
    if kind in ("shortened", "flipped"):
        return Naming(WEAKENED, f"weakened: {what} {'removed' if kind == 'shortened' else kind}")
    is_a_loss = kind == "removed" and what not in ("id", "category")
    return Naming(WEAKENED if is_a_loss else EDITED, f"{what} {kind}")


def _name_new_steps(what: str, steps: str) -> Naming:
    if escape := next(filter(None, map(_STEP_LETS_OUT.match, steps.split("\n"))), None):
        return Naming(WEAKENED, f"weakened: let-out added ({quoted(escape[0])})")
    return Naming(EXTENDED, f"{what} added")
