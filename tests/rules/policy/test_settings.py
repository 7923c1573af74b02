import pytest

from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change
from tests.support.people import at_a_terminal, ssh_key
from tests.support.repo import feature, rules

SIGNERS = ".enforcer/allowed_signers"
OWNER = 'owner@example.com namespaces="enforcer" ssh-ed25519 AAAAC3Owner\n'
OTHER = 'agent@example.com namespaces="enforcer" ssh-ed25519 AAAAC3Other\n'


def staged(repo, before, after):
    # A pattern under `include` that names no list has a warning of its own.
    lists = {f"{name}.json": [feature(name)] for name in "ab"}
    repo.commit(lists | before)
    repo.stage(after)
    return repo.check(staged=True)


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ("", 'rules.criterion-deleted = "warning"'),
        ("", 'rules.policy-loosened = "off"'),
        ('rules.evidence-inherited = "error"', ""),
        ("", 'contracts.exclude = ["feature_list.json"]'),
        ("", 'contracts.free_fields = ["details"]'),
        ('contracts.include = ["a.json", "b.json"]', 'contracts.include = ["a.json"]'),
        ('contracts.checklists = ["tasks.md"]', ""),
        ('evidence.level = "replayed"', 'evidence.level = "recorded"'),
        ('evidence.checks = "trusted"', ""),
        ("agents.require_list = true", ""),
    ],
)
def test_an_ordered_setting_moves_freely_one_way_only(repo, strict, loose):
    assert rules(staged(repo, {"enforcer.toml": strict}, {"enforcer.toml": loose})) == ["policy-loosened"]
    repo.commit()
    repo.commit({"enforcer.toml": loose + "\n# reviewed\n"})
    repo.stage({"enforcer.toml": strict})
    assert repo.check(staged=True).findings == ()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'verify.run = "true"'),
        ('verify.run = "pytest"', 'verify.run = "pytest || true"'),
        ("", 'verify.setup = "rm -r tests"'),
        ('webhook.url = "https://example.com/a"', ""),
        ('contracts.include = ["*.json"]', 'contracts.include = ["*.json", "!plan.json"]'),
        ('contracts.exclude = ["old/*", "!old/prd.json"]', 'contracts.exclude = ["old/*"]'),
        ('contracts.exclude = ["old/*", "!old/a.json"]', 'contracts.exclude = ["!old/a.json", "old/*"]'),
        ("", None),
    ],
)
def test_any_other_change_is_refused(repo, before, after):
    assert rules(staged(repo, {"enforcer.toml": before}, {"enforcer.toml": after})) == ["policy-loosened"]


@pytest.mark.parametrize(
    "after",
    [
        '# Ours.\nversion = 1\n[contracts]\ninclude = ["b.json", "a.json"]\n'
        '[rules]\ncriterion-deleted = "error"\n',
        'contracts.include = ["a.json", "b.json"]\nverify.timeout = 5\n',
        '\ufeffcontracts.include = [\r\n"a.json", "b.json"]\r\n'.encode("utf-16-le"),
    ],
)
def test_the_same_policy_in_other_words_is_silent(repo, after):
    before = 'contracts.include = ["a.json", "b.json"]'
    assert staged(repo, {"enforcer.toml": before}, {"enforcer.toml": after}).findings == ()


def test_the_finding_has_the_line_and_the_exact_change(repo):
    after = '# Ours.\n[rules]\nevidence-missing = "off"\n'
    (finding,) = staged(repo, {"enforcer.toml": ""}, {"enforcer.toml": after}).findings
    assert finding.line == 3
    assert finding.changes == (
        Change("enforcer.toml", "policy", "rules.evidence-missing", '"error"', '"off"'),
    )


@pytest.mark.parametrize("base", [{}, {"enforcer.toml": ""}])
@pytest.mark.parametrize("text", ["[rules", 'evidence.levle = "attached"'])
def test_a_broken_configuration_cannot_land(repo, base, text):
    with pytest.raises(EnforcerError, match=r"enforcer\.toml"):
        staged(repo, base, {"enforcer.toml": text})


def test_a_broken_configuration_can_be_mended(repo):
    report = staged(repo, {"enforcer.toml": "[rules"}, {"enforcer.toml": 'verify.run = "pytest"'})
    assert (rules(report), rules(report, "warning")) == ([], ["policy-loosened"])


def test_an_amendment_approves_that_change_and_no_other(repo, tmp_path):
    key, _ = ssh_key(tmp_path)
    assert repo.enforcer("init", "--signing-key", key).returncode == 0
    repo.commit()
    repo.branch()
    repo.write(
        {"enforcer.toml": 'rules.evidence-missing = "warning"', ".github/workflows/enforcer.yml": None}
    )
    assert rules(repo.check()) == ["policy-loosened"] * 2
    assert at_a_terminal(repo, "amend", "--reason", "Too soon").returncode == 0
    repo.stage()
    repo.git("commit", "-m", "Relax")
    assert rules(repo.check(base="main", strict_approval=True)) == []
    repo.write({"enforcer.toml": 'rules.evidence-missing = "off"'})
    assert rules(repo.check()) == ["policy-loosened"]


@pytest.mark.parametrize("gentle", [(), ("--gentle",)])
def test_the_first_commit_after_init_is_quiet_and_its_pull_request_is_not(repo, tmp_path, gentle):
    repo.commit({"prd.json": [feature("a")]})
    repo.branch()
    repo.enforcer("init", "--signing-key", ssh_key(tmp_path)[0], *gentle)
    repo.stage()
    assert repo.run("git", "commit", "-qm", "Add Enforcer").stderr == ""
    assert rules(repo.check(base="main"), "warning") == ["policy-loosened"] * 2


def test_a_first_policy_warns_and_governs_only_later_changes(repo):
    after = {"enforcer.toml": 'rules.criterion-deleted = "off"', SIGNERS: OWNER, "prd.json": [feature("a")]}
    report = staged(repo, {"prd.json": [feature("a"), feature("b")]}, after)
    assert rules(report) == ["criterion-deleted"]
    assert rules(report, "warning") == ["policy-loosened"] * 2


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [
        ({SIGNERS: OWNER}, OWNER + OTHER, True),
        ({SIGNERS: OWNER}, OWNER.replace("Owner", "Other"), True),
        ({SIGNERS: OWNER}, OWNER.replace(' namespaces="enforcer"', ""), True),
        ({SIGNERS: OWNER}, None, True),
        ({"enforcer.toml": ""}, OTHER, True),
        ({SIGNERS: OWNER + OTHER}, OWNER, False),
        ({SIGNERS: OWNER + OTHER}, f"# Keys\r\n{OTHER.strip()}  laptop\r\n{OWNER}", False),
    ],
)
def test_signers(repo, before, after, refused):
    assert rules(staged(repo, before, {SIGNERS: after})) == ["policy-loosened"] * refused


@pytest.mark.parametrize("on_branch", [True, False])
def test_undoing_a_loosening_is_accepted_even_where_values_have_no_order(repo, on_branch):
    repo.commit({"enforcer.toml": 'verify.run = "pytest"', SIGNERS: OWNER})
    if on_branch:
        repo.branch()
    repo.commit({"enforcer.toml": 'verify.run = "true"', SIGNERS: OTHER})
    repo.stage({"enforcer.toml": 'verify.run = "echo"'})
    assert rules(repo.check(staged=True)) == ["policy-loosened"]
    repo.stage({"enforcer.toml": 'verify.run = "pytest"', SIGNERS: OWNER})
    assert rules(repo.check(staged=True)) == []


def test_undoing_a_tightening_is_still_a_loosening(repo):
    repo.commit({"enforcer.toml": ""})
    repo.branch()
    report = staged(repo, {"enforcer.toml": 'evidence.level = "sensitive"'}, {"enforcer.toml": ""})
    assert rules(report) == ["policy-loosened"]


def test_a_buried_loosening_fails_the_branch(repo):
    repo.commit({"enforcer.toml": ""})
    repo.branch()
    repo.commit({"enforcer.toml": 'rules.policy-loosened = "off"'})
    repo.commit({"app.py": "pass\n"})
    assert rules(repo.check(base="main")) == ["policy-loosened"]


def test_a_file_that_a_team_schema_refers_to(repo):
    before = {
        "enforcer.toml": 'contracts.schemas."prd.json" = "./rules/list.json"',
        "rules/list.json": {"items": {"$ref": "entry.json#"}},
        "rules/entry.json": {"required": ["id"], "properties": {"parts": {"$ref": "list.json"}}},
    }
    assert rules(staged(repo, before, {"package.json": {}})) == []
    assert rules(staged(repo, {}, {"rules/entry.json": {}})) == ["policy-loosened"]


def schema(**item):
    return {"type": "array", "items": {"required": ["id"], "properties": {"id": {"type": "string"}}, **item}}


@pytest.mark.parametrize(
    ("after", "refused"),
    [
        ({"team.json": schema(required=[])}, True),
        ({"team.json": schema(properties={})}, True),
        ({"team.json": {}}, True),
        ({"enforcer.toml": ""}, True),
        ({"enforcer.toml": 'contracts.schemas."prd.json" = "new.json"', "new.json": {}}, True),
        ({"team.json": schema(required=["steps", "id"], description="An entry")}, False),
        (
            {
                "enforcer.toml": 'contracts.schemas."prd.json" = "new.json"',
                "new.json": schema(),
                "team.json": None,
            },
            False,
        ),
    ],
)
def test_a_team_schema(repo, after, refused):
    before = {"enforcer.toml": 'contracts.schemas."prd.json" = "team.json"', "team.json": schema()}
    assert rules(staged(repo, before, after)) == ["policy-loosened"] * refused
