"""Gates the traces that a change adds or alters, whose GOAL and EXPECT are locked from their first commit."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.catalogue import RULES
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git.history import literal, log
from enforcer.core.text import counted, one_line
from enforcer.rules.gates.judge import Judge
from enforcer.rules.gates.verdicts import GatedRun, run_gates
from enforcer.traces.lines import Promises, read_promises, read_trace, write_step
from enforcer.traces.model import Step, Trace
from enforcer.traces.records import standing, was_observed

_ASK = "If it is wrong, ask a person: they can approve the change with `enforcer amend`."

_MOST_SUMMARIES = 10


class History(NamedTuple):
    """What one path was held to before head."""

    promises: Promises
    # The index of the commit that added it: -1 for the base, and past the last for an uncommitted file.
    born: int

    def is_kept_by(self, trace: Trace) -> bool:
        return {(*key, step.text) for key, step in self.promises.items()} <= trace.purpose


def follow(comparison: Comparison, paths: list[str]) -> dict[str, History]:
    histories = {}
    for path in paths:
        content = comparison.base.read(path)
        born = len(comparison.commits) if content is None else -1
        histories[path] = History(read_promises(content or b""), born)
    for index, commit in enumerate(comparison.commits):
        for path in commit.files.keys() & histories.keys():
            if blob := commit.files[path].after:
                held, born = histories[path]
                later = read_promises(comparison.repository.read_object(blob))
                histories[path] = History(later | held, min(born, index))
    return histories


def check_promises(comparison: Comparison, histories: dict[str, History]) -> Iterator[Finding]:
    now = {
        path: read_promises(comparison.head.read(path) or b"")
        for path in histories
        if _is_file(comparison, path)
    }
    for path, history in histories.items():
        if path in now:
            held = history.promises
            yield from (_edit(path, held[key], now[path].get(key)) for key in _differences(held, now[path]))
        elif history.promises and not _moved(history, histories, now):
            yield _deletion(comparison, path, history)


def _is_file(comparison: Comparison, path: str) -> bool:
    return path in comparison.head and not comparison.head.is_link(path)


def _moved(history: History, histories: dict[str, History], now: dict[str, Promises]) -> bool:
    """Whether a later trace promises the same: this one moved, or a newer run replaced it."""
    return any(
        histories[path].born > history.born and not _differences(history.promises, promises)
        for path, promises in now.items()
    )


def _differences(held: Promises, now: Promises) -> list[tuple[str, str]]:
    return [key for key, step in held.items() if key not in now or now[key].text != step.text]


def _edit(path: str, held: Step, now: Step | None) -> Finding:
    what = f"{held.kind.upper()} {held.name}".rstrip()
    return Finding(
        "criterion-edited" if now else "criterion-weakened",
        path,
        f"{what} was {'changed' if now else 'removed'} after it was committed.",
        f"Restore `{one_line(write_step(held), 300)}`, and change the plan until the run meets it. {_ASK}",
        now.line if now else None,
        before=write_step(held),
        after=write_step(now) if now else None,
        changes=(Change(path, held.kind, held.key, held.text, now.text if now else None),),
    )


def _deletion(comparison: Comparison, path: str, history: History) -> Finding:
    source = comparison.commits[history.born].id if history.born >= 0 else comparison.base.commit
    blob = (
        comparison.commits[history.born].files[path].after
        if history.born >= 0
        else comparison.base.blob_id(path)
    )
    promised = "\n".join(sorted(map(write_step, history.promises.values())))
    return Finding(
        "contract-deleted",
        path,
        "A committed trace is gone.",
        f"Restore it from commit {(source or 'HEAD')[:12]}. A later run with the same GOAL and EXPECT "
        "supersedes a failure; removing the trace needs a person's `enforcer amend`.",
        changes=(Change(path, "file", "", promised, None),),
        original=blob,
    )


def check_runs(
    comparison: Comparison, histories: dict[str, History], model: Judge | None
) -> Iterator[Finding | str]:
    runs = []
    unchanged = {trace.content for path in histories if (trace := _parsed(comparison.base.read(path)))}
    for path in histories:
        content = comparison.head.read(path)
        if content is None or path not in comparison.changed:
            continue
        try:
            trace = read_trace(content)
        except DocumentError as error:
            if content != comparison.base.read(path):
                yield _unreadable(path, error)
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
            yield from _findings(run, comparison)
            caveat = "" if histories[run.path].is_kept_by(run.trace) else ", against an edited GOAL or EXPECT"
            source = standing(comparison.repository.git_dir, run.trace)
            summaries.append(f"{run.path}{caveat}: {run.summary}.{source}")
    yield from summaries[:_MOST_SUMMARIES]
    if rest := summaries[_MOST_SUMMARIES:]:
        yield f"{counted(len(rest), 'more trace')} went through the gates."


def _unreadable(path: str, error: DocumentError) -> Finding:
    fix = "Correct that line; docs/gates.md describes the format."
    message = f"The trace cannot be read: {error.problem}."
    return Finding("contract-unreadable", path, message, fix, error.line, error.column)


def _parsed(content: bytes | None) -> Trace | None:
    try:
        return None if content is None else read_trace(content)
    except DocumentError:
        return None


def _findings(run: GatedRun, comparison: Comparison) -> list[Finding]:
    """Three kinds of commit only warn of what the pull request will refuse."""
    lenient: Container[str] = ()
    if comparison.staged and run.failed:
        if was_observed(comparison.repository.git_dir, run.trace) or _is_restored(run, comparison):
            lenient = RULES
        elif not run.trace.of("act", "result"):
            # Committing a trace before the run is how EXPECT gets locked.
            lenient = ("gate-planning", "gate-outcome")
    return [as_warning(found) if found.rule in lenient else found for found in run.findings]


def as_warning(finding: Finding) -> Finding:
    if finding.severity != "error":
        return finding
    return replace(finding, severity="warning", message=f"{finding.message} In CI this is an error.")


def _is_restored(run: GatedRun, comparison: Comparison) -> bool:
    """Whether the trace goes back to an earlier version, as after a forgery or a deletion."""
    repository, tip = comparison.repository, comparison.base.commit
    at_tip = _parsed(comparison.base.read(run.path))
    if tip is None or (at_tip and at_tip.purpose == run.trace.purpose):
        return False
    commits = log(repository, tip, paths=[literal(run.path)])
    blobs = filter(None, (commit.files[run.path].after for commit in commits if run.path in commit.files))
    earlier = (_parsed(repository.read_object(blob)) for blob in blobs)
    return any(trace and trace.purpose == run.trace.purpose for trace in earlier)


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
