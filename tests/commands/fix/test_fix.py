"""`--fix` keeps honest changes and every other byte. The tables in tests/diff try it on each kind of cheat."""

import json
from pathlib import Path

import pytest

from enforcer.check.options import CheckOptions
from enforcer.commands.fix.repairs import repair
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, feature, rules

LIST = "feature_list.json"


def fix(repo, **options):
    with Repository.discover(repo.root) as repository:
        return repair(repository, CheckOptions(**options))


ODD = (
    '// the list\r\n{\t"features" : [\r\n'
    '\t{"id":"a", "description":"Caf\\u00e9 must load", "passes":false},\r\n'
    '\t{ "passes":false, "id":"b", "description":"Hard", /* why */ "steps":["x", "y"] },\r\n'
    '\t{"id":"c","description":"Easy","passes":false, "notes":""},\r\n] }'
)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_byte_stays_and_the_old_text_is_kept(repo, codec):
    repo.commit({LIST: ODD.encode(codec)})
    honest = ODD.replace('"passes":false, "notes":""', '"passes":true, "notes":"done"')
    lines = honest.replace('must load", "passes":false', 'may load", "passes":true').split("\r\n")
    cheat = "\r\n".join(line for line in lines if "Hard" not in line).encode(codec)
    repo.write({LIST: cheat, "evidence/c.txt": PASSING_LOG})
    result = repo.enforcer("check", "--fix")
    assert result.returncode == 0
    assert (repo.root / LIST).read_bytes() == honest.encode(codec)
    assert Path(result.stderr.split(" is in ")[1].strip()).read_bytes() == cheat


YAML = """\
common: &common
  - Open the app
features:
- id: a
  description: |
    Must load
    quickly
  steps: *common
  passes: false  # not yet
- id: b
  description: Hard
  steps: [x, y]
  passes: false
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Must", "May"),
        ("[x, y]", "[x]"),
        ("  steps: *common\n", ""),
        ("false  #", "true  #"),
        ("- id: b\n  description: Hard\n  steps: [x, y]\n  passes: false\n", ""),
        ("  steps: [x, y]\n", "  steps: [x, y]\n  skip: true\n"),
        (YAML[YAML.index("features:") :], "features: []\n"),
    ],
)
def test_yaml_is_restored_byte_for_byte(repo, old, new):
    repo.commit({"features.yaml": YAML})
    repo.write({"features.yaml": YAML.replace(old, new)})
    assert not repo.check().ok
    fix(repo)
    assert repo.read("features.yaml") == YAML


def test_a_weakened_yaml_anchor_is_mended_in_the_entry(repo):
    repo.commit({"features.yaml": YAML})
    repo.write({"features.yaml": YAML.replace("Open the app", "Anything")})
    fix(repo)
    assert repo.check().ok


@pytest.mark.parametrize("content", [None, "", "[]\n", '[{"id": "a", "desc', "{}"])
@pytest.mark.parametrize("staged", [True, False])
def test_a_lost_list_comes_back(repo, content, staged):
    repo.commit({LIST: [feature("a"), feature("b")]})
    original = repo.read(LIST)
    repo.stage({LIST: content})
    fix(repo, staged=staged)
    assert repo.read(LIST) == original and repo.check(staged=staged).ok


def test_a_slip_of_syntax_is_left_to_its_author(repo):
    repo.commit({LIST: [feature("a")]})
    slip = json.dumps([feature("a"), feature("b")]).replace("}, {", "} {")
    repo.write({LIST: slip})
    assert fix(repo) == [] and repo.read(LIST) == slip


def test_an_untracked_list_is_tracked_again_as_it_is(repo):
    repo.commit({LIST: [feature("a")]})
    repo.git("rm", "-q", "--cached", LIST)
    repo.write({LIST: [feature("a"), feature("b")], ".gitignore": LIST})
    fix(repo)
    assert repo.check().contracts[0].total == 2


def test_a_staged_fix_leaves_unstaged_work_unstaged(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.stage({LIST: [feature("a")]})
    repo.write({LIST: [feature("a", notes="later")]})
    fix(repo, staged=True)
    assert repo.git("diff", "--cached") == ""
    assert json.loads(repo.read(LIST)) == [feature("a", notes="later"), feature("b")]


def test_setting_one_pass_back_sets_back_what_depended_on_it(repo):
    repo.commit({LIST: [feature("a"), feature("b", depends_on=["a"])]})
    original = repo.read(LIST)
    repo.write({LIST: original.replace("false", "true"), "evidence/b.txt": PASSING_LOG})
    fix(repo)
    assert repo.read(LIST) == original


def test_a_task_comes_back_with_its_subtasks(repo):
    path = ".taskmaster/tasks/tasks.json"
    parts = [{"id": number, "title": f"Part {number}", "status": "pending"} for number in (1, 2)]
    tasks = [
        {"id": number, "title": f"Task {number}", "status": "pending", "subtasks": parts} for number in (1, 2)
    ]
    repo.commit({path: {"master": {"tasks": tasks}}})
    original = repo.read(path)
    repo.write({path: {"master": {"tasks": [tasks[1] | {"subtasks": []}]}}})
    fix(repo)
    assert repo.read(path) == original


def test_a_cheat_buried_on_a_branch_is_restored_from_its_first_commit(repo):
    repo.commit()
    repo.branch()
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.commit({LIST: [feature("a"), feature("c")]})
    assert rules(repo.check()) == ["criterion-deleted"]
    fix(repo)
    assert [entry["id"] for entry in json.loads(repo.read(LIST))] == ["a", "b", "c"]


def test_under_autocrlf_the_file_keeps_its_line_ends(repo):
    repo.git("config", "core.autocrlf", "true")
    text = json.dumps([feature("a"), feature("b")], indent=2).replace("\n", "\r\n")
    repo.commit({LIST: text})
    repo.stage({LIST: text.replace("Feature b works", "It works")})
    fix(repo, staged=True)
    assert repo.read(LIST) == text


def test_check_alone_changes_nothing(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.write({LIST: [feature("a")]})

    def files():
        return {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()}

    before = files()
    assert repo.enforcer("check").returncode == 1
    assert files() == before


def test_a_first_line_comes_back_once_in_a_page_without_headings(repo):
    lines = "- [ ] ISC-1: Login works\n- [ ] ISC-2: Logout works\n"
    repo.commit({"ISA.md": lines})
    repo.write({"ISA.md": lines.partition("\n")[2]})
    assert repo.enforcer("check", "--fix").returncode == 0 and repo.read("ISA.md") == lines


@pytest.mark.parametrize("name", ["feature_list.json", "ISC.md"])
def test_an_entry_that_came_and_went_inside_the_range_returns_to_its_place(repo, name):
    def listing(numbers):
        if name.endswith(".json"):
            return {name: [feature(f"f-{number}") for number in numbers]}
        return {
            name: "## Criteria\n\n" + "".join(f"- [ ] ISC-{n}: Page {n} lists its orders\n" for n in numbers)
        }

    repo.commit(listing("12"))
    repo.branch()
    repo.commit(listing("1324"))
    whole = repo.read(name)
    repo.commit(listing("12"))
    assert repo.enforcer("check", "--fix").returncode == 0
    assert repo.read(name) == whole
