"""A maintainer's review of the last commit attests a self-reported or shallow pass, and cures nothing else."""

import pytest

from tests.support import shop
from tests.support.github.lists import features, proven, self_reported
from tests.support.repo import PASSING_LOG
from tests.support.verifying import invoke

pytestmark = pytest.mark.slow

INSUFFICIENT = ["evidence-insufficient"]
ENOUGH = "approving review of this commit is enough"


def gate(result):
    return "--replay=elsewhere", f"--replay-result={result}"


@pytest.fixture
def jobs(action):
    """Runs the two jobs of the generated workflow, and returns both steps."""

    def run(event=None):
        replay = action("--task=replay", event=event)
        return replay, action(*gate("failure" if replay.code else "success"), event=event)

    return run


def verdict(hub, action, conclusion):
    action("--task=verdict", *gate(conclusion), event=hub.run_event(hub.pull_event(), conclusion))
    return hub.github.statuses_of(hub.pull["head"]["sha"])["enforcer-verdict"]


def comment(hub):
    (only,) = hub.github.comments
    return only["body"]


def verify_suite(hub, files):
    hub.repo.write(files)
    result = invoke(hub.repo, "verify", "--suite")
    assert result.exit_code == 0, result.output
    hub.repo.commit()


def test_every_job_refuses_a_self_reported_pass_until_it_is_approved(hub, action, jobs):
    hub.open_pull(self_reported())
    assert [step.errors for step in jobs()] == [INSUFFICIENT] * 2
    assert ENOUGH in comment(hub) and hub.github.review_comments == []
    assert action().errors == INSUFFICIENT
    assert verdict(hub, action, "success") == "failure"
    assert [step.errors for step in jobs(hub.queue_event())] == [INSUFFICIENT] * 2

    hub.review()
    assert [(step.code, step.outputs["verified"]) for step in jobs()] == [(0, "1")] * 2
    assert "(attested, approved in review by maintainer)" in comment(hub)
    assert verdict(hub, action, "success") == "success"
    hub.push_to_main({"other.py": "pass\n"})
    assert [step.code for step in (*jobs(hub.queue_event()), *jobs(hub.squash()))] == [0] * 4


@pytest.mark.parametrize(
    ("login", "why"),
    [
        ("author", "they wrote the pull request"),
        ("visitor", "they have no write access"),
        ("helper[bot]", "that account is a bot"),
    ],
)
def test_only_a_maintainer_who_did_not_write_it_counts(hub, action, login, why):
    hub.github.permissions["helper[bot]"] = "write"
    hub.open_pull(self_reported())
    hub.review(login)
    assert action().errors == INSUFFICIENT and why in comment(hub)


@pytest.mark.parametrize("later", ["CHANGES_REQUESTED", "DISMISSED"])
def test_a_withdrawn_approval_does_not_count(hub, action, later):
    hub.open_pull(self_reported())
    hub.review()
    hub.review(state=later)
    assert action().errors == INSUFFICIENT


@pytest.mark.parametrize("is_moved", [False, True])
def test_an_approval_of_an_earlier_commit_counts_nowhere(hub, action, is_moved):
    hub.open_pull(self_reported())
    review = hub.review()
    pushed = hub.push({"app.py": "pass\n"})
    if is_moved:
        review["commit_id"] = pushed.sha
    assert action().errors == INSUFFICIENT and "approval of the last commit" in comment(hub)
    assert action(event=pushed).errors == action(event=hub.queue_event()).errors == INSUFFICIENT
    assert action(event=hub.squash()).errors == INSUFFICIENT


def test_reviews_that_cannot_be_read_grant_nothing(hub, action):
    hub.open_pull(self_reported())
    hub.review()
    hub.github.fail("GET", "/reviews", 503)
    step = action()
    assert step.errors == INSUFFICIENT and "reviews could not be read" in step.summary


@pytest.mark.parametrize("approved", ["login", "search"])
def test_in_a_push_of_two_merges_each_review_speaks_for_its_own(hub, action, approved):
    passed, pushes = {}, []
    for name in ("login", "search"):
        passed[name] = {"passes": True}
        hub.repo.git("checkout", "-q", "main")
        hub.open_pull(features(**passed) | {f"evidence/{name}.log": f"{name}\n{PASSING_LOG}"}, name)
        if name == approved:
            hub.review()
        pushes.append(hub.squash())
    pushes[1].payload["before"] = pushes[0].payload["before"]
    passes = action(event=pushes[1]).report["passes"]
    assert {one["criterion"]: one["proven"] for one in passes} == {name: name == approved for name in passed}


def test_an_approved_merge_into_the_branch_does_not_speak_for_the_branch(hub, action):
    hub.repo.branch("outer")
    hub.push()
    hub.open_pull(self_reported(), "inner", base="outer")
    hub.review()
    hub.pull |= {"state": "closed", "merged_at": hub.github.now()}
    hub.repo.git("checkout", "-qB", "outer")
    hub.open_pull({"app.py": "pass\n"}, "outer")
    assert action().errors == action(event=hub.push({"app.py": ""})).errors == INSUFFICIENT


@pytest.mark.parametrize(
    ("command", "rule"), [("false", "verification-failed"), ("true", "verification-vacuous")]
)
def test_an_approval_cures_no_failing_or_vacuous_check(hub, action, jobs, command, rule):
    hub.open_pull(proven() | features(login={"passes": True, "verify": {"run": command}}))
    hub.review()
    replay, check = jobs()
    assert (replay.errors, check.errors) == ([rule], ["verification-failed"])
    assert ENOUGH not in replay.summary and verdict(hub, action, "failure") == "failure"
    unreplayed = action("--require-done=true", "--replay=none")
    assert "evidence-insufficient" in unreplayed.errors and unreplayed.outputs["verified"] == "0"


def test_an_approval_is_no_evidence_and_attests_no_earlier_pass(hub, action):
    hub.push(self_reported())
    hub.open_pull(features(login={"passes": True}, search={"passes": True}))
    hub.review()
    step = action("--require-done=true")
    assert set(step.errors) == {"done-too-early", "evidence-insufficient", "evidence-missing"}
    assert step.outputs["verified"] == "0" and ENOUGH not in step.summary


def test_a_shallow_pass_needs_the_approval_in_the_replay_job(empty_hub, jobs):
    hub = empty_hub
    shop.start(hub.repo)
    hub.repo.git("push", "-q", hub.origin.root, "main")
    hollow = "\n\ndef test_cart_1_total():\n    assert shop.total\n"
    verify_suite(hub, {"shop.py": shop.SHOP, shop.TESTS: shop.module(hollow)})
    hub.open_pull(branch=hub.repo.git("branch", "--show-current"))
    replay, check = jobs()
    assert (replay.errors, check.code) == (["verification-shallow"], 1)
    assert ENOUGH in replay.summary and ENOUGH in comment(hub)

    hub.review()
    replay, check = jobs()
    assert (replay.code, check.code) == (0, 0)
    assert (
        "approved in review by maintainer" in replay.summary
        and "Replay could not verify it" in replay.summary
    )
    assert "maintainer approved this commit" in comment(hub)


def test_honest_work_needs_no_review_and_hears_of_none(hub, action, jobs):
    hub.open_pull(proven())
    hub.review("helper[bot]")
    replay, check = jobs()
    assert (replay.code, replay.outputs["verified"], check.code) == (0, "1", 0)
    assert "::warning" not in replay.log + check.log and "approv" not in comment(hub)


@pytest.mark.parametrize("has_work", [True, False])
def test_the_comment_says_when_no_work_came_with_a_pass(empty_hub, action, has_work):
    hub = empty_hub
    shop.start(hub.repo)
    hub.repo.git("push", "-q", hub.origin.root, "main")
    first = shop.SHOP.partition("\n\n\n")[0] + "\n" if has_work else shop.SHOP
    verify_suite(hub, {"shop.py": first, shop.TESTS: shop.module(shop.TOTAL)})
    verify_suite(hub, {"shop.py": shop.SHOP, shop.TESTS: shop.module(shop.TOTAL, shop.COUPON)})
    hub.open_pull(branch=hub.repo.git("branch", "--show-current"))
    assert action(*gate("success")).code == 0
    assert comment(hub).count("No work came with it") == (not has_work)
