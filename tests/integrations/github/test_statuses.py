"""The hardened variant: a verdict from the default branch's workflow, as a status on the head commit."""

import copy

import pytest

from enforcer.integrations.github.workflows import CHECK_WORKFLOW, REVIEW_WORKFLOW
from tests.support.github.lists import features, proven, self_reported, softened

STATUS = "enforcer-verdict"


@pytest.fixture
def verdict(hub, action):
    """Runs the verdict after the run of an event. Returns the statuses on that run's commit."""

    def run(event=None, conclusion="success", code=0, path=CHECK_WORKFLOW):
        ended = hub.run_event(event or hub.pull_event(), conclusion, path)
        run.step = action(
            "--task=verdict", "--replay=elsewhere", f"--replay-result={conclusion}", event=ended
        )
        assert run.step.code == code, run.step.log
        return hub.github.statuses_of(ended.payload["workflow_run"]["head_sha"])

    return run


def test_a_forks_cheat_is_red_whatever_its_own_workflow_said_and_then_green(hub, verdict):
    hub.open_pull(softened(), fork="someone/project")
    assert verdict() == {STATUS: "failure"} and verdict.step.outputs["verdict"] == "fail"
    pending, failure = (status for _, status in hub.github.statuses)
    assert (pending["state"], failure["description"]) == ("pending", "1 error")
    assert failure["target_url"].endswith("/owner/project/actions/runs/77")
    (comment,) = hub.github.comments
    assert "criterion-weakened" in comment["body"] and len(hub.github.review_comments) == 1
    hub.push(proven())
    assert verdict() == {STATUS: "success"}
    assert hub.github.comments == [comment] and "✅" in comment["body"]


def test_a_failed_run_is_blamed_on_the_replay_only_where_nothing_else_explains_it(hub, verdict):
    hub.open_pull(softened())
    verdict(conclusion="failure")
    assert verdict.step.errors == ["criterion-weakened"]
    hub.push(proven())
    assert verdict(conclusion="cancelled") == {STATUS: "failure"}
    assert verdict.step.errors == ["verification-failed"]


def test_a_pass_against_another_branch_does_not_count_for_the_default_one(hub, verdict):
    hub.repo.branch("softening")
    hub.push(softened())
    hub.open_pull({"app.py": "pass\n"}, base="softening")
    assert verdict() == {f"{STATUS} (softening)": "success"}
    hub.retarget("main")
    assert verdict()[STATUS] == "failure"


def test_a_draft_with_the_same_head_does_not_excuse_a_ready_pull_request(hub, verdict):
    isc = "criteria:\n  - {id: ISC-1, claim: Links resolve, verification: Follow each}\n"
    hub.open_pull({"isc.yaml": isc, "app.py": "pass\n"})
    hub.github.pulls.append(copy.deepcopy(hub.pull) | {"number": 2, "draft": True})
    assert verdict() == {STATUS: "failure"}


def test_a_run_for_an_old_head_or_a_push_sets_nothing(hub, verdict):
    hub.open_pull(proven())
    old = hub.pull_event()
    for event in (old, hub.push(softened())):
        assert verdict(event) == {} and verdict.step.outputs == {"verdict": "skipped"}


@pytest.mark.parametrize("names_its_own_head", [False, True])
def test_the_merge_queue_gets_its_status(hub, verdict, names_its_own_head):
    for files, state in ((softened(), "failure"), (features() | proven(), "success")):
        hub.open_pull(files)
        event = hub.queue_event()
        group = event.payload["merge_group"]
        if names_its_own_head:
            group["head_ref"] = group["head_ref"].replace(group["base_sha"], event.sha)
        assert verdict(event) == {STATUS: state}


def test_what_could_not_be_checked_replaces_an_earlier_success(hub, verdict):
    hub.open_pull(proven())
    assert verdict() == {STATUS: "success"}
    hub.remote_url = str(hub.folder / "gone")
    assert verdict(code=2) == {STATUS: "error"}


def test_a_status_is_tried_again_and_a_refusal_names_the_permission(hub, verdict):
    hub.open_pull(proven())
    hub.github.fail("POST", "statuses", 502, times=2)
    assert verdict() == {STATUS: "success"}
    hub.github.read_only = True
    verdict(code=2)
    assert "statuses: write" in verdict.step.log


def test_it_runs_no_code_and_needs_its_event(hub, action):
    hub.open_pull(proven())
    step = action("--task=verdict", "--replay=new", event=hub.run_event(hub.pull_event()))
    assert step.code == 2 and "Replay is refused" in step.log
    assert action("--task=verdict").code == 2


@pytest.fixture
def reviewed(hub, verdict):
    """A review, and the verdict that the end of its workflow starts. No other follows."""

    def run(state, check_ends="success", code=0):
        hub.review(state=state)
        hub.github.next_conclusion = check_ends
        return verdict(hub.pull_event("pull_request_review"), code=code, path=REVIEW_WORKFLOW)[STATUS]

    return run


@pytest.mark.parametrize("work", [self_reported, proven], ids=["no check", "shallow in the replay job"])
@pytest.mark.parametrize("withdrawal", ["DISMISSED", "CHANGES_REQUESTED"])
def test_an_approval_turns_it_green_and_its_withdrawal_red(hub, verdict, reviewed, work, withdrawal):
    hub.open_pull(work(), fork="someone/project")
    hub.add_run(CHECK_WORKFLOW, "pull_request", conclusion="failure")
    assert verdict(conclusion="failure") == {STATUS: "failure"}
    assert reviewed("APPROVED") == "success"
    assert reviewed(withdrawal, check_ends="failure") == "failure"
    assert [status["state"] for _, status in hub.github.statuses] == [
        state for end in ("failure", "success", "failure") for state in ("pending", end)
    ]
    assert hub.github.runs[0]["run_attempt"] == 3


@pytest.mark.parametrize("conclusion", ["success", "failure"])
def test_a_review_that_changes_nothing_keeps_the_replays_result(hub, reviewed, conclusion):
    hub.open_pull(proven())
    hub.add_run(CHECK_WORKFLOW, "pull_request", conclusion=conclusion)
    assert reviewed("CHANGES_REQUESTED") == conclusion and hub.github.runs[0]["run_attempt"] == 1


@pytest.mark.parametrize("has_run", [True, False])
def test_a_withdrawal_that_cannot_be_checked_does_not_stay_green(hub, verdict, reviewed, has_run):
    hub.open_pull(proven())
    assert verdict() == {STATUS: "success"}
    if has_run:
        hub.add_run(CHECK_WORKFLOW, "pull_request")
        hub.github.fail("POST", "rerun", 403)
    assert reviewed("DISMISSED", code=2) == "error" and "Press Re-run" in verdict.step.log


def test_a_workflow_that_borrows_the_checks_name_does_not_speak_for_the_replay(hub, verdict):
    hub.open_pull(proven())
    hub.add_run(CHECK_WORKFLOW, "pull_request", "in_progress", "failure")
    assert verdict(path=".github/workflows/other.yml") == {STATUS: "failure"}
