"""`python -m unittest`, through a module of ours that stands in for it."""

from enforcer.core.calls import Call, Edit
from enforcer.runners.suites import model
from enforcer.runners.suites.model import Job, Runner, ending_in


def _recognises(call: Call) -> bool:
    return call.program == "unittest" and call.is_direct


def _prepare(job: Job) -> list[Edit]:
    edits = [job.call.swap(-1, model.install_module(job, "for_unittest.py"))]
    return edits + job.call.without("-f", "--failfast") if job.thorough else edits


RUNNER = Runner("unittest", _recognises, ending_in(".py"), _prepare, model.read_probe)
