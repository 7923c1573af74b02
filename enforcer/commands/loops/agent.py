"""The agent: any command that takes a prompt on standard input."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from enforcer.core import processes
from enforcer.core.agents import AGENTS
from enforcer.core.errors import EnforcerError

AgentStep = Literal["plan", "act", "reflect", "also"]
READ_ONLY = ("plan", "reflect")


PRESETS = {name: agent.preset for name, agent in AGENTS.items() if agent.preset}


class AgentProgram:
    def __init__(self, command: str, timeout: float) -> None:
        """Refuses a program that is not there."""
        self._command = command.strip()
        self._timeout = timeout
        self._preset = PRESETS.get(self._command)
        program = (self._command.split() or [""])[0]
        if not _can_start(program):
            raise EnforcerError(
                f"The agent `{program}` was not found, or is not executable.",
                f"Install it, or give --agent a command that runs here, or one of: {', '.join(PRESETS)}.",
            )
        if os.name == "posix" and "/" in program and Path(program).is_file():
            # It runs in the loop's folder, which need not be this one.
            self._command = shlex.quote(str(Path(program).absolute())) + self._command[len(program) :]

    def call(
        self, step: AgentStep, prompt: str, folder: Path, model: str, variables: Mapping[str, str]
    ) -> processes.Finished:
        command: processes.Command = self._command
        if self._preset:
            preset, reads = self._preset, step in READ_ONLY
            flags = preset.reading if reads else preset.writing
            variables = {**variables, **dict(preset.reading_variables if reads else preset.writing_variables)}
            chosen = (f"--model={model}",) if model else ()
            command = (shutil.which(self._command) or self._command, *flags, *chosen, *preset.last)
        return processes.run(
            command,
            cwd=folder,
            env={**os.environ, **variables, "ENFORCER_STEP": step, "ENFORCER_MODEL": model},
            stdin=prompt,
            timeout=self._timeout,
            separate_errors=True,
        )


def _can_start(program: str) -> bool:
    if not program or shutil.which(program):
        return bool(program)
    if program in PRESETS:
        return False
    if os.name != "posix" or not re.fullmatch(r"[\w./-]+", program):
        return True  # only the shell can tell
    return "/" not in program and processes.run(f"command -v -- {program}").ok
