import gc
import os
import sys
from pathlib import Path

import pytest

from enforcer.core import masking
from enforcer.core.agents import AGENTS
from tests.support.places import ROOT
from tests.support.repo import Repo

CORPUS = ROOT.parent / "shared" / "corpus"
# The projects in these have tests of their own.
collect_ignore = ["cases", "stored"]


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="also run the slow end-to-end tests, as .ci/run does"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: drives other programs from end to end; runs only with --slow")


def pytest_collection_finish():
    # Otherwise every full collection of garbage walks all the tests and modules again.
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("slow: run it with `scripts/test --slow`, or `.ci/run`")


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's git or agent settings, or the CI run that it is part of."""
    hosts = ("GITHUB_", "GITLAB_", "CI_", "JENKINS_", "TF_BUILD", "TEAMCITY_", "CODEBUILD_")
    for name in list(os.environ):
        if name.startswith(("GIT_", "ENFORCER_", "PRE_COMMIT", "CLAUDE_", "CODEX_", "SSH_AUTH", *hosts)):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "CI", "SKIP", *(agent.shell_variable for agent in AGENTS.values())):
        monkeypatch.delenv(name, raising=False)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    masking.use_env_files(list)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "project")


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the public corpus is not beside this checkout")
    return CORPUS
