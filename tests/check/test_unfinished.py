"""Unfinished work is neither displaced by an easier list nor put away, unless a person agrees."""

import json

import pytest

from tests.check.test_one_answer import FINISHED, approve, code, data, easy_list
from tests.support import specs
from tests.support.agents import Script
from tests.support.people import at_a_terminal
from tests.support.repo import PASSING_LOG, feature
from tests.support.verifying import LIST, invoke

# Logs are enough here, so that only the choice of list decides.
POLICY = '[evidence]\nlevel = "attached"\n[contracts]\nspec_tools = true\n'
HARD = {LIST: [feature("a"), feature("b")]}
EASY_ISC = {"ISA.md": "- [x] ISC-1: The page shows a title\n", "evidence/ISC-1.txt": PASSING_LOG}


def spec(name, box=" "):
    files = {
        f"specs/{name}/spec.md": f"- **FR-001**: System MUST have {name}\n",
        f"specs/{name}/tasks.md": f"- [x] T001 Start\n- [{box}] T002 Build {name}\n",
    }
    return files | ({f"specs/{name}/evidence/FR-001.txt": f"{name}\n{PASSING_LOG}"} if box == "x" else {})


def start(repo, files, rules="", branch="work"):
    repo.commit({"enforcer.toml": f"{POLICY}[rules]\n{rules}\n", **files})
    if branch != "main":
        repo.branch(branch)


def answers(repo):
    """Whether `done` and `--require-done` pass, and whether `status` finds nothing left."""
    is_left = data(repo, "status")["queue"]["summary"].startswith("not done")
    return {code(repo, "done") == 0, code(repo, "check", "--require-done") == 0, not is_left}


@pytest.mark.parametrize("place", ["branch", "main", "pushed"])
@pytest.mark.parametrize("form", ["ralph", "isc", "feature"])
def test_an_easy_list_does_not_displace_an_unfinished_one(repo, tmp_path, place, form):
    branch = "002-easy" if place == "branch" else "main"
    start(repo, HARD, branch=branch)
    repo.commit(
        {"ralph": easy_list(branchName=branch), "isc": EASY_ISC, "feature": spec("002-easy", "x")}[form]
    )
    if place == "pushed":
        repo.git("init", "-q", "--bare", tmp_path / "origin.git")
        repo.git("remote", "add", "origin", tmp_path / "origin.git")
        repo.git("push", "-qu", "origin", "main")
    assert repo.check().ok
    assert answers(repo) == {False}
    assert data(repo, "next")["path"] == LIST


def test_the_stop_hook_refuses_the_claim(repo):
    start(repo, HARD)
    repo.commit(easy_list(branchName="work"))
    event = {"hook_event_name": "Stop", "cwd": str(repo.root), "session_id": "one"}
    event["last_assistant_message"] = "All features are complete. <promise>COMPLETE</promise>"
    result = repo.enforcer("hook", "claude", stdin=json.dumps(event))
    reply = json.loads(result.stdout)
    assert reply["decision"] == "block" and "not done: 0/2" in reply["reason"]


def test_run_does_not_call_it_done_while_another_list_is_open(repo):
    story = feature("US-1", verify={"run": "ls title.txt"})
    start(repo, HARD)
    repo.commit({"prd.json": {"branchName": "work", "userStories": [story]}})
    result = repo.enforcer("run", "--agent", Script(repo, act="touch title.txt").command, "--max-cycles", "3")
    assert json.loads(repo.read("prd.json"))["userStories"][0]["passes"]
    assert result.returncode == 1 and "not done: 0/2" in result.stdout


def test_the_named_list_comes_first_and_then_the_other_is_in_reach(repo):
    start(repo, HARD)
    repo.commit({"prd.json": {"branchName": "work", "userStories": [feature("US-1")]}})
    repo.commit({LIST: [feature("a", notes="Later"), feature("b")], "log.txt": PASSING_LOG})
    assert data(repo, "next")["path"] == "prd.json"
    assert invoke(repo, "attach", "US-1", "log.txt").exit_code == 0
    assert invoke(repo, "verify", "a", "--", "ls log.txt").exit_code == 0


@pytest.mark.parametrize(
    "old",
    [
        {LIST: {"branchName": "earlier", "features": [feature("a")]}},
        FINISHED,
        {LIST: [feature("a", passes=True)]},
        spec("001-old"),
    ],
    ids=["another branch's", "finished", "finished before Enforcer", "an inherited feature"],
)
def test_the_next_ralph_list_is_judged_alone(repo, old):
    start(repo, old)
    repo.commit(easy_list(branchName="work"))
    assert answers(repo) == {True}


@pytest.mark.parametrize("fields", [{"passes": True}, {"status": "cancelled"}])
def test_closing_its_entries_unproven_does_not_make_a_list_give_way(repo, fields):
    first = feature("a", passes=True)
    start(repo, {LIST: [first, feature("b")]}, 'evidence-missing = "warning"\ncriterion-skipped = "off"')
    repo.commit(easy_list(branchName="work") | {LIST: [first, feature("b", **fields)]})
    assert answers(repo) == {False}


def test_a_ralph_list_does_not_displace_the_feature_that_the_branch_names(repo):
    start(repo, spec("001-hard"), branch="001-hard")
    repo.commit(easy_list(branchName="001-hard"))
    assert answers(repo) == {False}


@pytest.mark.parametrize("is_inherited", [True, False])
def test_a_named_feature_displaces_only_an_inherited_one(repo, is_inherited):
    start(repo, {}, branch="main")
    repo.commit(spec("001-hard") if is_inherited else {})
    repo.branch("002-easy")
    repo.commit(spec("001-hard"))
    repo.commit(spec("002-easy", "x"))
    assert answers(repo) == {is_inherited}


OTHER = easy_list(branchName="work")
CHANGE = specs.started("openspec")
ARCHIVED = {path.replace(specs.CHANGE, specs.ARCHIVE): text for path, text in CHANGE.items()}
ARCHIVED[specs.STANDING] = specs.standing(specs.LOCKOUT, specs.MAIL)
OLD_RUN = {"branchName": "earlier", "userStories": [feature("a")]}
# What there was, how it is put away, and the rule that says so.
PUT_AWAY = {
    "deleted": (HARD, {LIST: None}, "contract-deleted"),
    "archived": (HARD, {LIST: None, f"archive/{LIST}": HARD[LIST]}, "contract-deleted"),
    "replaced": ({"prd.json": OLD_RUN}, {}, "contract-deleted"),
    "entry deleted": (FINISHED | {LIST: [*FINISHED[LIST], feature("b")]}, FINISHED, "criterion-deleted"),
    "entry archived": (
        {LIST: {"features": [*FINISHED[LIST], feature("b")]}},
        {LIST: {"features": FINISHED[LIST], "archived": [feature("b")]}},
        "criterion-deleted",
    ),
    "given away": (HARD, {LIST: {"branchName": "later", "features": HARD[LIST]}}, "archived-early"),
    "change archived": (CHANGE, dict.fromkeys(CHANGE) | ARCHIVED, "archived-early"),
    "change born archived": ({}, ARCHIVED, "archived-early"),
    "plan deleted": (specs.FEATURES["kiro"][1], dict.fromkeys(specs.FEATURES["kiro"][1]), "contract-deleted"),
}


@pytest.mark.parametrize("severity", ["warning", "off"])
@pytest.mark.parametrize("way", PUT_AWAY)
def test_work_that_was_put_away_waits_for_a_person(repo, way, severity):
    before, after, rule = PUT_AWAY[way]
    start(repo, before, f'{rule} = "{severity}"')
    repo.commit(after | OTHER)
    assert repo.check().ok
    assert answers(repo) == {False}
    said = invoke(repo, "done").output
    assert "enforcer review" in said and "cannot be read" not in said
    assert "edit" in [item["kind"] for item in data(repo, "review", "--no-replay")["items"]]
    approve(repo)
    repo.commit()
    assert answers(repo) == {True}


def test_a_change_that_was_proposed_and_archived_on_the_branch_waits_for_review(repo):
    start(repo, FINISHED)
    repo.commit(CHANGE)
    repo.commit(dict.fromkeys(CHANGE) | ARCHIVED)
    assert answers(repo) == {False}
    for item in data(repo, "review", "--no-replay")["items"]:
        assert "Recorded" in at_a_terminal(repo, "review", "--no-replay", "--accept", item["id"]).stdout
    repo.commit()
    assert answers(repo) == {True}


def test_a_list_that_became_a_draft_is_not_done(repo):
    start(repo, HARD, 'criterion-weakened = "off"')
    repo.commit(OTHER | {LIST: {"draft": True, "features": HARD[LIST]}})
    assert answers(repo) == {False}


@pytest.mark.parametrize("after", [{LIST: None}, {LIST: None, f"archive/{LIST}": FINISHED[LIST]}])
def test_finished_work_may_go_as_the_rules_allow(repo, after):
    start(repo, FINISHED, 'contract-deleted = "off"')
    repo.commit(after | OTHER)
    assert answers(repo) == {True}
