from enforcer.runners.suites.results import Results
from tests.support.suites import run, source_test, statuses

SHOP = """
import unittest
class Shared:
    def test_shared(self): pass
class Cart(Shared, unittest.TestCase):
    def test_fails(self): self.assertEqual(1, 2)
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_xfails(self): self.fail()
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 1)
class Later(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest("no database")
    def test_a(self): pass
class Leaky(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError("left open")
    def test_a(self): pass
"""
FILES = {"tests/test_shop.py": SHOP, "tests/test_broken.py": "import missing\n"}


def test_every_test_gets_its_result(repo):
    repo.write(FILES)
    result = run(repo, "python -m unittest discover -s tests -f")
    assert result.passed and statuses(result.tests) == {
        "tests/test_broken.py": "failed",
        "tests/test_shop.py::Cart::test_fails": "failed",
        "tests/test_shop.py::Cart::test_shared": "passed",
        "tests/test_shop.py::Cart::test_skipped": "skipped",
        "tests/test_shop.py::Cart::test_sub::(n=1)": "passed",
        "tests/test_shop.py::Cart::test_sub::(n=2)": "failed",
        "tests/test_shop.py::Cart::test_xfails": "skipped",
        "tests/test_shop.py::Later::test_a": "skipped",
        "tests/test_shop.py::Leaky::test_a": "failed",
    }
    assert result.tests[0].message == "ModuleNotFoundError: No module named 'missing'"
    assert len(Results(result.tests).of(source_test("tests/test_shop.py::Cart::test_sub"))) == 2


def test_only_the_wanted_tests_run(repo):
    repo.write(FILES)
    result = run(
        repo, "cd tests && python -m unittest test_shop", ["tests/test_shop.py::Shared::test_shared"]
    )
    assert statuses(result.tests) == {"tests/test_shop.py::Cart::test_shared": "passed"}
