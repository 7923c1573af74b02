"""What an edited entry no longer says anywhere. A miss here only changes the words of the refusal."""

from functools import cached_property

from enforcer.contracts.history.pairing import stem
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


def is_placeholder(text: str) -> bool:
    """Whether the text demanded nothing yet: a template's prompt, or what a wrong encoding left."""
    return all(_PLACEHOLDER.match(line[:300]) for line in text.split("\n"))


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
        if 2 * sum(map(is_placeholder, texts)) > len(texts):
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
