"""The test runners that Enforcer knows: one file and one record each."""

from enforcer.core.calls import Call
from enforcer.runners.suites.known import bun, cargo, go, jest, node, playwright, pytest, unittest, vitest
from enforcer.runners.suites.model import Runner

RUNNERS = (
    pytest.RUNNER,
    unittest.RUNNER,
    vitest.RUNNER,
    jest.RUNNER,
    node.RUNNER,
    bun.RUNNER,
    playwright.RUNNER,
    go.RUNNER,
    cargo.RUNNER,
)


def runner_of(call: Call) -> Runner | None:
    if not call.takes_arguments or call.has("--help", "-h", "--version"):
        return None
    return next((runner for runner in RUNNERS if runner.recognises(call)), None)
