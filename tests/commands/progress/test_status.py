import json

from enforcer.commands.progress.verdict import Verdict, describe_status, survey
from tests.support.repo import feature, picture
from tests.support.reports import schema_errors

FEATURES = [
    feature("a", category="auth", passes=True),
    feature("b", category="auth", passes=True),
    feature("c", category="chat"),
]


def test_counts_passing_and_proven_by_category(repo):
    repo.commit({"feature_list.json": FEATURES, "evidence/a.png": picture()})
    result = repo.enforcer("status")
    lines = result.stdout.splitlines()
    assert (result.returncode, lines[0]) == (
        0,
        "feature_list.json: 2 of 3 passing, 1 proven (self-reported)",
    )
    assert lines[2].split() == ["2", "1", "2", "#" * 10 + "?" * 10, "auth"]
    assert "  a (self-reported, with no check): Feature a works" in lines
    assert lines[-1] == "not done: 1/3 proven, 2 left, 1 with no check; next is c"
    data = json.loads(repo.enforcer("status", "--format", "json").stdout)
    assert schema_errors("report", data) == []
    assert data["queue"]["categories"] == [
        {"name": "auth", "total": 2, "passing": 2, "proven": 1},
        {"name": "chat", "total": 1, "passing": 0, "proven": 0},
    ]


def test_works_on_one_contract(repo):
    story = {"id": "US-001", "title": "Log in", "acceptanceCriteria": ["It works"], "passes": False}
    repo.commit({"prd.json": {"branchName": "ralph/login", "userStories": [story]}})
    repo.commit({"feature_list.json": FEATURES})
    repo.branch("ralph/login")
    for options, path in (((), "prd.json"), (("--contract", "feature_list.json"), "feature_list.json")):
        data = json.loads(repo.enforcer("status", "--format", "json", *options).stdout)
        assert [contract["path"] for contract in data["contracts"]] == [path]
    assert repo.enforcer("status", "--contract", "missing.json").returncode == 2


def test_damage_is_shown_and_is_an_error(repo):
    repo.commit({"feature_list.json": FEATURES})
    repo.write({"feature_list.json": FEATURES[:2]})
    result = repo.enforcer("status")
    assert result.returncode == 1 and "criterion-deleted" in result.stdout


def test_a_long_list_fits_a_screen(repo, opened):
    repo.commit({"feature_list.json": [feature(f"f{n}", category=f"area {n}") for n in range(500)]})
    output = describe_status(Verdict(*survey(opened)))
    assert len(output.splitlines()) < 35 and "480 other categories" in output
