"""`enforcer next ID`, and what `next` says of a web app's steps."""

import json

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.repo import feature
from tests.support.verifying import LIST, invoke

SUITE = '[verify]\nsuite = "pytest"\n'
SERVER = '[verify.server]\nrun = "npm start"\nurl = "http://127.0.0.1:{port}"\n'


@pytest.mark.parametrize("policy", ["", SUITE])
@pytest.mark.parametrize("fields", [{}, {"verify": {"run": "true"}}, {"passes": True}])
def test_it_shows_that_criterion_and_what_to_call_its_test(repo, policy, fields):
    repo.commit({LIST: [feature("cart-1"), feature("cart-2", **fields)], "enforcer.toml": policy})
    output = invoke(repo, "next", "cart-2").output
    assert "Feature cart-2 works" in output and output.count("test_cart_2_") == 1
    assert json.loads(invoke(repo, "next", "#2", "--format", "json").output)["criterion"] == "cart-2"


def test_it_says_that_one_is_proven_or_must_wait(repo):
    entries = [feature("a", verify={"run": "true"}), feature("b"), feature("c", depends_on=["b"])]
    repo.commit({LIST: entries, "enforcer.toml": SUITE})
    invoke(repo, "verify", "a")
    assert "It passes already" in invoke(repo, "next", "a").output
    assert "It cannot pass before b." in invoke(repo, "next", "c").output


def test_it_finds_the_list_that_has_the_id(repo):
    repo.commit({LIST: [feature("a-1")], f"web/{LIST}": [feature("b-1")]})
    assert invoke(repo, "next", "a-1", cwd="web").output.startswith(f"{LIST}: 0 of 1")
    with pytest.raises(EnforcerError, match="has no criterion c-1"):
        invoke(repo, "next", "c-1")


@pytest.mark.parametrize(
    ("policy", "fields", "is_shown"),
    [
        (SUITE + SERVER, {}, True),
        (SERVER, {"steps": ["Click the button " * 30] * 40}, True),
        (SUITE, {}, False),
        (SERVER, {"steps": []}, False),
        (SERVER, {"verify": {"run": "true"}}, False),
    ],
)
def test_an_entry_with_steps_is_shown_a_browser_check(repo, policy, fields, is_shown):
    repo.commit({LIST: [feature("cart-1", **fields)], "enforcer.toml": policy})
    output = invoke(repo, "next").output
    assert ('"verify": {"browser": [' in output) == is_shown and len(output.encode()) < 2000
