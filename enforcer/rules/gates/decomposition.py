"""The first gate: every key term of the goal is in a sub-goal."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, groupby
from typing import Literal, NamedTuple

from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, one_line, quoted
from enforcer.rules.lint.request import RequestPart, split_request, uncovered
from enforcer.rules.lint.terms import (
    DISTURBERS,
    NEGATORS,
    PRESERVERS,
    VERBS,
    Vocabulary,
    Word,
    is_english,
    key_terms,
    read_words,
)
from enforcer.traces.lines import write_step
from enforcer.traces.model import Step, Trace

_REFUSAL = regex(r"(?:do not|don['’]?t|never|skip|avoid|no need to) ", re.IGNORECASE)
_NOT_A_NEGATION = regex(r"not (?:only|forget)\b|no (?:more|less|fewer|later|matter)\b")

_RULE = "gate-decomposition"
# Working out a fix reads every sub-goal, so only the first few losses get their own.
_MOST_FIXES = 10
_SHORT_PROMPT = 600
_MESSAGES = {
    "part": "No sub-goal takes up {}.",
    "prohibition": "No sub-goal keeps the prohibition {}.",
    "term": "The goal says {}, and no sub-goal does.",
    "number": "The goal's number, {}, is in no sub-goal.",
    "negation": "The goal says {}, and the plan has lost the negation.",
    "reversal": "The goal asks for {}, and the plan only rules it out.",
}


class Loss(NamedTuple):
    kind: Literal["part", "prohibition", "term", "number", "negation", "reversal"]
    phrase: str
    # The stems of the goal's other key terms, nearest first. They show which sub-goal it belongs in.
    neighbours: tuple[str, ...] = ()
    # The stem that directly follows it in the goal.
    precedes: str | None = None


def _find_losses(goal: str, plan: list[str]) -> list[Loss]:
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
        lacking -= {word for word in scope if word.stem in DISTURBERS}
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
        if all(word.stem in DISTURBERS for word in scope):
            # "The tests must not change."
            scope = [word for word in clause if word.is_key]
        if scope:
            yield clause[index], [word for word in scope if uses[word.stem] == 1] or scope


def _prohibitions(text: str) -> Iterator[str]:
    """The stretches of a sub-goal that rule something out."""
    words = read_words(text)
    if any(word.text in PRESERVERS for word in words):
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
        is_order = not part.forbids and part.verb in VERBS - NEGATORS - PRESERVERS
        if is_order and terms and all(term in refused for term in terms) and terms[0] not in meant:
            yield Loss("reversal", part.text)


def nothing_to_check(trace: Trace) -> str | None:
    if trace.goal is None:
        return "no request was found"
    if trace.inferred_from and not trace.sub_goals:
        return "the run recorded no plan"
    return None if key_terms(trace.goal.text) else "the goal has no key terms"


def check_decomposition(trace: Trace, path: str) -> Iterator[Finding]:
    goal, plan = trace.goal, trace.of("sub")
    assert goal
    losses = _find_losses(goal.text, [sub.text for sub in plan])
    # In another language, filler words cannot be told from key terms.
    found = partial(Finding, _RULE, path, severity="error" if is_english(goal.text) else "warning")
    loose = [loss for loss in losses if _is_loose(loss, trace)]
    losses = [loss for loss in losses if not _is_loose(loss, trace)]
    taken = trace.sub_goals
    names = (name for number in count(len(plan) + 1) if (name := f"s{number}") not in taken)
    for loss in losses[:_MOST_FIXES]:
        message = _MESSAGES[loss.kind].format(quoted(loss.phrase))
        if trace.inferred_from:
            yield found(message, "Put it in the plan, and do it.", goal.line)
        elif home := _home(loss, plan):
            yield found(message, _fix(loss, home), home.line, criterion=home.name)
        else:
            new = Step("sub", next(names), one_line(loss.phrase, 200))
            yield found(message, f"Add `{write_step(new)}`, and an action for it.", goal.line)
    if rest := losses[_MOST_FIXES:]:
        yield found(f"The plan also drops {_phrases(rest)}.", "Add each to a sub-goal.", goal.line)
    if loose:
        fix = "Check that the work covers these, and name them in the plan."
        yield found(f"The plan never mentions {_phrases(loose)}.", fix, goal.line, severity="warning")


def _is_loose(loss: Loss, trace: Trace) -> bool:
    """Whether to match leniently: an agent's to-do list honestly leaves out much of the prompt."""
    if not (trace.inferred_from and trace.goal):
        return False
    return loss.kind not in ("part", "reversal") or len(trace.goal.text) > _SHORT_PROMPT


def _phrases(losses: list[Loss]) -> str:
    return listed([quoted(loss.phrase, 40) for loss in losses], 10)


def _home(loss: Loss, plan: list[Step]) -> Step | None:
    """The sub-goal that has the lost words' nearest neighbour, and most of the others."""
    if not loss.neighbours:
        return None
    vocabularies = ((sub, Vocabulary([sub.text])) for sub in plan[:1000])
    scores = {sub: [term in known for term in loss.neighbours] for sub, known in vocabularies}
    return max((sub for sub in scores if any(scores[sub])), key=scores.__getitem__, default=None)


def _fix(loss: Loss, home: Step) -> str:
    phrase = quoted(loss.phrase)
    if loss.kind == "negation":
        return f"Reword {home.name}, {quoted(home.text)}, so that it keeps {phrase}."
    words = read_words(home.text)
    if loss.kind == "number" and (numbers := [word for word in words if word.is_number]):
        return f"Put {phrase} in {home.name}, which now says {listed([word.text for word in numbers])}."
    anchor = next((word for word in words[1:] if word.stem == loss.precedes), None)
    if anchor is None:
        return f"Add {phrase} to {home.name}, {quoted(home.text)}."
    mended = home._replace(text=f"{home.text[: anchor.start]}{loss.phrase} {home.text[anchor.start :]}")
    return f"Add {phrase} to {home.name}: `{one_line(write_step(mended), 300)}`."
