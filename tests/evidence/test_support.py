"""Helpers, fixtures, data and hooks have the owner of the tests that depend on them."""

import pytest

from enforcer.evidence import replay
from tests.support.people import at_a_terminal
from tests.support.repo import feature
from tests.support.shop import SHOP, TESTS, TOTAL, found, merge, module, start
from tests.support.suites import require_runner
from tests.support.verifying import LIST, invoke

CHANGED, EDITED = "verification-changed", "verification-edited"
REFUSED, SHOWN = [(CHANGED, "error", "cart-2")], [(EDITED, "warning", "cart-2")]
GOLDEN, HELPERS, OTHER = "tests/coupon.golden", "tests/helpers.py", "tests/other.golden"
HELPER = """import pathlib

import shop


def check(price):
    assert shop.coupon(price) == int(pathlib.Path("tests/coupon.golden").read_text())
"""
TEST = "from helpers import check\n" + module(TOTAL, "\n\ndef test_cart_2_coupon():\n    check(100)\n")
FILES = {TESTS: TEST, HELPERS: HELPER, GOLDEN: "90\n", OTHER: "1\n"}
CHEAPER = SHOP.replace("// 10", "// 5")
SKIPS_BODIES = "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"


def passed(repo, files):
    repo.write(files)
    result = invoke(repo, "verify", "--suite")
    assert result.exit_code == 0, result.output
    repo.commit()


def replayed(repo):
    return found(repo.check(replay="new"))


@pytest.fixture
def runs(monkeypatch):
    made, real = [], replay.run_together
    monkeypatch.setattr(replay, "run_together", lambda *a, **k: made.append(1) or real(*a, **k))
    return made


@pytest.fixture
def owners(repo):
    start(repo, FILES)
    passed(repo, {"shop.py": SHOP})
    merge(repo)
    return repo


@pytest.fixture
def agents(repo):
    start(repo)
    passed(repo, {"shop.py": SHOP, **FILES})
    merge(repo)
    return repo


def test_a_golden_file_bent_in_the_change_that_passes_it_is_refused_and_restored(repo):
    start(repo, FILES)
    passed(repo, {"shop.py": CHEAPER, GOLDEN: "80\n", OTHER: "2\n"})
    [refusal] = repo.check(replay="new").findings
    assert (refusal.rule, refusal.path, refusal.before, refusal.after) == (CHANGED, GOLDEN, "90\n", "80\n")
    assert "test_cart_2_coupon failed" in refusal.message
    repo.enforcer("check", "--fix")
    assert (repo.read(GOLDEN), repo.read(OTHER)) == ("90\n", "2\n")


def test_a_refusal_is_remembered_until_the_code_changes_and_never_stops_a_commit(owners):
    owners.write({"shop.py": CHEAPER, GOLDEN: "80\n"})
    assert found(owners.check()) == []
    assert replayed(owners) == found(owners.check()) == REFUSED
    owners.stage()
    assert found(owners.check(staged=True)) == []
    owners.write({"shop.py": SHOP})
    assert found(owners.check()) == []


def test_a_person_approves_the_owners_golden_file(owners):
    owners.commit({"shop.py": CHEAPER, GOLDEN: "80\n"})
    assert replayed(owners) == REFUSED
    assert owners.enforcer("ask", GOLDEN, "--reason", "Cheaper").returncode == 0
    owners.write({GOLDEN: "80\n"})
    assert at_a_terminal(owners, "amend", "--reason", "Cheaper").returncode == 0
    owners.commit()
    assert replayed(owners) == []
    owners.commit({"shop.py": SHOP.replace("// 10", "// 2"), GOLDEN: "50\n"})
    assert [finding.before for finding in owners.check(replay="new").findings] == ["80\n"]


def test_a_rejection_undoes_it(owners):
    owners.commit({"shop.py": CHEAPER, GOLDEN: "80\n"})
    assert replayed(owners) == REFUSED
    told = at_a_terminal(owners, "review", "--reject", GOLDEN, "--reason", "It costs 90")
    assert owners.read(GOLDEN) == "90\n", told.stdout + told.stderr


def test_done_holds_a_file_that_came_after_the_policy_and_remembers(repo):
    start(repo)
    repo.git("checkout", "-q", "main")
    repo.commit(FILES)
    passed(repo, {"shop.py": CHEAPER, GOLDEN: "80\n"})
    first, again = repo.enforcer("done"), repo.enforcer("done")
    assert (first.returncode, again.returncode) == (1, 1)
    assert GOLDEN in first.stdout and GOLDEN in again.stdout


def test_an_agents_golden_file_follows_the_product_with_a_warning(agents, runs):
    agents.commit({"shop.py": CHEAPER, GOLDEN: "80\n"})
    assert replayed(agents) == SHOWN
    assert len(runs) == 3


def test_an_agents_golden_file_may_not_change_without_the_product(agents):
    agents.commit({"shop.py": CHEAPER})
    merge(agents)
    agents.commit({GOLDEN: "80\n"})
    assert replayed(agents) == REFUSED


@pytest.mark.parametrize("shop", [SHOP, CHEAPER], ids=["alone", "with the product"])
def test_a_gutted_helper_is_refused(agents, shop):
    agents.commit({"shop.py": shop, HELPERS: "def check(price):\n    assert price\n"})
    assert replayed(agents) == REFUSED


NEW_TEST = TEST.replace("import check", "import check, usual") + "\n\ndef test_more():\n    check(usual())\n"
USUAL = "\n\ndef usual():\n    return 100\n"


@pytest.mark.parametrize(
    ("files", "most_runs"),
    [
        ({HELPERS: HELPER + USUAL, TESTS: NEW_TEST}, 1),
        ({HELPERS: HELPER.replace("int(", "float(") + USUAL, TESTS: NEW_TEST}, 3),
        ({HELPERS: HELPER + USUAL.replace("usual", "price"), TESTS: NEW_TEST.replace("usual", "price")}, 4),
        ({"shop.py": SHOP.replace("coupon", "cut"), HELPERS: HELPER.replace("shop.coupon", "shop.cut")}, 1),
        ({"tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef cart():\n    return []\n"}, 3),
        ({"tests/new.golden": "1\n", "pyproject.toml": '[project]\nname = "shop"\n'}, 1),
    ],
    ids=["a function", "and an edit", "under a name that it had", "a rename", "a fixture", "new files"],
)
def test_upkeep_of_the_owners_support_files_is_no_error(owners, runs, files, most_runs):
    owners.commit(files)
    assert replayed(owners) == []
    assert len(runs) <= most_runs


def test_the_owners_test_may_be_given_the_fixture_that_it_asks_for(repo):
    start(
        repo, {TESTS: module(TOTAL, "\n\ndef test_cart_2_off(usual):\n    assert shop.coupon(usual) == 90\n")}
    )
    passed(repo, {"shop.py": SHOP, "conftest.py": "import pytest\n\n\n@pytest.fixture" + USUAL[1:]})
    assert replayed(repo) == []


def test_the_owners_data_follows_a_renamed_field_and_no_other_value(repo):
    shop = "def coupon(order):\n    return order['price'] - 10\n"
    test = "def test_cart_2_off():\n    assert shop.coupon(json.load(open('tests/order.json'))) == 90\n"
    start(repo, {TESTS: "import json\n" + module(test), "tests/order.json": '{"price": 100}'})
    repo.write({"shop.py": shop})
    assert invoke(repo, "verify", "cart-2").exit_code == 0
    repo.commit()
    merge(repo)
    repo.commit({"shop.py": shop.replace("price", "cost"), "tests/order.json": '{"cost": 100}'})
    assert replayed(repo) == []
    repo.commit({"shop.py": shop.replace("price'] - 10", "cost'] - 20"), "tests/order.json": '{"cost": 110}'})
    assert replayed(repo) == REFUSED


def test_a_pass_with_a_command_of_its_own_is_replayed_when_its_helper_changes(repo):
    start(repo, FILES, verify="")
    repo.write({"shop.py": SHOP})
    assert invoke(repo, "verify", "cart-2", "--", "python", "-m", "pytest", TESTS).exit_code == 0
    repo.commit()
    merge(repo)
    repo.commit({"shop.py": CHEAPER, HELPERS: HELPER.replace("== int", "<= int")})
    assert replayed(repo) == REFUSED


def test_a_lost_row_of_the_owners_data_is_refused(repo):
    test = """import json, pytest
@pytest.mark.parametrize("row", json.load(open("tests/rows.json")))
def test_cart_2_coupon(row):
    assert shop.coupon(row[0]) == row[1]
"""
    start(repo, {TESTS: module(TOTAL, test), "tests/rows.json": "[[100, 90], [5, 4]]"})
    passed(repo, {"shop.py": SHOP, "tests/rows.json": "[[100, 90]]"})
    assert replayed(repo) == REFUSED


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": SKIPS_BODIES},
        {"tests/conftest.py": SKIPS_BODIES},
        {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-p quick"\n', "quick.py": SKIPS_BODIES},
    ],
    ids=["changed", "new", "settings"],
)
def test_a_hook_that_skips_every_body_is_refused(agents, files):
    agents.commit(files)
    [refusal] = agents.check(replay="new").findings
    assert (refusal.rule, refusal.path) == (CHANGED, next(iter(files)))
    assert "cart-1, cart-2 now passes without the work" in refusal.message


UNBOUND = "\n\ndef test_small():\n    assert shop.coupon(5) == 5\n"


@pytest.mark.parametrize(
    "now", ["", "\nimport pytest\n@pytest.mark.skip" + UNBOUND[1:]], ids=["deleted", "skipped"]
)
def test_dropping_a_test_that_names_no_criterion_is_shown_if_it_would_fail(repo, now):
    start(repo, {"shop.py": SHOP, TESTS: module(UNBOUND)})
    repo.commit({TESTS: module(now)})
    assert replayed(repo) == []
    repo.commit({"shop.py": CHEAPER})
    [shown] = repo.check(replay="new").findings
    assert (shown.rule, shown.severity) == (EDITED, "warning")
    assert "test_small, which names no criterion" in shown.message


SNAPSHOT = "__snapshots__/shop.test.js.snap"
SHOP_JS = "exports.coupon = function (price) {\n  return price - 10;\n};\n"
SNAPSHOT_TEST = """const shop = require("./shop.js");
test("cart-2", () => {
  expect(shop.coupon(100) + 0).toMatchSnapshot();
});
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "header"),
    [
        ("vitest --globals", "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"),
        ("jest", "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing"),
    ],
    ids=["vitest", "jest"],
)
def test_the_owners_snapshot_is_neither_lost_nor_bent(repo, monkeypatch, suite, header):
    monkeypatch.delenv("CI", raising=False)
    require_runner(suite.split()[0], monkeypatch, repo)
    snapshot = f"{header}\n\nexports[`cart-2 1`] = `90`;\n"
    policy = f'[verify]\nsuite = "{suite}"\nsetup = "ln -s {(repo.root / "node_modules").resolve()} ."\n'
    files = {"package.json": {}, "shop.test.js": SNAPSHOT_TEST, SNAPSHOT: snapshot}
    repo.commit({LIST: [feature("cart-2")], "enforcer.toml": policy, **files})
    repo.branch()
    repo.write({"shop.js": SHOP_JS.replace("10", "20")})
    (repo.root / SNAPSHOT).unlink()
    assert invoke(repo, "verify", "cart-2").exit_code == 1
    assert not (repo.root / SNAPSHOT).exists()

    passed(repo, {SNAPSHOT: snapshot.replace("90", "80")})
    assert replayed(repo) == REFUSED
    passed(repo, {"shop.js": SHOP_JS, SNAPSHOT: snapshot + "\nexports[`other 1`] = `1`;\n"})
    assert replayed(repo) == []
