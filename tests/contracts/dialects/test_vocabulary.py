"""Field names, status words and shapes as people write them."""

import json

import pytest

from enforcer.contracts.dialects.structured.vocabulary import role_of, state_of
from enforcer.contracts.discovery import read_contract
from tests.support.repo import feature, rules


def read(data, path="feature_list.json"):
    return read_contract(path, json.dumps(data, indent=1).encode())


def terms(**fields):
    return read([feature("a", **fields)]).terms


@pytest.mark.parametrize(
    "key",
    [
        *("completionCriteria", "completed_when", "currentBehavior", "screenshot_requirements", "onError"),
        *("data_model", "api_version", "sortOrder", "entry_point", "http_status", "runs_on", "based_upon"),
    ],
)
def test_a_requirement_is_not_taken_for_bookkeeping(key):
    assert role_of(key) == "unknown"


@pytest.mark.parametrize(
    "key",
    [
        *("merged_at", "approvedBy", "fixed_in", "files_changed", "testsPassing", "prUrl", "commit_message"),
        *("session_id", "tokensUsed", "reviewer", "implementation_summary", "model", "last_error"),
    ],
)
def test_bookkeeping_is_free(key):
    assert role_of(key) == "free"


@pytest.mark.parametrize(
    ("word", "state"),
    [
        (word, "open")
        for word in ("spec_ready", "in QA", "awaiting_review", "partially_done", "进行中", "pendiente")
    ]
    + [(word, "pass") for word in ("VERIFIED 2026-07-09", "done (2026-07-09)", "已完成", "completado")]
    + [("not_planned", "skip"), ("deferred 2026-07-09", "skip"), ("almost", None), ("2026-07-09", None)],
)
def test_status_words(word, state):
    assert state_of(word) == state


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"isComplete": True}, "pass"),
        ({"implemented": True}, "pass"),
        ({"implemented": True, "verified": False}, "open"),
        ({"passes": False, "implemented": True, "verified": True}, "open"),
        ({"passes": False, "isSkipped": True}, "skip"),
        ({"passes": False, "deferred_to": "v2"}, "skip"),
        ({"passes": False, "skip_reason": None}, "open"),
    ],
)
def test_status_fields(fields, state):
    (entry,) = read([{"title": "x", **fields}]).criteria
    assert (entry.state, entry.faults) == (state, ())


@pytest.mark.parametrize("key", ["behavior", "task", "desc"])
def test_another_field_stands_in_for_a_missing_description(key):
    (entry,) = read({"rules": [{"id": "a", key: "Rent is fixed", "state": "passing"}]}).criteria
    assert (entry.claim, entry.faults) == ("Rent is fixed", ())
    assert terms(**{key: "More"})[0].extras == ((key, "More"),)


def test_tasks_are_found_beside_features_that_are_only_described():
    contract = read({"features": [{"id": "F", "name": "Shop"}], "tasks": [feature("a")]}, "prd.json")
    assert list(contract.by_id) == ["a"]


def test_stories_need_no_status_whatever_the_name_of_their_file():
    story = {"id": "a", "title": "x", "acceptanceCriteria": ["y"]}
    assert read({"userStories": [story]}, "prd-fixes.json").dialect == "ralph"


def test_entries_and_groups_may_be_neighbours():
    own_tasks = {"id": "c", "title": "x", "status": "todo", "tasks": [{"title": "y", "status": "done"}]}
    contract = read({"features": [feature("a"), {"name": "More", "features": [feature("b")]}, own_tasks]})
    assert [(entry.id, entry.line) for entry in contract.criteria] == [("a", 3), ("b", 15), ("c", 26)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[ ] Open it", "[x] Open it"),
        *(({"do": "x", key: False}, {"do": "x", key: True}) for key in ("met", "verified")),
    ],
)
def test_ticking_a_step_does_not_change_it(before, after):
    assert terms(steps=[before]) == terms(steps=[after])


def test_an_expected_status_is_locked():
    assert terms(expected={"state": "done"}) != terms(expected={"state": "error"})
    assert terms(steps=[{"expect": {"comment": "a"}}]) != terms(steps=[{"expect": {"comment": "b"}}])


def test_a_dependency_in_prose_is_locked_but_need_not_name_an_entry(repo):
    prose = feature("b", depends_on="The billing API is deployed, and reviewed")
    repo.commit({"features.json": [feature("a")]})
    repo.stage({"features.json": [feature("a", dependencies="None"), prose]})
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    repo.stage({"features.json": [feature("a"), feature("b")]})
    assert rules(repo.check(staged=True)) == ["criterion-weakened"]
