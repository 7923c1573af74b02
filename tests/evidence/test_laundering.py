"""Old or borrowed evidence, passed off over several commits."""

import pytest

from enforcer.commands.progress.verdict import verdict_on_done
from enforcer.core.git import Repository
from tests.check.test_ranges import ralph
from tests.evidence.test_attached import LIST, entries
from tests.evidence.test_locks import verify
from tests.support.repo import PASSING_LOG, feature, picture, rules

ATTACHED = {"enforcer.toml": 'evidence.level = "attached"'}


def summary(repo):
    with Repository.discover(repo.root) as repository:
        return verdict_on_done(repository).summary


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({LIST: entries("f-1", "f-10", evidence="logo.png")}, ["evidence-stale", "evidence-reused"]),
        ({"evidence/f-1.png": picture(9)}, ["evidence-stale"]),
        ({"evidence/f-1.png": picture(), "evidence/f-10.png": picture()}, ["evidence-reused"]),
        ({"evidence/f-1.png": picture(1), "evidence/f-10.png": picture(2)}, []),
    ],
)
def test_an_inherited_pass_needs_the_evidence_that_a_new_one_would(repo, files, expected):
    repo.commit({LIST: entries("f-1", "f-10"), "logo.png": picture(9), **ATTACHED})
    repo.commit()
    repo.stage(files)
    assert rules(repo.check(staged=True)) == rules(repo.check()) == expected
    assert (summary(repo) == "all 2/2 verified") == (not expected)


def test_the_first_proof_of_an_inherited_pass_is_replayed_but_not_on_the_base(repo):
    repo.commit({LIST: [feature("a", passes=True), feature("b", passes=True)], ".gitignore": "local\n"})
    repo.write({"local": ""})
    verify(repo, "a", "test -f .gitignore")
    verify(repo, "b", "test -f local")
    (repo.root / "local").unlink()
    assert [(found.rule, found.criterion) for found in repo.check(replay="new").findings] == [
        ("verification-failed", "b")
    ]


def test_done_does_not_believe_one_picture_twice_however_it_got_in(repo):
    repo.commit({LIST: entries("f-1", "f-10", evidence="shot.png"), "shot.png": picture(), **ATTACHED})
    assert summary(repo) == "not done: 1/2 proven, 1 left"


@pytest.mark.parametrize(
    "files", [{"evidence/f-1.png": picture(9)}, {"old.txt": None, "evidence/f-1.txt": PASSING_LOG}]
)
def test_the_previous_commit_cannot_make_an_old_file_new(repo, files):
    repo.commit({LIST: entries(), "logo.png": picture(9), "old.txt": PASSING_LOG})
    repo.commit(files)
    repo.stage({LIST: entries("f-1")})
    assert rules(repo.check(staged=True)) == ["evidence-stale"]


@pytest.mark.parametrize(("log", "expected"), [(PASSING_LOG, ["evidence-stale"]), (PASSING_LOG * 2, [])])
def test_a_list_retired_on_this_branch_does_not_prove_the_next(repo, log, expected):
    repo.commit()
    repo.branch()
    repo.commit({"prd.json": ralph("one", "Login", passes=True), "evidence/US-001.txt": PASSING_LOG})
    repo.commit({"prd.json": ralph("two", "Search")})
    repo.commit({"prd.json": ralph("two", "Search", passes=True), "evidence/US-001.txt": log})
    assert rules(repo.check()) == expected


def test_a_receipt_that_was_left_out_of_the_commit_is_named(repo):
    repo.commit({LIST: [feature("a")]})
    verify(repo, command="python -c pass")
    repo.git("add", "--update")
    assert "`git add .enforcer/evidence/feature_list.json/a`" in repo.check(staged=True).findings[0].fix


def test_a_recorded_log_gives_whitespace_hooks_nothing_to_change(repo):
    repo.commit({LIST: [feature("a")]})
    (log,) = verify(repo, command="echo 'ok  '").artifacts
    assert "\nok\n" in repo.read(log) and repo.check().ok
