"""Putting one trace through every gate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.rules.gates import decomposition, outcome, planning
from enforcer.rules.gates.judge import Judge
from enforcer.rules.gates.opinions import review_decomposition
from enforcer.rules.gates.phases import check_phases
from enforcer.traces.model import Trace

# For each gate: why a trace gives it nothing to check, and its check.
GATES = {
    "decomposition": (decomposition.nothing_to_check, decomposition.check_decomposition),
    "planning": (planning.nothing_to_check, planning.check_planning),
    "outcome": (outcome.nothing_to_check, outcome.check_outcome),
}
_MOST_FINDINGS = 100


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
        verdicts.append(GateVerdict("phases", tuple(_capped(check_phases(trace, path)))))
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
