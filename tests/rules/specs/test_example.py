import subprocess

from tests.support.places import ROOT
from tests.support.repo import Repo, rules


def test_the_spec_kit_example_plays_through_and_its_requirements_are_locked(tmp_path):
    repo = Repo(tmp_path / "project")
    script = ["sh", ROOT / "examples" / "try.sh", "spec-kit", repo.root]
    result = subprocess.run(script, capture_output=True, text=True)
    assert result.returncode == 0 and "all 4/4 verified" in result.stdout, result.stdout + result.stderr
    path = "specs/001-lockout/spec.md"
    repo.write({path: repo.read(path).replace("900 seconds", "900 seconds (deferred to v2)")})
    assert rules(repo.check()) == ["criterion-skipped"]
