"""The first gate: every key term of the goal is in a sub-goal."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from enforcer.core.findings import Finding
from enforcer.core.text import listed, one_line, quoted
from enforcer.rules.gates.losses import Loss, find_losses
from enforcer.rules.lint.terms import Vocabulary, is_english, key_terms, read_words
from enforcer.traces.lines import write_step
from enforcer.traces.model import Step, Trace

RULE = "gate-decomposition"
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


def nothing_to_check(trace: Trace) -> str | None:
    if trace.goal is None:
        return "no request was found"
    if trace.inferred_from and not trace.sub_goals:
        return "the run recorded no plan"
    return None if key_terms(trace.goal.text) else "the goal has no key terms"


def check_decomposition(trace: Trace, path: str) -> Iterator[Finding]:
    goal, plan = trace.goal, trace.of("sub")
    assert goal
    losses = find_losses(goal.text, [sub.text for sub in plan])
    # In another language, filler words cannot be told from key terms.
    found = partial(Finding, RULE, path, severity="error" if is_english(goal.text) else "warning")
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
