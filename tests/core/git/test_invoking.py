"""No variable or setting of git's changes a verdict."""

import json
import os

import pytest
from click.testing import CliRunner

from enforcer.cli.main import cli
from tests.support.repo import feature, rules

LIST = "plans/feature_list.json"
A, B, C = map(feature, "abc")
VARIABLES = [
    *({f"GIT_{kind}_PATHSPECS": "1"} for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
    {"GIT_GLOB_PATHSPECS": "1", "GIT_NOGLOB_PATHSPECS": "1"},
    {"GIT_SHALLOW_FILE": ".git/cut"},
    {"GIT_GRAFT_FILE": ".git/cut"},
    {"GIT_TRACE": "/dev/stdout"},
    {"GIT_EXTERNAL_DIFF": "true", "GIT_DIFF_OPTS": "-u9", "GIT_FLUSH": "0", "GIT_NAMESPACE": "other"},
]
SETTINGS = {
    "color.ui": "always",
    "color.diff": "always",
    "core.abbrev": "4",
    "core.fsmonitor": r"printf 'token\0' #",
    "diff.external": "true",
    "diff.noprefix": "true",
    "diff.orderFile": "nowhere",
    "diff.relative": "true",
    "diff.renames": "copies",
    "format.pretty": "oneline",
    "i18n.logOutputEncoding": "UTF-16",
    "log.decorate": "full",
    "log.diffMerges": "off",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "status.showUntrackedFiles": "no",
}


@pytest.fixture
def verdicts(repo, monkeypatch):
    repo.commit({LIST: [A, B]})
    repo.branch()
    repo.commit({LIST: [A, B, C]})
    repo.write({".git/cut": repo.commit({LIST: [A, B]}) + "\n"})
    monkeypatch.chdir(repo.root)

    def ask():
        results = [CliRunner().invoke(cli, [name, "--format", "json"]) for name in ("audit", "check")]
        assert [result.exit_code for result in results] == [1, 1], [one.exception for one in results]
        return [json.loads(result.stdout) for result in results]

    return ask


@pytest.mark.parametrize("variables", VARIABLES, ids=" ".join)
def test_a_variable(verdicts, monkeypatch, variables):
    plain = verdicts()
    assert [rules(report) for report in plain] == [["criterion-deleted"]] * 2
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert verdicts() == plain


def test_settings_and_grafts(repo, verdicts):
    edit = {LIST: [A], "isc.yaml": "criteria: [\n"}
    for name, value in SETTINGS.items():
        repo.git("config", name, value)
    for _ in range(2):
        repo.run("git", "-c", f"diff.orderFile={os.devnull}", "status")
    repo.write(edit | {".git/info/grafts": repo.read(".git/cut")})
    bent = verdicts()
    repo.write({".git/config": "", ".git/info/grafts": None})
    assert bent == verdicts()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_the_remedy_for_another_users_checkout_works(repo, tmp_path):
    repo.commit({LIST: [A]})
    os.chown(repo.root, 12345, -1)
    home = {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    result = repo.enforcer("check", cwd="plans", env=home)
    assert result.returncode == 2 and "git init" not in result.stderr
    repo.run("sh", "-c", result.stderr.split("`")[1], env=home)
    assert repo.enforcer("check", env=home).returncode == 0
