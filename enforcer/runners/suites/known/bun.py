"""`bun test`, through its JUnit report."""

from enforcer.artifacts.reports import read_results
from enforcer.artifacts.results import ReportedTest
from enforcer.core.calls import Call, Edit
from enforcer.runners.suites.known import javascript
from enforcer.runners.suites.model import Job, Runner
from enforcer.runners.suites.report_files import placed
from enforcer.runners.suites.results import SCRIPTS
from enforcer.runners.suites.tree import ProjectTree

_FLAGS = (
    "test",
    "--coverage",
    "--todo",
    "--only",
    "--concurrent",
    "--randomize",
    "--dots",
    "--only-failures",
)


def _recognises(call: Call) -> bool:
    return call.program == "bun" and call.arguments[:1] == ("test",)


def _may_hold(path: str, tree: ProjectTree) -> bool:
    """Bun runs the tests that were written for Jest, Vitest and Node too."""
    return path.endswith(SCRIPTS) and javascript.imported_runners(path, tree) != {"@playwright/test"}


def _prepare(job: Job) -> list[Edit]:
    call, options = job.call, ["--reporter=junit"]
    if own := call.value_of("--reporter-outfile"):
        job.expect_report_at(own)
    else:
        options.append(f"--reporter-outfile={job.report}")
    if job.thorough and call.has("--bail"):
        options.append("--bail=1000000")  # it refuses 0
    options += javascript.title_filter(job, "--test-name-pattern", "-t")
    return [call.add(*options), *javascript.file_filter(job, _FLAGS)]


def _read(job: Job, output: str) -> list[ReportedTest]:
    return placed(read_results(job.read_report()) or (), job.tree, job.call.folder)


RUNNER = Runner("Bun", _recognises, _may_hold, _prepare, _read)
