"""Logging a run as it happens."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.masking import mask
from enforcer.core.paths import TRACE_FOLDER
from enforcer.traces.lines import promised, read_steps, write_step
from enforcer.traces.model import Phase, Scalar, Step, spell


def new_trace_path(root: str | os.PathLike[str], name: str) -> Path:
    """An unused path in the repository's trace folder. Later runs of one name sort after earlier ones."""
    stem = "-".join(re.findall(r"\w+", name.lower()))[:40].strip("-") or "run"
    stem += time.strftime("-%Y%m%d-%H%M%S", time.gmtime())
    number = 1
    while any(Path(root, TRACE_FOLDER).glob(f"{stem}-{number}-*.trace")):
        number += 1
    # Runs on two branches may start in the same second.
    return Path(root, TRACE_FOLDER, f"{stem}-{number}-{os.urandom(3).hex()}.trace")


class TraceWriter:
    """Appends one line a call, so an interrupted run leaves a readable trace.

    An existing trace with the same goal and expectations is continued.
    """

    def __init__(
        self, path: str | os.PathLike[str], goal: str, expect: Mapping[str, Scalar] | None = None
    ) -> None:
        self.path = Path(path)
        opening = [Step("goal", text=goal)]
        opening += [Step("expect", name, spell(value)) for name, value in (expect or {}).items()]
        header = b"VERSION 1\n" + _encode(opening)
        if not self.path.exists():
            write_atomically(self.path, header)
        elif promised(self.path.read_bytes()) != promised(header):
            raise EnforcerError(
                f"{self.path} is the trace of a run with another GOAL or EXPECT.",
                "Write this run to a new file.",
            )

    def sub(self, id: str, text: str) -> None:
        """State a sub-goal. Stating it again in the same words changes nothing."""
        self._append(Step("sub", id, text))

    def act(self, sub: str, text: str) -> None:
        """Record an action, and the id of the sub-goal that it serves."""
        self._append(Step("act", sub, text))

    def read(self, text: str, sub: str = "") -> None:
        """Record an action that changes nothing. It is allowed in every phase."""
        self._append(Step("read", sub, text))

    def verify(self, sub: str, passed: bool, detail: str = "") -> None:
        self._append(Step("verify", sub, detail, passed=passed))

    def phase(self, name: Phase) -> None:
        self._append(Step("phase", name))

    def reflect(self, text: str) -> None:
        """Record what the list missed or overdid."""
        self._append(Step("reflect", text=text))

    def result(self, fields: Mapping[str, Scalar]) -> None:
        """Record what came of the run. A later value of a field replaces an earlier one."""
        self._append(*(Step("result", name, spell(value)) for name, value in fields.items()))

    def _append(self, *steps: Step) -> None:
        lines = _encode(steps)
        with self.path.open("a+b") as file:
            # An editor, or a run that was killed, may have left the last line open.
            file.seek(max(file.tell() - 1, 0))
            file.write(lines if file.read(1) == b"\n" else b"\n" + lines)


def _encode(steps: Iterable[Step]) -> bytes:
    text = "".join(write_step(step._replace(text=mask(step.text))) + "\n" for step in steps)
    for step in read_steps(text):
        if isinstance(step, DocumentError):
            raise EnforcerError(f"Cannot write this step: {step.problem}.", "Give it the part that it lacks.")
    return text.encode(errors="replace")
