"""Honest and hollow tests side by side, replayed with real runners."""

import pytest

from enforcer.evidence import replay
from tests.support.repo import feature
from tests.support.shop import SHOP, TESTS, start
from tests.support.suites import require_runner
from tests.support.verifying import LIST, invoke

pytestmark = pytest.mark.slow

REAL, SHALLOW, VACUOUS = "sensitive", "shallow", "vacuous"
AS_BEFORE = "its tests hold with the old code of the functions that changed"


@pytest.fixture
def grades(repo, monkeypatch):
    """Replays the branch, and gives each criterion's doubt, or else its caveat or its level."""
    subjects, try_variants = [], replay.try_variants
    monkeypatch.setattr(
        replay, "try_variants", lambda own, *rest: (subjects.extend(own), try_variants(own, *rest))
    )

    def replayed():
        subjects.clear()
        repo.check(replay="new")
        return [each.grade.doubt or each.grade.caveat or each.grade.level for each in subjects]

    return replayed


def listed(count, claim=None):
    return [feature(f"cart-{number + 1}", claim and f"{claim} {number}") for number in range(count)]


def pytests(bodies, header="import shop\n"):
    return header + "".join(f"\n\ndef test_cart_{n}():\n    {body}\n" for n, body in enumerate(bodies, 1))


def expect(repo, grades, base, work, cases, header="import shop\n", claim=None):
    start(repo, {LIST: listed(len(cases), claim), **base})
    repo.write({**work, TESTS: pytests(cases, header)})
    result = invoke(repo, "verify", "--suite")
    assert result.exit_code == 0, result.output
    assert dict(zip(cases, grades(), strict=True)) == cases


def test_work_outside_functions_is_put_back(repo, grades):
    base = (
        "import dataclasses, sqlite3\nLIMIT = 1\nROUTES = {}\nHOOKS = []\n"
        "@dataclasses.dataclass\nclass Item:\n    name: str\n"
        "def page():\n    return open('page.html').read()\n"
        "def indexes():\n    db = sqlite3.connect(':memory:')\n    db.executescript(open('schema.sql').read())\n"
        "    return db.execute('pragma index_list(t)').fetchall()\n"
    )
    head = base.replace("LIMIT = 1", "LIMIT = 5").replace("str\n", "str\n    size: int\n    tax: int = 7\n")
    head += f"RATE = 10\nROUTES['/'] = page\nHOOKS.append(page)\nclass Empty:\n    pass\n{SHOP}"
    table = "create table t (a);"
    cases = {
        "assert len(shop.indexes()) == 1": REAL,
        "assert 'Welcome' in shop.page()": REAL,
        "assert shop.LIMIT == 5": REAL,
        "assert shop.RATE == 10": REAL,
        "assert shop.ROUTES['/'] is shop.page": REAL,
        "assert shop.HOOKS == [shop.page]": REAL,
        "assert shop.Item('a', size=2).size == 2": REAL,
        "assert hasattr(shop, 'RATE') and shop.Empty": SHALLOW,
        "assert 'RATE = 10' in open('shop.py').read()": SHALLOW,
        "assert shop.total([1]) is not None": SHALLOW,
    }
    before = {"shop.py": base, "schema.sql": table, "page.html": ""}
    work = {"shop.py": head, "schema.sql": table + "create index i on t (a);", "page.html": "Welcome"}
    expect(repo, grades, before, work, cases)


def test_a_change_with_no_function_is_emptied_too(repo, grades):
    cases = {"assert shop.RATE == 10": REAL, "assert shop.Loop": SHALLOW}
    expect(repo, grades, {}, {"shop.py": "RATE = 10\nclass Loop:\n    pass\n"}, cases)


def test_predicates_absences_and_rewritten_functions(repo, grades):
    base = (
        "def accepts(age):\n    return True\ndef first(a):\n    return a[0]\n"
        "def ship():\n    assert False, 'later'\ndef same():\n    return 1\n"
    )
    head = (
        "def accepts(age):\n    return age < 60\ndef first(a):\n    return a[0] if a else None\n"
        "def ship():\n    return 'sent'\ndef same():\n    return 1\n"
        "def is_even(n):\n    return n % 2 == 0\ndef find(a):\n    return {1: 2}.get(a)\ndef later():\n    pass\n"
    )
    cases = {
        "assert shop.accepts(1)": AS_BEFORE,
        "assert not shop.accepts(99)": REAL,
        "assert shop.same() == 1": VACUOUS,
        "shop.accepts(1); assert True": VACUOUS,
        "assert shop.first([]) is None": REAL,
        "shop.first([]); assert 1 + 1 == 2": SHALLOW,
        "shop.first([]); assert shop": SHALLOW,
        "shop.ship(); assert shop": SHALLOW,
        "assert shop.is_even(2)": REAL,
        "assert shop.is_even(2) is not None": SHALLOW,
        "assert shop.find(5) is None": REAL,
        "assert shop.later() is None": SHALLOW,
        "__import__('json').dumps(shop.find(1)); assert shop": SHALLOW,
    }
    expect(repo, grades, {"shop.py": base}, {"shop.py": head}, cases)


@pytest.mark.parametrize(("header", "load"), [("import shop\n", ""), ("", "import shop; ")])
def test_a_module_that_needs_its_work_to_load_proves_nothing_by_loading(repo, grades, header, load):
    cases = {f"{load}assert shop.total": SHALLOW, f"{load}assert shop.total([2]) == 2": REAL}
    expect(repo, grades, {}, {"shop.py": f"{SHOP}assert total([1]) == 1\n"}, cases, header)


def test_a_fixture_that_needs_the_work_proves_nothing(repo, grades):
    work = "def create():\n    def home():\n        return 'hi'\n    return {'/': home}\n"
    header = (
        "import pytest, shop\napp = {}\n@pytest.fixture(autouse=True)\ndef made():\n"
        "    assert '/' in shop.create()\n    app.update(shop.create())\n"
    )
    expect(
        repo,
        grades,
        {},
        {"shop.py": work},
        {"assert app": SHALLOW, "assert app['/']() == 'hi'": REAL},
        header,
    )


def test_a_test_must_reach_the_function_that_its_claim_names(repo, grades):
    work = (
        "class Loop:\n    def __init__(self):\n        self.turns = 0\n    def run(self):\n        return 3\n"
        "def main():\n    return Loop().run()\n"
    )
    cases = {
        "assert shop.Loop().turns == 0  # run()": SHALLOW,
        "assert shop.main() == 3": REAL,
        "assert shop.Loop().run() == 3": REAL,
    }
    expect(repo, grades, {}, {"shop.py": work}, cases, claim="`Loop.run()` takes turn")


def test_an_old_pass_that_gains_a_test_is_tried_on_the_emptied_project(repo, grades):
    entries = [entry | {"passes": True} for entry in listed(3)]
    entries[2]["verify"] = {"file": "shop.py"}
    start(repo, {LIST: entries, "shop.py": SHOP})
    repo.write({TESTS: pytests(["assert shop.total([2, 3]) == 5", "assert shop.coupon"])})
    invoke(repo, "verify", "cart-1", "cart-2", "cart-3")
    assert grades() == [REAL, SHALLOW, "discriminating"]


def test_a_pass_that_brought_no_work_is_pointed_out(repo, grades):
    start(repo, {LIST: listed(3)})
    bodies = ["assert shop.total([2]) == 2", "assert shop.total([3]) == 3", "assert shop.coupon(10) == 9"]
    commits = []
    for number, work in enumerate([SHOP.partition("def coupon")[0]] * 2 + [SHOP], 1):
        repo.write({"shop.py": work, TESTS: pytests(bodies[:number])})
        invoke(repo, "verify", f"cart-{number}")
        repo.commit()
        commits.append(repo.git("rev-parse", "HEAD")[:7])
    invoke(repo, "verify", "--suite")
    assert grades() == [REAL, f"no work came with it: its tests already held at {commits[0]}", REAL]


JAVASCRIPT = """
const RATE = 10;
const money = Intl.NumberFormat("en");
const total = (prices) => prices.reduce((a, b) => a + b, 0);
const isEven = (n) => n % 2 === 0;
function create() { return { routes: [() => "hi"] }; }
if (total([1]) !== 1) throw new Error("broken");
module.exports = { RATE, money, total, isEven, create };
"""


@pytest.mark.parametrize("runner", ["vitest run --globals", "jest", "node --test"])
def test_javascript_stubs_act_only_in_a_tests_body(repo, grades, monkeypatch, runner):
    cases = {
        "assert.strictEqual(shop.total([2, 3]), 5)": REAL,
        "assert.strictEqual(shop.RATE, 10)": REAL,
        "assert.ok(shop.isEven(2))": REAL,
        "assert.strictEqual(home(), 'hi')": REAL,
        "assert.strictEqual(shop.money.format(1000), '1,000')": REAL,
        "assert.ok(shop.total && shop.money)": SHALLOW,
        "shop.total([1]); assert.ok(home)": SHALLOW,
    }
    require_runner(runner.split()[0], monkeypatch, repo)
    setup = f"ln -s {(repo.root / 'node_modules').resolve()} node_modules"
    files = {LIST: listed(len(cases)), "package.json": {}, ".gitignore": "node_modules\n"}
    start(repo, files, verify=f'suite = "{runner}"\nsetup = "{setup}"')
    header = "const { test, beforeEach } = require('node:test');\n" * runner.startswith("node")
    header += "const assert = require('node:assert');\nconst shop = require('../shop.js');\nlet home;\n"
    header += "beforeEach(() => { [home] = shop.create().routes; home.name.length; });\n"
    tests = (f"test('cart-{n}', () => {{ {body}; }});\n" for n, body in enumerate(cases, 1))
    repo.write({"shop.js": JAVASCRIPT, "test/shop.test.js": header + "".join(tests)})
    result = invoke(repo, "verify", "--suite")
    assert result.exit_code == 0, result.output
    assert dict(zip(cases, grades(), strict=True)) == cases
