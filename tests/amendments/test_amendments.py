import json

import pytest

from enforcer.commands.amend import record
from enforcer.commands.audit import audit
from enforcer.commands.proposals import Proposal, give_word_on, pending_changes
from enforcer.core.git import Repository
from tests.support.people import at_a_terminal, ssh_key
from tests.support.places import ROOT
from tests.support.repo import PASSING_LOG, feature, files_in, rules

LIST = "feature_list.json"
SIGNERS = ".enforcer/allowed_signers"
OTHER = feature("b")


def worded(text, **fields):
    return {LIST: [feature("a", text, **fields), OTHER]}


def approve(repo, key=None, **options):
    with Repository.discover(repo.root) as repository:
        proposal = pending_changes(repository, None, signing_it=key is not None, **options)
        return record(repository, proposal, "Agreed", confirmed=key is None, key=key)


@pytest.fixture
def key(repo, tmp_path):
    private, line = ssh_key(tmp_path)
    repo.commit({**worded("A"), SIGNERS: line})
    repo.branch()
    return private


def test_without_a_terminal_or_a_key_amend_refuses(repo, key):
    repo.git("config", "enforcer.signingKey", str(key))
    repo.write(worded("B"))
    result = repo.enforcer("amend", "--reason", "Mine")
    assert result.returncode == 2 and "enforcer ask" in result.stderr
    assert not repo.check().ok


def test_a_person_needs_one_command_and_sees_the_change(repo, key):
    repo.write(worded("B"))
    assert at_a_terminal(repo, "amend", "--reason", "No", answer="n").returncode == 1
    assert not repo.check().ok
    result = at_a_terminal(repo, "amend", "--reason", "Scope changed")
    assert "- A\n" in result.stdout and "+ B\n" in result.stdout
    assert "local hooks only" in result.stderr
    repo.git("add", "--update")
    assert repo.check(staged=True).findings == ()
    assert "amendment-unapproved" in rules(repo.check(strict_approval=True))

    assert repo.enforcer("amend", "--reason", "Signed", "--sign", key).stderr == ""
    assert repo.check(strict_approval=True).findings == ()


def test_an_enrolled_key_signs_by_default(repo, key):
    repo.git("config", "enforcer.signingKey", str(key))
    repo.write(worded("B"))
    at_a_terminal(repo, "amend", "--reason", "Scope changed")
    (amendment,) = repo.check(strict_approval=True).amendments
    assert (amendment.approval, amendment.approver) == ("signature", "owner@example.com")


@pytest.mark.parametrize(
    "files",
    [worded("B"), {LIST: [OTHER]}, worded("A", skipped=True), {LIST: None}, {SIGNERS: None}],
    ids=["edit", "deletion", "skip", "file", "policy"],
)
def test_each_kind_of_change_can_be_approved(repo, key, files):
    repo.stage(files)
    assert not repo.check(staged=True).ok
    approve(repo, key)
    assert repo.check(staged=True).findings == ()
    repo.commit()
    assert repo.check(base="main", strict_approval=True).findings == ()


def test_an_amendment_covers_that_change_and_no_other(repo, key):
    repo.write(worded("B"))
    path = approve(repo, key)
    repo.write(worded("C"))
    assert rules(repo.check()) == ["criterion-edited"]
    repo.write({path: repo.read(path).replace("description: B", "description: C")})
    assert sorted(rules(repo.check())) == ["amendment-unapproved", "criterion-edited"]


def test_reformatting_an_amendment_keeps_its_signature(repo, key):
    repo.write(worded("B"))
    path = approve(repo, key)
    repo.write(
        {path: json.dumps(json.loads(repo.read(path)), indent="\t", sort_keys=True).replace("\n", "\r\n")}
    )
    assert repo.check(strict_approval=True).findings == ()


def test_a_signer_added_in_the_same_change_does_not_count(repo, key, tmp_path):
    intruder, line = ssh_key(tmp_path, "agent")
    repo.write({**worded("B"), SIGNERS: repo.read(SIGNERS) + line})
    result = repo.enforcer("amend", "--reason", "Mine", "--sign", intruder)
    assert "does not list this key" in result.stderr
    assert sorted(rules(repo.check())) == ["amendment-unapproved", "criterion-edited", "policy-loosened"]


@pytest.mark.parametrize("last", [worded("C"), {LIST: [OTHER]}])
def test_amendments_chain_over_a_squash(repo, key, last):
    for files in (worded("B"), last):
        repo.write(files)
        approve(repo, key)
        repo.commit()
    assert repo.check(strict_approval=True).findings == ()
    repo.git("reset", "--soft", "main")
    repo.commit()
    assert repo.check(strict_approval=True).findings == ()


def test_going_back_on_an_approved_wording_is_an_edit(repo, key):
    repo.write(worded("B"))
    approve(repo, key)
    repo.commit()
    repo.stage(worded("A"))
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["criterion-edited"]


@pytest.mark.parametrize("merged", [True, False])
def test_a_spent_amendment_cannot_be_used_again(repo, key, merged):
    paths = []
    for text in "BA":
        repo.write(worded(text))
        paths.append(approve(repo, key))
        repo.commit()
    if merged:
        repo.git("branch", "-f", "main")
    repo.stage({**worded("B"), ".enforcer/amendments/copy.json": repo.read(paths[0])})
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["criterion-edited"]
    if merged:
        repo.stage({**worded("A"), paths[0]: None})
        assert rules(repo.check()) == ["policy-loosened"]


def test_approval_to_delete_one_twin_does_not_delete_both(repo):
    twin = {"description": "Same", "passes": False}
    repo.commit({LIST: [twin, twin, OTHER]})
    repo.write({LIST: [twin, OTHER]})
    approve(repo)
    assert repo.check().ok
    repo.write({LIST: [OTHER]})
    assert rules(repo.check()) == ["criterion-deleted"]


def test_only_approves_part_of_what_is_pending(repo, key):
    repo.write({LIST: [feature("a", "B")]})
    approve(repo, key, only=["a"])
    assert [(entry.rule, entry.criterion) for entry in repo.check().findings] == [("criterion-deleted", "b")]


def test_a_review_approves_what_the_reviewer_saw(repo, key):
    repo.write(worded("B"))
    path = approve(repo)
    seen = (path, (repo.root / path).read_bytes())
    report = repo.check(strict_approval=True, reviewer=lambda *shown: "maintainer" if shown == seen else None)
    assert (report.findings, report.amendments[0].approval) == ((), "review")


def test_an_amended_claim_needs_fresh_evidence(repo, key):
    repo.commit({**worded("A", passes=True), "evidence/a.txt": PASSING_LOG})
    repo.write(worded("B", passes=True))
    approve(repo, key)
    repo.stage()
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["evidence-stale"]
    repo.stage({"evidence/a.txt": PASSING_LOG.replace("3", "4")})
    assert repo.check(staged=True).ok and repo.check().ok


def test_an_attestation_passes_a_criterion_once(repo, key):
    assert repo.enforcer("amend", "--attest", "a", "--reason", "Looks right", "--sign", key).returncode == 0
    repo.commit()
    assert repo.check(strict_approval=True).contracts[0].proofs[1].level == "attested"
    repo.git("branch", "-f", "main")
    assert repo.check().contracts[0].proven == 1
    repo.commit(worded("A"))
    repo.git("branch", "-f", "main")
    repo.commit(worded("A", passes=True))
    assert rules(repo.check()) == ["evidence-missing"]


def test_one_amendment_accepts_inherited_passes(repo, key):
    repo.commit(worded("A", passes=True))
    repo.git("branch", "-f", "main")
    repo.enforcer("amend", "--accept-inherited", "--reason", "From before", "--sign", key)
    repo.write({LIST: [OTHER, feature("a", "A", passes=True)]})
    report = repo.check(strict_approval=True)
    assert (report.findings, report.contracts[0].proofs[2].level) == ((), "accepted")


def test_an_entry_born_skipped_counts_as_open_until_approved(repo, key):
    repo.write({LIST: [feature("a", "A"), OTHER, feature("c", skipped=True)]})
    assert repo.check().ok and not repo.check().contracts[0].approved_skips
    approve(repo, key)
    assert repo.check().contracts[0].approved_skips == {3}


def test_a_request_changes_no_contract_and_closes_when_answered(repo, key):
    before = repo.read(LIST)
    assert repo.enforcer("ask", "a", "--reason", "No such API", "--propose", "B").returncode == 0
    (request,) = repo.check().requests
    assert (request.criterion, request.reason, request.proposed, repo.read(LIST)) == (
        "a",
        "No such API",
        "B",
        before,
    )
    repo.write(worded("B"))
    approve(repo, key)
    assert repo.check().requests == ()
    assert "Use one of a, b" in repo.enforcer("ask", "zz", "--reason", "x").stderr


def test_audit_lists_amendments_and_does_not_blame_them(repo, key):
    repo.write(worded("B"))
    approve(repo, key)
    commit = repo.commit()
    with Repository.discover(repo.root) as repository:
        report = audit(repository)
    assert report.findings == ()
    assert [(entry.reason, entry.approval, entry.commit) for entry in report.amendments] == [
        ("Agreed", "signature", commit)
    ]


def test_what_version_1_stored_still_opens(repo):
    """tests/stored holds files as the first release wrote them. Add to it; never rewrite it."""
    stored = ROOT / "tests" / "stored" / "v1"
    for side in ("base", "head"):
        repo.commit(files_in(stored / side))
    report = repo.check(base="HEAD~1", strict_approval=True)
    assert rules(report) == []
    assert [entry.approval for entry in report.amendments] == ["signature", "signature"]
    assert [proof.level for proof in report.contracts[0].proofs.values()] == ["recorded", "attested"]
    assert [request.criterion for request in report.requests] == ["d"]
    assert report.config.rules == {"evidence-inherited": "error"}
    assert repo.enforcer("gate", ".enforcer/traces/release.trace").stdout.count("PASS") == 3


@pytest.mark.parametrize(
    ("files", "options"), [(worded("B"), ()), ({LIST: None}, ()), ({}, ("--attest", "a"))]
)
def test_an_amendment_is_staged_with_what_it_approves(repo, key, files, options):
    repo.write({**files, "unrelated.py": "pass"})
    repo.enforcer("amend", "--reason", "Agreed", "--sign", key, *options)
    assert repo.check(staged=True).ok
    repo.git("commit", "-qm", "Amend")
    assert repo.git("status", "--short") == "?? unrelated.py"


def test_a_statement_binds_only_the_criterion_that_it_shows(repo, key):
    """An agent drafts it, and a reviewer or a person signing again reads only the text."""
    with Repository.discover(repo.root) as repository:
        easy, hard = Proposal(), Proposal()
        give_word_on(easy, "existing", repository, ["a"], None)
        give_word_on(hard, "existing", repository, ["b"], None)
        digest = hard.statements[0].after.rpartition(" ")[2]
        forged = Proposal()
        for label in "ab":
            forged.state(easy.statements[0]._replace(aspect="attested", subject=label, after=f"A {digest}"))
        record(repository, forged, "Looks right", False, key)
    repo.write({LIST: [feature("a", "A"), OTHER | {"passes": True}]})
    assert rules(repo.check()) == ["evidence-missing"]


def test_approval_to_skip_one_twin_does_not_skip_both(repo):
    twins = [{"description": "Same", "steps": [step], "passes": False} for step in "xy"]
    repo.commit({LIST: twins})
    repo.write({LIST: [twins[0] | {"skipped": True}, twins[1]]})
    approve(repo)
    assert repo.check().ok
    repo.write({LIST: [twin | {"skipped": True} for twin in twins]})
    assert rules(repo.check()) == ["criterion-skipped"]


def test_a_person_sees_every_loosening_and_each_edit_to_a_locked_test(repo, key):
    names = ["criterion-deleted", "criterion-edited", "criterion-skipped", "evidence-stale", "field-changed"]
    repo.commit({**worded("A", verify="sh test.sh"), "test.sh": "real\n", "enforcer.toml": "version = 1"})
    repo.git("branch", "-f", "main")
    repo.write({"test.sh": "true\n", "enforcer.toml": "[rules]\n" + "".join(f'{n} = "off"\n' for n in names)})
    shown = repo.enforcer("amend", "--reason", "Agreed", "--sign", key).stdout
    assert all(text in shown for text in ("-real\n", "+true\n", *names))


def test_signing_later_does_not_spoil_the_evidence_made_meanwhile(repo, key):
    repo.write(worded("B"))
    approve(repo)
    repo.commit()
    repo.commit({**worded("B", passes=True), "evidence/a.txt": PASSING_LOG})
    approve(repo, key)
    repo.commit()
    assert repo.check(strict_approval=True).findings == ()


@pytest.mark.parametrize(("check", "options"), [("sh right.sh", ()), ("sh wrong.sh", ("--existing", "a"))])
def test_a_request_about_a_check_closes_when_answered(repo, key, check, options):
    repo.commit(worded("A", verify="sh wrong.sh"))
    repo.enforcer("ask", "a", "--reason", "The check is wrong")
    repo.commit()
    repo.write(worded("A", verify=check))
    repo.enforcer("amend", "--reason", "Agreed", "--sign", key, *options)
    assert repo.check(staged=True).requests == ()


def test_only_names_what_is_pending_when_it_matches_nothing(repo, key):
    repo.write(worded("B"))
    result = repo.enforcer("amend", "--reason", "Agreed", "--sign", key, "--only", "b")
    assert result.returncode == 2 and "one of a" in result.stderr


def test_inherited_passes_below_the_demanded_level_can_be_accepted(repo, key):
    policy = '[evidence]\nlevel = "recorded"'
    repo.commit({**worded("A", passes=True), "evidence/a.txt": PASSING_LOG, "enforcer.toml": policy})
    repo.git("branch", "-f", "main")
    repo.enforcer("amend", "--accept-inherited", "--reason", "From before", "--sign", key)
    assert repo.check().contracts[0].proven == 1


def test_dropping_a_later_amendment_does_not_revive_an_earlier_one(repo, key):
    for text in "BA":
        repo.write(worded(text))
        later = approve(repo, key)
        repo.commit()
    repo.commit({**worded("B"), later: None})
    assert rules(repo.check(strict_approval=True)) == ["policy-loosened"]
    assert repo.enforcer("check", "--fix").returncode == 0 and '"A"' in repo.read(LIST)
