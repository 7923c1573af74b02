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
    kept = Repo(tmp_path / "kept")
    assert len(kept.git("log", "--oneline").splitlines()) == 2
    assert kept.check(base="HEAD^").contracts[0].proven == 1
    assert outside.enforcer("demo", "--keep", "kept").returncode == 2
