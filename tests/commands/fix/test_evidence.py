"""`--fix` brings lost evidence back, and never a pass that a real run has taken away."""

import json
import os

import pytest

from tests.commands.fix.test_fix import fix
from tests.evidence.test_attached import FAILING_LOG, blank
from tests.evidence.test_locks import LIST, RECEIPT, verify
from tests.support.repo import PASSING_LOG, feature, picture

OUTPUT = RECEIPT.replace("receipt.json", "output.txt")


@pytest.fixture
def proven(repo):
    repo.commit({LIST: [feature(name) for name in "abc"], "app.py": ""})
    repo.branch()
    repo.write(
        {
            LIST: [feature("a"), feature("b", passes=True), feature("c", passes=True)],
            "evidence/b.png": picture(),
            "evidence/c.txt": PASSING_LOG,
        }
    )
    verify(repo, command="test -f app.py")
    repo.commit()
    return repo


@pytest.mark.parametrize(
    "damage",
    [
        {OUTPUT: None},
        {OUTPUT: "edited"},
        {RECEIPT: "{"},
        {RECEIPT: None, OUTPUT: None},
        {"evidence/b.png": blank(), "evidence/c.txt": None},
    ],
)
@pytest.mark.parametrize("when", ["staged", "merged", "buried"])
def test_lost_evidence_comes_back(proven, damage, when):
    good = proven.git("rev-parse", "HEAD")
    if when == "merged":
        proven.git("branch", "-f", "main")
    proven.stage(damage)
    if when == "buried":
        proven.commit()
        proven.commit()
    fix(proven, staged=when == "staged")
    proven.stage()
    assert proven.git("diff", "--cached", good) == ""
    assert proven.check(staged=True).ok


def test_a_swapped_command_comes_back(proven):
    receipt = proven.read(RECEIPT)
    proven.write({RECEIPT: json.loads(receipt) | {"verification": {"run": "true"}}})
    fix(proven)
    assert proven.read(RECEIPT) == receipt


def test_a_failed_run_is_never_covered_with_an_older_pass(proven):
    claims = proven.read(LIST)
    proven.write({"app.py": None})
    verify(proven)
    proven.write({LIST: claims, "evidence/c.txt": FAILING_LOG})
    fix(proven)
    assert [entry["passes"] for entry in json.loads(proven.read(LIST))] == [False, True, False]
    assert proven.read("evidence/c.txt") == FAILING_LOG


def test_a_pass_that_awaits_its_replay_is_left_alone(repo):
    repo.commit({LIST: [feature("a")], "enforcer.toml": '[evidence]\nlevel = "replayed"'})
    verify(repo, command="python -c pass")
    assert fix(repo) == []


@pytest.mark.parametrize("content", [None, "true\n"])
def test_a_restored_test_can_still_be_run(repo, content):
    repo.write({LIST: [feature("a", verify="./test.sh")], "test.sh": "exit 0\n"})
    (repo.root / "test.sh").chmod(0o755)
    repo.commit()
    repo.stage({"test.sh": content})
    fix(repo, staged=True)
    assert repo.git("status", "--short") == "" and os.access(repo.root / "test.sh", os.X_OK)


def test_a_claim_under_an_unusual_name_is_restored(repo):
    repo.commit({LIST: [{"id": "a", "behavior": "Shows x and y", "passes": False}]})
    repo.write({LIST: repo.read(LIST).replace(" and y", "")})
    fix(repo)
    assert repo.git("status", "--short") == ""
