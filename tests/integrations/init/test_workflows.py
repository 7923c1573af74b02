"""The GitHub workflows that `init` writes, and changing from one variant to another."""

import re
import tomllib

import pytest
import yaml

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    VERDICT_WORKFLOW,
    workflow_files,
)
from enforcer.integrations.init import setup
from enforcer.integrations.init.source import parse_source
from tests.support.people import ssh_key
from tests.support.repo import feature, rules

OLD, NEW = "team/enforcer@v1", "team/enforcer@" + "a1" * 20
HARDEN = {"hardened": True, "owner": "@owner", "source": NEW}


@pytest.fixture(autouse=True)
def project(repo, monkeypatch):
    monkeypatch.setattr(setup, "installed_source", lambda: None)
    repo.commit({"feature_list.json": [feature("a")]})


def init(repo, **options):
    with Repository.discover(repo.root) as repository:
        return setup.initialise(repository, setup.InitOptions(git_hooks=False, **options))


def written(repo):
    return {
        f".github/workflows/{file.name}": file.read_text() for file in repo.root.glob(".github/workflows/*")
    }


def test_the_setup_and_the_toolchain_come_from_the_lock_files(repo):
    repo.write({"package.json": {"name": "a"}, "pnpm-lock.yaml": "lockfileVersion: '9.0'", ".nvmrc": "22"})
    init(repo, source=NEW)
    assert tomllib.loads(repo.read("enforcer.toml"))["verify"]["setup"] == "pnpm install --frozen-lockfile"
    _, node, pnpm, _ = yaml.safe_load(repo.read(CHECK_WORKFLOW))["jobs"]["replay"]["steps"]
    assert (node["with"]["node-version-file"], pnpm) == (".nvmrc", {"run": "npm install --global pnpm@10"})


def test_an_existing_policy_is_offered_the_setup_and_kept(repo):
    repo.commit({"enforcer.toml": "version = 1\n", "go.mod": "module a"})
    assert any(note.endswith('\nsetup = "go mod download"') for note in init(repo).notes)
    assert repo.read("enforcer.toml") == "version = 1\n"


def test_an_approved_setup_counts_in_the_change_that_brings_it(repo, tmp_path):
    key, signer = ssh_key(tmp_path)
    entry = feature("a", verify={"run": "test -f installed && test -f work"})
    files = {"feature_list.json": [entry], ".gitignore": "installed\n", ".enforcer/allowed_signers": signer}
    repo.commit(files | {"enforcer.toml": "version = 1\n"})
    repo.branch()
    repo.write({"installed": "", "work": "", "enforcer.toml": '[verify]\nsetup = "touch installed"\n'})
    assert repo.enforcer("verify", "a").returncode == 0
    repo.commit()
    assert rules(repo.check(strict_approval=True)) == ["policy-loosened"]
    with pytest.raises(EnforcerError, match="without a set-up command"):
        repo.check(replay="new", strict_approval=True)
    amended = repo.enforcer("amend", "--reason", "Install", "--sign", key)
    assert amended.returncode == 0, amended.stdout + amended.stderr
    repo.commit()
    report = repo.check(replay="new", strict_approval=True)
    assert report.ok and report.contracts[0].proofs[1].level == "discriminating"


def test_hardening_loosens_nothing_after_a_bot_has_raised_an_action(repo):
    bumped = "actions/checkout@" + "b2" * 20 + " # v8.0.0\n"
    normal = workflow_files(NEW)
    repo.commit({path: re.sub(r"actions/checkout@.*\n", bumped, text) for path, text in normal.items()})
    init(repo, **HARDEN)
    assert written(repo) == workflow_files(NEW, hardened=True)
    assert rules(repo.check()) == []
    assert init(repo).done == []


def test_the_action_in_use_is_kept_until_a_flag_names_another(repo, monkeypatch):
    repo.commit(workflow_files(OLD))
    monkeypatch.setattr(setup, "installed_source", lambda: parse_source(NEW))
    assert f"still run {OLD}. To change that:\nenforcer init --source {NEW}" in " ".join(init(repo).notes)
    assert written(repo) == workflow_files(OLD)
    init(repo, **HARDEN)
    assert written(repo) == workflow_files(NEW, hardened=True)


def test_a_workflow_on_another_event_is_kept_and_cannot_be_hardened(repo):
    text = workflow_files(NEW)[CHECK_WORKFLOW].replace("  pull_request:", "  pull_request_target:")
    repo.commit({CHECK_WORKFLOW: text})
    with pytest.raises(EnforcerError, match="does not run on pull_request"):
        init(repo, **HARDEN)
    init(repo)
    assert repo.read(CHECK_WORKFLOW) == text


def test_a_workflow_of_the_users_is_hardened_by_following_its_name(repo):
    edited = workflow_files(NEW)[CHECK_WORKFLOW].replace("name: Enforcer", "name: Contract [ci]")
    repo.write({CHECK_WORKFLOW: edited})
    assert "comment: false" in " ".join(init(repo, **HARDEN).notes)
    assert repo.read(CHECK_WORKFLOW) == edited
    assert yaml.safe_load(repo.read(VERDICT_WORKFLOW))[True]["workflow_run"]["workflows"] == [
        r"Contract \[ci\]",
        "Enforcer review",
    ]
    repo.commit()
    assert rules(repo.check(edits={VERDICT_WORKFLOW: None})) == ["policy-loosened"]


@pytest.mark.parametrize("options", [{}, {"ci": "gitlab"}])
def test_a_short_commit_id_is_refused(repo, options):
    place = "https://example.com/enforcer" if options else "team/enforcer"
    with pytest.raises(EnforcerError, match="short id"):
        init(repo, source=f"{place}@7847425", **options)
