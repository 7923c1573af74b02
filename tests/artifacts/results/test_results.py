import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.artifacts.reports import read_results
from enforcer.artifacts.results import Flaw


@pytest.mark.parametrize(
    ("attributes", "path", "name"),
    [
        ('classname="a.test.ts" name="cart &gt; adds"', "a.test.ts", ("cart", "adds")),
        ('classname="a.spec.ts" name="cart › adds"', "a.spec.ts", ("cart", "adds")),
        ('classname="cart adds" name="cart adds"', None, ("cart adds",)),
        ('classname="adds" name="cart adds" file="a.js"', "a.js", ("cart adds",)),
        ('classname="test" name="loads config.js"', None, ("loads config.js",)),
        ('classname="shop::orders" name="tests::ships"', None, ("shop", "orders", "tests", "ships")),
        ('classname="t.test_a.TestA" name="test_b[1.5]"', None, ("t", "test_a", "TestA", "test_b[1.5]")),
    ],
)
def test_each_runners_way_of_naming_a_junit_case(attributes, path, name):
    (test,) = read_results(f"<testsuites><testcase {attributes}/></testsuites>".encode())
    assert (test.path, test.name, test.status) == (path, name, "passed")


@pytest.mark.parametrize(
    ("declared", "saved", "name"),
    [
        ("ISO-8859-1", "latin-1", "café total"),
        ("windows-1252", "cp1252", "café costs 3 €"),
        ("KOI8-R", "koi8-r", "итог"),
        ("Shift_JIS", "shift_jis", "合計"),
        ("GBK", "gbk", "总计"),
        ("UTF-16", "utf-16-be", "café total"),
        # The declaration is wrong: .NET's StringWriter, PowerShell's `>`, and a file that an editor saved again.
        ("utf-16", "utf-8", "café total"),
        ("utf-8", "utf-16", "café total"),
        ("ISO-8859-1", "utf-8-sig", "café total"),
        ("US-ASCII", "utf-8", "café total"),
        ("no-such-encoding", "utf-8", "café total"),
        ("hex", "utf-8", "café total"),
    ],
)
@pytest.mark.parametrize(
    "opening", ['<?xml version="1.0" encoding="{}"?>', "\n<?xml version='1.0' encoding='{}'?>"]
)
def test_a_junit_report_is_read_in_its_encoding(opening, declared, saved, name):
    report = f'{opening.format(declared)}<testsuite><testcase name="{name}">\x1b[32mok</testcase></testsuite>'
    (test,) = read_results(report.encode(saved))
    assert (test.name, test.status) == ((name,), "passed")


def test_a_failing_to_do_of_node_is_skipped():
    case = '<testcase classname="test" name="a"><skipped type="todo"/><failure/></testcase>'
    (test,) = read_results(f'<testsuite name="cart" failures="1">{case}</testsuite>'.encode())
    assert (test.name, test.status) == (("cart", "a"), "skipped")


def test_go_events_that_stop_short():
    started = '{"Action":"run","Package":"p","Test":"TestA"}\n'
    with pytest.raises(Flaw, match="ends before package p does"):
        read_results(started.encode())
    (test,) = read_results(f'{started}{{"Action":"pass","Package":"p"}}\n'.encode())
    assert test.status == "failed" and "the process ended" in test.message


def test_playwright_stopped_by_something_other_than_a_test_file():
    report = {
        "config": {"rootDir": "/e2e"},
        "errors": [{"message": "Error: webServer was not able to start"}],
    }
    with pytest.raises(Flaw, match="webServer"):
        read_results(json.dumps(report).encode())


KEYS = st.sampled_from(
    [
        "status",
        "title",
        "location",
        "line",
        "specs",
        "tests",
        "suites",
        "results",
        "attachments",
        "contentType",
    ]
)
ANYTHING = st.recursive(
    st.sampled_from([None, 1, "passed", "expected", "image/png"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(ANYTHING)
def test_a_report_of_the_wrong_shape_is_no_pass_and_no_crash(value):
    spec = {"specs": [{"tests": [{"results": [{"attachments": [value]}]}, {"results": value}]}]}
    for report in (
        {"testResults": [{"assertionResults": [{"location": value, "failureMessages": value}]}]},
        {"config": {"rootDir": "/"}, "suites": [spec], "errors": value},
        {"Action": "output", "Test": value, "Package": value},
    ):
        with contextlib.suppress(Flaw):
            assert all(test.status != "passed" for test in read_results(json.dumps(report).encode()))
