"""The third gate: the result has every expected field and value."""

from collections.abc import Iterator

from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted
from enforcer.rules.lint.terms import Vocabulary, key_terms
from enforcer.traces.model import Step, Trace
from enforcer.traces.observation import MET

RULE = "gate-outcome"
_RUN_AGAIN = "Run it again: a later run that meets the same goal supersedes this one."
_WORDS_OF_ANY_CASE = regex(r"[^\W\d_]+(?:[ ,-]+[^\W\d_]+)*")


def nothing_to_check(trace: Trace) -> str | None:
    if trace.expected:
        return None
    return "a transcript states no expected result" if trace.inferred_from else "the trace has no EXPECT"


def matches(expected: Step, result: Step) -> bool:
    """Plain words match in any letter case. Ids and paths do not, and version 3.10 is not 3.1."""
    if _WORDS_OF_ANY_CASE.fullmatch(expected.text):
        return expected.text.casefold() == result.text.casefold()
    return expected.text == result.text


def check_outcome(trace: Trace, path: str) -> Iterator[Finding]:
    expected, results = list(trace.expected.values()), trace.results
    if not results:
        names = listed([step.name for step in expected])
        fix = f"Finish the run, look at what came of it, and record `RESULT field=value` for {names}."
        yield Finding(
            RULE, path, "The run has no RESULT, so nothing shows that it worked.", fix, expected[0].line
        )
        return
    for wanted in expected:
        result = results.get(wanted.key)
        if result is None:
            message = f"The result has no {wanted.name}; {quoted(wanted.text)} was expected."
            fix = f"Look at what {wanted.name} is now, and record `RESULT {wanted.name}=value`."
            yield Finding(RULE, path, message, fix, wanted.line)
        elif (wanted.key, wanted.text, result.text) == (MET, "true", "false"):
            yield Finding(RULE, path, "The run stopped before it met its goal.", _RUN_AGAIN, result.line)
        elif not matches(wanted, result):
            message = f"{wanted.name} is {quoted(result.text)}, and {quoted(wanted.text)} was expected."
            yield Finding(RULE, path, message, _fix(wanted, trace), result.line)
    if is_met(trace):
        yield from _contradictions(trace, path)


def is_met(trace: Trace) -> bool:
    results = trace.results
    return bool(results) and all(
        key in results and matches(wanted, results[key]) for key, wanted in trace.expected.items()
    )


def _contradictions(trace: Trace, path: str) -> Iterator[Finding]:
    for step in {step.key: step for step in trace.of("verify") if step.name}.values():
        if not step.passed:
            message = f"The RESULT is as expected, but the last VERIFY of {step.name} failed."
            fix = f"Redo {step.name}, verify it again, and record `VERIFY {step.name}: pass`."
            yield Finding(RULE, path, message, fix, step.line, criterion=step.name, severity="warning")


def _fix(wanted: Step, trace: Trace) -> str:
    change = f"makes {wanted.name} {quoted(wanted.text)}"
    again = "then run again and record the new RESULT."
    if sub := _responsible(wanted, trace.of("sub")[:100]):
        return f"Redo {sub.name}, {quoted(sub.text)}, with an action that {change}; {again}"
    return f"Add a step to the plan that {change}; {again}"


def _responsible(wanted: Step, plan: list[Step]) -> Step | None:
    """The sub-goal that says most about this field, if one stands out."""

    terms = key_terms(f"{wanted.name} {wanted.text[:200]}")
    vocabularies = [Vocabulary([sub.text]) for sub in plan]
    scores = [sum(term.stem in known for term in terms) for known in vocabularies]
    best = max(scores, default=0)
    return plan[scores.index(best)] if best and scores.count(best) == 1 else None
