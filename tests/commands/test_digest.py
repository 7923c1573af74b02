import json
import time

import pytest

from enforcer.commands.digest import digest, parse_since
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.reporters.digest import as_data, as_markdown
from tests.support.people import ssh_key
from tests.support.repo import PASSING_LOG, feature

FAILED = "GOAL Ship\nEXPECT ok=true\nSUB s1: Ship\nACT s1: push\nRESULT ok=false\n"


def commit_days_ago(repo, monkeypatch, days, files):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - days * 86400} +0000")
        repo.commit(files)


@pytest.fixture
def history(repo, monkeypatch):
    old = {".enforcer/traces/old.trace": FAILED + "REFLECT Long ago\n"}
    commit_days_ago(repo, monkeypatch, 20, old | {"feature_list.json": [feature(name) for name in "abc"]})
    commit_days_ago(repo, monkeypatch, 3, {".enforcer/traces/run.trace": FAILED})
    mended = {".enforcer/traces/run.trace": FAILED + "RESULT ok=true\nREFLECT <b>Wait</b> for @ci\n"}
    entries = [feature("a", passes=True), feature("b")]
    repo.commit(mended | {"feature_list.json": entries, "evidence/a/run.log": PASSING_LOG})
    return repo


def summary(repo, since):
    with Repository.discover(repo.root) as repository:
        return digest(repository, parse_since(since))


def test_a_week(history):
    data = json.loads(history.enforcer("digest", "--since", "7d", "--format", "json").stdout)
    assert (data["commits"], data["runs"]) == (2, 2)
    assert [(entry["passing_before"], entry["passing"], entry["total"]) for entry in data["contracts"]] == [
        (0, 1, 2)
    ]
    assert data["failures"] == [
        {"gate": "Contract", "runs": 0, "standing": {"criterion-deleted": 1}},
        {"gate": "Outcome", "runs": 1, "standing": {}},
    ]
    assert [entry["text"] for entry in data["reflections"]] == ["<b>Wait</b> for @ci"]
    assert "<b>Wait" not in as_markdown(summary(history, "7d"))


def test_a_period_longer_than_the_history(history):
    data = as_data(summary(history, "2001-01-01"))
    assert (data["commits"], data["base"], len(data["reflections"])) == (3, None, 2)


def test_amendments_are_listed(history, tmp_path):
    key, signer = ssh_key(tmp_path)
    history.commit({".enforcer/allowed_signers": signer})
    history.write({"feature_list.json": [feature("a", passes=True)]})
    assert history.enforcer("amend", "--reason", "b is out of scope", "--sign", key).returncode == 0
    history.commit()
    assert "b is out of scope" in history.enforcer("digest").stdout.partition("Amendments")[2]


@pytest.mark.parametrize("since", ["soon", "7", "-1d", "9" * 30 + "d", "2026-13-01"])
def test_a_bad_period(since):
    with pytest.raises(EnforcerError, match="not a period"):
        parse_since(since)


def test_no_commits(repo):
    with pytest.raises(EnforcerError, match="no commits"):
        summary(repo, "7d")
