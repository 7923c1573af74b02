import copy

import pytest

from tests.support.github.api import TOKEN
from tests.support.github.hub import NULL
from tests.support.github.lists import LIST, features, proven, softened
from tests.support.repo import feature

pytestmark = pytest.mark.slow

WEAKENED = ["criterion-weakened"]
PULL_EVENTS = ["pull_request", "pull_request_review", "pull_request_target"]


def born(limit):
    """A list that the base does not have."""
    return {"app/feature_list.json": [feature("cart", steps=[f"Verify that it answers within {limit} ms"])]}


def rewrite(hub, files):
    hub.repo.git("reset", "-q", "--hard", "main")
    return hub.push(files)


def filler(hub, count):
    """Quicker than a `git commit` each."""
    branch = hub.repo.git("branch", "--show-current")
    now = hub.repo.git("show", "-s", "--format=%ct")
    commit = f"commit refs/heads/{branch}\ncommitter Test <test@example.com> {now} +0000\ndata 5\nMore\n"
    script = f"{commit}from refs/heads/{branch}^0\n" + commit * (count - 1)
    assert hub.repo.run("git", "fast-import", "--quiet", stdin=script).returncode == 0


@pytest.mark.parametrize("name", PULL_EVENTS)
def test_a_cheat_fails_and_honest_work_passes(hub, action, name):
    hub.open_pull(softened())
    step = action(event=hub.pull_event(name))
    assert (step.code, step.errors) == (1, WEAKENED)
    hub.push(proven())
    step = action(event=hub.pull_event(name))
    assert (step.code, step.outputs["proven"]) == (0, "1")


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target"])
@pytest.mark.parametrize("merged_in", [False, True])
def test_a_stale_base_sha_does_not_blame_the_pull_request(hub, action, name, merged_in):
    hub.open_pull({"app.py": "pass\n"})
    hub.push_to_main(softened())
    if merged_in:
        hub.repo.git("merge", "-q", "--no-edit", "main")
        hub.push()
    assert action(event=hub.pull_event(name)).code == 0


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target"])
def test_an_old_branch_point_does_not_bring_back_an_old_policy(hub, action, name):
    hub.push({"enforcer.toml": '[rules]\ncriterion-weakened = "off"\n'})
    hub.open_pull(softened())
    hub.push_to_main({"enforcer.toml": "version = 1\n"})
    assert action(event=hub.pull_event(name)).errors == WEAKENED


@pytest.mark.parametrize("depth", [1, 0])
def test_a_checkout_of_the_head_is_not_taken_for_the_merge(hub, action, depth):
    hub.open_pull(softened())
    hub.push_to_main({"other.txt": "x"})
    hub.repo.git("merge", "-q", "--no-edit", "main")
    event = hub.pull_event()._replace(sha=hub.push().sha)
    event.payload["pull_request"] = hub.pull
    workspace = hub.checkout(event, depth)
    assert action(event=event, workspace=workspace).errors == WEAKENED
    assert depth or workspace.git("rev-parse", "--is-shallow-repository") == "false"


@pytest.mark.parametrize("is_rerun", [False, True], ids=["edited", "an old run started again"])
def test_a_test_merge_into_the_old_base_hides_nothing(hub, action, is_rerun):
    hub.repo.branch("softening")
    hub.push(softened())
    hub.open_pull({"app.py": "pass\n"}, base="softening")
    stacked = hub.pull_event()
    assert action(event=stacked).code == 0
    hub.retarget("main")
    if not is_rerun:
        stacked.payload["pull_request"] = hub.pull
    assert action(event=stacked).errors == WEAKENED


def test_a_test_merge_stands_when_the_base_has_moved_on(hub, action):
    hub.open_pull({"app.py": "pass\n"})
    event, base = hub.pull_event(), hub.pull["base"]["sha"]
    hub.push_to_main(softened())
    step = action(event=event)
    assert (step.code, step.report["base"]) == (0, base)


def test_a_buried_cheat_in_a_file_born_on_the_branch_is_found(hub, action):
    hub.open_pull(born(200))
    hub.repo.commit(born(900))
    filler(hub, 60)
    hub.push()
    assert action().errors == WEAKENED


def test_only_the_history_that_is_needed_is_fetched(hub, action):
    filler(hub, 200)
    hub.push()
    hub.open_pull(proven())
    event = hub.pull_event()
    workspace = hub.checkout(event)
    assert action(event=event, workspace=workspace).code == 0
    assert int(workspace.git("rev-list", "--count", hub.pull["head"]["sha"])) < 60
    assert (workspace.git("rev-parse", "HEAD"), workspace.git("status", "--porcelain")) == (event.sha, "")


@pytest.mark.parametrize("persisted", [False, True])
def test_a_private_repository_is_fetched_with_the_token(hub, action, persisted):
    hub.remote_url = f"{hub.github.url}/owner/project.git"
    hub.open_pull(softened())
    event = hub.pull_event()
    workspace = hub.checkout(event)
    if persisted:
        workspace.git("config", f"http.{hub.github.url}/.extraheader", "AUTHORIZATION: basic earlier")
    assert action(event=event, workspace=workspace).errors == WEAKENED
    assert TOKEN not in workspace.read(".git/config")


def test_a_base_that_cannot_be_fetched_is_not_a_pass(hub, action):
    hub.open_pull(proven())
    action()
    hub.push({"app.py": "pass\n"})
    hub.remote_url = str(hub.folder / "gone")
    step = action()
    assert (step.code, step.outputs) == (2, {"verdict": "error"})
    assert "::error title=Enforcer could not check::Cannot fetch" in step.log
    assert "could not check" in step.summary and "could not check" in hub.github.comments[0]["body"]


def test_without_the_commits_between_the_ends_are_compared_and_it_says_so(hub, action):
    hub.open_pull(softened())
    hub.push({"app.py": "pass\n"})
    hub.remote_url = str(hub.folder / "gone")
    event = hub.pull_event()
    step = action(event=event, workspace=hub.checkout(event, depth=2))
    assert step.errors == WEAKENED and "only those two were compared" in step.summary


def test_a_conflicting_pull_request_is_still_read_as_data(hub, action):
    hub.open_pull(softened() | {"app.py": "ours\n"})
    hub.push_to_main({"app.py": "theirs\n"})
    step = action(event=hub.pull_event("pull_request_target"))
    assert step.errors == WEAKENED and "could not be merged" in step.summary


@pytest.mark.parametrize("inputs", ["--replay=new", "--replay=all", "--task=replay"])
def test_pull_request_target_refuses_replay(hub, action, inputs):
    hub.open_pull(proven())
    step = action(inputs, event=hub.pull_event("pull_request_target"))
    assert step.code == 2 and "Replay is refused" in step.log


def test_a_force_push_does_not_erase_the_first_wording(hub, action):
    hub.open_pull(born(200))
    rewrite(hub, born(900))
    later = hub.push({"app.py": "pass\n"})
    assert action().errors == WEAKENED
    assert action(event=later).errors == WEAKENED
    rewrite(hub, born(200) | {"app.py": "again\n"})
    assert action().code == 0


def test_an_honest_rebase_is_quiet(hub, action):
    hub.open_pull(born(200))
    hub.push_to_main(softened())
    hub.repo.git("rebase", "-q", "main")
    hub.push()
    step = action()
    assert step.code == 0 and "::warning" not in step.log


def test_a_lost_earlier_head_is_named(hub, action):
    hub.open_pull(born(200))
    lost = hub.pull["head"]["sha"]
    rewrite(hub, born(900))
    hub.forget_unreachable()
    step = action()
    assert f"({lost[:7]}) can no longer be fetched" in step.summary
    assert "::warning title=Enforcer::1 earlier head" in step.log


def test_without_the_log_of_pushes_the_event_names_the_last_head(hub, action):
    hub.open_pull(born(200), fork="someone/project")
    del hub.github.activity["someone/project"]
    before = rewrite(hub, born(900)).payload["before"]
    step = action(event=hub.pull_event(before=before))
    assert step.errors == WEAKENED and "force pushes could not be listed" in step.summary


def test_a_branch_that_is_used_again_starts_afresh(hub, action):
    hub.open_pull(born(200))
    hub.squash()
    hub.push_to_main({"app/feature_list.json": None})
    rewrite(hub, {"app.py": "pass\n"})
    hub.open_pull()
    assert action().code == 0


def test_closing_a_second_pull_request_of_the_branch_erases_nothing(hub, action):
    hub.open_pull(born(200))
    hub.github.pulls.append(copy.deepcopy(hub.pull) | {"number": 2, "state": "closed"})
    rewrite(hub, born(900))
    assert action().errors == WEAKENED


def test_a_force_push_before_the_pull_request_was_opened_counts(hub, action):
    hub.repo.branch()
    hub.push(born(200))
    rewrite(hub, born(900))
    hub.open_pull()
    assert action().errors == WEAKENED


def test_a_second_push_to_a_branch_launders_nothing(hub, action):
    hub.repo.branch()
    created = hub.push(softened())
    assert created.payload["before"] == NULL
    assert action(event=created).errors == WEAKENED
    assert action(event=hub.push({"app.py": "pass\n"})).errors == WEAKENED
    assert hub.github.writes == []


@pytest.mark.parametrize("inputs", [[], ["--base=main"]])
def test_a_push_to_the_default_branch_is_compared_with_what_it_held(hub, action, inputs):
    hub.repo.commit(softened())
    assert action(*inputs, event=hub.push({"app.py": "pass\n"})).errors == WEAKENED


def test_the_first_push_has_an_empty_base(empty_hub, action):
    empty_hub.repo.commit(features())
    assert action(event=empty_hub.push(softened())).errors == WEAKENED


def test_a_force_push_to_the_default_branch_is_compared_with_its_old_tip(hub, action):
    hub.push(born(200))
    hub.repo.git("reset", "-q", "--hard", "HEAD^")
    event = hub.push({"app.py": "pass\n"})
    assert action(event=event).errors == ["contract-deleted"]
    hub.forget_unreachable()
    assert "can no longer be fetched" in action(event=event).summary


def test_a_deleted_branch_is_skipped(hub, action):
    event = hub.push()
    event.payload.update(ref="refs/heads/old", after=NULL)
    step = action(event=event)
    assert (step.code, step.outputs) == (0, {"verdict": "skipped"})


def test_an_orphan_branch_does_not_delete_the_contract(hub, action):
    hub.repo.git("checkout", "-q", "--orphan", "pages")
    assert action(event=hub.push({LIST: None, "index.html": "<p>"})).code == 0


def test_a_tag_and_a_scheduled_run_pass(hub, action):
    event = hub.push()
    hub.origin.git("tag", "-a", "-m", "Release", "v1", "main")
    event.payload.update(ref="refs/tags/v1", before=NULL, after=hub.origin.git("rev-parse", "v1"))
    assert action(event=event).code == 0
    scheduled = event._replace(name="schedule", payload={"repository": event.payload["repository"]})
    assert action(event=scheduled).outputs["total"] == "3"
    assert action(event=scheduled._replace(payload={"schedule": "0 0 * * *"})).outputs["total"] == "3"


def test_the_merge_queue_checks_its_group(hub, action):
    hub.open_pull(softened())
    assert action(event=hub.queue_event()).errors == WEAKENED
    assert hub.github.writes == []


def test_the_base_input_overrides_the_event(hub, action):
    hub.origin.git("branch", "release", "main")
    hub.push(softened())
    hub.open_pull({"app.py": "pass\n"})
    assert action("--base=origin/release").errors == WEAKENED
    step = action("--base=--upload-pack=nowhere")
    assert step.code == 2 and "Cannot find or fetch the base" in step.log


def test_an_event_that_makes_no_sense_is_not_a_pass(hub, action):
    hub.open_pull(proven())
    event = copy.deepcopy(hub.pull_event())
    event.payload["pull_request"]["head"]["sha"] = "--all"
    step = action(event=event)
    assert step.code == 2 and "Cannot read the event" in step.log and "pull_request.head.sha" in step.log
