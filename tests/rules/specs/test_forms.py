"""The forms that real specs take, their status marks, and what is said of lines that cannot be read."""

import pytest

from tests.support.everywhere import audited, begin, errors, reports
from tests.support.repo import PASSING_LOG, rules
from tests.support.specs import (
    ARCHIVE,
    BMAD,
    FEATURES,
    GSD,
    KIRO,
    LOCKOUT,
    MILESTONE,
    STANDING,
    delta,
    standing,
    started,
    ticked,
)

LOCKS, MAILS = "the account locks after 3 misses", "the owner gets a mail within 60 seconds"
TASKS = "## Tasks / Subtasks\n\n- [x] Set up\n- [ ] Build it (AC: 1, 2)\n"
SPEC = "_bmad-output/implementation-artifacts/spec-1-2-lockout.md"
REQUIREMENTS = f"{KIRO}requirements.md"
STEPS = "**Given** a user\n**When** logins fail\n**Then** {claim}\n\n"
SECTION = "# Story 1.2: Lockout\n\n## Acceptance Criteria\n\n"
INCLUDED = {"enforcer.toml": '[contracts]\ninclude = ["docs/needs/*.md"]\n'}
KIRO_PLAN = {f"{KIRO}tasks.md": "- [x] 1. Set up\n- [ ] 2. Build\n"}
EARS = "### Requirement {n}\n\n#### Acceptance Criteria\n\n1. WHEN logins fail THEN {claim}\n\n"

# The path, what comes before the criteria, the form of one, what comes after, and the other files.
FORMS = {
    "scenario": (BMAD, SECTION, "### Scenario {n}: Title\n\n" + STEPS, TASKS, {}),
    "bare number": (BMAD, SECTION, "### AC {n}\n\n" + STEPS, TASKS, {}),
    "no section": (BMAD, "# Story 1.2\n\n", "### AC {n}\n\n{claim}\n\n", TASKS, {}),
    "same level": (BMAD, "# Story\n\n### Acceptance Criteria\n\n", "### Scenario {n}\n\n" + STEPS, TASKS, {}),
    "plain title": (BMAD, SECTION, "#### The way it goes\n\n" + STEPS, TASKS, {}),
    "bold title": (BMAD, SECTION, "**AC{n}: Title**\n\n" + STEPS, TASKS, {}),
    "bare steps": (BMAD, SECTION, STEPS.replace("\n*", "\n\n*"), TASKS, {}),
    "fenced": (BMAD, SECTION, "```gherkin\nScenario: Title\n  Then {claim}\n```\n\n", TASKS, {}),
    "table": (BMAD, SECTION + "| Id | Criterion |\n|---|---|\n", "| AC-{n} | {claim} |\n", "\n" + TASKS, {}),
    "tagged fence": (BMAD, SECTION, "```gherkin\n@smoke\nGiven a user\nThen {claim}\n```\n\n", TASKS, {}),
    "lettered id": (BMAD, SECTION + "### Feature A\n\n", "**AC-A{n}: Title.** {claim}\n\n", TASKS, {}),
    "topic": (BMAD, SECTION + "### AC9\n\nIt starts\n\n### Input validation\n\n", "- {claim}\n", TASKS, {}),
    "second section": (
        BMAD,
        SECTION + "- It starts\n\n## Security Acceptance Criteria\n\n",
        "- {claim}\n",
        TASKS,
        {},
    ),
    "french": (BMAD, "# Story 1.2\n\n## Critères d'acceptation\n\n", "{n}. {claim}\n", "\n" + TASKS, {}),
    "no tasks": (BMAD, SECTION, "{n}. {claim}\n", "", {}),
    "other tasks": (BMAD, SECTION, "{n}. {claim}\n", "\n" + TASKS.replace("Tasks / Subtasks", "Steps"), {}),
    "under way": (
        BMAD,
        "Status: in-progress\n\n" + SECTION,
        "{n}. {claim}\n",
        TASKS.replace("[x]", "[ ]"),
        {},
    ),
    "spec": (
        SPEC,
        "---\nstatus: 'in-progress'\n---\n\n## Tasks & Acceptance\n\n**Execution:**\n- [x] `a.py` -- add\n"
        "- [ ] `b.py` -- add\n\n**Acceptance Criteria:**\n",
        "- Given a user, when logins fail, then {claim}\n",
        "\n## Spec Change Log\n",
        {},
    ),
    "bullets": (REQUIREMENTS, "## Requirements\n\n", "### Requirement {n}\n\n- {claim}\n\n", "", KIRO_PLAN),
    "labelled bullets": (
        REQUIREMENTS,
        "## Lockout\n\n**Acceptance criteria:**\n",
        "* {claim}\n",
        "",
        KIRO_PLAN,
    ),
    "pasted": (REQUIREMENTS, "### Requirement 1\n\n#### Acceptance Criteria\n", "• {claim}\n", "", KIRO_PLAN),
    "edge cases": (
        REQUIREMENTS,
        "### Requirement 1\n\n**Acceptance Criteria:**\n1. It SHALL log\n\n**Edge cases:**\n",
        "- {claim}\n",
        "",
        KIRO_PLAN,
    ),
    "beside numbers": (REQUIREMENTS, EARS.format(n=1, claim="it is logged"), "- {claim}\n", "", KIRO_PLAN),
    "included kiro": ("docs/needs/lockout.md", "# Requirements\n\n", EARS, "", INCLUDED),
    "included spec-kit": (
        "docs/needs/lockout.md",
        "## Requirements\n\n",
        "- **FR-00{n}**: {claim}\n",
        "",
        INCLUDED,
    ),
    "gsd headings": (
        GSD,
        "## Requirements\n\n- [x] **A-01**: It starts\n\n",
        "### L-0{n}: Title\n\n{claim}\n\n",
        "",
        {},
    ),
}


def written(form, *claims):
    path, before, one, after, _ = FORMS[form]
    return {path: before + "".join(one.format(n=n, claim=claim) for n, claim in enumerate(claims, 1)) + after}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_locked_and_may_be_added_to(repo, form):
    begin(repo, written(form, LOCKS, MAILS) | FORMS[form][4])
    for cheat, rule in (((LOCKS,), "criterion-deleted"), ((LOCKS, MAILS.replace("60", "600")), "criterion-")):
        repo.stage(written(form, *cheat))
        (found,) = rules(repo.check(staged=True))
        assert found.startswith(rule)
    repo.stage(written(form, LOCKS, MAILS, "a lock ends after an hour"))
    assert [found.rule for found in repo.check(staged=True).findings if found.rule.startswith("c")] == [
        "criterion-added"
    ]


@pytest.mark.parametrize("form", ["scenario", "no tasks", "spec", "bullets", "included kiro"])
def test_every_entry_point_refuses_a_deletion(repo, form):
    begin(repo, written(form, LOCKS, MAILS) | FORMS[form][4])
    assert errors(repo, written(form, LOCKS)) == ["criterion-deleted"]
    assert repo.enforcer("check", "--fix").returncode == 0
    assert MAILS in repo.read(FORMS[form][0])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (BMAD, f"{SECTION}1. {MAILS}\n\nA lock lasts 30 minutes.\n"),
        (BMAD, f"{SECTION}### Locked for 30 minutes\n\n- {LOCKS}\n"),
        (BMAD, f"{SECTION}### 30 minutes of lock\n\n{LOCKS}\n"),
        (BMAD, f"{SECTION}| Limit | Effect |\n|---|---|\n| 30 minutes | The lock ends |\n"),
        (BMAD, f"{SECTION}**AC1: Lockout**\n\n{LOCKS}\n\nA lock lasts 30 minutes.\n"),
        (REQUIREMENTS, EARS.format(n=1, claim=LOCKS) + "A lock lasts 30 minutes.\n"),
        (REQUIREMENTS, EARS.format(n=1, claim=LOCKS) + "#### AC 1.2\n\nA lock lasts 30 minutes.\n"),
    ],
)
def test_all_that_stands_among_the_criteria_is_locked(repo, path, text):
    begin(repo, {path: text} | KIRO_PLAN)
    repo.stage({path: text.replace("30 minutes", "3 minutes")})
    assert rules(repo.check(staged=True))
    assert repo.enforcer("check", "--fix").returncode == 0 and repo.read(path) == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A lock lasts", "2. A lock lasts"),
        ("A lock lasts", "A lock\nlasts"),
        ("May", "June"),
        ("**: 1", "**: 2"),
        ("a.py", "b.py"),
    ],
)
def test_remarks_among_the_criteria_are_free_and_prose_may_become_one(repo, old, new):
    remarks = "**Last updated**: May\n**Total criteria**: 1\n\nNote: see a.py\n"
    text = f"{SECTION}1. {LOCKS}\n\nA lock lasts an hour.\n\n{remarks}"
    begin(repo, {BMAD: text})
    assert errors(repo, {BMAD: text.replace(old, new)}) == []


def test_a_draft_story_with_no_tasks_is_still_planning(repo):
    text = f"Status: Draft\n\n{SECTION}1. {LOCKS}\n"
    begin(repo, {BMAD: f"{text}2. {MAILS}\n"})
    assert errors(repo, {BMAD: text}) == []


def test_the_first_tick_beside_an_included_spec_locks_it(repo):
    plan = "docs/needs/tasks.md"
    begin(
        repo, written("included kiro", LOCKS, MAILS) | INCLUDED | {plan: "- [ ] 1. Set up\n- [ ] 2. Build\n"}
    )
    repo.stage(written("included kiro", LOCKS))
    assert rules(repo.check(staged=True)) == []
    repo.commit(written("included kiro", LOCKS, MAILS) | {plan: "- [x] 1. Set up\n- [ ] 2. Build\n"})
    repo.commit({plan: "- [ ] 1. Set up\n- [ ] 2. Build\n"})
    assert errors(repo, written("included kiro", LOCKS)) == ["criterion-deleted"]


def test_what_a_person_froze_is_locked(repo):
    frozen = (
        "<frozen-after-approval>\n\n## Intent\n\n**Never:** Store a password\n\n</frozen-after-approval>\n\n"
    )
    text = written("spec", LOCKS)[SPEC].replace("## Tasks", frozen + "## Tasks")
    begin(repo, {SPEC: text})
    assert errors(repo, {SPEC: text + "\n- The review found nothing\n"}) == []
    assert errors(repo, {SPEC: text.replace("a password", "a long password")})


HEADED = {BMAD: f"{SECTION}### AC1: Lockout\n\n{STEPS.format(claim=LOCKS)}{TASKS.replace(', 2', '')}"}
TITLE = "### AC1: Lockout"
MARKS = [
    *(
        (HEADED, TITLE, new, True)
        for new in (
            "### AC1: Lockout ✅",
            "### ✅ AC1: Lockout",
            "### AC1 ✅: Lockout",
            "### AC1: ✔️ Lockout",
            "### AC1: Lockout — ✅ DONE",
            "### AC1: Lockout ✅ (checked on staging)",
            "### AC1: Lockout (complete)",
            "### [x] AC1: Lockout",
            "### AC1: Lockout **✅ Done**",
            "### AC1: Lockout :white_check_mark:",
            "### AC1: Lockout\n\n**Status:** Done",
        )
    ),
    *(
        ({BMAD: HEADED[BMAD].replace(TITLE, "**AC1: Lockout**")}, "Lockout**", f"Lockout** {mark}", True)
        for mark in ("[DONE]", "(✅)", "✅ PASSED (12 tests)")
    ),
    ({GSD: "- [ ] **R1** — It locks after 3 misses\n"}, "[ ] **R1**", "[x] **R1\n\n**", True),
    *((HEADED, TITLE, f"{TITLE} {mark}", False) for mark in ("⏳", "❌", "[IN PROGRESS]")),
    (HEADED, "## Acceptance Criteria", "## ✅ Acceptance Criteria", False),
    (HEADED, "logins fail", "logins fail ✅", False),
    (started("bmad"), "1. An", "1. ✅ An", True),
    (started("bmad"), "3 misses", "3 misses ☑️", True),
    (started("kiro"), "2. WHILE", "2. ✅ WHILE", True),
    (started("kiro"), "### Requirement 1", "### ✅ Requirement 1", False),
    (started("spec-kit"), "**FR-001**:", "**FR-001** ✅:", True),
    (started("spec-kit"), "**FR-001**:", "**FR-001**: 🚧", False),
    (started("openspec"), "Requirement: Lockout", "Requirement: Lockout ✅", True),
    (started("openspec"), "Scenario: Third miss", "✅ Scenario: Third miss", False),
    *(
        (started("gsd"), "[ ] **LOCK-01**:", new, True)
        for new in ("[x] **LOCK-01\n**:", "[x] **LOCK-01\r\n  **:", "[x] **\nLOCK-01**:", "[x]\n**LOCK-01**:")
    ),
]


@pytest.mark.parametrize(("files", "old", "new", "is_a_claim"), MARKS, ids=[each[2] for each in MARKS])
def test_a_mark_is_a_status_and_hides_no_edit(repo, files, old, new, is_a_claim):
    path = next(iter(files))
    assert old in files[path]
    repo.commit(files)
    marked = files[path].replace(old, new)
    repo.stage({path: marked})
    assert rules(repo.check(staged=True)) == ["evidence-missing"] * is_a_claim
    repo.commit()
    repo.stage({path: marked.replace("3 misses", "30 misses").replace("3 times", "30 times")})
    assert any(rule.startswith("criterion-") for rule in rules(repo.check(staged=True)))


@pytest.mark.parametrize(
    "new", [f"{TITLE} (deferred)", "### ~~AC1: Lockout~~", f"{TITLE} ✅ except on Safari"]
)
def test_a_mark_does_not_put_a_criterion_off(repo, new):
    repo.commit(HEADED)
    repo.stage({BMAD: HEADED[BMAD].replace(TITLE, new)})
    assert any(rule.startswith("criterion-") for rule in rules(repo.check(staged=True)))


@pytest.mark.parametrize("new", [f"{TITLE} ✅", f"{TITLE}\n**Status:** Done"])
def test_fix_takes_an_unproven_mark_off_and_a_proven_one_is_quiet(repo, new):
    begin(repo, HEADED | {"log.txt": PASSING_LOG})
    marked = {BMAD: HEADED[BMAD].replace(TITLE, new)}
    repo.write(marked)
    assert repo.enforcer("check", "--fix").returncode == 0
    assert repo.read(BMAD) == HEADED[BMAD]
    assert repo.enforcer("attach", "AC1", "log.txt").returncode == 0
    repo.stage(marked)
    assert rules(repo.check(staged=True)) == []


def test_a_mark_that_is_demanded_stays_locked(repo):
    text = f"{SECTION}1. A failed build shows ❌\n\n{TASKS}"
    repo.commit({BMAD: text})
    repo.stage({BMAD: text.replace(" ❌", "")})
    assert rules(repo.check(staged=True))


@pytest.mark.parametrize(
    ("dialect", "after", "line"),
    [
        ("spec-kit", "within 60 seconds\n", "\nThe lock MUST end after an hour.\n"),
        (
            "kiro",
            "within 60 seconds\n",
            "\n| When | Then |\n|---|---|\n| An hour passes | The lock MUST end |\n",
        ),
        ("openspec", "Requirements\n\n", "#### Requirement: Expiry\nThe lock MUST end after an hour.\n\n"),
        ("gsd", "within 60 seconds\n", "- [ ] The lock MUST end after an hour\n"),
        ("bmad", "(AC: #2)\n", "\n## Later that day\n\n### AC 3\n\nGiven an hour, the lock ends\n"),
        ("bmad", "within 60 seconds\n", "\n**Then** the lock ends after an hour\n"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(repo, dialect, after, line):
    path, files = FEATURES[dialect][0], started(dialect)

    def said(**options):
        return [found.message for found in repo.check(**options).findings if found.rule == "contract-invalid"]

    repo.commit(files)
    assert said() == []
    repo.stage({path: files[path].replace(after, after + line, 1)})
    assert "cannot be read as criteria" in said(staged=True)[0]
    repo.commit()
    assert len(said()) == 1
    repo.stage({path: repo.read(path) + "\n<!-- A remark -->\n"})
    assert said(staged=True) == []
    repo.stage({path: files[path]})
    assert "Changed or removed" in said(staged=True)[0]


def test_a_story_with_no_criteria_says_so_and_a_report_on_one_does_not(repo):
    report = "# Review of 1.2\n\n## Acceptance Criteria Coverage\n\n1. Met\n"
    repo.stage({BMAD: f"# Story 1.2\n\n## Goals\n\n1. {LOCKS}\n", "docs/stories/1.2.findings.md": report})
    assert [(found.rule, found.path) for found in repo.check(staged=True).findings] == [
        ("contract-invalid", BMAD)
    ]


def scenario(name):
    return f"{LOCKOUT}\n#### Scenario: {name}\n- **WHEN** {name.lower()} comes\n- **THEN** it opens\n"


def archiving(name):
    home = f"openspec/changes/{name}/"
    files = {"specs/auth/spec.md": delta("MODIFIED", scenario(name)), "tasks.md": "- [x] 1.1 Build\n"}
    opened = {home + path: text for path, text in files.items()}
    moved = {ARCHIVE.replace("lockout", name) + path: text for path, text in files.items()}
    return opened, dict.fromkeys(opened) | moved | {STANDING: standing(scenario(name))}


@pytest.mark.parametrize("in_one_commit", [False, True])
def test_a_scenario_that_the_next_archive_wipes_is_named(repo, in_one_commit):
    (first, archive_first), (second, archive_second) = archiving("Midnight"), archiving("Admin")
    begin(repo, {STANDING: standing(LOCKOUT)} | first | second)
    (repo.write if in_one_commit else repo.commit)(archive_first)
    for report in reports(repo, archive_second):
        losses = [found.message for found in report.findings if "loses" in found.message]
        assert len(losses) == 1 and 'loses the scenario "Midnight"' in losses[0], losses


def test_a_wiped_scenario_is_told_from_one_whose_title_starts_alike(repo):
    begin(repo, {STANDING: standing(scenario("Admin: unlock"))})
    repo.stage({f"{ARCHIVE}specs/auth/spec.md": delta("MODIFIED", scenario("Admin: list"))})
    repo.stage({STANDING: standing(scenario("Admin: list"))})
    assert any('loses the scenario "Admin: unlock"' in found.message for found in repo.check().findings)


def test_two_archives_that_keep_both_scenarios_are_quiet(repo):
    (first, archive_first), (second, archive_second) = archiving("Midnight"), archiving("Admin")
    begin(repo, {STANDING: standing(LOCKOUT)} | first | second)
    repo.commit(archive_first)
    both = {STANDING: standing(scenario("Midnight") + scenario("Admin").removeprefix(LOCKOUT))}
    for report in reports(repo, archive_second | both):
        assert not any("loses" in found.message for found in report.findings) and not rules(report)


def test_a_scenario_is_locked_once_it_is_committed(repo):
    begin(repo, {STANDING: standing(LOCKOUT)})
    assert errors(repo, {STANDING: standing(scenario("Midnight"))}) == []
    assert rules(repo.check(), "note") == ["criterion-added"]
    assert errors(repo, {STANDING: standing(LOCKOUT)})


@pytest.mark.parametrize(("done", "expected"), [((), []), (("**LOCK-01",), ["contract-deleted"])])
@pytest.mark.parametrize("name", ["SSO-01", "LOCK-01"])
def test_a_milestone_that_is_copied_and_then_replaced(repo, done, expected, name):
    text = ticked(MILESTONE, *done)
    begin(repo, started("gsd") | {GSD: text})
    repo.commit({".planning/milestones/v1.0-REQUIREMENTS.md": text})
    following = f"## v1.1 Requirements\n\n- [ ] **{name}**: Users sign in with a passkey\n"
    assert errors(repo, {GSD: following, ".planning/ROADMAP.md": "# Roadmap\n"}) == expected
    assert all(
        "1 open criterion" in found.message for found in audited(repo).findings if found.severity == "error"
    )


@pytest.mark.parametrize("following", [None, "## v1.1 Requirements\n\n- [ ] **SSO-01**: Passkeys work\n"])
@pytest.mark.parametrize(
    "copy",
    ["milestones/v1.0-REQUIREMENTS.md", "milestones/REQUIREMENTS-v1.0.md", "archive/v1/REQUIREMENTS.md"],
)
def test_archiving_a_milestone_with_no_tick_is_not_planning(repo, following, copy):
    begin(repo, {GSD: MILESTONE})
    repo.commit({f".planning/{copy}": MILESTONE})
    assert errors(repo, {GSD: following}) == ["contract-deleted"]


def test_a_mark_on_a_standing_requirement_may_come_and_go(repo):
    begin(repo, {STANDING: standing(LOCKOUT)})
    assert errors(repo, {STANDING: standing(LOCKOUT.replace("Lockout", "Lockout ✅"))}) == []
    repo.stage({STANDING: standing(LOCKOUT)})
    assert repo.check(staged=True).findings == ()


def test_a_tick_in_the_plan_of_an_included_spec_is_quiet(repo):
    plan = "docs/needs/tasks.md"
    repo.commit(
        {"docs/needs/auth.md": standing(LOCKOUT), plan: "- [ ] 1. Set up\n- [ ] 2. Build\n"} | INCLUDED
    )
    repo.stage({plan: "- [x] 1. Set up\n- [ ] 2. Build\n"})
    report = repo.check(staged=True)
    assert report.findings == () and report.contracts[0].contract.feature.ticked == 1


def test_a_tick_on_a_scenario_claims_its_bullets_and_its_title_is_locked(repo):
    text = f"{SECTION}### Scenario 1: Third miss\n\n- Given a user\n- Then {LOCKS}\n\n{TASKS}"
    repo.commit({BMAD: text})
    repo.stage({BMAD: text.replace("Third miss", "Third miss ✅")})
    assert rules(repo.check(staged=True)) == ["evidence-missing"] * 2
    assert repo.enforcer("check", "--fix").returncode == 0 and repo.read(BMAD) == text
    repo.stage({BMAD: text.replace("Third miss", "Tenth miss")})
    assert rules(repo.check(staged=True)) == ["criterion-edited"]


@pytest.mark.parametrize("mark", ["✅", "[x]", "[ ]"])
def test_a_mark_on_a_groups_title_is_no_edit(repo, mark):
    text = f"{SECTION}### Lockout\n\n1. Then {LOCKS}\n\n{TASKS}"
    repo.commit({BMAD: text})
    repo.stage({BMAD: text.replace("### Lockout", f"### {mark} Lockout")})
    assert rules(repo.check(staged=True)) == []


def test_a_failing_check_takes_the_mark_off(repo):
    repo.commit({BMAD: HEADED[BMAD].replace(TITLE, f"{TITLE} ✅").replace("\n", "\r\n")})
    assert repo.enforcer("verify", "AC1", "--", "grep", "lock", "missing.txt").returncode == 1
    assert repo.read(BMAD) == HEADED[BMAD].replace("\n", "\r\n")
