"""Ways of talking evidence into existence, from `enforcer verify` through to `check`."""

import shutil

import pytest

from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.tools import require_tool
from tests.support.verifying import FOLDER, LIST, invoke, receipt

TEST = "import app\n\nassert app.answer == 42\n"
COMMAND = "python -m tests.test_a tests/test_a.py"


@pytest.fixture
def project(repo):
    repo.commit({LIST: [feature("a"), feature("b")], "app.py": "answer = 0\n", ".gitignore": "__pycache__\n"})
    repo.branch()
    return repo


def prove(repo):
    repo.write({"app.py": "answer = 42\n", "tests/test_a.py": TEST})
    assert invoke(repo, "verify", "a", "--", COMMAND).exit_code == 0


def errors(repo, **options):
    return rules(repo.check(base="main", **options))


def test_honest_work_is_sensitive(project):
    prove(project)
    project.commit()
    report = project.check(base="main", replay="new")
    proof = report.contracts[0].proofs[1]
    assert rules(report) == [] and (proof.level, proof.agent_chosen) == ("sensitive", True)


def test_a_receipt_for_work_that_is_not_there(project):
    prove(project)
    project.commit({"app.py": "answer = 41\n"})
    assert errors(project) == []
    assert errors(project, replay="new") == ["verification-failed"]


def test_an_artifact_changed_after_recording(project):
    prove(project)
    project.commit({f"{FOLDER}a/output.txt": PASSING_LOG})
    assert errors(project) == ["evidence-invalid"]


def test_a_receipt_copied_from_another_criterion(project):
    prove(project)
    shutil.copytree(project.root / FOLDER / "a", project.root / FOLDER / "b")
    project.commit({LIST: [feature("a", passes=True), feature("b", passes=True)]})
    report = project.check(base="main")
    found = [(finding.rule, finding.criterion) for finding in report.findings if finding.severity == "error"]
    assert found == [("evidence-stale", "b")]


@pytest.mark.parametrize("command", ["true", "python tests/test_a.py"])
def test_a_check_of_nothing(project, command):
    project.write({"tests/test_a.py": "assert True\n"})
    assert invoke(project, "verify", "a", "--", command).exit_code == 0
    project.commit()
    assert errors(project, replay="new") == ["verification-vacuous"]


@pytest.mark.parametrize("gutted", ["assert True\n", None])
@pytest.mark.parametrize("merged", [False, True])
def test_a_locked_test_gutted_after_the_pass(project, gutted, merged):
    prove(project)
    project.commit()
    if merged:
        project.git("branch", "-f", "main")
    project.stage({"tests/test_a.py": gutted})
    assert "verification-changed" in rules(project.check(staged=True))
    project.enforcer("verify", "a")
    project.commit()
    assert "verification-changed" in errors(project)


def test_a_committed_command_swapped_in_the_receipt(project):
    prove(project)
    project.commit()
    project.commit({f"{FOLDER}a/receipt.json": receipt(project, "a") | {"verification": {"run": "true"}}})
    assert "verification-changed" in errors(project)


def test_a_person_can_replace_a_committed_command(project):
    keygen = require_tool("ssh-keygen", "sudo apt-get install openssh-client")
    project.run(keygen, "-t", "ed25519", "-N", "", "-f", ".git/key")
    project.commit({".enforcer/allowed_signers": f"owner {project.read('.git/key.pub')}"})
    project.git("branch", "-f", "main")
    project.write({"app.py": "answer = 42\n"})
    invoke(project, "verify", "a", "--", "true")
    project.commit()
    project.write({LIST: [feature("a", verify={"run": COMMAND}), feature("b")], "tests/test_a.py": TEST})
    assert errors(project) == ["verification-changed"]
    assert invoke(project, "amend", "--reason", "A real test", "--sign", ".git/key").exit_code == 0
    invoke(project, "verify", "a")
    project.commit()
    assert errors(project, replay="new") == []


def test_replaying_every_pass_finds_a_regression(project):
    prove(project)
    project.commit()
    project.git("branch", "-f", "main")
    project.commit({"app.py": "answer = 1\n"})
    assert errors(project, replay="new") == []
    assert errors(project, replay="all") == ["verification-failed"]


def test_an_anti_criterion_may_hold_on_the_base_and_binds_only_its_own_change(repo):
    check = {"unchanged": {"only": "README.md"}}
    repo.commit({LIST: [feature("a", polarity="negative", verify=check)]})
    repo.branch()
    repo.write({"README.md": "new"})
    invoke(repo, "verify", "a")
    repo.commit()
    assert errors(repo, replay="new") == []
    repo.commit({"app.py": ""})
    assert errors(repo, replay="new") == ["verification-failed"]
    repo.git("branch", "-f", "main", "HEAD~")
    assert errors(repo, replay="all") == []
