import json
import re

import pytest

from enforcer.reporters.json import as_data, render
from scripts.formats.report import Report as ReportModel
from tests.support.repo import feature, picture
from tests.support.reports import HOSTILE, hostile_report, schema_errors


@pytest.mark.parametrize("audit", [False, True])
def test_any_text_survives_and_is_safe_to_print(audit):
    report = hostile_report(audit)
    output = render(report)
    assert json.loads(output.encode()) == as_data(report)
    assert json.loads(output)["findings"][0]["message"] == HOSTILE
    assert not re.search(r"[\x1b\r\u202e]|##\[|^\s*::", output, re.MULTILINE)


def test_every_key_is_published():
    data = as_data(hostile_report(audit=True))
    assert schema_errors("report", data) == []
    assert ReportModel.model_validate(data).model_dump(exclude_unset=True) == data


def test_real_reports_have_the_promised_keys_and_match_the_schema(repo):
    repo.commit({"feature_list.json": [feature("a"), feature("b"), feature("c")]})
    repo.branch()
    changed = [feature("a", passes=True, notes="Seen in Firefox"), feature("b", "It mostly works")]
    repo.commit({"feature_list.json": changed, "evidence/a.png": picture()})
    checked, audited = (repo.enforcer(command, "--format", "json") for command in ("check", "audit"))
    for result in (checked, audited):
        assert schema_errors("report", json.loads(result.stdout)) == []
    data = json.loads(checked.stdout)
    assert (checked.returncode, data["schema_version"], data["ok"]) == (1, 1, False)
    assert data["contracts"] == [
        {
            "path": "feature_list.json",
            "dialect": "feature-list",
            "total": 2,
            "passing": 1,
            "proven": 1,
            "verified": 0,
        }
    ]
    edited = next(finding for finding in data["findings"] if finding["criterion"] == "b")
    assert "Feature b works" in edited["before"] and "It mostly works" in edited["after"] and edited["fix"]
    (passed,) = data["passes"]
    assert (passed["level"], passed["new"], passed["notes"]) == ("attached", True, ["Seen in Firefox"])
    assert [revision["total"] for revision in json.loads(audited.stdout)["history"]] == [3, 2]
