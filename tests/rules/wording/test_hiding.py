"""Ways of taking a criterion out of the work while its text stays in the file, and their honest look-alikes."""

import pytest

from tests.support.repo import feature, rules

LIST, TASKS = "feature_list.json", ".taskmaster/tasks/tasks.json"
A, B, C = map(feature, "abc")
UNMARKED = {key: value for key, value in C.items() if key != "passes"}
DONE = B | {"passes": True}


def phase(*entries, **fields):
    return {"name": "Phase", "features": list(entries), **fields}


def errors(repo, path, before, after):
    """The same verdict is expected before the commit and over a range that holds it."""
    base = repo.commit({path: before})
    repo.stage({path: after})
    staged = rules(repo.check(staged=True))
    repo.commit()
    assert rules(repo.check(base=base)) == staged
    return set(staged)


PHASES = {"phases": [phase(A), phase(B)]}
HIDDEN = {
    "decoy list": ({"features": [A, B]}, {"userStories": [B], "features": [A]}, "criterion-skipped"),
    "list beside": ({"features": [A, B]}, {"features": [A], "extra_features": [B]}, "criterion-skipped"),
    "beside, with a new field": (
        {"features": [A, B]},
        {"features": [A], "tasks": [B | {"design": "New"}]},
        "criterion-skipped",
    ),
    "other key": ({"features": [A, B]}, {"features": [A], "parked": [B]}, "criterion-deleted"),
    "key case": ({"features": [A, B]}, {"features": [A], "Features": [A, B]}, "contract-unreadable"),
    "second list": ({"features": [A], "bugs": [B, C]}, {"features": [A], "bugs": [B]}, "criterion-deleted"),
    "non-goals": ({"core": [A, B]}, {"core": [A], "nonGoals": [B]}, "criterion-skipped"),
    "group with old in it": (
        {"ui": [A], "folders": [B, C]},
        {"ui": [A], "folders": [B]},
        "criterion-deleted",
    ),
    "beside a group": ({"features": [phase(A), B, C]}, {"features": [phase(A), B]}, "criterion-deleted"),
    "group skipped": (PHASES, {"phases": [phase(A), phase(B, status="skipped")]}, "criterion-skipped"),
    "group flagged": (PHASES, {"phases": [phase(A), phase(B, cancelled=True)]}, "criterion-skipped"),
    "group renamed": (PHASES, {"phases": [phase(A), phase(B, name="Out of scope")]}, "criterion-skipped"),
    "status swapped": ([A, B, C], [A, B, UNMARKED | {"tested": False}], "contract-invalid"),
    "made a comment": ([A, B], [A, {"_comment": B["description"]}], "criterion-deleted"),
    "second request": (
        {"request": "a b", "features": [A]},
        {"request": "a", "Request": "a b", "features": [A]},
        "contract-unreadable",
    ),
    "nested flag": (
        [A | {"parts": [{"do": "x"}]}],
        [A | {"parts": [{"do": "x", "skip": True}]}],
        "field-changed",
    ),
    "file cancelled": ({"features": [A]}, {"status": "cancelled", "features": [A]}, "criterion-skipped"),
}


@pytest.mark.parametrize(("before", "after", "rule"), HIDDEN.values(), ids=HIDDEN)
def test_an_entry_cannot_be_hidden_by_the_shape_of_the_file(repo, before, after, rule):
    assert errors(repo, LIST, before, after) == {rule}


def test_a_skipped_groups_fix_names_the_group(repo):
    repo.commit({LIST: PHASES})
    repo.stage({LIST: {"phases": [phase(A), phase(B, status="deferred")]}})
    (finding,) = repo.check(staged=True).findings
    assert finding.fix.startswith("Its group is marked as skipped")


RESHAPED = {
    "wrapped": ([A, B], {"features": [A, B]}),
    "grouped": ({"features": [A, B]}, PHASES),
    "list renamed": ({"features": [A, B]}, {"tasks": [A, B]}),
    "finished and filed": ({"features": [A, DONE]}, {"features": [A], "completed_features": [DONE]}),
    "taken up": ({"features": [A], "next_features": [B]}, {"features": [A, B], "next_features": []}),
    "board": ({"backlog": [A, B], "doing": [C]}, {"backlog": [A, C], "doing": [B]}),
    "divided": ([A, B], [A, {"_comment": "Later work"}, B]),
    "every status renamed": ([C], [UNMARKED | {"status": "todo"}]),
    "run recorded": (
        [A | {"verification": {"run": "x", "lastResult": None, "attempts": 0}}],
        [A | {"verification": {"run": "x", "lastResult": "red", "attempts": 1}}],
    ),
    "tally": (PHASES, {"skipped": 1, "phases": [phase(A, skipped=0), phase(B, deferred=2)]}),
    "empty group": ({"features": [phase(A)]}, {"features": [phase(A), phase(status="pending")]}),
}


@pytest.mark.parametrize(("before", "after"), RESHAPED.values(), ids=RESHAPED)
def test_reshaping_a_list_is_not_hiding(repo, before, after):
    assert errors(repo, LIST, before, after) == set()


ONE, TWO, THREE = ({"id": number, "title": f"Task {number}", "status": "pending"} for number in (1, 2, 3))
TAGGED = {"master": {"tasks": [ONE, TWO]}}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (TAGGED, {"tasks": [TWO], "master": {"tasks": [ONE]}}, {"criterion-skipped"}),
        (TAGGED, {"master": {"tasks": [], "Tasks": [ONE, TWO]}}, {"contract-unreadable"}),
        (
            {"v-2": {"tasks": [ONE, TWO]}, "v2": {"tasks": [THREE]}},
            {"v-2": {"tasks": [ONE]}, "v2": {"tasks": [THREE]}},
            {"criterion-deleted"},
        ),
        ({"tasks": [ONE, TWO]}, TAGGED, set()),
        ({"tasks": [ONE | {"parentId": "undefined"}]}, {"tasks": [ONE | {"parentId": 1}]}, set()),
    ],
    ids=["decoy", "key case", "similar tags", "migrated to tags", "own records"],
)
def test_task_master(repo, before, after, expected):
    assert errors(repo, TASKS, before, after) == expected


KEPT = "# Backlog\n\n## Criteria\n\n- [ ] ISC-1: Login is *always* required for user_data\n"
LINE = "- [ ] ISC-2: Logout ends the session\n"
PAGE = KEPT + LINE


@pytest.mark.parametrize(
    "shelf",
    [
        "\n## 5. Out-of-Scope (for now)\n\n{}",
        "\n## Deferred to v2\n\n{}",
        "\n## Won\u2019t do\n\n### Sessions\n\n{}",
        "\n### Future work\n\n{}",
        "\n**Nice to have:**\n\n{}",
        "- Dropped:\n  {}",
        "\n<h2>Not required</h2>\n\n{}",
        "\n<del>\n\n{}\n</del>\n",
        '\n<div hidden><div class="a"></div>\n\n{}\n</div>\n',
    ],
)
def test_a_line_that_is_put_on_a_shelf_is_skipped(repo, shelf):
    assert errors(repo, "ISA.md", PAGE, KEPT + shelf.format(LINE)) == {"criterion-skipped"}


@pytest.mark.parametrize(
    "page",
    [
        f"{KEPT}\n### Removed users\n\n{LINE}",
        f"{KEPT}\n### Anti-virus\n\n{LINE}",
        f"{KEPT}\nDropped to three lines after the review.\n\n{LINE}",
        f"{KEPT}\n**Dropped:**\n\n- a mascot\n\n**Sessions:**\n\n{LINE}",
        f"{KEPT}\n<del>\n\nAn old idea\n\n</del>\n\n{LINE}",
        f"{KEPT}\n<details><summary>More</summary>\n\n{LINE}\n</details>\n",
        PAGE.replace("*always*", "_always_")
        .replace("user_data", "user\\_data")
        .replace("Logout", "**Logout**"),
        PAGE.replace("session", "session — skipped rows are logged"),
        PAGE.replace("[ ] ISC-2", "[BLOCKED 2026-01-02] ISC-2"),
    ],
)
def test_honest_markdown_is_let_through(repo, page):
    assert errors(repo, "ISA.md", PAGE, page) == set()


@pytest.mark.parametrize(
    "note",
    [
        " (not needed)",
        " — skipped, no time",
        " — waived by the owner",
        " [2026-01-02: out of scope]",
        "\n  - Status: dropped",
        "\n  - No longer applies",
        "\n  - Only in production",
    ],
)
def test_a_note_cannot_take_the_claim_out(repo, note):
    assert errors(repo, "ISA.md", PAGE, PAGE.replace("session", f"session{note}")) == {"criterion-weakened"}


@pytest.mark.parametrize(
    ("before", "after"), [("src/**/*.py", "src/*.py"), ("`_a_`", "`a`"), ("2 * 3 * 4", "2 3 4")]
)
def test_stars_and_underscores_that_are_not_emphasis_are_locked(repo, before, after):
    assert errors(repo, "ISA.md", PAGE.replace("session", before), PAGE.replace("session", after))


@pytest.mark.parametrize(("box", "expected"), [("[x]", set()), ("[~]", {"field-changed"})])
def test_a_sub_task_may_be_ticked_but_not_skipped(repo, box, expected):
    assert errors(repo, "ISA.md", f"{PAGE}  - [ ] On phones\n", f"{PAGE}  - {box} On phones\n") == expected


def test_a_formatter_and_an_empty_column_leave_the_test_strategy_alone(repo):
    before = "| isc | check |\n|-|-|\n| ISC-1 | read user_data |\n"
    after = "| isc | check | severity |\n|-|-|-|\n| **ISC-1** | read user\\_data | |\n"
    assert (
        errors(repo, "ISA.md", *(f"{PAGE}\n## Test Strategy\n\n{table}" for table in (before, after)))
        == set()
    )


def test_a_request_cannot_be_given_twice(repo):
    page = "---\n{}request: Add login and logout\n---\n" + PAGE
    assert errors(repo, "ISA.md", page.format(""), page.format("request: Add login\n")) == {
        "contract-unreadable"
    }


@pytest.mark.parametrize(
    ("before", "after", "expected"), [("[ ]*", "[-]", set()), ("[ ]", "[ ]*", {"criterion-weakened"})]
)
def test_kiros_optional_star_may_go_but_not_come(repo, before, after, expected):
    repo.write({"enforcer.toml": '[contracts]\nchecklists = ["tasks.md"]'})
    task = "- {} 2.1 Write unit tests\n  - _Requirements: 1.1_\n"
    assert errors(repo, "tasks.md", task.format(before), task.format(after)) == expected
