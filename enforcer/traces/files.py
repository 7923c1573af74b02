"""Opening whatever `enforcer gate` is given."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import EnforcerError
from enforcer.core.text import normalise, quoted
from enforcer.traces.lines import read_trace
from enforcer.traces.model import Kind, Step, Trace
from enforcer.traces.transcripts.stream import read_transcript


def read_run(file: IO[bytes], name: str) -> Trace:
    """A trace in either form, or an agent's transcript, told apart by content. Raises DocumentError."""
    if not file.seekable():
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            return read_run(copy, name)
    is_json = decode(file.read(4096), lenient=True).text.lstrip().startswith("{")
    # A log cut with `tail -c` begins with half a record.
    if is_json or name.lower().endswith(".jsonl"):
        file.seek(0)
        if transcript := read_transcript(file):
            return transcript
    file.seek(0)
    return read_trace(file.read(limits.CONTRACT_BYTES + 1))


def supplement(trace: Trace, goal: str | None, expected: Iterable[str], results: Iterable[str]) -> Trace:
    """Give a transcript what it does not record."""
    added = [Step("goal", text=goal)] if goal else []
    added += [_field("expect", text) for text in expected] + [_field("result", text) for text in results]
    if added and not trace.inferred_from:
        raise EnforcerError(
            "--goal, --expect and --result are for transcripts; a trace states its own.", "Leave them out."
        )
    kept = [step for step in trace.steps if not (goal and step.kind == "goal")]
    remarks = ("The goal was given with --goal.", *trace.remarks[1:]) if goal else trace.remarks
    return replace(trace, steps=(*added, *kept), remarks=remarks)


def _field(kind: Kind, text: str) -> Step:
    name, equals, value = map(normalise, text.partition("="))
    if not (name and equals):
        raise EnforcerError(f"--{kind} {quoted(text)} is not a field.", f"Write it as --{kind} field=value.")
    return Step(kind, name, value)
