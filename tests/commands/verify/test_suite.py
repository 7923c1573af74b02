"""`verify` and `done` with a real pytest suite."""

import json

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.repo import feature, files_in, rules
from tests.support.shop import (
    COUPON,
    SHOP,
    SUITE,
    TESTS,
    TOTAL,
    entries,
    found,
    levels,
    merge,
    module,
    prove,
    start,
)
from tests.support.verifying import FOLDER, LIST, invoke, passes, receipt


def counting(tmp_path):
    """A conftest that notes each test that starts, and a function that gives their names."""
    seen = tmp_path / "seen"
    hook = f"def pytest_runtest_call(item):\n    open({str(seen)!r}, 'a').write(item.name + ' ')\n"
    return {"conftest.py": hook}, lambda: seen.read_text().split()


def test_one_run_decides_the_list_and_says_what_is_unbound(repo, tmp_path):
    hook, seen = counting(tmp_path)
    start(repo, {LIST: [*entries(), feature("cart-3")], **hook})
    others = "\n\ndef test_other():\n    assert 0\n\n\ndef test_cart_9():\n    assert 1\n"
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON, others)})
    result = invoke(repo, "verify", "--suite")
    assert (result.exit_code, passes(repo)) == (0, {"cart-1": True, "cart-2": True, "cart-3": False})
    assert len(seen()) == 4
    for said in (
        "No test names cart-3",
        "test_cart_9 names no criterion",
        "no criterion here: tests/test_shop.py::test_other",
    ):
        assert said in result.output
    written = files_in(repo.root / FOLDER)
    assert {path.split("/")[0] for path in written} == {"cart-1", "cart-2"}
    report = repo.check()
    assert (found(report), levels(report)) == ([], ["recorded"] * 2)
    assert "shop.coupon(100)" in report.contracts[0].proofs[2].tests[0].text

    assert invoke(repo, "verify", "--suite").exit_code == 0
    assert files_in(repo.root / FOLDER) == written


def test_a_failing_test_takes_its_pass_back_and_stays_locked(repo):
    start(repo)
    prove(repo)
    repo.write({"shop.py": SHOP.replace("// 10", "// 5")})
    result = invoke(repo, "verify", "--suite")
    assert (result.exit_code, passes(repo)) == (1, {"cart-1": True, "cart-2": False})
    repo.commit()
    merge(repo)
    repo.write({TESTS: module(TOTAL, COUPON.replace("90", "80"))})
    assert found(repo.check()) == [("verification-changed", "error", "cart-2")]


def test_one_id_runs_only_its_tests(repo, tmp_path):
    hook, seen = counting(tmp_path)
    start(repo, hook)
    prove(repo)
    for name in ("cart-2", "cart-1"):
        assert invoke(repo, "verify", name).exit_code == 0
    assert seen()[2:] == ["test_cart_2_coupon", "test_cart_1_total"]
    assert repo.check().ok
    with pytest.raises(EnforcerError, match="already has a check"):
        invoke(repo, "verify", "cart-1", "--", "true")


def test_only_a_test_that_ran_and_passed_counts(repo):
    tests = {
        "skipped": "@pytest.mark.skip\ndef test_skipped():\n    assert 1",
        "xfailed": "def test_xfailed():\n    pytest.xfail('later')",
        "deselected": "def test_deselected():\n    assert 1",
        "half": "def test_half_a():\n    assert 1\ndef test_half_b():\n    pytest.skip()",
        "rows": "@pytest.mark.parametrize('n', [1, pytest.param(0, marks=pytest.mark.xfail)])\n"
        "def test_rows(n):\n    assert n",
        "commented": "# criterion: commented\ndef test_it():\n    assert 1",
    }
    listed = {
        "absent": f"{TESTS}::test_nowhere",
        "empty": "tests/test_empty.py",
        "named": f"{TESTS}::test_it",
    }
    features = [
        *map(feature, tests),
        *(feature(name, verify={"tests": [test]}) for name, test in listed.items()),
    ]
    start(repo, {LIST: features}, verify=SUITE.replace(" --junit", " -k 'not deselected' --junit"))
    repo.write({TESTS: "import pytest\n" + "\n".join(tests.values()) + "\n", "tests/test_empty.py": ""})
    assert invoke(repo, "verify", "--suite").exit_code == 1
    assert [name for name, passed in passes(repo).items() if passed] == ["commented", "named"]


def test_a_process_that_exits_early_proves_nothing(repo):
    start(repo)
    repo.write({"shop.py": "import os\ndef total(prices):\n    os._exit(0)\n", TESTS: module(TOTAL)})
    with pytest.raises(EnforcerError, match="Nothing was recorded"):
        invoke(repo, "verify", "--suite")
    assert invoke(repo, "verify", "cart-1").exit_code == 1
    assert not any(passes(repo).values())


def test_a_criterion_waits_for_its_dependency(repo):
    start(repo, {LIST: entries(depends_on=["cart-2"])})
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL)})
    assert (invoke(repo, "verify", "--suite").exit_code, passes(repo)["cart-1"]) == (0, False)
    prove(repo)
    assert all(passes(repo).values())


def test_next_says_what_to_call_the_test(repo):
    start(repo)
    assert "test_cart_1_" in invoke(repo, "next").output
    with pytest.raises(EnforcerError, match="No test names a criterion"):
        invoke(repo, "verify", "--suite")


def test_a_command_is_locked_from_its_first_pass(repo):
    start(repo, verify="")
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL)})
    assert invoke(repo, "verify", "cart-1", "--", "pytest -k totl").exit_code == 1
    repo.commit()
    prove(repo, "cart-1", "--", "pytest -k total")
    assert found(repo.check()) == []
    merge(repo)
    forged = receipt(repo, "cart-1") | {"result": "fail", "never_passed": True}
    repo.write({f"{FOLDER}cart-1/receipt.json": forged, LIST: entries()})
    assert rules(repo.check()) == ["verification-changed"]


def test_a_suite_that_was_set_and_taken_out_again_proves_nothing(repo):
    start(repo)
    config = repo.read("enforcer.toml")
    repo.write(
        {"enforcer.toml": config.replace("pytest -p", "pytest -q -p"), "shop.py": SHOP, TESTS: module(TOTAL)}
    )
    invoke(repo, "verify", "--suite")
    repo.write({"enforcer.toml": config})
    assert rules(repo.check()) == ["evidence-stale"]


def test_tests_in_another_language_are_named_by_the_report_and_locked_by_file(repo):
    report = '<testsuite><testcase classname="ShopTest" name="cart1Total"/></testsuite>'
    java = "src/test/java/ShopTest.java"
    start(
        repo,
        {"made.xml": report, java: "class ShopTest { @Test void cart1Total() {} }"},
        verify='suite = "cp made.xml {report}"',
    )
    assert invoke(repo, "verify", "--suite").exit_code == 0
    assert passes(repo) == {"cart-1": True, "cart-2": False}
    repo.commit()
    repo.write({java: "class ShopTest {}"})
    assert found(repo.check()) == [("verification-changed", "error", "cart-1")]


def test_the_tests_of_a_retired_list_do_not_prove_the_next(repo):
    def prd(branch):
        return {
            "branchName": branch,
            "userStories": [feature("cart-1", branch), feature("cart-2", f"{branch} too")],
        }

    start(repo, {"prd.json": prd("first")})
    repo.commit({LIST: None})
    merge(repo)
    prove(repo)
    repo.commit({"prd.json": prd("second")})
    with pytest.raises(EnforcerError, match="No test names a criterion"):
        invoke(repo, "verify", "--suite")


def test_done_replays_what_was_merged_and_changes_no_file(repo):
    start(repo)
    prove(repo)
    merge(repo)
    repo.commit({"shop.py": SHOP.replace("// 10", "// 5")})
    result = invoke(repo, "done", "--format", "json")
    assert (result.exit_code, rules(json.loads(result.stdout))) == (
        1,
        ["done-too-early", "verification-failed"],
    )
    assert not repo.git("status", "--porcelain")
