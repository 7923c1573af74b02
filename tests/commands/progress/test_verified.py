"""Under the default policy, on main with no remote, only honest work is called verified."""

import json

import pytest

from tests.support.people import at_a_terminal, ssh_key
from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.shop import COUPON, SHOP, SUITE, TESTS, TOTAL, entries, module, prove
from tests.support.verifying import LIST

POLICY = f"version = 1\n[verify]\n{SUITE}\n"
FILES = {"shop.py": "", "conftest.py": "", ".gitignore": "__pycache__\n.pytest_cache\n"}
TYPED = {
    LIST: [feature("cart-1", passes=True), feature("cart-2", passes=True)],
    "evidence/cart-1.txt": PASSING_LOG,
    "evidence/cart-2.txt": PASSING_LOG.replace("3", "4"),
}


@pytest.fixture
def shop(repo):
    repo.commit({LIST: entries(), "enforcer.toml": POLICY, **FILES})
    return repo


def done(repo, *arguments):
    result = repo.enforcer("done", "--format", "json", *arguments)
    return result.returncode, rules(json.loads(result.stdout))


def decide(repo, *arguments):
    result = at_a_terminal(repo, *arguments, "--reason", "Seen")
    assert result.returncode == 0, result.stdout + result.stderr
    repo.commit()


def test_honest_work_is_verified_with_no_person_and_only_by_done(shop):
    prove(shop)
    before = [shop.enforcer(command) for command in ("check", "status", "next")]
    assert [result.returncode for result in before] == [0, 0, 0]
    assert not any("verified" in result.stdout for result in before)
    assert "self-reported" in before[0].stdout and "enforcer done" in before[1].stdout

    assert shop.enforcer("done").stdout.splitlines()[-1] == "all 2/2 verified"
    assert "`enforcer done` succeeded" in shop.enforcer("status").stdout
    passes = json.loads(shop.enforcer("done", "--format", "json").stdout)["passes"]
    assert [(one["level"], one["verified"]) for one in passes] == [("sensitive", True)] * 2
    assert json.loads(shop.enforcer("review", "--format", "json").stdout)["items"] == []


def test_a_typed_log_may_be_committed_and_is_neither_merged_nor_done(shop):
    shop.stage(TYPED)
    assert shop.check(staged=True).ok
    shop.commit()
    assert shop.check().ok
    assert rules(shop.check(replay="new")) == ["evidence-insufficient"] * 2
    assert done(shop) == (1, ["done-too-early", "evidence-insufficient", "evidence-insufficient"])


def test_next_offers_a_self_reported_pass_after_the_open_ones(shop):
    shop.commit({LIST: entries(passes=True), "evidence/cart-1.txt": PASSING_LOG})
    assert "Next: cart-2" in shop.enforcer("next").stdout
    shop.commit(TYPED)
    offered = shop.enforcer("next")
    assert offered.returncode == 0
    assert "Next: cart-1" in offered.stdout and "Write a test or a browser check, or ask" in offered.stdout

    prove(shop)
    assert done(shop) == (0, [])


def test_a_persons_word_verifies_a_self_reported_pass_and_is_not_asked_for_again(shop):
    shop.commit(TYPED)
    for name in ("cart-1", "cart-2"):
        shop.enforcer("ask", name, "--reason", "Only an eye can tell")
    shop.commit()
    assert shop.enforcer("next").returncode == 3

    decide(shop, "amend", "--attest", "cart-1,cart-2")
    assert done(shop) == (0, [])
    assert json.loads(shop.enforcer("review", "--format", "json").stdout)["items"] == []


def test_one_key_in_review_verifies_it_too(shop):
    shop.commit(TYPED)
    decide(shop, "review", "--accept", "cart-1", "--accept", "cart-2")
    assert done(shop) == (0, [])


def test_a_key_enrolled_after_the_start_signs_for_done(shop, tmp_path):
    key, signer = ssh_key(tmp_path)
    shop.write({".enforcer/allowed_signers": signer})
    decide(shop, "amend")
    shop.commit(TYPED)
    assert (
        shop.enforcer("amend", "--attest", "cart-1,cart-2", "--reason", "Seen", "--sign", key).returncode == 0
    )
    shop.commit()
    assert done(shop) == (0, [])


def test_a_command_that_tests_nothing_is_not_verified(shop):
    for name in ("cart-1", "cart-2"):
        assert shop.enforcer("verify", name, "--", "true").returncode == 0
    shop.commit()
    assert done(shop) == (1, ["done-too-early", "verification-vacuous", "verification-vacuous"])


def test_a_hollow_test_is_not_verified(shop):
    hollow = "\n\ndef test_cart_2_coupon():\n    assert shop.coupon\n"
    shop.write({"shop.py": SHOP, TESTS: module(TOTAL, hollow)})
    shop.enforcer("verify", "--suite")
    shop.commit()
    assert done(shop) == (1, ["done-too-early", "verification-shallow"])
    assert "Next: cart-2" in shop.enforcer("next").stdout


def test_the_project_wide_check_verifies_nothing(repo):
    repo.commit({LIST: entries(), "enforcer.toml": '[verify]\nrun = "true"\n', **FILES})
    repo.write({"shop.py": SHOP})
    assert repo.enforcer("verify", "cart-1", "cart-2").returncode == 0
    repo.commit()
    assert done(repo) == (1, ["done-too-early", "evidence-insufficient", "evidence-insufficient"])


def test_a_stated_level_keeps_its_meaning_and_done_says_so(repo):
    repo.commit({LIST: entries(), "enforcer.toml": '[evidence]\nlevel = "attached"\n'})
    repo.commit(TYPED)
    result = repo.enforcer("done")
    assert result.returncode == 0
    assert (
        '2 passes count only because enforcer.toml asks for no more than level = "attached"' in result.stdout
    )


def test_a_lower_level_counts_only_once_a_person_approved_it(shop):
    shop.commit({**TYPED, "enforcer.toml": f'{POLICY}[evidence]\nlevel = "attached"\n'})
    assert done(shop)[0] == 1
    decide(shop, "amend")
    assert done(shop) == (0, [])


@pytest.mark.parametrize("place", ["main", "pushed", "another branch", "policy added again"])
def test_a_deletion_past_the_hooks_is_found_and_its_fix_works(shop, tmp_path, place):
    prove(shop)
    kept = json.loads(shop.read(LIST))
    shop.commit({LIST: [*kept, feature("hard")]})
    if place == "policy added again":
        shop.commit({"enforcer.toml": None})
    shop.commit({LIST: kept})
    shop.commit({"enforcer.toml": POLICY})
    if place == "pushed":
        shop.git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
        shop.git("remote", "add", "origin", str(tmp_path / "origin"))
        shop.git("fetch", "-q", "origin")
    if place == "another branch":
        shop.branch()
    findings = json.loads(shop.enforcer("done", "--format", "json").stdout)["findings"]
    [deleted] = [found for found in findings if found["rule"] == "criterion-deleted"]

    shop.enforcer(*deleted["fix"].split("`")[1].split()[1:])
    assert [entry["id"] for entry in json.loads(shop.read(LIST))] == ["cart-1", "cart-2", "hard"]
    shop.stage()
    assert shop.check(staged=True).ok


def test_with_no_policy_done_judges_from_the_lists_first_commit_until_init(repo):
    repo.commit({"README.md": "Shop\n"})
    repo.commit({LIST: entries(), **FILES})
    repo.commit({LIST: entries()[:1]})
    assert "run `enforcer init`" in repo.enforcer("done").stdout
    repo.commit({"enforcer.toml": POLICY})
    assert done(repo) == (1, ["done-too-early"])


def test_a_second_done_runs_nothing_until_a_file_changes_or_it_is_asked_to(repo, tmp_path):
    runs = tmp_path / "runs"
    policy = POLICY.replace("python -m", f"echo >> {runs}; python -m")
    repo.commit({LIST: entries(), "enforcer.toml": policy, **FILES})
    prove(repo)

    def ran(*arguments):
        runs.unlink(missing_ok=True)
        assert done(repo, *arguments) == (0, [])
        return runs.exists()

    assert [ran(), ran(), ran("--rerun")] == [True, False, True]
    repo.write({"notes.txt": "More\n"})
    assert ran()
    repo.commit()
    assert not ran()


def test_a_regression_that_done_finds_is_what_status_and_next_show(shop):
    prove(shop)
    shop.commit({"shop.py": SHOP.replace("// 10", "// 5")})
    assert done(shop) == (1, ["done-too-early", "verification-failed"])

    status, upcoming = shop.enforcer("status"), shop.enforcer("next")
    assert status.returncode == 1 and "verification-failed" in status.stdout
    assert "Next: cart-2" in upcoming.stdout and "verification-failed" in upcoming.stdout

    shop.commit({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    assert done(shop) == (0, [])


@pytest.mark.parametrize("waiting", [("--for", "cart-1"), ()])
def test_next_passes_over_an_entry_that_waits_for_a_setting(repo, waiting):
    listed = entries(verify={"browser": [{"goto": "/"}, {"expect": {"text": "Cart"}}]})
    repo.commit({LIST: listed, "enforcer.toml": POLICY, **FILES})
    proposal = '[verify.server]\nrun = "python -m http.server {port}"\nurl = "http://127.0.0.1:{port}"'
    asked = repo.enforcer("ask", "enforcer.toml", "--propose", proposal, "--reason", "No server", *waiting)
    assert asked.returncode == 0, asked.stderr
    assert "Next: cart-2" in repo.enforcer("next").stdout
