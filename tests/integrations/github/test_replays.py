"""What the job that gives the verdict makes of a replay that ran elsewhere, or nowhere."""

import json

import pytest

from tests.support.github.lists import proven

FAILED = ("--replay=elsewhere", "--replay-result=failure")


def test_a_pass_that_no_job_replays_is_an_error(hub, action):
    hub.repo.branch()
    assert hub.repo.enforcer("verify", "login", "--", "true").returncode == 0
    hub.open_pull({"app.py": "pass\n"})
    step = action("--replay=none")
    assert (step.code, step.errors) == (1, ["evidence-insufficient"]) and "replay: new" in step.log
    assert action("--replay=new").errors == ["verification-vacuous"]


def test_a_gentle_policy_and_work_with_no_pass_need_no_replay(hub, action):
    hub.open_pull({"app.py": "pass\n"})
    assert action("--replay=none").code == 0
    hub.push_to_main({"enforcer.toml": '[evidence]\nlevel = "attached"\n'})
    hub.push(proven())
    assert action("--replay=none").code == 0


def test_a_pass_is_shown_as_replayed_only_after_that_job_passed(hub, action):
    hub.open_pull(proven())
    action(*FAILED)
    assert "Replayed" not in hub.github.comments[0]["body"]
    action("--replay-result=success")
    assert "Replayed" in hub.github.comments[0]["body"]


def test_the_comment_names_what_failed_in_the_replay_job(hub, action):
    hub.open_pull(proven() | {"login.txt": "goodbye\n"})
    handed = action("--task=replay").outputs["replay-errors"]
    step = action(*FAILED, f"--replay-errors={handed}")
    (error,) = (found for found in step.report["findings"] if found["severity"] == "error")
    assert (step.code, error["criterion"]) == (1, "login") and "fails when replayed" in error["message"]
    assert hub.github.comments[0]["body"].count("/owner/project/actions/runs/77") == 1


@pytest.mark.parametrize(
    "handed", ["[]", "{", "[1]", json.dumps([{"rule": "none", "path": "", "message": ""}])]
)
def test_what_that_job_hands_on_cannot_hide_its_failure(hub, action, handed):
    hub.open_pull(proven())
    assert action(*FAILED, f"--replay-errors={handed}").errors == ["verification-failed"]


def test_held_out_tests_need_a_replay(hub, action, tmp_path):
    hub.open_pull({"app.py": "pass\n"})
    step = action("--replay=none", f"--held-out={tmp_path}")
    assert step.code == 2 and "held-out" in step.log.lower()
