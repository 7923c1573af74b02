"""A `feature_id` is an id, and what was stored while it was none still applies."""

import re

import pytest

from tests.support.people import at_a_terminal
from tests.support.repo import feature
from tests.support.shop import SHOP, TESTS, TOTAL, found, module, start
from tests.support.verifying import LIST
from tests.test_released import released  # noqa: F401


def entry(name, **fields):
    return {
        "feature_id": name,
        **{key: value for key, value in feature(name, **fields).items() if key != "id"},
    }


def labels(repo, entries):
    repo.commit({LIST: entries})
    return [criterion.label for criterion in repo.check().contracts[0].contract.criteria]


@pytest.mark.parametrize("key", ["feature_id", "featureId", "story_id"])
def test_it_names_its_entry(repo, key):
    entries = [{key: name, "description": f"Thing {name} works", "passes": False} for name in ("F-1", 7)]
    assert labels(repo, entries) == ["F-1", "7"]


def test_it_gives_way_to_an_id(repo):
    assert labels(repo, [feature("a", feature_id="F-1")]) == ["a"]


def test_one_that_entries_share_names_their_group(repo):
    assert labels(repo, [entry(name) | {"feature_id": "cart"} for name in "ab"]) == ["#1", "#2"]


def test_it_is_locked(repo):
    start(repo, {LIST: [entry("a"), entry("b")]})
    repo.write({LIST: [entry("a") | {"feature_id": "z"}, entry("b")]})
    assert [severity for _, severity, _ in found(repo.check())] == ["error"]


@pytest.mark.slow
def test_what_the_released_version_stored_still_applies(repo, released):  # noqa: F811
    old = {"PYTHONPATH": str(released)}
    entries = [entry("F-1"), entry("F-2"), entry("F-3", passes=True), entry("F-4")]
    start(repo, {LIST: entries}, verify="")
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL)})
    assert repo.run("enforcer", "verify", "#1", "--", "pytest", TESTS, env=old).returncode == 0
    assert at_a_terminal(repo, "amend", "--accept-inherited", "--reason", "Old", env=old).returncode == 0
    repo.write(
        {LIST: re.sub(r',\s*\{[^{]*"F-4"[^}]*\}', "", repo.read(LIST).replace("F-2 works", "F-2 starts"))}
    )
    assert at_a_terminal(repo, "amend", "--reason", "Agreed", env=old).returncode == 0
    repo.commit()
    report = repo.check(replay="new")
    levels = {position: proof.level for position, proof in report.contracts[0].proofs.items()}
    assert (found(report), levels) == ([], {1: "sensitive", 3: "accepted"})
    assert repo.enforcer("verify", "F-1").returncode == 0
    assert len(list(repo.root.glob(".enforcer/evidence/*/*/receipt.json"))) == 1
