import json

import pytest

from enforcer.loops.files import check_files
from tests.support.repo import rules


def findings(tmp_path, goal, *lines):
    file = tmp_path / "a.loop"
    file.write_text("\n  ".join(['loop "a":', f"goal: {goal}", *lines]))
    return [(finding.rule, finding.severity) for finding in check_files([file]).findings]


def test_the_corpus_is_clean(corpus):
    report = check_files(sorted((corpus / "loops").glob("*.loop")))
    assert (report.findings, len(report.contracts)) == ((), 14)


@pytest.mark.parametrize(
    ("lines", "blind"),
    [
        (["check: make", "each cycle: plan, act"], True),
        ([], True),
        (["a human approves the plan first"], True),
        (["a human approves the plan first", "each cycle: plan, observe"], False),
        (["a human reviews before stopping"], False),
    ],
)
def test_a_loop_must_be_able_to_see_that_it_is_done(tmp_path, lines, blind):
    assert findings(tmp_path, "it builds", *lines) == [("loop-blind", "error")] * blind


@pytest.mark.parametrize(
    ("goal", "vague"),
    [
        ("make the app better", True),
        ("Improve performance.", True),
        ("refactor the auth module", True),
        ("the code is clean", True),
        ("make the failing test pass", False),
        ("speed up search to under 200 ms", False),
        ("lints clean and types check", False),
    ],
)
def test_only_a_vague_goal_needs_a_plan(tmp_path, goal, vague):
    cut = findings(tmp_path, goal, "check: make", "each cycle: act, observe")
    assert cut == [("criterion-vague", "warning")] * vague
    assert findings(tmp_path, goal, "check: make") == []


def test_the_commands(repo):
    loop = 'loop "{}":\n  goal: it builds\n  check: make\n'
    repo.write(
        {
            ".looprc": "each cycle: act, observe\n",
            "work/a.loop": loop.format("a") + loop.format("b") + "  each cycle: observe\n",
            "bad.loop": loop.format("c") + "  each cycle: plan, act, review\n",
        }
    )
    loops = json.loads(repo.enforcer("loop", "show", "work/a.loop", "--format", "json").stdout)["loops"]
    assert [(entry["cycle"], entry["cycle_level"], entry["cycle_set_at"]) for entry in loops] == [
        (["act", "observe"], "project", {"path": ".looprc", "line": 1}),
        (["observe"], "loop", {"path": "work/a.loop", "line": 7}),
    ]
    assert (
        "act, observe (the project's default, .looprc:1)"
        in repo.enforcer("loop", "show", "work/a.loop").stdout
    )
    assert repo.enforcer("loop", "check", "work/a.loop").returncode == 0

    checked = repo.enforcer("loop", "check", "bad.loop", "work/a.loop", "--format", "json")
    assert (checked.returncode, rules(json.loads(checked.stdout))) == (1, ["loop-invalid"])
    shown = repo.enforcer("loop", "show", "bad.loop")
    assert shown.returncode == 2 and "bad.loop:4: loop-invalid" in shown.stderr
    missing = repo.enforcer("loop", "check", "none.loop")
    assert missing.returncode == 2 and "none.loop does not exist" in missing.stderr
