import pytest

from enforcer.artifacts.results import ReportedTest
from enforcer.runners.suites.results import Results
from tests.support.suites import source_test

IDS = [
    "t/test_a.py::test_sum[1-2]",
    "t/test_a.py::test_sum[3-4]",
    "t/test_a.py::test_summary",
    "t/test_a.py::TestCart::test_sum",
    "t/test_b.py::test_sum",
    "t/broken/test_c.py",
    "a.test.ts::cart::adds 1 + 2",
    "a.test.ts::cart::is 50% off",
    "a.test.ts::cart::total",
    "a.test.ts::cart::total (net)",
    "src/lib.rs::tests::sums::case_1",
    "src/CartTest.java::CartTest::adds(int)[1]",
]
RESULTS = Results(
    [
        *(ReportedTest(path, tuple(name), "passed") for path, *name in (text.split("::") for text in IDS)),
        ReportedTest(None, ("shop", "orders", "ships"), "passed"),
    ]
)
IDS.append("shop::orders::ships")


@pytest.mark.parametrize(
    ("test", "positions"),
    [
        ("t/test_a.py::test_sum", [0, 1]),
        ("t/test_a.py::test_su", []),
        ("t/test_z.py::test_sum", []),
        ("t/broken/test_c.py::test_any", [5]),
        ("a.test.ts::cart::adds %i + $b", [6]),
        ("a.test.ts::cart::is %d%% off", [7]),
        ("a.test.ts::cart::total", [8]),
        ("a.test.ts::cart", []),
        ("src/lib.rs::tests::sums", [10]),
        ("src/orders.rs::ships", [12]),
    ],
)
def test_the_results_of_a_test(test, positions):
    assert [found.id for found in RESULTS.of(source_test(test))] == [IDS[n] for n in positions]


def test_a_title_may_be_filled_with_nothing():
    empty = ReportedTest("a.js", ("encode", ""), "failed")
    assert Results([empty]).of(source_test("a.js::encode::${input}")) == [empty]


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("./t/test_a.py::test_sum", [0, 1]),
        ("t/test_a.py::test_sum[3-4]", [1]),
        ("t/test_a.py::TestCart", [3]),
        ("t\\test_b.py", [4]),
        ("t/broken/", [5]),
        ("t/broken/test_c.py::test_any", [5]),
        ("test_sum", [0, 1, 3, 4]),
        ("sum", []),
        ("a.test.ts::cart > total", [8]),
        ("a.test.ts::total (net)", [9]),
        ("CartTest.adds", [11]),
        ("orders::ships", [12]),
        ("", []),
    ],
)
def test_the_results_that_a_user_names(text, positions):
    assert [found.id for found in RESULTS.named(text)] == [IDS[n] for n in positions]
