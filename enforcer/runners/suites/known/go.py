"""`go test`, through its JSON events."""

import os
import posixpath
from dataclasses import replace

from enforcer.artifacts import reports
from enforcer.artifacts.results import ReportedTest
from enforcer.core.calls import Call, Edit
from enforcer.runners.suites import report_files
from enforcer.runners.suites.model import Job, Runner, ending_in
from enforcer.runners.suites.report_files import NoReport


def _recognises(call: Call) -> bool:
    is_test = call.program == "go" and "test" in call.arguments[: 3 if call.has("-C") else 1]
    return is_test and not call.has("-c", "-bench", "-fuzz")


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    # A cached result would say nothing of this run.
    options = ["-json", *([] if call.has("-count") else ["-count=1"])]
    names = sorted({test.name[0] for test in job.only})
    # A suite's method is run by some other function, whose name is not known here.
    if names and all(name.startswith(("Test", "Example", "Fuzz")) for name in names) and not call.has("-run"):
        are_functions = all(len(test.name) == 1 for test in job.only)
        options += [f"-run=^({'|'.join(names)})$"] if are_functions else []
    folders = {posixpath.dirname(test.path) for test in job.only}
    if job.earlier and not call.has("-skip"):
        folders = {posixpath.dirname(test.path or "") for test in job.earlier if _ended_the_process(test)}
        done = {
            test.name[0]
            for test in job.earlier
            if test.name and posixpath.dirname(test.path or "") in folders
        }
        options.append(f"-skip=^({'|'.join(sorted(done))})$")
    is_last = call.is_direct and "-args" in call.arguments
    edits = [call.insert(call.arguments.index("-args"), *options) if is_last else call.append(*options)]
    return [*edits, *_packages(job, folders), *(call.without("-failfast") if job.thorough else [])]


def _packages(job: Job, folders: set[str]) -> list[Edit]:
    """Those folders in place of `./...`, which does not enter another module."""
    call = job.call
    if not call.is_direct or "./..." not in call.arguments or call.has("-C"):
        return []
    here = job.tree.place(call.folder, call.folder)
    others = [
        f"{folder}/"
        for folder in report_files.go_modules(job.tree).values()
        if len(folder) > len(here.strip("."))
    ]
    own = sorted(folder for folder in folders if not f"{folder}/".startswith(tuple(others)))
    paths = [
        "./" + os.path.relpath(job.tree.root / folder, call.folder).replace(os.sep, "/") for folder in own
    ]
    return [call.swap(call.arguments.index("./..."), *paths)] if paths else []


def _read(job: Job, output: str) -> list[ReportedTest]:
    if (tests := reports.read_go(output)) is None:
        raise NoReport
    return [report_files.placed_in_go_package(test, job.tree) or replace(test, path=None) for test in tests]


def _readable(output: str) -> str:
    events = ((line, reports.event_in(line)) for line in output.splitlines(keepends=True))
    lines = (line if event is None else str(event.get("Output", "")) for line, event in events)
    return "".join(line for line in lines if not line.startswith(("=== RUN", "=== PAUSE", "=== CONT")))


def _ended_the_process(failure: ReportedTest) -> bool:
    """A timeout would only be waited out again."""
    ended = failure.message.startswith(("panic: ", "the process ended"))
    return bool(failure.name) and ended and "test timed out" not in failure.message


RUNNER = Runner(
    "Go",
    _recognises,
    ending_in(".go"),
    _prepare,
    _read,
    alters_output=True,
    readable=_readable,
    blocks_others=_ended_the_process,
)
