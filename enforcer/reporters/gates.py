"""The verdicts of `enforcer gate`."""

from collections.abc import Iterator, Sequence

from enforcer.check.report import Report
from enforcer.core.text import quoted
from enforcer.reporters import json
from enforcer.reporters.phrases import group
from enforcer.reporters.terminal import Pen, page
from enforcer.rules.gates.verdicts import GatedRun

_LABELS = {
    "pass": ("PASS", "good"),
    "warn": ("WARN", "warning"),
    "fail": ("FAIL", "error"),
    "not-judged": ("NOT JUDGED", "warning"),
}


def as_report(run: GatedRun, notices: Sequence[str]) -> Report:
    findings = sorted(run.findings, key=lambda finding: (finding.severity != "error", finding.line or 0))
    return Report(findings=tuple(findings), notices=(f"{run.path}: {run.summary}.", *notices))


def as_json(run: GatedRun, notices: Sequence[str]) -> str:
    gates = [
        {"gate": verdict.gate, "verdict": verdict.state, "reason": verdict.unjudged}
        for verdict in run.verdicts
    ]
    return json.dump(json.as_data(as_report(run, notices)) | {"gates": gates})


def as_text(run: GatedRun, notices: Sequence[str], colour: bool) -> str:
    pen, trace = Pen(colour), run.trace
    title = pen(run.path, "strong") + (f" ({trace.inferred_from})" if trace.inferred_from else "")
    title += f": {pen(quoted(trace.goal.text, 120))}" if trace.goal else ""
    return page([title, *_table(run, pen)], pen.findings(group(run.findings)), pen.notices(notices))


def _table(run: GatedRun, pen: Pen) -> Iterator[str]:
    for verdict in run.verdicts:
        reason = f": {verdict.unjudged}" if verdict.unjudged else ""
        yield f"  {verdict.gate:<14} {pen(*_LABELS[verdict.state])}{reason}"
