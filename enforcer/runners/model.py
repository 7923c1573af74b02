"""Where a check runs, the environment that it inherits, and what comes of it."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from enforcer.artifacts.results import ReportedTest
from enforcer.artifacts.text import on_screen
from enforcer.core.config import VerifySettings
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import Sides
from enforcer.core.masking import GITHUB_TOKEN, mask
from enforcer.core.patterns import regex
from enforcer.core.processes import Process
from enforcer.core.text import printable

_EXCERPT_LINES = 15
# In a clean copy, the folder that must stay on PYTHONPATH for Python to import the copy.
REDIRECT_VARIABLE = "ENFORCER_REDIRECT"

# Git tells its hooks which repository and index to use. A test that runs git would then write to them.
_HARMLESS_GIT = regex(
    r"GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|SS[HL].*|LFS_.*"
    r"|CEILING_DIRECTORIES|TERMINAL_PROMPT)"
)
_GITHUB_CREDENTIAL = regex(r"(?i).*(GH|GITHUB)[_-](\w+_)?(TOKEN|PAT)|ACTIONS_\w*TOKEN|INPUT_.*TOKEN")
# The Action's inputs, Enforcer's own secrets, and the files through which a step steers later steps.
_JOB_CONTROL = regex(r"INPUT_.*|ACTIONS_.*|ENFORCER_.*|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)")


class Pace(NamedTuple):
    """The seconds that a run's server took to answer, and that its slowest step or request took."""

    server: float | None = None
    step: float | None = None


class Series(ExitStack):
    """Runs that follow one another, and what stays up for them until the last."""

    # The process that drives the browser, and the folder in which it looks for orders.
    browser: tuple[Process, Path] | None = None


def patience(usual: float, needed: float | None, spare: float = 1) -> float:
    """How long to wait for what took `needed` seconds with the work in place, if that is known."""
    return usual if needed is None else min(usual, round(spare + 2 * needed, 1))


@dataclass(frozen=True)
class Site:
    """A working tree: the user's own, or a clean copy."""

    repository: Repository
    settings: VerifySettings
    env: Mapping[str, str]
    # The change that `unchanged` judges. Found only when it is needed.
    change: Callable[[], Sides]
    # The list and its evidence, which no check looks at unless it names them.
    is_bookkeeping: Callable[[str], bool]
    timeout: float = 0
    server_url: str | None = None
    # For a run that should fail, and so would wait out every limit: what the same check needed on head.
    pace: Pace = field(default_factory=Pace)
    # Set for a replay's runs, which share a browser, and whose pictures and traces nobody looks at.
    series: Series | None = None

    @property
    def root(self) -> Path:
        return self.repository.root


@dataclass(frozen=True)
class RunResult:
    passed: bool
    detail: str  # one line
    log: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    # False where the check never got to look at the work, so its failure says nothing about it.
    judged: bool = True
    # False where this machine could not even start it, as when its program is not installed.
    started: bool = True
    timed_out: bool = False
    seconds: float = 0
    pace: Pace = field(default_factory=Pace)
    # Where a test runner reported each test. None: it gave no report.
    tests: tuple[ReportedTest, ...] | None = None


class Observation(NamedTuple):
    """One expectation, and whether it held."""

    held: bool
    text: str

    def __str__(self) -> str:
        return f"{'held' if self.held else 'NOT HELD'}: {self.text}"


def result_of(observations: list[Observation], log: str = "") -> RunResult:
    broken = [observation.text for observation in observations if not observation.held]
    more = f" (and {len(broken) - 1} more)" if len(broken) > 1 else ""
    detail = broken[0] + more if broken else "; ".join(observation.text for observation in observations)
    return RunResult(not broken, detail, log + "".join(f"{observation}\n" for observation in observations))


def set_apart(text: str) -> str:
    """Mark text as quoted, so that nothing in it is read as this run's own test summary."""
    return "".join(f"| {line}\n" for line in text.splitlines())


def cleaned(text: str) -> str:
    """A program's output, fit to be committed and printed."""
    return printable(mask(on_screen(text)))


def last_lines(log: str) -> str:
    return "\n".join(line[:300] for line in log.rstrip().splitlines()[-_EXCERPT_LINES:])


def check_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "GITHEAD_")) or _HARMLESS_GIT.fullmatch(name)
    }


def untrusted_environment() -> dict[str, str]:
    """For a branch's code in CI. The GitHub token goes under whatever name it has."""
    tokens = [
        value for name, value in os.environ.items() if _GITHUB_CREDENTIAL.fullmatch(name) and len(value) >= 8
    ]
    return {
        name: value
        for name, value in check_environment().items()
        if not _GITHUB_CREDENTIAL.fullmatch(name)
        and not _JOB_CONTROL.fullmatch(name)
        and not re.search(GITHUB_TOKEN, value)
        and not any(token in value for token in tokens)
    }
