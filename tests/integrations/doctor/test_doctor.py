import json
import os
import shutil

import pytest

from tests.support.initialising import LIST, broken, doctor, executable, init
from tests.support.people import ssh_key
from tests.support.repo import feature

WORKFLOW = ".github/workflows/enforcer.yml"


@pytest.fixture(autouse=True)
def project(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    repo.commit({LIST: [feature("a")], "tests/test_a.py": "def test_a(): pass"})


def replacing(path, old, new):
    return lambda repo: repo.write({path: repo.read(path).replace(old, new)})


def suite(command):
    return lambda repo: repo.write({"enforcer.toml": f"[verify]\nsuite = '{command}'\n"})


def test_what_was_never_set_up_is_not_broken(repo):
    repo.write({"CLAUDE.md": ""})
    lines = doctor(repo)
    assert {line.subject for line in lines if line.state != "off"} == {"contracts", "program"}
    assert all(line.remedy for line in lines if line.state == "off")
    assert "Run `enforcer init --agent claude`." in [line.remedy for line in lines]


def test_a_whole_set_up_is_sound_and_is_left_untouched(repo, tmp_path):
    key, _ = ssh_key(tmp_path)
    init(repo, agents=("claude",), instructions=True, signing_key=key)
    repo.commit()
    files = {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    result = repo.enforcer("doctor", "--format", "json")
    assert result.returncode == 0 and {line["state"] for line in json.loads(result.stdout)["guards"]} == {
        "ok"
    }
    assert {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")} == files
    key.unlink()
    result = repo.enforcer("doctor")
    assert result.returncode == 1 and "BROKEN  signing key" in result.stdout


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda repo: (repo.root / ".git/hooks/pre-push").chmod(0o644), "pre-push: not executable"),
        (lambda repo: repo.write({".git/hooks/pre-commit": None}), "pre-commit: not in .git/hooks"),
        (lambda repo: executable(repo, ".git/hooks/pre-commit", "#!/bin/sh\n"), "no call of Enforcer"),
        (replacing(".git/hooks/pre-commit", "#!/bin/sh\n", "#!/bin/sh\nexit 0\n"), "`exit 0` comes first"),
        (replacing(".git/hooks/pre-commit", "\n", "\r\n"), "Windows line ends"),
        (lambda repo: repo.git("config", "core.hooksPath", ""), "set to nothing"),
        (lambda repo: repo.git("config", "core.hooksPath", os.devnull), "git runs no hooks"),
        (replacing(WORKFLOW, "team/", "_OWNER_/"), "where to fetch Enforcer from"),
        (replacing(WORKFLOW, "enforcer@v1", "enforcer@abc1234"), "no version that CI can fetch"),
        (replacing(WORKFLOW, "jobs:", "jobs: ["), "cannot be read"),
        (
            replacing(".claude/settings.json", '"hooks": {', '"disableAllHooks": true, "hooks": {'),
            "disableAllHooks",
        ),
        (lambda repo: init(repo, agents=("codex",)), "Codex hooks: they are not trusted"),
        (lambda repo: repo.write({LIST: "[{"}), "feature_list.json cannot be read"),
        (lambda repo: repo.write({"enforcer.toml": "[rules"}), "policy: "),
        (suite("make test"), "no test runner that Enforcer knows"),
        (suite(".venv/bin/pytest"), ".venv/bin/pytest is not found"),
        (suite("cd api && pytest"), "there is no folder"),
        (suite("npx craco test"), "craco is not in node_modules"),
    ],
)
def test_each_fault_is_named_alone(repo, damage, said):
    init(repo, agents=("claude",))
    damage(repo)
    (line,) = broken(repo)
    assert said in line


def test_the_fix_for_a_missing_runner_is_the_projects_own_setup(repo):
    repo.write({"enforcer.toml": "[verify]\nsuite = 'npx craco test'\nsetup = 'npm ci'\n"})
    (line,) = (line for line in doctor(repo) if line.subject == "suite")
    assert line.remedy.startswith("Install it with `npm ci`,")


def test_this_shell_counts(repo, tmp_path):
    init(repo, agents=("claude",), suites=("bin/runner {report}",))
    executable(repo, "bin/runner", "")
    overriding = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}
    assert "this shell's environment" in broken(repo, **overriding)[0]
    assert "subfolder" in broken(repo, folder="tests")[0]
    (tmp_path / "git").symlink_to(shutil.which("git"))
    assert broken(repo, PATH=str(tmp_path)) == ["Claude Code hooks: `enforcer` is not on PATH"]


def test_pre_commit_in_a_fresh_clone_and_when_skipped(repo):
    init(repo, pre_commit=True)
    assert broken(repo) == [] and "pre-push: SKIP=a,enforcer-push" in broken(repo, SKIP="a,enforcer-push")[0]
    shutil.rmtree(repo.root / ".git/hooks")
    assert broken(repo) == ["git hooks: pre-commit, pre-merge-commit, pre-push: not in .git/hooks"]
