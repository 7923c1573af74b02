import pytest

from enforcer.check import CheckOptions
from enforcer.commands import amend
from enforcer.commands.fix import repairs
from enforcer.core.errors import EnforcerError
from tests.support.places import ROOT
from tests.support.repo import feature, files_in, rules

LIST = "feature_list.json"
A, B, C = map(feature, "abc")


def existing(repo):
    return sorted(change.subject for amendment in repo.check().amendments for change in amendment.changes)


@pytest.mark.parametrize("ids", [("a", "c"), ("a,c",), ("a", "--existing", "c")])
def test_existing_takes_many_ids(owner, repo, ids):
    owner.start({LIST: [A, B, C]})
    repo.enforcer("amend", "--existing", *ids, "--reason", "Old behaviour", "--sign", owner.key)
    assert existing(repo) == ["a", "c"]


@pytest.mark.parametrize("command", [("amend", "--existing", "all"), ("review", "--replay", "--accept", "a")])
def test_what_replay_names_is_agreed_to_have_existed(owner, repo, command):
    checks = [feature(name, verify=f"grep works {name}.txt") for name in "ab"]
    owner.start({LIST: checks, "a.txt": "works\n"})
    repo.write({"b.txt": "works\n"})
    repo.enforcer("verify", "--all")
    repo.commit()
    assert rules(repo.check(replay="new")) == ["verification-vacuous"]
    repo.enforcer(*command, "--reason", "Old behaviour", "--sign", owner.key)
    assert existing(repo) == ["a"] and repo.check(replay="new", strict_approval=True).ok


@pytest.mark.parametrize("command", ["amend", "fix"])
def test_with_the_index_locked_nothing_is_written_and_a_retry_finishes(owner, repo, command):
    owner.start({LIST: [A, B]})
    repo.stage({LIST: [A]})
    amend = ("amend", "--reason", "Agreed", "--sign", owner.key)
    arguments = amend if command == "amend" else ("check", "--staged", "--fix")
    repo.write({".git/index.lock": ""})
    before = files_in(repo.root)
    refused = repo.enforcer(*arguments)
    assert refused.returncode == 2 and "index.lock, so nothing was written" in refused.stderr
    assert files_in(repo.root) == before
    repo.write({".git/index.lock": None})
    assert repo.enforcer(*arguments).returncode == 0 and repo.check(staged=True).ok


def test_a_lock_that_comes_midway_undoes_the_record(owner, repo, monkeypatch):
    owner.start({LIST: [A, B]})
    owner.ask("a", proposed="Softer")
    repo.commit()
    monkeypatch.setattr(amend, "require_free_index", lambda _: repo.write({".git/index.lock": ""}))
    with pytest.raises(EnforcerError, match="Nothing was recorded"):
        owner.decide(accept=["a"])
    assert repo.git("status", "--short") == ""


def test_a_lock_that_comes_midway_leaves_a_fix_that_says_what_it_wrote(owner, repo, monkeypatch):
    owner.start({LIST: [A, B]})
    repo.stage({LIST: [A]})
    monkeypatch.setattr(repairs, "require_free_index", lambda _: repo.write({".git/index.lock": ""}))
    with pytest.raises(EnforcerError, match=f"Fixed {LIST} on disk"):
        repairs.repair(owner.repository, CheckOptions(staged=True))
    repo.write({".git/index.lock": None})
    assert repo.enforcer("check", "--staged", "--fix").returncode == 0 and repo.git("status", "--short") == ""


def test_stored_requests_of_version_2_and_rejections_still_open(owner, repo):
    """tests/stored holds files as a release wrote them. Add to it; never rewrite it."""
    owner.start(files_in(ROOT / "tests" / "stored" / "requests-v2"))
    assert [request.proposed for request in repo.check().requests] == [
        "step 2: Verify that a answers within 900 ms",
        'verify.setup = "npm ci"',
        '"500" in place of "200"',
    ]
    with pytest.raises(EnforcerError, match="Use the batch API"):
        owner.ask("b", drop=True)
    owner.decide(accept=["a", "verify.setup", "test.sh"])
    assert owner.commit().config.verify.setup == "npm ci" and "500" in repo.read("test.sh")
