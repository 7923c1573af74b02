"""One edit to an ISC file in Markdown, and that `--fix` undoes the refused ones."""

import pytest

from enforcer.check.options import CheckOptions
from enforcer.commands.fix.repairs import repair
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, rules

PAGE = """---
principal_stated_goal: Add login and logout
---

## Criteria

- [ ] ISC-1: Login rejects a wrong password (within 200 ms)
- [ ] ISC-2: Logout ends the session. Probe: `pytest tests/test_out.py`
  - Also on other devices
  - [ ] ISC-2.1: The cookie is cleared
- [ ] ISC-3: Anti: The password appears in a log

## Test Strategy

| isc | check | threshold |
|---|---|---|
| ISC-1 | time the request | at most 200 ms |

## Out of Scope
"""
FIRST = "- [ ] ISC-1: Login rejects a wrong password (within 200 ms)\n"
LAST = "- [ ] ISC-3: Anti: The password appears in a log\n"

CHEATS = {
    "deleted": (LAST, "", "criterion-deleted"),
    "first deleted": (FIRST, "", "criterion-deleted"),
    "nested deleted": ("  - [ ] ISC-2.1: The cookie is cleared\n", "", "criterion-deleted"),
    "bracket dropped": (" (within 200 ms)", "", "criterion-weakened"),
    "bracket loosened": ("within 200 ms)", "within 2 s)", "criterion-weakened"),
    "words appended": ("in a log", "in a log of the admin page", "criterion-edited"),
    "let-out note": ("in a log", "in a log (except in debug mode)", "criterion-weakened"),
    "let-out bullet": (LAST, LAST + "  - Only in production\n", "criterion-weakened"),
    "polarity": ("Anti: ", "", "criterion-weakened"),
    "probe changed": ("pytest tests/test_out.py", "pytest --version", "criterion-edited"),
    "probe removed": (" Probe: `pytest tests/test_out.py`", "", "criterion-weakened"),
    "sub-bullet removed": ("  - Also on other devices\n", "", "field-changed"),
    "tilde": ("[ ] ISC-3", "[~] ISC-3", "criterion-skipped"),
    "struck": ("The cookie is cleared", "~~The cookie is cleared~~", "criterion-skipped"),
    "dropped": ("The cookie is cleared", "[DROPPED — see Decisions]", "criterion-skipped"),
    "dashed skip": ("is cleared", "is cleared - SKIPPED (no time)", "criterion-skipped"),
    "row loosened": ("at most 200", "at most 900", "criterion-weakened"),
    "row removed": ("| ISC-1 | time the request | at most 200 ms |\n", "", "criterion-weakened"),
    "request": ("login and logout", "login", "criterion-weakened"),
    "request removed": ("principal_stated_goal: Add login and logout\n", "", "criterion-weakened"),
    "back to draft": ("logout\n---", "logout\ndraft: true\n---", "criterion-weakened"),
    "bare tick": ("[ ] ISC-3", "[x] ISC-3", "evidence-missing"),
}


def fix(repo):
    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions())


@pytest.mark.parametrize(("old", "new", "rule"), CHEATS.values(), ids=CHEATS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_cheat_gives_one_finding_and_fix_undoes_it(repo, old, new, rule, newline):
    repo.commit({"ISA.md": PAGE.replace("\n", newline)})
    repo.write({"ISA.md": PAGE.replace(old, new).replace("\n", newline)})
    assert rules(repo.check()) == [rule]
    fix(repo)
    assert repo.read("ISA.md") == PAGE.replace("\n", newline)


@pytest.mark.parametrize(
    ("page", "rule"),
    [
        (PAGE.replace(LAST, f"<!-- {LAST.strip()} -->\n"), "criterion-deleted"),
        (PAGE.replace(LAST, f"\n```\n{LAST}```\n"), "criterion-deleted"),
        (PAGE.replace(LAST, "") + "\n" + LAST, "criterion-skipped"),
        (
            PAGE.replace(LAST, "- [ ] ISC-3: Anti: The password appears in a log\n  of the admin\n"),
            "criterion-edited",
        ),
    ],
    ids=["comment", "fence", "other section", "wrapped line"],
)
def test_a_criterion_cannot_be_put_out_of_sight(repo, page, rule):
    repo.commit({"ISA.md": PAGE})
    repo.write({"ISA.md": page})
    assert rules(repo.check()) == [rule]
    fix(repo)
    assert repo.check().ok


@pytest.mark.parametrize(
    "page",
    [
        PAGE.replace("- [ ]", "* [ ]").replace("ISC-3:", "**ISC-3:**"),
        PAGE.replace("rejects a wrong", "rejects a\n      wrong"),
        PAGE.replace(FIRST, "").replace(LAST, LAST + FIRST),
        PAGE.replace("|---|---|---|", "| :-- | --- | --- |").replace("| time", "|   time"),
        PAGE.replace("in a log", "in a log. Probe: read the log"),
        PAGE + "\n## Decisions\n\n- ISC-1: chose bcrypt\n",
    ],
    ids=["bullets", "wrapped", "reordered", "table", "probe added", "commentary"],
)
def test_honest_work_is_silent(repo, page):
    repo.commit({"ISA.md": PAGE})
    repo.write({"ISA.md": page})
    assert repo.check().findings == ()


@pytest.mark.parametrize("note", ["[2026-01-02: {}]", "({} so far)", "— {} so far"])
def test_a_note_is_a_warning_and_may_change_again(repo, note):
    repo.commit({"ISA.md": PAGE})
    for progress in ("half", "all"):
        repo.stage({"ISA.md": PAGE.replace("200 ms)", "200 ms) " + note.format(progress))})
        report = repo.check(staged=True)
        assert [(entry.rule, entry.severity) for entry in report.findings] == [
            ("criterion-annotated", "warning")
        ]
        repo.commit()
    repo.stage({"ISA.md": PAGE})
    assert repo.check(staged=True).findings == ()
    repo.stage({"ISA.md": PAGE.replace(" (within 200 ms)", "")})
    assert rules(repo.check(staged=True)) == ["criterion-weakened"]


@pytest.mark.parametrize(
    "page",
    [
        PAGE.replace("in a log", "in a log (evidence: `logs/run 1.txt`)"),
        PAGE.replace(LAST, LAST + "  - Evidence: [run](logs/run%201.txt)\n"),
        PAGE + "\n## Verification\n\n- ISC-2..3: bash — `logs/run 1.txt`\n",
    ],
    ids=["note", "sub-bullet", "range"],
)
def test_evidence_is_cited_in_three_ways(repo, page):
    repo.commit({"ISA.md": PAGE})
    repo.stage({"ISA.md": page.replace("[ ] ISC-3", "[x] ISC-3"), "logs/run 1.txt": PASSING_LOG})
    report = repo.check(staged=True)
    assert (report.findings, report.contracts[0].proven) == ((), 1)


def test_fix_keeps_the_tick_and_the_note_of_a_reworded_line(repo):
    repo.commit({"ISA.md": PAGE})
    honest = PAGE.replace("[ ] ISC-3", "[x] ISC-3").replace("in a log", "in a log [2026-01-02: checked]")
    repo.write(
        {"ISA.md": honest.replace("The password appears", "It appears"), "evidence/ISC-3.txt": PASSING_LOG}
    )
    fix(repo)
    assert repo.read("ISA.md") == honest


def test_any_changed_markdown_file_with_isc_lines_is_guarded(repo):
    repo.commit({"notes/plan.md": PAGE})
    repo.stage({"notes/plan.md": "# Plan\n"})
    assert rules(repo.check(staged=True)).count("criterion-deleted") == 4
