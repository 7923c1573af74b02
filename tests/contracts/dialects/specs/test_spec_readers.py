import pytest

from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.names import spec_tool
from enforcer.core.config import Config
from tests.support import specs
from tests.support.specs import FEATURES, KIRO, SPEC_KIT, ticked


class Folder(dict):
    def read(self, path):
        content = self.get(path)
        return content.encode() if isinstance(content, str) else content

    def under(self, prefix=""):
        return sorted(path for path in self if path.startswith(prefix))


def read(path, files):
    folder = Folder(files)
    return ContractReader(Config()).read(path, folder.read(path), files=folder)


def labels(contract, state=None):
    return [entry.label for entry in contract.criteria if state in (None, entry.state)]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        ("spec-kit", ["US1/AC1", "US1/AC2", "US2/AC1", "FR-001", "FR-002"]),
        ("kiro", ["1.1", "1.2", "2.1"]),
        ("openspec", ["Lockout", "Warning mail"]),
        ("gsd", ["LOCK-01", "LOCK-02"]),
        ("bmad", ["AC1", "AC2"]),
    ],
)
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("  - ", "\t- ").replace("] ", "]\xa0").encode(),
        lambda text: text.replace("\n- ", "\n* ").replace(" after ", "\n   after ").encode(),
    ],
)
def test_the_requirements_are_the_criteria_however_the_files_are_saved(dialect, expected, saved):
    path, files = FEATURES[dialect][0], specs.started(dialect)
    clean, contract = read(path, files), read(path, {name: saved(text) for name, text in files.items()})
    assert (contract.dialect, labels(contract), contract.feature.started) == (dialect, expected, True)
    assert contract.terms == clean.terms
    assert not contract.feature.unserved and not contract.feature.strays


@pytest.mark.parametrize(
    ("path", "tool"),
    [
        ("apps/web/specs/20260301-120000-login/spec.md", "spec-kit"),
        ("specs/003-email-templates/spec.md", "spec-kit"),
        ("specs/001-a/checklists/requirements.md", None),
        ("specs/archive/001-a/spec.md", None),
        ("tests/fixtures/specs/001-a/spec.md", None),
        (".kiro/specs/crash/bugfix.md", "kiro"),
        ("openspec/specs/cli-archive/spec.md", "openspec"),
        ("openspec/changes/add-backup/specs/tools/backup/spec.md", "openspec"),
        ("openspec/changes/archive/2026-03-01-a/specs/auth/spec.md", None),
        (".planning/workstreams/api/REQUIREMENTS.md", "gsd"),
        (".planning/milestones/v1.0-REQUIREMENTS.md", None),
        ("_bmad-output/implementation-artifacts/1-2-lockout.md", "bmad"),
        *(
            (f"docs/stories/{name}.md", "bmad")
            for name in ("STORY-012", "E1-S2-x", "epic-1.story-2", "1a-2-x")
        ),
        ("docs/stories/epic-1-retro.md", None),
    ],
)
def test_a_path_names_its_tool(path, tool):
    assert spec_tool(path) == tool


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            f"{SPEC_KIT}spec.md",
            "### ユーザーストーリー 1 - ロック (優先度: P1)\n\n1. **前提** 2回失敗、**操作** 失敗、**結果** ロック\n\n"
            "## 要件\n\n- **FR-001**：システムはロックする\n",
            ["US1/AC1", "FR-001"],
        ),
        (
            f"{SPEC_KIT}spec.md",
            "## R\n**FR-1: Lock** after 3 misses\n**REQ-2**: Mail\n\n### NFR-3 Speed\nUnder 2 s\n\n"
            "## More\n| FR-4 | Unlock |\n| FR-1 | US1 |\n\n- **A-1**: Users have mail\n\n"
            "<!--\n- **FR-5**: Hidden\n-->\n```\n- **FR-6**: Sample\n```\n## Out of Scope\n- **FR-7**: SMS\n",
            ["FR-1", "REQ-2", "NFR-3", "FR-4"],
        ),
        (
            f"{KIRO}requirements.md",
            "## 需求\n### 需求 1\n#### 验收标准\n1. 当失败三次时，系统应锁定\n1. 系统应发送邮件\n",
            ["1.1", "1.2"],
        ),
        (
            f"{KIRO}requirements.md",
            "### REQ-3\n**Acceptance Criteria:**\n- THE system SHALL lock\n- A mail is sent\n\n"
            "### Phase 1\n**Goals:**\n1. Ship\n\n## User Story: Unlock\n- WHEN time passes THEN it opens\n",
            ["3.1", "3.2", "#3"],
        ),
        (f"{KIRO}requirements.md", "## 简介\n- API MUST 稳定\n### 需求 1\n1. 系统应锁定\n", ["#1", "1.1"]),
        (
            f"{SPEC_KIT}spec.md",
            "### User Story 2\n**Test**:\n1. Send it\n\n**Scenarios**:\n1. Given a, then b\n2. It is logged\n",
            ["US2/AC1", "US2/AC2"],
        ),
        (specs.BMAD, "## Acceptance Criteria\n1. **1.2.4:** It locks\n## Tasks\n", ["AC1.2.4"]),
        (specs.STANDING, specs.standing(specs.LOCKOUT.replace("####", "###")), ["Lockout"]),
        (
            specs.DELTA,
            specs.delta("REMOVED", specs.MAIL) + specs.delta("MODIFIED", specs.LOCKOUT),
            ["Lockout"],
        ),
        (specs.GSD, "## v2.0 Requirements\n- [ ] **A-01**: Now\n## v3\n- [ ] **A-02**: Later\n", ["A-01"]),
        (specs.GSD, "## v1\n- `A-01..06` were closed\n- [ ] **A-01**: Now\n", ["A-01"]),
        (specs.GSD, "## 需求\n- [ ] **A-01**: 现在\n## 以后\n- **A-02**: 以后\n", ["A-01"]),
    ],
)
def test_files_that_drift_from_the_template_are_read_by_their_structure(path, text, expected):
    assert labels(read(path, {path: text})) == expected


def test_a_bugfix_locks_the_defect_and_proves_the_rest():
    text = (
        "### Current Behavior\n\n1.1 WHEN it is empty THEN the system crashes\n\n### Expected Behavior\n\n"
        "2.1 WHEN it is empty THEN the system SHALL say so\n\n### Unchanged\n\n"
        "3.1 WHEN it is full THEN the system SHALL CONTINUE TO list it\n"
    )
    contract = read(f"{KIRO}bugfix.md", {f"{KIRO}bugfix.md": text})
    assert [(entry.label, entry.terms.negative) for entry in contract.criteria] == [
        ("2.1", False),
        ("3.1", True),
    ]
    assert [clause.name for clause in contract.clauses] == ["defect 1.1"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            f"{SPEC_KIT}spec.md",
            "### User Story 1 - [Title] (Priority: P1)\n1. **Given** [initial state], **When** [action], **Then** "
            "[expected outcome]\n## R\n- **FR-001**: System MUST [specific capability]\n"
            "- **FR-006**: System MUST keep data for [NEEDS CLARIFICATION: how long?]\n",
        ),
        (f"{SPEC_KIT}spec.md", ""),
        (
            specs.DELTA,
            "## ADDED Requirements\n### Requirement: <!-- name -->\n#### Scenario: <!-- name -->\n",
        ),
        (
            f"{KIRO}requirements.md",
            "### Requirement 1\n1. WHEN [some event] THEN [the system] SHALL [response]\n",
        ),
        (specs.GSD, "## v1\n- [ ] **AUTH-01**: User can sign up\n- [ ] **[CAT]-01**: [Description]\n"),
        ("specs/parser/spec.md", "# The grammar\n\n1. Given a token, we read on.\n"),
    ],
)
def test_a_template_or_another_kind_of_spec_is_no_contract(path, text):
    assert read(path, {path: text}) is None


@pytest.mark.parametrize(
    ("dialect", "edit", "claimed"),
    [
        ("spec-kit", lambda text: ticked(text, "T002"), []),
        ("spec-kit", lambda text: ticked(text, "T002", "T003"), ["US1/AC1", "US1/AC2"]),
        ("spec-kit", ticked, ["US1/AC1", "US1/AC2", "US2/AC1", "FR-001", "FR-002"]),
        (
            "spec-kit",
            lambda text: (
                ticked(text) + "\n## Phase 4: Convergence\n\n- [ ] T005 Retry per FR-002 (partial)\n"
            ),
            ["US1/AC1", "US1/AC2", "US2/AC1", "FR-001"],
        ),
        ("kiro", lambda text: ticked(text, "2.1"), ["1.1", "1.2"]),
        ("kiro", lambda text: text.replace("[ ] 2.1", "[~] 2.1").replace("[ ] 3", "[-] 3"), []),
        ("kiro", lambda text: ticked(text, "3.").replace("2.1_", "1.2-1.2, 2_"), ["2.1"]),
        ("openspec", lambda text: ticked(text, "1.1"), []),
        (
            "openspec",
            lambda text: ticked(text, "1.1").replace("Send the mail", "~~Send~~"),
            ["Lockout", "Warning mail"],
        ),
        ("gsd", ticked, []),
        ("bmad", lambda text: ticked(text, "Count", "Send"), ["AC2"]),
    ],
)
def test_a_requirement_is_claimed_when_the_tasks_that_serve_it_are_ticked(dialect, edit, claimed):
    path, files, (plan, _) = FEATURES[dialect]
    assert labels(read(path, files | {plan: edit(files[plan])}), "pass") == claimed


def test_a_gsd_plan_gives_its_commands_to_the_requirements_that_it_cites():
    path, files, _ = FEATURES["gsd"]
    assert [entry.planned_check for entry in read(path, files).criteria] == [
        "test -f lock.py && grep -c LIMIT lock.py",
        None,
    ]


def test_a_gsd_summary_starts_only_its_own_milestone():
    path, files, _ = FEATURES["gsd"]
    files = files | {specs.PLAN_PATH.replace("PLAN", "SUMMARY"): "Done."}
    assert read(path, files).feature.started
    assert not read(path, files | {path: specs.MILESTONE.replace("Phase 1", "Phase 7")}).feature.started


@pytest.mark.parametrize(
    "remark", ["(deferred loading)", "(SMS is out of scope)", "— removed rows stay", "(v2 API)"]
)
def test_a_remark_about_something_else_does_not_skip_a_requirement(remark):
    path = f"{SPEC_KIT}spec.md"
    assert labels(read(path, {path: specs.SPEC.replace("60 seconds", f"60 seconds {remark}")}), "skip") == []
