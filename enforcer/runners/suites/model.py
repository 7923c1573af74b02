"""What Enforcer must know of a test runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from enforcer.artifacts.results.model import ReportedTest
from enforcer.runners.suites.calls import Call, Edit
from enforcer.runners.suites.report_files import read_report, stamp_of
from enforcer.runners.suites.tree import Tree
from enforcer.source.model import SourceTest


@dataclass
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
    # The results of earlier rounds, in which a failure kept other tests from running.
    earlier: Sequence[ReportedTest] = ()
    _stale: object = None

    def expect_report_at(self, path: str) -> None:
        """The command has a place of its own for the report."""
        self.report = self.call.folder / path
        self._stale = stamp_of(self.report)

    def read_report(self) -> bytes:
        return read_report(self.report, self._stale)


@dataclass(frozen=True)
class Runner:
    name: str
    recognises: Callable[[Call], bool]
    # Whether the file at a path may hold its tests.
    may_hold: Callable[[str, Tree], bool]
    # Changes the call so that it writes a report, and runs only the job's tests.
    prepare: Callable[[Job], list[Edit]]
    # Given the command's output too. Raises Flaw where the report is not whole.
    read: Callable[[Job, str], list[ReportedTest]]
    # Whether `prepare` changes what the call prints.
    alters_output: bool = False
    # Turns what it then prints into what a person would read.
    readable: Callable[[str], str] = str
    # Whether this failure kept other tests from running, which another round without it would reach.
    blocks_others: Callable[[ReportedTest], bool] = lambda failure: False


def ending_in(*extensions: str) -> Callable[[str, Tree], bool]:
    return lambda path, tree: path.endswith(extensions)
