"""The fake is held to GitHub's description in every test. These show that the holding can fail."""

import pytest

from tests.support.github import openapi
from tests.support.github.lists import softened
from tests.support.github.tools import require_file

COMMENTS = "/repos/{owner}/{repo}/issues/{issue_number}/comments"


@pytest.fixture(autouse=True)
def description():
    require_file(openapi.DESCRIPTION)


def test_every_request_of_a_run_is_validated(hub, action):
    hub.open_pull(softened())
    action()
    assert hub.github.validated == len(hub.github.requests) > 0


@pytest.mark.parametrize(
    ("query", "body"),
    [({}, {}), ({}, {"body": 1}), ({}, {"body": "", "text": ""}), ({"page": "1"}, {"body": ""})],
)
def test_a_wrong_request_is_caught(query, body):
    assert openapi.Operation("POST", COMMENTS).request_problems(query, body)


@pytest.mark.parametrize(
    ("status", "reply"), [(201, {"id": "1"}), (201, {"id": None}), (201, {"author": "x"}), (200, {})]
)
def test_a_wrong_reply_is_caught(status, reply):
    assert openapi.Operation("POST", COMMENTS).reply(status, reply)[1]
