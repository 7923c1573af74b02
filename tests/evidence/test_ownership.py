"""An agent's tests follow the product, and the owner's hold."""

import json

import pytest

from tests.support.people import at_a_terminal
from tests.support.repo import feature, rules
from tests.support.shop import COUPON, SHOP, SUITE, TESTS, TOTAL, found, merge, module, prove, start
from tests.support.verifying import LIST, invoke

CHANGED, EDITED = "verification-changed", "verification-edited"
TWO = COUPON + "    assert shop.coupon(50) == 45\n"
AGAIN = "\n\ndef test_cart_2_again():\n    assert shop.coupon(0) == 0\n"
RENAMED = SHOP.replace("coupon", "discounted")
CHEAPER = SHOP.replace("// 10", "// 5")
MORE = SHOP + "\n\ndef tax(price):\n    return price // 5\n"
POLICY = {
    "enforcer.toml": f"[verify]\n{SUITE}\n",
    "shop.py": "",
    "conftest.py": "",
    ".gitignore": "__pycache__\n",
}


def verify(repo):
    result = invoke(repo, "verify", "--suite")
    assert result.exit_code == 0, result.output


def errors_everywhere(repo):
    """What the commit hook, then the branch's check, make of the working tree."""
    repo.stage()
    staged = rules(repo.check(staged=True))
    repo.commit()
    return staged, rules(repo.check())


@pytest.fixture(params=["unmerged", "merged", "on main"])
def agents(request, repo):
    """Both tests came with their passes."""
    start(repo)
    if request.param == "on main":
        repo.git("checkout", "-q", "main")
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, TWO)})
    verify(repo)
    repo.commit()
    if request.param == "merged":
        merge(repo)
    return repo


@pytest.fixture(params=["on a branch", "on main", "added later on main"])
def owners(request, repo):
    """The default branch has both tests, failing."""
    tests = {TESTS: module(TOTAL, TWO, AGAIN)}
    start(repo, {} if request.param == "added later on main" else tests)
    if request.param != "on a branch":
        repo.git("checkout", "-q", "main")
        repo.commit(tests)
    return repo


def test_an_agents_test_follows_a_rename_in_silence(agents):
    agents.write({"shop.py": RENAMED, TESTS: module(TOTAL, TWO.replace("shop.coupon", "shop.discounted"))})
    verify(agents)
    assert errors_everywhere(agents) == ([], [])
    assert found(agents.check()) == []


def test_an_agents_test_expects_what_the_product_now_gives_and_the_reviewer_sees_it(agents):
    agents.write({"shop.py": CHEAPER, TESTS: module(TOTAL, TWO.replace("90", "80").replace("45", "40"))})
    agents.stage()
    assert rules(agents.check(staged=True)) == ["evidence-stale"]
    verify(agents)
    assert errors_everywhere(agents) == ([], [])

    [shown] = agents.check(replay="new").findings
    assert (shown.rule, shown.severity) == (EDITED, "warning")
    assert "Feature cart-2 works" in shown.message and "Its old form now fails" in shown.message
    assert "== 90" in shown.before and "== 80" in shown.after


@pytest.mark.parametrize(
    ("shop", "test"),
    [
        (SHOP, COUPON),
        (SHOP + "# Coupons\n", COUPON),
        (SHOP, TWO.replace("== 90", "> 0")),
        (MORE, "\n\nimport pytest\n\n\n@pytest.mark.skip" + TWO[1:]),
        (MORE, TWO.replace("():\n", "():\n    return\n").replace("90", "91")),
        (MORE, "\n\ndef test_cart_2_coupon():\n    shop.coupon(100)\n"),
        (MORE, ""),
    ],
    ids=[
        "loses an assertion",
        "beside a comment",
        "softened",
        "skipped",
        "returns",
        "asserts nothing",
        "deleted",
    ],
)
def test_an_agents_test_that_would_not_have_been_admitted_is_refused(agents, shop, test):
    agents.write(
        {"shop.py": shop, TESTS: module(TOTAL, test), "README.md": "Shop\n", "claude-progress.txt": "Done\n"}
    )
    assert errors_everywhere(agents) == ([CHANGED], [CHANGED])


@pytest.mark.parametrize("level", ["", 'level = "attached"'])
def test_a_test_hollowed_beside_a_change_to_the_product_is_refused_by_replay(repo, level):
    start(repo, evidence=level)
    prove(repo)
    merge(repo)
    repo.write(
        {"shop.py": MORE, TESTS: module(TOTAL, COUPON.replace("shop.coupon(100) == 90", "shop.coupon"))}
    )
    verify(repo)
    repo.commit()
    assert CHANGED in rules(repo.check(replay="new"))


def test_an_agents_test_keeps_the_numbers_that_its_criterion_states(repo):
    repo.commit({LIST: [feature("cart-2", "A coupon makes 100 cost 90")], **POLICY})
    repo.write({"shop.py": SHOP, TESTS: module(COUPON)})
    verify(repo)
    repo.commit()
    repo.write({"shop.py": CHEAPER, TESTS: module(COUPON.replace("90", "80"))})
    verify(repo)
    assert errors_everywhere(repo) == ([CHANGED], [CHANGED])
    assert '"90", which the criterion states' in repo.check().findings[0].message


@pytest.mark.parametrize(
    ("shop", "expected", "verdict"), [(CHEAPER, "== 80", []), (MORE, "!= 100", [CHANGED])]
)
def test_a_test_may_follow_a_commit_later_only_if_its_old_form_fails(repo, shop, expected, verdict):
    start(repo)
    prove(repo)
    merge(repo)
    repo.commit({"shop.py": shop})
    repo.write({TESTS: module(TOTAL, COUPON.replace("== 90", expected))})
    verify(repo)
    assert errors_everywhere(repo) == ([], [])
    assert CHANGED in rules(repo.check(replay="new")) if verdict else repo.check(replay="new").ok


def test_a_revert_takes_the_test_with_its_pass_and_the_feature_can_come_again(agents):
    agents.git("revert", "--no-commit", "HEAD")
    assert errors_everywhere(agents) == ([], [])
    agents.enforcer("check", "--fix")
    assert not (agents.root / TESTS).exists()

    agents.write(
        {
            "shop.py": RENAMED,
            TESTS: module(TOTAL, "\n\ndef test_cart_2_off():\n    assert shop.discounted(20) == 18\n"),
        }
    )
    verify(agents)
    assert errors_everywhere(agents) == ([], [])
    assert agents.enforcer("done").returncode == 0


def test_a_test_committed_just_before_its_pass_came_with_it(repo):
    start(repo)
    repo.git("checkout", "-q", "main")
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    verify(repo)
    repo.commit()
    repo.write({"shop.py": CHEAPER, TESTS: module(TOTAL, COUPON.replace("90", "80"))})
    verify(repo)
    assert errors_everywhere(repo) == ([], [])


@pytest.mark.parametrize(
    "bend",
    [
        lambda text: text.replace("90", "80").replace("45", "40"),
        lambda text: text.replace("    assert shop.coupon(50) == 45\n", ""),
        lambda text: text.partition("\n\ndef test_cart_2_again")[0],
        lambda text: text.replace("test_cart_2_again", "test_again"),
    ],
    ids=["a value", "an assertion", "a second test", "its name"],
)
def test_the_owners_tests_are_locked_from_before_the_work(owners, bend):
    owners.write({"shop.py": CHEAPER, TESTS: bend(owners.read(TESTS))})
    assert list(map(set, errors_everywhere(owners))) == [{CHANGED}] * 2


def test_the_owners_tests_stay_theirs_after_the_pass_and_follow_only_a_rename(owners):
    owners.write({"shop.py": SHOP})
    verify(owners)
    owners.commit()
    if owners.git("branch", "--show-current") != "main":
        merge(owners)
    owners.write({"shop.py": RENAMED, TESTS: owners.read(TESTS).replace("shop.coupon", "shop.discounted")})
    verify(owners)
    assert errors_everywhere(owners) == ([], [])
    assert found(owners.check(replay="new")) == []

    owners.write(
        {
            "shop.py": RENAMED.replace("// 10", "// 5"),
            TESTS: owners.read(TESTS).replace("90", "80").replace("45", "40"),
        }
    )
    verify(owners)
    assert list(map(set, errors_everywhere(owners))) == [{CHANGED}] * 2


def test_pointing_the_owners_test_at_a_new_function_is_no_rename(repo):
    start(repo, {"shop.py": "def coupon(price):\n    return price\n", TESTS: module(COUPON)})
    repo.write(
        {
            "shop.py": repo.read("shop.py") + "\n\ndef fake(price):\n    return 90\n",
            TESTS: module(COUPON.replace("shop.coupon", "shop.fake")),
        }
    )
    assert errors_everywhere(repo) == ([CHANGED], [CHANGED])


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("state", "status", []), ("paid", "refused", [CHANGED]), ("toBe", "toBeDefined", [CHANGED])],
)
def test_a_field_can_be_renamed_and_a_value_or_a_matcher_cannot(repo, old, new, verdict):
    files = {
        "order.js": "const toBe = 1;\nexport const order = () => ({ state: 'paid' });\n",
        "order.test.js": "import { order } from './order.js';\n"
        "test('cart-1', () => {\n  expect(order().state).toBe('paid');\n});\n",
    }
    start(repo, files)
    repo.write({path: text.replace(old, new) for path, text in files.items()})
    assert errors_everywhere(repo) == (verdict, verdict)


def test_a_test_that_a_person_approved_is_theirs_and_the_approval_survives_a_moved_file(repo):
    start(repo)
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, TWO)})
    verify(repo)
    repo.commit()
    merge(repo)
    repo.write({TESTS: module(TOTAL, COUPON)})
    assert at_a_terminal(repo, "amend", "--reason", "One is enough").returncode == 0
    verify(repo)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("mv", TESTS, "tests/test_cart.py")
    repo.commit()
    repo.git("rebase", "-q", "main", "work")
    assert rules(repo.check()) == []

    merge(repo)
    repo.write({"shop.py": CHEAPER, "tests/test_cart.py": module(TOTAL, COUPON.replace("90", "80"))})
    verify(repo)
    assert errors_everywhere(repo) == ([CHANGED], [CHANGED])


def test_review_shows_a_test_that_changed_twice_once_and_one_yes_settles_it(agents):
    for divisor, cheaper in (("// 5", ("80", "40")), ("// 2", ("50", "25"))):
        changed = TWO.replace("90", cheaper[0]).replace("45", cheaper[1])
        agents.write({"shop.py": SHOP.replace("// 10", divisor), TESTS: module(TOTAL, changed)})
        verify(agents)
        agents.commit()
    assert (
        agents.enforcer("review", "--list", "--no-replay").stdout.count("+     assert shop.coupon(100)") == 1
    )
    assert at_a_terminal(agents, "review", "--accept", "cart-2", "--no-replay").returncode == 0
    assert found(agents.check()) == []


def test_a_test_that_the_default_branchs_entry_names_is_the_owners(repo):
    repo.commit({LIST: [feature("cart-2", verify={"tests": [f"{TESTS}::test_cart_2_coupon"]})], **POLICY})
    repo.branch()
    repo.write({"shop.py": SHOP, TESTS: module(COUPON)})
    verify(repo)
    repo.commit()
    repo.write({"shop.py": CHEAPER, TESTS: module(COUPON.replace("90", "80"))})
    verify(repo)
    assert errors_everywhere(repo) == ([CHANGED], [CHANGED])


def test_two_branches_that_each_changed_a_test_merge(agents):
    agents.branch("left")
    agents.write({"shop.py": CHEAPER, TESTS: module(TOTAL, COUPON.replace("90", "80"))})
    verify(agents)
    agents.commit()
    agents.git("checkout", "-q", "-b", "right", "HEAD~")
    agents.write(
        {
            "extra.py": "def one():\n    return 1\n",
            TESTS: "import extra\n" + module(TOTAL.replace("== 5", "== 4 + extra.one()"), TWO),
        }
    )
    invoke(agents, "verify", "cart-1")
    agents.commit()
    agents.git("merge", "-q", "--no-edit", "left")
    assert json.loads(agents.enforcer("check", "--format", "json").stdout)["ok"]
