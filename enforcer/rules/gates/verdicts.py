"""Puts one trace through every gate, and through the phases of the discipline where it has them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from enforcer.core.catalogue import Severity
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import counted, listed, quoted
from enforcer.rules.gates import decomposition
from enforcer.rules.gates.judge import Judge, review_decomposition
from enforcer.rules.lint.terms import Vocabulary, key_terms
from enforcer.traces.model import PHASES, Step, Trace
from enforcer.traces.records import MET

_PLANNING = "gate-planning"

_OUTCOME = "gate-outcome"
_RUN_AGAIN = "Run it again: a later run that meets the same goal supersedes this one."
_WORDS_OF_ANY_CASE = regex(r"[^\W\d_]+(?:[ ,-]+[^\W\d_]+)*")

_READS = regex(r"(?:read|look|list|inspect|search|grep|view|ls|cat)(?:s|ing)?\b", re.IGNORECASE)
# "Search and replace", "cat new > key": it only begins as a read.
_GOES_ON_TO_WRITE = regex(
    r"(?<![-=\d])>|(?:\b(?:and|then)|[,;&|]) *(?:(?:re)?writ|replac|edit|chang|updat|fix|delet|remov|add|creat"
    r"|renam|mov|patch|sav|commit|push|send|deploy|install)(?:e|es|s|ed|ing)?\b",
    re.IGNORECASE,
)

_MOST_FINDINGS = 100


def _no_plan(trace: Trace) -> str | None:
    if trace.inferred_from and not trace.sub_goals:
        return "the run recorded no plan"
    return None if trace.of("sub", "act") else "the trace has no SUB and no ACT"


def _check_planning(trace: Trace, path: str) -> Iterator[Finding]:
    plan = trace.sub_goals
    work = trace.of("act", "read", "verify")
    served = {step.key for step in work}
    idle = [sub for key, sub in plan.items() if key not in served]
    strays = {step.key: step for step in reversed(work) if step.name and step.key not in plan}
    for step in reversed(strays.values()):
        yield _stray(step, idle, path)
    for sub in idle:
        yield _idle(sub, path, inferred=bool(trace.inferred_from))
    if unplanned := [step for step in trace.of("act") if not step.name]:
        yield Finding(
            _PLANNING,
            path,
            f"{counted(len(unplanned), 'write')} ran while no step of the plan was in progress: "
            f"{listed([quoted(step.text, 50) for step in unplanned], 3)}.",
            "Check that the request needed them; mark a step as in progress before working on it.",
            unplanned[0].line,
            severity="warning",
        )


def _stray(step: Step, idle: list[Step], path: str) -> Finding:
    fix = f"If the goal needs it, add `SUB {step.name}: what it achieves` above it; if not, undo the action."
    if len(idle) == 1:
        fix = f"If it serves {idle[0].name}, which has no action, name that instead. {fix}"
    message = f"{step.kind.upper()} {quoted(step.text)} serves {step.name}, which is not a sub-goal."
    return Finding(_PLANNING, path, message, fix, step.line, criterion=step.name)


def _idle(sub: Step, path: str, inferred: bool) -> Finding:
    message = f"Sub-goal {sub.name}, {quoted(sub.text)}, has no action."
    fix = f"Do it, and record it as `ACT {sub.name}: what was done`."
    severity: Severity = "error"
    if inferred and sub.passed:
        # Some steps are only thought, and a tool call may have been credited to the wrong one.
        message = f"Step {sub.name}, {quoted(sub.text)}, was ticked off with no tool call."
        fix, severity = "Check that it was done.", "warning"
    elif inferred:
        message, fix = f"Step {sub.name}, {quoted(sub.text)}, was planned and never worked on.", "Do it."
    return Finding(_PLANNING, path, message, fix, sub.line, criterion=sub.name, severity=severity)


def _no_outcome(trace: Trace) -> str | None:
    if trace.expected:
        return None
    return "a transcript states no expected result" if trace.inferred_from else "the trace has no EXPECT"


def matches(expected: Step, result: Step) -> bool:
    """Plain words match in any letter case. Ids and paths do not, and version 3.10 is not 3.1."""
    if _WORDS_OF_ANY_CASE.fullmatch(expected.text):
        return expected.text.casefold() == result.text.casefold()
    return expected.text == result.text


def _check_outcome(trace: Trace, path: str) -> Iterator[Finding]:
    expected, results = list(trace.expected.values()), trace.results
    if not results:
        names = listed([step.name for step in expected])
        fix = f"Finish the run, look at what came of it, and record `RESULT field=value` for {names}."
        yield Finding(
            _OUTCOME, path, "The run has no RESULT, so nothing shows that it worked.", fix, expected[0].line
        )
        return
    for wanted in expected:
        result = results.get(wanted.key)
        if result is None:
            message = f"The result has no {wanted.name}; {quoted(wanted.text)} was expected."
            fix = f"Look at what {wanted.name} is now, and record `RESULT {wanted.name}=value`."
            yield Finding(_OUTCOME, path, message, fix, wanted.line)
        elif (wanted.key, wanted.text, result.text) == (MET, "true", "false"):
            yield Finding(_OUTCOME, path, "The run stopped before it met its goal.", _RUN_AGAIN, result.line)
        elif not matches(wanted, result):
            message = f"{wanted.name} is {quoted(result.text)}, and {quoted(wanted.text)} was expected."
            yield Finding(_OUTCOME, path, message, _fix(wanted, trace), result.line)
    if _is_met(trace):
        yield from _contradictions(trace, path)


def _is_met(trace: Trace) -> bool:
    results = trace.results
    return bool(results) and all(
        key in results and matches(wanted, results[key]) for key, wanted in trace.expected.items()
    )


def _contradictions(trace: Trace, path: str) -> Iterator[Finding]:
    for step in {step.key: step for step in trace.of("verify") if step.name}.values():
        if not step.passed:
            message = f"The RESULT is as expected, but the last VERIFY of {step.name} failed."
            fix = f"Redo {step.name}, verify it again, and record `VERIFY {step.name}: pass`."
            yield Finding(_OUTCOME, path, message, fix, step.line, criterion=step.name, severity="warning")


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


def _check_phases(trace: Trace, path: str) -> Iterator[Finding]:
    run = _Run(trace, path)
    for step in trace.steps:
        yield from run.take(step)
    yield from run.finish()


class _Run:
    """Follows a trace in order, and objects to each step that comes at the wrong time."""

    def __init__(self, trace: Trace, path: str) -> None:
        self._trace, self._path = trace, path
        self._expected = trace.expected
        self._phase: Step | None = None
        self._has_list = False
        # A failed verification that no PLAN has answered yet.
        self._failure: Step | None = None
        self._verdicts: dict[str, bool | None] = {}
        # The REFLECT phase, if no work came after it.
        self._reflection: Step | None = None

    def _finding(
        self, step: Step, message: str, fix: str, rule: str = "phase-skipped", severity: Severity = "error"
    ) -> Finding:
        return Finding(rule, self._path, message, fix, step.line, severity=severity)

    def take(self, step: Step) -> Iterator[Finding]:
        match step.kind:
            case "phase":
                yield from self._enter(step)
                self._phase = step
            case "sub":
                self._has_list = True
            case "act" if not _READS.match(step.text) or _GOES_ON_TO_WRITE.search(step.text):
                yield from self._act(step)
            case "verify":
                self._verdicts[step.key] = step.passed
                self._failure = self._failure if step.passed else step
            case "result" if self._phase and self._phase.name == "VERIFY" and self._differs(step):
                self._failure = step

    def _differs(self, result: Step) -> bool:
        return result.key in self._expected and not matches(self._expected[result.key], result)

    def _enter(self, step: Step) -> Iterator[Finding]:
        now = _number(self._phase) if self._phase else -1
        skipped = [
            name for name in PHASES[now + 1 : _number(step)] if (name, step.name) != ("REFLECT", "DONE")
        ]
        if skipped:
            came = f"follows {self._phase.name}" if self._phase else "comes first"
            fix = f"Go through {listed(list(skipped))} before {step.name}, and record each as `PHASE name`."
            yield self._finding(step, f"{step.name} {came}, skipping {listed(list(skipped))}.", fix)
        if self._failure and step.name in ("ACT", "DONE"):
            message = f"{step.name} follows a failed VERIFY with no new plan."
            yield self._finding(step, message, "Go back to `PHASE PLAN`, then act and verify again.")
        if step.name in ("PLAN", "ACT", "DONE"):
            self._failure = None
        if step.name == "DONE":
            yield from self._done(step)
        else:
            self._reflection = step if step.name == "REFLECT" else None

    def _act(self, step: Step) -> Iterator[Finding]:
        action = quoted(step.text)
        if not self._has_list:
            fix = "Write the sub-goals first. Until then only read, and record that as `READ text`."
            yield self._finding(step, f"{action} came before the list existed.", fix)
        elif self._phase is None or self._phase.name != "ACT":
            where = f"in {self._phase.name}" if self._phase else "before any phase"
            fix = "Act only in `PHASE ACT`. If it changed nothing, record it as `READ text`."
            yield self._finding(step, f"{action} was done {where}.", fix)
        if self._verdicts.get(step.key):
            message = (
                f"{action} serves {step.name}, which was already verified, so it serves nothing still open."
            )
            fix = f"Undo it, or reopen the sub-goal first with `VERIFY {step.name}: fail why`."
            yield self._finding(step, message, fix, "gate-planning")

    def _done(self, step: Step) -> Iterator[Finding]:
        fix = "Before DONE, add `PHASE REFLECT` and `REFLECT what the list missed or overdid`."
        if self._reflection is None:
            yield self._finding(step, "DONE comes with no REFLECT before it.", fix, "reflection-missing")
        elif not self._trace.of("reflect"):
            message = "The REFLECT phase records no reflection."
            fix = "Add `REFLECT what the list missed or overdid`."
            yield self._finding(self._reflection, message, fix, "reflection-missing", "warning")
        # A trace that verifies only as a whole, through its RESULT, is left to the outcome gate.
        unverified = [sub.name for key, sub in self._trace.sub_goals.items() if not self._verdicts.get(key)]
        if unverified and any(self._verdicts.keys()):
            fix = "Verify each and record `VERIFY id: pass`; there is no done with a caveat."
            yield self._finding(
                step, f"DONE comes with {listed(unverified)} not verified.", fix, "done-too-early"
            )

    def finish(self) -> Iterator[Finding]:
        """A run that failed may stop anywhere. One that claims success must have gone all the way."""
        if self._phase and self._phase.name != "DONE" and _is_met(self._trace):
            rest = listed(list(PHASES[_number(self._phase) + 1 :]), 7)
            rule = "reflection-missing" if self._phase.name == "VERIFY" else "phase-skipped"
            message = f"The run reports success and stops in {self._phase.name}."
            yield self._finding(self._phase, message, f"Go through {rest}.", rule)


def _number(phase: Step) -> int:
    return PHASES.index(phase.name)


# For each gate: why a trace gives it nothing to check, and its check.
GATES = {
    "decomposition": (decomposition.nothing_to_check, decomposition.check_decomposition),
    "planning": (_no_plan, _check_planning),
    "outcome": (_no_outcome, _check_outcome),
}


class GateVerdict(NamedTuple):
    gate: str
    findings: tuple[Finding, ...] = ()
    # Why there was nothing to judge.
    unjudged: str | None = None

    @property
    def state(self) -> Literal["pass", "warn", "fail", "not-judged"]:
        if self.unjudged:
            return "not-judged"
        if any(finding.severity == "error" for finding in self.findings):
            return "fail"
        return "warn" if self.findings else "pass"

    @property
    def words(self) -> str:
        if self.unjudged:
            return f"not judged ({self.unjudged})"
        return {"pass": "passed", "warn": "has warnings", "fail": "failed"}[self.state]


@dataclass(frozen=True)
class GatedRun:
    path: str
    trace: Trace
    verdicts: tuple[GateVerdict, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for verdict in self.verdicts for finding in verdict.findings]

    @property
    def failed(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    @property
    def summary(self) -> str:
        return ", ".join(f"{verdict.gate} {verdict.words}" for verdict in self.verdicts)

    def graded(self, config: Config) -> "GatedRun":
        """With the severities of `[rules]`. A gate whose findings are all switched off was not passed."""
        verdicts = []
        for verdict in self.verdicts:
            kept = tuple(filter(None, map(config.grade, verdict.findings)))
            silenced = "its rule is off" if verdict.findings and not kept else None
            verdicts.append(GateVerdict(verdict.gate, kept, verdict.unjudged or silenced))
        return replace(self, verdicts=tuple(verdicts))


def run_gates(trace: Trace, path: str, judge: Judge | None = None) -> GatedRun:
    reasons = {name: why_not(trace) for name, (why_not, _) in GATES.items()}
    verdicts = []
    for name, (_, gate) in GATES.items():
        if reason := reasons[name]:
            findings = _unjudged(trace, path, name, reason, alone=not all(reasons.values()))
        elif judge and name == "decomposition":
            findings = review_decomposition(judge, trace, path, list(gate(trace, path)))
        else:
            findings = _capped(gate(trace, path))
        verdicts.append(GateVerdict(name, tuple(findings), reason))
    if trace.of("phase"):
        verdicts.append(GateVerdict("phases", tuple(_capped(_check_phases(trace, path)))))
    return GatedRun(path, trace, tuple(verdicts))


def _unjudged(trace: Trace, path: str, gate: str, reason: str, alone: bool) -> list[Finding]:
    rule = f"gate-{gate}"
    if not alone and gate == "planning":
        # Could not check is never a pass.
        fix = "Have the agent keep a to-do list or write a trace; docs/gates.md shows both."
        return [Finding(rule, path, f"No gate could judge this run: {reason}.", fix)]
    if not alone or trace.inferred_from:
        return []
    fix = {
        "decomposition": "Start a run whose GOAL says what is wanted.",
        "planning": "Add `SUB id: text` and `ACT id: text` lines.",
        "outcome": "Before the run, state what success looks like with `EXPECT field=value`.",
    }[gate]
    return [Finding(rule, path, f"The {gate} gate had nothing to judge: {reason}.", fix, severity="warning")]


def _capped(findings: Iterable[Finding]) -> list[Finding]:
    first = list(islice(findings, _MOST_FINDINGS + 1))
    if len(first) > _MOST_FINDINGS:
        message = f"This gate stopped after {_MOST_FINDINGS} findings, and there are more."
        first[-1] = Finding(first[-1].rule, first[-1].path, message, "Fix those, then run it again.")
    return first
