import json

from enforcer.check.report import Report
from enforcer.reporters import code_quality
from tests.support.reports import finding, hostile_report


def issues(*findings):
    return json.loads(code_quality.render(Report(findings=findings)))


def test_each_finding_has_what_gitlab_needs():
    (issue,) = issues(finding(7, before="within 200 ms", after="within 900 ms"))
    assert issue["location"] == {"path": "feature_list.json", "lines": {"begin": 7}}
    assert (issue["check_name"], issue["severity"]) == ("criterion-deleted", "blocker")
    assert issue["description"] == "f-7: It is gone. within [-200-]{+900+} ms Fix: Restore it."
    assert issues() == []


def test_fingerprints_tell_twins_apart_and_survive_a_move():
    first, twin = (issue["fingerprint"] for issue in issues(finding(1), finding(1)))
    assert twin != first == issues(finding(1, line=50))[0]["fingerprint"]


def test_hostile_text_stays_text():
    text = code_quality.render(hostile_report())
    assert json.loads(text.encode()) and "\x1b" not in text and "##[" not in text
