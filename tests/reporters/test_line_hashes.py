import json

import pytest

from enforcer.reporters import sarif
from enforcer.reporters.sarif import line_hashes
from tests.support.repo import feature

# What github/codeql-action computes, from its own tests.
FOUR_LINES = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_hashes_are_githubs(newline):
    content = newline.join([" a", "b", "  \t\tc", " d"]).encode()
    assert list(line_hashes(content, range(1, 9)).values()) == FOUR_LINES
    assert line_hashes(b"", [1]) == {1: "c129715d7a2bc9a3:1"}


def test_lines_that_read_alike_are_numbered():
    first, third = line_hashes(b"x = 1\n" * 99, [1, 3]).values()
    assert (first[-2:], third) == (":1", first[:-1] + "3")


def test_every_sarif_result_has_one(repo):
    repo.commit({"prd.json": [feature("a")], "feature_list.json": [feature("b")]})
    repo.write({"prd.json": [feature("a", passes=True)], "feature_list.json": None})
    report = repo.check()
    results = json.loads(sarif.render(report))["runs"][0]["results"]
    gone, unproven = (result["partialFingerprints"]["primaryLocationLineHash"] for result in results)
    line = report.findings[1].line
    assert gone.endswith(":1") and unproven == line_hashes(repo.read("prd.json").encode(), [line])[line]
