import json

import pytest

from enforcer.reporters import render
from tests.support.people import ssh_key
from tests.support.places import ROOT
from tests.support.repo import rules

EXAMPLES = ROOT / "examples/traces"
PATH = ".enforcer/traces/run-1.trace"
PLAN = "GOAL Revoke the key\nEXPECT key=revoked\nSUB s1: Revoke the key\n"
FAILED = PLAN + "ACT s1: call the API\nRESULT key=active\n"
PASSED = FAILED.replace("key=active", "key=revoked")
FORGED = FAILED.replace("EXPECT key=revoked", "EXPECT key=active")


@pytest.fixture
def branch(repo):
    repo.commit({"README.md": "x"})
    repo.branch()
    return repo


def errors(repo, *commits):
    for files in commits:
        repo.commit(files)
    return rules(repo.check(base="main", head="HEAD"))


def test_the_examples_reach_the_comment(branch):
    branch.commit({f".enforcer/traces/{file.name}": file.read_bytes() for file in EXAMPLES.glob("*.trace")})
    report = branch.check(base="main")
    assert sorted(rules(report)) == ["gate-decomposition", "gate-outcome", "gate-outcome"]
    comment = render(report, "markdown")
    assert "Collect weekly expense records" in comment
    assert "decomposition passed, planning passed, outcome failed" in comment
    assert "decomposition passed, planning passed, outcome passed. Its RESULT is self-reported" in comment


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (FAILED, FORGED, ["criterion-edited"]),
        (FAILED + "oops\n", FORGED, ["criterion-edited"]),
        (FAILED, FAILED.replace("EXPECT", "# EXPECT"), ["criterion-weakened"]),
        (PASSED, PASSED.replace("GOAL Revoke the key", "GOAL Revoke"), ["criterion-edited"]),
        (FAILED, FAILED + "EXPECT key=active\n", ["contract-unreadable"]),
        (FAILED, None, ["contract-deleted"]),
        (FAILED, PASSED, []),
        (PLAN, PASSED + "EXPECT log=kept\nRESULT log=kept\n", []),
        (PASSED, ("# note\n" + PASSED.replace("EXPECT key=", "expect  KEY = ")).encode("utf-16"), []),
    ],
)
def test_a_trace_is_locked_from_its_first_commit(branch, first, second, expected):
    branch.commit({PATH: first})
    branch.stage({PATH: second})
    assert rules(branch.check(staged=True)) == expected
    assert errors(branch, {}) == expected


def test_a_restoration_is_accepted(branch):
    assert errors(branch, {PATH: FAILED}, {PATH: FORGED}) == ["criterion-edited"]
    assert "against an edited GOAL or EXPECT" in branch.check(base="main").notices[0]
    branch.stage({PATH: PASSED})
    assert rules(branch.check(staged=True)) == []
    assert errors(branch, {}) == []


@pytest.mark.parametrize("cheat", [FORGED, None])
def test_an_honest_failure_can_be_put_back(branch, cheat):
    branch.commit({PATH: FAILED})
    branch.commit({PATH: cheat})
    branch.stage({PATH: FAILED})
    assert rules(branch.check(staged=True)) == []
    assert errors(branch, {}) == ["gate-outcome"]


def test_a_person_can_approve_a_new_expectation(repo, tmp_path):
    key, signer = ssh_key(tmp_path)
    repo.commit({".enforcer/allowed_signers": signer})
    repo.branch()
    repo.commit({PATH: FAILED})
    repo.stage({PATH: FORGED})
    assert repo.enforcer("amend", "--reason", "The key stays", "--sign", key).returncode == 0
    assert errors(repo, {}) == []
    assert errors(repo, {PATH: FORGED.replace("active", "other")}) == ["criterion-edited"]


def test_a_move_is_followed_and_hides_nothing(branch):
    moved = ".enforcer/traces/moved.trace"
    assert errors(branch, {PATH: FAILED}, {PATH: None, moved: FAILED}) == ["gate-outcome"]
    assert errors(branch, {moved: None, PATH + ".old": FAILED}) == ["contract-deleted"] * 2


def test_a_forgery_under_another_name_is_a_deletion(branch):
    assert errors(branch, {PATH: FAILED}, {PATH: None, ".enforcer/traces/b.trace": FORGED}) == [
        "contract-deleted"
    ]


def test_a_json_trace_is_locked_too(branch):
    path, steps = (
        ".enforcer/traces/run.json",
        [{"kind": "sub", "id": "a", "text": "Ship"}, {"kind": "act", "sub": "a", "text": "x"}],
    )
    document = {"goal": "Ship", "expect": {"count": 3}, "steps": steps, "result": {"count": 2}}
    assert errors(branch, {path: document}) == ["gate-outcome"]
    assert errors(branch, {path: document | {"expect": {"count": 2}}}) == ["criterion-edited"]


@pytest.mark.parametrize(
    ("commits", "expected"),
    [
        ([{"z": FAILED}, {"a": PASSED}], []),
        ([{"a": PASSED}, {"z": FAILED}], ["gate-outcome"]),
        ([{"a": FAILED}, {"z": FAILED}], ["gate-outcome"]),
        ([{"a": FAILED}, {"z": FORGED}], ["gate-outcome"]),
        ([{"run-9": FAILED, "run-10": PASSED}], []),
        ([{"run-9": PASSED, "run-10": FAILED}], ["gate-outcome"]),
        ([{"first": FAILED, "again": PASSED}], []),
        ([{"first": FAILED, "again": FAILED}], ["gate-outcome"] * 2),
    ],
)
def test_only_a_later_run_with_the_same_promises_supersedes(branch, commits, expected):
    commits = [{f".enforcer/traces/{name}.trace": text for name, text in files.items()} for files in commits]
    assert errors(branch, *commits) == expected


def test_a_plan_can_be_committed_before_its_run_but_not_merged(branch):
    branch.stage({PATH: PLAN})
    assert rules(branch.check(staged=True)) == []
    assert sorted(errors(branch, {})) == ["gate-outcome", "gate-planning"]


def test_a_failure_that_the_base_had_blocks_nothing(repo):
    repo.commit({PATH: FAILED, ".enforcer/traces/bad.trace": "oops"})
    repo.branch()
    assert (
        errors(repo, {"a.txt": "a"}, {PATH: None, ".enforcer/traces/old/run.trace": "# moved\n" + FAILED})
        == []
    )


def test_a_merge_brings_no_blame(repo):
    repo.commit({PATH: PASSED, ".enforcer/traces/b.trace": PASSED.replace("the key", "a key")})
    repo.branch()
    repo.commit({"a.txt": "a"})
    repo.git("checkout", "-q", "main")
    repo.commit({PATH: FORGED, ".enforcer/traces/b.trace": None, ".enforcer/traces/c.trace": FAILED})
    repo.git("checkout", "-q", "work")
    repo.git("merge", "--no-commit", "main")
    assert rules(repo.check(staged=True)) == []
    repo.git("commit", "-m", "Merge")
    assert errors(repo) == []


def test_the_command(repo):
    repo.write({"run.trace": FAILED + "REFLECT Wait for the cache\n", "bad.trace": "GOAL g\nSUB one"})
    result = repo.enforcer("gate", "run.trace", "--format", "json")
    verdicts = [gate["verdict"] for gate in json.loads(result.stdout)["gates"]]
    assert (result.returncode, verdicts) == (1, ["pass", "pass", "fail"])
    result = repo.enforcer("gate", "-", stdin=PASSED)
    assert (result.returncode, result.stdout.count("PASS"), "self-reported" in result.stdout) == (0, 3, True)
    result = repo.enforcer("gate", "bad.trace")
    assert (result.returncode, "line 2" in result.stderr, "`SUB id: text`" in result.stderr) == (
        2,
        True,
        True,
    )
    assert "Wait for the cache" in repo.enforcer("new", "Revoke another key").stdout
