"""The words by which a note puts a requirement or a task off."""

from enforcer.contracts.annotations import DATE
from enforcer.core.patterns import regex

_LATER = (
    r"(?:(?:a|an|the|some) )?(?:later|future|next|follow-?up|backlog|post[- ]\w+|v\d[\d.]*"
    r"|(?:phase|milestone|release|version|sprint|iteration) v?\d[\d.]*|(?:another|separate) \w+)"
)
_ANYWHERE = (
    r"(?:deferred|postponed|delayed|punted|pushed(?: back| out)?|moved|left|saved|slated|put off)"
    rf" (?:to|until|for) {_LATER}"
    r"|out[- ]of[- ]scope|de-?scoped|post-mvp|won['’]?t (?:do|fix|implement|be (?:done|built|implemented))"
    r"|will not be (?:done|built|implemented)|(?:skipped|deferred|dropped) for now"
    r"|not (?:(?:needed|required|planned|included) )?(?:in|for|part of) (?:(?:this|the) )?"
    r"(?:release|milestone|version|iteration|sprint|scope|mvp|v\d)"
    r"|aplazad[oa]|pospuest[oa]|fuera del? alcance|adiad[oa]|fora d[oe] escopo|reportée? (?:à|en)|hors périmètre"
    r"|verschoben|zurückgestellt|uitgesteld|rinviat[oa]|отложен[оаы]?|перенес[её]н[оаы]?"
    r"|推迟|推遲|延期|延后|延後|暂缓|暫緩|暂不|暫不|見送り|先送り|対象外|スコープ外|보류|연기"
)
# These also begin honest remarks, as in "(deferred loading)", so they count only where they stand alone.
_ALONE = (
    r"deferred|postponed|dropped|skipped|cancell?ed|withdrawn|removed|obsolete|superseded|waived|on hold|backlog"
    r"|future(?: work| enhancement| release)?|later|n/a|(?:not|no longer) (?:needed|applicable|relevant)"
)
_OPENS = regex(
    rf"(?i)[\W_]{{0,12}}(?:{DATE}\W{{0,3}})?(?:(?:note|status|update)[*_]{{0,2}}:[*_ ]{{0,4}})?(?:(?:this|it) is )?"
    rf"(?:{_ANYWHERE}|(?:{_ALONE})(?=[*_]* ?(?:[)\]:;.—–(|]|- |$)| (?:to|until|for now|per|because|due to)\b))"
)
_MENTIONS = regex(
    rf"(?i){_ANYWHERE}|\b(?:deferred|postponed)(?! [a-z])|(?<![\w/.-])v[2-9](?:\.\d+)?(?=\W{{0,3}}$)"
)


def opens_with_a_postponement(note: str) -> bool:
    """Whether the note is plainly about the whole entry, unlike "(OAuth is deferred to v2)"."""
    return bool(_OPENS.match(note))


def postponement_in(note: str) -> str | None:
    """The words by which it puts off the entry, or a part of it."""
    found = _MENTIONS.search(note)
    return found[0] if found else None
