import json

import pytest

from enforcer.core.config import Config, JudgeSettings
from enforcer.evidence.levels import Proof, ShownTest
from enforcer.rules.gates.judge import KNOWN_CASES, Judge, configured_judge, review_tests
from enforcer.rules.gates.verdicts import run_gates
from enforcer.traces.lines import read_trace
from tests.support import shop
from tests.support.repo import feature, rules
from tests.support.reports import criterion
from tests.support.service import (
    DRIP,
    HANG,
    NOT_HTTP,
    completion,
    opinion,
    refusing_url,
    service,
    sound_judge,
)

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
    with service(sound_judge("complete")) as server:
        runs = [
            judged(PARAPHRASE.replace("RESULT a=1", "RESULT a=2"), server.url, tmp_path)[0] for _ in range(2)
        ]
    assert runs[0] == runs[1]
    assert [verdict.state for verdict in runs[0].verdicts] == ["warn", "pass", "fail"]
    assert 'Model opinion (tiny): complete, "because"' in runs[0].findings[0].message
    request, *known = server.requests
    assert len(known) == len(KNOWN_CASES)
    assert set(json.loads(request.body)) == {"model", "response_format", "messages"}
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
        ((400, b'{"error": {"message": "No such model"}}'), 'HTTP 400: "No such model"'),
        ((400, b'[{"error": {"message": "Bad schema"}}]'), 'HTTP 400: "Bad schema"'),
        ((404, b"404 page not found\n"), 'HTTP 404: "404 page not found"'),
        ((502, b"<html>Bad gateway"), "HTTP 502. "),
        ((200, b'{"error": "Out of credit"}'), 'completion: "Out of credit"'),
        ((200, b'{"choices": [{"message": {"content": null, "refusal": "No"}}]}'), 'refused to answer: "No"'),
        ((200, b'{"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}'), "out of tokens"),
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


@pytest.mark.parametrize("right_answers", range(len(KNOWN_CASES)))
def test_one_wrong_answer_to_a_known_case_and_it_softens_nothing(right_answers):
    answers = [right for _, _, right in KNOWN_CASES[: right_answers + 1]]
    answers[-1] = "complete" if answers[-1] == "incomplete" else "incomplete"
    with service(opinion("complete"), *map(opinion, answers)) as server:
        run, (warning,) = judged(PARAPHRASE, server.url)
    assert run == run_gates(run.trace, run.path) and run.failed
    assert "may soften nothing" in warning


def test_a_judge_that_goes_down_during_the_known_cases_softens_nothing():
    with service(opinion("complete"), (503, b"")) as server:
        assert judged(PARAPHRASE, server.url)[0].failed


def test_the_servers_reason_loses_the_key_and_the_address(monkeypatch):
    monkeypatch.setenv("ENFORCER_JUDGE_KEY", "k3y")
    with service((401, b"Wrong key k3y for /v1/a-long-secret?code=another-secret")) as server:
        (warning,) = judged(PARAPHRASE, f"{server.url}/a-long-secret?code=another-secret")[1]
    assert '"Wrong key *** for /v1/***?code=***"' in warning


def test_it_is_asked_whether_each_test_checks_its_claim():
    def passing(number, source):
        tests = (ShownTest("a.py::test", "a.py", 1, source),)
        return "list.json", criterion(number), Proof(tests=tests)

    passes = [
        passing(1, "x" * 20_000),
        passing(3, "import a"),
        passing(2, "assert a() == 2"),
    ]
    with service(opinion("misses", "It only imports"), opinion("checks")) as server:
        judge = Judge(JudgeSettings(server.url, "tiny"), None)
        (found,) = review_tests(judge, passes)
    assert (found.rule, found.criterion, "It only imports" in found.message) == (
        "verification-doubted",
        "f-3",
        True,
    )
    questions = [json.loads(request.body)["messages"][-1]["content"] for request in server.requests]
    assert questions[1:] == ["Claim: Feature 2 works\n- Try it\nTests:\nassert a() == 2"]
    assert "too long" in judge.warnings[0]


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


def test_a_doubted_test_is_a_warning_and_the_pass_stands(repo):
    with service(opinion("misses"), opinion("checks")) as server:
        shop.start(repo, verify=f"{shop.SUITE}\n{settings(server.url)['enforcer.toml']}")
        shop.prove(repo)
        report = repo.check(base="main")
    assert shop.found(report) == [("verification-doubted", "warning", "cart-1")]
    assert (report.ok, report.contracts[0].proven) == (True, 2)
    assert "assert shop.total([2, 3]) == 5" in json.loads(server.requests[0].body)["messages"][-1]["content"]


def test_the_branch_cannot_name_the_judge(repo):
    with service(sound_judge("complete")) as server:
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
    with service(sound_judge("complete")) as server:
        repo.commit()
        repo.branch()
        repo.commit(settings(server.url) | {PATH: PARAPHRASE})
        repo.git("checkout", "-q", "main")
        repo.git("clone", "-q", "--branch=work", *options, repo.root.as_uri(), tmp_path / "clone")
        assert repo.enforcer("gate", PATH, cwd=tmp_path / "clone").returncode == 1
    assert server.requests == []
