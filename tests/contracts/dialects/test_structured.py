import json

import pytest

from enforcer.contracts.discovery import ContractReader, read_contract
from enforcer.contracts.statuses import set_status
from enforcer.core.config import parse_config
from enforcer.core.errors import DocumentError, EnforcerError
from tests.support.repo import feature


def read(data, path="feature_list.json"):
    return read_contract(path, (data if isinstance(data, str) else json.dumps(data, indent=2)).encode())


@pytest.mark.parametrize(
    "shape",
    [
        lambda entries: entries,
        lambda entries: {"project": "x", "features": entries},
        lambda entries: {"Features": entries, "removed": [feature("z")]},
        lambda entries: {"tests": entries, "total": 2},
        lambda entries: {"features": {entry.pop("id"): entry for entry in entries}},
        lambda entries: {"phases": [{"name": f"Phase {n}", "features": [e]} for n, e in enumerate(entries)]},
        lambda entries: {"core": entries[:1], "extra": entries[1:], "archived": [feature("z")]},
        lambda entries: {"features": {"core": entries[:1], "extra": entries[1:]}},
    ],
)
def test_entries_are_found_in_every_shape(shape):
    contract = read(shape([feature("a", passes=True), feature("b")]))
    assert [(entry.id, entry.state) for entry in contract.criteria] == [("a", "pass"), ("b", "open")]


def test_each_criterion_has_its_true_line():
    text = '{\n"features": [\n\n{"description": "a\\nb", "passes": false}, {"description": "c",\n"passes": false},\n'
    contract = read(text + '// note\n{"description": "d", "passes": false}]}')
    assert [(entry.label, entry.line) for entry in contract.criteria] == [("#1", 4), ("#2", 4), ("#3", 7)]


@pytest.mark.parametrize(
    ("fields", "state"),
    [({"passes": value}, "pass") for value in (True, "TRUE", 1, 1.0, "[x]")]
    + [
        ({"Status": word}, "pass")
        for word in ("Done", "complete", "COMPLETED", "passing", "verified", "✅ done")
    ]
    + [({"status": word}, "skip") for word in ("skipped", "N/A", "Deferred", "cancelled", "won't fix")]
    + [({"status": word}, "open") for word in ("blocked", "in_progress", "In Progress", "not-started", None)]
    + [({"passes": False, flag: True}, "skip") for flag in ("cancelled", "skip", "wontFix", "optional")]
    + [({"passes": True, "status": "deferred"}, "skip"), ({"passes": False, "enabled": False}, "skip")]
    + [({"passes": False, "tested": True, "skipped": False}, "open")],
)
def test_status_words(fields, state):
    (entry,) = read([{"description": "x", **fields}]).criteria
    assert (entry.state, entry.faults) == (state, ())


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("features.json", [{"title": "Fast", "description": "Very", "icon": "bolt"}]),
        ("features.json", [{"name": "Search", "status": "beta"}]),
        ("features.json", {"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": None}]}),
        ("feature_list.json", ["age", "height"]),
        ("tests.yml", "name: Tests\non: push\njobs:\n  t:\n    steps:\n      - name: Run\n        run: x\n"),
        ("tests.json", "{not json"),
        ("prd.json", {"userStories": []}),
        ("PRD.md", "# Product\n\n## Acceptance criteria\n\n- [ ] It is nice\n"),
    ],
)
def test_other_files_with_these_names_are_not_contracts(path, data):
    assert read(data, path) is None


@pytest.mark.parametrize(
    ("path", "is_looked_at"),
    [(path, True) for path in ("a b/My_Feature-List.YAML", "x/prd-auth.json", "isc/login.yml", "docs/x.md")]
    + [
        (path, False)
        for path in (
            "archive/2026/prd.json",
            "node_modules/x/features.json",
            "tests/fixtures/prd.json",
            "templates/ISA.md",
            "prd.schema.json",
            "prd.example.json",
            "plans/prd-archive-2026-02-11.json",
            "package.json",
        )
    ],
)
def test_names(path, is_looked_at):
    assert (ContractReader(parse_config(b"")).dialect(path) is not None) == is_looked_at


def test_configuration_adds_and_excludes_paths():
    config = parse_config(b'[contracts]\ninclude=["work/*.json"]\nexclude=["old"]\nchecklists=["tasks.md"]')
    dialects = map(ContractReader(config).dialect, ["work/todo.json", "old/prd.json", "specs/1/tasks.md"])
    assert list(dialects) == ["feature-list", None, "checklist"]


@pytest.mark.parametrize(
    "entries", [[feature("a"), [feature("b")]], [feature("a", Passes=True)], [feature("a"), 3]]
)
def test_a_shape_that_hides_something_is_unreadable(entries):
    with pytest.raises(DocumentError, match="hide"):
        read(entries)


def test_task_master_has_tags_and_subtasks():
    subtasks = [
        {"id": 1, "title": "One", "status": "done"},
        {"id": 2, "title": "Two", "status": "pending", "dependencies": [1]},
    ]
    task = {"id": 3, "title": "Task", "status": "in-progress", "subtasks": subtasks}
    other = {"id": 1, "title": "Else", "status": "cancelled", "dependencies": [2]}
    contract = read({"master": {"tasks": [task]}, "ui": {"tasks": [other]}}, ".taskmaster/tasks/tasks.json")
    assert [(entry.id, entry.state, entry.terms.depends_on) for entry in contract.criteria] == [
        ("3", "open", ()),
        ("3.1", "pass", ()),
        ("3.2", "open", ("3.1",)),
        ("ui/1", "skip", ("ui/2",)),
    ]
    assert [entry.line for entry in contract.criteria] == [4, 9, 14, 28]


def test_structured_isc():
    text = """request: Remove the name
draft: false
criteria:
  - id: ISC-1
    claim: The name is nowhere
    verification: "! grep -r Name ."
    polarity: negative
"""
    contract = read(text, "isc.yaml")
    (entry,) = contract.criteria
    assert (contract.dialect, contract.request, contract.draft) == ("isc", "Remove the name", False)
    assert (entry.terms.negative, entry.state, entry.command, entry.line) == (
        True,
        "open",
        "! grep -r Name .",
        4,
    )


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "prd.json",
            '[{"title":"\\u00e9","passes" :\tfalse}]\r\n',
            '[{"title":"\\u00e9","passes" :\ttrue}]\r\n',
        ),
        ("prd.json", '[{"title":"a","passes":"False"}]', '[{"title":"a","passes":"True"}]'),
        ("prd.json", '[{"title":"a","passes":0}]', '[{"title":"a","passes":1}]'),
        ("tests.json", '[{"name":"a","status":"failing"}]', '[{"name":"a","status":"passing"}]'),
        (
            "features.yaml",
            "- name: a\n  status: todo # soon\n- name: b\n  status: complete\n",
            "- name: a\n  status: complete # soon\n- name: b\n  status: complete\n",
        ),
        ("features.yaml", "- name: a\n  passes:\n", "- name: a\n  passes: true\n"),
        (
            "isc.yaml",
            "criteria:\r\n  - id: ISC-1\r\n    claim: a  # why\r\n",
            "criteria:\r\n  - id: ISC-1\r\n    claim: a  # why\r\n    status: pass\r\n",
        ),
        ("ISA.md", "* [DEFERRED-VERIFY]  ISC-1: a [ ]\r\n", "* [x]  ISC-1: a [ ]\r\n"),
        ("ISA.md", "- ISC-4 (anti-criterion): a", "- [x] ISC-4 (anti-criterion): a"),
        (
            "ISA.md",
            "| id | claim | status |\n|-|-|-|\n| ISC-1 | a | PENDING |\n",
            "| id | claim | status |\n|-|-|-|\n| ISC-1 | a | DONE |\n",
        ),
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_setting_a_status_changes_only_that_value(path, before, after, codec):
    contract = read_contract(path, before.encode(codec))
    assert set_status(contract, contract.criteria[0], "pass") == after.encode(codec)


def test_a_status_shared_through_an_anchor_is_not_flipped_for_both():
    contract = read("- {name: a, passes: &open false}\n- {name: b, passes: *open}\n", "features.yaml")
    with pytest.raises(EnforcerError, match="on its own"):
        set_status(contract, contract.criteria[0], "pass")
    assert b"{name: b, passes: true}" in set_status(contract, contract.criteria[1], "pass")
