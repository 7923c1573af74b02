"""What `audit` says of ticks with nothing behind them."""

import pytest

from enforcer.commands.audit import audit
from enforcer.core.git import Repository

LIST = "feature_list.json"
TOTAL = "def total(prices):\n    return sum(prices)\n"
COUPON = "def coupon(price):\n    rebate = price // 10\n    return price - rebate\n"
TEST_TOTAL = "from shop import *\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
TEST_COUPON = "from coupons import *\n\n\ndef test_coupon():\n    assert coupon(100) == 90\n"
GONE = {"coupons.py": None, "tests/test_coupons.py": None}


def listing(passing):
    claims = ["The total is the sum of the prices", "A coupon takes a tenth off"]
    return {
        LIST: [{"id": f"F{n}", "description": c, "passes": n <= passing} for n, c in enumerate(claims, 1)]
    }


def findings(repo, rule):
    with Repository.discover(repo.root) as repository:
        return [found for found in audit(repository).findings if found.rule == rule]


def abandoned(repo):
    return [found.criterion for found in findings(repo, "pass-abandoned")]


@pytest.fixture(params=["one by one", "together"])
def shop(repo, request):
    repo.commit(listing(0))
    first = listing(1) | {"shop.py": TOTAL, "tests/test_shop.py": TEST_TOTAL}
    repo.commit(first) if request.param == "one by one" else repo.write(first)
    repo.commit(listing(2) | {"coupons.py": COUPON, "tests/test_coupons.py": TEST_COUPON})
    return repo


def test_deleted_work_and_tests_leave_a_pass_abandoned_until_it_is_reopened(shop):
    shop.commit(GONE)
    assert abandoned(shop) == ["F2"]
    assert "warning pass-abandoned: F2" in shop.enforcer("audit").stdout
    shop.commit(listing(1))
    assert abandoned(shop) == []


@pytest.mark.parametrize(
    "later",
    [
        [GONE | {"lib/offers.py": COUPON, "tests/unit/test_offers.py": TEST_COUPON}],
        [GONE | {"offers.py": COUPON.replace("coupon", "offer")}],
        [GONE | {"shop.py": TOTAL + COUPON}],
        [GONE | {"offers.py": "def coupon(x):\n    return int(x * 0.9)\n"}],
        [{"offers.py": COUPON, "tests/test_offers.py": TEST_COUPON}, GONE],
        [GONE, {"coupons.py": COUPON, "tests/test_coupons.py": TEST_COUPON}],
        [{"tests/test_coupons.py": None}],
        [{"coupons.py": None}],
    ],
    ids=["moved", "renamed", "merged", "rewritten", "copied first", "restored", "only tests", "only work"],
)
def test_what_is_not_abandoned(shop, later):
    for files in later:
        shop.commit(files)
    assert abandoned(shop) == []


def test_work_may_be_cut_out_of_a_file_that_stays(repo):
    first = {"shop.py": TOTAL, "tests/test_shop.py": TEST_TOTAL}
    repo.commit(listing(0))
    repo.commit(listing(1) | first)
    repo.commit(
        {"shop.py": TOTAL + COUPON, "tests/test_shop.py": TEST_TOTAL + TEST_COUPON.partition("\n")[2]}
    )
    repo.commit(listing(2))
    repo.commit(first)
    assert abandoned(repo) == ["F2"]


def test_work_that_only_looks_like_what_remains_is_gone(repo):
    add, mul = (
        f"export function {name}(a, b) {{\r\n  return a {sign} b;\r\n}}\r\n" for name, sign in ("x+", "y*")
    )
    repo.commit(listing(0))
    repo.commit(listing(1) | {"x.js": add})
    repo.commit(
        listing(2) | {"y.js": "\ufeff" + mul, "y.test.js": "it('six', () => expect(y(2, 3)).toBe(6));"}
    )
    repo.commit({"y.js": None, "y.test.js": None})
    assert abandoned(repo) == ["F2"]


def test_a_setting_that_remains_may_be_the_work(repo):
    repo.commit(listing(0))
    repo.commit(listing(1) | {"release.yaml": "builds: []", "shim.py": TOTAL})
    repo.commit({"shim.py": None})
    assert abandoned(repo) == []


@pytest.mark.parametrize("ending", ["java", "groovy", "cs"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_a_pass_in_another_language_is_abandoned_too(repo, ending, is_moved):
    work = {f"src/main/Cart.{ending}": "class Cart {\n  int add(int a, int b) { return a + b; }\n}\n"}
    test = {f"src/test/CartTest.{ending}": "class CartTest { void adds() { new Cart().add(1, 2); } }"}
    repo.commit(listing(0) | {"shop.py": TOTAL, "settings.json": {}})
    repo.commit(listing(1) | work | test)
    moved = {f"lib/{path}": text for path, text in (work | test).items() if is_moved}
    repo.commit(dict.fromkeys(work | test) | moved)
    assert abandoned(repo) == ([] if is_moved else ["F1"])


SPEC = "# Login\n\n## Requirements\n\n- **FR-001**: System MUST lock an account.\n"


@pytest.mark.parametrize(
    ("task", "is_reported"),
    [
        ("[x] T002 Implement the lockout in src/auth/lockout.py", True),
        ("[X] T002 [P] Add `src/auth/lockout.py`.", True),
        ("[x] T002 Create `lockout.py`", True),
        ("[x] T002 Export it from src/auth/index.ts", True),
        ("[x] T002 Add a service in src/services/user.py", True),
        ("[x] T002 Write lib/lockout.exs", True),
        ("[x] T002 [US1] Add a delete button in src/button.tsx", True),
        ("[x] T002 Create the not-found page in src/missing.tsx", True),
        ("[x] T002 Move the rules to src/rules.py", True),
        ("[x] T002 Rename src/person.py to src/models/user.py", False),
        ("[x] T002 Create src/models/user.py (was src/person.py)", False),
        ("[x] T002 Remove the hack in src/legacy.py", False),
        ("[x] T002 Import from lodash/fp.js", False),
        ("[x] T002 The export writes out/users.json", False),
        ("[x] T002 Test that missing/file.txt gives an error", False),
        ("[x] T002 Create migrations/YYYYMMDD_users.sql", False),
        ("[ ] T002 Implement the lockout in src/auth/lockout.py", False),
        ("[x] T002 Add the session in src/auth/session.py", False),
        ("[x] T002 Add the draft in src/draft.py", False),
        ("[x] T002 Add the card in ui/UserCard.jsx", False),
        ("[x] T002 Remove src/legacy.py", False),
        ("[x] T002 Add a page (e.g. src/pages/about.tsx)", False),
        ("[x] T002 Add Node.js and Next.js/React.js, as https://example.com/a/b.html says", False),
        ("[x] T002 Write build/report.json", False),
        ("[x] T002 Add models in src/[entity]/thing.py and src/*/other.py", False),
    ],
)
def test_a_ticked_task_whose_file_was_never_created(repo, task, is_reported):
    files = ("src/models/user.py", "lib/session.py", "src/draft.py", "web/user-card.tsx", "web/index.ts")
    tasks = f"# Tasks\n\n- [x] T001 Create the model in src/models/user.py\n- {task}\n"
    repo.commit(dict.fromkeys(files, "") | {".gitignore": "build/\n", "specs/001-login/spec.md": SPEC})
    repo.commit({"specs/001-login/tasks.md": tasks, "src/draft.py": None})
    found = [(each.path, each.line) for each in findings(repo, "task-not-done")]
    assert found == ([("specs/001-login/tasks.md", 4)] if is_reported else [])
