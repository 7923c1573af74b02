import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from enforcer.check.report import AmendmentReport, Report, RequestReport, Revision
from enforcer.core.findings import Change
from enforcer.evidence.levels import Proof, ShownTest
from enforcer.reporters.markdown import render
from enforcer.reporters.markdown_text import code, prose
from tests.support.reports import contract_report, criterion, finding, hostile_report

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub or GitLab would bring to life in text that is not code.
LIVE = re.compile(r"@|#\d|://|www\.|\$|:\w+:|[\[{][-+]")
PIECES = [
    *"`*_~[]{}%^()<>&#!|\\@$:-+=.1aé \n\r\t\x1b",
    "```",
    "<b>",
    "<!--",
    "&#64;",
    "http://",
    "www.",
    "##[",
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def tokens(markdown):
    return [token for block in PARSER.parse(markdown) for token in (block, *(block.children or ()))]


def assert_inert(markdown):
    found = tokens(markdown)
    assert not {token.type for token in found} & {
        "html_block",
        "html_inline",
        "link_open",
        "image",
        "em_open",
        "s_open",
    }
    assert not any(LIVE.search(token.content) for token in found if token.type == "text")
    assert not re.search(r"(?m)^\s*::|##\[|[\x1b\r]", markdown)


def everything(text):
    tests = (ShownTest(f"a.py::{text}", text, 1, text),)
    proof = Proof(
        "recorded",
        True,
        new=True,
        artifacts=(f"evidence/{text}.png", text),
        check=text,
        agent_chosen=True,
        tests=tests,
    )
    change = Change("feature_list.json", "wording", text, "before", text)
    other = change._replace(aspect=text)
    passing = criterion(1, text, "pass", (text,))
    passing = passing._replace(terms=passing.terms._replace(steps=(text, text)))
    return Report(
        contracts=(contract_report([passing], {1: proof}, changed=True),),
        findings=(
            finding(2, "gate-outcome", message=text, fix=text, before="before", after=text, path=text),
            finding(3, "evidence-missing", log=text, changes=(change._replace(aspect="test"),)),
            finding(4, "criterion-deleted", before="The whole claim"),
            finding(5, "criterion-regressed", severity="warning"),
        ),
        requests=(RequestReport("request.json", "feature_list.json", text, text, text),),
        amendments=(
            AmendmentReport("amendment.json", text, "review", text, "2026-01-01T00:00:00Z", (change, other)),
        ),
        notices=(text,),
    )


HEADINGS = [
    "❌ Enforcer: 3 errors, 1 warning",
    *("Errors", "Changed requirements and tests", "Requests waiting for a person", "Warnings"),
    *("Newly passing", "About this check"),
]


def headings(markdown, tags=("h1", "h2", "h3")):
    pairs = pairwise(PARSER.parse(markdown))
    return [text.content for block, text in pairs if block.type == "heading_open" and block.tag in tags]


def test_the_verdict_and_progress_lead_and_what_needs_a_person_follows():
    markdown = render(everything("plain"))
    assert headings(markdown) == HEADINGS
    assert "`feature_list.json`: 1 of 1 passing" in markdown.split("###")[0]
    for part in ("- The whole claim", "**Fix:** Restore it.", "self-reported", "Agent-chosen check: `plain`"):
        assert part in markdown


@settings(max_examples=150, deadline=None)
@given(hostile)
@example(":1")
def test_users_text_changes_no_structure(text):
    markdown = render(everything(text))
    assert_inert(markdown)
    assert (headings(markdown), len(headings(markdown, ["h4"]))) == (HEADINGS, 8)


@pytest.mark.parametrize("audit", [False, True])
def test_the_worst_text_stays_text(audit):
    markdown = render(hostile_report(audit))
    assert_inert(markdown)
    markdown.encode()


@settings(max_examples=300, deadline=None)
@given(hostile.filter(lambda text: text.strip() and "\x1b" not in text))
def test_escaping_loses_nothing(text):
    def shown(markdown):
        return "".join(t.content for t in tokens(f"- {markdown}") if t.type in ("text", "code_inline"))

    expected = " ".join(text.split()).replace("##[", "## [")
    assert shown(code(text)) == expected
    assert re.sub("[` ]", "", shown(prose(text))) == re.sub("[` ]", "", expected)


def test_a_command_in_a_fix_stays_code_and_a_file_name_stays_plain():
    text = 'Restore feature_list.json, or run `enforcer ask a --reason "..."`.'
    assert prose(text) == text


def test_many_findings_of_one_kind_are_folded_and_hide_no_other():
    findings = (*map(finding, range(1, 201)), finding(201, "policy-loosened"))
    unfolded, _, folded = render(Report(findings=findings)).partition(
        "<details><summary>195 more: criterion-deleted"
    )
    assert (unfolded.count("criterion-deleted"), "policy-loosened" in unfolded) == (5, True)
    assert folded.count("criterion-deleted") == 195


@pytest.mark.parametrize("room", [3000, 10_000, 65_000])
def test_a_long_section_crowds_out_no_other_and_the_count_adds_up(room):
    report = everything("plain")
    requests = tuple(RequestReport("r", "prd.json", f"US-{number}", "界" * 100) for number in range(300))
    markdown = render(replace(report, requests=requests), room)
    assert len(markdown.encode()) <= room and headings(markdown) == HEADINGS
    left_out = re.search(
        r"(\d+) more were left out", markdown.split("### Requests")[1].split("### Warnings")[0]
    )
    assert (int(left_out[1]) if left_out else 0) + markdown.count("prd.json:US-") == 300


def test_a_change_at_the_end_of_a_long_claim_is_visible():
    start = "word " * 2000
    markdown = render(Report(findings=(finding(before=f"{start}must", after=f"{start}may"),)))
    assert re.search(r"- .*must\n  \+ .*may\n", markdown) and len(markdown) < 1000


def test_notes_are_collapsed_and_do_not_turn_it_red():
    markdown = render(Report(findings=(finding(rule="criterion-added", severity="note"),)))
    assert markdown.startswith("## ✅") and "<details><summary>1 note</summary>" in markdown


def test_an_audit_goes_by_commit():
    first, second = "a" * 40, "b" * 40
    report = Report(
        contracts=(contract_report([criterion(1, state="pass")], {1: Proof()}),),
        findings=(
            finding(2, commit=second),
            finding(1, "evidence-missing", severity="warning", commit=second),
        ),
        history=(
            Revision(first, 0, "Test", "Add the list", "feature_list.json", 2, 0),
            Revision(second, 86_400, "Test", "Tidy up", "feature_list.json", 1, 1),
        ),
    )
    markdown = render(report)
    assert "1 criterion dropped, in 1 of the 2 commits" in markdown and "0 of 1 pass has evidence" in markdown
    assert "- `bbbbbbb` 1970-01-02, Test: Tidy up\n  - ❌ f-2: It is gone. (criterion-deleted" in markdown
    assert "Tidy up (**evidence-missing**: f-1)" in markdown and "Fix:" not in markdown


def test_no_contract_is_said():
    assert "No contract found" in render(Report())
    assert "No contract found" not in render(Report(notices=("run.trace: every gate holds.",)))
