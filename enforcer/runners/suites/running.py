"""Running the configured suite, for a result for each test."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.results.model import ReportedTest
from enforcer.core.config.settings import SuiteCommand
from enforcer.core.errors import EnforcerError
from enforcer.core.processes import shortened
from enforcer.core.scratch import scratch_folder
from enforcer.core.text import one_line
from enforcer.runners.carrying import carry_out, names_the_server
from enforcer.runners.model import RunResult, Site
from enforcer.runners.suites.calls import calls_in
from enforcer.runners.suites.matching import Results
from enforcer.runners.suites.report_files import NoReport, ReportFiles
from enforcer.runners.suites.reporting import (
    Reported,
    Reporter,
    cause_of,
    could_not_start,
    held_by,
    known_calls,
    run_plainly,
)
from enforcer.runners.suites.tree import Tree
from enforcer.source.model import SourceTest

_REPORT = "{report}"


def run_suite(site: Site, only: Sequence[SourceTest] = (), brief: bool = False) -> RunResult:
    """`passed` means that every command gave a whole, fresh report, whatever became of its tests.

    `only` narrows the run where the runner is known. `brief` spares the tracebacks of a run that should fail.
    """
    if not site.settings.suites:
        raise EnforcerError(
            "No test suite is configured.", 'Add `suite = "COMMAND"` under [verify] in enforcer.toml.'
        )
    site = replace(site, timeout=site.timeout or site.settings.timeout)
    tree = Tree(site.repository)
    results = [
        carry_out(partial(_run, command, tree, only, brief), site, names_the_server(command.run, site))
        for command in site.settings.suites
        if not only or _may_hold(command, tree, only)
    ]
    reported = [test for result in results for test in result.tests or ()]
    tests = tuple(_without_filtered(reported, only) if only else reported)
    broken = [result.detail for result in results if not result.passed]
    return RunResult(
        passed=not broken,
        detail=broken[0] if broken else counts_of(tests),
        log="\n".join(result.log for result in results),
        judged=not broken,
        started=all(result.started for result in results),
        timed_out=any(result.timed_out for result in results),
        seconds=sum(result.seconds for result in results),
        tests=tests,
    )


def counts_of(tests: Sequence[ReportedTest]) -> str:
    statuses = [test.status for test in tests]
    counts = {status: statuses.count(status) for status in ("passed", "failed", "skipped")}
    counts["flaky"] = sum(test.flaky for test in tests)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count) or "no test ran"


def why_no_report(command: SuiteCommand, tree: Tree) -> str | None:
    if command.report or _REPORT in command.run or known_calls(command.run, tree):
        return None
    remedy = f"have it write JUnit or TRX to {_REPORT}, or say in enforcer.toml which `report` it writes"
    return f"{_shown(command)} calls no test runner that Enforcer knows: {remedy}"


def _shown(command: SuiteCommand) -> str:
    return f"`{one_line(command.run, 60)}`"


def _may_hold(command: SuiteCommand, tree: Tree, tests: Sequence[SourceTest]) -> bool:
    calls = known_calls(command.run, tree)
    return not calls or any(held_by(runner, call, tree, tests) for runner, call in calls)


def _without_filtered(tests: list[ReportedTest], only: Sequence[SourceTest]) -> list[ReportedTest]:
    """Some runners list the tests that a filter left out as skipped."""
    results = Results(tests)
    wanted = {found.id for test in only for found in results.of(test)}
    return [test for test in tests if test.status != "skipped" or test.id in wanted]


def _run(command: SuiteCommand, tree: Tree, only: Sequence[SourceTest], brief: bool, site: Site) -> RunResult:
    if problem := why_no_report(command, tree):
        return RunResult(False, f"the suite {problem}", started=False)
    with scratch_folder() as scratch:
        report = (scratch / "report.xml").as_posix()
        script = command.run.replace(_REPORT, report)
        files = ReportFiles(command.report or glob.escape(report), tree)
        if known_calls(script, tree) and not command.report:
            ran = Reporter(site, tree, only, brief, thorough=True).run(script)
        else:
            with tree.fresh_bytecode():
                ran = run_plainly(script, site)
        if ran.tests is None or (isinstance(ran.flaw, NoReport) and len(known_calls(script, tree)) == 1):
            ran = _from_files(
                ran, files, [tree.root, *(call.folder for call in calls_in(script, tree.root))][-1]
            )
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


def _from_files(ran: Reported, files: ReportFiles, folder: Path) -> Reported:
    try:
        return ran._replace(tests=files.read(folder), flaw=None)
    except Flaw as flaw:
        return ran._replace(flaw=flaw)
