"""What the git folder keeps of earlier runs: which results Enforcer saw for itself, and what was learned."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import log
from enforcer.core.paths import TRACE_FOLDER, is_trace, state_folder
from enforcer.traces.lines import read_trace
from enforcer.traces.model import Trace

# The one field that `enforcer run` and `enforcer loop run` expect, and report.
MET = "met"


class Reflection(NamedTuple):
    time: int
    goal: str
    text: str


def record_observed(git_dir: Path, trace_path: Path) -> None:
    """Notes that the trace's RESULT comes from a check that Enforcer ran.

    Whoever commits a trace could forge a mark inside it, so the note is in the git folder. In any other clone,
    the same result is self-reported.
    """
    write_atomically(_marker(git_dir, read_trace(trace_path.read_bytes())), b"")


def was_observed(git_dir: Path, trace: Trace) -> bool:
    return _marker(git_dir, trace).is_file()


def standing(git_dir: Path | None, trace: Trace) -> str:
    """A sentence for a verdict, that says whether Enforcer saw the RESULT for itself."""
    if not trace.results:
        return ""
    if git_dir and was_observed(git_dir, trace):
        return " Enforcer observed its RESULT."
    return " Its RESULT is self-reported."


def _marker(git_dir: Path, trace: Trace) -> Path:
    facts = [step[:3] for step in trace.of("goal", "expect", "act", "result")]
    return state_folder(git_dir) / "observed-1" / hashlib.sha256(ascii(facts).encode()).hexdigest()


def _of(trace: Trace, moment: int) -> list[Reflection]:
    return [
        Reflection(moment, trace.goal.text if trace.goal else "", step.text) for step in trace.of("reflect")
    ]


def _store(repository: Repository) -> Path:
    return state_folder(repository.git_dir) / "reflections"


def keep_reflections(repository: Repository, trace: Trace) -> None:
    """One file each, so that runs side by side lose nothing. A read-only clone keeps none."""
    for reflection in _of(trace, int(time.time()))[-20:]:
        name = hashlib.sha256(ascii(reflection[1:]).encode()).hexdigest()[:24]
        if not (path := _store(repository) / f"{name}.json").exists():
            with suppress(EnforcerError):
                write_atomically(path, json.dumps({"version": 1, **reflection._asdict()}).encode())


def _kept(repository: Repository) -> Iterator[Reflection]:
    for path in _store(repository).glob("*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            data = json.loads(path.read_bytes())
            if data["version"] == 1:
                yield Reflection(int(data["time"]), str(data["goal"]), str(data["text"]))


def _in_traces(snapshot: Snapshot) -> Iterator[Reflection]:
    repository, paths = snapshot.repository, list(filter(is_trace, snapshot.under(TRACE_FOLDER)))
    commits = log(repository, "HEAD", paths=[TRACE_FOLDER]) if paths and repository.resolve("HEAD") else []
    committed = {
        (path, change.after): commit.time for commit in commits for path, change in commit.files.items()
    }
    for path in paths:
        with suppress(DocumentError):
            trace = read_trace(snapshot.read(path) or b"")
            yield from _of(trace, committed.get((path, snapshot.blob_id(path)), int(time.time())))


def find_reflections(snapshot: Snapshot) -> list[Reflection]:
    """Newest first, each once."""
    found = sorted(
        [*_in_traces(snapshot), *_kept(snapshot.repository)], key=lambda reflection: reflection.time
    )
    first: dict[tuple[str, str], Reflection] = {}
    for reflection in found:
        first.setdefault((reflection.goal, reflection.text), reflection)
    return list(reversed(first.values()))
