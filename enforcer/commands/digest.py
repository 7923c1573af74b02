"""A period of the current branch: progress, failures by gate, amendments and reflections."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.core.catalogue import GATES, RULES
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.history import log
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import TRACE_FOLDER, is_trace
from enforcer.core.text import quoted
from enforcer.reporters.digest import Digest, Failures
from enforcer.rules.gates.verdicts import GatedRun, run_gates
from enforcer.traces.lines import read_trace
from enforcer.traces.records import find_reflections

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def parse_since(text: str) -> datetime:
    with suppress(ValueError, OverflowError):
        if match := re.fullmatch(r"(\d+) ?(h|d|w)(?:ours?|ays?|eeks?)?", text.strip().lower()):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[match[2]]: int(match[1])})
        else:
            moment = datetime.fromisoformat(text.strip()).astimezone(UTC)
        return max(moment, datetime(1980, 1, 1, tzinfo=UTC))
    raise EnforcerError(
        f"--since {quoted(text)} is not a period.", "Give one such as 24h, 7d, 2w or 2026-03-01."
    )


def commit_at(repository: Repository, head: str, moment: datetime) -> str:
    """Where the branch stood then; empty if it is younger."""
    return (
        repository.ask("rev-list", "-1", "--first-parent", f"--min-age={int(moment.timestamp())}", head) or ""
    )


def digest(repository: Repository, since: datetime) -> Digest:
    head = repository.resolve("HEAD")
    if head is None:
        raise EnforcerError("This branch has no commits to sum up.", "Commit something first.")
    base = commit_at(repository, head, since)
    if not base and repository.is_shallow:
        raise EnforcerError(
            "This shallow clone does not reach the start of the period.",
            "Run `git fetch --unshallow origin`.",
        )
    period = f"{base}..{head}" if base else head
    report = run_check(repository, CheckOptions(exact_base=base, head=head))
    snapshot = commit_snapshot(repository, head)
    runs = list(_runs(repository, period, report.config))
    return Digest(
        since,
        int(repository.run("rev-list", "--count", period)),
        len(runs),
        report,
        tuple(_failures(report, runs)),
        tuple(entry for entry in find_reflections(snapshot) if entry.time >= since.timestamp()),
    )


def _runs(repository: Repository, period: str, config: Config) -> Iterator[GatedRun]:
    """Each distinct result that was committed. A trace with none counts once, as it was left."""
    versions: dict[str, dict[object, GatedRun]] = {}
    for commit in log(repository, "--full-history", period, paths=[TRACE_FOLDER]):
        for path, change in commit.files.items():
            with suppress(DocumentError):
                if change.after and is_trace(path):
                    trace = read_trace(repository.read_object(change.after))
                    seen = versions.setdefault(path, {})
                    seen.pop((), None)
                    outcome = tuple((key, step.text) for key, step in trace.results.items())
                    seen[outcome] = run_gates(trace, path).graded(config)
    return (run for seen in versions.values() for run in seen.values())


def _failures(report: Report, runs: list[GatedRun]) -> Iterator[Failures]:
    standing = Counter(finding.rule for finding in report.findings if finding.severity == "error")
    failed = Counter(
        gate
        for run in runs
        for gate in {RULES[finding.rule].gate for finding in run.findings if finding.severity == "error"}
    )
    for gate in GATES:
        rules = {rule: count for rule, count in standing.most_common() if RULES[rule].gate == gate}
        if failed[gate] or rules:
            yield Failures(gate, failed[gate], rules)
