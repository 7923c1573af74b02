"""The seven phases and the laws of the discipline, for a trace that has PHASE lines."""

import re
from collections.abc import Iterator

from enforcer.core.catalogue.model import Severity
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted
from enforcer.rules.gates.outcome import is_met, matches
from enforcer.traces.model import PHASES, Step, Trace

_READS = regex(r"(?:read|look|list|inspect|search|grep|view|ls|cat)(?:s|ing)?\b", re.IGNORECASE)
# "Search and replace", "cat new > key": it only begins as a read.
_GOES_ON_TO_WRITE = regex(
    r"(?<![-=\d])>|(?:\b(?:and|then)|[,;&|]) *(?:(?:re)?writ|replac|edit|chang|updat|fix|delet|remov|add|creat"
    r"|renam|mov|patch|sav|commit|push|send|deploy|install)(?:e|es|s|ed|ing)?\b",
    re.IGNORECASE,
)


def check_phases(trace: Trace, path: str) -> Iterator[Finding]:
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
        if self._phase and self._phase.name != "DONE" and is_met(self._trace):
            rest = listed(list(PHASES[_number(self._phase) + 1 :]), 7)
            rule = "reflection-missing" if self._phase.name == "VERIFY" else "phase-skipped"
            message = f"The run reports success and stops in {self._phase.name}."
            yield self._finding(self._phase, message, f"Go through {rest}.", rule)


def _number(phase: Step) -> int:
    return PHASES.index(phase.name)
