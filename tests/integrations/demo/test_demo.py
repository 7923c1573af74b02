import pytest

from tests.support.repo import Repo

pytestmark = pytest.mark.slow


def test_the_demo_refuses_a_cheat_and_accepts_honest_work(tmp_path):
    outside = Repo(tmp_path)
    result = outside.enforcer("demo", "--keep", "kept", env={"GIT_DIR": "elsewhere"})
    assert result.returncode == 0, result.stderr
    assert all(
        rule in result.stdout
        for rule in (
            "criterion-deleted",
            "criterion-weakened",
            "evidence-missing",
            "(sensitive",
            "verification-changed",
        )
    )
    typed, honest = result.stdout.partition("5. An agent")[2].split("6. The agent")
    assert "evidence-insufficient" in typed and "not done: 1/3 proven" in typed
    assert "all 3/3 verified" in honest and result.stdout.count("/3 verified") == 1
    kept = Repo(tmp_path / "kept")
    assert len(kept.git("log", "--oneline").splitlines()) == 3
    assert kept.git("status", "--porcelain") == "" and kept.enforcer("done").returncode == 0
    assert outside.enforcer("demo", "--keep", "kept").returncode == 2
