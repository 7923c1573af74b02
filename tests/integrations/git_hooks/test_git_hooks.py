"""Real commits, merges and pushes, through plain hooks and through pre-commit."""

import pytest

from tests.support.repo import PASSING_LOG, Repo, feature

pytestmark = pytest.mark.slow

LIST = "feature_list.json"
BOTH = [feature("a"), feature("b")]
CHEAT = {LIST: [feature("a")]}
HONEST = {LIST: [feature("a", passes=True), feature("b")], "evidence/a.log": PASSING_LOG}
through_pre_commit = pytest.mark.parametrize("guarded", ["--pre-commit"], indirect=True)
plain = pytest.mark.parametrize("guarded", ["--no-pre-commit"], indirect=True)


@pytest.fixture(params=["--no-pre-commit", "--pre-commit"])
def guarded(request, repo, monkeypatch):
    """Set up, with nothing committed. Whatever this checkout came from, the hooks run the code under test."""
    from enforcer.core.git import Repository
    from enforcer.integrations.init import setup

    monkeypatch.setattr(setup, "installed_source", lambda: None)
    with Repository.discover(repo.root) as repository:
        setup.initialise(
            repository, setup.InitOptions(pre_commit=request.param == "--pre-commit", workflow=False)
        )
    return repo


@pytest.fixture
def remote(guarded, tmp_path):
    guarded.commit({LIST: BOTH})
    remote = Repo.create(tmp_path / "remote.git", "--bare")
    guarded.git("remote", "add", "origin", remote.root)
    guarded.git("push", "--no-verify", "origin", "main")
    return remote


def refused(repo, *command, rule="criterion-deleted", **options):
    result = repo.run(*command, **options)
    assert result.returncode != 0
    assert rule in result.stdout + result.stderr


def test_commits(guarded):
    guarded.stage({LIST: [feature("a", passes=True)]})
    refused(guarded, "git", "commit", "-m", "First", rule="evidence-missing")
    guarded.stage({LIST: BOTH, "src/app.py": "pass\n"})
    guarded.git("commit", "-m", "First")

    guarded.write(CHEAT)
    refused(guarded, "git", "commit", "-am", "All")
    refused(guarded, "git", "commit", "-m", "By path", f"../{LIST}", cwd="src")
    guarded.stage({LIST: None})
    refused(guarded, "git", "commit", "-m", "Only a deletion", rule="contract-deleted")

    guarded.write(HONEST)
    guarded.git("add", LIST)
    refused(guarded, "git", "commit", "-m", "Evidence not staged", rule="evidence-missing")
    guarded.stage()
    guarded.write(CHEAT)
    guarded.git("commit", "-m", "What is not staged does not count")


def test_a_linked_worktree(guarded, tmp_path):
    guarded.commit({LIST: BOTH})
    guarded.git("worktree", "add", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.write(CHEAT)
    refused(linked, "git", "commit", "-am", "Cheat")
    linked.stage(HONEST)
    linked.git("commit", "-m", "Honest")


def test_merges(guarded):
    guarded.commit({LIST: BOTH})
    guarded.branch()
    guarded.commit(HONEST)
    guarded.git("checkout", "main")
    guarded.commit({"app.py": "pass\n"})
    guarded.git("merge", "--no-edit", "work")

    guarded.git("reset", "--hard", "HEAD^")
    guarded.git("merge", "--no-commit", "work")
    guarded.stage({LIST: HONEST[LIST][:1]})
    refused(guarded, "git", "commit", "-m", "A cheat hidden in a merge")


def test_a_clean_merge_runs_the_check(guarded):
    entries = [feature(name) for name in "abcd"]
    guarded.commit({LIST: entries})
    guarded.branch()
    guarded.commit({LIST: [feature("new"), *entries]})
    guarded.git("checkout", "main")
    guarded.commit({LIST: [*entries, feature("new", "Another feature with the same id")]})
    refused(guarded, "git", "merge", "--no-edit", "work", rule="contract-invalid")


def test_a_push_is_held_to_the_merge_base(guarded, remote):
    guarded.branch()
    guarded.commit(CHEAT)
    guarded.commit({"app.py": "pass\n"})
    refused(guarded, "git", "push", "origin", "work")
    guarded.git("push", "--no-verify", "origin", "work")
    guarded.commit({"app.py": "print()\n"})
    refused(guarded, "git", "push", "origin", "work")
    refused(guarded, "git", "push", "origin", "work:main")
    guarded.stage({LIST: BOTH})
    guarded.git("commit", "-m", "Restore")
    guarded.write(CHEAT)
    guarded.git("push", "origin", "work")
    guarded.git("push", "origin", ":work")


def test_a_first_push_is_checked_from_when_enforcer_arrived(guarded, tmp_path):
    for entries in ([*BOTH, feature("c")], BOTH):
        guarded.write({LIST: entries})
        guarded.git("add", LIST)
        guarded.git("commit", "--no-verify", "-m", "Before Enforcer")
    guarded.commit()
    guarded.commit(CHEAT)
    guarded.git("remote", "add", "origin", Repo.create(tmp_path / "remote.git", "--bare").root)
    refused(guarded, "git", "push", "origin", "main")
    guarded.git("push", "origin", "main^:refs/heads/main")


@plain
def test_every_ref_of_a_push_is_checked(guarded, remote):
    guarded.branch("a-good")
    guarded.commit(HONEST)
    guarded.git("tag", "v1")
    guarded.branch("b-bad")
    guarded.commit({LIST: HONEST[LIST][:1]})
    refused(guarded, "git", "push", "origin", "a-good", "b-bad")
    guarded.git("push", "origin", "a-good", "v1")


@plain
def test_a_force_push_cannot_shed_a_criterion(guarded, remote):
    guarded.branch()
    guarded.commit({LIST: [*BOTH, feature("c")]})
    guarded.git("push", "origin", "work")
    guarded.git("reset", "--hard", "main")
    guarded.commit({"app.py": "pass\n"})
    refused(guarded, "git", "push", "--force", "origin", "work")


@plain
def test_an_unrelated_commit_is_silent_and_needs_no_path(guarded):
    guarded.commit({LIST: BOTH})
    guarded.stage({"app.py": "pass\n"})
    result = guarded.run("git", "commit", "-qm", "From an editor", env={"PATH": "/usr/bin:/bin"})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@through_pre_commit
def test_pre_commit_run(guarded, tmp_path):
    guarded.commit({LIST: BOTH})
    guarded.branch()
    guarded.commit(HONEST)
    assert guarded.run("pre-commit", "run", "--all-files").returncode == 0
    guarded.commit({LIST: HONEST[LIST][:1]})
    guarded.commit({"app.py": "pass\n"})
    refused(guarded, "pre-commit", "run", "--all-files")
    refused(guarded, "pre-commit", "run", "--hook-stage", "pre-push", "--all-files")
    refused(guarded, "pre-commit", "run", "--from-ref", "main", "--to-ref", "HEAD")
    assert guarded.run("pre-commit", "run", "--from-ref", "main", "--to-ref", "HEAD~2").returncode == 0

    guarded.git("clone", "--depth=1", guarded.root.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")
    shallow.git("remote", "set-head", "origin", "--delete")
    refused(shallow, "pre-commit", "run", "--all-files", rule="shallow clone")
