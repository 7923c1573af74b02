"""The hardened variant: a verdict from the default branch's workflow, as a status on the head commit."""

import copy

import pytest

from tests.support.github.lists import features, proven, softened

STATUS = "enforcer-verdict"


@pytest.fixture
def verdict(hub, action):
    """Runs the verdict after the run of an event. Returns the statuses on that run's commit."""

    def run(event=None, conclusion="success", code=0):
        ended = hub.run_event(event or hub.pull_event(), conclusion)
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
