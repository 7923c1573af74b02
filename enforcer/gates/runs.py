"""Gating the traces that a change adds or alters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from enforcer.diff.comparison import Comparison
from enforcer.errors import DocumentError
from enforcer.findings import Finding
from enforcer.gates.judge import Judge
from enforcer.gates.locks import History
from enforcer.gates.verdicts import GatedRun, run_gates
from enforcer.text import counted
from enforcer.traces.model import Trace
from enforcer.traces.observation import standing
from enforcer.traces.reading import read_trace

_MOST_SUMMARIES = 10


def judge(
    comparison: Comparison, histories: dict[str, History], model: Judge | None
) -> Iterator[Finding | str]:
    runs = []
    unchanged = {trace.content for path in histories if (trace := _at_base(comparison, path))}
    for path in histories:
        content = comparison.head.read(path)
        if content is None or path not in comparison.changed:
            continue
        try:
            trace = read_trace(content)
        except DocumentError as error:
            if content != comparison.base.read(path):
                yield unreadable(path, error)
            continue
        # A trace that was only moved or reformatted has no fault that the base did not have.
        if trace.content not in unchanged:
            runs.append(run_gates(trace, path, model).graded(comparison.config))
    attempts: dict[frozenset[tuple[str, str, str]], list[GatedRun]] = {}
    for run in runs:
        attempts.setdefault(run.trace.purpose, []).append(run)
    summaries = []
    for run in runs:
        later = (other for other in attempts[run.trace.purpose] if _supersedes(other, run, histories))
        if run.failed and (successor := next(later, None)):
            summaries.append(f"{run.path} failed, and the later run {successor.path} supersedes it.")
        else:
            yield from _findings(run, comparison.staged)
            summaries.append(
                f"{run.path}: {run.summary}.{standing(comparison.repository.git_dir, run.trace)}"
            )
    yield from summaries[:_MOST_SUMMARIES]
    if rest := summaries[_MOST_SUMMARIES:]:
        yield f"{counted(len(rest), 'more trace')} went through the gates."


def unreadable(path: str, error: DocumentError) -> Finding:
    fix = "Correct that line; docs/gates.md describes the format."
    message = f"The trace cannot be read: {error.problem}."
    return Finding("contract-unreadable", path, message, fix, error.line, error.column)


def _at_base(comparison: Comparison, path: str) -> Trace | None:
    content = comparison.base.read(path)
    try:
        return None if content is None else read_trace(content)
    except DocumentError:
        return None


def _findings(run: GatedRun, staged: bool) -> list[Finding]:
    # Committing a trace before the run is how EXPECT gets locked. Only the pull request needs the result.
    if staged and not run.trace.of("act", "result"):
        pending = ("gate-planning", "gate-outcome")
        return [
            replace(found, severity="warning") if found.rule in pending else found for found in run.findings
        ]
    return run.findings


def _supersedes(other: GatedRun, run: GatedRun, histories: dict[str, History]) -> bool:
    if other is run or not other.trace.results:
        return False
    if (theirs := histories[other.path].born) != (ours := histories[run.path].born):
        return theirs > ours
    # Within one commit, only numbers in otherwise equal names give an order.
    if re.sub(r"\d+", "", other.path) == re.sub(r"\d+", "", run.path):
        return _numbers(other.path) > _numbers(run.path)
    return not other.failed


def _numbers(path: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,20}", path)]
