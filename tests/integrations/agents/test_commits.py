"""The agent's hook checks a commit or a push itself. None of these repositories has a git hook."""

import pytest

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.dispatch import respond
from enforcer.integrations.agents.events import HookEvent
from tests.support.repo import PASSING_LOG, Repo, feature, files_in

LIST = "docs/feature_list.json"
SOFTENED = {LIST: [feature("a")]}


@pytest.fixture(autouse=True)
def project(repo):
    repo.commit({LIST: [feature("a"), feature("b")], "app.py": "pass\n"})


def refusal(repo, command, agent="claude"):
    reply = respond(HookEvent(AGENTS[agent], "before", str(repo.root), command=command))
    return reply.text if reply else ""


def test_a_commit_is_judged_by_what_it_would_hold(repo):
    repo.write({**SOFTENED, "app.py": "print()\n"})
    before = files_in(repo.root / ".git" / "objects"), repo.git("ls-files", "--stage")
    for command in (
        "git commit -qam x",
        "git commit --dry-run --no-dry-run -am x",
        "git add -A && git commit -m x",
        "git add -u; git commit -m x",
        "cd docs && git add . && git commit -m x",
        "git -C docs commit feature_list.json -m x",
        "git add $(git diff --name-only) && git commit -m x",
        "bash -c 'git add \"*.json\"; git commit -m x'",
    ):
        assert "criterion-deleted" in refusal(repo, command), command
    for command in (
        "git add app.py && git commit -m a",
        "git commit -mall app.py",
        "git commit -a --dry-run",
    ):
        assert not refusal(repo, command), command
    assert before == (files_in(repo.root / ".git" / "objects"), repo.git("ls-files", "--stage"))
    repo.stage()
    assert "criterion-deleted" in refusal(repo, "git commit -m x")
    assert "criterion-deleted" in refusal(repo, "git commit -i app.py -m x")
    assert not refusal(repo, "git commit app.py -m x")
    assert "If `enforcer` repairs that" in refusal(repo, "enforcer check --fix && git commit -am x")


def test_evidence_must_be_in_the_commit(repo):
    repo.write({LIST: [feature("a", passes=True), feature("b")], "evidence/a.log": PASSING_LOG})
    assert "evidence-missing" in refusal(repo, "git commit -am x")
    assert not refusal(repo, "git add . && git commit -m x")


def test_a_push_is_judged_by_the_commits_that_it_sends(repo, tmp_path):
    repo.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").root)
    repo.git("push", "-qu", "origin", "main")
    repo.branch("soft")
    repo.commit(SOFTENED)
    for command in ("git push", "git push -u origin HEAD", "git push origin +soft:main", "git push --all"):
        assert "criterion-deleted" in refusal(repo, command), command
    assert "criterion-deleted" in refusal(repo, "git switch -c new && git push origin new")
    for command in ("git push origin main", "git push origin :soft", "git push -n", "git push --tags"):
        assert not refusal(repo, command), command


def test_without_git_hooks_nothing_unforeseen_may_come_first(repo):
    for command in (
        "./fix.sh && git commit -am x",
        f"echo [] > {LIST}; git commit -am x",
        "git merge x && git push",
    ):
        assert "a command of its own" in refusal(repo, command, "gemini"), command
        assert not refusal(repo, command), command
    usual = 'git status && git checkout -b x && git add . && git commit -m "$(cat <<E\nx\nE\n)" && git push && make'
    assert not refusal(repo, usual, "gemini")
    repo.commit({LIST: None})
    assert not refusal(repo, "./fix.sh && git commit -am x", "gemini")


def test_a_merge_may_be_settled(repo):
    repo.branch()
    repo.commit({"app.py": "1\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"app.py": "2\n"})
    assert repo.run("git", "merge", "work").returncode
    assert not refusal(repo, "git add . && git commit")
    assert "a command of its own" in refusal(repo, "git commit -a", "gemini")


def test_the_first_commit_of_a_repository(tmp_path):
    new = Repo.create(tmp_path / "new")
    new.write({LIST: [feature("a")]})
    assert not refusal(new, "git add . && git commit docs -m x && git push")
