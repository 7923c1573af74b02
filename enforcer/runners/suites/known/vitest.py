"""Vitest, through a reporter of ours."""

from enforcer.core.calls import Call, Edit
from enforcer.runners.suites import model
from enforcer.runners.suites.known import javascript
from enforcer.runners.suites.model import Job, Runner

_FLAGS = ("run", "watch", "dev", "--run", "--globals", "--coverage", "--silent", "--passWithNoTests")


def _recognises(call: Call) -> bool:
    return call.program == "vitest" and not {"bench", "list", "init", "typecheck"} & set(call.arguments[:1])


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    # Newer Vites load no file from outside the project. One in a folder of this name is left to Node.
    probe = model.install(job, "for_vitest.mjs")
    (folder := probe.with_name("node_modules")).mkdir(exist_ok=True)
    options = [f"--reporter={probe.rename(folder / probe.name)}"]
    # Vitest refuses most options when they are given twice.
    wanted = ["--reporter=default", "--run", *(["--bail=0"] if job.thorough else [])]
    options += [option for option in wanted if not call.has(option.partition("=")[0])]
    options += javascript.title_filter(job, "--testNamePattern", "-t")
    return [call.add(*options), *([] if call.has("related") else javascript.file_filter(job, _FLAGS))]


RUNNER = Runner(
    "Vitest", _recognises, javascript.importing("vitest"), _prepare, model.read_probe, alters_output=True
)
