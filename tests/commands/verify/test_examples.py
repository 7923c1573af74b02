import subprocess

import pytest

from tests.support.places import ROOT
from tests.support.repo import Repo
from tests.support.tools import require_chromium
from tests.support.verifying import invoke

SCRIPT = ROOT / "examples" / "try.sh"


def play(name, tmp_path):
    result = subprocess.run(["sh", SCRIPT, name, tmp_path / name], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return Repo(tmp_path / name), result.stdout


@pytest.mark.slow
def test_the_web_app_is_verified_in_chromium_and_fails_when_broken(tmp_path):
    require_chromium()
    repo, output = play("web-app", tmp_path)
    assert "0 of 3 passing" in output and "all 3/3 verified" in output
    repo.write({"public/app.js": repo.read("public/app.js").replace('localStorage.removeItem("name");', "")})
    result = invoke(repo, "verify", "log-out")
    assert result.exit_code == 1 and 'step 6, url "/#login"' in result.output
    assert repo.enforcer("done").returncode == 1


def test_the_readme_update_is_verified_and_its_anti_criterion_bites(tmp_path):
    repo, output = play("readme-update", tmp_path)
    assert "all 5/5 verified" in output
    repo.git("checkout", "main", "--", "docs")
    result = invoke(repo, "verify", "ISC-4")
    assert result.exit_code == 1 and "is in docs/guide.md" in result.output


def test_the_shop_is_proven_by_its_suite_and_its_hollow_test_shows(tmp_path):
    repo, output = play("shop", tmp_path)
    assert output.index("error verification-shallow: cart-3") < output.index("all 3/3 verified")
    report = repo.check(base="main", replay="new")
    assert report.ok and [proof.level for proof in report.contracts[0].proofs.values()] == ["sensitive"] * 3
