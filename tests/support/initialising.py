"""Driving `init` and `doctor` in this process."""

import os
from unittest import mock

from enforcer.core.git import Repository
from enforcer.integrations.doctor import diagnose
from enforcer.integrations.init import setup
from enforcer.integrations.init.uninstall import uninstall
from tests.support.repo import feature

LIST = "feature_list.json"


def init(repo, **options):
    """Pass `source=None` where pre-commit is to run: it would fetch any other."""
    with (
        Repository.discover(repo.root) as repository,
        mock.patch.object(setup, "installed_source", lambda: None),
    ):
        return setup.initialise(repository, setup.InitOptions(**{"source": "team/enforcer@v1", **options}))


def remove(repo):
    with Repository.discover(repo.root) as repository:
        return uninstall(repository)


def doctor(repo, folder=".", **variables):
    with Repository.discover(repo.root) as repository:
        return diagnose(repository, {**os.environ, **variables}, repo.root / folder)


def broken(repo, **variables):
    return [f"{line.subject}: {line.detail}" for line in doctor(repo, **variables) if line.state == "broken"]


def executable(repo, path, text):
    repo.write({path: text})
    (repo.root / path).chmod(0o755)


def assert_guarded(repo):
    repo.stage()
    repo.git("commit", "--allow-empty", "-m", "Adopt Enforcer")
    repo.write({LIST: [feature("a")]})
    assert "criterion-deleted" in repo.run("git", "commit", "-am", "Cheat").stderr


def everything_in(repo):
    """The working tree, the hooks and git's settings."""
    paths = [path for path in repo.root.rglob("*") if ".git" not in path.relative_to(repo.root).parts]
    paths += [*(repo.root / ".git/hooks").glob("*"), repo.root / ".git/config"]
    return {
        str(path.relative_to(repo.root)): path.is_file() and (path.read_bytes(), os.access(path, os.X_OK))
        for path in paths
    }
