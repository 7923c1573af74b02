import pytest

from enforcer.core.errors import EnforcerError
from tests.support.initialising import LIST, assert_guarded, broken, everything_in, executable, init, remove
from tests.support.repo import Repo, feature, rules
from tests.support.suites import require_runner

pytestmark = pytest.mark.slow

FRAMEWORK = ".pre-commit-config.yaml"
NOTING = """\
repos:
  - repo: local
    hooks:
      - {id: note, name: note, entry: "sh -c 'echo ran >> .git/heard'", language: system, always_run: true}
"""
LEFTHOOK = "# Ours\npre-commit:\n  commands:\n    note:\n      run: echo ran >> .git/heard\n"


@pytest.mark.parametrize("ran_at_push", [True, False])
def test_the_users_pre_commit_hooks_run_exactly_where_they_did(listed, tmp_path, ran_at_push):
    listed.commit({FRAMEWORK: NOTING})
    if ran_at_push:
        listed.run("pre-commit", "install", "--hook-type=pre-push")
    init(listed, source=None, workflow=False)
    assert broken(listed) == []
    listed.commit()
    listed.commit({LIST: [feature("a")]})
    listed.write({".git/heard": ""})
    pushed = listed.run("git", "push", Repo.create(tmp_path / "remote.git", "--bare").root, "main")
    assert "criterion-deleted" in pushed.stdout + pushed.stderr
    assert listed.read(".git/heard") == ("ran\n" if ran_at_push else "")


@pytest.mark.parametrize("pre_commit", [False, True])
def test_a_hooks_path_of_nothing_is_refused(listed, pre_commit):
    listed.git("config", "core.hooksPath", "")
    before = everything_in(listed)
    with pytest.raises(EnforcerError, match="set to nothing"):
        init(listed, pre_commit=pre_commit)
    assert everything_in(listed) == before


def test_a_new_worktree_of_a_husky_project(listed, tmp_path, monkeypatch):
    husky = require_runner("husky", monkeypatch)
    listed.run(husky)
    init(listed)
    listed.commit()
    listed.git("worktree", "add", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    assert "not in .husky/_" in broken(linked)[0]
    assert init(linked).done and linked.git("status", "--short") == ""
    assert_guarded(linked)
    linked.run(husky)
    assert (
        "criterion-deleted"
        in (refusal := linked.run("git", "commit", "-am", "Cheat")).stdout + refusal.stderr
    )
    assert broken(linked) == [] and "HUSKY=0" in broken(linked, HUSKY="0")[0]


def test_lefthook_keeps_enforcer_through_its_next_install(listed, tmp_path, monkeypatch):
    lefthook = require_runner("lefthook", monkeypatch)
    listed.commit({"lefthook.yml": LEFTHOOK})
    listed.run(lefthook, "install")
    init(listed)
    assert init(listed).done == [] and listed.read("lefthook.yml").startswith(LEFTHOOK)
    assert listed.run(lefthook, "install").returncode == 0
    assert "enforcer" not in listed.read(".git/hooks/pre-push") and broken(listed) == []
    assert "LEFTHOOK=0" in broken(listed, LEFTHOOK="0")[0]
    assert_guarded(listed)
    assert "ran" in listed.read(".git/heard")
    listed.git("remote", "add", "origin", Repo.create(tmp_path / "remote.git", "--bare").root)
    listed.git("push", "--set-upstream", "origin", "main")
    listed.commit({LIST: None})  # Lefthook skips commands for a push that only deletes
    assert listed.run("git", "push").returncode


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lefthook.yml", LEFTHOOK.replace("\n", "\r\n")),
        (".config/lefthook.yaml", "# Nothing yet\n"),
        (".lefthook.toml", 'source_dir = "hooks"\n[pre-commit.commands.a]\nrun = "true"\n'),
        ("lefthook.json", '{\n  "colors": false\n}\n'),
    ],
)
def test_lefthooks_file_in_each_form_is_valid_guarded_and_restored(listed, monkeypatch, path, text):
    lefthook = require_runner("lefthook", monkeypatch)
    listed.commit({path: text})
    before = everything_in(listed)
    init(listed, workflow=False)
    assert listed.run(lefthook, "validate").returncode == 0
    listed.commit()
    script = listed.git("ls-files", "*/pre-push/enforcer.sh")
    edits = [{path: text}, {script: "exit 0"}, {path: listed.read(path).replace("use_stdin", "skip")}]
    for edit in edits:
        assert set(rules(listed.check(edits={name: new.encode() for name, new in edit.items()}))) == {
            "policy-loosened"
        }
    remove(listed)
    assert everything_in(listed) == before


def test_lefthook_is_not_given_a_hook_that_the_user_wrote(listed):
    listed.commit({"lefthook.yml": LEFTHOOK})
    executable(listed, ".git/hooks/pre-push", "#!/bin/sh\necho mine\n")
    init(listed)
    assert "pre-push" not in listed.read("lefthook.yml") and "git-hook" in listed.read(".git/hooks/pre-push")
