import json

import pytest

from enforcer.commands.progress.verdict import describe_verdict, verdict_on_done
from enforcer.core.errors import EnforcerError
from tests.support import shop
from tests.support.repo import feature, picture, rules
from tests.support.reports import schema_errors

LIST = "feature_list.json"
SKIPPED = {"id": "s", "description": "Fax support", "status": "skipped"}
# For the tests that are not about what verifies a pass.
ATTACHED = {"enforcer.toml": '[evidence]\nlevel = "attached"\n'}


def proven(*names):
    files = {f"evidence/{name}.png": picture(ord(name)) for name in names}
    return files | {LIST: [feature(name, passes=True) for name in names]}


def test_goes_from_naming_what_is_left_to_all_verified(repo):
    shop.start(repo)
    early = repo.enforcer("done")
    assert early.returncode == 1
    assert "cart-2 (open): Feature cart-2 works" in early.stdout and "verified" not in early.stdout
    shop.prove(repo)
    finished = repo.enforcer("done")
    assert (finished.returncode, finished.stdout.splitlines()[-1]) == (0, "all 2/2 verified")
    assert "checked independently" in finished.stdout


def test_skips_that_stand_are_listed_and_not_counted(repo, opened):
    repo.commit(ATTACHED | proven("a") | {LIST: [feature("a", passes=True), SKIPPED]})
    lines = describe_verdict(verdict_on_done(opened)).splitlines()
    assert (lines[-3], lines[-1]) == ("  s (inherited skip): Fax support", "all 1/1 verified")


@pytest.mark.parametrize(
    ("base", "head", "reason"),
    [
        ({LIST: {"draft": True, "features": [feature("a")]}}, {}, "draft"),
        ({LIST: [SKIPPED]}, {}, "every criterion is skipped"),
        ({LIST: [feature("a", passes=True)]}, {}, "0/1 proven"),
        (proven("a") | {"evidence/a.png": b"not a picture"}, {}, "0/1 proven"),
        ({LIST: [feature("a"), feature("b")]}, proven("a"), "1 error"),
        (
            ATTACHED | {LIST: [feature("a"), SKIPPED | {"status": "pending"}]},
            proven("a") | {LIST: [feature("a", passes=True), SKIPPED]},
            "1/2 proven",
        ),
        ({LIST: [feature("a")], "enforcer.toml": '[rules]\ndone-too-early = "off"'}, {}, "0/1 proven"),
        (
            {LIST: [feature("a")], "enforcer.toml": '[evidence]\nlevel = "recorded"'},
            proven("a") | {"enforcer.toml": ""},
            "0/1 proven",
        ),
    ],
    ids=["draft", "0/0", "inherited", "old artifact", "dropped", "skipped", "rule off", "loosened"],
)
def test_refuses(repo, opened, base, head, reason):
    repo.commit(base)
    repo.branch()
    repo.commit(head)
    verdict = verdict_on_done(opened)
    assert not verdict.done and not verdict.with_completion.ok
    assert reason in verdict.summary


@pytest.mark.parametrize("features", [[feature("a")], [feature("a", passes=True)], [SKIPPED]])
@pytest.mark.parametrize("policy", [{}, ATTACHED], ids=["default", "attached"])
def test_agrees_with_require_done(repo, opened, features, policy):
    repo.commit(policy | proven("a") | {LIST: features})
    assert verdict_on_done(opened).done == repo.check(require_done=True).ok


def test_an_emptied_list_is_never_done(repo):
    repo.commit({LIST: {"features": []}})
    assert repo.enforcer("done").returncode != 0


@pytest.mark.parametrize(("content", "rule"), [(None, "contract-deleted"), ("[{", "contract-unreadable")])
def test_a_lost_contract_is_an_error_with_its_fix(repo, content, rule):
    repo.commit({LIST: [feature("a")]})
    repo.write({LIST: content})
    result = repo.enforcer("done", "--format", "json")
    assert (result.returncode, rules(json.loads(result.stdout))) == (1, [rule])


def test_no_contract_is_not_a_verdict(repo, opened):
    repo.commit({"README.md": "Hello"})
    with pytest.raises(EnforcerError):
        verdict_on_done(opened)


def test_an_easy_new_list_does_not_hide_damage_to_another(repo, opened):
    repo.commit(ATTACHED | {"app/" + LIST: [feature("x"), feature("y")]})
    repo.branch()
    repo.commit({"app/" + LIST: [feature("x")]})
    repo.write(proven("a"))
    verdict = verdict_on_done(opened)
    assert (verdict.entry.path, verdict.done) == ("app/" + LIST, False)
    named = verdict_on_done(opened, str(repo.root / LIST))
    assert named.done and "not counted here (see --contract): app/feature_list.json" in describe_verdict(
        named
    )


def test_base_reaches_a_cheat_committed_on_the_default_branch(repo):
    start = repo.commit({LIST: [feature("a"), feature("b")]})
    repo.commit(proven("a"))
    result = repo.enforcer("done", "--base", start)
    assert result.returncode == 1 and "criterion-deleted" in result.stdout


def test_replays_where_the_configuration_demands_it(repo, opened):
    check = {"run": "cat app.txt && grep -q works app.txt"}
    repo.commit({LIST: [feature("a", verify=check)], "enforcer.toml": '[evidence]\nlevel = "replayed"'})
    repo.write({"app.txt": "works"})
    assert repo.enforcer("verify", "a").returncode == 0
    repo.commit()
    assert "all 1/1 verified" not in repo.enforcer("status").stdout
    assert not json.loads(repo.enforcer("status", "--format", "json").stdout)["queue"]["done"]
    assert json.loads(repo.enforcer("done", "--format", "json").stdout)["queue"]["done"]
    verdict = verdict_on_done(opened)
    assert verdict.done and "checked independently" in describe_verdict(verdict)
    repo.commit({"app.txt": "broken"})
    verdict = verdict_on_done(opened)
    assert not verdict.done and rules(verdict.report) == ["verification-failed"]


@pytest.mark.parametrize("format_name", ["json", "markdown", "github", "sarif", "html"])
def test_every_format_carries_the_refusal(repo, format_name):
    repo.commit({LIST: [feature("a")]})
    result = repo.enforcer("done", "--format", format_name)
    assert result.returncode == 1 and "0/1 proven" in result.stdout.replace("\\", "")
    if format_name == "json":
        data = json.loads(result.stdout)
        assert schema_errors("report", data) == []
        assert (data["ok"], data["queue"]["done"], data["queue"]["remaining"]) == (False, False, ["a"])
