"""Which test proves which criterion, through the commands."""

import json

import pytest

from tests.support import specs
from tests.support.everywhere import amend_as_a_person
from tests.support.repo import rules
from tests.support.shop import COUPON, SHOP, SUITE, TESTS, TOTAL, entries, module, start
from tests.support.suites import require_runner
from tests.support.verifying import LIST

pytestmark = pytest.mark.slow

PROJECT = {
    "enforcer.toml": f"[verify]\n{SUITE}\n",
    "conftest.py": "",
    ".gitignore": "__pycache__\n.pytest_cache\n",
}
OLD_TEST = "\n\ndef test_us_001_total():\n    assert shop.total([2, 3]) == 5\n"
NEW_TEST = "\n\ndef test_us_001_coupon():\n    assert shop.coupon(100) == 90\n"


def prd(title, passes=False, **header):
    story = {
        "id": "US-001",
        "title": title,
        "acceptanceCriteria": ["Typecheck passes", "Verify in a browser"],
    }
    return {**header, "userStories": [story | {"passes": passes}]}


def verdicts(repo, *arguments):
    output = repo.enforcer("verify", *(arguments or ["--suite"])).stdout
    rows = (line.split() for line in output.splitlines() if line.lower().startswith(("pass  ", "fail  ")))
    return {row[1]: row[0].lower() for row in rows}


def errors(repo, *arguments):
    return rules(json.loads(repo.enforcer("check", "--format", "json", *arguments).stdout))


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("branches", [({}, {}), ({"branchName": "ralph/a"}, {"branchName": "ralph/b"})])
def test_a_new_story_is_not_proven_by_the_old_storys_test(repo, branches, is_committed):
    old = prd("Add up the prices", True, **branches[0])
    repo.commit({**PROJECT, "prd.json": old, "shop.py": SHOP, TESTS: module(OLD_TEST)})
    (repo.commit if is_committed else repo.write)({"prd.json": prd("Send a mail", **branches[1])})
    assert verdicts(repo) == {}
    repo.write({TESTS: None, "tests/test_moved.py": module(OLD_TEST)})
    assert verdicts(repo) == {}
    for edited in (OLD_TEST.replace("001_total", "001_sum"), OLD_TEST.replace("== 5", "== 5.0")):
        repo.write({"tests/test_moved.py": module(edited)})
        assert verdicts(repo) == {}
    repo.write({"tests/test_moved.py": module(OLD_TEST, NEW_TEST)})
    assert verdicts(repo) == {"US-001": "pass"}
    (receipt,) = repo.root.glob(".enforcer/evidence/*/*/receipt.json")
    assert [test["id"] for test in json.loads(receipt.read_text())["tests"]] == [
        "tests/test_moved.py::test_us_001_coupon"
    ]


LOCKOUT_TEST = (
    "import shop\n\n\nclass TestLockout:\n    def test_it(self):\n        assert shop.total([2, 3]) == 5\n"
)
CHANGE, STANDING = "openspec/changes/lock", "openspec/specs/auth/spec.md"


def proposal(name=CHANGE, operation="ADDED", block=specs.LOCKOUT):
    return {
        f"{name}/specs/auth/spec.md": specs.delta(operation, block),
        f"{name}/tasks.md": "- [ ] 1.1 Do it\n",
    }


def test_an_older_class_that_shares_a_requirements_name_needs_a_comment(repo):
    repo.commit({**PROJECT, "shop.py": SHOP})
    repo.commit({TESTS: LOCKOUT_TEST})
    repo.commit(proposal())
    assert verdicts(repo) == {}
    repo.write({TESTS: LOCKOUT_TEST.replace("class", "# criterion: Lockout\nclass")})
    assert verdicts(repo) == {"Lockout": "pass"}


def test_an_owner_may_write_the_tests_just_before_the_list(repo):
    stubs = "def total(prices):\n    raise NotImplementedError\n"
    repo.commit({**PROJECT, "shop.py": stubs, TESTS: module(TOTAL, COUPON)})
    repo.commit({LIST: entries()})
    repo.write({"shop.py": SHOP})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}


def test_a_test_that_is_written_afresh_under_its_old_name_counts(repo):
    repo.commit(
        {**PROJECT, "prd.json": prd("Add up the prices", True), "shop.py": SHOP, TESTS: module(OLD_TEST)}
    )
    repo.commit({"prd.json": prd("Take a coupon")})
    repo.write({TESTS: module(NEW_TEST.replace("001_coupon", "001_total"))})
    assert verdicts(repo) == {"US-001": "pass"}


def test_a_criterion_keeps_its_age_through_a_merge_and_a_broken_list(repo):
    repo.commit({**PROJECT, LIST: entries()[:1]})
    repo.branch()
    repo.commit({LIST: entries()})
    repo.git("checkout", "-q", "main")
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    repo.git("merge", "-q", "--no-edit", "work")
    repo.commit({LIST: "[{"})
    repo.commit({LIST: entries()})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}


def test_an_entry_that_is_added_later_has_an_age_of_its_own(repo):
    repo.commit({**PROJECT, LIST: entries()[:1]})
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    repo.commit({LIST: entries()})
    assert verdicts(repo) == {"cart-1": "pass"}


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_list_keeps_its_age_when_it_moves(repo, is_committed):
    repo.commit({**PROJECT, LIST: entries(), "shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    repo.commit({LIST: None, f"docs/{LIST}": entries()})
    (repo.commit if is_committed else repo.write)({f"docs/{LIST}": None, f"plan/{LIST}": entries()})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}


def test_a_shallow_clone_knows_of_no_older_test(repo, tmp_path):
    start(repo)
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    assert verdicts(type(repo)(tmp_path / "clone")) == {"cart-1": "pass", "cart-2": "pass"}


def test_an_older_namesake_is_not_locked_and_proves_no_tick(repo):
    repo.commit({**PROJECT, "shop.py": SHOP, TESTS: module(OLD_TEST, COUPON)})
    repo.commit({"prd.json": prd("Send a mail")})
    repo.branch()
    repo.stage({TESTS: module(COUPON)})
    assert errors(repo, "--staged") == []
    repo.stage({TESTS: module(OLD_TEST, COUPON), "prd.json": prd("Send a mail", True)})
    assert errors(repo, "--staged") == errors(repo, "--replay") == ["evidence-missing"]
    assert f"enforcer verify US-001 --test {TESTS}::test_us_001_total" in repo.enforcer("check").stdout
    assert repo.enforcer("done").returncode == 1


@pytest.fixture
def archived(repo):
    repo.commit({**PROJECT, **proposal()})
    repo.write({"shop.py": SHOP, TESTS: LOCKOUT_TEST, f"{CHANGE}/tasks.md": "- [x] 1.1 Do it\n"})
    assert verdicts(repo) == {"Lockout": "pass"}
    repo.commit()
    (repo.root / "openspec/changes/archive").mkdir()
    repo.git("mv", CHANGE, "openspec/changes/archive/2026-01-01-lock")
    repo.stage({STANDING: specs.standing(specs.LOCKOUT)})
    assert errors(repo, "--staged") == errors(repo, "--replay") == []
    repo.commit()
    repo.branch()
    return repo


BROKEN = {"shop.py": SHOP.replace("sum(prices)", "0")}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"shop.py": SHOP + "\nVAT = 21\n"}, []),
        ({TESTS: None, "tests/test_moved.py": LOCKOUT_TEST}, []),
        (BROKEN, ["verification-failed"]),
        ({**BROKEN, TESTS: None}, ["verification-failed"]),
        ({**BROKEN, **proposal("openspec/changes/next", "MODIFIED")}, ["verification-failed"]),
        ({**BROKEN, TESTS: None, **proposal("openspec/changes/next", "REMOVED")}, []),
    ],
)
def test_a_standing_requirement_keeps_the_tests_of_its_archived_change(archived, change, expected):
    archived.commit(change)
    assert errors(archived, "--replay") == expected


def test_a_standing_requirements_test_cannot_be_gutted_or_cut_loose(archived):
    archived.stage({**BROKEN, TESTS: LOCKOUT_TEST.replace("shop.total([2, 3]) == 5", "True")})
    assert errors(archived, "--staged") == ["verification-changed"]
    archived.commit()
    assert errors(archived, "--replay")
    archived.git("rm", "-qr", ".enforcer/evidence")
    archived.commit({TESTS: LOCKOUT_TEST})
    assert "verification-failed" in errors(archived, "--replay")


@pytest.mark.parametrize("content", [None, "{}"])
def test_a_standing_requirement_cannot_lose_its_receipt(archived, content):
    (path,) = archived.git("ls-files", "*/receipt.json").split()
    archived.stage({path: content})
    assert errors(archived, "--staged") == ["verification-changed"]
    archived.commit()
    assert errors(archived) == ["verification-changed"]
    archived.enforcer("check", "--fix")
    assert errors(archived) == []
    archived.git("checkout", "-qf", "HEAD")
    archived.git("clean", "-qfd")
    amend_as_a_person(archived)
    assert errors(archived) == []


def test_a_standing_requirement_keeps_its_tests_when_its_capability_is_renamed(archived):
    archived.git("mv", "openspec/specs/auth", "openspec/specs/login")
    archived.commit()
    assert errors(archived, "--replay") == []
    archived.git("branch", "-f", "main")
    archived.commit(BROKEN)
    assert errors(archived, "--replay") == ["verification-failed"]


@pytest.mark.parametrize(
    ("test", "count"),
    [
        (LOCKOUT_TEST + "        assert shop.total([2, -3]) == 2\n", 1),
        (LOCKOUT_TEST + "\n\ndef test_lockout_again():\n    assert shop.total([2, -3]) == 2\n", 2),
    ],
)
def test_a_change_that_modifies_a_requirement_keeps_its_tests(archived, test, count):
    change = "openspec/changes/five"
    archived.commit(proposal(change, "MODIFIED", specs.LOCKOUT.replace("3 misses", "5 misses")))
    assert verdicts(archived) == {}
    work = SHOP.replace("sum(prices)", "sum(price for price in prices if price > 0)")
    archived.write({TESTS: test, "shop.py": work, f"{change}/tasks.md": "- [x] 1.1 Do it\n"})
    assert verdicts(archived) == {"Lockout": "pass"}
    (receipt,) = archived.root.glob(".enforcer/evidence/*five*/*/receipt.json")
    assert len(json.loads(receipt.read_text())["tests"]) == count
    archived.commit()
    assert errors(archived, "--replay") == []


def test_a_comment_above_a_class_binds_its_tests(repo):
    start(repo)
    tests = LOCKOUT_TEST.replace("class", f"# criterion: {LIST}:cart-2\nclass")
    repo.write({"shop.py": SHOP, TESTS: tests})
    assert verdicts(repo) == {"cart-2": "pass"}


def test_each_row_of_a_table_decides_its_own_criterion(repo, monkeypatch):
    require_runner("vitest", monkeypatch, repo)
    repo.commit({LIST: entries(), "enforcer.toml": '[verify]\nsuite = "vitest run --globals"\n'})
    table = (
        """it.each([{id: "cart-1", n: 1}, {id: "cart-2", n: %d}])("$id: one", ({n}) => expect(n).toBe(1));"""
    )
    repo.write({"a.test.js": table % 1})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}
    repo.write({"a.test.js": table % 2})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}
    repo.write({"a.test.js": (table % 2).replace('"cart-1"', f'"{"long " * 20}(cart-1)"')})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}


def test_a_failing_row_from_another_file_fails_its_criterion(repo):
    start(repo)
    rows = "import pytest, rows\n@pytest.mark.parametrize('name', rows.ROWS)\ndef test_row(name): assert 0\n"
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON) + rows, "rows.py": "ROWS = ['cart-2']\n"})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}


def test_a_failing_row_from_another_file_contradicts_a_pass_with_no_test(repo):
    start(repo, {LIST: [entry | {"passes": True} for entry in entries()]})
    rows = "import pytest, rows\n@pytest.mark.parametrize('name', rows.ROWS)\ndef test_row(name): assert 0\n"
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL) + rows, "rows.py": "ROWS = ['cart-2']\n"})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}


@pytest.mark.parametrize("outcomes", [{"A": "", "B": "<failure/>"}, {"A": ""}])
def test_nested_java_classes_do_not_share_a_methods_result(repo, outcomes):
    repo.commit({LIST: entries(), "enforcer.toml": '[verify]\nsuite = "cp out.txt {report}"\n'})
    group = '  @Nested class %s {\n    @Test @DisplayName("%s") void works() { }\n  }\n'
    source = "class CartTest {\n" + group % ("A", "cart-1") + group % ("B", "cart-2") + "}"
    report = "".join(
        f'<testcase classname="CartTest${name}" name="works">{body}</testcase>'
        for name, body in outcomes.items()
    )
    repo.write({"src/test/java/CartTest.java": source, "out.txt": f"<testsuite>{report}</testsuite>"})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}


JAVA = """class CartTest {
    @Test
    @DisplayName("cart-1: adds up (twice)")
    void adds() { }

    // criterion: cart-2
    @Test
    public void discounts() { }

    @Test void other() { }
}
"""


@pytest.mark.parametrize("first", ["adds", "adds()", "cart-1: adds up (twice)"])
def test_a_display_name_or_a_comment_binds_the_java_method_below_it(repo, first):
    repo.commit({LIST: entries(), "enforcer.toml": '[verify]\nsuite = "cp out.txt {report}"\n'})
    cases = {first: "", "discounts": "<failure/>", "other": "<failure/>"}
    report = "".join(
        f'<testcase classname="CartTest" name="{name}">{body}</testcase>' for name, body in cases.items()
    )
    repo.write({"src/test/java/CartTest.java": JAVA, "out.txt": f"<testsuite>{report}</testsuite>"})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}


@pytest.mark.parametrize(
    ("source", "owner", "said"),
    [
        ("abstract class CartTest {\n@Test void cart1Adds() {} }", "RedCartTest", "pass  cart-1"),
        ('class CartTest { void a() {\ncheck("cart-1");\n} }', "", "the id binds only in a test's name"),
        (
            'class CartTest {\n@Test @DisplayName("cart-1")\nvoid adds() {} }',
            "",
            "CartTest.java::adds did not run",
        ),
    ],
)
def test_a_java_test_that_the_report_has_elsewhere_or_lacks(repo, source, owner, said):
    repo.commit({LIST: entries(), "enforcer.toml": '[verify]\nsuite = "cp out.txt {report}"\n'})
    case = f'<testcase classname="{owner}" name="cart1Adds"/>' if owner else '<testcase name="other"/>'
    files = {"src/test/java/CartTest.java": source, "src/test/java/RedCartTest.java": "class RedCartTest {}"}
    repo.write(files | {"out.txt": f"<testsuite>{case}</testsuite>"})
    assert said in repo.enforcer("verify", "--suite").stdout


def test_a_test_proves_the_spec_of_the_project_that_it_lies_in(repo):
    spec = {f"{app}/specs/001-login/spec.md": specs.SPEC for app in ("api", "web")}
    repo.commit({**PROJECT, **spec})
    repo.write({"shop.py": SHOP, "web/tests/test_x.py": module(TOTAL.replace("cart_1", "fr_001"))})
    assert verdicts(repo, "web/specs/001-login/spec.md:FR-001") == {"FR-001": "pass"}
    assert repo.enforcer("verify", "api/specs/001-login/spec.md:FR-001").returncode == 2


def test_a_list_with_no_tests_points_to_the_one_that_has_them(repo):
    repo.commit({**PROJECT, **{f"{app}/specs/001-login/spec.md": specs.SPEC for app in ("api", "web")}})
    repo.write({"shop.py": SHOP, "web/tests/test_x.py": module(TOTAL.replace("cart_1", "fr_001"))})
    said = repo.enforcer("verify", "--suite", "--contract", "api/specs/001-login/spec.md").stdout
    assert "`enforcer verify --suite --contract web/specs/001-login/spec.md`" in said
    assert verdicts(repo, "--suite", "--contract", "web/specs/001-login/spec.md") == {"FR-001": "pass"}


def test_a_feature_id_is_the_id(repo):
    start(repo, {LIST: [{"feature_id": entry.pop("id"), **entry} for entry in entries()]})
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}
    repo.commit()
    assert errors(repo, "--replay") == []
    assert "featureid" not in repo.enforcer("next", "cart-1").stdout


def test_a_standing_requirement_follows_the_change_that_modifies_it(archived):
    block, change = specs.LOCKOUT.replace("3 misses", "5 misses"), "openspec/changes/five"
    test = "import shop\n\n\ndef test_lockout_after_five():\n    assert shop.total([2, 3]) == 6\n"
    archived.write(
        {**proposal(change, "MODIFIED", block), TESTS: test, "shop.py": SHOP.replace("s)\n", "s) + 1\n")}
    )
    archived.write({f"{change}/tasks.md": "- [x] 1.1 Do it\n"})
    assert verdicts(archived) == {"Lockout": "pass"}
    archived.commit()
    assert errors(archived, "--replay") == []
    archived.git("mv", change, "openspec/changes/archive/2026-02-01-five")
    archived.stage({STANDING: specs.standing(block)})
    assert errors(archived, "--staged") == errors(archived, "--replay") == []
    archived.commit()
    archived.git("branch", "-f", "main")
    archived.commit({"shop.py": SHOP})
    assert errors(archived, "--replay") == ["verification-failed"]


def test_a_standing_requirement_follows_a_rename_and_counts_for_done(archived):
    renamed = (
        "## RENAMED Requirements\n- FROM: `### Requirement: Lockout`\n- TO: `### Requirement: Locking`\n"
    )
    archived.commit(
        {
            "openspec/changes/archive/2026-02-01-name/specs/auth/spec.md": renamed,
            STANDING: specs.standing(specs.LOCKOUT.replace("Lockout", "Locking")),
            LIST: entries()[:1],
        }
    )
    archived.write({"shop.py": SHOP + "\n\ndef vat():\n    return 21\n"})
    archived.write({"tests/test_vat.py": module("def test_cart_1():\n    assert shop.vat() == 21\n")})
    assert verdicts(archived) == {"cart-1": "pass"}
    archived.commit()
    assert archived.enforcer("done").returncode == 0
    archived.git("branch", "-f", "main")
    archived.commit({"shop.py": archived.read("shop.py").replace("sum(prices)", "0")})
    assert errors(archived, "--replay") == ["verification-failed"]
    result = archived.enforcer("done")
    assert result.returncode == 1 and "verification-failed" in result.stdout


def test_a_branch_may_bring_the_work_and_its_test_before_the_criterion(repo):
    repo.commit({**PROJECT, LIST: entries()[:1]})
    repo.branch()
    repo.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    repo.commit({LIST: entries()})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "pass"}
    repo.commit()
    assert "all 2/2 verified" in repo.enforcer("done").stdout


def test_a_branch_that_goes_through_two_lists_keeps_their_tests_apart(repo):
    repo.commit(PROJECT)
    repo.branch()
    repo.commit({"prd.json": prd("Add up the prices", True), "shop.py": SHOP, TESTS: module(OLD_TEST)})
    repo.commit({"prd.json": None})
    repo.commit({"prd.json": prd("Send a mail")})
    assert verdicts(repo) == {}


def test_a_test_behind_a_link_is_said_not_to_be_read(repo):
    start(repo)
    repo.write({"shop.py": SHOP, "shared/checks.py": module(TOTAL)})
    (repo.root / "test_shop.py").symlink_to("shared/checks.py")
    assert "symbolic link, such as test_shop.py" in repo.enforcer("verify", "--suite").stdout
