"""Running one shell command so that each known runner in it reports its tests."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import on_screen
from enforcer.artifacts.results.model import ReportedTest
from enforcer.core import processes, shell
from enforcer.core.patterns import regex
from enforcer.runners.model import Site
from enforcer.runners.suites.calls import Call, Edit, calls_in, edited
from enforcer.runners.suites.known import runner_of
from enforcer.runners.suites.model import Job, NoReport, Runner
from enforcer.runners.suites.tree import Tree
from enforcer.source.model import SourceTest

_STEM = "enforcer_probe_"
_ERROR = regex(r"(?i)error(?:\[\w+\])?(?: \[\w+\])?:|not found|no module named")


class Reported(NamedTuple):
    finished: processes.Finished
    output: str
    # None where no runner was asked for a report.
    tests: list[ReportedTest] | None
    # Why the results are not whole. Completes "Its report ...".
    flaw: Flaw | None = None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="enforcer-", ignore_cleanup_errors=True) as folder:
        yield Path(os.path.realpath(folder))


def known_calls(command: str, tree: Tree) -> list[tuple[Runner, Call]]:
    return [(runner, call) for call in calls_in(command, tree.root) if (runner := runner_of(call))]


def held_by(runner: Runner, call: Call, tree: Tree, tests: Sequence[SourceTest]) -> list[SourceTest]:
    """The tests that this call may run, going by their language and folder."""
    may_leave = "$" in str(call.folder) or any("../" in word for word in call.arguments)
    folder = tree.root if may_leave else call.folder
    return [
        test
        for test in tests
        if test.path.endswith(runner.extensions) and (tree.root / test.path).is_relative_to(folder)
    ]


def run_plainly(command: str, site: Site, env: dict[str, str] | None = None) -> Reported:
    finished = processes.run(command, cwd=site.root, env=env or site.env, timeout=site.timeout)
    output = on_screen(finished.output)
    return Reported(finished, output + ("\n" if output and not output.endswith("\n") else ""), None)


def run_reporting(
    command: str,
    site: Site,
    tree: Tree,
    only: Sequence[SourceTest] = (),
    brief: bool = False,
    thorough: bool = False,
) -> Reported:
    calls = known_calls(command, tree)
    if not calls:
        return run_plainly(command, site)
    with scratch_folder() as scratch, tree.fresh_bytecode():
        env = dict(site.env)
        jobs = []
        edits = list(_keeping_on_python_path(command, scratch))
        for number, (runner, call) in enumerate(calls):
            report = scratch / f"{_STEM}{number}.report"
            job = Job(call, tree, report, env, held_by(runner, call, tree, only), brief, thorough)
            edits += runner.prepare(job)
            jobs.append((runner, job))
        ran = run_plainly(edited(command, edits), site, env)
        if f"No module named '{_STEM}" in ran.output or f"No module named {_STEM}" in ran.output:
            return run_plainly(command, site)  # something between us and Python dropped PYTHONPATH
        return _with_results(ran, jobs)


def _keeping_on_python_path(command: str, scratch: Path) -> Iterator[Edit]:
    for part in shell.parse(command):
        for word, (_, end) in zip(part.words, part.spans, strict=True):
            if word.startswith("PYTHONPATH="):
                yield Edit(end, end, f'"{os.pathsep}{scratch}"')


def _with_results(ran: Reported, jobs: list[tuple[Runner, Job]]) -> Reported:
    tests: list[ReportedTest] = []
    flaws: list[Flaw] = []
    for runner, job in jobs:
        try:
            tests += runner.read(job, ran.output)
        except Flaw as flaw:
            if not (job.call.is_optional and isinstance(flaw, NoReport)):
                flaws.append(flaw)
    return ran._replace(tests=tests, flaw=flaws[0] if flaws else None)


def cause_of(ran: Reported) -> str:
    """Why there is no whole report. Completes "The command ..."."""
    if not isinstance(ran.flaw, NoReport):
        return f"{ran.finished.ending}, and its report {ran.flaw}"
    if ran.finished.timed_out:
        return ran.finished.ending
    lines = [line.strip() for line in ran.output[-5000:].splitlines() if line.strip()]
    errors = [line for line in lines if _ERROR.search(line) and not line.startswith(("npm ", "at "))]
    said = f": {(errors or lines)[-1]}" if lines and not ran.finished.ok else ""
    return f"{ran.finished.ending} before it reported its tests{said}"
