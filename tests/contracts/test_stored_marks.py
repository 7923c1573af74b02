"""What version 0.2 stored while it took a status mark, or a line break in an id, for part of the text."""

import json

import pytest

from tests.support.places import ROOT
from tests.support.repo import files_in, rules

STORED = ROOT / "tests/stored/marks-v3"
STORY, GSD, TASKS = "docs/stories/1.2.lockout.md", ".planning/REQUIREMENTS.md", ".taskmaster/tasks/tasks.json"
PROVEN = {STORY: ["AC1", "AC2"], GSD: ["LOCK-03", "LOCK-04"], TASKS: ["1.1"]}


def proven(report):
    return {
        entry.path: [each.label for each in entry.contract.criteria if entry.is_proven(each)]
        for entry in report.contracts
    }


@pytest.mark.parametrize("is_committed", [False, True])
def test_its_receipts_amendments_and_requests_still_apply(repo, is_committed):
    repo.commit(files_in(STORED / "base"))
    repo.branch()
    (repo.commit if is_committed else repo.stage)(files_in(STORED / "head"))
    report = repo.check()
    assert (rules(report), proven(report)) == ([], PROVEN)
    assert [request.criterion for request in report.requests] == ["AC3"]


def test_its_amendment_covers_no_other_wording(repo):
    repo.commit(files_in(STORED / "base"))
    repo.stage(files_in(STORED / "head"))
    repo.stage({GSD: repo.read(GSD).replace("90 seconds", "900 seconds")})
    assert rules(repo.check(staged=True)) == ["criterion-weakened"]


def test_its_receipts_outlast_task_masters_repair(repo):
    repo.commit(files_in(STORED / "head"))
    tasks = json.loads(repo.read(TASKS))
    for number, subtask in enumerate(tasks["master"]["tasks"][0]["subtasks"], 1):
        subtask["id"] = number
    repo.stage({TASKS: tasks})
    assert rules(repo.check(staged=True)) == [] and proven(repo.check()) == PROVEN
