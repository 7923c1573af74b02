"""What Enforcer must know of a test runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.results.model import ReportedTest
from enforcer.core import limits
from enforcer.runners.suites.calls import Call, Edit
from enforcer.runners.suites.tree import Tree
from enforcer.source.model import SourceTest


class NoReport(Flaw):
    def __init__(self) -> None:
        super().__init__("is missing")


@dataclass(frozen=True)
class Job:
    """One call of a runner, and what is wanted of it."""

    call: Call
    tree: Tree
    # A fresh path outside the tree. Files that the job needs go beside it, with the same stem.
    report: Path
    # The whole command's environment, which the runner may add to.
    env: dict[str, str]
    only: Sequence[SourceTest] = ()
    brief: bool = False
    # Go on after a failure, whatever the project's settings say. A `run` check runs as it is written.
    thorough: bool = False

    def read_report(self) -> bytes:
        return read_report(self.report)


@dataclass(frozen=True)
class Runner:
    name: str
    # Of the files that hold its tests.
    extensions: tuple[str, ...]
    recognises: Callable[[Call], bool]
    # Changes the call so that it writes a report, and runs only the job's tests.
    prepare: Callable[[Job], list[Edit]]
    # Given the command's output too. Raises Flaw where the report is not whole.
    read: Callable[[Job, str], list[ReportedTest]]


def read_report(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.ARTIFACT_BYTES + 1)
    except OSError:
        raise NoReport from None
    if not content.strip():
        raise NoReport
    if len(content) > limits.ARTIFACT_BYTES:
        raise Flaw("is too large to read")
    return content
