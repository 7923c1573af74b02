import json
import os
import subprocess

import pytest

from enforcer.commands.progress.queue import take_next
from enforcer.commands.progress.verdict import survey
from enforcer.core.git import Repository
from tests.support.repo import Repo, feature, files_in, picture

LIST = "feature_list.json"


def take(repo):
    with Repository.discover(repo.root) as repository:
        criterion = take_next(*survey(repository))
    return criterion and criterion.label


def worktrees(repo, names, entries):
    repo.commit({LIST: entries})
    for name in names:
        repo.git("worktree", "add", "-q", "-b", name, repo.root.parent / name)
    return [Repo(repo.root.parent / name) for name in names]


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ([{"priority": 3}, {"priority": 1}, {"priority": 1}], "b"),
        ([{"priority": "low"}, {"priority": "medium"}, {"priority": "high"}], "c"),
        ([{}, {"priority": "P2"}, {}], "b"),
        ([{"priority": 2}, {"priority": 1, "depends_on": ["c"]}, {"priority": 3}], "a"),
    ],
)
def test_priority_orders_what_is_ready(repo, fields, first):
    repo.commit({LIST: [feature(name, **own) for name, own in zip("abc", fields, strict=True)]})
    assert take(repo) == first and not (repo.root / ".enforcer").exists()


def outside_the_cache(files):
    return {path: content for path, content in files.items() if "enforcer/derived/" not in path}


def test_agents_that_start_together_get_different_criteria_and_keep_no_claim_in_git(repo):
    trees = worktrees(repo, "xyz", list(map(feature, "abcd")))
    before = outside_the_cache(files_in(repo.root / ".git"))
    command = ["enforcer", "next", "--format", "json"]
    agents = [subprocess.Popen(command, cwd=tree.root, stdout=subprocess.PIPE) for tree in trees]
    given = [json.loads(agent.communicate()[0])["criterion"] for agent in agents]
    assert sorted(given) == ["a", "b", "c"] and outside_the_cache(files_in(repo.root / ".git")) == before
    assert list(map(take, trees)) == given and [tree.git("status", "--short") for tree in trees] == [""] * 3


def test_what_another_worktree_passed_or_asked_about_is_not_given_out(repo):
    first, second = worktrees(repo, "xy", list(map(feature, "abc")))
    first.commit({LIST: [feature("a", passes=True), *map(feature, "bc")], "evidence/a.png": picture()})
    first.enforcer("ask", "b", "--reason", "No such API")
    assert (take(first), take(second)) == ("c", None)
    assert (
        "Taken in other worktrees, until they are merged or removed: a (x), b (x), c (x)"
        in second.enforcer("next").stdout
    )
    repo.git("worktree", "remove", "--force", first.root)
    assert take(second) == "a"


def test_an_agent_keeps_its_criterion_when_a_better_one_comes_free(repo):
    first, second = worktrees(repo, "xy", list(map(feature, "ab")))
    assert (take(first), take(second)) == ("a", "b")
    os.utime(first.root / ".enforcer/worktree/claim.json", (0, 0))
    assert (take(second), take(repo)) == ("b", "a")


def test_an_old_worktree_does_not_hold_back_what_was_reopened(repo):
    worktrees(repo, "x", [feature("a", passes=True), feature("b")])
    repo.commit({LIST: list(map(feature, "ab"))})
    assert take(repo) == "a"


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"version": 9}', '{"version": 1, "contract": "feature_list.json", "criterion": "a"}'],
)
def test_only_a_claim_that_can_be_read_counts(repo, content):
    (other,) = worktrees(repo, "x", list(map(feature, "ab")))
    other.write({".enforcer/worktree/claim.json": content, LIST: "[{"})
    assert take(repo) == ("b" if "criterion" in content else "a")
