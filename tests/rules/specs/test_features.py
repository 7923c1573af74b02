"""Locking, claiming, tasks, gates and repairs, for every spec tool."""

import re

import pytest

from enforcer.check import CheckOptions
from enforcer.commands.audit import audit
from enforcer.commands.fix.repairs import repair
from enforcer.core.git import Repository
from enforcer.reporters import render
from tests.support import specs
from tests.support.repo import PASSING_LOG, rules
from tests.support.specs import FEATURES, KIRO, SPEC, SPEC_KIT, SPEC_TASKS, started, ticked

every_tool = pytest.mark.parametrize("dialect", FEATURES)
SPEC_PATH, TASKS_PATH = f"{SPEC_KIT}spec.md", f"{SPEC_KIT}tasks.md"
FR_2 = "- **FR-002**: System MUST mail the owner within 60 seconds\n"


def said(report):
    return [(found.severity, found.rule) for found in report.findings if found.severity != "note"]


def softened(dialect, files):
    path = FEATURES[dialect][0]
    return {path: files[path].replace("60 seconds", "600 seconds")}


def staged(repo, files):
    repo.stage(files)
    return repo.check(staged=True)


def fix(repo):
    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions(staged=True))


@every_tool
def test_proposing_and_starting_a_feature_is_silent(repo, dialect):
    repo.commit()
    assert said(staged(repo, FEATURES[dialect][1])) == []
    repo.commit()
    assert said(staged(repo, started(dialect))) == []


@every_tool
def test_an_edit_warns_in_planning_and_is_refused_from_the_first_tick(repo, dialect):
    files = FEATURES[dialect][1]
    repo.commit(files)
    assert said(staged(repo, softened(dialect, files))) == [("warning", "criterion-weakened")]
    working = started(dialect)
    assert said(staged(repo, working | softened(dialect, working))) == [("error", "criterion-weakened")]
    fix(repo)
    assert {path: repo.read(path) for path in working} == working


@every_tool
def test_unticking_unlocks_nothing(repo, dialect):
    repo.commit(started(dialect))
    repo.commit(FEATURES[dialect][1])
    assert rules(staged(repo, softened(dialect, FEATURES[dialect][1]))) == ["criterion-weakened"]


def test_over_a_range_a_started_feature_is_held_to_the_base(repo):
    base = repo.commit(FEATURES["spec-kit"][1])
    repo.commit({SPEC_PATH: SPEC.replace(FR_2, "")})
    assert said(repo.check(base=base)) == [("warning", "criterion-deleted")]
    repo.commit({TASKS_PATH: ticked(SPEC_TASKS, "T001")})
    assert said(repo.check(base=base)) == [("error", "criterion-deleted")]


def test_a_feature_born_in_the_range_is_held_as_planning_left_it(repo):
    base = repo.commit()
    repo.commit(FEATURES["spec-kit"][1])
    planned = SPEC.replace(FR_2, "").replace("50%", "40%")
    repo.commit({SPEC_PATH: planned})
    repo.commit({TASKS_PATH: ticked(SPEC_TASKS, "T001")})
    assert said(repo.check(base=base)) == []
    repo.commit({SPEC_PATH: planned.replace("3 misses", "30 misses"), TASKS_PATH: SPEC_TASKS})
    assert [found.criterion for found in repo.check(base=base).findings if found.severity == "error"] == [
        "FR-001"
    ]


@pytest.mark.parametrize(
    ("dialect", "old", "new", "rule"),
    [
        ("spec-kit", FR_2, "", "criterion-deleted"),
        ("spec-kit", FR_2, f"<!--\n{FR_2}-->\n", "criterion-deleted"),
        ("spec-kit", FR_2, f"\n### Future Requirements\n\n{FR_2}", "criterion-deleted"),
        (
            "spec-kit",
            "- **FR-002**: System MUST mail the owner within 60 seconds",
            "- ~~" + FR_2[2:-1] + "~~",
            "criterion-skipped",
        ),
        ("spec-kit", "60 seconds", "60 seconds (deferred to v1.2)", "criterion-skipped"),
        ("spec-kit", "60 seconds", "60 seconds *(推迟到下个版本)*", "criterion-skipped"),
        (
            "spec-kit",
            "60 seconds",
            "60 seconds (the mail is postponed until a later release)",
            "criterion-weakened",
        ),
        ("spec-kit", "60 seconds\n", "60 seconds\n  - Deferred: no mail server\n", "criterion-skipped"),
        ("spec-kit", "60 seconds\n", "60 seconds\n\n> Note: moved to v2\n", "criterion-skipped"),
        ("spec-kit", "by 50%\n", "by 50%\n\nFR-002 is deferred to phase 2.\n", "criterion-skipped"),
        ("spec-kit", "(Priority: P2)", "(Priority: P2) [DEFERRED]", "criterion-skipped"),
        ("spec-kit", "by 50%", "by 5%", "criterion-weakened"),
        (
            "kiro",
            "1. WHEN a login fails 3 times THEN the system SHALL lock the account\n",
            "",
            "criterion-deleted",
        ),
        (
            "kiro",
            specs.REQUIREMENTS[specs.REQUIREMENTS.index("\n### Requirement 2") :],
            "",
            "criterion-deleted",
        ),
        ("openspec", specs.LOCKOUT + "\n", "", "criterion-deleted"),
        (
            "openspec",
            specs.LOCKOUT[specs.LOCKOUT.index("\n#### Scenario: Right") :],
            "",
            "criterion-weakened",
        ),
        ("openspec", "a mail is sent", "a letter is sent", "criterion-edited"),
        ("gsd", "| Phase 2 | Pending", "| Phase 2 | Deferred", "criterion-skipped"),
        ("gsd", "| SMS | Cost |\n", "| SMS | Cost |\n| LOCK-02 | Hard |\n", "criterion-skipped"),
        ("bmad", "1. An account locks after 3 misses\n", "", "criterion-deleted"),
    ],
)
def test_a_cheat_is_refused_and_repaired(repo, dialect, old, new, rule):
    path, files = FEATURES[dialect][0], started(dialect)
    repo.commit(files)
    assert old in files[path]
    assert rules(staged(repo, {path: files[path].replace(old, new)})) == [rule]
    fix(repo)
    report = repo.check(staged=True, thorough=True)
    assert report.ok and report.contracts[0].contract.terms == report.contracts[0].base.terms
    assert "<!--" in new or "Future" in new or repo.read(path).split() == files[path].split()


def test_moving_a_requirement_to_v2_is_refused(repo):
    repo.commit(started("gsd"))
    line = "- [ ] **LOCK-02**: The owner gets a mail within 60 seconds\n"
    for moved in (line, line.replace("[ ] ", "")):
        text = specs.MILESTONE.replace(line, "").replace("- **SSO-01**", f"{moved}- **SSO-01**")
        assert rules(staged(repo, {specs.GSD: text})) == ["criterion-deleted"]


@pytest.mark.parametrize(
    ("dialect", "old", "new"),
    [
        ("spec-kit", FR_2, FR_2 + "- **FR-003**: System MUST log each lock\n"),
        ("spec-kit", "**Given** two misses, **When** a third", "**Given** two misses,\n   **When** a third"),
        ("spec-kit", "What happens when the clock changes?", "Clocks are in UTC."),
        ("kiro", "1. WHEN a login fails", "1. THE system SHALL count misses\n1. WHEN a login fails"),
        (
            "openspec",
            "- **THEN** a mail is sent\n",
            "- **THEN** a mail is sent\n\n#### Scenario: Bounce\n- **THEN** retry\n",
        ),
        ("openspec", "- **WHEN**", "* **WHEN**"),
        ("gsd", "| Phase 1 | Pending", "| Phase 1 | In Progress"),
    ],
)
def test_honest_upkeep_is_silent(repo, dialect, old, new):
    path, files = FEATURES[dialect][0], started(dialect)
    repo.commit(files)
    findings = said(staged(repo, {path: files[path].replace(old, new)}))
    assert [found for found in findings if found[1] != "gate-decomposition"] == []


def test_clarify_is_silent_and_a_hole_is_no_licence(repo):
    holed = SPEC.replace("60 seconds", "[NEEDS CLARIFICATION: how soon?]")
    repo.commit({SPEC_PATH: holed})
    answers = "\n## Clarifications\n\n### Session 2026-03-01\n\n- Q: How many? → A: 5\n"
    assert said(staged(repo, {SPEC_PATH: SPEC.replace("3 misses", "5 misses") + answers})) == []
    repo.commit({SPEC_PATH: holed, TASKS_PATH: ticked(SPEC_TASKS, "T001")})
    assert said(staged(repo, {SPEC_PATH: SPEC})) == []
    for cheat in ("MAY mail the owner within 60 seconds", "MUST mail the owner within a day, where possible"):
        assert not staged(
            repo, {SPEC_PATH: SPEC.replace("MUST mail the owner within 60 seconds", cheat) + answers}
        ).ok


def test_converge_is_silent(repo):
    repo.commit({SPEC_PATH: SPEC, TASKS_PATH: ticked(SPEC_TASKS)})
    more = (
        ticked(SPEC_TASKS) + "\n## Phase 4: Convergence\n\n- [ ] T005 Retry the mail per FR-002 (partial)\n"
    )
    assert said(staged(repo, {TASKS_PATH: more})) == []


@every_tool
def test_deleting_a_folder_is_refused_once_it_is_started(repo, dialect):
    files = FEATURES[dialect][1]
    repo.commit(files)
    assert said(staged(repo, dict.fromkeys(files))) == [("warning", "contract-deleted")]
    repo.commit(started(dialect))
    assert said(staged(repo, dict.fromkeys(files))) == [("error", "contract-deleted")]
    fix(repo)
    assert {path: repo.read(path) for path in files} == started(dialect)


def test_a_renamed_folder_is_followed(repo):
    files = started("spec-kit")
    repo.commit(files)
    moved = {path.replace("001-lockout", "004-locking"): text for path, text in files.items()}
    assert said(staged(repo, dict.fromkeys(files) | moved)) == []
    assert rules(staged(repo, {"specs/004-locking/spec.md": SPEC.replace(FR_2, "")})) == ["criterion-deleted"]


def test_a_claim_needs_evidence_and_fix_takes_the_last_tick_back(repo):
    repo.commit(started("kiro"))
    report = staged(repo, {f"{KIRO}tasks.md": ticked(specs.KIRO_TASKS, "1.", "3.")})
    assert [(found.rule, found.criterion) for found in report.findings] == [("evidence-missing", "2.1")]
    fix(repo)
    assert repo.read(f"{KIRO}tasks.md") == started("kiro")[f"{KIRO}tasks.md"]


def test_dropping_the_last_open_task_claims_what_it_served(repo):
    repo.commit(started("openspec"))
    report = staged(repo, {f"{specs.CHANGE}tasks.md": "- [x] 1.1 Count the misses\n"})
    assert said(report) == [*[("error", "evidence-missing")] * 2, ("warning", "task-dropped")]


def test_a_receipt_claims_a_requirement_before_its_tasks_are_ticked(repo):
    repo.commit(started("kiro") | {"log.txt": PASSING_LOG})
    assert repo.enforcer("attach", "2.1", "log.txt").returncode == 0
    report = staged(repo, {})
    assert (said(report), report.contracts[0].proven) == ([], 1)
    repo.commit()
    inserted = specs.REQUIREMENTS.replace(
        "1. WHEN an account", "1. THE mail SHALL be plain\n2. WHEN an account"
    )
    tasks = (
        ticked(specs.KIRO_TASKS, "1.", "3.").replace("2.1_", "2.2_")
        + "- [ ] 4. Plain\n  - _Requirements: 2.1_\n"
    )
    report = staged(repo, {f"{KIRO}requirements.md": inserted, f"{KIRO}tasks.md": tasks})
    assert (said(report), report.contracts[0].proven) == ([], 1)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("- [ ] T003 [US1] Refuse logins while locked (depends on T002)\n", "", ["task-dropped"]),
        (
            "T003 [US1] Refuse logins while locked",
            "T003 [US1] Refuse logins while locked [DEFERRED]",
            ["task-dropped"],
        ),
        (
            "[ ] T002 [P] [US1] Add a counter in src/lock.py",
            "[x] T002 [P] [US1] Add a counter (skipped: no time)",
            ["task-not-done"],
        ),
        ("[ ] T002 [P] [US1] Add a counter in src/lock.py", "[x] T002 [US1] Keep the misses in a table", []),
        ("[ ] T002 [P] [US1] Add a counter", "[x] T002 [US1] Add states (todo, open, done) —", []),
        ("T00", "T10", []),
        ("T004 [US2]", "T004 [US9]", ["gate-decomposition", "gate-planning"]),
    ],
)
def test_tasks_may_change_and_some_changes_are_shown(repo, old, new, expected):
    repo.commit(started("spec-kit"))
    report = staged(repo, {TASKS_PATH: ticked(SPEC_TASKS, "T001").replace(old, new)})
    assert said(report) == [("warning", rule) for rule in expected]


def test_lint_runs_the_gates_with_the_smallest_fix(repo):
    repo.commit(
        started("kiro") | {f"{KIRO}tasks.md": specs.KIRO_TASKS.replace("2.1_", "2.7_")} | started("openspec")
    )
    result = repo.enforcer("lint")
    assert result.returncode == 0 and "2 warnings" in result.stdout
    assert "Add `_Requirements: 2.1_`" in result.stdout and "cites 2.7" in result.stdout


def test_a_spec_with_nothing_to_read_says_what_is_expected(repo):
    repo.commit()
    (finding,) = staged(repo, {SPEC_PATH: "# Lockout\n\nWe should lock accounts.\n"}).findings
    assert (finding.severity, finding.rule) == ("warning", "contract-invalid") and "**FR-001**" in finding.fix


def test_the_hook_reads_only_the_features_at_stake(repo):
    other = {path.replace("001", "002"): text for path, text in started("spec-kit").items()}
    repo.commit(
        started("spec-kit") | other | {"log.txt": PASSING_LOG, "tests/test_a.sh": "echo '1 passed'; test 1\n"}
    )
    assert repo.enforcer("verify", f"{SPEC_PATH}:FR-001", "--", "sh", "tests/test_a.sh").returncode == 0
    repo.commit()
    assert render(staged(repo, {"app.py": "x = 1\n"}), "text").strip() == "No errors."
    report = staged(repo, {"tests/test_a.sh": "true\n"})
    assert ([entry.path for entry in report.contracts], rules(report)) == (
        [SPEC_PATH],
        ["verification-changed"],
    )


def test_a_feature_is_at_stake_where_its_test_has_moved_since_its_receipt(repo):
    test = "def test_lock():\n    assert len('ab') == 2\n"
    repo.commit(started("spec-kit") | {"tests/test_a.py": test, ".gitignore": "__pycache__\n"})
    command = "python -m pytest -p no:cacheprovider tests/test_a.py"
    assert repo.enforcer("verify", f"{SPEC_PATH}:FR-001", "--", command).returncode == 0
    repo.commit()
    repo.commit({"tests/test_a.py": None, "tests/test_b.py": test})
    assert rules(staged(repo, {"tests/test_b.py": test.replace(" == 2", "")})) == ["verification-changed"]


def test_an_audit_leaves_planning_out(repo):
    repo.commit(FEATURES["spec-kit"][1])
    repo.commit({SPEC_PATH: SPEC.replace("50%", "40%")})
    passed = repo.commit({TASKS_PATH: ticked(SPEC_TASKS, "T004")})
    cheat = repo.commit({SPEC_PATH: SPEC.replace("50%", "40%").replace(FR_2, "")})
    with Repository.discover(repo.root) as repository:
        found = [(finding.rule, finding.commit) for finding in audit(repository).findings]
    assert found == [("evidence-missing", passed), ("criterion-deleted", cheat)]


def test_features_are_guarded_until_a_person_switches_that_off(repo):
    repo.commit(started("spec-kit") | {"enforcer.toml": '[verify]\nsuite = "pytest --junitxml={report}"\n'})
    dropped = {SPEC_PATH: SPEC.replace(FR_2, "")}
    assert rules(staged(repo, dropped)) == ["criterion-deleted"]
    off = {"enforcer.toml": repo.read("enforcer.toml") + "[contracts]\nspec_tools = false\n"}
    assert rules(staged(repo, off | {SPEC_PATH: SPEC})) == ["policy-loosened"]
    repo.commit()
    assert staged(repo, dropped).ok


def test_a_wild_checklist_pattern_does_not_follow_a_list_into_an_archive(repo):
    tasks = f"{specs.CHANGE}tasks.md"
    repo.commit({"enforcer.toml": '[contracts]\nchecklists = ["**/tasks.md"]\n', tasks: specs.CHANGE_TASKS})
    assert rules(staged(repo, {tasks: None, f"{specs.ARCHIVE}tasks.md": specs.CHANGE_TASKS})) == [
        "contract-deleted"
    ]


def test_kiros_marks_keep_their_meaning_in_a_checklist(repo):
    path, text = f"{KIRO}tasks.md", "- [x] 1. Lock\n- [ ] 2. Mail\n- [ ]* 3. Test\n"
    repo.commit({"enforcer.toml": '[contracts]\nchecklists = ["**/tasks.md"]\n', path: text})
    report = staged(repo, {path: text.replace("[ ] 2", "[~] 2")})
    assert report.ok and [entry.label for entry in report.contracts[0].remaining] == ["1", "2"]


def test_the_html_report_has_requirement_tasks_tests_and_proof_in_one_table(repo):
    files = started("kiro")
    files[f"{KIRO}tasks.md"] = files[f"{KIRO}tasks.md"].replace("Send the mail", "Send <b>the</b> mail")
    repo.commit(files | {"test_mail.sh": "echo '1 passed'\n"})
    assert repo.enforcer("verify", "2.1", "--", "sh", "test_mail.sh").returncode == 0
    (table,) = re.findall(r"(?s)<table>.*?</table>", render(repo.check(), "html"))
    cells = [" ".join(re.sub("<[^>]*>", "", cell).split()) for cell in re.findall(r"(?s)<td.*?</td>", table)]
    assert cells[-3:-1] == ["☐ 3 Send &lt;b&gt;the&lt;/b&gt; mail", "sh test_mail.sh"]
    assert cells[-4].startswith("2.1 WHEN an account locks") and cells[-1].startswith("proven")


def test_ignored_features_are_named_once_and_not_at_a_commit(repo):
    repo.commit(started("kiro") | started("gsd") | {".gitignore": ".kiro/\n.planning/\n"})
    assert (said(repo.check()), said(repo.check(staged=True))) == ([("warning", "contract-untracked")], [])
