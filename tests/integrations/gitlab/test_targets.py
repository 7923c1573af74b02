import shutil

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.github.lists import proven, softened
from tests.support.people import at_a_terminal
from tests.support.repo import Repo, feature, rules

pytestmark = pytest.mark.slow

WEAKENED = ["criterion-weakened"]
every_kind = pytest.mark.parametrize("kind", ["detached", "merged_result", "merge_train"])


def born(limit):
    return {"app/feature_list.json": [feature("cart", steps=[f"Verify that it answers within {limit} ms"])]}


@every_kind
def test_a_buried_cheat_fails_and_honest_work_passes(gitlab, check, kind):
    for files in (born(200), born(900), {"app.py": "pass\n"}):
        gitlab.push(files)
    assert rules(check(gitlab.request_job(kind))) == WEAKENED
    gitlab.push(born(200) | proven())
    gitlab.push({"app.py": "theirs\n"} if kind == "detached" else {"other.py": ""}, "main")
    report = check(gitlab.request_job(kind))
    assert report["ok"] and report["head"] == gitlab.origin.git("rev-parse", "work")
    assert len(report["notices"]) == (kind == "detached") and gitlab.requests == []


@every_kind
def test_todays_policy_applies_to_this_work_alone(gitlab, check, kind):
    gitlab.push({"enforcer.toml": '[rules]\ncriterion-weakened = "off"\n'} | born(200), "main")
    gitlab.push(softened())
    gitlab.push({"enforcer.toml": "version = 1\n"} | born(900), "main")
    assert [one["criterion"] for one in check(gitlab.request_job(kind))["findings"]] == ["login"]


def test_a_merged_result_counts_only_on_the_target_but_a_train_builds_on_the_car_ahead(gitlab, check):
    gitlab.push(softened(), "softening")
    gitlab.push({"app.py": "pass\n"})
    assert rules(check(gitlab.request_job("merged_result", "softening"))) == WEAKENED
    assert check(gitlab.request_job("merge_train", "softening"))["ok"]


def test_a_forks_own_main_is_not_the_base(gitlab, check):
    gitlab.push(softened())
    fork = Repo(shutil.copytree(gitlab.origin.root, gitlab.repositories / "someone/project.git"))
    fork.git("update-ref", "refs/heads/main", "work")
    job = gitlab.request_job(project="someone/project")
    job.checkout.git("fetch", "-q", "origin")
    report = check(job)
    assert (rules(report), report["notices"]) == (WEAKENED, [])


def test_with_no_remote_it_uses_the_diffs_base_or_cannot_check(gitlab, check):
    gitlab.push(softened())
    shallow, deep = gitlab.request_job(), gitlab.request_job()
    deep.checkout.git("fetch", "-q", "--unshallow", "origin", deep.variables["CI_COMMIT_SHA"])
    for job in (shallow, deep):
        job.checkout.git("remote", "remove", "origin")
    report = check(deep)
    assert rules(report) == WEAKENED and "could not be fetched" in report["notices"][0]
    with pytest.raises(EnforcerError, match="Cannot fetch"):
        check(shallow)


def test_branch_pipelines(gitlab, check):
    before = gitlab.repo.git("rev-parse", "HEAD")
    gitlab.push(softened())
    head = gitlab.push({"app.py": "pass\n"})
    assert rules(check(gitlab.job(head, CI_COMMIT_BRANCH="work"))) == WEAKENED
    gitlab.origin.git("update-ref", "refs/heads/main", head)
    assert rules(check(gitlab.job(head, CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=before))) == WEAKENED
    nightly = check(gitlab.job(head, CI_COMMIT_BRANCH="main", CI_PIPELINE_SOURCE="schedule"))
    assert nightly["ok"] and "no change to compare" in nightly["notices"][0]


def test_a_terminals_confirmation_approves_nothing_there(gitlab, check):
    gitlab.push(softened())
    assert at_a_terminal(gitlab.repo, "amend", "--reason", "Slower is fine").returncode == 0
    gitlab.push()
    assert gitlab.repo.check().ok and not check()["ok"]


def test_only_a_draft_may_leave_its_new_list_unfinished(gitlab, check):
    isc = "criteria:\n  - {id: ISC-1, claim: Links resolve, verification: Follow each}\n"
    gitlab.push({"isc.yaml": isc, "app.py": "pass\n"})
    job = gitlab.request_job()
    assert rules(check(job)) == ["done-too-early"]
    assert (
        check(job, CI_MERGE_REQUEST_TITLE="Draft: Work")["ok"]
        and check(job, CI_MERGE_REQUEST_DRAFT="true")["ok"]
    )


def test_the_pipelines_commit_is_checked_whatever_the_job_did_to_its_checkout(gitlab, check):
    gitlab.push(softened())
    job = gitlab.request_job()
    job.checkout.git("fetch", "-q", "origin", "main")
    job.checkout.git("checkout", "-q", "FETCH_HEAD")
    report = check(job)
    assert rules(report) == WEAKENED and "checks its commit" in report["notices"][0]


def test_another_repository_inside_the_job_is_checked_as_anywhere(gitlab, check, repo):
    gitlab.push(softened())
    repo.commit({"prd.json": [feature("a")]})
    assert check(gitlab.request_job()._replace(checkout=repo))["head"] == "working tree"
