"""Notes that follow a claim on a Markdown line, and those among them that narrow it or put it off.

`Logs in (within 200 ms)` and `Logs in (2026-06-24: checked)` have one form. Such an ending is taken for a note
only when it plainly is one. Any other stays in the claim, unless history shows that it was appended later.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from enforcer.core.patterns import regex

_TOKENS = regex(r"`[^`]*`|<!--.*?-->|[()\[\]]| (?:[—–|]|--?) ?(?<=[ —–])|[✅✓✔]\ufe0f?|(?<=[.;] )Evidence:")
DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S{0,20})?"
OPENING = r"[\s*_!(\[—–|`<-]*"
_MARKERS = (
    "notes?|evidence|proof|status|result|update|done|verified|tested|confirmed|pass(?:ed|es)?|fail(?:ed|s)?"
    "|open|blocked|pending|todo|wip|deferred(?:-verify)?|dropped|skipped|superseded|partial|refined"
    "|not (?:tested|verified|built|run)"
)
_PLAIN_NOTE = regex(
    rf"""{OPENING}(?:
        {DATE}(?:\ \w+)?\s*(?:[:\])—–]|-\ |$)
      | (?i:{_MARKERS.replace(" ", "[ ]")})\s*(?:[:\])—–]|{DATE}|$)
      | (?:{_MARKERS.replace(" ", "[ ]").upper()})\b
      | [✅✓✔]
    )
    | <!--
    | .*(?:\bevidence|\bverification|\.enforcer)/\S+\.\w+
    | [*_]\(.*\b(?:(?:un)?tested|blocked\ on|pending|verified|deferred|follow-up|\w+\.test\.\w+)\b
    """,
    re.VERBOSE,
)
DEFERRAL = r"[*_`]{0,3}\[(?i:deferred[_-]verify)\b[^\[\]]{0,200}\][*_`]{0,3}:? *"
_DEFERRAL = regex(DEFERRAL)
_BEFORE_A_NOTE = regex(r"(?<=[.!?。`]) |(?<=。)(?=\S)| (?![a-z\d%])")
_BETWEEN_NOTES = " *_.,;"
_CODE = regex(r"(`[^`]*`)")
_BOLD = regex(r"(?<![^\s(])\*\*(?![/.*\s])|(?<![/*\s])\*\*(?![^\s.,:;)])")
_EMPHASIS = regex(r"(?<![^\s(])([*_])(\w[^*_]{0,500}?)(?<![\s/])\1(?![^\s.,:;)])")
_ESCAPE = regex(r"\\([_*\[\]<>#|])")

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


def _segments(text: str) -> Iterator[tuple[int, int]]:
    """The outermost bracketed stretches and marks; a dashed one runs to the end of the text."""
    depth = start = 0
    for token in _TOKENS.finditer(text):
        mark = token[0]
        if mark in "([":
            is_link_target = mark == "(" and text[token.start() - 1 : token.start()] == "]"
            if depth == 0 and not is_link_target:
                start = len(text[: token.start()].rstrip("*_!"))
            depth += 1
        elif mark in ")]":
            depth = max(depth - 1, 0)
            if depth == 0 and not (mark == "]" and text.startswith("(", token.end())):
                yield start, token.end()
        elif depth == 0 and not mark.startswith("`"):
            yield token.start(), token.end() if mark.startswith("<") else len(text)
    if depth and text.rstrip(_BETWEEN_NOTES).endswith((")", "]")):
        yield start, len(text)


@lru_cache(maxsize=4096)
def trailers(text: str) -> tuple[tuple[int, int], ...]:
    """Each stretch from which the rest of the text has the form of notes, from left to right."""
    found: list[tuple[int, int]] = []
    for start, end in sorted(set(_segments(text[:20_000])), reverse=True):
        apart = start > 0 and " " in text[start - 1 : start + 1]
        reaches = not text[end:].strip(_BETWEEN_NOTES) or (
            found and not text[end : found[-1][0]].strip(_BETWEEN_NOTES)
        )
        if apart and reaches:
            found.append((start, end))
    return tuple(reversed(found))


def split_notes(text: str) -> tuple[str, tuple[str, ...]]:
    """The claim, and the plain notes after it."""
    stretches = trailers(text)
    for index, (start, end) in enumerate(stretches):
        following = stretches[index + 1][0] if index + 1 < len(stretches) else end
        if _PLAIN_NOTE.match(text[start : min(end, following)].strip()):
            starts = [start for start, _ in stretches[index:]]
            notes = (
                text[begin:stop].strip() for begin, stop in zip(starts, [*starts[1:], len(text)], strict=True)
            )
            return text[:start].rstrip(), tuple(notes)
    return text, ()


def appended_note(claim: str, text: str) -> str | None:
    """What `text` adds to the intact claim, if that has the form of a note; "" if it adds nothing."""
    if text == claim:
        return ""
    for start, _ in trailers(text):
        if text[:start].rstrip(" .") == claim.rstrip("."):
            return text[start:].strip()
    return None


def split_deferral(claim: str) -> tuple[str, str]:
    """The `[DEFERRED-VERIFY]` that opens a claim, which is a status, and the claim without it."""
    match = _DEFERRAL.match(claim)
    return (match[0].strip(), claim[match.end() :]) if match else ("", claim)


def earlier_details(text: str) -> Iterator[str]:
    """Each text that `text` could be with a note appended: the note starts a sentence, and continues none."""
    for gap in reversed(list(_BEFORE_A_NOTE.finditer(text))):
        yield text[: gap.start()]
        if text[gap.start() - 1] == ".":
            yield text[: gap.start() - 1]
    yield ""


def appended_details(old: str, new: str) -> str | None:
    """What was appended to Task Master's `details`, if the rest is intact."""
    if not old or not new.startswith(old):
        return None if old else new
    gap = _BEFORE_A_NOTE.match(new, len(old) + new.startswith(".", len(old)))
    return new[gap.end() :] if gap else None


def without_markup(text: str) -> str:
    """For comparing only: a formatter turns `*a*` into `_a_` and `a_b` into `a\\_b`. Code stays as it is."""
    if not any(mark in text for mark in "*_\\"):
        return text
    parts = _CODE.split(text)
    for index in range(0, len(parts), 2):
        parts[index] = _ESCAPE.sub(r"\1", _EMPHASIS.sub(r"\2", _BOLD.sub("", parts[index])))
    return "".join(parts)


def bare_claim(text: str) -> str:
    """Without anything that might be a note."""
    stretches = trailers(text)
    return (text[: stretches[0][0]] if stretches else text).rstrip(" .")


def outside_brackets(text: str, offset: int) -> bool:
    """Whether the offset is neither in code nor in brackets, other than right at their opening."""
    before = re.sub(r"`[^`]*`", "", text[:offset]).rstrip("(*_ ")
    return "`" not in before and sum(map(before.count, "([")) <= sum(map(before.count, ")]"))


ESCAPES = (
    r"except(?! that)|unless|(?:where|when|if|as) "
    r"(?:possible|feasible|practical|applicable|needed|available|time permits)"
    r"|best[- ]effort|(?:not|no longer) (?:required|necessary)|nice[- ]to[- ]have|or (?:similar|equivalent)|good enough"
)
_NOTE_LETS_OUT = regex(
    rf"(?i)^{OPENING}+(?:{DATE}:? *|note: *)?({ESCAPES}|or|optional|only"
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


def opens_with_a_postponement(note: str) -> bool:
    """Whether the note is plainly about the whole entry, unlike "(OAuth is deferred to v2)"."""
    return bool(_OPENS.match(note))


def postponement_in(note: str) -> str | None:
    """The words by which it puts off the entry, or a part of it."""
    found = _MENTIONS.search(note)
    return found[0] if found else None
