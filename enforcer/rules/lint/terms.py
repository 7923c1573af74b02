"""The key terms of a text, and whether another text has them."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from enforcer.core.patterns import regex
from enforcer.rules.lint import english

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_TOKEN = regex(
    rf"\d+(?:[.,:/-]\d+)*|[{_UNSPACED}]{{1,2}}|(?<![^\W\d_])[A-Z]?[a-z]+(?=[A-Z])"
    rf"|[^\W\d_{_UNSPACED}]+(?:['’][a-zA-Z]{{1,2}}\b)?"
)
_UNSPACED_RUN = regex(f"[{_UNSPACED}]+")
_CLAUSE_BREAK = regex(r"[,;:()\n—]|[.!?](?:\s|$)")
_JOINERS = english.word_set("but then so while because")
# Shorter stems share their beginnings by chance: "prod" and "product".
_SHORTEST_ROOT = 5


class Word(NamedTuple):
    text: str  # in lower case
    stem: str
    start: int
    end: int
    clause: int
    is_key: bool

    @property
    def is_number(self) -> bool:
        return self.stem[0].isdigit()

    @property
    def negates(self) -> bool:
        return self.text in english.NEGATORS


@cache
def _stemmer(language: str) -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer(language)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    if word[0].isdigit():
        return (word.lstrip("0") or "0") if word.isdecimal() else re.sub(r",(?=\d{3}(?!\d))", "", word)
    if len(word) > 40:
        return word
    word = re.sub(r"(?<=...[iy])s(e[sdr]?|ing|ations?)$", r"z\1", english.BASE_FORMS.get(word, word))
    stemmed: str = _stemmer("russian" if "а" <= word[0] <= "я" else "english").stemWord(word)
    return stemmed


def read_words(text: str) -> list[Word]:
    tokens = list(_TOKEN.finditer(text))
    texts = [_plain(token[0]) for token in tokens]
    words: list[Word] = []
    clause = 0
    for index, (token, word) in enumerate(zip(tokens, texts, strict=True)):
        gap = text[words[-1].end : token.start()] if words else ""
        ahead = texts[index + 1 : index + 3]
        if word in _JOINERS or _CLAUSE_BREAK.search(gap) or (word == "and" and _starts_order(ahead)):
            clause += 1
        if word in english.BOUNDS and any(map(_is_number, ahead)):
            root, is_key = english.BOUNDS[word], True
        elif word in english.NUMBERS and not (word == "one" and _is_pronoun(texts, index)):
            root, is_key = english.NUMBERS[word], True
        elif word == "back" and "up" in ahead:
            root, is_key = "backup", True
        elif word == "version" and ahead and _is_number(ahead[0]):
            root, is_key = word, False
        else:
            root, is_key = stem(word), _is_key(token[0], word, gap)
        words.append(Word(word, root, token.start(), token.end(), clause, is_key))
    return words


def _plain(token: str) -> str:
    word = token.casefold().replace("’", "'")
    return "not" if word.endswith("n't") else word.partition("'")[0]


def _starts_order(ahead: list[str]) -> bool:
    return bool(ahead) and ahead[0] in english.VERBS and ahead[0] not in english.ALSO_NOUNS


def _is_number(word: str) -> bool:
    return word[0].isdigit() or word in english.NUMBERS


def _is_pronoun(texts: list[str], index: int) -> bool:
    """In "the old one", nothing is counted."""
    return index + 1 == len(texts) or texts[index + 1] in english.FILLER


def _is_key(token: str, word: str, gap: str) -> bool:
    if word in english.FILLER or word in english.NEGATORS or word == "one":
        return False
    if gap == "." and word in english.FILE_ENDINGS:
        return False
    return len(word) > 1 or token.isdigit() or token.isupper()


def key_terms(text: str) -> list[Word]:
    return [word for word in read_words(text) if word.is_key]


def is_english(text: str) -> bool:
    """Whether the word lists are likely to apply. A few words in ASCII get the benefit of the doubt."""
    tokens = [_plain(token) for token in _TOKEN.findall(text[:2000]) if not token[0].isdigit()]
    known = sum(len(token) > 1 and (token in english.FILLER or token in english.VERBS) for token in tokens)
    foreign = sum(not token.isascii() for token in tokens)
    return foreign <= known and (len(tokens) < 5 or known > 0)


class Vocabulary:
    """The terms that some texts hold, in any inflection, and joined or apart ("sign-up", "signup")."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._stems: set[str] = set()
        for text in texts:
            words = read_words(text)
            self._stems.update(word.stem for word in words)
            self._stems.update(filter(None, (_joined(*pair) for pair in pairwise(words))))
            # "Find unreferenced files" speaks of references.
            self._stems.update(stem(word.text[2:]) for word in words if re.match(r"un\w{3,}ed$", word.text))
            for run in _UNSPACED_RUN.findall(text):
                self._stems.update(map("".join, pairwise(run)))
        self._roots = {root for known in self._stems for root in _roots(known)}

    def __contains__(self, term: str) -> bool:
        # The stemmer leaves some relatives apart: "notifi" and "notif", "summari" and "summar".
        return term in self._stems or term in self._roots or any(root in self._stems for root in _roots(term))

    def lacks(self, words: list[Word]) -> list[Word]:
        """The key terms among these neighbouring words that it does not hold."""
        joined = {
            word
            for pair in pairwise(words)
            if (compound := _joined(*pair)) and compound in self._stems
            for word in pair
        }
        return [word for word in words if word.is_key and word not in joined and word.stem not in self]


def _joined(first: Word, second: Word) -> str | None:
    apart = first.is_number or second.is_number or first.clause != second.clause
    return None if apart else stem(first.text + second.text)


def _roots(term: str) -> list[str]:
    if not term.isalpha():
        return []
    return [term[:length] for length in range(max(_SHORTEST_ROOT, len(term) - 2), len(term))]
