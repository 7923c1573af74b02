"""The two questions for the judge, and the little that its answers may change."""

from collections.abc import Iterable
from dataclasses import replace

from enforcer.core.findings import Finding
from enforcer.rules.gates.judge import Judge, Opinion
from enforcer.traces.model import Trace

_COVERAGE = (
    "You compare a goal with a plan. The plan is complete if it carries out every part of the goal, in any "
    "words, and keeps each of its numbers, limits and prohibitions. Otherwise it is incomplete."
)
_STRENGTH = (
    "You compare two versions of a requirement. The new one is weaker if it is easier to satisfy than the "
    "old one, stronger if it is harder to satisfy, and equal if it means the same."
)


def ask_coverage(judge: Judge, goal: str, plan: Iterable[str]) -> Opinion | None:
    steps = "\n".join(f"- {step}" for step in plan)
    return judge.ask(_COVERAGE, f"Goal: {goal}\nPlan:\n{steps}", ("complete", "incomplete"))


def ask_strength(judge: Judge, old: str, new: str) -> Opinion | None:
    return judge.ask(_STRENGTH, f"Old: {old}\nNew: {new}", ("weaker", "equal", "stronger"))


def review_decomposition(judge: Judge, trace: Trace, path: str, findings: list[Finding]) -> list[Finding]:
    """The judge may add a finding, or lower the plain rules' findings to warnings. It removes none."""
    plan = [sub.text for sub in trace.of("sub")]
    opinion = ask_coverage(judge, trace.goal.text, plan) if trace.goal and plan else None
    if trace.goal is None or opinion is None:
        return findings
    if opinion.verdict == "complete":
        return [replace(_labelled(finding, opinion), severity="warning") for finding in findings]
    if any(finding.severity == "error" for finding in findings):
        return findings
    message = f"The plan may not cover the goal. {opinion.label}"
    fix = "Add what it names to a sub-goal, in the goal's own words, and act on it."
    return [*findings, Finding("gate-decomposition", path, message, fix, trace.goal.line)]


def comment_on_edits(judge: Judge, findings: Iterable[Finding]) -> list[Finding]:
    """The same findings, each edit with a labelled opinion. No rule or severity changes."""
    return [_comment(judge, finding) for finding in findings]


def _comment(judge: Judge, finding: Finding) -> Finding:
    if finding.family != "edit" or not (finding.before and finding.after):
        return finding
    opinion = ask_strength(judge, finding.before, finding.after)
    return _labelled(finding, opinion) if opinion else finding


def _labelled(finding: Finding, opinion: Opinion) -> Finding:
    return replace(finding, message=f"{finding.message} {opinion.label}")
