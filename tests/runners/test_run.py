import pytest

from enforcer.artifacts import inspect
from enforcer.core.masking import mask
from enforcer.runners.model import untrusted_environment
from tests.support.suites import require_runner
from tests.support.verifying import has_ended, pid_in, run_check, wait_until

TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(
    ("run", "passed", "detail"),
    [
        ("true", True, "exited with 0"),
        ("exit 3", False, "exited with 3"),
        ("kill -9 $$", False, "signal 9"),
        ("(echo '1 failed in 0.1s'; exit 1) | cat", False, "its output reports 1 failure"),
        ("echo '2 skipped in 0.1s'", False, "no test ran"),
        ({"command": "echo usage; exit 2", "exit": 2, "contains": "usage"}, True, 'contains "usage"'),
        ({"command": "true", "exit": 2}, False, "exited with 0, not 2"),
        ({"command": "echo hi", "contains": ["hi", "bye"]}, False, 'does not contain "bye"'),
        ({"command": "echo WARN", "absent": "warn", "ignore_case": True}, False, 'contains "warn"'),
        ({"command": "echo '[INFO] Tests are skipped. Built'", "contains": "Built"}, True, "Built"),
    ],
)
def test_exit_code_and_output(repo, run, passed, detail):
    outcome = run_check(repo, {"run": run})
    assert outcome.passed == passed and detail in outcome.detail


def test_a_timeout_fails_and_ends_the_whole_group(repo):
    outcome = run_check(repo, {"run": "sleep 600 & echo $! > pid; wait", "timeout": 1})
    assert not outcome.passed and "timed out" in outcome.detail
    wait_until(lambda: has_ended(pid_in(repo.root / "pid")))


def test_output_is_capped_and_cannot_steer_a_terminal(repo):
    log = run_check(repo, {"run": r"yes line | head -c 5000000; printf '\033[31mred\007'"}).log
    assert len(log) < 1_100_000 and "left out" in log and log.endswith("red\\x07\n")


def test_a_hooks_git_variables_are_not_inherited(repo, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/other-index"))
    monkeypatch.setenv("GIT_PREFIX", "sub/")
    assert run_check(repo, {"run": 'test -z "$GIT_INDEX_FILE$GIT_PREFIX"'}).passed


def test_secrets_are_masked(repo, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "hunter2hunter2")
    monkeypatch.setenv("DEPLOY_KEY", "first-line-1\nsecond-line-2")
    command = f'echo $DB_PASSWORD "$DEPLOY_KEY" {TOKEN} db://app:pw@db "Bearer abcdefgh12345678"'
    assert run_check(repo, {"run": command}).log == "*** ***\n*** *** db://app:***@db Bearer ***\n"


def test_ordinary_values_are_not_masked(monkeypatch):
    names = ("TOKENIZERS_PARALLELISM", "SSH_AUTH_SOCK", "KEYBOARD", "AUTH_MODE", "OLDPWD", "GIT_AUTHOR_NAME")
    for name in names:
        monkeypatch.setenv(name, "disabled")
    monkeypatch.setenv("API_KEY", "test")
    text = "test disabled http://localhost:3000/@me npm_config_user_agent_is_a_long_name Bearer token"
    assert mask(text) == text


def test_the_github_token_is_withheld_under_any_name(monkeypatch):
    given = {"GITHUB_TOKEN": "opaque-value", "COPY": "x:opaque-value", "OTHER": TOKEN, "GH_TOKEN": "x"}
    given |= {
        "INPUT_GITHUB-TOKEN": "y",
        "ACTIONS_RUNTIME_TOKEN": "z",
        "GITHUB_ENV": "/f",
        "DATABASE_URL": "db",
    }
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert untrusted_environment().keys() & given.keys() == {"DATABASE_URL"}


def test_a_failure_in_the_middle_of_a_long_output_is_seen(repo):
    noise = "yes line | head -n 200000"
    outcome = run_check(repo, {"run": f"{noise}; echo '1 failed in 0.1s'; {noise}; echo '3 passed in 0.1s'"})
    assert not outcome.passed and "1 failure" in outcome.detail and "left out" in outcome.log


@pytest.mark.parametrize(
    ("body", "command", "passed", "judged", "status"),
    [
        ("print('1 failed in 0.1s')", "python -m pytest -s", True, True, "passed"),
        ("pass", "pytest && echo '1 failing'", False, True, "passed"),
        ("assert 0", "pytest >/dev/null || true", False, True, "failed"),
        ("pytest.xfail()", "pytest -qq", False, False, "skipped"),
        ("os._exit(0)", "pytest -qq", False, False, None),
    ],
)
def test_a_known_runner_is_judged_by_its_tests(repo, body, command, passed, judged, status):
    repo.write({"test_a.py": f"import os, pytest\ndef test_a(): {body}\n"})
    outcome = run_check(repo, {"run": command})
    assert (outcome.passed, outcome.judged) == (passed, judged)
    assert (outcome.tests and outcome.tests[0].status) == status
    assert not passed or inspect("output.txt", outcome.log.encode()).problem is None


def test_output_that_a_check_reads_is_left_as_it_is(repo, monkeypatch):
    require_runner("node", monkeypatch)
    repo.write({"empty.test.js": ""})
    assert "no test ran" in run_check(repo, {"run": "node --test"}).detail
    repo.write({"a.test.js": 'require("node:test")("adds", () => {})'})
    assert run_check(repo, {"run": "node --test --test-reporter=tap | grep 'ok . - adds'"}).tests is None
