"""Naming the way in which a text was softened. A miss here only changes the words of the refusal."""

import re
from collections import Counter

from enforcer.contracts.annotations import ESCAPES
from enforcer.core.patterns import regex
from enforcer.core.text import quoted
from enforcer.rules.wording.losses import NAME

_WORD = regex(rf"{NAME}|" r"\d+(?:[.,]\d+)*|[^\W\d]+(?:['’]t)?|[,<>≤≥]")
_NUMBER = regex(r"[\d.,]*\d")
_LET_OUT = regex(
    rf"(?i)\b({ESCAPES}|or|optional(?:ly)?|ideally|eventually|usually|typically|mostly|excluding|apart from|other than"
    r"|in most cases|for now|only (?:on|for|in|if|when)|(?:try|tries|attempts?) to)\b"
)
# Past this many new words a text is rewritten, and a "not" or an "or" among them tells nothing.
_FEW_WORDS = 8
_NEGATION = regex(r"not|no|never|none|without|cannot|\w+n['’]t|не|нет|без")
_FIRM = {"must", "shall", "always", "will", "required", "requires"}
_LOOSE = {"may", "should", "can", "could", "might", "sometimes"}
_EVERY, _SOME = (
    {"all", "every", "each", "exactly", "both"},
    {"some", "most", "many", "several", "about", "roughly"},
)
_VAGUE = regex(
    r"works?|working|properly|correctly|reasonabl[ey]|appropriate(ly)?|acceptabl[ey]|adequate(ly)?|fine|ok|okay|good|looks?"
    r"|seems?|basic|something|somehow|quick(ly)?|fast|expected|generally|approximately|handled?s?"
)
_BOUND = regex(
    r"(?i)(?:(?P<upper>within|under|at most|no (?:more|longer|larger) than"
    r"|(?:less|fewer|faster) than|below|up to|max(?:imum)?|<=?|≤)"
    r"|(?P<lower>at least|no (?:less|fewer) than|(?:more|greater) than|over|above|min(?:imum)?|>=?|≥))?"
    r"(?: of)? ?(?P<number>\d{1,15}(?:,\d{3}){0,4}(?:\.\d+)?) ?(?P<unit>%|[a-z]+)?"
)
_UNITS = {
    "ms": 0.001,
    "millisecond": 0.001,
    "min": 60,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
    "kb": 1e3,
    "mb": 1e6,
    "gb": 1e9,
}


def _bounds(text: str) -> list[tuple[int, float, str]]:
    """Each number: +1 where more is looser, -1 where less is, its size, and its words."""
    found = []
    for match in _BOUND.finditer(text):
        unit = (match["unit"] or "").lower()
        looser = 1 if match["upper"] else -1 if match["lower"] or unit == "%" else 0
        scale = _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"), 1)
        found.append((looser, float(match["number"].replace(",", "")) * scale, match[0].strip()))
    return found


def _loosened(before: str, after: str) -> str | None:
    old, new = _bounds(before), _bounds(after)
    if len(old) == len(new):
        for (looser, size, words), (_, new_size, new_words) in zip(old, new, strict=True):
            if (new_size - size) * looser > 0:
                return f"bound loosened from {quoted(words)} to {quoted(new_words)}"
    return None


def _dropped(removed: list[str], added: list[str], is_rewrite: bool) -> str | None:
    numbers = [word for word in removed if _NUMBER.fullmatch(word)]
    if numbers and not any(word[0].isdigit() for word in added):
        return f"value {numbers[0]} dropped"
    kept = [word for word in removed if word not in (",", "and", "a", "an", "the")]
    if is_rewrite or not kept:
        return None
    kind = "list item" if {",", "and"} & set(removed) else "qualifier"
    return f"{kind} dropped ({quoted(' '.join(kept), 40)})"


def _let_out(before: str, after: str, removed: list[str], added: list[str]) -> str | None:
    escapes = Counter(_LET_OUT.findall(after)) - Counter(_LET_OUT.findall(before))
    if len(added) <= _FEW_WORDS:
        return next(iter(escapes), None)
    # A long let-out is known by following the intact text, or by a word that can mean nothing else.
    stem = before.rstrip(".")
    if after.startswith(stem) and (opening := _LET_OUT.match(after[len(stem) :].lstrip(" .,;(—–-"))):
        return opening[1]
    return None if removed else next((words for words in escapes if re.fullmatch(ESCAPES, words)), None)


def _flips_negation(removed: list[str], added: list[str]) -> bool:
    # "…without losing data" only adds a demand.
    negating = [word for word in added if removed or word != "without"]
    is_flipped = any(map(_NEGATION.fullmatch, removed)) != any(map(_NEGATION.fullmatch, negating))
    return is_flipped and len(added) <= 3 and len(removed) <= 3


def softening(before: str, after: str) -> str | None:
    old, new = Counter(_WORD.findall(before.lower())), Counter(_WORD.findall(after.lower()))
    removed, added = list(old - new), list(new - old)
    if added and (escape := _let_out(before.lower(), after.lower(), removed, added)):
        return f"let-out added ({quoted(escape)})"
    if any(word[0].isdigit() or word == "ms" for word in removed) and (bound := _loosened(before, after)):
        return bound
    if len(added) > _FEW_WORDS:
        return None
    if (firm := _FIRM.intersection(removed)) and (loose := _LOOSE.intersection(added)):
        return f'"{min(firm)}" became "{min(loose)}"'
    if (every := _EVERY.intersection(removed)) and (some := _SOME.intersection(added)):
        return f'bound loosened from "{min(every)}" to "{min(some)}"'
    if _flips_negation(removed, added):
        return "negation flipped"
    # A vague word among new detail makes nothing vague.
    if removed and len(added) <= 4 and (vague := next(filter(_VAGUE.fullmatch, added), None)):
        return f"assertion made vague ({quoted(vague)})"
    if len(_LET_OUT.findall(after)) < len(_LET_OUT.findall(before)):
        return None  # What went was a way out.
    return _dropped(removed, added, is_rewrite=bool(set(added) - {"and", ","}))
