"""`verify ID --test FILE::NAME`: the binding is kept, locked and replayed, and is no way round the work."""

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.shop import SHOP, SUITE, TESTS, found, module
from tests.support.verifying import FOLDER, LIST, invoke, passes, receipt

TOTAL = "\n\ndef test_total():\n    assert shop.total([2, 3]) == 5\n"
EMPTY = "\n\ndef test_nothing_in_it():\n    assert shop.total([]) == 0\n"
COUPON = "\n\nclass TestCoupon:\n    def test_tenth(self):\n        assert shop.coupon(100) == 90\n"
POLICY = {"enforcer.toml": f"[verify]\n{SUITE}\n"}
USUAL = {"conftest.py": "", ".gitignore": "__pycache__\n"}


def listing(total=True, coupon=True):
    return [
        {"id": "cart-1", "description": "The total is the sum of the prices", "passes": total},
        {"id": "cart-2", "description": "A coupon takes a tenth off", "passes": coupon},
    ]


@pytest.fixture
def shop(repo):
    """Two true passes from before Enforcer, whose tests name neither."""
    repo.commit({LIST: listing(), "shop.py": SHOP, TESTS: module(TOTAL, EMPTY, COUPON), **USUAL})
    repo.commit(POLICY)
    repo.branch()
    return repo


def bind(repo, name, *tests, cwd="."):
    return invoke(repo, "verify", name, *(word for test in tests for word in ("--test", test)), cwd=cwd)


def bound(repo, name):
    return [test["id"] for test in receipt(repo, name)["tests"]]


@pytest.mark.slow
def test_bound_tests_make_old_passes_done_and_no_test_is_edited(shop):
    assert bind(shop, "cart-1", f"{TESTS}::test_total", f"{TESTS}::test_nothing_in_it").exit_code == 0
    assert bind(shop, "cart-2", "test_shop.py::TestCoupon", cwd="tests").exit_code == 0
    assert bound(shop, "cart-1") == [f"{TESTS}::test_total", f"{TESTS}::test_nothing_in_it"]
    assert bound(shop, "cart-2") == [f"{TESTS}::TestCoupon::test_tenth"]
    assert shop.git("status", "--porcelain") == "?? .enforcer/"
    shop.commit()
    assert "all 2/2 verified" in invoke(shop, "done").output


@pytest.mark.slow
def test_a_bound_test_is_locked_and_replayed(shop):
    bind(shop, "cart-1", f"{TESTS}::test_total")
    shop.commit()
    shop.git("branch", "-f", "main")
    shop.write({TESTS: module(TOTAL.replace("== 5", "> 0"), EMPTY, COUPON)})
    assert ("verification-changed", "error", "cart-1") in found(shop.check())
    shop.write({TESTS: module(TOTAL, EMPTY, COUPON), "shop.py": SHOP.replace("sum(prices)", "0")})
    assert ("verification-failed", "error", "cart-1") in found(shop.check(replay="new"))


@pytest.mark.slow
def test_a_binding_follows_a_move_and_a_rename_and_can_gain_tests(shop):
    bind(shop, "cart-1", f"{TESTS}::test_total")
    shop.commit()
    moved = module(TOTAL.replace("test_total", "test_sum"), EMPTY, COUPON)
    shop.commit({TESTS: None, "tests/test_till.py": moved})
    assert "tests/test_till.py::test_sum passed" in invoke(shop, "verify", "cart-1").output
    assert bind(shop, "cart-1", "tests/test_till.py::test_nothing_in_it").exit_code == 0
    assert "pass  cart-1" in invoke(shop, "verify", "--suite").output
    assert sorted(bound(shop, "cart-1")) == [
        f"tests/test_till.py::test_{n}" for n in ("nothing_in_it", "sum")
    ]
    shop.commit()
    report = shop.check(replay="all")
    assert report.ok and report.contracts[0].proofs[1].verified


def test_an_uncommitted_binding_is_replaced(shop):
    bind(shop, "cart-1", f"{TESTS}::TestCoupon")
    bind(shop, "cart-1", f"{TESTS}::test_total")
    assert bound(shop, "cart-1") == [f"{TESTS}::test_total"]


def test_a_failing_test_takes_the_pass_back(shop):
    shop.write({"shop.py": SHOP.replace("sum(prices)", "0")})
    assert bind(shop, "cart-1", f"{TESTS}::test_total").exit_code == 1
    assert passes(shop) == {"cart-1": False, "cart-2": True}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cart-1", "--test", f"{TESTS}::test_totl"], f"The nearest: {TESTS}::test_total"),
        (["cart-1", "--test", "test_total"], "There is no file"),
        (["cart-1", "--test", ""], "There is no file"),
        (["cart-1", "--test", "../outside.py::test_total"], "There is no file"),
        (["cart-1", "--test", "shop.py::total"], "shop.py has no tests"),
        (["--test", TESTS], "takes one ID"),
        (["cart-1", "cart-2", "--test", TESTS], "takes one ID"),
        (["cart-1", "--test", TESTS, "--", "true"], "no command"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(shop, arguments, said):
    with pytest.raises(EnforcerError) as raised:
        invoke(shop, "verify", *arguments)
    assert said in f"{raised.value.cause} {raised.value.remedy}"
    assert shop.git("status", "--porcelain") == ""


def test_tests_do_not_replace_an_entrys_own_check(shop):
    shop.commit({LIST: [listing()[0] | {"verify": {"run": "true"}}]})
    with pytest.raises(EnforcerError, match="already has a check"):
        bind(shop, "cart-1", TESTS)


def test_a_command_that_runs_a_whole_suite_says_what_it_locked(shop):
    output = invoke(shop, "verify", "cart-1", "--", "python -m pytest").output
    assert f"It locks 3 tests:\n    {TESTS}::test_total\n    {TESTS}::test_nothing_in_it\n" in output


OTHER = "\n\ndef test_banner():\n    assert shop.banner() == 'Welcome'\n"
WITH_A_BANNER = SHOP + "\n\ndef banner():\n    return 'Welcome'\n"


@pytest.mark.slow
@pytest.mark.parametrize("test", ["test_total", "test_banner", "test_cart_1_coupon"])
def test_an_unrelated_test_does_not_verify_an_old_pass(repo, test):
    tests = module(TOTAL, OTHER, TOTAL.replace("test_total", "test_cart_1_coupon"))
    repo.commit({LIST: listing(), "shop.py": WITH_A_BANNER, TESTS: tests, **USUAL})
    repo.commit(POLICY)
    bind(repo, "cart-1", f"{TESTS}::test_total")
    bind(repo, "cart-2", f"{TESTS}::{test}")
    repo.commit()
    result = invoke(repo, "done")
    assert result.exit_code == 1
    assert f"nothing connects {TESTS}::{test} with this criterion" in result.output
    assert "1/2 proven" in result.output


@pytest.mark.slow
def test_nor_does_a_command_that_runs_only_unrelated_tests(repo):
    repo.commit({LIST: listing(), "shop.py": WITH_A_BANNER, TESTS: module(TOTAL, OTHER), **USUAL})
    repo.commit(POLICY)
    for name in ("cart-1", "cart-2"):
        assert invoke(repo, "verify", name, "--", f"python -m pytest {TESTS}").exit_code == 0
    repo.commit()
    output = invoke(repo, "done").output
    assert "cart-2: " in output and "nothing connects" in output and "1/2 proven" in output


@pytest.mark.slow
def test_an_old_test_does_not_verify_a_new_pass_by_a_touch_to_its_code(repo):
    old = TOTAL.replace("test_total", "test_total_with_no_coupon_takes_nothing_off")
    repo.commit({LIST: listing(False, False), "shop.py": SHOP, TESTS: module(old), **USUAL, **POLICY})
    repo.branch()
    repo.write({"shop.py": SHOP.replace("sum(prices)", "sum(list(prices))")})
    assert bind(repo, "cart-2", TESTS).exit_code == 0
    assert found(repo.check(replay="new")) == [("evidence-insufficient", "error", "cart-2")]


@pytest.mark.slow
def test_the_test_of_one_new_pass_does_not_verify_another(repo):
    repo.commit({LIST: listing(False, False), "shop.py": "", **USUAL, **POLICY})
    repo.branch()
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL)})
    bind(repo, "cart-1", TESTS)
    bind(repo, "cart-2", TESTS)
    assert found(repo.check(replay="new")) == [("evidence-insufficient", "error", "cart-2")]


@pytest.mark.slow
def test_the_owners_failing_test_verifies_the_work_that_makes_it_pass(repo):
    repo.commit({LIST: listing(False, False), "shop.py": "", TESTS: module(COUPON), **USUAL, **POLICY})
    repo.branch()
    repo.write({"shop.py": SHOP})
    bind(repo, "cart-2", TESTS)
    report = repo.check(replay="new")
    assert report.ok and report.contracts[0].proofs[2].verified


@pytest.mark.slow
def test_tests_in_another_language_than_the_list_are_taken_as_bound(repo):
    entry = {"id": "1", "description": "合计等于各项价格之和", "passes": True}
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL), **USUAL})
    repo.commit({LIST: [entry]})
    repo.commit(POLICY)
    bind(repo, "1", TESTS)
    assert "all 1/1 verified" in invoke(repo, "done").output


@pytest.mark.slow
def test_a_new_note_or_title_connects_nothing(shop):
    first, second = listing()
    renamed = TOTAL.replace("test_total", "test_coupon_takes_a_tenth_off")
    shop.write({LIST: [first, second | {"notes": f"See {TESTS}"}], TESTS: module(renamed, EMPTY, COUPON)})
    bind(shop, "cart-1", f"{TESTS}::test_coupon_takes_a_tenth_off")
    bind(shop, "cart-2", f"{TESTS}::test_coupon_takes_a_tenth_off")
    proofs = shop.check(replay="new").contracts[0].proofs
    assert [proof.verified for proof in proofs.values()] == [True, False]


@pytest.mark.slow
def test_a_test_that_names_it_clears_the_doubt(shop):
    bind(shop, "cart-1", f"{TESTS}::test_total")
    bind(shop, "cart-2", f"{TESTS}::test_total")
    shop.commit()
    assert "named like test_cart_2 and `enforcer verify --suite`" in invoke(shop, "done").output
    shop.write({"tests/test_more.py": module("\n\ndef test_cart_2():\n    assert shop.coupon(50) == 45\n")})
    invoke(shop, "verify", "--suite")
    shop.commit()
    assert "all 2/2 verified" in invoke(shop, "done").output


@pytest.mark.slow
def test_the_test_of_an_earlier_list_does_not_verify_the_story_that_takes_its_id(repo):
    def story(branch, title, passes):
        return {
            "prd.json": {
                "branchName": branch,
                "userStories": [{"id": "US-001", "title": title, "passes": passes}],
            }
        }

    repo.commit(story("totals", "Sum the prices", False) | {"shop.py": "", **USUAL, **POLICY})
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL.replace("test_total", "test_us_001"))})
    invoke(repo, "verify", "US-001")
    repo.commit()
    repo.commit(story("mail", "Send a receipt by mail", False))
    repo.write({"shop.py": WITH_A_BANNER})
    assert bind(repo, "US-001", TESTS).exit_code == 0
    repo.commit()
    result = invoke(repo, "done")
    assert result.exit_code == 1 and "evidence-insufficient: US-001" in result.output


@pytest.mark.slow
def test_deleting_a_bound_test_or_narrowing_the_binding_is_refused(shop):
    bind(shop, "cart-1", f"{TESTS}::test_total")
    narrow = {
        path: shop.read(path) for path in (f"{FOLDER}cart-1/receipt.json", f"{FOLDER}cart-1/output.txt")
    }
    bind(shop, "cart-1", f"{TESTS}::test_total", f"{TESTS}::test_nothing_in_it")
    shop.commit()
    shop.git("branch", "-f", "main")
    shop.write(narrow)
    assert found(shop.check()) == [("verification-changed", "error", "cart-1")]
    shop.git("checkout", ".")
    shop.write({TESTS: module(TOTAL, COUPON)})
    invoke(shop, "verify", "cart-1")
    assert ("verification-changed", "error", "cart-1") in found(shop.check())


@pytest.mark.slow
def test_tests_can_be_added_to_those_that_name_it(shop):
    shop.commit({"tests/test_more.py": module("\n\ndef test_cart_1():\n    assert shop.total\n")})
    invoke(shop, "verify", "cart-1")
    shop.commit()
    shop.git("branch", "-f", "main")
    bind(shop, "cart-1", f"{TESTS}::test_total")
    assert sorted(bound(shop, "cart-1")) == ["tests/test_more.py::test_cart_1", f"{TESTS}::test_total"]
    assert shop.check(replay="new").ok


def test_a_link_is_no_test_to_lock(shop):
    (shop.root / "tests/test_link.py").symlink_to("test_shop.py")
    with pytest.raises(EnforcerError, match="symbolic link"):
        invoke(shop, "verify", "cart-1", "--", "pytest tests/test_link.py")
    bind(shop, "cart-1", "tests/test_link.py::test_total")
    assert bound(shop, "cart-1") == [f"{TESTS}::test_total"]


def test_a_test_in_another_language_is_found_in_the_report_and_its_file_is_locked(repo):
    source = "src/test/java/CartTest.java"
    case = f'<testsuite tests="1"><testcase classname="CartTest" name="sums" file="{source}"/></testsuite>'
    policy = '[verify]\nsuite = "cp report.in {report}"\n'
    repo.commit(
        {
            LIST: listing(),
            source: "class CartTest { void sums() {} }",
            "report.in": case,
            "enforcer.toml": policy,
        }
    )
    assert bind(repo, "cart-1", f"{source}::sums").exit_code == 0
    assert list(receipt(repo, "cart-1")["locks"]) == [source]
    assert "did not run" in bind(repo, "cart-2", f"{source}::absent").output
