"""The summary of a period, for a terminal, a page or a program."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from enforcer.check.report import Report, RequestReport
from enforcer.core.text import counted, one_line, quoted
from enforcer.reporters import json, phrases
from enforcer.reporters.markdown_text import prose
from enforcer.reporters.terminal import Pen, page
from enforcer.traces.records import Reflection

_MOST_LINES = 20


class Failures(NamedTuple):
    gate: str
    # Runs of the period that failed here, also those that were mended or superseded later.
    runs: int
    # By rule, the errors that `check` still finds over the period.
    standing: dict[str, int]


@dataclass(frozen=True)
class Digest:
    since: datetime
    commits: int
    runs: int
    report: Report
    failures: tuple[Failures, ...]
    reflections: tuple[Reflection, ...]


def headline(digest: Digest) -> str:
    counts = f"{counted(digest.commits, 'commit')}, {counted(digest.runs, 'traced run')}"
    return f"Enforcer digest since {digest.since:%Y-%m-%d %H:%M} UTC: {counts}."


def _sections(digest: Digest) -> dict[str, list[str]]:
    report = digest.report
    contracts = sorted(report.contracts, key=lambda entry: not entry.changed)
    sections = {
        "Progress": [f"{entry.path}: {phrases.progress(entry)}" for entry in contracts],
        "Requests waiting for a person": list(map(_request, report.requests)),
        "Failures by gate": [_failures(failures) for failures in digest.failures],
        "Amendments": [
            f"{entry.time[:10]}, {phrases.approval(entry)}: {one_line(entry.reason, 200)} "
            f"({phrases.changed(entry.changes)})"
            for entry in report.amendments
        ],
        "Reflections": [
            f"{phrases.day(entry.time)}: {one_line(entry.text, 300)} ({one_line(entry.goal, 50)})"
            for entry in digest.reflections
        ],
    }
    return {title: _shortened(lines) for title, lines in sections.items()}


def _request(request: RequestReport) -> str:
    claim = f" {quoted(request.claim, 200)}" if request.claim else ""
    proposal = f" (proposed: {one_line(request.proposed, 200)})" if request.proposed else ""
    return f"{request.about}{claim}: {one_line(request.reason, 200)}{proposal}"


def _shortened(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"… and {rest} more"] if rest > 0 else lines or ["none"]


def _failures(failures: Failures) -> str:
    facts = [f"{counted(failures.runs, 'run')} failed"] if failures.runs else []
    rules = ", ".join(f"{count} {rule}" for rule, count in failures.standing.items())
    return f"{failures.gate}: " + "; ".join([*facts, f"still standing: {rules or 'nothing'}"])


def as_text(digest: Digest, colour: bool = False) -> str:
    pen = Pen(colour)
    sections = (
        [pen(title, "strong"), *(f"  {pen(line)}" for line in lines)]
        for title, lines in _sections(digest).items()
    )
    return page([headline(digest)], *sections)


def as_markdown(digest: Digest) -> str:
    sections = (
        [f"### {title}", "", *(f"- {prose(line)}" for line in lines)]
        for title, lines in _sections(digest).items()
    )
    return page([f"## {headline(digest).rstrip('.')}"], *sections)


def as_data(digest: Digest) -> dict[str, Any]:
    report = json.as_data(digest.report)
    return {
        "schema_version": json.SCHEMA_VERSION,
        "since": digest.since.isoformat(timespec="seconds"),
        "base": report["base"],
        "head": report["head"],
        "commits": digest.commits,
        "runs": digest.runs,
        "contracts": [
            json.contract_data(entry) | {"passing_before": entry.base.passing if entry.base else None}
            for entry in digest.report.contracts
        ],
        "failures": [failures._asdict() for failures in digest.failures],
        "requests": report["requests"],
        "amendments": report["amendments"],
        "reflections": [
            {"date": phrases.day(time), "goal": goal, "text": text} for time, goal, text in digest.reflections
        ],
    }
