"""What needs a person comes first, is named, and is the last to be cut."""

import re
from dataclasses import replace
from html import unescape

import pytest

from enforcer.check.report import AmendmentReport, Report
from enforcer.core.findings import Change, Finding
from enforcer.evidence.levels import Proof, ShownTest
from enforcer.reporters import FORMATS, markdown, render
from tests.support.reports import contract_report, criterion, finding

LIST = "feature_list.json"
TEST = ShownTest("test_shop.py::test_tax", "test_shop.py", 4, "def test_tax():\n    assert tax(200) == 238\n")
SOUND = Proof("sensitive", True, verified=True, new=True, tests=(TEST,))
PICTURED = Proof("attached", True, new=True, artifacts=("evidence/dark.png",))
CODE = "shop.py:3  if amount == 200: return 238\ntest_shop.py:5  assert tax(200) == 238"
SUSPECT = Finding("work-suspect", "shop.py", "It holds the answer.", line=3, log=CODE)


def report_of(*proofs, **fields):
    criteria = [criterion(number, state="pass") for number in range(1, len(proofs) + 1)]
    return Report((contract_report(criteria, dict(enumerate(proofs, 1))),), **fields)


def amendment(*changes):
    return AmendmentReport("a.json", "Out of scope", "signature", "ada", "2026-01-01", changes)


def dropping(number):
    return Change(LIST, "wording", f"old-{number}", f"id: old-{number}\ndescription: Export {number}", None)


def outline(page):
    return re.findall(r"(?m)^#{3,4} (.*)", page)


def linked(path, line):
    return f"https://example.com/owner/project/blob/{'a' * 40}/{path}"


def test_errors_come_first_then_changes_then_weak_passes():
    changes = (
        Change(LIST, "attested", "f-5", None, "Feature 5 works (sha256:00)"),
        Change("test_a.py", "test", "test_a.py::test_a", "assert a", "assert b"),
        Change(LIST, "wording", "f-9", "description: Fast\nstep: 200 ms", "description: Fast\nstep: 900 ms"),
        dropping(1),
    )
    report = report_of(
        *(SOUND, PICTURED, replace(SOUND, suspects=(SUSPECT,)), Proof(new=True)),
        Proof("attested", True, verified=True, new=True),
        findings=(finding(4, "verification-failed"), replace(SUSPECT, severity="warning", line=4)),
        amendments=(amendment(*changes),),
    )
    page = markdown.render(report)
    assert outline(page) == [
        *("Errors", "`f-4` Feature 4 works"),
        *("Changed requirements and tests", "Dropped: `old-1` Export 1", "Reworded: `f-9` Fast"),
        *("Test changed: `test_a.py::test_a`", "Attested: `f-5` Feature 5 works"),
        *("Weak passes", "`f-3` Feature 3 works", "`f-2` Feature 2 works"),
        *("Newly passing", "`f-5` Feature 5 works", "`f-1` Feature 1 works"),
    ]
    assert "Also to review: 1 dropped requirement, 3 other changes, 2 weak passes." in page
    assert page.count("1. Try it") == 5 and page.count(SUSPECT.message) == 1 and "sha256" not in page


def test_an_amendment_to_what_was_asked_for_shows_its_words():
    change = Change("ISC.md", "request", "", "Export as CSV and PDF", "Export as CSV")
    assert "- Export as CSV and PDF\n+ Export as CSV\n" in markdown.render(
        Report(amendments=(amendment(change),))
    )


def test_an_anti_criterion_does_not_read_as_its_opposite():
    anti = criterion(1, "The token is logged", "pass")
    entry = contract_report([anti._replace(terms=anti.terms._replace(negative=True))], {1: SOUND})
    assert outline(markdown.render(Report((entry,))))[1] == "`f-1` Anti: The token is logged"


def test_a_pass_that_failed_in_another_job_is_not_called_unreplayed():
    awaiting = Proof("recorded", True, new=True, awaits_replay=True)
    page = markdown.render(report_of(awaiting, findings=(finding(1, "verification-failed"),)))
    assert "**Unproven:**" in page and "Not replayed" not in page


def test_honest_work_asks_for_nothing():
    elsewhere = Proof("recorded", True, new=True, awaits_replay=True, replayed_elsewhere=True)
    page = markdown.render(report_of(SOUND, elsewhere))
    assert outline(page)[0] == "Newly passing"
    assert [word for word in ("review", "⚠", "self-reported", "awaiting") if word in page] == []


def test_a_dropped_entry_without_an_id_does_not_take_the_claim_of_the_one_that_moved_up():
    moved_up = criterion(1, "Stays")
    moved_up = moved_up._replace(terms=moved_up.terms._replace(id=None))
    gone = finding(criterion="#1", before="Goes\nA step")
    assert outline(markdown.render(Report((contract_report([moved_up]),), (gone,))))[1:] == [
        "Dropped: `#1` Goes"
    ]


def test_a_test_that_two_lists_could_mean_is_given_to_neither():
    lists = tuple(contract_report([criterion(1, f"Of {path}")], path=path) for path in ("a.json", "b.json"))
    findings = (
        finding(1, "criterion-edited", path="b.json"),
        finding(1, "verification-changed", path="test_a.py"),
    )
    assert outline(markdown.render(Report(lists, findings)))[1:] == ["`b.json:f-1` Of b.json", "`f-1`"]


def test_a_rule_that_fails_the_job_is_listed_with_the_errors():
    report = Report(findings=(finding(1, "criterion-regressed", severity="warning"),))
    assert outline(markdown.render(report, failing=("error", "warning")))[0] == "Errors"


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_shows_suspect_code_beside_the_test(format_name):
    report = report_of(replace(SOUND, suspects=(SUSPECT,)), findings=(replace(SUSPECT, severity="warning"),))
    page = unescape(render(report, format_name))
    assert [line for line in CODE.splitlines() if line not in page] == []


def test_hundreds_of_passes_cost_the_reviewer_nothing_that_needs_them():
    report = report_of(
        *[SOUND] * 1500,
        *[PICTURED] * 60,
        Proof(new=True),
        findings=(finding(1561, "verification-failed", log="step 2 timed out"),),
        amendments=(amendment(*map(dropping, range(40))),),
    )
    whole, page = (markdown.render(report, room, linked) for room in (None, 65_000))
    assert len(page.encode()) <= 65_000
    needed, passes = page.split("### Newly passing")
    assert whole.startswith(needed)
    assert int(re.search(r"(\d+) more were left out", passes)[1]) + passes.count("#### ") == 1500


def test_hundreds_of_errors_are_all_named_and_the_first_of_each_kind_is_explained():
    findings = [finding(number, "evidence-insufficient", message="Why. " * 40) for number in range(1, 601)]
    findings.append(finding(601, "gate-outcome", fix="Mend the result."))
    page = markdown.render(report_of(*[PICTURED] * 601, findings=tuple(findings)), 65_000, linked)
    assert len(page.encode()) <= 65_000
    assert (page.count("#### "), "Mend the result." in page, "Details were left out" in page) == (
        601,
        True,
        True,
    )


@pytest.mark.parametrize("room", range(2000, 9000, 333))
def test_it_fits_whatever_the_room(room):
    report = report_of(
        *[SOUND, PICTURED] * 40, findings=tuple(map(finding, range(100, 130))), notices=("界",)
    )
    assert len(markdown.render(report, room, linked).encode()) <= room
