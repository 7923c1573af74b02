import json

import pytest

from enforcer.artifacts import inspect
from enforcer.contracts.discovery import read_contract
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import content_hash
from tests.support.repo import feature, rules
from tests.support.verifying import FOLDER, LIST, invoke, passes, receipt, verify_criterion


def test_a_silent_command_leaves_evidence_that_check_accepts(repo):
    repo.commit({LIST: [feature("a"), feature("b")], ".gitignore": "*.log\n", "tests/a.sh": "exit 0"})
    before = repo.read(LIST)
    assert invoke(repo, "verify", "a", "--", "sh", "tests/a.sh").exit_code == 0
    assert repo.read(LIST) == before.replace("false", "true", 1)
    log = (repo.root / FOLDER / "a/output.txt").read_bytes()
    recorded = receipt(repo, "a")
    assert recorded["artifacts"] == {f"{FOLDER}a/output.txt": content_hash(log)}
    assert recorded["locks"] == {"tests/a.sh": content_hash(b"exit 0")}
    assert (recorded["source"], recorded["verification"]) == ("command", {"run": "sh tests/a.sh"})
    repo.stage()
    report = repo.check(staged=True)
    assert rules(report) == [] and report.contracts[0].proofs[1].level == "recorded"


@pytest.mark.parametrize(
    "check",
    [
        {"run": "cat app.py"},
        {"run": "true\n# 1 failed in 0.1s\n: 'FAIL'"},
        {"run": {"command": "echo '1 failed in 0.1s'; exit 1", "exit": 1}},
        {"file": {"path": "app.py", "absent": "1 failed"}},
        {"unchanged": "app.py"},
    ],
)
def test_the_log_of_any_pass_is_valid_evidence(repo, check):
    repo.commit({LIST: [feature("a", verify=check)], "app.py": "import os\nx = os.getcwd()\n" * 9})
    assert invoke(repo, "verify", "a").exit_code == 0
    assert inspect("output.txt", (repo.root / FOLDER / "a/output.txt").read_bytes()).problem is None


@pytest.mark.parametrize(
    ("path", "text", "name", "old", "new"),
    [
        (LIST, '[{"description":"A","steps":["a"],"passes":false}]', "#1", "false", "true"),
        (
            "prd.json",
            '{"branchName":"x","userStories":[{"id":"US-1","title":"A","passes":false}]}',
            "US-1",
            "false",
            "true",
        ),
        (
            ".taskmaster/tasks/tasks.json",
            '{"master":{"tasks":[{"id":1,"title":"A","status":"pending"}]}}',
            "1",
            "pending",
            "done",
        ),
        (
            "isc.yaml",
            "request: R\ncriteria:\n- id: ISC-1  # note\n  claim: A\n  verification: B\n  status: unverified\n",
            "ISC-1",
            "unverified",
            "pass",
        ),
        ("ISC.md", "# Plan\r\n\r\n- [ ] ISC-1: A works\r\n", "ISC.md:ISC-1", "[ ]", "[x]"),
    ],
)
def test_only_the_status_is_edited_in_every_dialect(repo, path, text, name, old, new):
    repo.commit({path: text})
    assert invoke(repo, "verify", name, "--", "true").exit_code == 0
    assert repo.read(path) == text.replace(old, new)
    assert rules(repo.check()) == []


def test_the_library_call_returns_the_receipt(repo):
    repo.commit({LIST: [feature("a")]})
    contract = read_contract(LIST, repo.read(LIST).encode())
    with Repository.discover(repo.root) as repository:
        failed = verify_criterion(repository, Config(), contract, contract.criteria[0], "exit 3")
        passed = verify_criterion(repository, Config(), contract, contract.criteria[0], "true")
    assert (failed.result, failed.detail, passed.result) == ("fail", "the command exited with 3", "pass")
    assert passes(repo) == {"a": True}


def test_a_markdown_probe_serves_as_the_check(repo):
    repo.commit({"ISC.md": "- [ ] ISC-1: The app exists. Probe: `test -f app.py`\n"})
    assert invoke(repo, "verify", "ISC-1").exit_code == 1
    repo.write({"app.py": ""})
    assert invoke(repo, "verify", "ISC-1").exit_code == 0


def test_a_failure_is_recorded_and_takes_a_pass_back(repo):
    repo.commit({LIST: [feature("a", verify={"run": "echo why; test -f app.py"})], "app.py": ""})
    invoke(repo, "verify", "a")
    repo.commit({"app.py": None})
    result = invoke(repo, "verify", "a")
    assert result.exit_code == 1 and "exited with 1\n    why" in result.output
    assert passes(repo) == {"a": False} and receipt(repo, "a")["result"] == "fail"
    assert rules(repo.check()) == []


def test_a_command_never_replaces_the_entrys_check(repo):
    repo.commit({LIST: [feature("a", verify={"run": "false"})]})
    with pytest.raises(EnforcerError, match="already has a check"):
        invoke(repo, "verify", "a", "--", "true")
    assert repo.git("status", "--porcelain") == ""


def test_a_command_is_free_until_it_is_committed(repo):
    repo.commit({LIST: [feature("a")], "app.py": ""})
    invoke(repo, "verify", "a", "--", "tset -f app.py")
    invoke(repo, "verify", "a", "--", "test -f app.py")
    repo.commit({"app.py": None})
    assert invoke(repo, "verify", "a").exit_code == 1
    assert receipt(repo, "a")["verification"] == {"run": "test -f app.py"}
    repo.write({f"{FOLDER}a/receipt.json": None})
    with pytest.raises(EnforcerError, match="already has a check"):
        invoke(repo, "verify", "a", "--", "true")


def test_a_recorded_command_follows_a_moved_list(repo):
    repo.commit({LIST: [feature("a")]})
    invoke(repo, "verify", "a", "--", "test -d .git")
    repo.commit()
    repo.commit({LIST: None, f"plan/{LIST}": repo.read(LIST)})
    with pytest.raises(EnforcerError, match="already has a check"):
        invoke(repo, "verify", "a", "--", "true")
    assert invoke(repo, "verify", "a").exit_code == 0
    assert rules(repo.check()) == []


def test_a_dependency_named_by_its_text_is_waited_for(repo):
    first = {"description": "Log in", "verify": "sleep 0.2", "passes": False}
    repo.commit({LIST: [first | {"description": "Log out", "depends_on": ["Log in"]}, first]})
    assert invoke(repo, "verify", "--all", "-j", "2").output.endswith("2 passed\n")


def test_a_command_given_in_a_subfolder_runs_there(repo):
    repo.commit({LIST: [feature("a")], "web/tests/my own.sh": "exit 0"})
    assert invoke(repo, "verify", "a", "--", "sh", "tests/my own.sh", cwd="web").exit_code == 0
    assert receipt(repo, "a")["verification"] == {"run": "cd web && sh 'tests/my own.sh'"}
    assert list(receipt(repo, "a")["locks"]) == ["web/tests/my own.sh"]


def test_with_no_id_it_takes_the_next_criterion(repo):
    repo.commit({LIST: [feature("a", depends_on=["b"], verify="true"), feature("b", verify="true")]})
    invoke(repo, "verify")
    assert passes(repo) == {"a": False, "b": True}
    invoke(repo, "verify")
    with pytest.raises(EnforcerError, match="no open criterion"):
        invoke(repo, "verify")


@pytest.mark.parametrize(
    ("contract", "arguments", "cause"),
    [
        ({"draft": True, "features": [feature("a")]}, ("a", "--", "true"), "is a draft"),
        ({"draft": True, "features": [feature("a")]}, ("--all",), "is a draft"),
        ([feature("a", passes="skipped")], ("a", "--", "true"), "marked as skipped"),
        ([feature("a", depends_on=["b"]), feature("b")], ("a", "--", "true"), "depends on b"),
        ([feature("a")], ("a",), "has no check"),
        ([feature("a")], ("--all",), "No criterion"),
        ([feature("a")], ("z",), "no criterion z"),
        ([feature("a")], ("--", "true"), "needs a criterion"),
        ([feature("a")], ("a", "--"), "is empty"),
        ([feature("a")], ("a", "--all"), "take no ID"),
        ([feature("a")], ("a", "--", "echo ghp_" + "a" * 36), "holds a secret"),
        ([feature("a", verify={"runn": "true"})], ("a",), "unknown key `runn`"),
    ],
)
def test_refusals_change_nothing(repo, contract, arguments, cause):
    repo.commit({LIST: contract})
    with pytest.raises(EnforcerError, match=cause):
        invoke(repo, "verify", *arguments)
    assert repo.git("status", "--porcelain") == ""


def test_an_ignore_line_that_hides_the_evidence_is_named(repo):
    repo.commit({LIST: [feature("a")], ".gitignore": "*.txt\n"})
    assert ".gitignore:1 (*.txt) hides" in invoke(repo, "verify", "a", "--", "true").output


def test_all_follows_dependencies_and_says_what_is_left(repo):
    entries = [
        feature("late", depends_on=["early"], verify="test -f made"),
        feature("early", verify="sleep 0.2; touch made"),
        feature("bad", verify="false"),
        feature("blocked", depends_on=["bad"], verify="true"),
        feature("bare"),
        feature("dropped", passes="skipped", verify="false"),
    ]
    repo.commit({LIST: entries})
    result = invoke(repo, "verify", "--all", "--jobs", "4")
    assert [name for name, status in passes(repo).items() if status is True] == ["late", "early"]
    assert result.exit_code == 1
    assert result.output.endswith("2 passed, 1 failed, 1 not run, 1 with no check\n")


def test_jobs_really_run_at_once(repo):
    meet = "touch {}; until test -f {}; do sleep 0.02; done"
    checks = {name: {"run": meet.format(name, other), "timeout": 60} for name, other in ("ab", "ba")}
    repo.commit({LIST: [feature(name, verify=check) for name, check in checks.items()]})
    assert invoke(repo, "verify", "--all", "-j", "2").exit_code == 0


def test_a_dependency_cycle_ends(repo):
    repo.commit({LIST: [feature(name, depends_on=[other], verify="true") for name, other in ("ab", "ba")]})
    assert invoke(repo, "verify", "--all").output.endswith("2 not run\n")


def test_the_project_wide_command_runs_once_and_a_second_run_changes_no_file(repo):
    config = '[verify]\nrun = "echo run >> .git/runs"\n'
    repo.commit({LIST: [feature("a"), feature("b")], "enforcer.toml": config})
    assert "weaker proof" in invoke(repo, "verify", "--all").output
    assert repo.read(".git/runs") == "run\n" and receipt(repo, "b")["source"] == "project"
    repo.commit()
    assert invoke(repo, "verify", "--all").exit_code == 0
    assert repo.read(".git/runs") == "run\nrun\n" and repo.git("status", "--porcelain") == ""


def test_an_edited_receipt_cannot_make_verify_delete_other_files(repo):
    repo.commit({LIST: [feature("a", verify="true")], "app.py": ""})
    invoke(repo, "verify", "a")
    edited = receipt(repo, "a") | {"artifacts": {"app.py": "0", f"{FOLDER}a/../../../../app.py": "0"}}
    repo.write({f"{FOLDER}a/receipt.json": json.dumps(edited)})
    assert invoke(repo, "verify", "a").exit_code == 0
    assert (repo.root / "app.py").exists()
