"""Evidence and locks, at the borders between one verdict and another."""

import hashlib
import json

import pytest
from PIL import Image

from enforcer.commands.amend import record
from enforcer.commands.proposals import accept_inherited, pending_changes
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, feature, picture, rules
from tests.support.verifying import FOLDER, LIST, invoke, receipt

FAILING_LOG = "===== 1 failed, 2 passed in 0.12s =====\n"
TEST, COMMAND = "tests/test_a.sh", "git hash-object tests/test_a.sh"
RECEIPT = f"{FOLDER}a/receipt.json"


def staged(repo, before, after):
    repo.commit(before)
    repo.commit()
    repo.stage(after)
    return repo.check(staged=True)


def flip(repo, files, **fields):
    return staged(repo, {LIST: [feature("a")]}, {LIST: [feature("a", passes=True, **fields)], **files})


def pointer(content):
    digest = hashlib.sha256(content).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n"


def recorded(repo, **fields):
    repo.commit({LIST: [feature("a", **fields)], TEST: "one\n"})
    command = () if "verify" in fields else ("--", *COMMAND.split())
    assert invoke(repo, "verify", "a", *command).exit_code == 0
    return receipt(repo, "a")


@pytest.mark.parametrize(
    ("files", "fields"),
    [
        ({"shots/a.png": picture()}, {"notes": "See shots/a.png"}),
        ({"evidence/run-2/x.png": picture()}, {"evidence": "evidence/run"}),
        ({}, {"evidence": "Saved as evidence/login.py"}),
        ({}, {"evidence": "Looked at the file login.png"}),
    ],
    ids=["a path in notes", "the start of a folder's name", "source code", "prose"],
)
def test_what_cites_nothing(repo, files, fields):
    assert rules(flip(repo, files, **fields)) == ["evidence-missing"]


def test_a_folder_can_be_cited_in_a_sentence(repo):
    assert flip(repo, {"evidence/run/x.png": picture()}, evidence="See evidence/run for it").ok


def test_a_failure_beside_a_good_log_leaves_the_pass_unproven(repo):
    report = flip(repo, {"evidence/a.txt": PASSING_LOG, "evidence/a-2.txt": FAILING_LOG})
    assert (rules(report), report.contracts[0].proven) == (["evidence-invalid"], 0)


def test_a_failure_that_joins_an_old_pass_speaks_against_it(repo):
    before = {LIST: [feature("a", passes=True)], "evidence/a.txt": PASSING_LOG}
    assert rules(staged(repo, before, {"evidence/a-2.txt": FAILING_LOG})) == ["evidence-invalid"]


def test_a_link_to_another_criterions_log_is_that_log(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.write({"evidence/a.txt": PASSING_LOG})
    (repo.root / "evidence/b.txt").symlink_to("a.txt")
    repo.stage({LIST: [feature("a", passes=True), feature("b", passes=True)]})
    assert rules(repo.check(staged=True), "warning") == ["evidence-reused"]


def test_among_many_pictures_a_saved_again_copy_is_still_found(repo):
    old = [feature(f"f-{n}", passes=True) for n in range(50)]
    pictures = {f"evidence/f-{n}.png": picture(n) for n in range(50)}
    repo.commit({LIST: [*old, feature("a"), feature("b")], **pictures})
    new = {LIST: [*old, feature("a", passes=True), feature("b", passes=True)], "evidence/a.png": picture(99)}
    repo.stage({**new, "evidence/b.bmp": picture(99, "BMP")})
    assert rules(repo.check(staged=True)) == ["evidence-reused"]
    repo.stage({"evidence/b.bmp": picture(7, "BMP")})
    assert rules(repo.check()) == ["evidence-reused"]


def test_a_recorded_artifact_may_be_stored_in_lfs(repo):
    (path,) = recorded(repo)["artifacts"]
    repo.stage({path: pointer((repo.root / path).read_bytes())})
    assert repo.check(staged=True).contracts[0].proofs[1].level == "recorded"


def test_a_pointer_to_an_empty_object_proves_nothing(repo):
    assert rules(flip(repo, {"evidence/a.png": pointer(b"")})) == ["evidence-invalid"]


@pytest.mark.parametrize(
    ("edit", "rule", "words"),
    [
        ({"result": "fail", "detail": "exit 1\nmore"}, "evidence-invalid", "records a failed run (exit 1)"),
        ({"fingerprint": "0" * 64}, "evidence-stale", "was made for another wording"),
        ({"result": "maybe"}, "evidence-invalid", "is not a receipt that Enforcer wrote"),
    ],
)
def test_a_bad_receipt_is_named(repo, edit, rule, words):
    repo.stage({RECEIPT: recorded(repo) | edit})
    (finding,) = repo.check(staged=True).findings
    assert finding.rule == rule and words in finding.message


def test_a_broken_receipt_of_another_list_is_passed_over(repo):
    assert flip(repo, {"evidence/a.txt": PASSING_LOG, ".enforcer/evidence/old.json/a/receipt.json": "{"}).ok


def test_where_a_receipt_is_enough_it_must_be_new_and_must_stay(repo):
    repo.commit({"enforcer.toml": '[evidence]\nlevel = "replayed"'})
    repo.write(dict.fromkeys(recorded(repo, verify=COMMAND)["artifacts"]))
    passing, kept = json.loads(repo.read(LIST)), repo.read(RECEIPT)
    assert rules(staged(repo, {}, {RECEIPT: None})) == ["evidence-missing"]
    reopened = {RECEIPT: kept, LIST: [feature("a", verify=COMMAND)]}
    assert rules(staged(repo, reopened, {LIST: passing})) == ["evidence-stale"]


def test_a_recorded_command_cannot_enter_the_entry_with_fewer_locks(repo):
    recorded(repo)
    narrowed = feature("a", passes=True, verify={"run": COMMAND, "locks": []})
    assert "verification-changed" in rules(staged(repo, {}, {LIST: [narrowed]}))


@pytest.mark.parametrize(("content", "verb"), [("two\n", "edited"), (None, "removed")])
@pytest.mark.parametrize("lock", ["tests", "tests/*.sh", "**/test_a.sh"])
def test_a_lock_holds_before_any_receipt_exists(repo, lock, content, verb):
    before = {LIST: [feature("a", verify={"run": "make", "locks": [lock]})], TEST: "one\n"}
    (finding,) = staged(repo, before, {TEST: content}).findings
    assert finding.rule == "verification-changed" and f"was {verb}" in finding.message


def test_a_check_that_the_branch_added_locks_its_test_once_it_is_merged(repo):
    repo.commit({LIST: [feature("a")]})
    repo.branch()
    repo.commit({LIST: [feature("a", verify=COMMAND)], TEST: "one\n"})
    repo.commit({TEST: "two\n"})
    assert rules(repo.check()) == []
    repo.git("branch", "-f", "main")
    repo.commit({TEST: "three\n"})
    assert rules(repo.check()) == ["verification-changed"]


def test_a_picture_from_the_previous_commit_is_opened_for_the_flip(repo):
    repo.commit({LIST: [feature("a")], "evidence/a.png": picture()})
    Image.new("RGB", (64, 48), "white").save(repo.root / "evidence/a.png")
    repo.commit()
    repo.stage({LIST: [feature("a", passes=True)]})
    assert rules(repo.check(staged=True)) == ["evidence-invalid"]


def test_accepting_an_inherited_pass_does_not_cover_passing_it_again(repo):
    repo.commit({LIST: [feature("a", passes=True)]})
    with Repository.discover(repo.root) as repository:
        proposal = pending_changes(repository, None, False)
        accept_inherited(proposal, repository, None, None)
        record(repository, proposal, "From before", True, None)
    repo.commit()
    assert repo.check().contracts[0].proofs[1].level == "accepted"
    report = staged(repo, {LIST: [feature("a")]}, {LIST: [feature("a", passes=True)]})
    assert rules(report) == ["evidence-missing"]


def test_a_new_receipt_of_old_files_makes_nothing_fresh(repo):
    repo.commit({LIST: [feature("a")], "out.txt": PASSING_LOG})
    invoke(repo, "attach", "a", "out.txt")
    renewed = receipt(repo, "a") | {"detail": "Again"}
    report = staged(repo, {LIST: [feature("a")]}, {LIST: [feature("a", passes=True)], RECEIPT: renewed})
    assert rules(report) == ["evidence-stale"]
