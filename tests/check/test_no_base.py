"""A checkout with nothing to compare with, as most CI systems make it, is never plainly green."""

import json
import re

import pytest

from tests.support.repo import Repo, feature

LIST = "feature_list.json"
CI = {"CI": "true"}


@pytest.fixture(params=["detached", "one branch"])
def checkout(request, repo, tmp_path):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.branch()
    repo.commit({LIST: [feature("a")]})
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("clone", "-q", "--depth=1", "--branch=work", repo.root.as_uri(), tmp_path / "checkout")
    clone = Repo(tmp_path / "checkout")
    if request.param == "detached":
        clone.git("checkout", "-q", "--detach")
    return clone


def test_in_ci_it_is_exit_2_and_the_remedy_works(checkout):
    result = checkout.enforcer("check", env=CI)
    assert (result.returncode, result.stdout) == (2, "")
    assert checkout.enforcer("done", env={"JENKINS_URL": "http://localhost"}).returncode == 2
    fetch, flag = re.findall("`(.*?)`", result.stderr)
    checkout.git(*fetch.split()[1:])
    result = checkout.enforcer("check", *flag.split(), env=CI)
    assert result.returncode == 1 and "criterion-deleted" in result.stdout


def test_elsewhere_it_says_what_was_compared(checkout):
    result = checkout.enforcer("check", env={"CI": "false"})
    assert result.returncode == 0 and "nothing but the working tree was compared" in result.stdout


def test_on_the_default_branch_only_ci_is_told(repo):
    repo.commit({LIST: [feature("a")]})
    assert repo.check().notices == ()
    report = json.loads(repo.enforcer("check", "--format=json", env=CI).stdout)
    assert report["ok"] and "already holds this commit" in report["notices"][0]


def test_a_branch_with_a_history_of_its_own_has_no_base(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.git("checkout", "-q", "--orphan", "fresh")
    repo.commit({LIST: [feature("a")]})
    assert repo.enforcer("check", env=CI).returncode == 2
