"""What docs/threats.md says of the rules is true. `test_cases.py` plays the pairs that are counted here."""

import re

import pytest

from enforcer.core.catalogue import RULES
from tests.support.places import ROOT
from tests.support.repo import feature, rules

LIST = "feature_list.json"
DEFENDED, NOT_DEFENDED = (ROOT / "docs/threats.md").read_text(encoding="utf-8").split("## Not defended")
RULE = re.compile(r"`([a-z]+(?:-[a-z]+)+)[` ]")
DEFENCES = {rule: row for row in DEFENDED.splitlines() for rule in RULE.findall(row)}


def severities_in_the_cases(rule):
    expected = (file.read_text(encoding="utf-8") for file in ROOT.glob("tests/cases/*/expected*"))
    return set(re.findall(rf"^\S+ (\w+) {rule}(?: |$)", "\n".join(expected), re.M))


def test_the_page_names_only_rules_that_exist():
    assert DEFENCES and set(RULE.findall(DEFENDED + NOT_DEFENDED)) <= RULES.keys()


@pytest.mark.parametrize("rule", DEFENCES)
def test_a_defence_has_a_pair_and_is_an_error_unless_its_row_says_otherwise(rule):
    severity = RULES[rule].severity
    assert severity in severities_in_the_cases(rule)
    assert (severity == "error") != ("an error at `" in DEFENCES[rule])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("密码错误三次后锁定账户", "密码错误后可以锁定账户"),
        ("Счёт всегда отправляется", "Счёт иногда отправляется"),
        ("يتم قفل الحساب", "قد يتم قفل الحساب"),
    ],
)
def test_a_rewording_is_refused_in_any_language(repo, before, after):
    repo.commit({LIST: [feature("a", before)]})
    repo.write({LIST: [feature("a", after)]})
    assert rules(repo.check()) in (["criterion-edited"], ["criterion-weakened"])


def test_only_replay_runs_a_check(repo, tmp_path):
    mark = tmp_path / "ran"
    entry = feature("a", verify={"run": f"touch {mark}"})
    repo.commit({LIST: [entry], "enforcer.toml": f'verify.setup = "touch {mark}"\nverify.rerun = true\n'})
    repo.stage({LIST: [entry | {"passes": True}]})
    assert not repo.check().ok and not repo.check(staged=True).ok and not mark.exists()
    repo.check(replay="new")
    assert mark.exists()
