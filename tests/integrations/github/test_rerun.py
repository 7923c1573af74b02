import pytest

from enforcer.integrations.github.workflows import CHECK_WORKFLOW, REVIEW_WORKFLOW

AMENDMENT = {".enforcer/amendments/one.json": "{}"}


def attempts(hub):
    return [run["run_attempt"] for run in hub.github.runs]


@pytest.mark.parametrize("status", ["completed", "in_progress"])
def test_a_review_starts_the_latest_check_again(hub, action, status):
    hub.open_pull(AMENDMENT)
    hub.add_run(CHECK_WORKFLOW, "pull_request")
    hub.add_run(CHECK_WORKFLOW, "pull_request", status)
    hub.add_run(".github/workflows/deploy.yml", "pull_request")
    hub.add_run(REVIEW_WORKFLOW, "pull_request_review")
    assert action("--task=rerun", event=hub.pull_event("pull_request_review")).code == 0
    assert attempts(hub) == [1, 2, 1, 1]


def test_on_workflow_run_it_finds_a_forks_pull_request_by_its_head(hub, action):
    hub.open_pull(AMENDMENT, fork="someone/project")
    hub.add_run(CHECK_WORKFLOW, "pull_request")
    hub.add_run(REVIEW_WORKFLOW, "pull_request_review")
    signal = hub.github.runs[-1]
    event = hub.pull_event()._replace(
        name="workflow_run", payload={"workflow_run": signal | {"pull_requests": []}}
    )
    assert action("--task=rerun", event=event).code == 0
    assert attempts(hub) == [2, 1]


def test_a_review_of_ordinary_work_costs_no_second_run(hub, action):
    hub.open_pull({"app.py": "pass\n"})
    hub.add_run(CHECK_WORKFLOW, "pull_request")
    assert action("--task=rerun", event=hub.pull_event("pull_request_review")).code == 0
    assert attempts(hub) == [1]


@pytest.mark.parametrize("status", ["completed", "in_progress"])
@pytest.mark.parametrize(
    ("states", "conclusion", "runs"),
    [
        (["APPROVED"], "failure", 2),
        (["APPROVED"], "success", 1),
        (["CHANGES_REQUESTED"], "failure", 1),
        (["CHANGES_REQUESTED"], "success", 1),
        (["DISMISSED"], "success", 2),
        (["DISMISSED"], "failure", 1),
        (["APPROVED", "CHANGES_REQUESTED"], "success", 2),
    ],
)
def test_with_no_amendment_it_starts_a_check_that_the_review_can_turn(
    hub, action, states, conclusion, runs, status
):
    hub.open_pull({"app.py": "pass\n"})
    hub.add_run(CHECK_WORKFLOW, "pull_request", status, conclusion)
    for state in states:
        hub.review(state=state)
    assert action("--task=rerun", event=hub.pull_event("pull_request_review")).code == 0
    assert attempts(hub) == [runs]


@pytest.mark.parametrize("has_run", [True, False])
def test_where_it_cannot_it_says_which_button_to_press(hub, action, has_run):
    hub.github.read_only = True
    hub.open_pull(AMENDMENT)
    if has_run:
        hub.add_run(CHECK_WORKFLOW, "pull_request")
    step = action("--task=rerun", event=hub.pull_event("pull_request_review"))
    assert step.code == 0 and step.log.startswith("::warning") and "Press Re-run" in step.log


def test_another_event_is_a_mistake_in_the_workflow(hub, action):
    assert action("--task=rerun", event=hub.push()).code == 2
