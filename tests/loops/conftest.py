import pytest

from enforcer.loops.loop_run import run_loops
from tests.support.agents import drive


@pytest.fixture
def run(repo):
    """Runs a.loop."""
    return lambda agent, **options: drive(
        repo, lambda setup: run_loops(setup, repo.root / "a.loop"), agent, **options
    )


@pytest.fixture
def loop(repo):
    """Commits a.loop: a loop that is done once there is a file named `done`."""

    def write(*lines, above="", check='done when "test -f done" passes'):
        text = "\n  ".join([f'{above}loop "a":', "goal: the report is written", check, *lines]) + "\n"
        repo.commit({"a.loop": text})
        return text

    return write
