"""Runs the configured suite, or one command, so that each known runner in it reports its tests."""

import glob
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from enforcer.artifacts.results import Flaw, ReportedTest, merged
from enforcer.artifacts.text import on_screen
from enforcer.core import limits, processes, shell
from enforcer.core.calls import Call, Edit, calls_in, edited
from enforcer.core.config import SuiteCommand
from enforcer.core.errors import EnforcerError
from enforcer.core.patterns import regex
from enforcer.core.processes import shortened
from enforcer.core.scratch import scratch_folder
from enforcer.core.text import one_line
from enforcer.runners.model import REDIRECT_VARIABLE, RunResult, Site
from enforcer.runners.server import carry_out, names_the_server
from enforcer.runners.suites.known import runner_of
from enforcer.runners.suites.model import Job, Runner
from enforcer.runners.suites.report_files import NoReport, ReportFiles
from enforcer.runners.suites.results import Results
from enforcer.runners.suites.tree import ProjectTree
from enforcer.source.model import SourceTest

_STEM = "enforcer_probe_"
_MOST_ROUNDS = 20
_NOT_A_PROGRAM = (126, 127, 9009)
_ERROR = regex(r"(?i)error(?:\[\w+\])?(?: \[\w+\])?:|not found|no module named")
_REPORT = "{report}"
_QUOTED_OR_REPORT = regex(r"""\\.|"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\{report\}""")


class Reported(NamedTuple):
    finished: processes.Finished
    output: str
    # None where no runner was asked for a report.
    tests: list[ReportedTest] | None
    # Why the results are not whole. Completes "Its report ...".
    flaw: Flaw | None = None


def known_calls(command: str, tree: ProjectTree) -> list[tuple[Runner, Call]]:
    return [(runner, call) for call in calls_in(command, tree.root) if (runner := runner_of(call))]


def _held_by(runner: Runner, call: Call, tree: ProjectTree, tests: Sequence[SourceTest]) -> list[SourceTest]:
    """The tests that this call may run, going by their language and folder."""
    may_leave = "$" in str(call.folder) or any("../" in word for word in call.arguments)
    folder = tree.root if may_leave else call.folder
    paths = {test.path for test in tests}
    near = (path for path in paths if (tree.root / path).is_relative_to(folder))
    elsewhere = paths if tree.builds.is_output(tree.place("x.js", folder)) else ()
    held = {path for path in (*near, *elsewhere) if runner.may_hold(path, tree)}
    return [test for test in tests if test.path in held]


def run_plainly(command: str, site: Site, env: dict[str, str] | None = None) -> Reported:
    if folder := site.env.get(REDIRECT_VARIABLE):
        command = edited(command, list(_keeping_on_python_path(command, Path(folder))))
    finished = processes.run(
        command, cwd=site.root, env=env or site.env, timeout=site.timeout, limit=limits.OUTPUT_BYTES
    )
    output = on_screen(finished.output)
    output += "\n" if output and not output.endswith("\n") else ""
    return Reported(finished, output, None)


@dataclass(frozen=True)
class Reporter:
    """Runs commands so that their known runners report. `Job` describes the options."""

    site: Site
    tree: ProjectTree
    only: Sequence[SourceTest] = ()
    brief: bool = False
    thorough: bool = False

    def run(self, command: str) -> Reported:
        calls = known_calls(command, self.tree)
        if not calls:
            return run_plainly(command, self.site)
        with self.tree.fresh_bytecode():
            ran = self._round(command, calls, ())
            if any(f"No module named {quote}{_STEM}" in ran.output for quote in ("", "'")):
                return run_plainly(command, self.site)  # something between us and Python dropped PYTHONPATH
            return self._with_blocked_tests(ran, command, calls) if self.thorough and len(calls) == 1 else ran

    def _with_blocked_tests(self, ran: Reported, command: str, calls: list[tuple[Runner, Call]]) -> Reported:
        """Where one broken file or one panic stops a runner, runs the rest."""
        tests = new = ran.tests or []
        for _ in range(_MOST_ROUNDS):
            if ran.flaw or not any(
                test.status == "failed" and calls[0][0].blocks_others(test) for test in new
            ):
                break
            again = self._round(command, calls, tests)
            known = {test.id for test in tests}
            new = [test for test in again.tests or () if test.id not in known]
            tests = [*tests, *new]
            ran = ran._replace(
                output=f"{ran.output}\nAgain, for the tests that did not get to run:\n{again.output}"
            )
        return ran._replace(tests=tests)

    def _round(
        self, command: str, calls: list[tuple[Runner, Call]], earlier: Sequence[ReportedTest]
    ) -> Reported:
        with scratch_folder() as scratch:
            env = dict(self.site.env)
            jobs = []
            edits = list(_keeping_on_python_path(command, scratch))
            for number, (runner, call) in enumerate(calls):
                only = _held_by(runner, call, self.tree, self.only)
                report = scratch / f"{_STEM}{number}.report"
                job = Job(call, self.tree, report, env, only, self.brief, self.thorough, earlier)
                edits += runner.prepare(job)
                jobs.append((runner, job))
            if self.thorough:
                edits += _going_on([call for _, call in calls[:-1]])
            return _with_results(run_plainly(edited(command, edits), self.site, env), jobs)


def _keeping_on_python_path(command: str, scratch: Path) -> Iterator[Edit]:
    """A command that sets PYTHONPATH itself must still find our modules in that folder."""
    for part in shell.parse(command):
        for word, (_, end) in zip(part.words, part.spans, strict=True):
            if word.startswith("PYTHONPATH="):
                yield Edit(end, end, f'"{os.pathsep}{scratch.as_posix()}"')


def _going_on(calls: list[Call]) -> Iterator[Edit]:
    """In `pytest && jest`, one failing test must not keep the other runner from starting."""
    for call in calls:
        if (at := call.command.and_at) is not None:
            yield Edit(at, at + 2, ";")


def _with_results(ran: Reported, jobs: list[tuple[Runner, Job]]) -> Reported:
    reports: list[list[ReportedTest]] = []
    flaws: list[Flaw] = []
    for runner, job in jobs:
        try:
            reports.append(runner.read(job, ran.output))
        except Flaw as flaw:
            if not (job.call.is_optional and isinstance(flaw, NoReport)):
                flaws.append(flaw)
    output = ran.output
    for readable in {runner.readable for runner, _ in jobs}:
        output = readable(output)
    return ran._replace(output=output, tests=merged(reports), flaw=flaws[0] if flaws else None)


def could_not_start(ran: Reported) -> bool:
    """Whether the shell found no such program, or a runner gave up before it reported any test."""
    code = ran.finished.exit_code or 0
    return code in _NOT_A_PROGRAM or (code > 0 and isinstance(ran.flaw, NoReport))


def cause_of(ran: Reported) -> str:
    """Why there is no whole report. Completes "The command ..."."""
    if ran.finished.timed_out:
        return ran.finished.ending
    if not isinstance(ran.flaw, NoReport):
        return f"{ran.finished.ending}, and its report {ran.flaw}"
    lines = [line.strip() for line in ran.output[-5000:].splitlines() if line.strip()]
    errors = [line for line in lines if _ERROR.search(line) and not line.startswith(("npm ", "at "))]
    said = f": {(errors or lines)[-1]}" if lines and not ran.finished.ok else ""
    return f"{ran.finished.ending} before it reported its tests{said}"


def run_suite(site: Site, only: Sequence[SourceTest] = (), brief: bool = False) -> RunResult:
    """`passed` means that every command gave a whole, fresh report, whatever became of its tests.

    `only` narrows the run where the runner is known. `brief` spares the tracebacks of a run that should fail.
    """
    if not site.settings.suites:
        raise EnforcerError(
            "No test suite is configured.", 'Add `suite = "COMMAND"` under [verify] in enforcer.toml.'
        )
    site = replace(site, timeout=site.timeout or site.settings.timeout)
    tree = ProjectTree(site.repository)
    results = [
        carry_out(partial(_run, command, tree, only, brief), site, names_the_server(command.run, site))
        for command in site.settings.suites
        if not only or _may_hold(command, tree, only)
    ]
    reported = merged(result.tests or () for result in results)
    tests = tuple(_without_filtered(reported, only) if only else reported)
    broken = [result.detail for result in results if not result.passed]
    return RunResult(
        passed=not broken,
        detail=broken[0] if broken else _counts_of(tests),
        log="\n".join(result.log for result in results),
        judged=not broken,
        started=all(result.started for result in results),
        timed_out=any(result.timed_out for result in results),
        seconds=sum(result.seconds for result in results),
        tests=tests,
    )


def _counts_of(tests: Sequence[ReportedTest]) -> str:
    statuses = [test.status for test in tests]
    counts = {status: statuses.count(status) for status in ("passed", "failed", "skipped")}
    counts["flaky"] = sum(test.flaky for test in tests)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count) or "no test ran"


def why_no_report(command: SuiteCommand, tree: ProjectTree) -> str | None:
    if command.report or _REPORT in command.run or known_calls(command.run, tree):
        return None
    remedy = f"have it write JUnit or TRX to {_REPORT}, or say in enforcer.toml which `report` it writes"
    return f"{_shown(command)} calls no test runner that Enforcer knows: {remedy}"


def _shown(command: SuiteCommand) -> str:
    return f"`{one_line(command.run, 60)}`"


def _may_hold(command: SuiteCommand, tree: ProjectTree, tests: Sequence[SourceTest]) -> bool:
    calls = known_calls(command.run, tree)
    return not calls or any(_held_by(runner, call, tree, tests) for runner, call in calls)


def _without_filtered(tests: list[ReportedTest], only: Sequence[SourceTest]) -> list[ReportedTest]:
    """Some runners list the tests that a filter left out as skipped."""
    results = Results(tests)
    wanted = {found.id for test in only for found in results.of(test)}
    return [test for test in tests if test.status != "skipped" or test.id in wanted]


def _run(
    command: SuiteCommand, tree: ProjectTree, only: Sequence[SourceTest], brief: bool, site: Site
) -> RunResult:
    if problem := why_no_report(command, tree):
        return RunResult(False, f"the suite {problem}", started=False)
    with scratch_folder() as scratch:
        report = (scratch / "report.xml").as_posix()
        script = _with_report(command.run, report)
        files = ReportFiles(command.report or glob.escape(report), tree)
        if known_calls(script, tree) and not command.report:
            ran = Reporter(site, tree, only, brief, thorough=True).run(script)
        else:
            with tree.fresh_bytecode():
                ran = run_plainly(script, site)
        if ran.tests is None or (isinstance(ran.flaw, NoReport) and len(known_calls(script, tree)) == 1):
            folders = [call.folder for call in calls_in(script, tree.root) if call.takes_arguments]
            # Of a command that enters several packages, only its report can say which one is meant.
            is_one = folders and len(set(folders) - {tree.root}) <= 1
            ran = _from_files(ran, files, folders[-1] if is_one else tree.root)
    if ran.finished.timed_out or (ran.finished.exit_code or 0) < 0:
        ran = ran._replace(flaw=ran.flaw or Flaw("may not be whole"))
    log = f"$ {command.run}\n{shortened(ran.output)}"
    return RunResult(
        not ran.flaw,
        f"{_shown(command)} {cause_of(ran)}" if ran.flaw else "",
        log,
        started=not could_not_start(ran),
        timed_out=ran.finished.timed_out,
        tests=tuple(ran.tests or ()),
    )


def _with_report(script: str, report: str) -> str:
    """The path may hold a space, so it is quoted where the command has not done so."""
    return _QUOTED_OR_REPORT.sub(
        lambda found: shlex.quote(report) if found[0] == _REPORT else found[0].replace(_REPORT, report),
        script,
    )


def _from_files(ran: Reported, files: ReportFiles, folder: Path) -> Reported:
    try:
        return ran._replace(tests=files.read(folder), flaw=None)
    except Flaw as flaw:
        return ran._replace(flaw=flaw)
