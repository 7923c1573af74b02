"""A test's source, its diff and a run's log, in every format."""

import json
from dataclasses import replace
from html import unescape
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from enforcer.check.report import AmendmentReport, Report
from enforcer.core.findings import Change
from enforcer.evidence.levels import Level, Proof, ShownTest
from enforcer.reporters import annotations, blocks, html, markdown, phrases, text
from enforcer.reporters import json as json_format
from tests.support.reports import contract_report, criterion, finding, schema_errors

SOURCE = "    def test_coupon(self):\r\n        cart = Cart(100)\r\n\r\n        assert cart.total() < 100\r\n"
TEST = ShownTest("tests/test_shop.py::Shop::test_coupon", "tests/test_shop.py", 7, SOURCE)
PROOF = Proof("sensitive", True, verified=True, new=True, tests=(TEST,), flaky=True)
EDIT = Change(TEST.path, "test", TEST.id, SOURCE, SOURCE.replace("assert", "if 0:\r\n            assert"))
DIFF = [
    "  def test_coupon(self):",
    "      cart = Cart(100)",
    "",
    "-     assert cart.total() < 100",
    "+     if 0:",
    "+         assert cart.total() < 100",
]
LOG = "F\n>   assert 100 < 100\nE   AssertionError\n1 failed in 0.01s\n"


def passing(count, proof=PROOF):
    numbers = range(1, count + 1)
    entry = contract_report([criterion(n, state="pass") for n in numbers], dict.fromkeys(numbers, proof))
    return Report(contracts=(entry,))


def fences(page):
    return [(token.info, token.content) for token in MarkdownIt().parse(page) if token.type == "fence"]


def diff(before, after, most=99):
    return list(map(str, blocks.source_diff(Change("a", "test", "b", before, after), most)))


def test_a_diff_keeps_indentation_and_context():
    assert diff(EDIT.before, EDIT.after) == DIFF
    assert diff("a\n\tb", None) == ["- a", "-     b"]
    middle = "\n".join(map(str, range(20)))
    assert diff(f"{middle}\na", f"{middle}\nb")[2:6] == ["  2", "… 14 unchanged lines", "  17", "  18"]
    assert diff("", middle, most=2) == ["+ 0", "+ 1", "… 18 more changed lines"]


def test_a_change_at_the_end_of_a_long_line_shows():
    line = f"assert total([{'1, ' * 500}]) == 500"
    before, after = diff(line, f"{line} or True")
    assert (before.endswith("== 500"), after.endswith("== 500 or True"), len(after) < 300) == (True,) * 3


def test_the_comment_shows_the_source_beside_the_claim():
    page = markdown.render(passing(1), link=lambda path, line: f"https://example.com/{path}#L{line}")
    source = "def test_coupon(self):\n    cart = Cart(100)\n\n    assert cart.total() < 100\n"
    assert fences(page) == [("python", source)]
    assert "fails when the new code does nothing (sensitive)" in page and "only on a retry" in page
    assert f"[`{TEST.id}`](https://example.com/tests/test_shop.py#L7)" in page


def test_many_passes_fold_their_source_and_lose_it_before_any_is_left_out():
    report = passing(40, replace(PROOF, tests=(TEST, TEST)))
    whole = markdown.render(report)
    unfolded = whole.partition("<details><summary>35 more: replayed")[0]
    assert (len(fences(whole)), len(fences(unfolded))) == (80, 10)
    page = markdown.render(report, room=16_000)
    assert len(page.encode()) <= 16_000
    assert (page.count(TEST.id), 0 < len(fences(page)) < 80, "Details were left out" in page) == (
        80,
        True,
        True,
    )


@pytest.mark.parametrize("render", [text.render, markdown.render, html.render])
def test_every_caveat_is_told(render):
    proof = replace(PROOF, level="discriminating", locks_nothing=True, remark="no function was added")
    page = unescape(render(passing(1, proof)))
    assert len(phrases.caveats(proof)) == 3
    assert [words for words in (TEST.id, *phrases.caveats(proof)) if words not in page] == []
    assert phrases.caveats(Proof("recorded", True, new=True)) == []


@pytest.mark.parametrize("render", [text.render, markdown.render])
def test_a_check_that_is_only_its_test_is_named_once(render):
    page = render(passing(1, replace(PROOF, check=TEST.id, agent_chosen=True)))
    assert (page.count(TEST.id), "gent-chosen test: " in page) == (1, True)


@pytest.mark.parametrize("render", [text.render, markdown.render, html.render])
@pytest.mark.parametrize(
    ("proof", "words"),
    [
        (Proof("attached"), "self-reported"),
        (Proof("recorded", awaits_replay=True), "self-reported"),
        (Proof("recorded", awaits_replay=True, replayed_elsewhere=True), "another job"),
        (Proof("replayed", check="make test", project_wide=True), "inconclusive"),
        (Proof("discriminating", remark="it asserts nothing"), "inconclusive"),
    ],
)
def test_only_a_verified_pass_is_called_independent(render, proof, words):
    page = render(passing(1, replace(proof, proven=True, new=True))).split("</style>")[-1]
    assert words in page
    assert "verified" not in page and "independently" not in page


def test_every_level_is_explained():
    assert tuple(phrases.MEANINGS) == get_args(Level)


def test_an_edited_or_amended_test_shows_its_diff_and_a_failure_its_log():
    edited = finding(1, "verification-changed", before="0a1b", after="2c3d", changes=(EDIT,))
    amendment = AmendmentReport("a.json", "Why", "terminal", "", "2026-01-01", (EDIT,))
    report = Report(findings=(edited, finding(2, "verification-failed", log=LOG)), amendments=(amendment,))
    block = ("diff", "\n".join(DIFF) + "\n")
    assert fences(markdown.render(report)) == [block, ("text", LOG), block]

    printed = text.render(report)
    assert printed.count("\n".join(f"    | {line}".rstrip() for line in DIFF)) == 2
    assert "    | E   AssertionError\n" in printed

    page = html.render(report)
    assert page.count("<ins>+         assert cart.total() &lt; 100</ins>") == 2
    assert LOG.strip() + "</pre>" in unescape(page)

    commands = annotations.render(report)
    assert "%0A+     if 0:%0A" in commands and "%0AE   AssertionError%0A" in commands
    assert "0a1b" not in printed + commands + markdown.render(report)


def test_json_has_it_all():
    report = replace(passing(1), findings=(finding(1, "verification-changed", changes=(EDIT,), log=LOG),))
    data = json.loads(json_format.render(report))
    assert schema_errors("report", data) == []
    (found,), (passed,) = data["findings"], data["passes"]
    assert (found["log"], found["tests"]) == (LOG, [{"id": TEST.id, "before": SOURCE, "after": EDIT.after}])
    assert passed["tests"] == [{"id": TEST.id, "path": TEST.path, "line": 7, "text": SOURCE}]
    assert (passed["flaky"], passed["remark"]) == (True, None)
