"""Jest, through its JSON report."""

from enforcer.artifacts import reports
from enforcer.artifacts.results import ReportedTest
from enforcer.artifacts.text import json_of
from enforcer.core.calls import Call, Edit
from enforcer.runners.suites.known import javascript
from enforcer.runners.suites.model import Job, Runner
from enforcer.runners.suites.report_files import placed

_FLAGS = (
    "test",
    "--ci",
    "--json",
    "--coverage",
    "--verbose",
    "--silent",
    "--runInBand",
    "-i",
    "--passWithNoTests",
)


def _recognises(call: Call) -> bool:
    is_jest = call.program == "jest" or (
        call.program in ("react-scripts", "craco") and call.arguments[:1] == ("test",)
    )
    # With only --json, the report is what the command prints.
    is_printed = call.has("--json") and not call.has("--outputFile")
    return is_jest and not is_printed and not call.has("--listTests", "--showConfig", "--clearCache")


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    options = ["--json", "--testLocationInResults"]
    # Otherwise Jest writes a missing snapshot, and passes its test.
    options += [] if call.has("--ci") else ["--ci"]
    if own := call.value_of("--outputFile"):
        job.expect_report_at(own)
    else:
        options.append(f"--outputFile={job.report}")
    if call.program != "jest":
        options.append("--watchAll=false")
    if job.thorough:
        options += ["--passWithNoTests", *([] if call.has("--bail", "-b") else ["--bail=0"])]
    if job.brief:
        options.append("--noStackTrace")
    options += javascript.title_filter(job, "--testNamePattern", "-t")
    has_paths = call.has("--runTestsByPath", "--findRelatedTests", "--testPathPattern", "--testPathPatterns")
    return [
        call.add(*options),
        *([] if has_paths else javascript.file_filter(job, _FLAGS, javascript.escaped)),
    ]


def _read(job: Job, output: str) -> list[ReportedTest]:
    return placed(reports.read_jest(json_of(job.read_report())), job.tree, job.call.folder)


RUNNER = Runner("Jest", _recognises, javascript.importing("@jest/globals"), _prepare, _read)
