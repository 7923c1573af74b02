"""Playwright Test, through its JSON report."""

from pathlib import Path

from enforcer.artifacts import reports
from enforcer.artifacts.results import Flaw, ReportedTest
from enforcer.artifacts.text import json_of
from enforcer.core.calls import Call, Edit
from enforcer.runners.suites.known import javascript
from enforcer.runners.suites.model import Job, Runner
from enforcer.runners.suites.report_files import placed, read_report

_FLAGS = ("test", "--headed", "--forbid-only", "--fully-parallel", "--quiet", "--no-deps", "-x")
_PLACES = ("PLAYWRIGHT_JSON_OUTPUT_FILE", "PLAYWRIGHT_JSON_OUTPUT_NAME")  # the second, before 1.45


def _recognises(call: Call) -> bool:
    return call.program == "playwright" and call.arguments[:1] == ("test",)


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    scratch = job.report.with_suffix(".output")
    if own := next((call.variables[name] for name in _PLACES if name in call.variables), None):
        job.expect_report_at(own)
    job.env.update(dict.fromkeys(_PLACES, str(job.report)))
    reporters = dict.fromkeys([*(call.value_of("--reporter") or "list").split(","), "json"])
    options = [f"--reporter={','.join(reporters)}"]
    if job.thorough:
        options += ["--max-failures=0", *([] if call.has("--output") else [f"--output={scratch}"])]
    options += javascript.title_filter(job, "--grep", "-g", ending="")
    return [call.add(*options), *_files(job)]


def _files(job: Job) -> list[Edit]:
    """Playwright runs nothing while one file does not load, so a later round leaves those out."""
    call = job.call
    broken = "|".join(javascript.escaped(f"/{test.path}") for test in job.earlier if not test.name)
    guard = f"^(?!.*(?:{broken})$).*" if broken else ""
    if narrowed := javascript.file_filter(job, _FLAGS, lambda path: guard + javascript.escaped(path)):
        return narrowed
    if not (operands := call.operands(*_FLAGS)):
        return [call.append(guard)] if guard else []
    is_needed = guard and call.is_direct
    return [
        call.swap(index, guard + call.arguments[index].removeprefix("./")) for index in operands if is_needed
    ]


def _read(job: Job, output: str) -> list[ReportedTest]:
    return placed(reports.read_playwright(json_of(job.read_report()), _picture), job.tree, job.call.folder)


def _picture(path: str) -> bytes | None:
    try:
        content = read_report(Path(path)) if Path(path).is_file() else b""
    except Flaw:
        return None
    # The project's code chooses the path, and what is read here may be committed.
    return content if content.startswith((b"\x89PNG", b"\xff\xd8\xff")) else None


RUNNER = Runner(
    "Playwright Test",
    _recognises,
    javascript.importing("@playwright/test"),
    _prepare,
    _read,
    alters_output=True,
    blocks_others=lambda failure: not failure.name,
)
