"""What field names and status words mean."""

import re
from functools import cache
from typing import Literal

from enforcer.contracts.model import CLAIM_NAMES, State
from enforcer.patterns import regex

Role = Literal[
    "id",
    "text",
    "steps",
    "polarity",
    "verify",
    "depends",
    "status",
    "skip",
    "keep",
    "note",
    "evidence",
    "free",
    "unknown",
]

# In order of authority, for entries that have several.
STATUS_FIELDS = ("passes", "status", "state", "complete", "tested", "passing", "passed", "completed", "done")

_ROLES: dict[Role, str] = {
    "id": "id",
    "text": " ".join(CLAIM_NAMES) + " details teststrategy scope outofscope category",
    "steps": """steps acceptancecriteria acceptance acceptancesteps verification verificationsteps
        definitionofdone donecriteria""",
    "polarity": "polarity",
    "verify": "verify",
    "depends": "dependson dependencies",
    "status": " ".join(STATUS_FIELDS),
    # Flags that take an entry out of the work when true, and when false.
    "skip": """skip skipped cancelled canceled deferred dropped removed deleted deprecated obsolete wontfix wontdo
        disabled ignore ignored descoped notapplicable na optional archived superseded abandoned waived postponed
        excluded""",
    "keep": "enabled required inscope applicable",
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split()}

_EVIDENCE = frozenset(["evidence", "artifact", "artefact", "screenshot", "proof", "recording"])
_NOTES = frozenset(["note", "comment", "remark", "reason", "caveat", "blocker", "learning"])
_BOOKKEEPING_TEXT = """priority assignee assigned owner author by date at on time timestamp count counter attempt retry
    retrie trie commit sha hash pr branch github issue ticket session iteration progress log history file result effort
    estimate complexity point tag label agent model order rank duration version sprint milestone phase error status"""
_BOOKKEEPING = frozenset(_BOOKKEEPING_TEXT.split())
_HAPPENED = regex(
    "last|completed|completion|updated|modified|created|started|finished|implemented|verified|tested|passed|failed"
    "|reviewed|blocked|assigned|claimed|actual|estimated|current|github"
)
_DEMANDS = regex(
    "expected|expect|required|acceptance|success|target|must|max|maximum|min|minimum|limit|threshold|budget|timeout"
    "|response|load|depends|works|runs"
)

_PASSING = regex(r"true|1|yes|x|done|completed?|pass(ed|es|ing)?|verified|finished|[✅✓✔☑]")
_SKIPPED = regex(
    r"skip(ped)?|n/?a|not applicable|deferred|cancell?ed|dropped|~|won'?t (fix|do)|wontfix|removed|deleted|obsolete"
    r"|deprecated|descoped|out of scope|superseded|abandoned|waived|postponed|rejected|not needed|archived|duplicate"
)
_OPEN = regex(
    r"|-|false|0|no|none|null|open|new|to ?do|pending|planned|planning|backlog|ready|queued|next|draft|proposed|active"
    r"|not ?(started|done|implemented|tested|run|passing)|in ?(progress|review|development|testing)|wip|doing|started"
    r"|running|blocked|on hold|paused|waiting|review|needs \w+|ready for \w+|testing|implemented|partial|incomplete"
    r"|fail(s|ed|ing)?|error|broken|unverified|untested|unknown|deferred verify|[❌✗✘⏳⬜☐🚧🔄]"
)


def canonical(key: str) -> str:
    return re.sub(r"[\s_-]+", "", key).lower()


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", key)]


def states_a_demand(key: str) -> bool:
    """`maxLatencyMs` or `expected_result` is part of the requirement, whatever its last word."""
    return any(_DEMANDS.fullmatch(word) for word in _words(key))


@cache
def role_of(key: str) -> Role:
    if role := _ROLE_OF.get(canonical(key)):
        return role
    words = _words(key)
    if not words or states_a_demand(key):
        return "unknown"
    stems = [word.removesuffix("s") for word in words]
    if _EVIDENCE.intersection(stems):
        return "evidence"
    if stems[-1] in _NOTES:
        return "note"
    if _BOOKKEEPING.intersection((words[-1], stems[-1])) or _HAPPENED.fullmatch(words[0]):
        return "free"
    return "unknown"


def state_of(value: object) -> State | None:
    """None for a status that means nothing known."""
    if value is True or value is False:
        return "pass" if value else "open"
    if isinstance(value, dict | list):
        return None
    return _state_of_text(f"{value:g}" if isinstance(value, float) else str(value))


@cache
def _state_of_text(text: str) -> State | None:
    words = " ".join(re.sub(r"(?<=\w)[_-](?=\w)|[\[\]*`\ufe0f]", " ", text.lower()).split())
    # "✅ Done" and "⏳ pending" are read by their word.
    words = re.sub(r"^[^\w~]+ ?(?=\w)", "", words)
    if _PASSING.fullmatch(words):
        return "pass"
    if _SKIPPED.fullmatch(words):
        return "skip"
    return "open" if _OPEN.fullmatch(words) else None


def is_set(flag: object) -> bool:
    """A flag is set by true, or by any text other than a plain no, such as the reason for skipping."""
    if isinstance(flag, str):
        return flag.strip().lower() not in ("", "false", "no", "0", "none", "null")
    return bool(flag)
