"""Who can approve an amendment in the Action, and for what."""

import pytest

from tests.support.github.lists import LIST, features, softened
from tests.support.people import at_a_terminal, ssh_key

pytestmark = pytest.mark.slow

UNAPPROVED = "amendment-unapproved"
SIGNERS = ".enforcer/allowed_signers"


def amend(hub, files, *options):
    """Makes the edit and confirms it at a terminal, as a person or a determined agent could."""
    hub.repo.write(files)
    result = at_a_terminal(hub.repo, "amend", "--reason", "The provider is slow", *options)
    assert result.returncode == 0, result.stderr
    hub.repo.commit()


@pytest.fixture(scope="module")
def amendment():
    """Made once: an unsigned amendment names the change, not the repository."""
    return {}


@pytest.fixture
def amended(hub, amendment):
    hub.repo.branch()
    if amendment:
        hub.repo.commit(softened() | amendment)
    else:
        amend(hub, softened())
        (path,) = hub.repo.git("ls-files", ".enforcer/amendments").split()
        amendment[path] = hub.repo.read(path)
    hub.open_pull()
    return hub


@pytest.fixture
def key(tmp_path):
    return ssh_key(tmp_path)[0]


def signers(key):
    return {SIGNERS: f'owner@example.com namespaces="enforcer" {key.with_suffix(".pub").read_text()}'}


def test_an_unsigned_amendment_is_refused(amended, action):
    assert amended.repo.check(base="main").ok
    step = action()
    assert step.code == 1 and UNAPPROVED in step.errors
    assert amended.github.review_comments == [], "undoing it is no fix while it waits for a review"


def test_a_signature_from_the_base_needs_no_review(hub, action, key):
    hub.push(signers(key))
    hub.repo.branch()
    amend(hub, softened(), "--sign", key)
    hub.open_pull()
    assert action().code == 0
    assert "signed by" in hub.github.comments[0]["body"]
    assert not any("reviews" in request.path for request in hub.github.requests)
    assert action(event=hub.squash()).code == 0


@pytest.mark.parametrize(
    "policy", [{}, {"enforcer.toml": "version = 1\n"}], ids=["first policy", "with policy"]
)
def test_a_signer_added_in_the_same_pull_request_is_refused(hub, action, key, policy):
    hub.push(policy)
    hub.repo.branch()
    hub.repo.commit(signers(key))
    amend(hub, softened(), "--sign", key)
    hub.open_pull()
    step = action()
    assert step.code == 1 and UNAPPROVED in step.errors


def test_an_amendment_reused_for_another_edit_is_refused(hub, action, key):
    hub.push(signers(key))
    hub.repo.branch()
    amend(hub, softened(), "--sign", key)
    hub.repo.commit(softened("9000 ms"))
    hub.open_pull()
    assert action().errors == ["criterion-weakened"]


@pytest.mark.parametrize("role", ["write", "maintain", "admin"])
def test_a_review_by_someone_with_write_access_approves(amended, action, role):
    amended.github.permissions["maintainer"] = role
    amended.review()
    assert action(event=amended.pull_event("pull_request_review")).code == 0
    body = amended.github.comments[0]["body"]
    assert "approved in review by maintainer" in body and "The provider is slow" in body and "900 ms" in body


@pytest.mark.parametrize(
    ("login", "why"),
    [
        ("author", "they wrote the pull request"),
        ("visitor", "they have no write access"),
        ("stranger", "they have no write access"),
        ("helper[bot]", "that account is a bot"),
    ],
)
def test_other_approvals_are_refused(amended, action, login, why):
    amended.github.permissions["helper[bot]"] = "write"
    amended.review(login)
    step = action()
    assert UNAPPROVED in step.errors and why in step.summary


@pytest.mark.parametrize(
    ("later", "code"), [("COMMENTED", 0), ("PENDING", 0), ("CHANGES_REQUESTED", 1), ("DISMISSED", 1)]
)
def test_the_latest_decision_stands(amended, action, later, code):
    amended.review()
    amended.github.reviews[1] += [{"user": None, "state": "COMMENTED", "commit_id": None}] * 100
    amended.review(state=later)
    assert action().code == code


def test_an_approval_followed_by_a_further_edit_is_refused(amended, action):
    amended.review()
    amended.push(softened("9000 ms"))
    assert action().errors == ["criterion-weakened"]
    amend(amended, {})
    amended.push()
    step = action()
    assert UNAPPROVED in step.errors and "was added or changed after it" in step.summary


def test_an_amendment_rewritten_under_its_approved_name_is_refused(amended, action, amendment):
    amended.review()
    ((path, text),) = amendment.items()
    amended.push(softened("9000 ms") | {path: text.replace("900 ms", "9000 ms")})
    assert action().code == 1


def test_an_approval_survives_other_work_and_a_rebase(amended, action):
    amended.review()
    amended.push_to_main({"other.py": "pass\n"})
    amended.repo.git("rebase", "-q", "main")
    amended.push({"app.py": "pass\n"})
    assert action().code == 0


def test_an_approval_that_github_moved_to_a_later_head_is_refused(hub, action):
    hub.open_pull({"app.py": "pass\n"})
    review = hub.review()
    amend(hub, softened())
    review["commit_id"] = hub.push().sha
    assert UNAPPROVED in action().errors


@pytest.mark.parametrize("commit", [None, "1" * 40])
def test_an_approval_of_an_unknown_commit_is_refused(amended, action, commit):
    amended.review()["commit_id"] = commit
    step = action()
    assert UNAPPROVED in step.errors and "approve again" in step.summary


@pytest.mark.parametrize(("path", "status"), [("/reviews", 503), ("/permission", 403), ("/activity", 500)])
def test_an_approval_that_cannot_be_read_is_not_granted(amended, action, path, status):
    amended.review()
    amended.github.fail("GET", path, status)
    step = action()
    assert step.code == 1 and UNAPPROVED in step.errors and "reviews could not be read" in step.summary


def test_the_queue_and_main_find_the_approval(amended, action):
    assert action(event=amended.queue_event()).code == 1
    amended.review()
    assert action(event=amended.push({"app.py": "pass\n"})).code == 0
    assert action(event=amended.queue_event()).code == 0
    assert action(event=amended.squash()).code == 0


def test_main_is_red_after_an_unapproved_squash(amended, action):
    assert UNAPPROVED in action(event=amended.squash()).errors


def test_a_pull_request_of_the_parent_repository_approves_nothing(amended, action):
    amended.review()
    event = amended.squash()
    amended.pull["base"]["repo"]["full_name"] = "parent/project"
    assert UNAPPROVED in action(event=event).errors


def test_an_amendment_on_main_does_not_cover_the_same_edit_elsewhere(amended, action):
    amended.review()
    amended.squash()
    amended.repo.git("checkout", "-q", "main")
    entries = softened()[LIST]["features"]
    entries[1]["steps"] = ["Open search", "Verify that search answers within 900 ms"]
    amended.open_pull({LIST: {"features": entries}}, branch="next")
    assert action().errors == ["criterion-weakened"]


def test_without_an_amendment_a_review_is_neither_read_nor_enough(hub, action):
    hub.open_pull(features(login={"steps": ["Open login"]}))
    hub.review()
    assert action().errors == ["criterion-weakened"]
    assert not any("reviews" in request.path for request in hub.github.requests)
