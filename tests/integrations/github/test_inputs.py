import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support.github.lists import LIST, features, proven, self_reported, softened
from tests.support.repo import PASSING_LOG, feature

pytestmark = pytest.mark.slow

ISC = """# Tidy the README

- [x] ISC-1: The README names the licence
- [ ] ISC-2: Every link in the README resolves
- [ ] ISC-3: The contributors list has no duplicate
- [ ] ISC-4: Anti: no file outside the README changes
"""


def replayable(hub, command, names=("login",)):
    """The base has the checks, and the branch passes them with a log written by hand."""
    hub.push({LIST: [feature(name, verify={"run": command}) for name in names]})
    passed = [feature(name, verify={"run": command}, passes=True) for name in names]
    hub.open_pull(
        {LIST: passed, "work.txt": "done", **{f"evidence/{n}.log": f"{n}\n{PASSING_LOG}" for n in names}}
    )


def test_outputs_give_the_verdict_counts_and_reports(hub, action):
    hub.open_pull(self_reported() | features(login={"passes": True}, search={"passes": True}))
    hub.review()
    step = action()
    numbers = {
        name: step.outputs[name]
        for name in ("verdict", "errors", "warnings", "total", "passing", "proven", "verified")
    }
    assert numbers == {
        "verdict": "fail",
        "errors": "1",
        "warnings": "0",
        "total": "3",
        "passing": "2",
        "proven": "1",
        "verified": "1",
    }
    for name in ("json", "markdown", "sarif", "html"):
        path = Path(step.outputs[f"{name}-report"])
        assert "evidence-missing" in path.read_text() and "workspace" not in path.parts


def test_never_spares_the_job_but_not_the_verdict(hub, action):
    hub.open_pull(softened())
    step = action("--fail-on=never")
    assert (step.code, step.outputs["verdict"]) == (0, "fail")
    assert action("--fail-on=never", "--base=nowhere").code == 2


def test_warnings_can_fail(hub, action):
    hub.push(self_reported())
    hub.open_pull(features())
    assert action().code == 0
    assert action("--fail-on=warning").code == 1
    assert "## ❌" in hub.github.comments[0]["body"]


def test_the_comment_can_be_turned_off(hub, action):
    hub.open_pull(softened())
    assert (action("--comment=false").code, hub.github.writes) == (1, [])


@pytest.mark.parametrize(
    ("draft", "inputs", "errors"),
    [(False, [], {"done-too-early"}), (True, [], set()), (False, ["--require-done=false"], set())],
)
def test_a_ready_pull_request_must_finish_its_new_isc_file(hub, action, draft, inputs, errors):
    hub.open_pull({"ISC.md": ISC, "README.md": "MIT\n", "evidence/ISC-1.log": PASSING_LOG}, draft=draft)
    hub.review()
    assert set(action(*inputs).errors) == errors


def test_done_can_be_demanded_of_every_list(hub, action):
    hub.open_pull(proven())
    assert set(action("--require-done=true", "--replay=new").errors) == {"done-too-early"}


def test_the_replay_job_reports_the_replay_alone_and_writes_nothing(hub, action):
    replayable(hub, "test -f missing.txt")
    hub.push({"other/feature_list.json": [feature("unproven", passes=True)]})
    step = action("--task=replay")
    assert (step.code, step.errors, hub.github.writes) == (1, ["verification-failed"], [])


def test_replayed_commands_see_no_token(hub, action):
    replayable(hub, "test -f work.txt && ! env | grep fake-token")
    step = action("--replay=new", GITHUB_TOKEN="fake-token-of-the-job")
    assert step.code == 0 and "discriminating" in step.summary


def test_shards_share_the_replay_and_leave_the_comment(hub, action):
    replayable(hub, "test -f missing.txt", ("login", "search", "export"))
    reports = [action("--replay=new", f"--shard={index}/2").report for index in (1, 2)]
    failed = [
        f["criterion"] for report in reports for f in report["findings"] if f["rule"] == "verification-failed"
    ]
    assert (sorted(failed), hub.github.writes) == (["export", "login", "search"], [])


@pytest.mark.parametrize(
    ("result", "code"), [("success", 0), ("failure", 1), ("skipped", 1), ("cancelled", 1)]
)
def test_the_check_answers_for_the_replay_job(hub, action, result, code):
    hub.push({"enforcer.toml": '[evidence]\nlevel = "replayed"\n'})
    replayable(hub, "test -f work.txt")
    assert action("--replay=elsewhere", f"--replay-result={result}").code == code
    assert ("❌" in hub.github.comments[0]["body"]) == bool(code)
    assert hub.github.review_comments == []


def test_the_webhook_of_the_base_is_called_once(hub, action):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        setting = f'[webhook]\nurl = "http://127.0.0.1:{server.server_port}/%s"\n'
        hub.push({"enforcer.toml": setting % "base"})
        hub.open_pull(softened() | {"enforcer.toml": setting % "branch"})
        action("--task=replay", ENFORCER_WEBHOOK_SECRET="secret")
        action(ENFORCER_WEBHOOK_SECRET="secret")
        server.shutdown()
    ((path, payload),) = received
    assert path == "/base" and "criterion-weakened" in str(payload)


@pytest.mark.parametrize("mistake", ["--shard=3/2", "--shard=half", "--fail-on=errors", "--comment=maybe"])
def test_a_mistyped_input_is_not_a_pass(hub, action, mistake):
    step = action(mistake, event=hub.push())
    assert step.code == 2 and mistake.partition("=")[0] in step.log


def test_outside_actions_it_says_what_to_use(repo):
    result = repo.enforcer("action")
    assert result.returncode == 2 and "enforcer check --base" in result.stderr
