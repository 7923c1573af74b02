import json

import pytest

from enforcer.core.config import Config
from enforcer.core.config.settings import JudgeSettings
from enforcer.rules.gates.judge import Judge, configured_judge
from enforcer.rules.gates.verdicts import run_gates
from enforcer.traces.reading import read_trace
from tests.support.repo import feature, rules
from tests.support.service import DRIP, HANG, NOT_HTTP, completion, opinion, refusing_url, service

EXACT = "GOAL Cancel the meeting\nEXPECT a=1\nSUB s1: Cancel the meeting\nACT s1: x\nRESULT a=1\n"
PARAPHRASE = EXACT.replace("s1: Cancel", "s1: Call off")
PATH = ".enforcer/traces/run.trace"


def judged(text, url, cache=None, timeout=30):
    judge = Judge(JudgeSettings(url, "tiny", timeout), cache)
    return run_gates(read_trace(text.encode()), "run.trace", judge), judge.warnings


def settings(url):
    return {"enforcer.toml": f'[judge]\nurl = "{url}"\nmodel = "tiny"\n'}


def test_it_is_off_by_default():
    assert configured_judge(Config(), None) is None


def test_it_lowers_a_finding_and_is_asked_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ENFORCER_JUDGE_KEY", "key")
    with service(opinion("complete")) as server:
        runs = [
            judged(PARAPHRASE.replace("RESULT a=1", "RESULT a=2"), server.url, tmp_path)[0] for _ in range(2)
        ]
    assert runs[0] == runs[1]
    assert [verdict.state for verdict in runs[0].verdicts] == ["warn", "pass", "fail"]
    assert 'Model opinion (tiny): complete, "because"' in runs[0].findings[0].message
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer key")
    assert "Call off the meeting" in json.loads(request.body)["messages"][-1]["content"]


@pytest.mark.parametrize(
    "answer",
    [
        "Incomplete.",
        '{"verdict": "incomplete", "reason": "It goes on and',
        '<think>{complete?}</think>```json\n{"verdict": "INCOMPLETE"}\n```',
    ],
)
def test_it_adds_a_finding(answer):
    with service(completion(answer)) as server:
        (finding,) = judged(EXACT, server.url)[0].findings
    assert (finding.rule, "Model opinion" in finding.message) == ("gate-decomposition", True)


@pytest.mark.parametrize(
    ("reply", "warning"),
    [
        (HANG, "did not answer"),
        (DRIP, "did not answer"),
        (NOT_HTTP, "did not speak HTTP"),
        ((500, b""), "HTTP 500"),
        ((307, b""), "HTTP 307"),
        ((200, b"<html>"), "not a chat completion"),
        ((200, b'{"choices": []}'), "not a chat completion"),
        (completion(None), "not a chat completion"),
        (completion("It is not complete"), "neither"),
        (opinion(["complete"]), "neither"),
    ],
)
def test_a_fault_warns_and_changes_nothing(tmp_path, reply, warning):
    with service(reply) as server:
        run, warnings = judged(PARAPHRASE, server.url, tmp_path, 0.2 if reply in (HANG, DRIP) else 30)
    assert run == run_gates(run.trace, run.path)
    assert run.failed
    assert warning in warnings[0]
    assert len(server.requests) <= 1
    assert not list(tmp_path.iterdir())


def test_a_judge_that_is_down_or_misnamed(tmp_path):
    with refusing_url() as url:
        (warning,) = judged(PARAPHRASE, url)[1]
    assert "could not be reached" in warning and "secret-token" not in warning
    assert "not of the form" in judged(PARAPHRASE, tmp_path.as_uri())[1][0]


def test_it_comments_on_an_edit_and_never_clears_it(repo):
    with service(opinion("equal")) as server:
        repo.commit(settings(server.url) | {"feature_list.json": [feature("a", "Users can sign in")]})
        repo.branch()
        repo.commit({"feature_list.json": [feature("a", "Users can log in")]})
        (finding,) = repo.check(base="main").findings
    assert (finding.severity, "Model opinion (tiny): equal" in finding.message) == ("error", True)
    assert list((repo.root / ".git/enforcer").glob("judge*/*"))


def test_the_branch_cannot_name_the_judge(repo):
    with service(opinion("complete")) as server:
        repo.commit()
        repo.branch()
        repo.commit(settings(server.url))
        repo.stage({PATH: PARAPHRASE})
        assert rules(repo.check(staged=True)) == ["gate-decomposition"]
        assert "gate-decomposition" in rules(repo.check(base="main"))
        assert repo.enforcer("gate", PATH).returncode == 1
        assert server.requests == []
        environment = {"ENFORCER_JUDGE_URL": server.url, "ENFORCER_JUDGE_MODEL": "tiny"}
        assert repo.enforcer("gate", PATH, env=environment).returncode == 0


@pytest.mark.parametrize("options", [["--single-branch"], ["--depth=1", "--no-single-branch"]])
def test_a_clone_that_lacks_the_base_trusts_no_address(repo, tmp_path, options):
    with service(opinion("complete")) as server:
        repo.commit()
        repo.branch()
        repo.commit(settings(server.url) | {PATH: PARAPHRASE})
        repo.git("checkout", "-q", "main")
        repo.git("clone", "-q", "--branch=work", *options, repo.root.as_uri(), tmp_path / "clone")
        assert repo.enforcer("gate", PATH, cwd=tmp_path / "clone").returncode == 1
    assert server.requests == []
