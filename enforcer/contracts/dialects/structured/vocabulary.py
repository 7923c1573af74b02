"""What field names and status words mean."""

import re
from functools import cache
from typing import Any, Literal

from enforcer.contracts.model import CLAIM_NAMES, State
from enforcer.core.patterns import regex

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
STATUS_FIELDS = (
    *("passes", "status", "state", "complete", "tested", "passing", "passed", "completed", "done"),
    *("iscomplete", "iscompleted", "isdone", "verified", "implemented"),
)
# In an entry with no `id`, the first of these is its id.
ID_FIELDS = ("featureid", "storyid", "taskid", "criterionid", "requirementid", "reqid", "testid", "itemid")
# Beside another status these are milestones on the way to it, and say nothing against it.
MILESTONES = ("verified", "implemented")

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
        excluded wontimplement skipreason skippedreason deferredto supersededby duplicateof""",
    "keep": "enabled required mandatory inscope applicable",
    # Task Master's own records of how it split a task.
    "free": "parentid parenttaskid expansionprompt recommendedsubtasks",
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split()}

_EVIDENCE = frozenset(["evidence", "artifact", "artefact", "screenshot", "proof", "recording"])
_NOTES = frozenset(["note", "comment", "remark", "reason", "caveat", "blocker", "learning", "lesson"])
_BOOKKEEPING_TEXT = """priority assignee assigned owner author reviewer review date time timestamp count counter
    attempt retry retrie trie commit sha hash pr branch github jira issue ticket session iteration progress percent log
    changelog history file result effort estimate complexity point tag label agent model order rank duration version
    sprint milestone phase stage wave error status cost token"""
_BOOKKEEPING = frozenset(_BOOKKEEPING_TEXT.split())
# Whole names, as words: `merged_at`, `files_changed`, `pr_url`, `implementation_summary`.
_RECORDS = regex(
    r"(.* )?((\w+ed|due|done|run|built) (at|on|by|in)|at|date)|by"
    r"|.+ (changed|modified|created|added|touched|used|found|passed|passing|failed|failing|done)"
    r"|(commit|pr|issue|ticket|session|branch|agent|duration|cost|pull request)"
    r" (id|url|link|number|message|name|ms|usd)"
    r"|(implementation|work|test|verification|review) (summary|output)"
)
# These make a name part of what is asked for, however it starts or ends: `completion_criteria`, `data_model`.
_SPECIFYING = regex(
    r"(.* )?(criteri(a|on)|requirements?|behaviou?rs?|conditions?|rules?|assertions?|when)( .*)?"
    r"|on .+|(api|http|data|domain|entry|sort|validation|schema|output|input)"
    r" (model|version|status|point|order|errors?|files?)"
)
_WHAT_IS_NEXT = regex(r"next( (step|action|task|up|id|feature|story|item))?")
_OF_A_RUN = regex(r"(.* )?(date|at|by|time|timestamp|commit|priority|attempts)|(last|actual) .+")
_HAPPENED = regex(
    "last|completed|completion|updated|modified|created|started|finished|implemented|verified|tested|passed|failed"
    "|reviewed|blocked|assigned|claimed|actual|estimated|current|github"
)
_DEMANDS = regex(
    "expected|expect|required|requires|acceptance|success|target|must|max|maximum|min|minimum|limit|threshold|budget|timeout"
    "|response|load|depends|works|runs"
)

_LINKS = frozenset(["link", "ref", "reference", "doc", "documentation", "more", "see", "href"])
_ADDRESSES = frozenset(
    ["endpoint", "api", "route", "redirect", "host", "base", "callback", "output", "deliverable"]
)
_DOCUMENT = regex(r"https?://\S+|[^\s#]+\.(?:md|mdx|rst|adoc)(?:#\S*)?|\[[^\]]*\]\(\S+\)")
_ADDRESS = regex(r"[^\s/.#]*[/.#]\S+")

_BOX = regex(r"^(?:- )?\[[ xX]\] ")
_PASSING = regex(
    r"true|1|yes|x|done|completed?|pass(ed|es|ing)?|verified|finished|[✅✓✔☑]"
    r"|shipped|delivered|deployed|released|merged|resolved|fixed|validated|succe(ss|eded)"
    r"|已?完成|已?通过|完了|완료|completad[oa]|hech[oa]|terminad[oa]|conclu[ií]d[oa]"
)
_SKIPPED = regex(
    r"skip(ped)?|n/?a|not applicable|deferred|cancell?ed|dropped|~|won'?t (fix|do)|wontfix|removed|deleted|obsolete"
    r"|deprecated|descoped|out of scope|superseded|abandoned|waived|postponed|rejected|not needed|archived|duplicate"
    r"|not (required|planned|doing)|跳过|已跳过|已取消|cancelad[oa]|omitid[oa]"
)
_OPEN = regex(
    r"|-|false|0|no|none|null|open|new|to ?do|pending|planned|planning|backlog|ready|queued|next|draft|proposed|active"
    r"|not ?(yet )?(started|done|implemented|tested|verified|run|passing|ready)|wip|doing|started|unstarted|running"
    r"|(in|under) ?(progress|review|development|test|testing|qa|design)|(code )?review|reviewing|testing|qa"
    r"|(needs|awaiting|pending|ready (for|to)|waiting (for|on)|partially) \w+|to (verify|test|review)|\w+ ready"
    r"|blocked|stuck|on hold|paused|waiting|claimed|assigned|defined|designed|specified|implemented|partial|incomplete"
    r"|fail(s|ed|ing)?|error|broken|retry|unverified|untested|unknown|deferred verify|[❌✗✘⏳⬜☐🚧🔄]"
    r"|进行中|[待未]开始|未完成|待办|待处理|未着手|pendi?ente|en (progreso|curso)|em (andamento|progresso)"
)
_MAY_MEAN_A_SKIP = regex(
    r"skip|drop|cancel|defer|postpon|abandon|obsol|deprec|scope|remov|delet|reject|declin|waiv|supers|replac|dup"
    r"|archiv|retir|shelv|park|icebox|froz|later|future|someday|moot|void|invalid|relevan|need|necess|requir|ignor"
    r"|omit|exclu|disabl|dismiss|discard|withdr|scrap|kill|clos|option|punt|bypass|moved|feasib|possib|stale|backburn"
    r"|tabled|abort|suspend|exempt|applic|unplan|unsupp|sunset|inactive|expired|redundant|subsum|absorb|fold|split|give"
    r"|won.?t|never|stretch|nice|maybe|\b(not?|nofix|cut|out|off|dead|oos|nah|nope|v\d+|phase|post)\b"
)
_PUT_AWAY = regex(
    r"(out of scope|not in scope|dropped|descoped|cancell?ed|skipped|removed|deferred|postponed|archived|obsolete"
    r"|superseded|abandoned|waived|won'?t (do|fix)|non goals|not (doing|needed|required|planned)"
    r"|optional|nice to haves?|stretch|future|later)"
    r"( (criteria|claims|iscs|items|tasks|features|work|goals|enhancements|for now|(to|until) .+))?"
)

_ARCHIVE = regex(
    "archives?|archived|retired|completed?|done|finished|shipped|history|previous|past|old|backups?"
)


def canonical(key: str) -> str:
    return re.sub(r"[\s_-]+", "", key).lower()


def keys_by_name(data: Any) -> dict[str, str]:
    return {canonical(key): key for key in data} if isinstance(data, dict) else {}


@cache
def puts_away(title: str) -> bool:
    """Whether a heading or a group's name takes what is under it out of the work. "Removed users" does not."""
    plain = re.sub(r"^[\W\d_]+", "", title.lower().replace("\u2019", "'"))
    plain = re.sub(r"^([^(]*+)\(.*\)", r"\1", plain)
    return bool(_PUT_AWAY.fullmatch(" ".join(re.findall(r"(?:[^\W_]|')+", plain))))


def words_of(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", key)]


def names_an_archive(name: str, alone: bool = False) -> bool:
    """Whether a path or a key says that it holds finished work. With `alone`, it may say nothing else."""
    words = words_of(name)
    return any(map(_ARCHIVE.fullmatch, words)) and (len(words) == 1 or not alone)


def states_a_demand(key: str) -> bool:
    """Whether a field is part of the requirement despite its last word, as `expected_result` is."""
    return any(_DEMANDS.fullmatch(word) for word in words_of(key))


def is_link(key: str, text: str) -> bool:
    """Whether a field's text only points to more reading. An address that the product must serve is a demand."""
    words = {word.removesuffix("s") for word in words_of(key)}
    if states_a_demand(key) or not _ADDRESSES.isdisjoint(words):
        return False
    return bool(_DOCUMENT.fullmatch(text) or (not _LINKS.isdisjoint(words) and _ADDRESS.fullmatch(text)))


def records_a_run(key: str) -> bool:
    """Whether a field is bookkeeping even inside a step, where `result` or `file` would be a demand."""
    return role_of(key) == "free" and bool(_OF_A_RUN.fullmatch(" ".join(words_of(key))))


@cache
def role_of(key: str) -> Role:
    if role := _ROLE_OF.get(canonical(key)):
        return role
    words = words_of(key)
    if words[:1] == ["is"] and (role := _ROLE_OF.get("".join(words[1:]))) in ("skip", "keep"):
        return role
    if not words or states_a_demand(key):
        return "unknown"
    stems = [word.removesuffix("s") for word in words]
    if _WHAT_IS_NEXT.fullmatch(" ".join(stems)):
        return "free"
    if stems[-1] not in _NOTES and _SPECIFYING.fullmatch(" ".join(words)):
        return "unknown"
    if _EVIDENCE.intersection(stems):
        return "evidence"
    if stems[-1] in _NOTES:
        return "note"
    if _BOOKKEEPING.intersection((words[-1], stems[-1])) or _HAPPENED.fullmatch(words[0]):
        return "free"
    return "free" if _RECORDS.fullmatch(" ".join(words)) else "unknown"


def state_of(value: object) -> State | None:
    """None for a status that means nothing known."""
    if value is True or value is False:
        return "pass" if value else "open"
    if isinstance(value, dict | list):
        return None
    return _state_of_text(f"{value:g}" if isinstance(value, float) else str(value))


@cache
def _state_of_text(text: str) -> State | None:
    # "VERIFIED 2026-07-09" is read without its date.
    text = re.sub(r"(?<=\w)[ :,(—-]+\d{4}-\d\d-\d\d\)?(?=\]?$)", "", text)
    words = " ".join(re.sub(r"(?<=\w)[_-](?=\w)|[\[\]*`\ufe0f]", " ", text.lower()).split())
    # "✅ Done" and "⏳ pending" are read by their word.
    words = re.sub(r"^[^\w~]+ ?(?=\w)", "", words)
    if _PASSING.fullmatch(words):
        return "pass"
    if _SKIPPED.fullmatch(words):
        return "skip"
    return "open" if _OPEN.fullmatch(words) else None


def is_plainly_no_skip(status: object) -> bool:
    """Whether an unknown status is English words, of which none could take the entry out of the work."""
    words = " ".join(words_of(status)) if isinstance(status, str) and status.isascii() else ""
    return len(words) > 2 and not _MAY_MEAN_A_SKIP.search(f"{words} {status}".lower())


def without_box(step: str) -> str:
    """The step without its tick box, since ticking is no change. Other marks, such as `[~]`, stay."""
    return _BOX.sub("", step)


def is_set(flag: object) -> bool:
    """A flag is set by true, or by any text other than a plain no, such as the reason for skipping."""
    if isinstance(flag, str):
        return flag.strip().lower() not in ("", "false", "no", "0", "none", "null")
    return bool(flag)
