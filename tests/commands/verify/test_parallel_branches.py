"""Receipts change only where a branch proves something new, so branches merge."""

import json
import random

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.agents.damage import refresh
from enforcer.integrations.agents.memory import Memory
from enforcer.traces import new_trace_path
from tests.support.repo import feature, files_in, picture, rules
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, merge, module, prove, start
from tests.support.verifying import FOLDER, LIST, invoke, passes, receipt

FAILURES = ".git/enforcer/failures/feature_list.json/"


def changed(repo):
    return repo.git("status", "--short", "--untracked-files=all", "--", ".enforcer", LIST)


def merge_all(repo, branches):
    repo.git("checkout", "-q", "main")
    for name in branches:
        repo.git("merge", "-q", "--no-edit", name)


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_branches_that_each_pass_another_criterion_merge_in_any_order(repo, count):
    numbers = range(1, count + 1)
    tests = "".join(f"def test_cart_{n}():\n    assert open('{n}.txt').read() == 'ok'\n\n\n" for n in numbers)
    start(repo, {LIST: [feature(f"cart-{n}") for n in numbers], TESTS: tests})
    first = repo.git("rev-parse", "main")
    for number in numbers:
        repo.git("checkout", "-q", "-b", f"b{number}", "main")
        repo.write({f"{number}.txt": "ok"})
        assert invoke(repo, "verify", "--suite").exit_code == 1
        invoke(repo, "ask", "verify.setup", "--propose", "make", "--reason", "It needs building")
        repo.commit()
    for seed in range(2):
        repo.git("checkout", "-q", "-B", "main", first)
        merge_all(repo, (f"b{number}" for number in random.Random(seed).sample(numbers, count)))
        assert repo.check(exact_base=first).contracts[0].proven == count


def test_a_renamed_test_file_rewrites_no_receipt(repo):
    start(repo)
    prove(repo)
    repo.commit({TESTS: None, "tests/test_till.py": module(COUPON, TOTAL.replace("_total", "_sum"))})
    merge(repo)
    for arguments in (["--suite"], ["--all"], ["cart-1"]):
        assert invoke(repo, "verify", *arguments).exit_code == 0
        assert changed(repo) == ""
    with Repository.discover(repo.root) as repository:
        refresh(repository, memory := Memory(repo.root))
    assert "tests/test_till.py" in memory.watched
    repo.write({"tests/test_till.py": module(COUPON, TOTAL.replace("_total", "_sum").replace("== 5", "> 0"))})
    assert not repo.check().ok


def test_a_changed_assertion_is_recorded_in_its_new_form(repo):
    start(repo)
    prove(repo)
    before = receipt(repo, "cart-1")["tests"][0]["digest"]
    repo.write({TESTS: module(TOTAL.replace("3]) == 5", "4]) == 6"), COUPON)})
    assert invoke(repo, "verify", "--suite").exit_code == 0
    assert receipt(repo, "cart-1")["tests"][0]["digest"] != before and "cart-2" not in changed(repo)


def test_a_first_failure_is_remembered_only_in_the_git_folder(repo):
    start(repo, verify="")
    command = "echo no such luck; test -f done.txt"
    result = invoke(repo, "verify", "cart-1", "--", command)
    assert (result.exit_code, changed(repo)) == (1, "")
    assert "no such luck" in result.output and f"{FAILURES}cart-1" in result.output
    assert "no such luck" in repo.read(f"{FAILURES}cart-1/output.txt")
    assert command in invoke(repo, "next").output
    repo.write({"shot.png": picture()})
    with pytest.raises(EnforcerError, match="last failed"):
        invoke(repo, "attach", "cart-1", "shot.png")
    repo.write({"done.txt": ""})
    assert invoke(repo, "verify", "cart-1").exit_code == 0
    assert files_in(repo.root / FAILURES) == {}

    repo.write({"done.txt": None})
    assert (invoke(repo, "verify", "cart-1").exit_code, changed(repo)) == (1, "")


def test_branches_that_see_the_same_regression_merge_and_a_tick_is_refused(repo):
    start(repo)
    prove(repo)
    repo.commit({"shop.py": SHOP.replace("// 10", "// 5")})
    merge(repo)
    for name in ("one", "two"):
        repo.git("checkout", "-q", "-b", name, "main")
        repo.commit({f"{name}.txt": ""})
        assert invoke(repo, "verify", "--suite").exit_code == 1
        repo.commit()
    merge_all(repo, ["one", "two"])
    assert passes(repo) == {"cart-1": True, "cart-2": False}
    repo.stage({LIST: repo.read(LIST).replace("false", "true")})
    assert rules(repo.check(staged=True)) == ["evidence-invalid"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_pass_that_was_broken_and_mended_gets_its_receipt_back(repo, is_committed):
    start(repo)
    prove(repo)
    merge(repo)
    before = files_in(repo.root / FOLDER)
    repo.write({"shop.py": SHOP.replace("// 10", "// 5")})
    assert invoke(repo, "verify", "cart-2").exit_code == 1
    if is_committed:
        repo.commit()
    repo.write({"shop.py": SHOP})
    assert invoke(repo, "verify", "cart-2").exit_code == 0
    repo.stage()
    assert files_in(repo.root / FOLDER) == before and all(passes(repo).values())
    assert repo.check(staged=True).findings == repo.check().findings == ()


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_reopened_criterion_that_was_ticked_by_hand_gets_a_new_receipt(repo, is_committed):
    start(repo)
    prove(repo)
    ticked = repo.read(LIST)
    repo.commit({LIST: ticked.replace("true", "false")})
    merge(repo)
    (repo.commit if is_committed else repo.write)({LIST: ticked})
    assert rules(repo.check()) == ["evidence-stale"] * 2
    assert invoke(repo, "verify", "--suite").exit_code == 0
    assert repo.check().findings == ()


def test_a_committed_receipt_that_never_passed_opens_and_is_left_alone(repo):
    start(repo, verify="")
    invoke(repo, "verify", "cart-1", "--", "echo 1 passed; test -f done.txt")
    old = json.loads(repo.read(f"{FAILURES}cart-1/receipt.json")) | {"version": 2, "artifacts": {}}
    assert old.pop("attached") == [] and old["never_passed"]
    repo.commit({f"{FOLDER}cart-1/receipt.json": old, f"{FAILURES}cart-1/receipt.json": None})
    assert (invoke(repo, "verify", "cart-1").exit_code, changed(repo)) == (1, "")
    assert invoke(repo, "verify", "cart-1", "--", "echo 1 passed").exit_code == 0
    assert repo.check().ok


def test_runs_that_start_together_on_two_branches_get_different_traces(tmp_path):
    assert new_trace_path(tmp_path / "one", "list").name != new_trace_path(tmp_path / "two", "list").name
