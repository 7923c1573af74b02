import json
import re

import pytest

from tests.support.github.lists import LIST, features, softened
from tests.support.repo import feature

pytestmark = pytest.mark.slow

SUGGESTIONS = r"/pulls/\d+/comments$"


def take(hub, *comments):
    """As GitHub's "Commit suggestion" button does."""
    lines = hub.repo.read(LIST).split("\n")
    for comment in sorted(comments, key=lambda comment: -comment["line"]):
        replacement = re.search(r"(`{3,})suggestion\n(.*)\1$", comment["body"], re.S)[2].split("\n")[:-1]
        lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = replacement
    hub.push({LIST: "\n".join(lines)})


@pytest.mark.parametrize(
    "files",
    [
        softened(),
        features(login={"passes": True}, export={"passes": True}),
        features(login={"steps": ["Open login"]}),
        features(login={"steps": ["Verify that login answers within 200 ms"]}),
        {LIST: {"features": [feature("login"), feature("export")]}},
    ],
    ids=["softened", "unproven", "last step", "first step", "deleted"],
)
def test_taking_the_suggestions_fixes_the_pull_request_and_clears_them(hub, action, files):
    hub.open_pull(files)
    assert action().code == 1
    take(hub, *hub.github.review_comments)
    assert action().code == 0
    assert hub.github.review_comments == []


@pytest.mark.parametrize(("encoding", "suggested"), [("utf-8-sig", 1), ("utf-16", 0)])
def test_a_file_saved_on_windows_gets_a_clean_suggestion_or_none(hub, action, encoding, suggested):
    def saved(files):
        return {LIST: json.dumps(files[LIST], indent=2).replace("\n", "\r\n").encode(encoding)}

    hub.push(saved(features()))
    hub.open_pull(saved(softened()))
    assert action().errors == ["criterion-weakened"]
    ending = '```suggestion\n        "Verify that login answers within 200 ms"\n```'
    assert [comment["body"].endswith(ending) for comment in hub.github.review_comments] == [True] * suggested


def test_a_claim_with_a_fence_in_a_new_markdown_file_stays_inside_its_suggestion(hub, action):
    claim = "- [ ] ISC-1: The README has a ``` block that thanks @someone"
    hub.open_pull({"ISC.md": f"{claim}\n"})
    hub.push({"ISC.md": "- [ ] ISC-1: The README exists\n"})
    action()
    (comment,) = hub.github.review_comments
    assert comment["body"].endswith(f"````suggestion\n{claim}\n````")


def test_a_suggestion_is_not_made_twice_though_its_line_moves(hub, action):
    hub.open_pull(softened())
    action()
    (first,) = hub.github.review_comments
    hub.push({LIST: {"features": [feature("new"), *softened()[LIST]["features"]]}})
    action()
    assert hub.github.review_comments == [first]


def test_lines_are_those_of_the_branch_when_the_base_has_moved_them(hub, action):
    hub.open_pull(features(export={"description": "Export may work"}))
    hub.push_to_main({LIST: {"features": [feature("new"), *features()[LIST]["features"]]}})
    step = action()
    (comment,) = hub.github.review_comments
    lines = hub.repo.read(LIST).splitlines()
    assert "Export may work" in lines[comment["line"] - 1]
    (finding,) = step.report["findings"]
    assert comment["line"] - 2 <= finding["line"] <= comment["line"]


def test_a_fix_outside_the_diff_is_left_to_the_comment(hub, action):
    hub.push(features(login={"passes": True, "evidence": "run.log"}) | {"run.log": "3 passed in 0.1s\n"})
    hub.open_pull({"run.log": None})
    assert action().code == 1
    assert [request.path for request in hub.github.writes] == ["/repos/owner/project/issues/1/comments"]


def test_a_discussion_and_other_peoples_comments_are_kept(hub, action):
    hub.open_pull(softened())
    action()
    (own,) = comments = hub.github.review_comments
    copied = hub.github.add_comment("visitor", own["body"], comments, in_reply_to_id=own["id"])
    hub.push(features())
    action()
    assert comments == [own, copied]
    assert "```" not in own["body"] and "```suggestion" in copied["body"]


@pytest.mark.parametrize("status", [422, 500])
def test_a_refused_suggestion_never_loses_the_summary(hub, action, status):
    hub.github.fail("POST", SUGGESTIONS, status, times=1)
    hub.open_pull(softened(export={"passes": True}))
    assert action().code == 1
    assert len(hub.github.comments) == 1
    assert len(hub.github.review_comments) == (1 if status == 422 else 2)


def test_there_are_ten_at_most_with_a_pause_between_writes(hub, action, waits):
    hub.push({LIST: [feature(f"f{number}") for number in range(30)]})
    hub.open_pull({LIST: [feature(f"f{number}", passes=True) for number in range(30)]})
    action()
    assert len(hub.github.review_comments) == 10
    assert waits and all(0 < wait <= 1 for wait in waits)


def test_they_can_be_turned_off(hub, action):
    hub.open_pull(softened())
    action("--suggestions=false")
    assert (len(hub.github.comments), hub.github.review_comments) == (1, [])
