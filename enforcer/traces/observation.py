"""Which results Enforcer saw for itself.

A mark inside the trace could be forged by whoever commits it, so the record is in the git directory.
In any other clone, the same result is self-reported.
"""

import hashlib
from pathlib import Path

from enforcer.core.files import write_atomically
from enforcer.core.paths import state_folder
from enforcer.traces.model import Trace
from enforcer.traces.reading import read_trace

# The one field that `enforcer run` and `enforcer loop run` expect, and report.
MET = "met"


def record_observed(git_dir: Path, trace_path: Path) -> None:
    """Call after writing a RESULT that comes from a check that Enforcer ran."""
    write_atomically(_marker(git_dir, read_trace(trace_path.read_bytes())), b"")


def was_observed(git_dir: Path, trace: Trace) -> bool:
    return _marker(git_dir, trace).is_file()


def standing(git_dir: Path | None, trace: Trace) -> str:
    """A sentence to append to a verdict."""
    if not trace.results:
        return ""
    if git_dir and was_observed(git_dir, trace):
        return " Enforcer observed its RESULT."
    return " Its RESULT is self-reported."


def _marker(git_dir: Path, trace: Trace) -> Path:
    facts = [step[:3] for step in trace.of("goal", "expect", "act", "result")]
    return state_folder(git_dir) / "observed-1" / hashlib.sha256(ascii(facts).encode()).hexdigest()
