import json

import pytest
import yaml

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.init import setup
from enforcer.integrations.init.source import Source, parse_source, source_of
from tests.support.initialising import assert_guarded, executable
from tests.support.people import at_a_terminal
from tests.support.repo import Repo, feature, rules
from tests.support.tools import require_tool

LIST = "feature_list.json"
FRAMEWORK = ".pre-commit-config.yaml"
WORKFLOW = ".github/workflows/enforcer.yml"
AGENTS = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")


@pytest.fixture(autouse=True)
def project(repo, monkeypatch):
    monkeypatch.setattr(setup, "installed_source", lambda: None)
    repo.commit({LIST: [feature("a"), feature("b")]})


def init(repo, **options):
    with Repository.discover(repo.root) as repository:
        return setup.initialise(repository, setup.InitOptions(**options))


def test_a_repository_with_150_unproven_passes_can_commit_at_once(repo):
    entries = [feature(f"f{number}", passes=True) for number in range(150)]
    repo.commit({LIST: entries})
    result = repo.enforcer("init")
    assert result.returncode == 0
    assert "enforcer verify ID" in " ".join(repo.read("AGENTS.md").split())
    for files in ({}, {LIST: [*entries, feature("new")]}):
        repo.stage(files)
        repo.git("commit", "-m", "Work")


def test_the_advice_for_uncommitted_passes_works(repo):
    repo.write({LIST: [feature("a", passes=True), feature("b")]})
    printed = repo.enforcer("init").stdout
    for _ in range(2):
        *_, command = (line for line in printed.splitlines() if line.startswith("    "))
        printed = repo.run("sh", "-c", command).stdout
    repo.stage()
    repo.git("commit", "-m", "Start")


def test_a_refusal_that_the_new_policy_would_spare_says_how_to_go_on(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    init(repo, gentle=True)
    repo.stage({LIST: [feature("a", passes=True)]})
    assert "would allow this" not in repo.run("git", "commit", "-m", "Cheat").stderr
    repo.stage({LIST: [feature("a", passes=True), feature("b")]})
    refusal = repo.run("git", "commit", "-m", "Start")
    assert refusal.returncode
    repo.run("sh", "-c", refusal.stderr.partition("Commit it first: ")[2].splitlines()[0])
    repo.git("commit", "-m", "Start")


def test_inherited_passes_are_an_error_where_there_are_none(repo):
    init(repo)
    repo.commit({LIST: [feature("a", passes=True), feature("b")]})
    repo.stage({LIST: [feature("a", passes=True), feature("b", notes="Started")]})
    assert rules(repo.check(staged=True)) == ["evidence-inherited"]


def test_a_gentle_start_locks_the_text_and_warns_of_missing_evidence(repo):
    init(repo, gentle=True)
    repo.commit()
    repo.stage({LIST: [feature("a", passes=True)]})
    report = repo.check(staged=True)
    assert (rules(report), rules(report, "warning")) == (["criterion-deleted"], ["evidence-missing"])


@pytest.mark.parametrize("pre_commit", [False, True])
def test_repeating_changes_nothing(repo, pre_commit):
    options = {"agents": AGENTS, "pre_commit": pre_commit, "source": "team/enforcer@v1"}
    assert init(repo, hardened=True, owner="@owner", **options).done
    assert init(repo, hardened=True, **options).done == init(repo, **options).done
    assert init(repo, **options).done == ["ran      pre-commit install"] * pre_commit


@pytest.mark.parametrize("source", [None, "team/enforcer@v1", "team/fork@v1"])
def test_everything_that_it_writes_is_guarded(repo, source):
    repo.git("config", "core.hooksPath", ".githooks")
    init(
        repo, agents=AGENTS, pre_commit=True, hardened=True, owner="@owner", source=source, instructions=False
    )
    repo.commit()
    for path in repo.git("show", "--name-only", "--format=").splitlines():
        assert set(rules(repo.check(edits={path: None}))) == {"policy-loosened"}, path


def test_a_later_run_may_harden(repo):
    for options in ({"source": "team/fork@v1"}, {"hardened": True, "owner": "owner"}):
        init(repo, **options)
        assert "uses: team/fork@v1" in repo.read(WORKFLOW)
        assert rules(repo.check()) == []
        repo.commit()
    assert "uses: team/fork@v1" in repo.read(".github/workflows/enforcer-verdict.yml")


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh\ncat >> .git/heard\nexit 0\n",
        "#!/usr/bin/env python3\nimport sys\nopen('.git/heard', 'a').write(sys.stdin.read())\n",
    ],
)
def test_existing_hooks_still_run_and_still_get_their_input(repo, tmp_path, script):
    for hook in ("pre-commit", "pre-push"):
        executable(repo, f".git/hooks/{hook}", script)
    init(repo)
    assert init(repo).done == []
    assert_guarded(repo)
    assert repo.read(".git/heard") == ""
    repo.git("push", Repo.create(tmp_path / "remote.git", "--bare").root, "main")
    assert repo.read(".git/heard").split()[::2] == ["refs/heads/main"] * 2


def test_a_linked_hook_is_not_written_through_and_can_still_refuse(repo):
    executable(repo, "lint.sh", "#!/bin/sh\nexit 3\n")
    (repo.root / ".git/hooks/pre-commit").symlink_to("../../lint.sh")
    init(repo)
    assert repo.read("lint.sh") == "#!/bin/sh\nexit 3\n"
    assert repo.run(".git/hooks/pre-commit").returncode == 3


def test_a_disabled_hook_stays_disabled(repo):
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    init(repo)
    assert_guarded(repo)


def test_core_hooks_path(repo):
    repo.git("config", "core.hooksPath", "tools/hooks")
    init(repo)
    assert repo.git("config", "core.hooksPath") == "tools/hooks"
    assert repo.git("config", "enforcer.path") not in repo.read("tools/hooks/pre-commit")
    assert_guarded(repo)


def test_husky(repo):
    # The layout of husky 9: generated stubs that run the committed scripts.
    executable(repo, ".husky/_/pre-commit", '#!/bin/sh\nexec sh -e .husky/pre-commit "$@"\n')
    repo.write({".husky/_/.gitignore": "*", ".husky/pre-commit": "touch .git/linted\n"})
    repo.git("config", "core.hooksPath", ".husky/_")
    init(repo)
    assert "enforcer" not in repo.read(".husky/_/pre-commit")
    assert_guarded(repo)
    assert (repo.root / ".git/linted").exists()


def test_a_hooks_folder_that_other_repositories_share_is_left_alone(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    repo.git("config", "--global", "core.hooksPath", tmp_path / "shared")
    with pytest.raises(EnforcerError, match="hooksPath"):
        init(repo)
    init(repo, git_hooks=False)
    assert not (tmp_path / "shared").exists()


@pytest.mark.parametrize(
    "text",
    [
        "# Ours\nrepos:\n-   repo: meta  # first\n    hooks:\n    -   id: identity\nfail_fast: true\n",
        "\ufeffrepos:\r\n  - repo: meta\r\n    hooks: [{id: identity}]",
        "default_install_hook_types: [pre-commit, commit-msg]\n"
        "repos: [{repo: meta, hooks: [{id: identity}]}]\n",
        "repos: []\n",
        "repos:\n",
        "# Nothing yet\n",
    ],
)
def test_the_pre_commit_file_only_gains(repo, text):
    repo.write({FRAMEWORK: text})
    init(repo, source="https://example.com/enforcer.git@1234567")
    written = repo.read(FRAMEWORK)
    config, old = yaml.safe_load(written), yaml.safe_load(text) or {}
    assert config["repos"][:-1] == (old.get("repos") or [])
    assert config["repos"][-1]["rev"] == "1234567"
    assert ("pre-push" in config.get("default_install_hook_types", [])) == (not old.get("repos"))
    assert "default_stages" not in config
    remaining = iter(written)
    assert all(character in remaining for character in text.replace(" []", ""))
    assert repo.run("pre-commit", "validate-config", FRAMEWORK).returncode == 0


def test_agent_settings_only_gain(repo):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit"}]}
    claude = {"permissions": {"allow": ["Read"]}, "hooks": {"PreToolUse": [theirs], "Stop": []}}
    gemini = '{\r\n\t// Ours\r\n\t"theme": "Zoë"\r\n}\r\n'
    repo.write({".claude/settings.json": claude, ".gemini/settings.json": gemini})
    init(repo, agents=AGENTS)
    written = json.loads(repo.read(".claude/settings.json"))
    assert written["permissions"] == claude["permissions"]
    assert [group == theirs for group in written["hooks"]["PreToolUse"]] == [True, False]
    assert written["hooks"]["Stop"][0]["hooks"][0]["command"] == "enforcer hook claude; exit 0"
    assert repo.read(".gemini/settings.json").startswith(
        '{\r\n\t// Ours\r\n\t"theme": "Zoë",\r\n\t"hooks": {\r\n\t\t"'
    )
    cursor = json.loads(repo.read(".cursor/hooks.json"))
    assert (cursor["version"], cursor["hooks"]["stop"][0]["command"]) == (1, "enforcer hook cursor")


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({".claude/settings.json": '{"hooks": '}, {"agents": ("claude",)}, "line 1"),
        ({".claude/settings.json": '{"hooks": [1]}'}, {"agents": ("claude",)}, "hooks is not"),
        ({FRAMEWORK: "repos: ["}, {}, "pre-commit-config"),
        ({FRAMEWORK: "repos: none"}, {}, "repos is not"),
        ({"enforcer.toml": "[rules"}, {}, "TOML"),
        ({}, {"hardened": True}, "review"),
        ({}, {"source": "team/enforcer"}, "no revision"),
        ({}, {"source": "git@example.com:team/enforcer"}, "no revision"),
    ],
)
def test_bad_input_changes_nothing(repo, files, options, cause):
    repo.write(files)
    before = set(repo.root.rglob("*"))
    with pytest.raises(EnforcerError, match=cause):
        init(repo, **options)
    assert set(repo.root.rglob("*")) == before


def test_an_enrolled_key_verifies_signatures(repo, tmp_path):
    keygen, key = require_tool("ssh-keygen", "sudo apt-get install openssh-client"), tmp_path / "key"
    with pytest.raises(EnforcerError, match="not an SSH public key"):
        init(repo, signing_key=key)
    repo.run(keygen, "-t", "ed25519", "-N", "", "-f", key)
    repo.git("config", "user.email", "owner@example.com")
    init(repo, signing_key=key)
    assert init(repo, signing_key=key.with_suffix(".pub")).done == []
    signature = repo.run(
        keygen, "-Y", "sign", "-n", "enforcer", "-f", repo.git("config", "enforcer.signingKey")
    )
    repo.write({"signature": signature.stdout})
    options = (
        "-n",
        "enforcer",
        "-f",
        ".enforcer/allowed_signers",
        "-I",
        "owner@example.com",
        "-s",
        "signature",
    )
    assert repo.run(keygen, "-Y", "verify", *options).returncode == 0


@pytest.mark.parametrize("reply", ["y", ""])
def test_a_key_is_offered_at_a_terminal(repo, tmp_path, reply):
    Repo(tmp_path).write({".ssh/id_ed25519.pub": "ssh-ed25519 AAAAC3Owner laptop\n"})
    assert (
        at_a_terminal(
            repo, "init", "--no-instructions", answer=reply, env={"HOME": str(tmp_path)}, on_screen=True
        ).returncode
        == 0
    )
    assert (repo.root / ".enforcer/allowed_signers").exists() == bool(reply)


def test_the_source_is_where_this_copy_came_from(repo):
    git = {"vcs": "git", "commit_id": "abc"}
    source = source_of({"url": "https://user:secret@github.com/team/enforcer.git", "vcs_info": git})
    assert source == Source("https://github.com/team/enforcer.git", "abc")
    assert source.action == parse_source("git@github.com:team/enforcer.git@abc").action == "team/enforcer@abc"
    assert parse_source("https://example.com/team/enforcer@abc").action is None
    assert source_of({"url": "https://example.com/enforcer.whl", "archive_info": {}}) is None

    clone = {"url": repo.root.as_uri(), "dir_info": {}}
    repo.git("remote", "add", "origin", "https://github.com/team/enforcer")
    assert source_of(clone) is None
    commit = repo.commit({"vendored/pyproject.toml": ""})
    repo.git("update-ref", "refs/remotes/origin/main", commit)
    assert source_of(clone).action == f"team/enforcer@{commit}"
    assert source_of({"url": (repo.root / "vendored").as_uri(), "dir_info": {}}) is None
