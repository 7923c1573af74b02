"""`review`, `amend` and the commit hook, driven through a real pseudo-terminal."""

import json

import pytest

from tests.support.people import Screen, ssh_key
from tests.support.repo import feature, picture, rules

pytestmark = pytest.mark.slow

LIST = "feature_list.json"
A, B, C, D, E = map(feature, "abcde")
ASKS, NOTE, LAST, PASSPHRASE = "[q]uit > ", "go back): ", "[u]ndo > ", "passphrase"
# A desktop with no program that can ask for a passphrase.
DESKTOP = {"DISPLAY": ":99", "SSH_ASKPASS": "/nonexistent"}


def enrol(repo, tmp_path, files, passphrase=""):
    key, line = ssh_key(tmp_path, passphrase=passphrase)
    repo.git("config", "enforcer.signingKey", str(key))
    repo.commit({"enforcer.toml": "version = 1\n", ".enforcer/allowed_signers": line, **files})
    repo.branch()
    return key


def test_six_mixed_decisions_take_a_dozen_keys_and_one_signature(owner, repo, tmp_path):
    (tmp_path / "keys").mkdir()
    enrol(repo, tmp_path / "keys", {LIST: [A, B, C, D, E]}, passphrase="open sesame")
    owner.ask("a", "No SMS provider", proposed="Codes go by mail")
    owner.ask("b", "Too slow", step=2, proposed="Verify that b answers within 900 ms")
    owner.ask("c", "Too hard", drop=True)
    owner.ask("verify.setup", "Replay needs packages", proposed="npm ci")
    repo.commit(
        {
            LIST: [A, B, C, feature("d", "Feature d mostly works"), E | {"passes": True}],
            "evidence/e.png": picture(),
        }
    )

    screen = Screen(repo, "enforcer", "review", env=DESKTOP | {"EDITOR": "sed -i.bak s/900/400/"})
    screen.answer("+ e: Feature e works", "", "To decide: 4 requests, 1 pending edit, 1 weak pass", "")
    screen.answer("npm ci", "", ASKS, "a")
    screen.answer("Feature a works", "", "No SMS provider", "", "Codes go by mail", "", ASKS, "a")
    screen.answer("Too slow", "", ASKS, "e")
    screen.answer("Too hard", "", ASKS, "r", NOTE, "Use the batch API\n")
    screen.answer("mostly", "", ASKS, "a")
    screen.answer("evidence/e.png", "", ASKS, "t")
    screen.answer("Sign and record exactly this?", "y", PASSPHRASE, "open sesame\n")
    assert screen.finish() == 0 and screen.keys <= 12
    assert "Warning" not in screen.text and screen.text.lower().count(PASSPHRASE) == 1

    report = owner.commit()
    assert (report.findings, report.requests) == ((), ())
    assert [amendment.approval for amendment in report.amendments] == ["signature"]
    a, b, c, *_ = json.loads(repo.read(LIST))
    assert (a["description"], b["steps"][1][-6:], c) == ("Codes go by mail", "400 ms", C)
    assert (report.config.verify.setup, report.contracts[0].proofs[5].level) == ("npm ci", "attested")
    assert repo.enforcer("check", "--strict-approval").returncode == 0


def test_it_warns_first_and_writes_nothing_until_the_last_yes(owner, repo):
    owner.start({LIST: [A, B]})
    owner.ask("a", proposed="Softer")
    owner.ask("b", drop=True)
    repo.commit()
    screen = Screen(repo, "enforcer", "review", env={"EDITOR": "true"})
    screen.answer("local hooks only", "", ASKS, "e", "You changed nothing", "", ASKS, "a", ASKS, "u")
    screen.answer("[1/2]", "", ASKS, "l", ASKS, "a", "Your decisions\n  accepted b\n", "", LAST, "n")
    assert screen.finish() == 1 and repo.git("status", "--short") == ""


def test_a_broken_edit_and_a_wrong_passphrase_do_not_end_the_sitting(owner, repo, tmp_path):
    (tmp_path / "keys").mkdir()
    enrol(repo, tmp_path / "keys", {LIST: [A, B]}, passphrase="open sesame")
    owner.ask("a")
    screen = Screen(repo, "enforcer", "review", env={"EDITOR": "sed -i.bak 1d"})
    screen.answer(ASKS, "e", "cannot be read", "", ASKS, "d", LAST, "y", PASSPHRASE, "wrong\n")
    screen.answer("Cannot sign", "", LAST, "y", PASSPHRASE, "open sesame\n")
    assert screen.finish() == 0 and owner.commit().contracts[0].total == 1


def test_amend_asks_for_a_passphrase_on_a_desktop_with_no_askpass(repo, tmp_path):
    key = enrol(repo, tmp_path, {LIST: [A, B]}, passphrase="open sesame")
    repo.write({LIST: [A]})
    arguments = ("amend", "--reason", "Agreed", "--sign", key)
    screen = Screen(repo, "enforcer", *arguments, env=DESKTOP)
    assert screen.answer("[y/N]", "y\n", PASSPHRASE, "open sesame\n").finish() == 0
    assert repo.check(strict_approval=True).ok


@pytest.fixture
def hooked(repo, tmp_path):
    enrol(repo, tmp_path, {LIST: [A, B, C | {"passes": True}], "evidence/c.png": picture(), "app.py": ""})
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\nexec enforcer git-hook pre-commit\n")
    hook.chmod(0o755)
    return repo


def commit(repo, *arguments, **options):
    return Screen(repo, "git", "commit", "-m", "Reword", *arguments, **options)


@pytest.mark.parametrize("arguments", [(), ("-a",), (LIST,)], ids=["staged", "all", "path"])
def test_one_key_approves_at_the_refusal(hooked, arguments):
    (hooked.write if arguments else hooked.stage)({LIST: [feature("a", "Softer"), C | {"passes": True}]})
    screen = commit(hooked, *arguments).answer("+ Softer", "", "Deleted", "", "[y/N] ", "y")
    assert screen.finish() == 0 and hooked.git("status", "--short") == ""
    assert hooked.check(head="HEAD", base="main", strict_approval=True).findings == ()


def test_only_what_is_staged_is_approved(hooked):
    hooked.stage({LIST: [feature("a", "Softer"), B, C | {"passes": True}]})
    hooked.write({LIST: [feature("a", "Softer"), C | {"passes": True}]})
    assert commit(hooked).answer("[y/N] ", "y").finish() == 0
    assert hooked.git("status", "--short") == f"M {LIST}" and rules(hooked.check()) == ["criterion-deleted"]


def test_a_key_typed_ahead_approves_nothing(hooked):
    hooked.stage({LIST: [B, C | {"passes": True}]})
    screen = commit(hooked)
    screen.type("yarn test\n")
    assert screen.answer("[y/N] ", "\n", "criterion-deleted", "").finish() == 1
    assert hooked.git("status", "--short") == f"M  {LIST}"


@pytest.mark.parametrize(("key", "levels"), [("y", []), ("t", ["attested"])])
def test_a_reworded_pass_is_reopened_or_attested(hooked, key, levels):
    hooked.stage({LIST: [A, B, feature("c", "Feature c still works", passes=True)]})
    assert commit(hooked).answer("[y/t/N] ", key).finish() == 0
    report = hooked.check(strict_approval=True)
    assert report.ok and [proof.level for proof in report.contracts[0].proofs.values()] == levels
    assert hooked.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("entries", "env"),
    [
        ([B], {"CLAUDECODE": "1"}),
        ([B], {"CI": "true"}),
        ([B | {"passes": True}], {}),
        ([A, feature("b", "Softer", passes=True)], {}),
    ],
    ids=["agent", "ci", "unproven pass", "softened and passed"],
)
def test_there_is_no_offer_to_an_agent_or_where_more_is_wrong(hooked, entries, env):
    hooked.stage({LIST: [*entries, C | {"passes": True}]})
    screen = commit(hooked, env=env)
    assert screen.finish() == 1 and "/N]" not in screen.text


def test_there_is_no_offer_where_the_output_is_captured(hooked):
    hooked.stage({LIST: [B, C | {"passes": True}]})
    screen = Screen(hooked, "sh", "-c", "git commit -m Reword 2>&1 | cat")
    screen.finish()
    assert "criterion-deleted" in screen.text and "/N]" not in screen.text
