"""Running a suite in a test's repository."""

import os

from enforcer.core.config import VerifySettings
from enforcer.core.git import Repository
from enforcer.runners.model import Site, check_environment
from enforcer.runners.suites.suite import run_suite
from enforcer.source.model import SourceTest
from tests.support.places import ROOT
from tests.support.tools import require_tool

TOOLS = ROOT / ".tools" / "runners"


def require_runner(name, monkeypatch, repo=None):
    """Puts the runners that .ci/runner-tools installs on PATH, and their packages in the repository."""
    for folder in ("node_modules/.bin", "go/bin", "rust/bin"):
        monkeypatch.setenv("PATH", str(TOOLS / folder), prepend=os.pathsep)
    for variable, value in {"GOTOOLCHAIN": "local", "GOPROXY": "off", "CARGO_NET_OFFLINE": "true"}.items():
        monkeypatch.setenv(variable, value)
    program = require_tool(name, ".ci/runner-tools")
    if repo:
        repo.write({".gitignore": "node_modules\ntarget\nCargo.lock\n"})
        (repo.root / "node_modules").symlink_to((TOOLS / "node_modules").resolve())
    return program


def source_test(test_id, line=0, end_line=0):
    path, *name = test_id.split("::")
    return SourceTest(path, tuple(name), line, end_line, "", (), "", frozenset())


def run(repo, suite, only=(), brief=False, **settings):
    with Repository.discover(repo.root) as repository:
        site = Site(
            repository, VerifySettings(suite=suite, **settings), check_environment(), None, "list.json"
        )
        return run_suite(site, list(map(source_test, only)), brief)


def statuses(tests):
    return {test.id: "flaky" if test.flaky else test.status for test in tests}
