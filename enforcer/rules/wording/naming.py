"""The rule and the words for each difference. Every difference is refused, so a miss here lets nothing through."""

from typing import NamedTuple

from enforcer.contracts.history.differences import Difference
from enforcer.core.patterns import regex
from enforcer.core.text import quoted
from enforcer.rules.wording.losses import Rewrite, is_placeholder
from enforcer.rules.wording.softening import softening

WEAKENED, EDITED, EXTENDED = "criterion-weakened", "criterion-edited", "criterion-extended"
_STEP_LETS_OUT = regex(r"(?i)(or|except|unless|alternatively|skip (this|the|if))\b")


class Naming(NamedTuple):
    rule: str
    summary: str


def _softened(before: str, after: str, rewrite: Rewrite | None) -> str | None:
    if is_placeholder(before) or (rewrite and rewrite.asks_the_same):
        return None
    return softening(before, after) or (rewrite.loss(before, after) if rewrite else None)


def name_difference(difference: Difference, rewrite: Rewrite | None = None) -> Naming:
    """`rewrite` is the whole entry, where the difference is in one."""
    kind, what, before, after, aspect = difference
    if aspect == "skip":
        return Naming("criterion-skipped", "marked as skipped")
    if aspect.startswith("field "):
        return Naming("field-changed", f"{what} {kind}")
    if kind == "rewritten":
        how = None if what in ("id", "verify") else _softened(before or "", after or "", rewrite)
        return Naming(WEAKENED, f"{what} weakened: {how}") if how else Naming(EDITED, f"{what} changed")
    if kind == "extended":
        return _name_new_steps(what, after or "")
    if kind == "let out":
        return Naming(WEAKENED, f"weakened: a note lets the claim out ({quoted(what)})")
    are_steps = kind == "shortened" and aspect == "wording"
    if (
        are_steps
        and before
        and (is_placeholder(before) or (after and rewrite and rewrite.still_says(before)))
    ):
        return Naming(EDITED, "steps rewritten")
    if kind in ("shortened", "flipped"):
        return Naming(WEAKENED, f"weakened: {what} {'removed' if kind == 'shortened' else kind}")
    is_a_loss = kind == "removed" and what not in ("id", "category")
    return Naming(WEAKENED if is_a_loss else EDITED, f"{what} {kind}")


def _name_new_steps(what: str, steps: str) -> Naming:
    if escape := next(filter(None, map(_STEP_LETS_OUT.match, steps.split("\n"))), None):
        return Naming(WEAKENED, f"weakened: let-out added ({quoted(escape[0])})")
    return Naming(EXTENDED, f"{what} added")
