"""Running a suite in a test's repository."""

from enforcer.core.config.settings import VerifySettings
from enforcer.core.git import Repository
from enforcer.runners.environment import check_environment
from enforcer.runners.model import Site
from enforcer.runners.suites.running import run_suite
from enforcer.source.model import SourceTest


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
