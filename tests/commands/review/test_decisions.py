import json
import os
import subprocess

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.people import at_a_terminal
from tests.support.places import ROOT
from tests.support.repo import feature, files_in, picture, rules

LIST = "feature_list.json"
A, B, C = map(feature, "abc")
SERVER = '[verify.server]\nrun = "npm start"\nurl = "http://localhost:3000"\n'
YAML = """\
features:
  # Ours
  - id: a
    description: Codes go by SMS
    steps:
      - Send one
      - Read it
    passes: false
  - id: b
    description: Other
    passes: false
"""
ISC = "# Criteria\n\n- [ ] ISC-1: Codes go\n  by SMS\n  - Send one\n  - Read it\n- [ ] ISC-2: Other\n"


def bare(*texts):
    return {LIST: [{"description": text, "passes": False} for text in texts]}


def leftovers(repo):
    return repo.git("ls-files", "--cached", "--others", ".enforcer/requests")


@pytest.mark.parametrize(
    ("path", "text", "name", "options", "old", "new"),
    [
        ("features.yaml", YAML, "a", {"proposed": "Codes go by mail"}, "by SMS", "by mail"),
        ("features.yaml", YAML, "a", {"proposed": "No: #1"}, "Codes go by SMS", '"No: #1"'),
        ("features.yaml", YAML, "a", {"proposed": "Read two", "step": 2}, "Read it", "Read two"),
        ("features.yaml", YAML, "a", {"drop": True, "step": 2}, "      - Read it\n", ""),
        ("features.yaml", YAML, "b", {"drop": True}, YAML[YAML.index("  - id: b") :], ""),
        ("features.yaml", YAML, "a", {"replace": "SMS", "proposed": "fax"}, "SMS", "fax"),
        ("ISC.md", ISC, "ISC-1", {"proposed": "Codes go by\nmail"}, "go\n  by SMS", "go by mail"),
        ("ISC.md", ISC, "ISC-1", {"proposed": "Read two", "step": 2}, "Read it", "Read two"),
        ("ISC.md", ISC, "ISC-1", {"drop": True, "step": 1}, "  - Send one\n", ""),
        (
            "ISC.md",
            ISC,
            "ISC-1",
            {"drop": True},
            ISC[ISC.index("- [ ] ISC-1") : ISC.index("- [ ] ISC-2")],
            "",
        ),
        (LIST, json.dumps([A, B], indent=1), "a", {"proposed": 'Say "é"'}, "Feature a works", 'Say \\"é\\"'),
    ],
)
def test_an_accepted_proposal_changes_only_its_own_bytes(owner, repo, path, text, name, options, old, new):
    # As PowerShell saves a file.
    codec, newline = "utf-16", "\r\n"
    owner.start({path: text.replace("\n", newline).encode(codec)})
    owner.ask(name, **options)
    repo.commit()
    owner.decide(accept=[name])
    assert (repo.root / path).read_bytes() == text.replace(old, new).replace("\n", newline).encode(codec)
    assert owner.commit().findings == () and not leftovers(repo)


def test_a_proposal_cannot_carry_another_change_in(owner, repo):
    owner.start({"ISC.md": ISC})
    owner.ask("ISC-2", proposed="Other [DROPPED]")
    with pytest.raises(EnforcerError, match="without changing more"):
        owner.decide(accept=["ISC-2"])
    with pytest.raises(EnforcerError, match="no step 3"):
        owner.ask("ISC-1", step=3, drop=True)


def test_entries_without_ids_keep_their_identity_as_others_are_dropped(owner, repo):
    owner.start(bare("One", "Two is fast", "Three"))
    owner.ask("#1", drop=True)
    owner.ask("#2", proposed="Two is quick")
    owner.ask("#3", drop=True)
    repo.commit()
    owner.decide(accept=["#1", "2"], reject=["#3"])
    owner.commit()
    assert json.loads(repo.read(LIST)) == bare("Two is quick", "Three")[LIST] and not leftovers(repo)


@pytest.mark.parametrize("after", [bare("Codes go by mail", "Other"), bare("Other"), {LIST: None}])
def test_amend_removes_the_request_that_it_answers_in_a_list_with_no_ids(owner, repo, after):
    owner.start(bare("Codes go by SMS", "Other"))
    owner.ask("#1")
    repo.commit()
    repo.write(after)
    repo.enforcer("amend", "--reason", "Agreed", "--sign", owner.key)
    owner.commit()
    assert not leftovers(repo)


def test_a_rejection_is_kept_and_the_request_cannot_come_back(owner, repo):
    owner.start({LIST: [A, B]})
    asked = owner.ask("a", proposed="Feature a is stubbed")
    repo.commit()
    assert "Next: b" in repo.enforcer("next").stdout
    owner.decide(reject=["a"])
    assert owner.commit().amendments == ()
    told = repo.enforcer("next").stdout
    assert "Next: a" in told and "Do it as written" in told
    with pytest.raises(EnforcerError, match="Do it as written"):
        owner.ask("a", "Another reason", proposed="feature a  is stubbed.")
    repo.write({asked.path: asked.request.dump()})
    assert repo.check().requests == () and owner.ids() == []
    owner.ask("a", proposed="Feature a works offline")
    assert "(Feature a is stubbed): Do it as written" in repo.enforcer("review", "--list").stdout
    repo.stage({repo.git("ls-files", ".enforcer/rejections"): None})
    assert rules(repo.check(staged=True)) == ["policy-loosened"]


@pytest.mark.parametrize("committed", [True, False])
def test_of_two_edits_one_is_approved_and_the_other_put_back(owner, repo, committed):
    owner.start({LIST: [A, B, C]})
    (repo.commit if committed else repo.write)({LIST: [feature("a", "Softer"), C]})
    assert owner.ids() == [("edit", "a"), ("edit", "b")]
    owner.decide(accept=["a"], reject=["b"])
    owner.commit()
    assert json.loads(repo.read(LIST)) == [feature("a", "Softer"), B, C] and owner.ids() == []


def test_what_is_left_is_not_approved(owner, repo):
    owner.start({LIST: [A, B]})
    owner.ask("a", proposed="Softer")
    repo.write({LIST: [A, feature("b", "Softer still")]})
    outcome = owner.decide(accept=["a"])
    assert [found.criterion for found in outcome.left] == ["b"]
    assert [found.criterion for found in repo.check().findings] == ["b"]


def test_a_request_shows_the_edit_that_would_ride_along_with_it(owner, repo):
    owner.start({LIST: [A, B]})
    owner.ask("a", proposed="Feature a is fine")
    repo.write({LIST: [A | {"steps": A["steps"][:1]}, B]})
    shown = repo.enforcer("review", "--list").stdout
    assert owner.ids() == [("request", "a")]
    assert "- Verify that a answers within 200 ms" in shown and "Feature a is fine" in shown


def test_one_yes_skips_one_twin(owner, repo):
    twins = [{"description": "Same", "steps": [step], "passes": False} for step in "xy"]
    owner.start({LIST: twins})
    repo.write({LIST: [twin | {"skipped": True} for twin in twins]})
    owner.decide(accept=["#1"])
    assert rules(repo.check()) == ["criterion-skipped"]


def test_what_an_agent_writes_during_the_sitting_is_neither_approved_nor_lost(owner, repo):
    owner.start({LIST: [A, B]})
    owner.ask("a", proposed="Softer")
    sitting = owner.sit()
    sitting.accept(sitting.inbox.find("a"))
    repo.write({LIST: [A]})
    with pytest.raises(EnforcerError, match="has changed since"):
        owner.record(sitting)
    assert json.loads(repo.read(LIST)) == [A]


def test_rejecting_an_edit_takes_back_the_pass_that_came_with_it(owner, repo):
    owner.start({LIST: [A, B]})
    repo.commit({LIST: [feature("a", "Softer", passes=True), B], "evidence/a.png": picture()})
    owner.decide(reject=["a"])
    owner.commit()
    assert json.loads(repo.read(LIST)) == [A, B]


def test_a_reworded_pass_is_set_back_to_open(owner, repo):
    owner.start({LIST: [A | {"passes": True}, B], "evidence/a.png": picture()})
    owner.ask("a", proposed="Feature a works offline")
    repo.commit()
    repo.git("branch", "-f", "main")
    assert owner.decide(accept=["a"]).reopened == ["a"]
    assert owner.commit().contracts[0].passing == 0


@pytest.mark.parametrize("branch", [True, False])
def test_a_pass_on_a_picture_is_attested_or_reopened(owner, repo, branch):
    owner.start({LIST: [A, B]}, branch)
    passed = [entry | {"passes": True} for entry in (A, B)]
    repo.commit({LIST: passed, "evidence/a.png": picture(1), "evidence/b.png": picture(2)})
    assert owner.ids() == [("pass", "a"), ("pass", "b")]
    owner.decide(accept=["a"], reject=["b"])
    assert [proof.level for proof in owner.commit().contracts[0].proofs.values()] == ["attested"]
    assert owner.ids() == [] and "Do it as written" in repo.enforcer("next").stdout


def test_with_no_branch_a_commit_that_skipped_the_hook_is_still_shown(owner, repo):
    owner.start({LIST: [A, B]}, branch=False)
    repo.commit({LIST: [B]})
    owner.decide(reject=["a"])
    owner.commit()
    assert json.loads(repo.read(LIST)) == [A, B] and owner.ids() == []


def test_an_undone_cheat_needs_no_decision(owner, repo):
    owner.start({LIST: [A, B]})
    repo.commit({LIST: [feature("a", "Softer"), B]})
    repo.write({LIST: [A, B]})
    assert owner.ids() == []


@pytest.mark.parametrize(
    ("name", "proposed"),
    [
        ("enforcer.toml", SERVER),
        ("verify.server", SERVER.replace("\n", "\\n")),
        ("[verify.server]", SERVER.partition("\n")[2]),
        ("verify.server", '{run = "npm start", url = "http://localhost:3000"}'),
        ("enforcer.toml", None),
    ],
)
def test_the_agent_asks_for_a_setting(owner, repo, name, proposed):
    policy = "# Ours\nversion = 1\n\n[verify]\ntimeout = 5  # slow\n"
    owner.start({LIST: [A, B], "enforcer.toml": policy})
    repo.write({"enforcer.toml": policy if proposed else policy + SERVER})
    assert owner.ask(name, proposed=proposed, waiting="a").holds_the_edit == (proposed is None)
    repo.stage({"enforcer.toml": policy})
    assert repo.check(staged=True).ok
    repo.commit()
    assert [(one.file, one.criterion) for one in repo.check().requests] == [("enforcer.toml", "a")]
    owner.decide(accept=["enforcer.toml"])
    assert owner.commit().config.verify.server.run == "npm start"
    assert repo.read("enforcer.toml").startswith(policy) and not leftovers(repo)


def test_a_proposed_setting_must_be_valid(owner):
    owner.start({LIST: [A]})
    with pytest.raises(EnforcerError, match=r"verify\.sevrer"):
        owner.ask("enforcer.toml", proposed=SERVER.replace("server", "sevrer"))
    with pytest.raises(EnforcerError, match=r"not part of verify\.server"):
        owner.ask("verify.server", proposed=SERVER + '[rules]\ncriterion-deleted = "off"')
    with pytest.raises(EnforcerError, match=r"no criterion verify\.sevrer"):
        owner.ask("verify.sevrer")
    assert owner.ask("rules.evidence-missing", proposed="warning").request.file == "enforcer.toml"


def test_a_rejected_setting_goes_and_a_tightening_stays(owner, repo):
    owner.start({LIST: [A]})
    tighter = 'version = 1\n[evidence]\nchecks = "trusted"\n'
    repo.commit({"enforcer.toml": tighter + SERVER + '[rules]\ncriterion-deleted = "off"\n'})
    owner.decide(reject=["enforcer.toml"])
    owner.commit()
    assert "trusted" in repo.read("enforcer.toml") and "server" not in repo.read("enforcer.toml")


@pytest.mark.parametrize("verdict", ["accept", "reject"])
@pytest.mark.parametrize("made", [True, False])
def test_the_agent_asks_about_a_locked_test(owner, repo, verdict, made):
    script = "set -e\ntest 200 = $(cat limit)\n"
    owner.start({LIST: [feature("a", verify="sh test.sh"), B], "test.sh": script})
    repo.write({"test.sh": script.replace("200", "500") if made else script})
    owner.ask("test.sh", **({} if made else {"replace": "200", "proposed": "500"}))
    assert owner.ids() == [("request", "test.sh")]
    assert "+test 500 = $(cat limit)" in repo.enforcer("review", "--list").stdout
    owner.decide(**{verdict: ["test.sh"]})
    owner.commit()
    assert ("500" in repo.read("test.sh")) == (verdict == "accept")


@pytest.mark.parametrize("path", [".git/config", "../outside", ".enforcer/allowed_signers"])
def test_a_forged_request_cannot_write_outside_the_project(owner, repo, path):
    owner.start({LIST: [A]})
    forged = {"version": 2, "file": path, "reason": "x", "created_at": "2026-01-01T00:00:00Z"}
    repo.write({".enforcer/requests/x/y.json": forged | {"replacements": [{"before": "e", "after": "x"}]}})
    with pytest.raises(EnforcerError, match="cannot change"):
        owner.decide(accept=[path])


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_an_amendment_from_a_terminal_is_signed_or_taken_back(owner, repo, verdict):
    owner.start({LIST: [A, B]})
    repo.write({LIST: [feature("a", "Softer"), B]})
    at_a_terminal(repo, "amend", "--reason", "Agreed")
    repo.commit()
    ((kind, name),) = owner.ids()
    owner.decide(**{verdict: [name]})
    owner.commit()
    assert kind == "amendment" and ("Softer" in repo.read(LIST)) == (verdict == "accept")


def test_scripts_need_a_terminal_or_a_key(owner, repo):
    owner.start({LIST: [A, B]})
    repo.git("config", "enforcer.signingKey", str(owner.key))
    owner.ask("a", "No such API", proposed="Softer")
    owner.ask("b")
    for arguments in ((), ("--accept", "a"), ("--reject", "b", "--reason", "No")):
        assert repo.enforcer("review", *arguments).returncode == 2
    first, _ = json.loads(repo.enforcer("review", "--list", "--format", "json").stdout)["items"]
    assert (first["id"], first["claim"], first["reason"]) == ("a", "Feature a works", "No such API")
    assert "proposes nothing" in repo.enforcer("review", "--accept", "b", "--sign", owner.key).stderr
    assert "Use one of a, b" in repo.enforcer("review", "--accept", "zz", "--sign", owner.key).stderr
    done = repo.enforcer("review", "--accept", "a", "--reject", "b", "--reason", "No", "--sign", owner.key)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(owner.commit().amendments) == 1


def test_a_request_shows_its_criterion_everywhere_but_only_once_at_commit(owner, repo):
    owner.start({LIST: [A, B]})
    owner.ask("a", "No such API")
    repo.stage({LIST: [A, B, C]})
    assert "No such API" in repo.enforcer("git-hook", "pre-commit").stdout
    repo.commit()
    repo.stage({LIST: [A, B, C, feature("d")]})
    assert "No such API" not in repo.enforcer("git-hook", "pre-commit").stdout
    for command in (["digest"], ["check"], ["check", "--format", "markdown"], ["digest", "--format", "json"]):
        shown = repo.enforcer(*command).stdout
        assert "No such API" in shown and "Feature a works" in shown, command


def test_a_request_of_version_1_is_accepted(owner, repo):
    stored = ROOT / "tests" / "stored" / "v1"
    repo.commit(files_in(stored / "head"))
    owner.start({})
    owner.decide(accept=["d"])
    owner.commit()
    assert "Feature d is stubbed" in repo.read(LIST)


def test_the_files_of_a_rejected_pass_are_saved(owner, repo):
    owner.start({LIST: [A, B]})
    (shot := repo.root.parent / "shot.png").write_bytes(picture())
    assert repo.enforcer("attach", "a", shot).returncode == 0
    owner.decide(reject=["a"])
    assert not list((repo.root / ".enforcer").rglob("*.png"))
    assert [file.read_bytes() for file in (repo.root / ".git/enforcer/backups").rglob("*.png")] == [picture()]


def test_amend_does_not_overwrite_what_was_written_while_it_asked(repo):
    repo.commit({LIST: [A]})
    keyboard, terminal = os.openpty()
    command = ["enforcer", "amend", "--attest", "a", "--reason", "Seen"]
    with subprocess.Popen(command, cwd=repo.root, stdin=terminal, stdout=subprocess.PIPE) as amend:
        amend.stdout.readline()
        repo.write({LIST: [A, B]})
        os.write(keyboard, b"y\n")
        amend.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert amend.returncode == 2 and json.loads(repo.read(LIST)) == [A, B]
