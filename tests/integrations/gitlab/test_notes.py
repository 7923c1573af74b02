from functools import partial

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.integrations.gitlab.notes import Notes
from enforcer.integrations.hosting.threads import MARKER
from tests.support.github.lists import features, proven, softened
from tests.support.gitlab import PROJECT, TOKEN
from tests.support.repo import rules

pytestmark = pytest.mark.slow


@pytest.fixture
def noted(check):
    return partial(check, ENFORCER_GITLAB_TOKEN=TOKEN)


def test_one_note_is_kept_up_to_date_among_many(gitlab, noted):
    others = [dict(gitlab.add_note("someone", f"{MARKER}\nQuoted {number}")) for number in range(120)]
    gitlab.push(softened())
    noted()
    note = gitlab.notes[-1]
    assert "criterion-weakened" in note["body"] and f"/{PROJECT}/-/blob/" in note["body"]
    gitlab.add_note("project_7_bot", note["body"])
    gitlab.push(proven())
    for _ in range(2):
        noted(gitlab.request_job("merged_result"))
    assert gitlab.notes == [*others, note] and "✅" in note["body"]
    assert [request.method for request in gitlab.requests if request.method != "GET"] == [
        "POST",
        "PUT",
        "DELETE",
    ]


def test_a_branchs_pipeline_finds_its_merge_request_and_other_work_gets_no_note(gitlab, noted):
    for files, count in (({"app.py": "pass\n"}, 0), (softened(), 1)):
        noted(gitlab.job(gitlab.push(files), CI_COMMIT_BRANCH="work", CI_OPEN_MERGE_REQUESTS=f"{PROJECT}!3"))
        assert len(gitlab.notes) == count


def test_no_text_runs_as_a_quick_action(gitlab, noted):
    text = "/approve\n/merge\r\n```\n/close"
    gitlab.push(features(login={"description": text}, search={"id": text, "passes": True, "notes": text}))
    noted()
    assert "/merge" in gitlab.notes[0]["body"]
    api = gitlab.url + gitlab.API
    Notes(api, f"{api}/projects/7/merge_requests/3", TOKEN).keep_report(f"{text}\n\r/lock", create=True)
    assert "/lock" in gitlab.notes[0]["body"] and gitlab.quick_actions == []


def test_an_old_pipeline_leaves_the_note_alone(gitlab, noted):
    gitlab.push(proven())
    old = gitlab.request_job()
    gitlab.push(softened())
    noted()
    assert "moved on" in noted(old)["notices"][-1] and "❌" in gitlab.notes[0]["body"]


@pytest.mark.parametrize("status", [429, 503, 0])
def test_a_read_is_tried_three_times(gitlab, noted, status):
    gitlab.push(softened())
    gitlab.fail("GET", "notes", status, times=2)
    assert noted()["notices"] == [] and len(gitlab.notes) == 1


def test_a_post_that_failed_late_is_not_made_twice(gitlab, noted):
    gitlab.push(softened())
    gitlab.fail("POST", "notes", 502, times=1, acted=True)
    assert noted()["notices"] == [] and len(gitlab.notes) == 1


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "`api` scope"), (503, "503"), (0, "broke off"), (200, "read")]
)
def test_no_fault_of_gitlabs_changes_the_verdict(gitlab, noted, status, advice):
    gitlab.push(softened())
    gitlab.fail(".*", "", status)
    report = noted()
    assert rules(report) == ["criterion-weakened"] and advice in report["notices"][-1]


def test_a_green_note_does_not_stand_for_what_could_not_be_checked(gitlab, noted):
    gitlab.push(proven())
    noted()
    gitlab.push({"app.py": "pass\n"})
    job = gitlab.request_job()
    job.checkout.git("remote", "remove", "origin")
    with pytest.raises(EnforcerError):
        noted(job)
    assert "could not check" in gitlab.notes[0]["body"]
