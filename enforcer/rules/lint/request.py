"""Splitting a request into the things that it asks for and the things that it forbids."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.core.text import normalise
from enforcer.rules.lint.terms import (
    ALSO_NOUNS,
    DETERMINERS,
    DISTURBERS,
    FILLER,
    SMALL_VERBS,
    VERBS,
    Vocabulary,
    Word,
    is_english,
    key_terms,
    read_words,
    word_set,
)

_QUOTED = regex(r"```.*?```|`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)|\([^()\n]*\)", re.DOTALL)
_SENTENCE_BREAK = regex(
    r"(?:^|\n)[ \t]*(?:[-*•+](?: \[.\])?|\d{1,3}[.)])\s+|\n[ \t\r]*\n|\n(?=[ \t]*[A-Z])|\s\(?[1-9]\)\s"
    r"|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bDr)(?<!\bMr)(?<!\bMs)[.!?;]{1,9}(?=\s|$)|[。！？；]"
)
_ADDITION = regex(
    r"[.!?;\n]\s{0,9}(?:and )?also,? ([^\n]{1,300}?)(?=[.!?;]{0,9}(?:\n|$)|[.!?;]{1,9}\s)", re.IGNORECASE
)
_JOINER = r"(?:and|then|but|also|plus|while|&)"
_CLAUSE_BREAK = regex(
    rf"(?:[,:—]| -+) (?:{_JOINER},? )*| (?:{_JOINER},? )+| (?=without \w+ing\b)", re.IGNORECASE
)
_COURTESY = regex(
    r"(?:(?:please|kindly|also|then|and|but|first|next|finally|lastly|after that|hi|hey|hello|ok|okay|now"
    r"|let'?s|(?:can|could|would|will) you|(?:i|we)(?:['’]d| would)? (?:like|need|want)(?: you)? to"
    r"|(?:be|make) sure to|(?:don['’]?t|do not) forget to|remember to)[,:]? )*",
    re.IGNORECASE,
)
_FORBIDS = regex(
    r"(?:do not|don['’]?t|never|not|no|nothing|avoid|without|under no|leave .* (?:alone|as (?:it )?is"
    r"|as they are|untouched|unchanged)|keep(?:ing)? .* (?:unchanged|intact|the same|as (?:it )?is))\b",
    re.IGNORECASE,
)
_MUST_NOT = regex(r"\b(?:must|should|shall|may)(?: not| never|n['’]t)\b", re.IGNORECASE)
_DEMANDS = regex(
    r"\b(?:must|should|shall|needs?|wants?|has to|have to|(?:would|d) like|would be \w+ (?:if|to))\b",
    re.IGNORECASE,
)
_STATEMENT_OPENERS = word_set("the this that these those it there i we my our they currently thanks thank")
_CONDITIONS = word_set("if when once after before in")
_ITEM = r"[\w./+#-]+(?: [\w./+#-]+){0,2}"
_LIST = regex(rf"([^,]+), ((?:{_ITEM}, )*{_ITEM}),?(?:,| and| (?P<either>or)) (?P<last>{_ITEM})")

_PAIR = regex(rf"(?!.* between )([^,]* the {_ITEM})()(?P<either>) and (?P<last>the {_ITEM})")


class RequestPart(NamedTuple):
    text: str
    forbids: bool = False

    @property
    def verb(self) -> str:
        return _first_word(self.text)


def split_request(request: str) -> list[RequestPart]:
    return sort_request(request)[0]


def sort_request(request: str) -> tuple[list[RequestPart], list[RequestPart]]:
    """What it asks for, and the sentences that only give background. It always asks for something."""
    if re.search(r"(?:^|\s)1\. [^\n]{1,500} 2\. ", request):
        request = re.sub(r" (?=\d\. )", "\n", request)
    clauses = [
        clause
        for sentence in _cut(request, _SENTENCE_BREAK)
        for clause in _clauses(normalise(request[sentence]))
    ]
    parts = [RequestPart(text, _forbids(text)) for text in clauses if key_terms(text) or _FORBIDS.match(text)]
    bullets = re.findall(r"^[ \t]*(?:[-*•+]|\d+[.)]) (.*)", request, re.MULTILINE)
    listed = {normalise(text).rstrip(".; ") for text in bullets}
    # "Also, the docs are out of date" adds to what was asked.
    added = {normalise(text) for text in _ADDITION.findall(request)}
    wanted = listed | added
    asked = [part for part in parts if part.text in wanted or not _is_background(part, bool(listed))]
    found = [item for part in asked or parts for single in _prohibitions(part) for item in _items(single)]
    kept = set(asked or parts)
    background = [part for part in parts if part not in kept]
    return list(dict.fromkeys(found)) or [RequestPart(normalise(request))], background


def _masked(text: str) -> str:
    """Blanks out quotes, code and brackets, so that nothing in them ends a clause."""
    return _QUOTED.sub(
        lambda match: match[0] if re.fullmatch(r"\(\d\)", match[0]) else "_" * len(match[0]), text
    )


def _cut(text: str, breaks: re.Pattern[str]) -> Iterator[slice]:
    start = 0
    for match in breaks.finditer(_masked(text)):
        yield slice(start, match.start())
        start = match.end()
    yield slice(start, len(text))


def _clauses(sentence: str) -> list[str]:
    spans: list[slice] = []
    for span in _cut(sentence, _CLAUSE_BREAK):
        so_far = _without_courtesy(sentence[spans[-1]][:300]) if spans else ""
        joint = sentence[spans[-1].stop : span.start] if spans else ""
        if not spans or _starts_part(so_far, joint, _without_courtesy(sentence[span])):
            spans.append(span)
        else:
            spans[-1] = slice(spans[-1].start, span.stop)
    texts = (_without_courtesy(sentence[span]).removesuffix("please").strip(" ,:") for span in spans)
    return [text for text in texts if text]


def _without_courtesy(text: str) -> str:
    match = _COURTESY.match(text)
    return text[match.end() :] if match else text


def _starts_part(so_far: str, joint: str, text: str) -> bool:
    opening = so_far.lower().split(maxsplit=1)
    is_unfinished = len(opening) == 1 or (bool(opening) and opening[0] in _CONDITIONS)
    # "Find and fix the leak" is one thing, and so is a condition with its order.
    if is_unfinished and not re.search("[,:]", so_far):
        return False
    if _forbids(text) or (_DEMANDS.search(text) and _DEMANDS.search(so_far)):
        return True
    words = [word.text for word in read_words(text[:300])]
    if not words:
        return False
    has_object = len(words) > 1 and words[1] in DETERMINERS
    if words[0] in ALSO_NOUNS:
        return has_object or "then" in joint or (len(words) > 1 and words[1] not in FILLER)
    if "while" in joint:
        return words[0] in ("keeping", "preserving", "leaving")
    is_unknown_verb = has_object and words[0] not in FILLER and not words[0].endswith(("s", "ed", "ing"))
    return words[0] in VERBS or is_unknown_verb


def _first_word(text: str) -> str:
    return next((word.text for word in read_words(text[:60])), "")


def _forbids(text: str) -> bool:
    return bool(_FORBIDS.match(text) or _MUST_NOT.search(text))


def _is_background(part: RequestPart, has_list: bool) -> bool:
    if has_list and re.search(r"\b(?:following|these|this|things|below)$", part.text):
        return True
    if part.forbids or _DEMANDS.search(part.text) or not is_english(part.text):
        return False
    return part.verb in _STATEMENT_OPENERS and "," not in part.text


def _prohibitions(part: RequestPart) -> list[RequestPart]:
    """Splits "don't rename it or touch the tests" in two."""
    opening = re.match(r"do not|don['’]?t|never", part.text, re.IGNORECASE)
    if opening is None:
        return [part]
    texts: list[str] = []
    for text in (part.text[span] for span in _cut(part.text, regex(",? n?or "))):
        verb = _first_word(text)
        if texts and verb not in (VERBS - ALSO_NOUNS) | DISTURBERS:
            texts[-1] += f" or {text}"
        else:
            texts.append(f"{opening[0]} {text}" if texts else text)
    return [RequestPart(text, True) for text in texts]


def _items(part: RequestPart) -> list[RequestPart]:
    """Splits "add tests for login, logout and signup" in three."""
    text = _masked(part.text) if len(part.text) < 400 else ""
    match = _LIST.fullmatch(text) or _PAIR.fullmatch(text)
    if match and match["either"] and not part.forbids:
        return [part]
    if not match or part.verb in ("compare", "merge", "swap", "combine", "sync", "connect", "link"):
        return [part]
    lead, middle, last = (part.text[match.start(group) : match.end(group)] for group in (1, 2, 4))
    items = [*filter(None, middle.split(", ")), last]
    words = lead.split()
    # The first item begins after the last preposition or article, else it is as long as the second.
    marks = [index + 1 for index, word in enumerate(words[:-1]) if word.lower() in FILLER]
    cut = marks[-1] if marks and len(words) - marks[-1] <= 3 else len(words) - len(items[0].split())
    if cut > 0 and words[cut - 1].lower() in DETERMINERS and _first_word(last) in DETERMINERS:
        cut -= 1
    if cut < 1:
        return [part]
    return [part._replace(text=text) for text in (lead, *(" ".join([*words[:cut], item]) for item in items))]


def uncovered(parts: list[RequestPart], vocabulary: Vocabulary) -> list[RequestPart]:
    """The parts that have left no mark: none of the terms that set them apart from the others is there."""
    # "..., which will be read by others" only describes.
    words = {part: read_words(part.text.partition(", which ")[0]) for part in parts}
    uses = Counter(term for part in parts for term in {word.stem for word in words[part]})
    missing = []
    for part in parts:
        own = _telling(words[part], uses)
        if own and set(own) <= set(vocabulary.lacks(words[part])):
            missing.append(part)
    return missing


def _telling(words: list[Word], uses: Counter[str]) -> list[Word]:
    terms = [word for word in words if word.is_key]
    own = [word for word in terms if uses[word.stem] == 1] or terms
    # "Update" or "add" turns up in any plan, so the object must.
    objects = [word for word in own if word.text not in SMALL_VERBS and word.stem not in DISTURBERS]
    return objects or own
