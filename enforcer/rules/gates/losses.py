"""What a plan has lost of its goal."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from enforcer.core.patterns import regex
from enforcer.rules.lint import english
from enforcer.rules.lint.request import RequestPart, split_request, uncovered
from enforcer.rules.lint.terms import Vocabulary, Word, read_words

_REFUSAL = regex(r"(?:do not|don['’]?t|never|skip|avoid|no need to) ", re.IGNORECASE)
_NOT_A_NEGATION = regex(r"not (?:only|forget)\b|no (?:more|less|fewer|later|matter)\b")


class Loss(NamedTuple):
    kind: Literal["part", "prohibition", "term", "number", "negation", "reversal"]
    phrase: str
    # The stems of the goal's other key terms, nearest first. They show which sub-goal it belongs in.
    neighbours: tuple[str, ...] = ()
    # The stem that directly follows it in the goal.
    precedes: str | None = None


def find_losses(goal: str, plan: list[str]) -> list[Loss]:
    words, parts = read_words(goal), split_request(goal)
    vocabulary = Vocabulary(plan)
    dropped = uncovered(parts, vocabulary)
    losses = [Loss("prohibition" if part.forbids else "part", part.text) for part in dropped]
    # One loss gives one finding: the terms of a dropped part are not reported again.
    told = {word.stem for part in dropped for word in read_words(part.text)}
    lacking = {word for word in vocabulary.lacks(words) if word.stem not in told}
    if "remov" not in vocabulary:
        # "Paginate the list" is a plan for "add pagination".
        lacking = {word for word in lacking if word.stem != "add"}
    forbidden = Vocabulary(clause for text in plan for clause in _prohibitions(text))
    for negator, scope in _negations(words):
        lacking -= {word for word in scope if word.stem in english.DISTURBERS}
        mentioned = [word for word in scope if word.stem in vocabulary]
        if mentioned and not any(word.stem in forbidden for word in mentioned):
            span = sorted([negator, *scope], key=lambda word: word.start)
            phrase = goal[span[0].start : span[-1].end]
            if not any(phrase in part.text for part in dropped):
                losses.append(Loss("negation", phrase, tuple(word.stem for word in mentioned)))
            lacking -= set(scope)
    return [*losses, *_dropped_terms(goal, words, lacking), *_reversals(parts, plan)]


def _clauses(words: list[Word]) -> Iterator[list[Word]]:
    return (list(clause) for _, clause in groupby(words, key=lambda word: word.clause))


def _negations(words: list[Word]) -> Iterator[tuple[Word, list[Word]]]:
    """Each negator, and the terms that only it speaks of."""
    uses = Counter(word.stem for word in words)
    for clause in _clauses(words):
        index = next((index for index, word in enumerate(clause) if word.negates), None)
        if index is None or _NOT_A_NEGATION.match(" ".join(word.text for word in clause[index : index + 2])):
            continue
        scope = [word for word in clause[index + 1 :] if word.is_key]
        if all(word.stem in english.DISTURBERS for word in scope):
            # "The tests must not change."
            scope = [word for word in clause if word.is_key]
        if scope:
            yield clause[index], [word for word in scope if uses[word.stem] == 1] or scope


def _prohibitions(text: str) -> Iterator[str]:
    """The stretches of a sub-goal that rule something out."""
    words = read_words(text)
    if any(word.text in english.PRESERVERS for word in words):
        yield text
    yield from (word.text for word in words if re.fullmatch(r"un\w{3,}ed", word.text))
    for clause in _clauses(words):
        if negator := next((word for word in clause if word.negates), None):
            # "The database is not restarted" speaks of what comes before it; "without a warning" does not.
            start = clause[0].start if negator.text in ("not", "never") else negator.start
            refers_back = any(word.text in ("it", "they", "them") for word in clause)
            yield text[0 if refers_back else start : clause[-1].end]


def _dropped_terms(goal: str, words: list[Word], lacking: set[Word]) -> Iterator[Loss]:
    seen: set[tuple[str, ...]] = set()
    runs = groupby(enumerate(words), key=lambda item: (item[1] in lacking, item[1].clause))
    for (is_lacking, _), items in runs:
        indexes, run = zip(*items, strict=True)
        stems = tuple(word.stem for word in run)
        if not is_lacking or stems in seen:
            continue
        seen.add(stems)
        first, last = indexes[0], indexes[-1]
        nearby = [
            index for index in range(max(first - 12, 0), min(last + 13, len(words))) if words[index].is_key
        ]
        nearby.sort(
            key=lambda index: (words[index].clause != run[0].clause, max(first - index + 0.5, index - last))
        )
        following = words[last + 1] if last + 1 < len(words) and words[last + 1].is_key else None
        yield Loss(
            "number" if any(word.is_number for word in run) else "term",
            _whole_words(goal, run[0].start, run[-1].end),
            tuple(words[index].stem for index in nearby if words[index] not in lacking),
            following.stem if following and following.clause == run[0].clause else None,
        )


def _whole_words(goal: str, start: int, end: int) -> str:
    """The lost terms as whole words, since the "3" of "Q3" means nothing alone."""
    while start and goal[start - 1].isascii() and goal[start - 1].isalnum():
        start -= 1
    while end < len(goal) and goal[end].isascii() and (goal[end].isalnum() or goal[end] == "%"):
        end += 1
    return goal[start:end]


def _reversals(parts: list[RequestPart], plan: list[str]) -> Iterator[Loss]:
    """Sub-goals that negate what was asked. They have all of its words, so matching terms misses them."""
    refusals = [text for text in plan if _REFUSAL.match(text)]
    if not refusals:
        return
    refused, meant = Vocabulary(refusals), Vocabulary(text for text in plan if not _REFUSAL.match(text))
    for part in parts:
        terms = [word.stem for word in read_words(part.text) if word.is_key]
        is_order = not part.forbids and part.verb in english.VERBS - english.NEGATORS - english.PRESERVERS
        if is_order and terms and all(term in refused for term in terms) and terms[0] not in meant:
            yield Loss("reversal", part.text)
