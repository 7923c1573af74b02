"""Locks on single tests: upkeep is silent, and weakening is not."""

import json
import shutil
import subprocess
import sys

import pytest

from enforcer.check.options import CheckOptions
from enforcer.commands.amend import record
from enforcer.commands.fix.repairs import repair
from enforcer.commands.proposals import pending_changes
from enforcer.contracts.discovery import read_contract
from enforcer.contracts.identity import fingerprint
from enforcer.core.git import Repository
from enforcer.core.git.repository import content_hash
from tests.support.places import ROOT
from tests.support.repo import Repo, feature, files_in, rules
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, entries, found, levels, merge, module, prove, start
from tests.support.verifying import FOLDER, LIST, invoke, receipt

EXTRA = "\n\ndef test_other():\n    assert shop.total([]) == 0\n"
GUTTED = module("\n\ndef test_cart_1_total():\n    pass\n", COUPON)
MOVED = "tests/unit/test_cart.py"
REFUSED = [("verification-changed", "error", "cart-1")]
UPKEEP = {
    "another test": {TESTS: module(EXTRA, TOTAL, COUPON)},
    "formatting": {TESTS: module(COUPON, TOTAL.replace("[2, 3]", "\n        [2, 3,],  # prices\n    "))},
    "the file moved": {TESTS: None, MOVED: module(TOTAL, COUPON)},
    "the test moved": {TESTS: module(COUPON), MOVED: module(TOTAL)},
    "renamed": {TESTS: module(TOTAL.replace("cart_1_total", "adds_up"), COUPON)},
}
WEAKENING = {
    "emptied": {TESTS: GUTTED},
    "a literal changed": {TESTS: module(TOTAL.replace("== 5", "== 0"), COUPON)},
    "skipped": {TESTS: module("import pytest\n", TOTAL.replace("def", "@pytest.mark.skip\ndef"), COUPON)},
    "shadowed": {TESTS: module(TOTAL, COUPON, "\n\ndef test_cart_1_total():\n    pass\n")},
    "deleted": {TESTS: module(COUPON)},
    "moved and emptied": {TESTS: None, MOVED: GUTTED},
    "copied aside and emptied": {TESTS: GUTTED, MOVED: module(TOTAL)},
}
WAYS = {
    "suite": ({}, ["--suite"]),
    "tests": ({"verify": {"tests": [f"{TESTS}::test_cart_1_total"]}}, ["cart-1"]),
    "entry": ({"verify": f"pytest {TESTS}::test_cart_1_total"}, ["cart-1"]),
    "filter": ({}, ["cart-1", "--", "pytest -k total"]),
}
_BUILT = {}


@pytest.fixture
def proven(request, tmp_path, tmp_path_factory):
    """cart-1 passes on a branch. Each way is verified once, and copied."""
    way = getattr(request, "param", "suite")
    if way not in _BUILT:
        repo = Repo.create(tmp_path_factory.mktemp(way) / "project")
        start(repo, {LIST: entries(**WAYS[way][0])})
        prove(repo, *WAYS[way][1])
        _BUILT[way] = repo.root
    return Repo(shutil.copytree(_BUILT[way], tmp_path / "project"))


def everywhere(repo):
    """What the hook finds, which must be what the branch's check finds."""
    repo.stage()
    in_hook = found(repo.check(staged=True))
    assert found(repo.check()) == in_hook
    return in_hook


def approve(repo):
    with Repository.discover(repo.root) as repository:
        record(repository, pending_changes(repository, None, False), "Agreed", True, None)


@pytest.mark.parametrize("proven", WAYS, indirect=True)
@pytest.mark.parametrize("change", UPKEEP)
def test_upkeep_is_silent_and_the_test_stays_locked_after_it(proven, change):
    proven.write(UPKEEP[change])
    assert everywhere(proven) == []
    proven.commit()
    merge(proven)
    assert levels(proven.check())[0] == "recorded"
    path = MOVED if MOVED in UPKEEP[change] else TESTS
    proven.write({path: proven.read(path).replace("== 5", ">= 0")})
    assert everywhere(proven) == REFUSED


@pytest.mark.parametrize("proven", WAYS, indirect=True)
def test_a_check_follows_its_test_to_a_new_file_and_name(proven):
    proven.commit({TESTS: None, MOVED: module(TOTAL.replace("cart_1_total", "adds_up"), COUPON)})
    merge(proven)
    result = invoke(proven, "verify", "cart-1")
    assert result.exit_code == 0, result.output
    assert proven.git("status", "--short") == ""
    assert everywhere(proven) == []
    proven.write({"shop.py": proven.read("shop.py").replace("sum(prices)", "0")})
    assert invoke(proven, "verify", "cart-1").exit_code == 1
    assert [test["id"] for test in receipt(proven, "cart-1")["tests"]] == [f"{MOVED}::test_adds_up"]


@pytest.mark.parametrize("change", WEAKENING)
def test_weakening_is_refused_and_fix_undoes_it(proven, change):
    proven.write(WEAKENING[change])
    assert everywhere(proven) == REFUSED
    proven.commit()
    assert found(proven.check()) == REFUSED
    with Repository.discover(proven.root) as repository:
        repair(repository, CheckOptions())
    proven.stage()
    assert proven.check().ok and proven.check(staged=True).ok


def test_fix_keeps_the_other_work_in_the_file(proven):
    proven.write({TESTS: GUTTED + EXTRA})
    with Repository.discover(proven.root) as repository:
        repair(repository, CheckOptions())
    assert proven.read(TESTS) == module(TOTAL, COUPON, EXTRA)


def test_an_edit_that_keeps_every_assertion_is_a_warning_with_its_diff(proven):
    proven.write({TESTS: module(TOTAL + "    assert shop.total([]) == 0\n", COUPON)})
    assert everywhere(proven) == [("verification-edited", "warning", "cart-1")]
    report = proven.check()
    [change] = report.findings[0].changes
    assert (
        report.contracts[0].proven == 2 and "total([])" in change.after and "total([])" not in change.before
    )


def test_an_approved_change_needs_a_fresh_run_and_is_then_locked(proven):
    proven.write({TESTS: module(TOTAL.replace("[2, 3]", "[1, 4]"), COUPON)})
    approve(proven)
    assert rules(proven.check()) == ["evidence-stale"]
    invoke(proven, "verify", "--suite")
    assert everywhere(proven) == []
    proven.commit()
    proven.write({TESTS: GUTTED})
    assert everywhere(proven) == REFUSED


def test_a_receipt_cannot_let_go_of_a_test_or_weaken_its_lock(proven):
    path, real = f"{FOLDER}cart-1/receipt.json", receipt(proven, "cart-1")
    proven.write({path: real | {"tests": receipt(proven, "cart-2")["tests"]}})
    assert everywhere(proven) == REFUSED
    proven.commit({path: real | {"tests": [real["tests"][0] | {"marks": ""}]}})
    merge(proven)
    proven.write({TESTS: GUTTED})
    assert everywhere(proven) == REFUSED


@pytest.mark.parametrize("command", ["pytest tests/", "pytest -k total", f"pytest {TESTS}"])
def test_an_owners_test_is_locked_before_it_passes_and_a_new_one_is_not(repo, command):
    start(repo, {LIST: entries(verify=command), TESTS: module(TOTAL)})
    repo.commit({TESTS: module(TOTAL, EXTRA.replace("other", "total_of_none"))})
    repo.write({TESTS: module(TOTAL, EXTRA.replace("other", "total_of_none").replace("0", "None"))})
    assert everywhere(repo) == []
    repo.write({TESTS: GUTTED})
    assert everywhere(repo) == REFUSED


def test_an_owners_test_stays_locked_and_runnable_after_a_move(repo):
    start(repo, {LIST: entries(verify=f"pytest {TESTS}::test_cart_1_total"), TESTS: module(TOTAL)})
    repo.commit({TESTS: None, MOVED: module(TOTAL), "shop.py": SHOP})
    merge(repo)
    repo.write({MOVED: GUTTED})
    assert everywhere(repo) == REFUSED
    repo.write({MOVED: module(TOTAL)})
    assert invoke(repo, "verify", "cart-1").exit_code == 0


def test_an_explicit_lock_is_on_the_whole_file(repo):
    start(repo, {LIST: entries(verify={"run": f"pytest {TESTS}", "locks": [TESTS]}), TESTS: module(TOTAL)})
    repo.write({TESTS: module(TOTAL, EXTRA)})
    assert everywhere(repo) == REFUSED


def test_a_version_1_receipt_gains_the_finer_lock(repo):
    start(repo, verify="")
    prove(repo, "cart-1", "--", f"pytest {TESTS}::test_cart_1_total")
    old = receipt(repo, "cart-1") | {"version": 1, "locks": {TESTS: content_hash(repo.read(TESTS).encode())}}
    del old["tests"]
    repo.commit({f"{FOLDER}cart-1/receipt.json": old})
    merge(repo)
    for change in (UPKEEP["another test"], {TESTS: None, MOVED: module(TOTAL)}):
        repo.write(change)
        assert everywhere(repo) == []
        repo.commit()
        merge(repo)
        assert levels(repo.check()) == ["recorded"]
    repo.write({MOVED: GUTTED})
    assert everywhere(repo) == REFUSED


def test_a_check_that_locks_nothing_says_so(repo):
    start(repo, verify="")
    assert "locks no test" in invoke(repo, "verify", "cart-1", "--", "test -f shop.py").output
    assert repo.check().contracts[0].proofs[1].locks_nothing


def test_a_commit_that_touches_no_locked_test_and_no_product_code_loads_no_parser(proven):
    proven.commit(UPKEEP["formatting"])
    proven.stage({"README.md": "Shop\n", "tests/test_new.py": module(EXTRA), LIST: proven.read(LIST) + "\n"})
    code = "import sys; from enforcer.check import check; print(check(staged=True).ok, 'tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=proven.root, text=True).split() == [
        "True",
        "False",
    ]


TRUSTED = 'checks = "trusted"'


@pytest.mark.parametrize(
    "change",
    [
        {LIST: entries(verify="true")},
        {LIST: [*entries(), feature("cart-3", verify="true")]},
        {TESTS: module(TOTAL)},
        None,
    ],
    ids=["a field", "a new entry", "a test", "a failed receipt"],
)
def test_trust_does_not_come_from_being_merged(repo, change):
    start(repo, evidence=TRUSTED)
    if change is None:
        # As released versions committed it.
        invoke(repo, "verify", "cart-1", "--", "test -f later")
        failure = repo.read(f".git/enforcer/failures/{LIST}/cart-1/receipt.json")
        change = {f".enforcer/evidence/{LIST}/cart-1/receipt.json": failure}
    repo.write(change)
    assert rules(repo.check()) == ["verification-added"]
    approve(repo)
    assert rules(repo.check()) == []


def test_the_bases_tests_are_trusted_and_so_cannot_be_edited_or_swapped(repo):
    start(repo, {TESTS: module(TOTAL)}, evidence=TRUSTED)
    repo.write({TESTS: module(TOTAL + "    assert shop.total([]) == 0\n")})
    assert found(repo.check()) == [("verification-edited", "error", "cart-1")]
    repo.write({TESTS: module(TOTAL.replace("cart_1_total", "adds_up"), EXTRA.replace("other", "cart_1"))})
    assert sorted(rules(repo.check())) == ["verification-added", "verification-changed"]
    prove(repo)
    assert found(repo.check()) == [("evidence-insufficient", "error", "cart-2")]
    approve(repo)
    assert (found(repo.check()), repo.check().contracts[0].proven) == ([], 2)


def test_a_second_test_with_the_same_title_is_another_test(repo):
    path, first = "cart.test.js", 'it("works", () => { expect(total([2, 3])).toBe(5) })\n'
    start(repo, {LIST: entries(verify=f"vitest run {path}"), path: first})
    repo.write({path: first + first.replace("5", "6")})
    assert everywhere(repo) == []
    repo.write({path: first.replace("5", "6") * 2})
    assert everywhere(repo) == REFUSED


def test_stored_version_2_receipts_still_know_their_tests(repo):
    files = files_in(ROOT / "tests" / "stored" / "receipts-v2")
    repo.commit(
        files | {"test_shop.py": b"# Changed, so that its tests are compared.\n" + files["test_shop.py"]}
    )
    assert levels(repo.check()) == ["recorded"] * 3
    repo.commit({"test_shop.py": files["test_shop.py"].replace(b"180", b"200")})
    assert levels(repo.check()) == ["recorded", "none", "recorded"]


FURTHER = "\n\ndef test_cart_1_none():\n    assert shop.total([]) == 0\n"


def test_a_further_test_is_locked_once_it_is_merged_though_no_receipt_lists_it(proven):
    proven.commit({TESTS: module(TOTAL, COUPON, FURTHER)})
    proven.commit({TESTS: module(TOTAL, COUPON, FURTHER.replace("[]", "[0]"))})
    assert found(proven.check(base="main")) == []
    merge(proven)
    proven.commit({TESTS: module(TOTAL, COUPON)})
    assert found(proven.check(base="main")) == REFUSED


def test_a_further_test_that_never_passed_can_be_corrected(proven):
    proven.write({TESTS: module(TOTAL, COUPON, FURTHER.replace("== 0", "== 1"))})
    assert invoke(proven, "verify", "--suite").exit_code == 1
    proven.commit()
    proven.stage({TESTS: module(TOTAL, COUPON, FURTHER)})
    assert rules(proven.check(staged=True)) == []


@pytest.mark.parametrize("order", [1, -1], ids=["moved first", "garbled first"])
def test_a_receipt_cannot_lose_track_of_a_test_over_two_changes(proven, order):
    real = receipt(proven, "cart-1")
    garbled = real | {"tests": [real["tests"][0] | {"digest": "0", "marks": ""}]}
    first, second = [UPKEEP["the test moved"], {f"{FOLDER}cart-1/receipt.json": garbled}][::order]
    proven.commit({LIST: [feature("cart-1"), feature("cart-2", passes=True)], **first})
    merge(proven)
    proven.commit(second)
    assert found(proven.check(base="main")) == REFUSED


def test_a_receipt_cannot_let_go_of_a_file_in_another_language(proven):
    path, real = f"{FOLDER}cart-1/receipt.json", receipt(proven, "cart-1")
    proven.commit({"CartTest.java": "", path: real | {"locks": {"CartTest.java": content_hash(b"")}}})
    merge(proven)
    proven.commit({path: real})
    assert found(proven.check(base="main")) == REFUSED


def test_a_moved_list_keeps_its_tests_however_often_it_is_verified(proven):
    proven.commit({LIST: None, f"docs/{LIST}": proven.read(LIST)})
    for _ in range(2):
        assert "2 passed" in invoke(proven, "verify", "--suite").output
    proven.commit({TESTS: GUTTED})
    assert found(proven.check(base="main")) == REFUSED


def test_merging_main_brings_its_approved_test_to_a_branch_that_had_verified_the_old_one(proven):
    merge(proven)
    proven.write({TESTS: module(TOTAL, COUPON, EXTRA)})
    invoke(proven, "verify", "cart-1")
    proven.commit()
    proven.git("checkout", "-q", "main")
    proven.write({TESTS: module(TOTAL.replace("3]) == 5", "4]) == 6"), COUPON)})
    approve(proven)
    invoke(proven, "verify", "cart-1")
    proven.commit()
    proven.git("checkout", "-q", "work")
    proven.git("merge", "-q", "-X", "theirs", "--no-edit", "main")
    assert found(proven.check(base="main")) == []


@pytest.mark.parametrize("planted", ["a receipt", "a test"])
def test_a_check_that_was_planted_earlier_is_shown_when_it_starts_to_count(proven, planted):
    real = receipt(proven, "cart-1")
    trusted = proven.read("enforcer.toml").replace("[evidence]", '[evidence]\nchecks = "trusted"')
    longer = {LIST: [*json.loads(proven.read(LIST)), feature("cart-3")]}
    if planted == "a receipt":
        contract = read_contract(LIST, json.dumps(longer[LIST]).encode())
        check = {"source": "command", "verification": {"run": "true"}, "result": "fail", "tests": []}
        about = {"criterion": "cart-3", "fingerprint": fingerprint(contract, contract.criteria[2])}
        before, after = {f"{FOLDER}cart-3/receipt.json": real | check | about}, longer
    else:
        other = ".enforcer/evidence/old.json/cart-3/receipt.json"
        taking = real | {"tests": [real["tests"][0] | {"id": f"{MOVED}::test_cart_3"}]}
        before, after = {**longer, MOVED: "def test_cart_3():\n    pass\n", other: taking}, {other: None}
    proven.commit({"enforcer.toml": trusted, **before})
    merge(proven)
    proven.commit(after)
    assert rules(proven.check(base="main")) == ["verification-added"]
