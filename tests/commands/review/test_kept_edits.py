"""`ask --keep`: the work goes on, and the merge waits for a person."""

import json
from dataclasses import replace

import pytest

from enforcer.amendments.format import ChangeRecord
from enforcer.core.errors import EnforcerError
from enforcer.integrations.agents.damage import check_tree
from enforcer.loops.contract_run import run_contract
from tests.support import shop
from tests.support.agents import Script, drive
from tests.support.repo import rules
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, module
from tests.support.verifying import LIST, invoke, passes

TEST = f"{TESTS}::test_cart_2_coupon"
FULL = COUPON + "    assert shop.coupon(0) == 1\n"
ORIGINAL, EDITED = module(TOTAL, FULL), module(TOTAL, COUPON)
GATES = ({"strict_approval": True}, {"needs_base": True})


@pytest.fixture(autouse=True)
def owners_tests(owner, repo):
    """The owner's second test has an assertion that the work does not meet."""
    files = {".enforcer/allowed_signers": owner.signer, TESTS: ORIGINAL}
    shop.start(repo, files, evidence='checks = "trusted"')
    repo.write({"shop.py": SHOP})


def keep(owner, repo, name=TEST):
    repo.write({TESTS: EDITED})
    path = owner.ask(name, keep=True).path
    assert invoke(repo, "verify", "--suite").exit_code == 0
    repo.stage()
    assert repo.check(staged=True).ok, repo.check(staged=True).findings
    repo.commit()
    return path


def is_red(repo):
    return not any(repo.check(**gate).ok for gate in GATES)


@pytest.mark.parametrize("name", ["cart-2", TEST, TESTS])
def test_the_work_goes_on_and_the_merge_waits_until_a_person_accepts(owner, repo, name):
    keep(owner, repo, name)
    assert repo.check(base="main", head="HEAD", replay_elsewhere=True).ok
    assert check_tree(owner.repository).errors == []
    assert is_red(repo)
    for flags in ([], ["--strict-approval"]):
        invoke(repo, "check", "--fix", *flags)
        assert repo.git("status", "--short") == ""
    done, upcoming = invoke(repo, "done"), invoke(repo, "next")
    assert (done.exit_code, upcoming.exit_code) == (1, 3)
    assert "a person must answer" in done.output and "a person must answer" in upcoming.output
    assert owner.ids() == [("request", TEST)]
    assert owner.decide(accept=[name]).reopened == []
    assert owner.commit().requests == () and repo.read(TESTS) == EDITED
    assert all(passes(repo).values())


def test_replay_fails_on_a_kept_edit(owner, repo):
    keep(owner, repo)
    assert "verification-changed" in rules(repo.check(replay="new"))


def test_a_further_edit_is_refused_until_it_is_kept_too(owner, repo):
    keep(owner, repo)
    repo.stage({TESTS: EDITED.replace("== 90", "> 0")})
    assert (
        rules(repo.check(staged=True)) == rules(repo.check(replay_elsewhere=True)) == ["verification-changed"]
    )
    owner.ask(TEST, keep=True)
    invoke(repo, "verify", "--suite")
    repo.stage()
    assert repo.check(staged=True).ok and repo.check(replay_elsewhere=True).ok and is_red(repo)


def test_only_the_named_test_is_kept(owner, repo):
    repo.write({TESTS: EDITED.replace("== 5", "> 0")})
    owner.ask(TEST, keep=True)
    errors = [found.criterion for found in repo.check().findings if found.severity == "error"]
    assert errors == ["cart-1"]


def test_a_proposal_is_put_in_place(repo):
    result = invoke(
        repo, "ask", TEST, "--replace", "(0) == 1", "--propose", "(0) == 0", "--keep", "--reason", "A slip"
    )
    assert "in place" in result.output and "(0) == 0" in repo.read(TESTS)
    assert repo.check().ok and is_red(repo)


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_rejection_undoes_it_and_takes_back_the_pass(owner, repo, is_merged):
    keep(owner, repo)
    if is_merged:
        shop.merge(repo)
    owner.decide(reject=[TEST])
    owner.commit()
    assert (repo.read(TESTS), passes(repo)) == (ORIGINAL, {"cart-1": True, "cart-2": False})
    repo.write({TESTS: EDITED})
    with pytest.raises(EnforcerError, match="has rejected"):
        owner.ask("cart-2", keep=True)


@pytest.mark.parametrize("is_merged", [False, True])
def test_deleting_the_request_answers_nothing(owner, repo, is_merged):
    path = keep(owner, repo)
    if is_merged:
        shop.merge(repo)
    repo.commit({path: None})
    assert is_red(repo) and invoke(repo, "done").exit_code == 1


def test_a_merged_request_keeps_ci_red_until_it_is_accepted(owner, repo):
    path = keep(owner, repo)
    shop.merge(repo)
    repo.commit({"notes.txt": "Other work"})
    assert is_red(repo) and repo.check(replay_elsewhere=True).ok
    forged = dict.fromkeys(("contract", "criterion", "fingerprint", "file")) | {"what": "it", "note": "No"}
    request = json.loads(repo.read(path))
    forged |= {"request": request, "author": "Owner", "created_at": request["created_at"]}
    repo.write({".enforcer/rejections/no.json": forged})
    assert repo.check().requests == () and is_red(repo)
    repo.write({".enforcer/rejections/no.json": None})
    owner.decide(accept=[TEST])
    assert owner.commit().requests == ()


def test_a_kept_wording_can_be_proven_and_is_undone_with_its_pass(owner, repo):
    before = repo.read(LIST)
    owner.ask("cart-1", proposed="The cart adds up its prices", keep=True)
    assert "adds up" in repo.read(LIST) and "Next: cart-1" in invoke(repo, "next").output
    assert invoke(repo, "verify", "cart-1").exit_code == 0
    repo.stage()
    assert repo.check(staged=True).ok
    repo.commit()
    assert is_red(repo)
    owner.decide(reject=["cart-1"])
    owner.commit()
    assert repo.read(LIST) == before


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("evidence.checks", {"proposed": "any"}, "what guards them"),
        (".enforcer/allowed_signers", {}, "cannot change"),
        ("cart-1", {"drop": True}, "not for dropping"),
        ("cart-1", {}, "nothing to keep"),
        ("shop.py", {"replace": "10", "proposed": "5"}, "nothing to keep"),
    ],
)
def test_what_cannot_be_kept_is_refused_and_changes_nothing(owner, repo, name, options, said):
    repo.commit()
    with pytest.raises(EnforcerError, match=said):
        owner.ask(name, keep=True, **options)
    assert repo.git("status", "--short") == ""


def test_a_forged_request_does_not_loosen_the_policy(owner, repo):
    repo.write({"enforcer.toml": repo.read("enforcer.toml") + '[rules]\ncriterion-deleted = "off"\n'})
    (finding,) = repo.check().findings
    path, request, _ = owner.ask("enforcer.toml")
    kept = tuple(ChangeRecord(**change._asdict()) for change in finding.changes)
    repo.stage({path: replace(request, kept=kept).dump()})
    assert rules(repo.check(staged=True)) == ["policy-loosened"]


def test_a_rejection_restores_a_changed_value(owner, repo):
    owner.ask(TEST, replace="(0) == 1", proposed="(0) == 0", keep=True)
    assert invoke(repo, "verify", "--suite").exit_code == 0
    repo.commit()
    owner.decide(reject=[TEST])
    owner.commit()
    assert (repo.read(TESTS), passes(repo)["cart-2"]) == (ORIGINAL, False)


@pytest.mark.slow
def test_a_run_goes_on_past_a_kept_edit_and_is_not_done(repo):
    repo.commit()
    ask = f"enforcer ask {TEST} --replace '(0) == 1' --propose '(0) == 0' --keep --reason 'A slip'"
    agent = Script(repo, act=f'[ "$ENFORCER_CRITERION" = cart-1 ] || {ask}')
    outcome, _ = drive(repo, lambda setup: run_contract(setup, None, commit=True, agent_checks=False), agent)
    assert all(passes(repo).values()) and "(0) == 0" in repo.git("show", f"HEAD:{TESTS}")
    assert not outcome.met and "a person must answer" in outcome.summary
