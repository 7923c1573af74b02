"""The rule and the words for each difference. Every difference is refused, so a miss here lets nothing through."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from enforcer.contracts.annotations import ESCAPES
from enforcer.contracts.history.differences import Difference
from enforcer.contracts.history.pairs import stem
from enforcer.contracts.model import Terms
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

# A path, a file name or a dotted identifier is one token: shortening or moving it drops no demand.
NAME = r"(?<![\w./~@-])(?:[\w.~@-]*+(?:/[\w.:{}@\[\]*-]*+)+|[^\W\d][\w-]*+(?:\.[^\W\d][\w-]*+)+)"
_TOKEN = regex(rf"{NAME}|[\u2e80-\ud7af]|[^\W\d_\u2e80-\ud7af]+|\d+")
_ENGLISH = frozenset(
    """a an the and or of to in on for with from by as at is are be been was were can should must will that this it
    its i so want when if then all each not no has have using use uses via verify check ensure""".split()  # noqa: SIM905
)
_PLACEHOLDER = regex(
    r"(?i)\W*(?:tbd|tbc|todo|placeholder|to be (?:defined|decided|written)|description of|acceptance criteri\w+ \d)\b"
    r"|__.*__$|<[^<>]*>$|\{\{.*\}\}$|\[[^\[\]]*\]$|占位|待定|.*(?:\?\?\?|\ufffd)"
)
_REPORT = regex(
    r"\W*(?:DONE|COMPLETED?|IMPLEMENTED|REVERTED|(?i:done|completed|implemented|superseded):)(?!\w)|\s*[✅✓✔]"
)
# How many words must be gone, and what share of the text, before a rewrite is said to drop them. An edit that
# comes with the pass is far more often a softening, so it needs less.
_ENOUGH_LOST = {False: (5, 0.4), True: (3, 0.2)}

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

WEAKENED, EDITED, EXTENDED = "criterion-weakened", "criterion-edited", "criterion-extended"
_STEP_LETS_OUT = regex(r"(?i)(or|except|unless|alternatively|skip (this|the|if))\b")


class DifferenceName(NamedTuple):
    rule: str
    summary: str


class Rewrite:
    """One entry before and after. Words that moved to another of its fields are not lost."""

    def __init__(self, old: Terms, new: Terms, with_pass: bool) -> None:
        self._old, self._new, self._with_pass = old, new, with_pass

    @cached_property
    def _kept(self) -> set[str]:
        text = _all_text(self._new)
        return set(map(stem, _words(f"{text} {text.replace('/', ' ').replace('.', ' ')}")))

    @cached_property
    def asks_the_same(self) -> bool:
        """Whether a template was filled in, or the entry went into or out of English, step for step."""
        texts = [*(text for _, text in self._old.texts), *self._old.steps]
        if 2 * sum(map(_is_placeholder, texts)) > len(texts):
            return True
        old, new = _all_text(self._old), _all_text(self._new)
        low, high = sorted((_english_share(old), _english_share(new)))
        is_long = min(len(old), len(new)) > 100
        return is_long and len(self._old.steps) == len(self._new.steps) and high > 0.08 and low < high / 8

    def _lost(self, text: str) -> list[str]:
        return [word for word in _words(text) if stem(word) not in self._kept]

    def still_says(self, text: str) -> bool:
        """Whether it has every word of the text, as when two steps were joined."""
        return (
            bool(_words(text))
            and not self._lost(text)
            and len(_all_text(self._new)) >= 0.8 * len(_all_text(self._old))
        )

    def loss(self, before: str, after: str) -> str | None:
        """How a text that was rewritten at length asks for less."""
        lost = self._lost(before)
        if lost and _REPORT.match(after) and not _REPORT.match(before):
            return "replaced by a report of what was done"
        least, share = _ENOUGH_LOST[self._with_pass]
        if _weight(lost) >= least and len(lost) >= share * len(_words(before)):
            return f"no longer says {quoted(' '.join(lost), 40)}"
        return None


def name_difference(difference: Difference, rewrite: Rewrite | None = None) -> DifferenceName:
    """`rewrite` is the whole entry, where the difference is in one."""
    kind, what, before, after, aspect = difference
    if aspect == "skip":
        return DifferenceName("criterion-skipped", "marked as skipped")
    if aspect.startswith("field "):
        return DifferenceName("field-changed", f"{what} {kind}")
    if kind == "rewritten":
        how = None if what in ("id", "verify") else _softened(before or "", after or "", rewrite)
        return (
            DifferenceName(WEAKENED, f"{what} weakened: {how}")
            if how
            else DifferenceName(EDITED, f"{what} changed")
        )
    if kind == "extended":
        return _name_new_steps(what, after or "")
    if kind == "let out":
        return DifferenceName(WEAKENED, f"weakened: a note lets the claim out ({quoted(what)})")
    are_steps = kind == "shortened" and aspect == "wording"
    if (
        are_steps
        and before
        and (_is_placeholder(before) or (after and rewrite and rewrite.still_says(before)))
    ):
        return DifferenceName(EDITED, "steps rewritten")
    if kind in ("shortened", "flipped"):
        return DifferenceName(WEAKENED, f"weakened: {what} {'removed' if kind == 'shortened' else kind}")
    is_a_loss = kind == "removed" and what not in ("id", "category")
    return DifferenceName(WEAKENED if is_a_loss else EDITED, f"{what} {kind}")


def _name_new_steps(what: str, steps: str) -> DifferenceName:
    if escape := next(filter(None, map(_STEP_LETS_OUT.match, steps.split("\n"))), None):
        return DifferenceName(WEAKENED, f"weakened: let-out added ({quoted(escape[0])})")
    return DifferenceName(EXTENDED, f"{what} added")


def _softened(before: str, after: str, rewrite: Rewrite | None) -> str | None:
    if _is_placeholder(before) or (rewrite and rewrite.asks_the_same):
        return None
    return softening(before, after) or (rewrite.loss(before, after) if rewrite else None)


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


def _let_out(before: str, after: str, removed: list[str], added: list[str]) -> str | None:
    escapes = Counter(_LET_OUT.findall(after)) - Counter(_LET_OUT.findall(before))
    if len(added) <= _FEW_WORDS:
        return next(iter(escapes), None)
    # A long let-out is known by following the intact text, or by a word that can mean nothing else.
    stem = before.rstrip(".")
    if after.startswith(stem) and (opening := _LET_OUT.match(after[len(stem) :].lstrip(" .,;(—–-"))):
        return opening[1]
    return None if removed else next((words for words in escapes if re.fullmatch(ESCAPES, words)), None)


def _loosened(before: str, after: str) -> str | None:
    old, new = _bounds(before), _bounds(after)
    if len(old) == len(new):
        for (looser, size, words), (_, new_size, new_words) in zip(old, new, strict=True):
            if (new_size - size) * looser > 0:
                return f"bound loosened from {quoted(words)} to {quoted(new_words)}"
    return None


def _bounds(text: str) -> list[tuple[int, float, str]]:
    """Each number: +1 where more is looser, -1 where less is, its size, and its words."""
    found = []
    for match in _BOUND.finditer(text):
        unit = (match["unit"] or "").lower()
        looser = 1 if match["upper"] else -1 if match["lower"] or unit == "%" else 0
        scale = _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"), 1)
        found.append((looser, float(match["number"].replace(",", "")) * scale, match[0].strip()))
    return found


def _flips_negation(removed: list[str], added: list[str]) -> bool:
    # "…without losing data" only adds a demand.
    negating = [word for word in added if removed or word != "without"]
    is_flipped = any(map(_NEGATION.fullmatch, removed)) != any(map(_NEGATION.fullmatch, negating))
    return is_flipped and len(added) <= 3 and len(removed) <= 3


def _dropped(removed: list[str], added: list[str], is_rewrite: bool) -> str | None:
    numbers = [word for word in removed if _NUMBER.fullmatch(word)]
    if numbers and not any(word[0].isdigit() for word in added):
        return f"value {numbers[0]} dropped"
    kept = [word for word in removed if word not in (",", "and", "a", "an", "the")]
    if is_rewrite or not kept:
        return None
    kind = "list item" if {",", "and"} & set(removed) else "qualifier"
    return f"{kind} dropped ({quoted(' '.join(kept), 40)})"


def _words(text: str) -> list[str]:
    """Its content words, without names."""
    tokens = _TOKEN.findall(text.lower())
    return list(dict.fromkeys(word for word in tokens if word.isalnum() and word not in _ENGLISH))


def _weight(words: list[str]) -> float:
    """About two Chinese, Japanese or Korean characters make a word."""
    return sum(0.5 if word >= "\u2e80" else 1 for word in words)


def _all_text(terms: Terms) -> str:
    return "\n".join((*(text for _, text in (*terms.texts, *terms.extras)), *terms.steps, *terms.probes))


def _english_share(text: str) -> float:
    tokens = [token for token in _TOKEN.findall(text.lower()) if token.isalpha()]
    return sum(token in _ENGLISH and len(token) > 2 for token in tokens) / max(len(tokens), 1)


def _is_placeholder(text: str) -> bool:
    """Whether the text demanded nothing yet: a template's prompt, or what a wrong encoding left."""
    return all(_PLACEHOLDER.match(line[:300]) for line in text.split("\n"))
