"""One small feature in each spec tool's own form."""

SPEC_KIT, KIRO = "specs/001-lockout/", ".kiro/specs/lockout/"
CHANGE, ARCHIVE = "openspec/changes/lockout/", "openspec/changes/archive/2026-03-01-lockout/"
DELTA, STANDING = f"{CHANGE}specs/auth/spec.md", "openspec/specs/auth/spec.md"
GSD, BMAD = ".planning/REQUIREMENTS.md", "docs/stories/1.2.lockout.md"

SPEC = """\
# Feature Specification: Lockout

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Lockout (Priority: P1)

**Independent Test**: Miss three times.

**Acceptance Scenarios**:

1. **Given** two misses, **When** a third follows, **Then** the account is locked
2. **Given** a locked account, **When** the password is right, **Then** it stays locked

### User Story 2 - Unlocking (Priority: P2)

**Acceptance Scenarios**:

1. **Given** a locked account, **When** 15 minutes pass, **Then** it opens

### Edge Cases

- What happens when the clock changes?

## Requirements *(mandatory)*

- **FR-001**: System MUST lock the account after 3 misses
- **FR-002**: System MUST mail the owner within 60 seconds

## Success Criteria *(mandatory)*

- **SC-001**: Takeovers fall by 50%
"""
SPEC_TASKS = """\
# Tasks: Lockout

- [P] tasks = different files

## Phase 1: Setup

- [ ] T001 Create project structure

## Phase 2: User Story 1 - Lockout (Priority: P1)

- [ ] T002 [P] [US1] Add a counter in src/lock.py
- [ ] T003 [US1] Refuse logins while locked (depends on T002)

## Phase 3: User Story 2 - Unlocking (Priority: P2)

- [ ] T004 [US2] Expire the lock
"""
REQUIREMENTS = """\
# Requirements Document

## Introduction

1. Accounts get attacked.

## Requirements

### Requirement 1

**User Story:** As an owner, I want a lockout, so that guessing fails.

#### Acceptance Criteria

1. WHEN a login fails 3 times THEN the system SHALL lock the account
2. WHILE an account is locked THE system SHALL refuse every password

### Requirement 2: Mail

#### Acceptance Criteria

1. WHEN an account locks THEN the system SHALL mail its owner within 60 seconds
"""
KIRO_TASKS = """\
# Implementation Plan

- [ ] 1. Set up the project
- [ ] 2. Lockout
  - [ ] 2.1 Count the misses
    - Keep them in the store
    - _Requirements: 1.1, 1.2_
  - [ ]* 2.2 Write property tests
    - **Validates: Requirements 1.1**
- [ ] 3. Send the mail
  - _Requirements: 2.1_
"""
LOCKOUT = """\
### Requirement: Lockout
The system SHALL lock an account after 3 misses.

#### Scenario: Third miss
- **WHEN** a third login fails
- **THEN** the account is locked

#### Scenario: Right password
- **WHEN** a locked account gets the right password
- **THEN** it stays locked
"""
MAIL = """\
### Requirement: Warning mail
The system SHALL mail the owner within 60 seconds.

#### Scenario: Locked
- **WHEN** an account locks
- **THEN** a mail is sent
"""
CHANGE_TASKS = "## 1. Lockout\n\n- [ ] 1.1 Count the misses\n- [ ] 1.2 Send the mail\n"
MILESTONE = """\
# Requirements: Accounts

## v1 Requirements

### Lockout

- [ ] **LOCK-01**: An account locks after 3 misses
- [ ] **LOCK-02**: The owner gets a mail within 60 seconds

## v2 Requirements

- **SSO-01**: Users sign in with a passkey

## Out of Scope

| Feature | Reason |
|---|---|
| SMS | Cost |

## Traceability

| Requirement | Phase | Status |
|---|---|---|
| LOCK-01 | Phase 1 | Pending |
| LOCK-02 | Phase 2 | Pending |
"""
ROADMAP = """\
# Roadmap

- [ ] **Phase 1: Lockout**
- [ ] **Phase 2: Mail**

### Phase 1: Lockout
**Goal**: Guessing fails
**Requirements**: [LOCK-01]

### Phase 2: Mail
**Requirements**: LOCK-02
"""
PLAN_PATH = ".planning/phases/01-lockout/01-01-PLAN.md"
PLAN = """\
---
phase: 01-lockout
requirements: [LOCK-01]
---

<task type="auto">
  <verify><automated>test -f lock.py &amp;&amp; grep -c LIMIT lock.py</automated></verify>
</task>
<task type="auto"><verify><automated>MISSING — no test yet</automated></verify></task>
"""
STORY = """\
# Story 1.2: Lockout

Status: ready-for-dev

## Acceptance Criteria

1. An account locks after 3 misses
2. The owner gets a mail within 60 seconds

## Tasks / Subtasks

- [ ] Set up the store
- [ ] Count the misses (AC: 1)
  - [ ] Add a column
- [ ] Send the mail (AC: #2)
"""


def standing(*blocks):
    return "# auth Specification\n\n## Purpose\nSigning in.\n\n## Requirements\n" + "\n".join(blocks)


def delta(operation, *blocks):
    return f"## {operation} Requirements\n\n" + "\n".join(blocks)


def ticked(text, *starts):
    """With the tasks that start with these words ticked; all of them by default."""
    for start in starts or ("",):
        text = text.replace(f"[ ] {start}", f"[x] {start}")
    return text


# By dialect: the file of requirements, its files, and the file and task whose tick starts the work.
FEATURES = {
    "spec-kit": (
        f"{SPEC_KIT}spec.md",
        {f"{SPEC_KIT}spec.md": SPEC, f"{SPEC_KIT}tasks.md": SPEC_TASKS},
        (f"{SPEC_KIT}tasks.md", "T001"),
    ),
    "kiro": (
        f"{KIRO}requirements.md",
        {f"{KIRO}requirements.md": REQUIREMENTS, f"{KIRO}tasks.md": KIRO_TASKS},
        (f"{KIRO}tasks.md", "1."),
    ),
    "openspec": (
        DELTA,
        {DELTA: delta("ADDED", LOCKOUT, MAIL), f"{CHANGE}tasks.md": CHANGE_TASKS},
        (f"{CHANGE}tasks.md", "1.1"),
    ),
    "gsd": (
        GSD,
        {GSD: MILESTONE, ".planning/ROADMAP.md": ROADMAP, PLAN_PATH: PLAN},
        (".planning/ROADMAP.md", "**Phase 1"),
    ),
    "bmad": (BMAD, {BMAD: STORY}, (BMAD, "Set up")),
}


def started(dialect):
    _, files, (plan, task) = FEATURES[dialect]
    return files | {plan: ticked(files[plan], task)}
