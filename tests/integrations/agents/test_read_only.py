"""Codex's sandbox mounts `.git` read-only. Whatever an agent is told to run must work there."""

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.core.scratch import writable_state_folder
from tests.support import shop
from tests.support.repo import feature, picture
from tests.support.tools import require_namespace

LIST = "feature_list.json"
SANDBOX = """
set -ex
mount --bind .git .git && mount -o remount,bind,ro .git
if touch .git/probe; then exit 9; fi
"""
SCRIPT = f"""
enforcer next
enforcer verify a
enforcer attach b shot.png
enforcer ask c --reason 'It cannot be met'
sed -i 's/Feature c works/Anything/' {LIST}
enforcer check --fix
enforcer verify b -- grep b app.txt
enforcer check --replay
enforcer verify c -- grep c app.txt
enforcer status
enforcer done
"""


def in_a_sandbox(repo, script, temporary):
    result = repo.run(*require_namespace("m"), "sh", "-c", SANDBOX + script, env={"TMPDIR": str(temporary)})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_what_an_agent_must_run_writes_nothing_to_git(repo, tmp_path):
    repo.commit({LIST: [feature("a", verify={"run": "grep a app.txt"}), feature("b"), feature("c")]})
    repo.write({"app.txt": "a b c\n", "shot.png": picture()})
    in_a_sandbox(repo, SCRIPT, tmp_path)
    assert "Feature c works" in repo.read(LIST)
    (backup,) = tmp_path.glob(f"enforcer-*/backups/*/{LIST}")
    assert "Anything" in backup.read_text()


def test_nor_does_a_run_of_the_suite(repo, tmp_path):
    shop.start(repo)
    repo.write({"shop.py": shop.SHOP, shop.TESTS: shop.module(shop.TOTAL, shop.COUPON)})
    assert "all 2/2 verified" in in_a_sandbox(
        repo, "enforcer verify --suite; enforcer done --rerun", tmp_path
    )


def test_the_spare_folder_is_not_one_that_somebody_put_there(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    unwritable = tmp_path / "file"
    unwritable.touch()
    spare = writable_state_folder(unwritable)
    assert spare.parent == tmp_path and not spare.stat().st_mode & 0o077
    spare.rmdir()
    spare.symlink_to(tmp_path)
    with pytest.raises(EnforcerError, match="Cannot write"):
        writable_state_folder(unwritable)
