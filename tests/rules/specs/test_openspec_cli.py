"""The real OpenSpec CLI, under the installed git hooks."""

import os
import subprocess

import pytest

from tests.support.github.openapi import TOOLS
from tests.support.specs import CHANGE_TASKS, LOCKOUT, MAIL, STANDING, delta, ticked
from tests.support.tools import require_tool, unavailable

pytestmark = pytest.mark.slow

PROGRAM = TOOLS / "openspec" / "node_modules" / ".bin" / "openspec"
TEST = """\
import unittest
import lock

class Lock(unittest.TestCase):
    def test_it(self):
        self.assertEqual(lock.{name}, {value})
"""


@pytest.fixture
def openspec(repo, tmp_path):
    """It reports its use by default, so it gets no network, no settings and an order not to."""
    require_tool(str(PROGRAM), "run .ci/spec-tools")
    isolate = [
        require_tool("unshare", "sudo apt-get install util-linux"),
        "-n" if os.geteuid() == 0 else "-rn",
    ]
    if subprocess.run([*isolate, "true"], capture_output=True).returncode:
        unavailable("this machine gives no network namespace, and OpenSpec must not run outside one")
    quiet = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "OPENSPEC_NO_UPDATE_CHECK": "1"}
    environment = quiet | {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}

    def run(*arguments):
        result = subprocess.run(
            [*isolate, PROGRAM, *arguments],
            cwd=repo.root,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, result.stdout + result.stderr

    return run


def commit(repo, files=None):
    """What the hook said."""
    repo.stage(files)
    result = repo.run("git", "commit", "-q", "-m", "Change")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def alarms(output):
    return [
        line.split()[2].rstrip(":")
        for line in output.splitlines()
        if ": warning " in line or ": error " in line
    ]


def test_a_change_is_proposed_built_and_archived_with_no_false_alarm(repo, openspec):
    openspec("init", "--tools", "none")
    assert repo.enforcer("init", "--no-workflow").returncode == 0
    commit(repo, {".gitignore": "__pycache__/\n"})
    repo.branch()

    def play(name, written, proofs):
        folder = f"openspec/changes/{name}/"
        openspec("new", "change", name)
        repo.write({f"{folder}specs/auth/spec.md": written, f"{folder}tasks.md": CHANGE_TASKS})
        openspec("validate", name)
        said = commit(repo)
        repo.write({f"{folder}tasks.md": ticked(CHANGE_TASKS)})
        assert repo.enforcer("done").returncode == 1
        for requirement, (setting, value) in proofs.items():
            with (repo.root / "lock.py").open("a") as file:
                file.write(f"{setting} = {value}\n")
            repo.write({f"test_{setting}.py": TEST.format(name=setting, value=value)})
            proof = repo.enforcer(
                "verify", requirement, "--", "python", "-m", "unittest", f"test_{setting}.py"
            )
            assert proof.returncode == 0, proof.stdout + proof.stderr
        assert repo.enforcer("done").returncode == 0
        said += commit(repo)
        openspec("archive", name, "--yes")
        return alarms(said + commit(repo))

    proofs = {"Lockout": ("misses", 3), "Warning mail": ("seconds", 60)}
    assert play("add-lockout", delta("ADDED", LOCKOUT, MAIL), proofs) == []
    assert repo.check(base="main").ok
    repo.git("branch", "-f", "main")
    written = delta("MODIFIED", LOCKOUT.replace("3 misses", "5 misses"))
    assert play("allow-more", written, {"Lockout": ("allowed", 5)}) == ["criterion-superseded"]
    assert repo.check(base="main").ok

    repo.stage({STANDING: repo.read(STANDING).replace("60 seconds", "600 seconds")})
    refused = repo.run("git", "commit", "-m", "Soften")
    assert refused.returncode == 1 and "No delta says so" in refused.stdout + refused.stderr
