import re

import pytest

from enforcer.check.report import Report
from enforcer.reporters.annotations import render
from tests.support.reports import finding, hostile_report


def test_a_finding_is_one_command_with_its_place_diff_and_fix():
    found = finding(
        7, "criterion-edited", path="a,b:c%.json", column=3, before="within 5%", after="within 9%"
    )
    assert render(Report(findings=(found,))).splitlines() == [
        "::error file=a%2Cb%3Ac%25.json,line=7,col=3,title=criterion-edited::"
        "f-7: It is gone.%0Awithin [-5-]{+9+}%25%0AFix: Restore it.",
        "Enforcer: 1 error.",
    ]


def test_severities_and_notices_have_their_levels():
    findings = (finding(severity="warning", line=None), finding(severity="note"))
    lines = render(Report(findings=findings, notices=("The judge is down.",))).splitlines()
    assert [line.split("::")[1] for line in lines[:3]] == [
        "notice title=Enforcer",
        "warning file=feature_list.json,title=criterion-deleted",
        "notice file=feature_list.json,line=1,title=criterion-deleted",
    ]


def test_past_the_runners_ten_every_kind_still_shows_and_the_rest_are_counted():
    findings = (*(finding(number) for number in range(1, 201)), finding(300, "evidence-missing"))
    errors = render(Report(findings=findings)).splitlines()[:-1]
    assert len(errors) == 10 and "title=evidence-missing" in errors[1]
    assert errors[-1].startswith("::error title=Enforcer%3A 192 more errors::192 criterion-deleted: f-9, ")


def test_a_long_message_keeps_its_fix_within_the_runners_limit():
    text = "word " * 5000
    line = render(Report(findings=(finding(message=text, before="\n".join(text.split())),))).splitlines()[0]
    assert len(line.replace("%0A", "\n")) < 4096 and line.endswith("Fix: Restore it.")


@pytest.mark.parametrize("audit", [False, True])
def test_users_text_starts_no_command(audit):
    output = render(hostile_report(audit))
    assert all(
        re.match(r"::(error file|error title|notice title)=", line) for line in output.split("\n")[:-1]
    )
    assert not re.search(r"##\[|[\x1b\r]|\n::error::forged", output)
