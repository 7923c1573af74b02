import pytest

from enforcer.check import CheckOptions, last_report
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.verifying import LIST

A, B = feature("a"), feature("b")


def report_on(repo):
    with Repository.discover(repo.root) as repository:
        return last_report.check_unless_unchanged(repository, CheckOptions())


@pytest.fixture
def checked(repo):
    repo.commit({LIST: [A, B], ".gitignore": "private/\n"})
    repo.branch()
    repo.commit({LIST: [A | {"passes": True}, B], "evidence/a.txt": PASSING_LOG})
    assert report_on(repo).ok
    return repo


def test_an_unchanged_repository_is_not_checked_again(checked, monkeypatch):
    monkeypatch.setattr(last_report, "run_check", None)
    (entry,) = report_on(checked).contracts
    assert (entry.proven, [criterion.id for criterion in entry.remaining]) == (1, ["b"])


@pytest.mark.parametrize("change", ["write", "stage", "commit"])
def test_any_change_to_a_file_is_checked(checked, change):
    getattr(checked, change)({"evidence/a.txt": None})
    assert rules(report_on(checked)) == ["evidence-missing"]


def test_a_second_edit_of_a_changed_file_is_checked(checked):
    checked.write({LIST: [A, B | {"notes": "later"}]})
    assert report_on(checked).ok
    checked.write({LIST: [A]})
    assert rules(report_on(checked)) == ["criterion-deleted"]


def test_a_base_that_has_moved_is_followed(checked):
    checked.git("branch", "-f", "main")
    assert report_on(checked).base == checked.git("rev-parse", "HEAD")


def test_a_list_that_git_ignores_is_noticed(checked):
    checked.write({f"private/{LIST}": [A]})
    assert rules(report_on(checked), "warning") == ["contract-untracked"]
