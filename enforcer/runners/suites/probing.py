"""Putting a probe in place, and reading what it wrote."""

import json
import os
import shutil
from pathlib import Path
from typing import get_args

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import dig, items, json_of
from enforcer.artifacts.results.model import ReportedTest, Status
from enforcer.runners.suites.model import Job


def install(job: Job, probe: str) -> Path:
    wanted = [[os.path.realpath(job.tree.root / test.path), *test.name] for test in job.only]
    job.report.with_suffix(".plan").write_text(json.dumps(wanted))
    source = Path(__file__).with_name("probes") / probe
    return shutil.copyfile(source, job.report.with_suffix(source.suffix))


def install_module(job: Job, probe: str) -> str:
    """The name under which the project's Python can import it."""
    module = install(job, probe)
    # Under a name that is no file's, the probe stays out of the project's coverage.
    module.write_text(f"exec(compile({module.read_bytes()!r}, '<enforcer>', 'exec'))\n")
    job.env["PYTHONPATH"] = os.pathsep.join(filter(None, (job.env.get("PYTHONPATH"), str(module.parent))))
    return module.stem


def read(job: Job, output: str) -> list[ReportedTest]:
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
    return tests
