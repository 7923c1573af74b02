"""Whether each command of the suite can start and would report. No test is run."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from enforcer.core import processes
from enforcer.core.config.settings import SuiteCommand
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import one_line
from enforcer.integrations.doctor.model import Clone, Line
from enforcer.runners.suites.calls import Call, calls_in
from enforcer.runners.suites.known import runner_of
from enforcer.runners.suites.running import why_no_report
from enforcer.runners.suites.tree import Tree

_SUBJECT = "suite"
_CORRECT = f"correct `suite` in {CONFIG_PATH}"


def examine(clone: Clone) -> Iterator[Line]:
    if not clone.config.verify.suites:
        yield Line(_SUBJECT, "off", "none is named", "Run `enforcer init --suite COMMAND`.")
    for command in clone.config.verify.suites:
        yield _line(clone, command)


def _line(clone: Clone, command: SuiteCommand) -> Line:
    shown = f"`{one_line(command.run, 60)}`"
    if problem := why_no_report(command, Tree(clone.repository)):
        cause, _, remedy = problem.rpartition(": ")
        return Line(_SUBJECT, "broken", cause, f"{remedy[0].upper()}{remedy[1:]}.")
    calls = list(calls_in(command.run, clone.root))
    # What the command itself installs or activates first cannot be seen without running it.
    if len(calls) != 1 or re.search(r"\bPATH=|[$`~]", command.run):
        return Line(
            _SUBJECT,
            "unsure",
            f"only running {shown} shows whether it can start",
            "Run `enforcer verify --suite`.",
        )
    if missing := _missing(clone, calls[0]):
        return Line(_SUBJECT, "broken", f"{shown}: {missing}", f"Install or activate it, or {_CORRECT}.")
    return Line(_SUBJECT, "ok", shown)


def _missing(clone: Clone, call: Call) -> str | None:
    if not call.folder.is_dir():
        return f"there is no folder {call.folder}"
    program = str(call.folder / call.opening) if "/" in call.opening else clone.which(call.opening)
    if not program or not os.access(program, os.X_OK):
        return f"{call.opening} is not found"
    name = Path(program).stem
    if runner_of(call) and name.startswith("python") and not _can_import(clone, program, call.program):
        return f"{program} has no {call.program}"
    if runner_of(call) and name in ("npx", "npm", "pnpm", "yarn") and not clone.which(call.program):
        places = ("node_modules/.bin/" + call.program, ".pnp.cjs")
        if not any(
            (folder / place).exists() for folder in (call.folder, *call.folder.parents) for place in places
        ):
            return f"{call.program} is not in node_modules"
    return None


def _can_import(clone: Clone, python: str, module: str) -> bool:
    # With the project off its path, since none of its code is to run.
    code = "import importlib.util as u, sys; sys.exit(u.find_spec(sys.argv[1]) is None)"
    command = [python, "-B", "-c", f"import sys; del sys.path[0]; {code}", module]
    return processes.run(command, cwd=clone.root, env=clone.environment, timeout=30).ok
