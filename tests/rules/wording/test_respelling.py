"""What a tool or a person writes another way, with nothing lost."""

import json

import pytest

from tests.support.everywhere import amend_as_a_person, begin, errors
from tests.support.repo import PASSING_LOG, rules

TASKS = ".taskmaster/tasks/tasks.json"


def isa(count, *rows, fenced=False):
    lines = "".join(f"- [ ] ISC-{n}: Page {n} loads\n" for n in range(1, count + 1))
    table = "| isc | check |\n|---|---|\n" + "".join(f"| {ids} | {check} |\n" for ids, check in rows)
    listing = "```yaml\n" + "".join(f"- isc: {ids}\n  check: {check}\n" for ids, check in rows) + "```\n"
    return {"ISA.md": f"## Criteria\n\n{lines}\n## Test Strategy\n\n{listing if fenced else table}"}


@pytest.mark.parametrize(
    ("spelling", "fenced"),
    [
        *(
            (each, False)
            for each in ("ISC-1..ISC-{}", "ISC-1–{}", "ISC-1 - ISC-{}", "`ISC-1` through `ISC-{}`")
        ),
        ("ISC-1..{}", True),
    ],
)
def test_a_row_may_grow_with_the_list_and_never_shrink(repo, spelling, fenced):
    begin(repo, isa(2, (spelling.format(2), "Open it"), fenced=fenced))
    assert errors(repo, isa(3, (spelling.format(3), "Open it"), fenced=fenced)) == []
    assert errors(repo, isa(3, (spelling.format(2), "Open it"), fenced=fenced))


@pytest.mark.parametrize(
    ("rows", "is_refused"),
    [
        ([("ISC-1, ISC-2, ISC-4", "Open it"), ("ISC-3", "Time it")], False),
        ([("ISC-1", "Open it"), ("ISC-2/4", "Open it"), ("ISC-3", "Time it")], False),
        ([("ISC-1, ISC-2, ISC-4", "Glance at it"), ("ISC-3", "Time it")], True),
        ([("ISC-1, ISC-4", "Open it"), ("ISC-3", "Time it")], True),
        ([("ISC-1..ISC-4", "Open it"), ("ISC-3", "Time it")], True),
        ([("ISC-1..ISC-2 (if possible)", "Open it"), ("ISC-3", "Time it")], True),
    ],
)
def test_each_criterion_keeps_its_own_check(repo, rows, is_refused):
    repo.commit(isa(3, ("ISC-1..ISC-2", "Open it"), ("ISC-3", "Time it")))
    repo.stage(isa(4, *rows))
    assert bool(rules(repo.check(staged=True))) == is_refused


def test_a_new_row_cannot_displace_a_criterions_command(repo):
    hard, easy = ("ISC-1", "`grep -q hard page.txt`"), ("ISC-1..2", "`grep -q easy page.txt`")

    def page(count, *rows):
        text = isa(count, *((ids, f"{check} | exit 0") for ids, check in rows))["ISA.md"]
        return {"ISA.md": text.replace("check |\n", "tool | threshold |\n|---")}

    begin(repo, page(1, hard))
    assert errors(repo, page(2, hard, easy)) == []
    assert errors(repo, page(2, easy, hard)) == ["criterion-edited"]
    amend_as_a_person(repo)
    assert rules(repo.check()) == []


def test_a_range_goes_by_numbers_and_may_stand_in_any_column(repo):
    def page(order, last):
        lines = "".join(f"- [ ] ISC-{n}: Page {n} loads\n" for n in order)
        table = f"| check | covers |\n|---|---|\n| Open it | ISC-1..ISC-{last} |\n"
        return {"ISA.md": f"## Criteria\n\n{lines}\n## Test Strategy\n\n{table}"}

    begin(repo, page((1, 9), 9))
    assert errors(repo, page((10, 1, 9), 10)) == []
    assert errors(repo, page((1, 10, 9), 9))


@pytest.mark.parametrize(
    "children",
    [
        ("- [ ] ISC-1.1", "- [ ] ISC-1.2"),
        ("  - [ ] ISC-3", "  - [ ] ISC-4"),
        ("- [ ] ISC-1a.1", "- [ ] ISC-1a.2"),
    ],
)
@pytest.mark.parametrize(("total", "is_wrong"), [(2, False), (3, False), (4, False), (5, True)])
def test_progress_may_count_leaves_parents_or_both(repo, children, total, is_wrong):
    lines = [
        "- [ ] ISC-1: Pages load",
        *(f"{child}: Page {child[-1]} loads" for child in children),
        "- [ ] ISC-2: Mail",
    ]
    repo.stage({"ISA.md": f"---\nprogress: 0/{total}\n---\n\n## Criteria\n\n" + "\n".join(lines) + "\n"})
    assert ("progress-mismatch" in [found.rule for found in repo.check(staged=True).findings]) == is_wrong


def tasks(first, second, *dependencies, tag="master", status="pending"):
    subtasks = [
        {"id": first, "title": "Count the misses", "status": status},
        {"id": second, "title": "Send the mail", "status": "pending", "dependencies": list(dependencies)},
    ]
    return {
        TASKS: {tag: {"tasks": [{"id": 1, "title": "Lockout", "status": "pending", "subtasks": subtasks}]}}
    }


@pytest.mark.parametrize(("dependency", "tag"), [(1, "master"), ("1.1", "master"), (1, "mail")])
def test_task_master_may_repair_its_subtask_ids(repo, dependency, tag):
    begin(repo, tasks("1.1", "1.2", "1.1", tag=tag))
    assert errors(repo, tasks(1, 2, dependency, tag=tag)) == []
    assert errors(repo, tasks(1, 2, tag=tag)) == ["criterion-weakened"]


def test_a_repaired_subtask_keeps_its_receipt(repo):
    begin(repo, tasks("1.1", "1.2", "1.1") | {"log.txt": PASSING_LOG})
    assert repo.enforcer("attach", "1.1", "log.txt").returncode == 0
    repo.commit()
    repo.stage(tasks(1, 2, 1, status="done"))
    assert repo.check(staged=True).findings == ()
    assert rules(repo.check()) == []


def nested(levels, opening="[", closing="]"):
    return json.loads(opening * levels + '"x"' + closing * levels)


@pytest.mark.parametrize("field", ["steps", "notes", "priority", "more"])
@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")])
def test_an_entry_may_be_nested_100_deep_and_no_more(repo, field, brackets):
    for levels, expected in ((100, []), (101, ["contract-unreadable"])):
        entry = {"id": "a", "description": "It works", "passes": False, field: nested(levels, *brackets)}
        repo.write({"feature_list.json": {"features": [entry]}})
        assert rules(repo.check()) == expected


def listed(levels, line):
    return "".join(f"{'  ' * depth}- {line if depth == levels - 1 else 'Group'}\n" for depth in range(levels))


DEEP = {
    "ISA.md": lambda levels: "## Criteria\n\n" + listed(levels, "[ ] ISC-1: It works"),
    "ISC.md": lambda levels: f"## Criteria\n\n{'>' * (levels - 1)} - [ ] ISC-1: It works\n",
    "specs/001-a/spec.md": lambda levels: "## Requirements\n\n" + listed(levels, "**FR-001**: It MUST work"),
    "feature_list.json": lambda levels: (
        '{"a":' * (levels - 2) + '[{"description": "It works", "passes": false}]' + "}" * (levels - 2)
    ),
    "feature_list.yaml": lambda levels: (
        f"part: &part {json.dumps(nested(50))}\nfeatures:\n- description: It works\n  passes: false\n"
        f"  priority: {'[' * (levels - 52)}*part{']' * (levels - 52)}\n"
    ),
}


@pytest.mark.parametrize("path", DEEP)
def test_no_format_passes_over_what_is_too_deep(repo, path):
    repo.write({path: DEEP[path](100)})
    assert [len(entry.contract.criteria) for entry in repo.check().contracts] == [1]
    repo.write({path: DEEP[path](103 if path == "feature_list.json" else 101)})
    (finding,) = repo.check().findings
    assert finding.rule == "contract-unreadable" and "more than 100 deep" in finding.message
