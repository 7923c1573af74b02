"""Running the configured suite, for a result for each test."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from enforcer.artifacts.results.model import ReportedTest
from enforcer.core.config.settings import SuiteCommand
from enforcer.core.errors import EnforcerError
from enforcer.core.text import one_line
from enforcer.runners.carrying import carry_out, names_the_server
from enforcer.runners.model import RunResult, Site
from enforcer.runners.suites.model import NoReport
from enforcer.runners.suites.reporting import cause_of, held_by, known_calls, run_reporting, scratch_folder
from enforcer.runners.suites.tree import Tree
from enforcer.source.model import SourceTest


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
    tests = tuple(test for result in results for test in result.tests or ())
    broken = [result.detail for result in results if not result.passed]
    return RunResult(
        passed=not broken,
        detail=broken[0] if broken else counts_of(tests),
        log="\n".join(result.log for result in results),
        judged=not broken,
        seconds=sum(result.seconds for result in results),
        tests=tests,
    )


def counts_of(tests: Sequence[ReportedTest]) -> str:
    statuses = [test.status for test in tests]
    counts = {status: statuses.count(status) for status in ("passed", "failed", "skipped")}
    counts["flaky"] = sum(test.flaky for test in tests)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count) or "no test ran"


def _may_hold(command: SuiteCommand, tree: Tree, tests: Sequence[SourceTest]) -> bool:
    calls = known_calls(command.run, tree)
    return not calls or any(held_by(runner, call, tree, tests) for runner, call in calls)


def _run(command: SuiteCommand, tree: Tree, only: Sequence[SourceTest], brief: bool, site: Site) -> RunResult:
    with scratch_folder() as scratch:
        script = command.run.replace("{report}", str(scratch / "report.xml"))
        ran = run_reporting(script, site, tree, only, brief, thorough=True)
    if ran.tests is None:
        ran = ran._replace(flaw=NoReport())
    detail = f"`{one_line(command.run, 60)}` {cause_of(ran)}" if ran.flaw else ""
    return RunResult(not ran.flaw, detail, f"$ {command.run}\n{ran.output}", tests=tuple(ran.tests or ()))
