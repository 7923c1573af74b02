import json
import re

import pytest

from enforcer.cli.main import COMMANDS
from enforcer.core.catalogue import RULES
from enforcer.core.errors import EnforcerError
from enforcer.reporters.explanation import explain, find_rule, index
from tests.support.places import ROOT


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_every_rule_is_explained_with_real_commands_and_no_bypass(rule):
    assert all(rule[: rule._fields.index("counted_as")]) and rule.before != rule.after
    assert f"  {rule.name} " in index()
    explained = " ".join(explain(rule).split())
    assert rule.reason in explained and rule.remedy in explained
    assert set(re.findall(r"`enforcer ([a-z]+)", explained)) <= set(COMMANDS)
    assert not re.search(r"no-verify|SKIP=|\[rules\]", rule.remedy)


def test_every_rule_in_the_catalogue_is_raised_somewhere():
    folders = ("rules", "reporters", "github", "queue")
    files = (path for path in (ROOT / "enforcer").rglob("*.py") if path.parent.name not in folders)
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    assert [name for name in RULES if f'"{name}"' not in source] == []


def example_file(example):
    if re.match(r"- \[.\] T\d", example):
        spec = "## Requirements\n\n- **FR-001**: An account MUST lock\n"
        return {"specs/001-lock/spec.md": spec, "specs/001-lock/tasks.md": f"{example}\n"}
    if example.startswith('"'):
        fields = json.loads(f"{{{example}}}")
        status = {} if "status" in fields else {"passes": False}
        return {"feature_list.json": [{"id": "a", "title": "A", **status, **fields}]}
    return {"ISA.md": f"## Criteria\n\n{example}\n"}


WHOLE_EXAMPLES = [
    rule
    for rule in RULES.values()
    if rule.before.startswith(('"', "- [")) and "    (" not in rule.before + rule.after
]


@pytest.mark.parametrize("rule", WHOLE_EXAMPLES, ids=lambda rule: rule.name)
def test_an_example_raises_its_rule(repo, rule):
    if rule.name == "verification-added":
        repo.write({"enforcer.toml": 'evidence.checks = "trusted"'})
    repo.commit(example_file(rule.before))
    repo.write(example_file(rule.after))
    report = repo.check(replay="new" if rule.name == "verification-vacuous" else "none")
    assert (rule.name, rule.severity) in [(finding.rule, finding.severity) for finding in report.findings]


@pytest.mark.parametrize("typed", ["criterion-weakend", "weakened"])
def test_a_mistyped_rule_gets_a_suggestion(typed):
    with pytest.raises(EnforcerError) as raised:
        find_rule(typed)
    assert raised.value.remedy.startswith("Did you mean criterion-weakened")


def test_the_command_needs_no_repository(repo):
    found = repo.enforcer("explain", "Evidence_Missing", cwd="..")
    assert (found.returncode, found.stdout) == (0, explain(RULES["evidence-missing"]) + "\n")
    assert repo.enforcer("explain", "nonsense", cwd="..").returncode == 2
