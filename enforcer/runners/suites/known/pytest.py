"""pytest, through a plugin of ours."""

from enforcer.core.calls import Call, Edit
from enforcer.runners.suites import model
from enforcer.runners.suites.model import Job, Runner, ending_in


def _recognises(call: Call) -> bool:
    return call.program in ("pytest", "py.test", "pytest-3")


def _prepare(job: Job) -> list[Edit]:
    options = ["-p", model.install_module(job, "for_pytest.py")]
    if job.thorough:
        options += ["--continue-on-collection-errors", "--maxfail=0"]
    if job.brief:
        # Every other style, "no" too, parses the test's file again for each failure.
        options += ["--tb=native", "--no-summary"]
    return [job.call.add(*options)]


RUNNER = Runner("pytest", _recognises, ending_in(".py"), _prepare, model.read_probe)
