"""What earlier runs learned. Committed traces hold their own; others are kept in the git directory."""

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
from enforcer.traces.model import Trace
from enforcer.traces.reading import read_trace


class Reflection(NamedTuple):
    time: int
    goal: str
    text: str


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
