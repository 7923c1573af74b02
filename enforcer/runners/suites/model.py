"""What Enforcer must know of a test runner, and the probe that some runners need."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from enforcer.artifacts.results import Flaw, ReportedTest, Status
from enforcer.artifacts.text import dig, items, json_of
from enforcer.core.calls import Call, Edit
from enforcer.runners.suites.report_files import read_report, stamp_of
from enforcer.runners.suites.tree import ProjectTree
from enforcer.source.model import SourceTest


@dataclass
class Job:
    """One call of a runner, and what is wanted of it."""

    call: Call
    tree: ProjectTree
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
    may_hold: Callable[[str, ProjectTree], bool]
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


def ending_in(*extensions: str) -> Callable[[str, ProjectTree], bool]:
    return lambda path, tree: path.endswith(extensions)


def install(job: Job, probe: str) -> Path:
    """Copies a probe, and the list of wanted tests, beside the job's report."""
    wanted = [[os.path.realpath(job.tree.root / test.path), *test.name] for test in job.only]
    job.report.with_suffix(".plan").write_text(json.dumps(wanted))
    source = Path(__file__).with_name("probes") / probe
    return shutil.copyfile(source, job.report.with_suffix(source.suffix))


def install_module(job: Job, probe: str) -> str:
    """Installs a Python probe, and returns the name under which the project's Python can import it."""
    module = install(job, probe)
    # Under a name that is no file's, the probe stays out of the project's coverage.
    module.write_text(f"exec(compile({module.read_bytes()!r}, '<enforcer>', 'exec'))\n")
    job.env["PYTHONPATH"] = os.pathsep.join(filter(None, (job.env.get("PYTHONPATH"), str(module.parent))))
    return module.stem


def read_probe(job: Job, output: str) -> list[ReportedTest]:
    report = json_of(job.read_report())
    if stopped := dig(report, "stopped"):
        raise Flaw(f"shows that the run was stopped early ({stopped})")
    tests = []
    for test in items(report, "tests"):
        if (status := dig(test, "status")) not in get_args(Status):
            raise Flaw("is not in the expected format")
        path, *name = (
            job.tree.place(str(dig(test, "path")), job.call.folder),
            *map(str, items(test, "name")),
        )
        origin = list(map(str, items(test, "origin")))
        origin[:1] = (job.tree.place(file, job.call.folder) for file in origin[:1])
        is_inherited = origin != [path, *(part.partition("[")[0] for part in name)][: len(origin)]
        tests.append(
            ReportedTest(
                path,
                tuple(name),
                status,
                flaky=bool(test.get("flaky")) and status == "passed",
                message=str(test.get("message") or ""),
                line=test["line"] if isinstance(test.get("line"), int) else None,
                origin=tuple(origin) if is_inherited else (),
            )
        )
    return list(map(job.tree.at_its_source, tests))
