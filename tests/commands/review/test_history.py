"""A review of the whole history, on main with no remote: what it shows, and what it shows only once."""

import json

import pytest

from tests.support.people import at_a_terminal
from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.shop import COUPON, SHOP, SUITE, TESTS, TOTAL, entries, module
from tests.support.verifying import LIST, invoke

FILES = {
    "enforcer.toml": f"[verify]\n{SUITE}\n",
    "shop.py": "",
    "conftest.py": "",
    ".gitignore": "__pycache__\n.pytest_cache\nbuilt.py\n",
}
TYPED = {LIST: entries(passes=True), "evidence/cart-1.txt": PASSING_LOG}


def listing(repo, *options):
    result = invoke(repo, "review", "--list", *options)
    assert result.exit_code == 0, result.output
    return result.output


def test_what_was_accepted_attested_or_put_back_is_not_shown_again(owner, repo):
    owner.start({LIST: list(map(feature, "abcde"))}, branch=False)
    passes = [feature("d", passes=True), feature("e", passes=True)]
    logs = {"evidence/d.txt": PASSING_LOG, "evidence/e.txt": PASSING_LOG.replace("3", "4")}
    repo.commit({LIST: [feature("a", "Easier"), feature("b", "Easier too"), *passes], **logs})
    repo.commit({"notes.txt": "Later\n"})
    assert sorted(name for _, name in owner.ids()) == list("abcde")
    owner.decide(accept="ad", reject="bce")
    owner.commit()
    assert owner.ids() == []
    repo.branch()
    repo.commit({"notes.txt": "Later still\n"})
    assert owner.ids() == []


def test_an_old_approval_at_a_terminal_needs_no_signature_once_a_key_is_enrolled(owner, repo):
    repo.commit({LIST: entries(), "enforcer.toml": "version = 1\n"})
    repo.write({LIST: entries()[:1]})
    assert at_a_terminal(repo, "amend", "--reason", "Not needed").returncode == 0
    repo.commit()
    repo.commit({".enforcer/allowed_signers": owner.signer})
    assert owner.ids() == [("setting", ".enforcer/allowed_signers")]
    owner.decide(accept=[".enforcer/allowed_signers"])
    repo.commit()
    assert owner.ids() == []
    repo.branch()
    repo.commit({"notes.txt": "Later\n"})
    assert owner.ids() == []


def test_a_self_reported_pass_says_what_it_lacks_and_what_attesting_means(repo):
    repo.commit({LIST: entries(), **FILES})
    start = repo.git("rev-parse", "HEAD")[:9]
    assert listing(repo).startswith(f"No commits since {start}\n")
    repo.commit(TYPED)
    lines = listing(repo).splitlines()
    assert lines[0] == f"1 commit since {start}, which added enforcer.toml"
    assert lines[-3:] == [
        "  It is self-reported, and has no check of its own to replay.",
        "  Evidence (attached, self-reported): evidence/cart-1.txt",
        "  If you attest it, it is verified on your word, and nothing is replayed for it.",
    ]


def test_the_opening_shows_only_the_latest_amendments(owner, repo):
    names = list("abcde")
    owner.start({LIST: list(map(feature, names))}, branch=False)
    while len(names) > 1:
        dropped = names.pop()
        repo.write({LIST: list(map(feature, names))})
        assert invoke(repo, "amend", "--reason", f"Drop {dropped}", "--sign", str(owner.key)).exit_code == 0
        repo.commit()
    text = listing(repo)
    assert "1 earlier amendment in .enforcer/amendments/" in text
    assert [f"Drop {name}" in text for name in "edcb"] == [False, True, True, True]


def test_the_command_that_the_opening_names_shows_its_error(repo):
    repo.commit({LIST: entries(), **FILES})
    repo.commit({LIST: entries(passes=True), "evidence/cart-1.txt": ""})
    repo.branch()
    repo.commit({"notes.txt": "Later\n"})
    command = listing(repo).partition("See `enforcer ")[2].partition("`")[0]
    assert repo.check().ok
    assert rules(json.loads(invoke(repo, *command.split(), "--format", "json").stdout)) == [
        "evidence-invalid"
    ]


@pytest.mark.slow
def test_a_pass_that_no_work_came_with_is_shown_and_once_accepted_is_still_replayed(owner, repo):
    owner.start({LIST: entries(), **FILES}, branch=False)
    for tests in (module(TOTAL), module(TOTAL, COUPON)):
        repo.write({"shop.py": SHOP, TESTS: tests})
        invoke(repo, "verify", "--suite")
        repo.commit()
    told = invoke(repo, "review", "--accept", "cart-2", "--sign", str(owner.key)).output
    assert "No work came with it: its tests already held at" in told and "is still replayed" in told
    repo.commit()
    assert "Nothing needs a decision." in listing(repo)
    repo.commit({"shop.py": SHOP.replace("// 10", "// 5")})
    assert rules(repo.check(replay="new")) == ["verification-failed"]


@pytest.mark.slow
def test_a_replay_that_lacks_a_setting_does_not_keep_the_request_for_it_from_the_owner(owner, repo):
    owner.start({LIST: entries(), **FILES}, branch=False)
    repo.write({"built.py": "", "shop.py": f"import built\n\n\n{SHOP}", TESTS: module(TOTAL)})
    invoke(repo, "verify", "--suite")
    owner.ask("enforcer.toml", proposed='[verify]\nsetup = "touch built.py"')
    repo.commit()
    text = listing(repo)
    assert "1 new pass was not replayed" in text and "built.py" in text and "To decide: 1 request." in text


def test_a_self_reported_pass_that_a_branch_inherited_and_a_person_accepted_is_done(owner, repo):
    owner.start({LIST: entries()[:1]}, branch=False)
    repo.commit({**TYPED, LIST: TYPED[LIST][:1]})
    accept = ("amend", "--accept-inherited", "--reason", "Seen", "--sign", str(owner.key))
    assert "Decide on later ones with `enforcer review`" in invoke(repo, *accept).output
    repo.branch()
    repo.commit({"notes.txt": "Later\n"})
    assert "cart-1: passes without proof" in invoke(repo, *accept).output
    repo.commit()
    assert invoke(repo, "done").exit_code == 0 and owner.ids() == []


@pytest.mark.slow
def test_verify_with_no_id_takes_the_self_reported_pass_that_has_just_got_a_test(repo):
    repo.commit({LIST: entries(), **FILES})
    passes = [feature("cart-1", passes=True), feature("cart-2", passes=True)]
    repo.commit({**TYPED, LIST: passes, "evidence/cart-2.txt": PASSING_LOG.replace("3", "4")})
    assert "name it like test_cart_1" in repo.enforcer("verify").stderr
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL)})
    assert invoke(repo, "verify").output.startswith("pass  cart-1")
    assert "name it like test_cart_2" in repo.enforcer("verify").stderr
