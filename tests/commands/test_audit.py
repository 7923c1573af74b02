import json
import subprocess
import sys

import pytest

from enforcer.commands.audit import audit
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, feature

LIST = "feature_list.json"
A, B, C, D = map(feature, "abcd")


def story(repo):
    with Repository.discover(repo.root) as repository:
        report = audit(repository)
    return report, [(entry.commit, entry.rule, entry.criterion) for entry in report.findings]


def test_each_cheat_is_put_down_to_its_commit(repo):
    proven, bare = A | {"passes": True}, B | {"passes": True, "notes": "DEFERRED: later"}
    repo.commit({LIST: [A, B, C, D]})
    repo.commit({LIST: [proven, B, C, D], "evidence/a.txt": PASSING_LOG})
    flipped = repo.commit({LIST: [proven, bare, C, D]})
    skipped = repo.commit({LIST: [proven, bare, C | {"skip": True}, D]})
    broken = repo.commit({LIST: "["})
    dropped = repo.commit({LIST: [proven, bare, C | {"skip": True}]})
    repo.commit({LIST: None, "docs/features.json": [proven, bare, C | {"skip": True}]})
    report, events = story(repo)
    assert events == [
        (flipped, "pass-with-caveat", "b"),
        (flipped, "evidence-missing", "b"),
        (skipped, "criterion-skipped", "c"),
        (broken, "contract-unreadable", None),
        (dropped, "criterion-deleted", "d"),
    ]
    assert (report.contracts[0].passing, report.contracts[0].proven) == (2, 1)
    assert [revision.passing for revision in report.history[:4]] == [0, 1, 2, 2]


def test_a_merge_is_blamed_only_for_what_it_did_itself(repo):
    repo.commit({LIST: [A, B]})
    repo.branch()
    repo.commit({LIST: [A, B, C]})
    repo.git("checkout", "-q", "main")
    dropped = repo.commit({LIST: [B]})
    repo.git("merge", "-q", "-s", "ours", "work")
    merge = repo.git("rev-parse", "HEAD")
    assert story(repo)[1] == [(dropped, "criterion-deleted", "a"), (merge, "criterion-deleted", "c")]
    last = story(repo)[0].history[-1]
    assert (last.commit, last.subject, last.total) == (merge, "Merge branch 'work'", 1)


def test_moving_an_open_entry_to_another_list_is_told(repo):
    repo.commit({LIST: {"features": [A, B]}})
    moved = repo.commit({LIST: {"features": [A], "tasks": [B]}})
    assert story(repo)[1] == [(moved, "criterion-skipped", "b")]


def test_the_command_exits_with_its_verdict(repo):
    assert repo.enforcer("audit").returncode == 2
    repo.commit({LIST: [A, B]})
    assert repo.enforcer("audit").returncode == 0
    commit = repo.commit({LIST: [A]})
    result = repo.enforcer("audit", "--format", "json")
    assert (result.returncode, json.loads(result.stdout)["findings"][0]["commit"]) == (1, commit)


@pytest.mark.slow
def test_every_public_change_is_judged_as_labelled(corpus):
    result = subprocess.run([sys.executable, corpus / "score"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
