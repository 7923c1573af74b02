"""OpenSpec's deltas and archive, and GSD's milestones."""

import pytest

from enforcer.commands.audit import audit
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, rules
from tests.support.specs import (
    ARCHIVE,
    CHANGE,
    CHANGE_TASKS,
    DELTA,
    GSD,
    LOCKOUT,
    MAIL,
    MILESTONE,
    STANDING,
    delta,
    standing,
    started,
    ticked,
)

SOFTER = LOCKOUT.replace("SHALL", "MAY")
RENAME = "- FROM: `### Requirement: Lockout`\n- TO: `### Requirement: Locking`\n"


def said(repo, files):
    repo.stage(files)
    return sorted(
        (found.severity, found.rule) for found in repo.check(staged=True).findings if found.severity != "note"
    )


def archived(files):
    return dict.fromkeys(files) | {path.replace(CHANGE, ARCHIVE): text for path, text in files.items()}


@pytest.mark.parametrize(
    ("written", "result", "rule"),
    [
        (delta("MODIFIED", SOFTER), standing(SOFTER, MAIL), "criterion-superseded"),
        (
            delta("REMOVED", "### Requirement: Lockout\n**Reason**: x\n"),
            standing(MAIL),
            "criterion-superseded",
        ),
        (
            delta("RENAMED", RENAME),
            standing(LOCKOUT.replace("Lockout", "Locking"), MAIL),
            "criterion-superseded",
        ),
        (
            delta("RENAMED", RENAME) + delta("MODIFIED", SOFTER.replace("Lockout", "Locking")),
            standing(SOFTER.replace("Lockout", "Locking"), MAIL),
            "criterion-superseded",
        ),
        (None, standing(SOFTER, MAIL), "criterion-weakened"),
        (None, standing(MAIL), "criterion-deleted"),
        (delta("MODIFIED", LOCKOUT), standing(SOFTER, MAIL), "criterion-weakened"),
        (delta("MODIFIED", SOFTER), standing(MAIL), "criterion-deleted"),
        (delta("RENAMED", RENAME), standing(SOFTER.replace("Lockout", "Locking"), MAIL), "criterion-deleted"),
    ],
)
def test_a_standing_requirement_changes_only_as_a_delta_says(repo, written, result, rule):
    repo.commit({STANDING: standing(LOCKOUT, MAIL)} | ({DELTA: written} if written else {}))
    severity = "warning" if rule == "criterion-superseded" else "error"
    assert said(repo, {STANDING: result}) == [(severity, rule)]
    repo.commit()
    with Repository.discover(repo.root) as repository:
        assert [found.rule for found in audit(repository).findings] == [rule]


def test_a_superseded_requirement_is_shown_with_its_diff(repo):
    repo.commit({STANDING: standing(LOCKOUT), DELTA: delta("MODIFIED", SOFTER)})
    repo.stage({STANDING: standing(SOFTER)})
    (finding,) = repo.check(staged=True).findings
    assert "SHALL" in finding.before and "MAY" in finding.after and "lockout" in finding.message


def test_a_removal_is_shown_once_when_it_is_proposed(repo):
    repo.commit({STANDING: standing(LOCKOUT, MAIL)})
    repo.branch()
    removal = delta("REMOVED", "### Requirement: Lockout\n")
    repo.commit({DELTA: removal})
    (finding,) = (found for found in repo.check(base="main").findings if found.severity != "note")
    assert (finding.severity, finding.rule) == ("warning", "criterion-superseded")
    assert 'removes "Lockout"' in finding.message and "SHALL" in finding.before
    repo.commit({DELTA: f"{removal}**Reason**: Passkeys replace it\n"})
    assert repo.check(base="HEAD~").findings == ()


def test_an_old_archive_justifies_nothing(repo):
    repo.commit({STANDING: standing(LOCKOUT), f"{ARCHIVE}specs/auth/spec.md": delta("ADDED", SOFTER)})
    assert said(repo, {STANDING: standing(SOFTER)}) == [("error", "criterion-weakened")]


def test_a_standing_spec_goes_only_when_a_delta_removes_all_of_it(repo):
    removal = {DELTA: delta("REMOVED", "### Requirement: Lockout\n")}
    repo.commit({STANDING: standing(LOCKOUT, MAIL)} | removal)
    assert said(repo, {STANDING: None}) == [("error", "contract-deleted")]
    repo.commit({STANDING: standing(LOCKOUT)})
    assert said(repo, {STANDING: None} | archived(removal)) == [("warning", "criterion-superseded")]


@pytest.mark.parametrize(
    ("before", "after", "is_merged", "expected"),
    [
        ((), (), True, []),
        (("1.1",), ("1.1",), True, [("warning", "archived-early")]),
        (("1.1",), ("1.1",), False, [("error", "contract-deleted")]),
        (("1.1",), (), True, [("error", "contract-deleted"), *[("error", "evidence-missing")] * 2]),
    ],
)
def test_archiving_a_change(repo, before, after, is_merged, expected):
    files = started("openspec")
    repo.commit(files | {f"{CHANGE}tasks.md": ticked(CHANGE_TASKS, *before)})
    moved = archived(files | {f"{CHANGE}tasks.md": ticked(CHANGE_TASKS, *after)})
    assert said(repo, moved | ({STANDING: standing(LOCKOUT, MAIL)} if is_merged else {})) == expected


def test_softening_a_delta_in_the_move_is_refused(repo):
    files = started("openspec") | {f"{CHANGE}tasks.md": ticked(CHANGE_TASKS)}
    repo.commit(files)
    moved = archived(files | {DELTA: delta("ADDED", SOFTER, MAIL)})
    assert ("error", "contract-deleted") in said(repo, moved | {STANDING: standing(SOFTER, MAIL)})


def test_a_change_that_first_appears_in_the_archive_needs_evidence_too(repo):
    base = repo.commit({"log.txt": PASSING_LOG})
    files = {path.replace(CHANGE, ARCHIVE): ticked(text) for path, text in started("openspec").items()}
    files[f"{ARCHIVE}specs/auth/spec.md"] = delta("ADDED", LOCKOUT)
    assert said(repo, files | {STANDING: standing(LOCKOUT)}) == [("error", "evidence-missing")]
    assert said(repo, {f"{ARCHIVE}tasks.md": CHANGE_TASKS}) == [("warning", "archived-early")]
    assert repo.enforcer("attach", "Lockout", "log.txt").returncode == 0
    assert said(repo, files) == []
    repo.commit()
    assert repo.check(base=base).ok
    assert said(repo, {"app.py": ""}) == []


def test_a_new_name_in_the_archive_hides_no_unfinished_change(repo):
    files = started("openspec")
    repo.commit(files)
    moved = {path.replace(CHANGE, ARCHIVE.replace("lockout", "misc")): text for path, text in files.items()}
    assert said(repo, dict.fromkeys(files) | moved) == [("error", "contract-deleted")]


@pytest.mark.parametrize(("done", "errors"), [((), []), (("**LOCK-01",), ["contract-deleted"])])
def test_finishing_a_milestone_and_starting_the_next(repo, done, errors):
    text = ticked(MILESTONE, *done)
    base = repo.commit(started("gsd") | {GSD: text})
    assert (
        said(repo, {".planning/milestones/v1.0-REQUIREMENTS.md": f"# Archive: v1.0\n\n---\n\n{text}"}) == []
    )
    repo.commit()
    assert said(repo, {GSD: None}) == [("error", rule) for rule in errors]
    repo.commit()
    following = {GSD: "## v1.1 Requirements\n\n- [ ] **SSO-01**: Users sign in with a passkey\n"}
    assert said(repo, following) == []
    repo.commit()
    assert rules(repo.check(base=base)) == errors
    with Repository.discover(repo.root) as repository:
        assert rules(audit(repository)) == errors
