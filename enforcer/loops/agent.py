"""The agent, which is any command that takes a prompt on standard input, and what it is told at each step."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from enforcer.contracts.dialects.looplang.model import Loop
from enforcer.core import processes
from enforcer.core.agents import AGENTS
from enforcer.core.errors import EnforcerError

AgentStep = Literal["plan", "act", "reflect", "also"]
READ_ONLY = ("plan", "reflect")


PRESETS = {name: agent.preset for name, agent in AGENTS.items() if agent.preset}

BLOCKED = "BLOCKED:"
_LONGEST_OUTPUT = 4000
_LONGEST_REPLY = 20_000
_READ_ONLY = "This step is read-only: if any file changes, the whole run fails."
_JOBS: dict[AgentStep, str] = {
    "plan": f"Plan the smallest change that meets the goal, and reply with the plan. {_READ_ONLY}",
    "act": "Change the project so that it meets the goal, and no further.",
    "reflect": f"The last try failed. Reply with why, and with what the next try should do. {_READ_ONLY}",
    "also": "The goal is met. Do the finishing pass below, and keep the goal met.",
}
_RULES = (
    "Enforcer decides when the goal is met, by running the checks as they stood at the start. Saying that "
    "you are done ends nothing, and a change to the goal or its checks is undone."
)
_LISTS = {
    "look at": "Look at",
    "examples": "Examples to follow",
    "knowledge": "Reference, to read and never edit",
    "skills": "Skills to use",
    "allow": "Allowed without asking",
}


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


def prompt(step: AgentStep, loop: Loop, sections: Mapping[str, str]) -> str:
    rules = _RULES
    if any(rule.on == "blocked" for rule in loop.transitions):
        rules += f" If you cannot go on without a person, make your last line `{BLOCKED} what you need`."
    lists = {title: _bullets(_without_failure(loop.listed(name))) for name, title in _LISTS.items()}
    checks = _bullets(predicate.text for predicate in loop.predicates)
    parts = {"Goal": loop.goal.value, "Done when": checks, **lists, **sections}
    written = [f"## {title}\n{text.strip()}" for title, text in parts.items() if text.strip()]
    return "\n\n".join([_JOBS[step], *written, rules]) + "\n"


def _without_failure(items: list[str]) -> list[str]:
    # The last failure is always given, in a section of its own.
    return [item for item in items if item.lower() != "the last failure"]


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def clipped_output(text: str) -> str:
    return _clipped(text, _LONGEST_OUTPUT)


def clipped_reply(text: str) -> str:
    return _clipped(text, _LONGEST_REPLY)


def _clipped(text: str, most: int) -> str:
    """Test runners put their summary last, so more of the end is kept."""
    text = text.strip()
    if len(text) <= most:
        return text
    return f"{text[: most // 4]}\n[{len(text) - most} characters left out]\n{text[most // 4 - most :]}"
