import json
import runpy
import tomllib

import pytest
from jsonschema import Draft202012Validator

from scripts import formats
from tests.support.people import ssh_key
from tests.support.places import ROOT
from tests.support.repo import feature, rules
from tests.support.reports import schema_errors

CLAIM = {"id": "ISC-1", "claim": "Every link works", "verification": "Run the link checker"}


def test_generated_files_have_not_drifted():
    generated = runpy.run_path(str(ROOT / "scripts" / "generate.py"))["generated"]()
    stale = [path for path, text in generated.items() if (ROOT / path).read_text(encoding="utf-8") != text]
    assert stale == [], "Run scripts/generate.py"
    assert {f"schemas/{path.name}" for path in (ROOT / "schemas").iterdir()} <= set(generated)


@pytest.mark.parametrize("name", formats.MODELS)
def test_each_is_a_valid_schema(name):
    Draft202012Validator.check_schema(formats.schema(name))


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("feature-list", [feature("a"), {"description": "No id", "passes": "true", "owner": "web"}]),
        ("feature-list", {"$schema": "x.json", "features": [feature("a", verify={"run": "pytest"})]}),
        ("feature-list", {"branchName": "b", "userStories": [{"id": 1, "title": "T", "passes": False}]}),
        ("isc", {"$schema": "x.json", "request": "Fix the links", "criteria": [CLAIM]}),
        ("isc", {"draft": True, "criteria": [{"id": "ISC-1", "claim": "", "verification": None}]}),
    ],
)
def test_what_the_schema_accepts_check_accepts(repo, name, document):
    assert schema_errors(name, document) == []
    repo.write({"isc.json" if name == "isc" else "prd.json": document})
    report = repo.check()
    assert report.contracts[0].total and "contract-invalid" not in rules(report)


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("feature-list", {"features": "none"}),
        ("feature-list", [{"id": "a", "passes": False}]),
        ("feature-list", [feature("a", steps=3)]),
        ("feature-list", [feature("a", verify={"rnu": "pytest"})]),
        ("isc", {"criteria": [{"id": "ISC-1", "claim": "Every link works"}]}),
        ("isc", {"draft": False, "criteria": [CLAIM | {"claim": ""}]}),
        ("isc", {"criteria": [CLAIM | {"polarity": "sideways"}]}),
        ("config", {"rules": {"evidence-mising": "off"}}),
        ("config", {"evidence": {"levle": "replayed"}}),
    ],
)
def test_mistakes_are_refused(name, document):
    assert schema_errors(name, document)


def test_a_configuration_is_accepted():
    settings = 'version = 1\n[rules]\nevidence-missing = "warning"\n[evidence]\nlevel = "replayed"\n'
    assert schema_errors("config", tomllib.loads(settings)) == []


def test_what_the_commands_write_matches_its_schema(repo, tmp_path):
    repo.commit({"feature_list.json": [feature("a"), feature("b"), feature("c")]})
    key, _ = ssh_key(tmp_path)
    repo.enforcer("verify", "a", "--", "echo", "works")
    repo.enforcer("ask", "b", "--reason", "Unclear")
    repo.enforcer("amend", "--attest", "c", "--reason", "Seen", "--sign", key)
    for name, folder in {"receipt": "evidence", "request": "requests", "amendment": "amendments"}.items():
        files = [path for path in (repo.root / ".enforcer" / folder).rglob("*.json") if path.is_file()]
        assert files, name
        assert [error for file in files for error in schema_errors(name, json.loads(file.read_bytes()))] == []


def test_the_example_list_is_accepted():
    document = json.loads((ROOT / "examples/web-app/project/feature_list.json").read_bytes())
    assert schema_errors("feature-list", document) == []


def test_public_lists_are_accepted(corpus):
    checked = 0
    for file in (corpus / "lists").rglob("*.json"):
        try:
            document = json.loads(file.read_bytes())
        except json.JSONDecodeError:
            continue
        assert schema_errors("feature-list", document) == [], file
        checked += 1
    assert checked > 50
