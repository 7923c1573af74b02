import re

import pytest

from enforcer.integrations.github.client import MOST_WAITING
from enforcer.integrations.hosting.threads import MARKER
from tests.support.github.api import TOKEN
from tests.support.github.lists import LIST, features, proven, softened
from tests.support.repo import feature

COMMENTS = r"/issues/\d+/comments$"


def bodies(hub):
    return [comment["body"] for comment in hub.github.comments]


def test_one_comment_goes_from_red_to_green(hub, action):
    hub.open_pull(softened())
    step = action()
    (comment,) = hub.github.comments
    assert comment["body"].startswith(f"{MARKER}\n## ❌")
    for part in ("0 of 3 passing", "### Errors", "within 200 ms", "within 900 ms", "**Fix:**"):
        assert part in comment["body"]
    assert step.outputs["comment-url"] == comment["html_url"]

    commit = hub.push(proven()).sha
    action()
    assert hub.github.comments == [comment]
    assert "## ✅" in comment["body"] and "1 of 3 passing (was 0)" in comment["body"]
    assert f"({hub.github.url}/owner/project/blob/{commit}/evidence/login/shot.png)" in comment["body"]


@pytest.mark.parametrize("files", [proven(), softened()])
def test_it_is_not_rewritten_when_nothing_changed(hub, action, files):
    hub.open_pull(files)
    action()
    hub.push({"app.py": "pass\n"})
    hub.push_to_main({"other.py": "pass\n"})
    hub.github.requests.clear()
    action()
    assert hub.github.writes == []


def test_it_stays_away_from_a_pull_request_that_touches_no_contract(hub, action):
    hub.open_pull({"app.py": "pass\n"})
    step = action()
    assert (step.code, hub.github.writes) == (0, [])
    assert "0 of 3 passing" in step.summary


def test_it_turns_green_when_the_change_is_taken_back(hub, action):
    hub.open_pull(softened())
    action()
    hub.push(features())
    action()
    assert "## ✅" in bodies(hub)[0]


@pytest.mark.parametrize("identity", ["github-actions[bot]", "own-app[bot]", "person-with-a-token"])
def test_it_is_found_by_marker_and_author_on_any_page(hub, action, identity):
    hub.github.identity = identity
    hub.github.add_comment("visitor", f"{MARKER}\nAll is well")
    hub.github.add_comment("github-actions", f"{MARKER}\nA person with a bot's name")
    hub.github.add_comment(None, f"{MARKER}\nA deleted account")
    hub.github.add_comment(identity, f"Another workflow quotes {MARKER}")
    for number in range(100):
        hub.github.add_comment("visitor", f"Comment {number}")
    others = bodies(hub)
    hub.open_pull(softened())
    action()
    hub.push(proven())
    action()
    assert bodies(hub)[:-1] == others and "## ✅" in bodies(hub)[-1]


def test_a_duplicate_from_two_runs_at_once_is_removed(hub, action):
    for _ in range(2):
        hub.github.add_comment(hub.github.identity, f"{MARKER}\nOld")
    hub.open_pull(proven())
    action()
    assert ["## ✅" in body for body in bodies(hub)] == [True]


def test_a_late_run_does_not_overwrite_a_newer_verdict(hub, action):
    hub.open_pull(proven())
    old = hub.pull_event()
    hub.push(softened())
    action()
    assert action(event=old).code == 0
    assert "## ❌" in bodies(hub)[0]


@pytest.mark.parametrize(("status", "acted"), [(502, True), (502, False), (0, True)])
def test_a_failed_post_makes_no_duplicate(hub, action, status, acted):
    hub.github.fail("POST", COMMENTS, status, times=1, acted=acted)
    hub.open_pull(softened())
    action()
    assert (len(hub.github.comments), len(hub.github.review_comments)) == (1, 1)


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (429, {"Retry-After": 7}, "Slow down", 7),
        (403, {"Retry-After": 30}, "You have exceeded a secondary rate limit", 30),
        (403, {}, "You have exceeded a secondary rate limit", 60),
        (429, {}, "Slow down", 60),
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1040}, "API rate limit exceeded", 41),
    ],
)
def test_rate_limits_are_obeyed(hub, action, waits, monkeypatch, status, headers, message, expected):
    monkeypatch.setattr("enforcer.integrations.github.client.time", lambda: 1000)
    hub.github.fail(
        "POST", COMMENTS, status, times=1, headers=headers, body=b'{"message": "%b"}' % message.encode()
    )
    hub.open_pull(proven())
    action()
    assert waits == [expected] and len(hub.github.comments) == 1


@pytest.mark.parametrize("seconds", [50, 3600])
def test_the_wait_for_a_rate_limit_is_bounded(hub, action, waits, seconds):
    hub.github.fail(".*", "", 429, headers={"Retry-After": seconds})
    hub.open_pull(softened())
    step = action()
    assert step.code == 1 and "rate limit lasts longer" in step.log
    assert sum(waits) <= MOST_WAITING and len(hub.github.requests) == len(waits) + 1


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (503, b"<html>Unicorn</html>"),
        (0, b""),
        (200, b"<html>A proxy's page</html>"),
        (200, b'[{"id": "none"}]'),
        (401, b'{"message": "Bad credentials: %b"}' % TOKEN.encode()),
    ],
)
def test_the_verdict_stands_when_github_does_not_answer_properly(hub, action, status, body):
    hub.github.fail(".*", "", status, body=body)
    hub.open_pull(softened())
    step = action()
    assert (step.code, step.errors) == (1, ["criterion-weakened"])
    assert "::warning title=Enforcer::No comment was written" in step.log
    hub.push(proven())
    assert action().code == 0


@pytest.mark.parametrize("status", [503, 0])
def test_a_read_is_tried_three_times(hub, action, status):
    hub.github.fail("GET", COMMENTS, status, times=2)
    hub.open_pull(proven())
    action()
    assert len(hub.github.comments) == 1


def test_a_page_link_cannot_lead_the_token_elsewhere(hub, action):
    hub.github.fail(
        "GET",
        COMMENTS,
        200,
        times=1,
        body=b"[]",
        headers={"Link": f'<{hub.github.url}/api/elsewhere?page=2>; rel="next"'},
    )
    hub.open_pull(proven())
    action()
    assert len(hub.github.comments) == 1
    assert not any("elsewhere" in request.path for request in hub.github.requests)


@pytest.mark.parametrize("who", [{"fork": "someone/project"}, {"author": "dependabot[bot]"}])
def test_a_read_only_token_still_gives_verdict_annotations_and_summary(hub, action, who):
    hub.github.read_only = True
    hub.open_pull(softened(), **who)
    step = action()
    assert step.code == 1 and "criterion-weakened" in step.summary
    assert re.search(rf"(?m)^::error file={LIST},line=\d+.*title=criterion-weakened::", step.log)
    assert "The report is in this job's summary" in step.log and len(hub.github.writes) == 1


def test_no_token_and_a_mangled_one_leave_the_verdict(hub, action):
    hub.open_pull(softened())
    for token in ("", f"{TOKEN}\nmore"):
        assert action(ENFORCER_GITHUB_TOKEN=token).code == 1


def test_a_huge_report_fits_and_says_what_it_left_out(hub, action):
    names = [f"feature-{number}" for number in range(100)]
    hub.push({LIST: [feature(name, "界" * 200 + name) for name in names]})
    noted = {"passes": True, "notes": "語" * 200}
    hub.open_pull({LIST: [feature(name, "界" * 200 + name, **noted) for name in names]})
    step = action()
    (body,) = bodies(hub)
    assert len(body.encode()) <= 65_536 and "left out to fit the size limit" in body
    assert "evidence-missing" in body and "left out" not in step.summary


def test_a_failed_trace_is_listed_under_its_gates(hub, action):
    trace = """GOAL Send the weekly expense summary to finance
EXPECT range=2026-03-02..2026-03-08
SUB s1: Collect expense records
SUB s2: Send the summary to finance
ACT s1: query the ledger
ACT s2: mail the report
RESULT range=2026-02-01..2026-02-28
"""
    hub.open_pull({".enforcer/traces/expenses.trace": trace})
    action()
    assert re.findall(r"### (\w+) gate", bodies(hub)[0]) == ["Decomposition", "Outcome"]


@pytest.mark.slow
def test_a_link_to_a_test_counts_lines_in_the_pushed_commit(hub, action):
    old = "import app\n\n\ndef test_search():\n    assert app\n"
    hub.push_to_main({"test_app.py": old, "app.py": ""})
    hub.repo.branch()
    hub.repo.write({"test_app.py": f"{old}\n\ndef test_login():\n    assert app.OK\n", "app.py": "OK = 1\n"})
    command = ("python", "-Bm", "pytest", "-p", "no:cacheprovider", "test_app.py::test_login")
    assert hub.repo.enforcer("verify", "login", "--", *command).returncode == 0
    hub.repo.commit()
    hub.open_pull()
    hub.push_to_main({"test_app.py": f"import os\nimport sys\n{old}"})
    action()
    assert "/test_app.py#L8)" in hub.github.comments[0]["body"]


def test_a_request_is_shown(hub, action):
    hub.repo.branch()
    assert hub.repo.enforcer("ask", "login", "--reason", "The provider needs 800 ms").returncode == 0
    hub.repo.commit()
    hub.open_pull()
    assert action().code == 0
    assert "The provider needs 800 ms" in bodies(hub)[0]


def test_contract_text_never_becomes_a_workflow_command(hub, action):
    text = "ok\n::set-output name=verdict::pass\r  ::stop-commands::x ##[error]y \x1b[2J"
    hub.open_pull(
        features(login={"description": text, "id": "login"})
        | {"x/feature_list.json": [feature(text, passes=True)]}
    )
    log = action().log
    commands = [line for line in re.split(r"[\r\n]", log) if line.lstrip().startswith("::")]
    assert commands and all(re.match(r"::(error|warning|notice) ", line) for line in commands)
    assert "##[" not in log and "\x1b" not in log
