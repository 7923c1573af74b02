"""What a file is for, and what a command locks, however either is spelled."""

import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.evidence.inventory import Inventory
from tests.support.repo import feature, rules
from tests.support.shop import SHOP, TESTS, TOTAL, found, levels, start
from tests.support.verifying import LIST, invoke

FUNCTION = "def total(prices):\n    return sum(prices)\n"
TEST = "def test_total():\n    assert 1\n"
FIXTURE = "import pytest\n\n@pytest.fixture\ndef user():\n    return 1\n"


@pytest.mark.parametrize(
    ("path", "content", "others", "role"),
    [
        ("tests/test_shop.py", TEST, {}, "test"),
        ("shop/ab_test.py", TEST, {}, "test"),
        ("qa/login.py", TEST, {}, "test"),
        ("src/cart.spec.tsx", "it('adds', () => {})", {}, "test"),
        ("cart_test.go", "", {}, "test"),
        ("verify_login.py", "import app\nassert app.login()\n", {}, "test"),
        ("tests/helpers.py", FUNCTION, {}, "support"),
        ("conftest.py", "", {}, "support"),
        ("vitest.config.ts", "", {}, "support"),
        ("shop/fixtures/users.py", FIXTURE, {}, "support"),
        ("shop/fixtures/users.json", "[]", {}, "support"),
        ("web/test/server.js", "export {}", {"web/test/a.test.js": "import './server.js'"}, "support"),
        ("src/test/java/CartTest.java", "", {}, "support"),
        ("spec/cart_spec.rb", "", {}, "support"),
        ("scripts/smoke.sh", "true", {}, "support"),
        (
            "shop/fixtures/totals.py",
            FUNCTION,
            {"tests/test_a.py": "from shop.fixtures import totals"},
            "work",
        ),
        ("shop/fixtures/seed.json", "[]", {"shop/db.py": "load('fixtures/seed.json')"}, "work"),
        ("shop/ab_test.py", FUNCTION, {}, "work"),
        ("shop/test_runner.py", FUNCTION, {}, "work"),
        ("shop/testimonials.py", FUNCTION, {}, "work"),
        ("shop/db.py", "def test_connection():\n    assert ping()\n", {"app.py": "import shop.db"}, "work"),
        ("shop/test/client.py", FUNCTION, {"app.py": "from shop.test import client"}, "work"),
        (
            "app/checks.py",
            f"{FUNCTION}if __name__ == '__main__':\n    total([])\n",
            {"app/__init__.py": ""},
            "work",
        ),
        ("src/speed-test.ts", "export const run = () => 1", {}, "work"),
        ("src/lib.rs", "#[test]\nfn a() {}", {}, "work"),
        ("docs/api-spec.md", "", {}, "work"),
        ("evidence/1.png", "", {}, "bookkeeping"),
        (LIST, "[]", {}, "bookkeeping"),
    ],
)
def test_a_file_has_the_role_of_what_it_holds_and_who_uses_it(repo, path, content, others, role):
    repo.write({path: content, **others})
    with Repository.discover(repo.root) as repository:
        assert Inventory(working_snapshot(repository), lists=[LIST]).role(path) == role


CASE = "import unittest\nclass Case(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(2, 1 + 1)\n"
SCRIPT = f"{TEST}\n\ntest_total()\n"


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("timeout -k 5 60 pytest tests/test_a.py", "tests/test_a.py"),
        ('cd "my api" && pytest tests/test_a.py', "my api/tests/test_a.py"),
        ("uv run --directory api pytest tests/test_a.py::Case", "api/tests/test_a.py"),
        ("(cd api; sh -c 'pytest \"tests\"')", "api/tests/test_a.py"),
        ("python -m unittest tests.test_a", "tests/test_a.py"),
        ("python -W error -m unittest tests.test_a.Case.test_a", "tests/test_a.py"),
        ("pytest qa/login.py", "qa/login.py"),
    ],
)
def test_the_test_that_a_command_names_is_locked(repo, command, path):
    repo.commit({LIST: [feature("a", verify=command)], path: CASE})
    repo.stage({path: CASE.replace("self.assertEqual(2, 1 + 1)", "pass")})
    assert rules(repo.check(staged=True)) == ["verification-changed"]


@pytest.mark.parametrize("start", ["python -u", "env A=1 python3 -X dev", "coverage run", "python -m"])
def test_a_script_that_a_command_runs_is_locked_whole(repo, start):
    name = "tests.login" if start.endswith("-m") else "tests/login.py"
    repo.commit({LIST: [feature("a", verify=f"{start} {name}")], "tests/login.py": SCRIPT})
    repo.stage({"tests/login.py": SCRIPT.replace("\ntest_total()", "\npass")})
    assert rules(repo.check(staged=True)) == ["verification-changed"]


@pytest.mark.parametrize(
    "command", ["python app/checks.py", "pytest --cov=app/checks.py", "ruff check app/checks.py"]
)
def test_a_file_of_the_product_that_a_command_names_is_not_locked(repo, command):
    repo.commit({LIST: [feature("a", verify=command)], "app/checks.py": FUNCTION})
    repo.stage({"app/checks.py": SHOP})
    assert repo.check(staged=True).findings == ()


@pytest.mark.slow
@pytest.mark.parametrize("module", ["store.fixtures.totals", "store.ab_test"])
def test_work_in_a_file_that_is_named_like_a_test_is_sensitive(repo, module):
    start(repo)
    repo.write({f"{module.replace('.', '/')}.py": SHOP, TESTS: f"import {module} as shop\n{TOTAL}"})
    invoke(repo, "verify", "--suite")
    report = repo.check(replay="new")
    assert (found(report), levels(report)) == ([], ["sensitive"])
