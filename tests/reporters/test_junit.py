import re
from xml.etree import ElementTree

from enforcer.check.report import Report
from enforcer.reporters import junit
from tests.support.repo import feature, picture
from tests.support.reports import finding, hostile_report


def outcomes(report):
    root = ElementTree.fromstring(junit.render(report).encode())
    found = {case.get("name"): case[0].tag for case in root.iter("testcase")}
    assert int(root.get("tests")) == len(found)
    assert (root.get("failures") == "0") == report.ok
    return found


def test_only_a_proven_criterion_passes(repo):
    inherited = feature("inherited", passes=True)
    repo.commit(
        {"prd.json": [feature("proven"), feature("open"), inherited, feature("bare"), feature("gone")]}
    )
    entries = [feature("proven", passes=True), feature("open"), inherited, feature("bare", passes=True)]
    repo.write({"prd.json": entries, "evidence/proven/shot.png": picture()})
    found = outcomes(repo.check())
    assert {name: tag for name, tag in found.items() if "evidence-inherited" not in name} == {
        "proven: Feature proven works": "system-out",
        "open: Feature open works": "skipped",
        "inherited: Feature inherited works": "skipped",
        "bare: Feature bare works": "failure",
        "evidence-missing: bare": "failure",
        "criterion-deleted: gone": "failure",
    }


def test_a_warning_neither_passes_nor_fails_and_twins_keep_their_own_names():
    twins = (finding(severity="warning"),) * 2
    assert outcomes(Report(findings=twins)) == {
        "criterion-deleted: f-1": "skipped",
        "criterion-deleted: f-1 (2)": "skipped",
    }


def test_hostile_text_stays_text():
    for report in (hostile_report(), Report(findings=(finding(message="\uffff\0]]>", log=" ::error::x"),))):
        assert outcomes(report)
        assert not re.search(r"(?m)\x1b|##\[|^\s*::", junit.render(report))
