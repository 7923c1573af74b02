"""Notes that take something out of their claim, and so are changes to it."""

import re

from enforcer.contracts.annotations import DATE, OPENING
from enforcer.core.patterns import regex

ESCAPES = (
    r"except(?! that)|unless|(?:where|when|if|as) "
    r"(?:possible|feasible|practical|applicable|needed|available|time permits)"
    r"|best[- ]effort|(?:not|no longer) (?:required|necessary)|nice[- ]to[- ]have|or (?:similar|equivalent)|good enough"
)
_NOTE_LETS_OUT = regex(
    rf"(?i)^{OPENING}(?:{DATE}:? *|note: *)?({ESCAPES}|or|optional|only"
    r"|excluding|but|apart from|other than|if|not (?:on|for|in)"
    rf"|\w+ only(?=[\s*_.]*[)\]]|$))\b|\b({ESCAPES})\b"
)
# "(not needed)" and "— won't do" take the whole claim out. "— skipped rows are logged" does not.
_NOTE_DROPS = regex(
    rf"(?i)^{OPENING}(?:{DATE}:? *|(?:note|status): *)?((?:not|no longer) (?:needed|applicable|relevant|in scope)"
    r"|no longer applies|won['’]?t (?:do|fix|implement)|out of scope|moved to (?:the )?backlog"
    r"|(?:skipped|dropped|descoped|waived|cancell?ed|obsolete|n/a)(?= *(?:[^\w\s]|$)| (?:by|for now|because|due to)\b))"
)


def note_lets_out(note: str, claim: str) -> str | None:
    """The words by which a note takes something out of its claim."""
    match = _NOTE_LETS_OUT.search(re.sub(r"`[^`]*`", "", note))
    return (match[1] or match[2]) if match and (match[1] or match[2].lower() not in claim.lower()) else None


def note_drops(note: str) -> str | None:
    """The words by which a note says that an open criterion will not be done."""
    match = _NOTE_DROPS.match(note)
    return match[1] if match else None
