"""What `kill -9` leaves behind."""

import os
import subprocess
import sys

from enforcer.core.files import write_together
from enforcer.core.scratch import scratch_folder
from tests.support.repo import PASSING_LOG, feature
from tests.support.verifying import LIST, has_ended, pid_in, wait_until


def test_a_killed_replay_takes_its_check_along_and_the_next_run_clears_its_copy(repo, tmp_path):
    temporary, pid = tmp_path / "tmp", tmp_path / "pid"
    temporary.mkdir()
    check = f"test -f {pid} || {{ sleep 600 & echo $! > {pid}; wait; }}"
    repo.commit({LIST: [feature("a", verify={"run": check})]})
    repo.write({LIST: [feature("a", verify={"run": check}, passes=True)], "evidence/a.txt": PASSING_LOG})
    with subprocess.Popen(
        ["enforcer", "check", "--replay"], cwd=repo.root, env=os.environ | {"TMPDIR": str(temporary)}
    ) as enforcer:
        sleeper = pid_in(pid)
        enforcer.kill()
    wait_until(lambda: has_ended(sleeper))
    assert list(temporary.iterdir())
    repo.enforcer("check", "--replay", env={"TMPDIR": str(temporary)})
    assert not list(temporary.iterdir())


def test_a_killed_write_leaves_nothing_that_git_sees_and_the_next_clears_it(repo):
    repo.commit({"a.txt": "old"})
    code = (
        "import os, pathlib; from enforcer.core.files import write_together\n"
        "os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
        "write_together(pathlib.Path(), {'a.txt': b'new'})"
    )
    assert repo.run(sys.executable, "-c", code).returncode == -9
    assert (repo.read("a.txt"), repo.git("status", "--porcelain")) == ("old", "")
    assert repo.git("status", "--porcelain", "--ignored")
    write_together(repo.root, {"b.txt": b"new"})
    assert repo.git("status", "--porcelain", "--ignored") == "?? b.txt"


def test_a_folder_in_use_is_left_alone(tmp_path):
    with scratch_folder(tmp_path) as first:
        with scratch_folder(tmp_path):
            pass
        assert first.is_dir()
    assert not list(tmp_path.iterdir())


def test_a_users_folder_of_such_a_name_is_left_alone(tmp_path):
    (theirs := tmp_path / "enforcer-scratch-projects").mkdir()
    (theirs / ".gitignore").write_text("build/\n")
    with scratch_folder(tmp_path):
        assert theirs.is_dir()
