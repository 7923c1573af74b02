"""Receipts and locked checks, without replay."""

import json

import pytest

from enforcer.check.options import CheckOptions
from enforcer.commands.amend import record
from enforcer.commands.fix.repairs import repair
from enforcer.commands.proposals import pending_changes
from enforcer.contracts.selection import select_criterion
from enforcer.core.config import load_config
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from tests.support.repo import feature, rules
from tests.support.verifying import verify_criterion

LIST = "feature_list.json"
TEST, COMMAND = "tests/test_a.py", "python tests/test_a.py"
RECEIPT = ".enforcer/evidence/feature_list.json/a/receipt.json"


def verify(repo, name="a", command=None):
    with Repository.discover(repo.root) as repository:
        snapshot = working_snapshot(repository)
        config = load_config(snapshot)
        return verify_criterion(repository, config, *select_criterion(snapshot, config, name), command)


@pytest.fixture
def proven(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.branch()
    repo.write({TEST: "assert 1 + 1 == 2\n"})
    verify(repo, command=COMMAND)
    repo.commit()
    return repo


def test_a_recorded_pass_says_who_chose_the_check(proven):
    proof = proven.check().contracts[0].proofs[1]
    assert (proof.level, proof.check, proof.agent_chosen) == ("recorded", COMMAND, True)
    proven.git("branch", "-f", "main")
    assert not proven.check().contracts[0].proofs[1].agent_chosen


@pytest.mark.parametrize("content", ["pass\n", None])
def test_a_locked_test_cannot_be_gutted_and_fix_restores_it(proven, content):
    proven.stage({TEST: content})
    assert rules(proven.check(staged=True)) == ["verification-changed"]
    proven.commit()
    assert rules(proven.check()) == ["verification-changed"]
    with Repository.discover(proven.root) as repository:
        repair(repository, CheckOptions())
    proven.stage()
    assert proven.check().ok and proven.check(staged=True).ok


def test_line_ends_and_other_tests_are_free(proven):
    proven.stage({TEST: "assert 1 + 1 == 2\r\n", "tests/test_b.py": "pass\n"})
    assert proven.check(staged=True).findings == ()


def test_an_amended_lock_needs_a_fresh_run(proven):
    proven.write({TEST: "assert 2 + 2 == 4\n"})
    with Repository.discover(proven.root) as repository:
        record(repository, pending_changes(repository, None, False), "Better", True, None)
    assert rules(proven.check()) == ["evidence-stale"]
    verify(proven)
    assert proven.check().findings == ()


def test_a_test_that_arrives_after_its_lock_is_held_from_its_first_commit(repo):
    repo.commit({LIST: [feature("a", verify={"run": "make", "locks": ["checks/**/*.sh"]})]})
    repo.branch()
    repo.commit({"checks/a.sh": "one"})
    assert repo.check().ok
    repo.commit({"checks/a.sh": "two"})
    assert rules(repo.check()) == ["verification-changed"]


def test_a_test_may_be_drafted_before_any_criterion_relies_on_it(repo):
    repo.commit({LIST: [feature("a")], TEST: "pass\n"})
    repo.branch()
    repo.commit({TEST: "assert 1\n"})
    repo.commit({TEST: "assert 2\n", LIST: [feature("a", verify=COMMAND)]})
    assert repo.check().ok


def test_a_committed_command_cannot_be_swapped(proven):
    receipt = json.loads(proven.read(RECEIPT))
    swaps = [
        {RECEIPT: receipt | {"verification": {"run": "true"}}},
        {RECEIPT: receipt, LIST: [feature("a", verify="true"), feature("b")]},
    ]
    for files in swaps:
        proven.stage(files)
        assert rules(proven.check(staged=True)) == rules(proven.check()) == ["verification-changed"]
    proven.stage({LIST: [feature("a", verify=COMMAND, passes=True), feature("b")]})
    assert proven.check().ok


def test_a_receipt_of_another_check_is_not_a_recorded_run(repo):
    repo.commit({LIST: [feature("a")]})
    verify(repo, command="python -c pass")
    repo.write({LIST: [feature("a", verify="python -c 'exit(1)'", passes=True)]})
    assert rules(repo.check()) == ["evidence-stale"]


def test_a_moved_contract_keeps_its_receipts(proven):
    proven.git("branch", "-f", "main")
    proven.git("mv", LIST, "features.json")
    assert proven.check().findings == ()
    proven.commit()
    proven.git("branch", "-f", "main")
    assert proven.check().contracts[0].proofs[1].level == "recorded"


def test_where_replay_is_demanded_a_hook_accepts_a_receipt_alone(repo):
    repo.commit({LIST: [feature("a")], "enforcer.toml": '[evidence]\nlevel = "replayed"'})
    for path in verify(repo, command="python -c pass").artifacts:
        repo.write({path: None})
    repo.stage()
    assert repo.check(staged=True).findings == ()
    assert rules(repo.check()) == ["evidence-insufficient"]


def test_trusted_checks_come_from_the_base_or_an_amendment(repo):
    entries = [feature("a"), feature("b", verify="python -c 1")]
    repo.commit({LIST: entries, "enforcer.toml": '[evidence]\nchecks = "trusted"'})
    verify(repo, "b")
    verify(repo, "a", "python -c 2")
    assert [(entry.rule, entry.criterion) for entry in repo.check().findings] == [
        ("evidence-insufficient", "a")
    ]
    with Repository.discover(repo.root) as repository:
        record(repository, pending_changes(repository, None, False), "Good check", True, None)
    assert (repo.check().findings, repo.check().contracts[0].proven) == ((), 2)


def test_once_a_command_went_with_its_pass_a_new_one_is_free_and_then_locked(proven):
    proven.stage({RECEIPT: None, LIST: [feature("a"), feature("b")]})
    assert proven.check(staged=True).ok
    proven.commit()
    verify(proven, command="python -c 2")
    proven.commit()
    assert proven.check().findings == ()
    proven.write({RECEIPT: proven.read(RECEIPT).replace("python -c 2", "true")})
    assert rules(proven.check()) == ["verification-changed"]


def test_prose_in_verify_is_locked_and_never_run(repo):
    repo.commit({LIST: [feature("a", verify="Open the page and look")]})
    assert verify(repo, command="python -c 1").source == "command"
    repo.write({LIST: [feature("a", verify="Open it")]})
    assert rules(repo.check()) == ["field-changed"]


def approve(repo):
    with Repository.discover(repo.root) as repository:
        record(repository, pending_changes(repository, None, False), "Agreed", True, None)


@pytest.mark.parametrize("branch", ["work", "main"])
def test_going_back_on_an_approved_test_is_an_edit(proven, branch):
    proven.git("checkout", "-q", "-B", branch)
    weak = proven.read(TEST)
    proven.write({TEST: weak + "assert 2 + 2 == 4\n"})
    approve(proven)
    verify(proven)
    proven.commit()
    assert proven.check().findings == ()
    proven.write({TEST: weak})
    verify(proven)
    proven.stage()
    assert rules(proven.check(staged=True)) == rules(proven.check()) == ["verification-changed"]


@pytest.mark.parametrize("branch", ["work", "main"])
def test_an_approved_replacement_locks_its_own_test_and_frees_the_old(proven, branch):
    proven.git("checkout", "-q", "-B", branch)
    better = "tests/test_better.py"
    entries = [feature("a", verify=f"python {better}", passes=True), feature("b")]
    proven.write({better: "assert 3\n", LIST: entries})
    approve(proven)
    verify(proven)
    proven.commit()
    proven.commit({TEST: None})
    assert proven.check().findings == ()
    proven.write({better: "pass\n"})
    verify(proven)
    proven.stage()
    assert rules(proven.check(staged=True)) == rules(proven.check()) == ["verification-changed"]


def test_a_command_recorded_after_a_move_is_locked(repo):
    repo.commit({LIST: [feature("a")]})
    repo.branch()
    repo.git("mv", LIST, "features.json")
    repo.commit({TEST: "assert 1\n"})
    verify(repo, command=COMMAND)
    repo.commit()
    repo.write({TEST: "pass\n"})
    verify(repo)
    repo.stage()
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["verification-changed"]


def test_an_amended_check_must_be_run(repo):
    repo.commit({LIST: [feature("a", verify="python -c 1")]})
    verify(repo)
    repo.commit()
    repo.write({LIST: [feature("a", verify="python -c 2", passes=True)]})
    approve(repo)
    assert rules(repo.check()) == ["evidence-stale"]
    verify(repo)
    assert repo.check().findings == ()


def test_with_locks_switched_off_an_edited_test_still_needs_a_fresh_run(proven):
    proven.commit({"enforcer.toml": '[rules]\nverification-changed = "off"'})
    proven.stage({TEST: "pass\n"})
    assert rules(proven.check(staged=True)) == ["evidence-stale"]


def test_an_amended_entry_without_an_id_keeps_its_command_locked(repo):
    repo.commit({LIST: [{"description": "Loads in a second", "passes": False}]})
    verify(repo, "#1", "python -c 1")
    repo.commit()
    repo.branch()
    repo.write({LIST: [{"description": "Loads in two seconds", "passes": False}]})
    approve(repo)
    repo.commit()
    (log,) = verify(repo, "#1").artifacts
    repo.commit()
    assert repo.check().findings == ()
    receipt = log.replace("output.txt", "receipt.json")
    repo.stage({receipt: repo.read(receipt).replace("python -c 1", "true")})
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["verification-changed"]


def test_a_file_that_a_browser_step_uploads_is_locked(repo):
    steps = [{"open": "/"}, {"upload": {"label": "List", "file": "samples/big.csv"}}, {"text": "Saved"}]
    repo.commit({LIST: [feature("a", verify={"browser": steps})], "samples/big.csv": "1,2\n"})
    repo.write({"samples/big.csv": "1\n"})
    assert rules(repo.check()) == ["verification-changed"]
