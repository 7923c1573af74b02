import json

import pytest
from click.testing import CliRunner

from enforcer.cli.main import cli
from tests.support.github.lists import features
from tests.support.gitlab import JOB_TOKEN, TOKEN, FakeGitLab


@pytest.fixture
def gitlab(tmp_path, monkeypatch):
    """Its main branch holds three open features."""
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("enforcer.integrations.gitlab.notes.sleep", lambda seconds: None)
    gitlab = FakeGitLab(tmp_path)
    gitlab.push(features(), "main")
    yield gitlab
    gitlab.stop()
    assert gitlab.violations == gitlab.quick_actions == []


@pytest.fixture
def check(gitlab, monkeypatch):
    """Runs `enforcer check` in this process, in a job. Returns the report."""

    def run(job=None, *arguments, **variables):
        checkout, usual = job or gitlab.request_job()
        with monkeypatch.context() as patch:
            patch.chdir(checkout.root)
            command = ["check", "--format=json", *arguments]
            result = CliRunner().invoke(cli, command, env=usual | variables, catch_exceptions=False)
        assert not any(secret in result.output + str(gitlab.notes) for secret in (TOKEN, JOB_TOKEN))
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        return report

    return run
