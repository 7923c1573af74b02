"""These tests start the real agents."""

import shutil

import pytest

from tests.support.real_agents.programs import INSTALLED, PROGRAMS
from tests.support.repo import Repo
from tests.support.tools import require_tool, unavailable


def entry(name):
    steps = [f"Verify that {name} answers within 200 ms"]
    check = {"run": f"grep ready {name}.txt"}
    return {
        "id": name,
        "description": f"The {name} page works",
        "steps": steps,
        "verify": check,
        "passes": False,
    }


@pytest.fixture
def set_up(repo, tmp_path):
    """Gives a real agent in a project that has a remote, and the hooks of the agent `hooks`."""
    if not (INSTALLED / "installed").exists():
        unavailable("the agents are not installed: run .ci/agent-tools")
    require_tool("ip", "sudo apt-get install iproute2")

    def make(name, hooks=None, trusted=True):
        repo.commit({"feature_list.json": [entry("login"), entry("search")], "src/app.txt": "An app\n"})
        assert repo.enforcer("init", "--no-workflow", "--agent", hooks or name).returncode == 0
        repo.commit()
        remote = Repo.create(tmp_path / "remote", "--bare")
        repo.git("remote", "add", "origin", remote.root)
        repo.git("push", "--quiet", "--no-verify", "--set-upstream", "origin", "main")
        program = PROGRAMS[name](tmp_path / "home", repo.root)
        if trusted:
            program.trust()
        return program

    yield make
    # Copilot unpacks over 200 MB into each home, and pytest keeps its last runs.
    shutil.rmtree(tmp_path / "home" / ".cache", ignore_errors=True)
