"""The second gate: every action serves a known sub-goal, and every sub-goal has an action."""

from collections.abc import Iterator

from enforcer.core.catalogue.model import Severity
from enforcer.core.findings import Finding
from enforcer.core.text import counted, listed, quoted
from enforcer.traces.model import Step, Trace

RULE = "gate-planning"


def nothing_to_check(trace: Trace) -> str | None:
    if trace.inferred_from and not trace.sub_goals:
        return "the run recorded no plan"
    return None if trace.of("sub", "act") else "the trace has no SUB and no ACT"


def check_planning(trace: Trace, path: str) -> Iterator[Finding]:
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
            RULE,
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
    return Finding(RULE, path, message, fix, step.line, criterion=step.name)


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
    return Finding(RULE, path, message, fix, sub.line, criterion=sub.name, severity=severity)
