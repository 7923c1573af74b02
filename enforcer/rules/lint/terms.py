"""The key terms of a text, and whether another text has them."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from enforcer.core.patterns import regex

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_TOKEN = regex(
    rf"\d+(?:[.,:/-]\d+)*|[{_UNSPACED}]{{1,2}}|(?<![^\W\d_])[A-Z]?[a-z]+(?=[A-Z])"
    rf"|[^\W\d_{_UNSPACED}]+(?:['’][a-zA-Z]{{1,2}}\b)?"
)
_UNSPACED_RUN = regex(f"[{_UNSPACED}]+")
_CLAUSE_BREAK = regex(r"[,;:()\n—]|[.!?](?:\s|$)")
# Shorter stems share their beginnings by chance: "prod" and "product".
_SHORTEST_ROOT = 5


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _first_of_each(groups: str) -> dict[str, str]:
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


FILLER = word_set("""
    a an the this that these those it its they them their there here i me my we us our you your he him his
    she her who whom whose which what when where why how whether if else than then so and or but also too as
    at by for from in into of off on onto out to up down via with within about across against along around
    after before between during through throughout until upon while per back again over under above below
    am is are was were be been being do does did done doing have has had having can could may might must
    shall should will would able need needs needed want wants wanted like let lets please kindly thanks thank
    hi hello hey ok okay just simply really very quite now still already yet once all any each every both
    some such other others own same more most less least ones thing things something anything everything
    stuff way etc eg ie st nd rd th make makes making made sure ensure ensures get gets getting got go goes
    going try help take takes use uses using used put set give find ahead properly correctly currently
    quickly actually basically maybe because since rather instead either asap finally next additionally
    folder directory
""")

# Each of these negates what follows it.
NEGATORS = word_set("""
    not no never without nor neither none nothing nobody cannot dont doesnt avoid avoids avoiding except
    exclude excludes excluded excluding
""")
# A plan may honour "do not touch the tests" by saying any of these about the tests.
PRESERVERS = word_set("""
    keep keeps keeping kept leave leaves leaving left preserve preserves preserving preserved retain retains
    unchanged untouched unmodified unaffected intact same identical skip skips skipping omit omits omitting
    prevent prevents forbid ignore ignores ignoring stay stays remain remains zero
""")
# After a negator these only say "leave it alone"; the key term is their object.
DISTURBERS = word_set("touch chang modifi alter edit break lose affect disturb")

_FILE_ENDINGS = word_set("md txt py js ts tsx jsx json yaml yml toml rs go rb java html css sh com")

_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = {
    **{word: str(value) for value, word in enumerate(_COUNTING.split())},
    **{word: str(value * 10) for value, word in enumerate(_TENS.split(), 2)},
    "twice": "2",
    "dozen": "12",
    "thousand": "1000",
}

# Filler anywhere else, but the point of the sentence in front of a number.
_BOUNDS = _first_of_each("under below less fewer within most, over above more least exceeds exceed")

# Forms that the stemmer does not bring together, and the few verbs that plans swap freely.
_BASE_FORMS = _first_of_each("""
    send sent, build built, run ran, break broke broken, buy bought, pay paid,
    keep kept, leave left, lose lost, choose chose chosen, hide hid hidden, show shown display displays,
    sell sold, bring brought, hold held, meet met, begin began begun, throw threw thrown,
    freeze froze frozen, draw drew drawn, see saw seen, speak spoke spoken, spend spent, teach taught,
    child children, person people, index indices, criterion criteria, analyze analysis analyses, day daily,
    year yearly annual annually, old older oldest, document docs doc, repository repo repos, database db,
    dependency deps, minute min mins, second sec secs, millisecond ms, hour hr hrs, fail failure failures,
    remove removed removes removing removal delete deleted deletes deleting deletion,
    add added adds adding create created creates creating write writes writing wrote written implement,
    fix repair repaired, upgrade bump, notify tell told inform, rest remaining remainder,
    check verify verified confirm confirmed, only restrict restricted exclusively
""")

# How the things asked in a request begin. Small edits first: only they can earn the light mode.
SMALL_VERBS = word_set("""
    add bump capitalize change comment copy correct delete describe explain find fix format indent list move
    open print read remove rename replace run set show sort swap tell uncomment update check count
""")
VERBS = SMALL_VERBS | word_set("""
    accept adjust alert align allow analyse analyze announce anonymize answer apologise apologize append
    apply approve archive ask assign attach audit automate back backup benchmark block book bring build
    bundle buy cache calculate call cancel capture clean clear clone close collect combine commit compare
    compile compress compute configure confirm connect convert cover create cut debug decide decrease dedupe
    define delay deliver deploy deprecate design detect determine disable display document download draft
    draw drop edit email emit enable encrypt enforce ensure escalate estimate evaluate execute expand expire
    export expose extend extract fetch figure file fill filter finish flag forward gather generate get give
    grant group handle harden hide identify implement import improve include increase index inform initialize
    insert inspect install integrate introduce investigate invite keep label land launch leave let limit link
    lint load lock log look lower mail make map mark measure merge message migrate mock modify monitor notify
    optimise optimize order organize package parse patch pause pay persist pick pin plan plot populate port
    post prepare preserve process profile provide prune publish pull purge push put query raise rebase
    rebuild reconcile record redact redeploy redesign redirect reduce refactor refresh refund regenerate
    register reject release reload remind render renew reorder repair reply report reproduce rerun research
    reserve reset resize resolve restart restore restrict resume retry return revert review revoke rewrite
    roll rotate save scale scan schedule search secure seed select send serve share ship sign simplify skip
    speed split start stop store strip submit summarise summarize support switch sync tag take test tidy
    track train transcribe transfer translate trigger trim truncate try tune turn undo uninstall unlock
    upgrade upload use validate verify wait warn watch wire wrap write zip
""")
# Verbs that are as often things: "the name, email and order" asks for no mail and no purchase.
ALSO_NOUNS = word_set("""
    alert audit backup benchmark block book bundle cache call check comment commit copy count cover delay
    design display document download draft email export file filter flag format group import index label
    limit link list load lock log mail map message monitor order package patch plan plot port post process
    profile query record refund release reply report research reset review scale schedule search seed set
    sign speed start store support tag test track transfer upload
""")
DETERMINERS = word_set("""
    a an the this that these those it its them their my me our us your all any each every some both up out
""")


_JOINERS = word_set("but then so while because")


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
        return self.text in NEGATORS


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
    word = re.sub(r"(?<=...[iy])s(e[sdr]?|ing|ations?)$", r"z\1", _BASE_FORMS.get(word, word))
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
        if word in _BOUNDS and any(map(_is_number, ahead)):
            root, is_key = _BOUNDS[word], True
        elif word in _NUMBERS and not (word == "one" and _is_pronoun(texts, index)):
            root, is_key = _NUMBERS[word], True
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
    return bool(ahead) and ahead[0] in VERBS and ahead[0] not in ALSO_NOUNS


def _is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS


def _is_pronoun(texts: list[str], index: int) -> bool:
    """In "the old one", nothing is counted."""
    return index + 1 == len(texts) or texts[index + 1] in FILLER


def _is_key(token: str, word: str, gap: str) -> bool:
    if word in FILLER or word in NEGATORS or word == "one":
        return False
    if gap == "." and word in _FILE_ENDINGS:
        return False
    return len(word) > 1 or token.isdigit() or token.isupper()


def key_terms(text: str) -> list[Word]:
    return [word for word in read_words(text) if word.is_key]


def is_english(text: str) -> bool:
    """Whether the word lists are likely to apply. A few words in ASCII get the benefit of the doubt."""
    tokens = [_plain(token) for token in _TOKEN.findall(text[:2000]) if not token[0].isdigit()]
    known = sum(len(token) > 1 and (token in FILLER or token in VERBS) for token in tokens)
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
