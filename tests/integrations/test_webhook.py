import hashlib
import hmac
import json

import pytest

from enforcer.check.report import Report
from enforcer.core.config import Config, WebhookSettings
from enforcer.core.findings import Finding
from enforcer.integrations.webhook import notify
from tests.support.repo import feature
from tests.support.service import HANG, refusing_url, service

REPORT = Report(findings=(Finding("gate-outcome", "run.trace", "Wrong."),))
OK = (204, b"")


@pytest.fixture(autouse=True)
def quick_and_signed(isolated_environment, monkeypatch):
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    monkeypatch.setenv("ENFORCER_WEBHOOK_SECRET", "secret")


def send(url, timeout=30):
    return notify(Config(webhook=WebhookSettings(url, timeout)), REPORT)


def test_a_signed_message_is_retried_unchanged():
    with service((503, b""), OK) as server:
        assert send(server.url) == []
    first, second = server.requests
    assert first.body == second.body
    assert (
        first.headers["X-Enforcer-Signature-256"]
        == "sha256=" + hmac.new(b"secret", first.body, hashlib.sha256).hexdigest()
    )
    message = json.loads(first.body)
    assert (message["text"], message["data"]["findings"][0]["rule"]) == (
        "Enforcer check: 1 error.",
        "gate-outcome",
    )


@pytest.mark.parametrize(("reply", "attempts"), [((500, b""), 3), ((404, b""), 1), ((302, b""), 1)])
def test_attempts_are_bounded(reply, attempts):
    with service(reply) as server:
        (warning,) = send(server.url)
    assert (len(server.requests), f"HTTP {reply[0]}" in warning) == (attempts, True)


def test_a_slow_or_absent_receiver_only_warns():
    with service(HANG) as server, refusing_url() as url:
        assert "did not answer" in send(server.url, 0.2)[0]
        assert len(server.requests) == 3
        (warning,) = send(url)
    assert "could not be reached" in warning and "secret-token" not in warning


def test_the_environment_names_it_and_a_missing_secret_is_said(monkeypatch):
    assert notify(Config(), REPORT) == []
    monkeypatch.delenv("ENFORCER_WEBHOOK_SECRET")
    with service(OK) as server:
        monkeypatch.setenv("ENFORCER_WEBHOOK_URL", server.url)
        assert "not signed" in notify(Config(), REPORT)[0]
    assert "X-Enforcer-Signature-256" not in server.requests[0].headers


def test_check_sends_to_the_address_of_the_base(repo):
    with service(OK) as server:
        repo.commit(
            {"enforcer.toml": f'[webhook]\nurl = "{server.url}"\n', "feature_list.json": [feature("a")]}
        )
        repo.branch()
        repo.commit({"enforcer.toml": f'[webhook]\nurl = "{server.url}/branch"\n', "feature_list.json": None})
        assert repo.enforcer("check", "--base", "main").returncode == 1
        repo.enforcer("check", "--staged")
        assert repo.enforcer("digest", "--send").returncode == 0
    assert [(sent.path, sent.headers["X-Enforcer-Event"]) for sent in server.requests] == [
        ("/v1", "check"),
        ("/v1", "digest"),
    ]
