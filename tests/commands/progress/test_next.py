import json
import re

import pytest

from enforcer.commands.progress.queue import next_criterion
from enforcer.commands.progress.task import describe_next, next_as_json
from enforcer.commands.progress.verdict import survey
from tests.support.repo import PASSING_LOG, feature, picture
from tests.support.reports import HOSTILE, schema_errors

LIST = "feature_list.json"
ATTACHED = '[evidence]\nlevel = "attached"\n'


def test_offers_the_first_open_criterion_whose_dependencies_hold(repo, upcoming):
    features = [feature("a", depends_on=["c"]), feature("b", depends_on=["a"]), feature("c")]
    repo.commit({LIST: features})
    label, text = upcoming()
    assert label == "c"
    assert "Feature c works" in text and "2. Verify that c answers within 200 ms" in text
    assert "enforcer verify c -- COMMAND" in text and "enforcer attach" not in text
    features[2]["passes"] = True
    repo.write({LIST: features, "evidence/c.png": picture()})
    assert upcoming()[0] == "a"


def test_a_new_unproven_pass_comes_first_and_an_inherited_one_last(repo, upcoming):
    repo.commit({LIST: [feature("old", passes=True), feature("a"), feature("b")]})
    assert upcoming()[0] == "a"
    repo.write({LIST: [feature("old", passes=True), feature("a"), feature("b", passes=True)]})
    label, text = upcoming()
    assert label == "b" and "evidence-missing" in text
    repo.write({"evidence/a.png": picture(1), "evidence/b.png": picture(2)})
    repo.write({LIST: [feature(name, passes=True) for name in ("old", "a", "b")]})
    label, text = upcoming()
    assert label == "old" and "is not proven" in text


def test_parts_come_before_their_whole_and_anti_criteria_last(repo, upcoming):
    lines = ["ISC-1: Anti: The name is anywhere", "ISC-2: The links work", "ISC-2.1: The README's links work"]
    repo.commit({"ISA.md": "## Criteria\n\n" + "".join(f"- [ ] {line}\n" for line in lines)})
    label, text = upcoming()
    assert label == "ISC-2.1" and "part of ISC-2: The links work" in text


def test_moves_past_a_request_and_says_when_only_a_person_can_help(repo, upcoming):
    repo.commit({LIST: [feature("a"), feature("b", depends_on=["a"]), feature("c")]})
    assert repo.enforcer("ask", "a", "--reason", "The vendor's API is gone").returncode == 0
    assert upcoming()[0] == "c"
    assert "The vendor's API is gone" in repo.enforcer("status").stdout
    repo.enforcer("ask", "c", "--reason", "Unclear")
    label, text = upcoming()
    assert label is None
    assert "not done" in text and "answer a request: a, c" in text and "cannot be met yet: b" in text


def test_a_draft_offers_no_work(repo, upcoming):
    repo.commit({LIST: {"draft": True, "features": [feature("a")]}})
    label, text = upcoming()
    assert label is None and "draft" in text


@pytest.mark.parametrize(
    ("fields", "settings", "shown"),
    [
        ({"verify": {"run": "pytest tests/test_a.py"}}, "", "runs its check: pytest tests/test_a.py"),
        ({}, '[verify]\nrun = "make test"', "enforcer verify a -- COMMAND"),
        ({}, f'{ATTACHED}[verify]\nrun = "make test"', "runs the project-wide check: make test"),
        ({}, '[evidence]\nlevel = "recorded"', "enforcer verify a -- COMMAND"),
    ],
)
def test_says_how_to_prove_it_here(repo, upcoming, fields, settings, shown):
    repo.commit({LIST: [feature("a", **fields)], "enforcer.toml": settings})
    text = upcoming()[1]
    assert shown in text and "enforcer attach" not in text


def test_offers_attaching_a_file_where_the_policy_asks_for_no_more(repo, upcoming):
    repo.commit({LIST: [feature("a")], "enforcer.toml": ATTACHED})
    assert "enforcer attach a FILE" in upcoming()[1]


def test_its_command_works_in_a_shell_for_a_list_with_no_ids_among_several(repo):
    repo.commit(
        {"my app/feature_list.json": [{"description": "Log in", "passes": False}], LIST: [feature("a")]}
    )
    task = json.loads(repo.enforcer("next", "--contract", LIST, "--format", "json", cwd="my app").stdout)
    assert schema_errors("next", task) == []
    repo.write({"out.txt": PASSING_LOG})
    assert repo.run("sh", "-c", task["command"].replace("COMMAND", "cat out.txt")).returncode == 0
    assert json.loads(repo.read("my app/feature_list.json"))[0]["passes"] is True


@pytest.mark.parametrize("piece", ["word ", "验证", "\x1b", "𝕏", HOSTILE.replace("\udcff", "")])
def test_stays_under_two_kilobytes_and_says_what_it_cut(repo, opened, piece):
    long = piece * 3000
    first = feature(
        "x" + long, long, steps=[long] * 30, notes=long, scope=long, verify={"run": "echo " + long}
    )
    path = "/".join(["目录" * 30] * 4) + "/" + LIST
    repo.commit({path: [first, *(feature(f"f{number}") for number in range(200))]})
    repo.write({path: [first]})
    report, entry = survey(opened)
    criterion = next_criterion(report, entry)
    text, data = describe_next(report, entry, criterion), next_as_json(report, entry, criterion)
    assert max(len(text.encode()), len(data.encode())) < 2000
    assert "Cut short" in text and "enforcer verify '#1'" in text and json.loads(data)["truncated"]
    assert not re.search(r"\x1b|##\[|^\s*::", text + data, re.MULTILINE)


def test_a_long_entry_that_fits_is_given_whole(repo, upcoming):
    steps = [f"Step number {number}" for number in range(40)]
    repo.commit({LIST: [feature("a", "word " * 100 + "end", steps=steps)]})
    text = upcoming()[1]
    assert "word end" in text and "Step number 39" in text and "Cut short" not in text
