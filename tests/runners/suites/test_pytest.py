import os

import pytest

from enforcer.runners.suites.results import Results
from tests.support.suites import run, source_test, statuses

SHOP = """
import pytest, unittest
from base import Shared

def test_passes(): pass
def test_fails(): assert 1 == 2
@pytest.mark.skip(reason="later")
def test_skipped(): pass
def test_xfails(): pytest.xfail("no")
@pytest.mark.xfail
def test_xpasses(): pass
@pytest.mark.parametrize("n", [1, "a::b"])
def test_cases(n): assert n == 1
@pytest.fixture
def leaky():
    yield
    raise OSError("left open")
def test_teardown(leaky): pass
def test_deselected(): pass
class TestCart(Shared): pass
class Sub(unittest.TestCase):
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 1)
"""


@pytest.fixture
def shop(repo):
    repo.write({"api/tests/test_shop.py": SHOP})
    repo.write({"api/tests/base.py": "class Shared:\n    def test_shared(self): pass\n"})
    repo.write({"api/tests/test_broken.py": "import missing\ndef test_a(): pass\n"})
    repo.write({"api/pytest.ini": "[pytest]\naddopts = -x\n"})
    return repo


@pytest.mark.parametrize("options", ["--junitxml={report}", "-n 1"])
def test_every_test_gets_its_result_and_nothing_is_left_behind(shop, options):
    before = set(shop.root.rglob("*"))
    result = run(shop, f"cd api && PYTHONPATH=src python -m pytest -k 'not deselected' {options}")
    assert result.passed, result.log
    found = statuses(result.tests)
    expected = {
        "test_passes": "passed",
        "test_fails": "failed",
        "test_skipped": "skipped",
        "test_xfails": "skipped",
        "test_xpasses": "skipped",
        "test_cases[1]": "passed",
        "test_cases[a::b]": "failed",
        "test_teardown": "failed",
        "test_deselected": None,
        "TestCart::test_shared": "passed",
    }
    assert {name: found.get(f"api/tests/test_shop.py::{name}") for name in expected} == expected
    results = Results(result.tests)
    assert "failed" in statuses(results.of(source_test("api/tests/test_shop.py::Sub::test_sub"))).values()
    assert len(results.of(source_test("api/tests/test_shop.py::test_cases"))) == 2
    assert len(results.of(source_test("api/tests/base.py::Shared::test_shared"))) == 1
    (broken,) = results.of(source_test("api/tests/test_broken.py::test_a"))
    assert (broken.status, broken.name) == ("failed", ()) and "No module named 'missing'" in broken.message
    assert set(shop.root.rglob("*")) == before


def test_only_the_wanted_tests_run(shop):
    only = ["api/tests/test_shop.py::test_cases", "api/tests/base.py::Shared::test_shared"]
    result = run(shop, ("cd api && pytest tests", "cd web && pytest"), only, brief=True)
    assert result.passed and result.detail == "2 passed, 1 failed", result.log
    assert result.tests[1].message.startswith("AssertionError: assert 'a::b' == 1")


@pytest.mark.parametrize(
    ("body", "command", "cause"),
    [
        ("os._exit(0)", "pytest", "exited with 0 before it reported its tests"),
        ("pytest.exit('bye', returncode=0)", "pytest", "stopped early (Exit: bye)"),
        ("pass", "pytest --no-such", "unrecognized arguments: --no-such"),
        ("pass", "missing/pytest", "not found"),
    ],
)
def test_a_run_that_does_not_reach_its_end_says_why(repo, body, command, cause):
    repo.write({"test_a.py": f"import os, pytest\ndef test_a(): {body}\n"})
    result = run(repo, command)
    assert not result.passed and not result.judged and cause in result.detail


def test_a_conftest_that_does_not_load_fails_the_tests_below_it(repo):
    repo.write({"tests/conftest.py": "import missing\n"})
    repo.write({"tests/test_a.py": "def test_a(): pass\n"})
    (found,) = Results(run(repo, "pytest").tests).of(source_test("tests/test_a.py::test_a"))
    assert found.status == "failed" and "No module named 'missing'" in found.message


HOOKS = """
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed and item.name == "test_retried":
        item.ihook.pytest_runtest_call(item=item)
    report.outcome = "passed"
"""


def test_a_hook_may_retry_a_test_but_not_overrule_it(repo):
    tests = "tries = []\ndef test_retried(): tries.append(1); assert tries[1:]\ndef test_fails(): assert 0\n"
    repo.write({"a/conftest.py": HOOKS, "a/test_a.py": tests})
    assert statuses(run(repo, "pytest").tests) == {
        "a/test_a.py::test_retried": "flaky",
        "a/test_a.py::test_fails": "failed",
    }


@pytest.mark.parametrize(
    "command",
    ["(cd a && pytest) && cd b && pytest", "cd a && timeout -k 5 60 pytest 2>&1 && cd ../b && pytest"],
)
def test_a_failing_test_does_not_stop_the_commands_next_runner(repo, command):
    repo.write({"a/test_a.py": "def test_a(): assert 0", "b/test_b.py": "def test_b(): pass"})
    result = run(repo, command)
    assert result.passed and result.detail == "1 passed, 1 failed"


def test_an_edit_within_the_same_second_is_seen(repo, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (repo.root / "__pycache__").mkdir()
    repo.write({"test_a.py": "import shop\ndef test_a(): assert shop.N == 1\n"})
    for number, detail in ((1, "1 passed"), (2, "1 failed")):
        repo.write({"shop.py": f"N = {number}\n"})
        os.utime(repo.root / "shop.py", (1e9, 1e9))
        assert run(repo, "pytest").detail == detail


def test_a_case_that_the_command_did_not_deselect_counts_as_skipped(repo):
    cases = "import pytest\n@pytest.mark.parametrize('n', ['one', 'two'])\ndef test_a(n): pass\n"
    repo.write({"test_a.py": cases})
    assert list(statuses(run(repo, "pytest -k one").tests).values()) == ["passed"]
    repo.write({"conftest.py": "def pytest_collection_modifyitems(items): items.pop()\n"})
    assert list(statuses(run(repo, "pytest").tests).values()) == ["passed", "skipped"]
