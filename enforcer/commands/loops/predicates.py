"""Observing: Enforcer runs the predicates itself."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from enforcer.commands.loops.prompts import clipped_output
from enforcer.commands.loops.session import Session
from enforcer.contracts.dialects.looplang.model import Predicate
from enforcer.core import processes
from enforcer.core.masking import mask


class CheckResult(NamedTuple):
    passed: bool
    summary: str
    output: str = ""

    @property
    def report(self) -> str:
        return f"{self.summary}\n{clipped_output(self.output)}".strip()


def command_of(predicate: Predicate) -> str:
    if predicate.kind != "test":
        return predicate.subject
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["npm", "test", "--", predicate.subject])


def observe(session: Session, predicates: Iterable[Predicate], folder: Path) -> CheckResult:
    """Stops at the first that fails. A person is asked only once the commands pass."""
    seen = []
    for predicate in sorted(predicates, key=lambda predicate: predicate.kind == "human"):
        seen.append(
            _ask(session, predicate) if predicate.kind == "human" else _run(session, predicate, folder)
        )
        if not seen[-1].passed:
            return seen[-1]
    return CheckResult(True, "; ".join(one.summary for one in seen), "".join(one.output for one in seen))


def _ask(session: Session, predicate: Predicate) -> CheckResult:
    person = session.setup.person
    if person and person.confirm(f"Do you confirm that {predicate.subject}?"):
        return CheckResult(True, predicate.text)
    reason = person.answer("What is missing?") if person else ""
    return CheckResult(False, f'a person did not confirm "{predicate.subject}"', reason)


def _run(session: Session, predicate: Predicate, folder: Path) -> CheckResult:
    command, output = command_of(predicate), ""
    for number in range(1, predicate.times + 1):
        ran = processes.run(command, cwd=folder, timeout=session.config.verify.timeout)
        output = mask(ran.output)
        if not ran.ok or (predicate.kind == "finds nothing" and output.strip()):
            which = f" on run {number} of {predicate.times}" if predicate.times > 1 else ""
            return CheckResult(
                False, f"`{command}` {'found something' if ran.ok else ran.ending}{which}", output
            )
    return CheckResult(True, predicate.text, output)
