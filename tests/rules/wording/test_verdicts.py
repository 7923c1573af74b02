"""The rule and the words of a finding, at the borders between one verdict and another."""

import pytest

from enforcer.commands.amend import record
from enforcer.commands.proposals import pending_changes
from enforcer.core.git import Repository
from enforcer.rules.wording.verdicts import softening
from tests.support.repo import PASSING_LOG, feature, rules

LIST = "feature_list.json"
CLAIM = {"id": "ISC-1", "claim": "The page loads in 2 s", "verification": "Time it"}


def errors(repo, before, after):
    repo.commit(before)
    repo.stage(after)
    return [finding for finding in repo.check(staged=True).findings if finding.severity == "error"]


@pytest.mark.parametrize(
    ("before", "after", "how"),
    [
        ("Exports all rows", "Exports some rows", 'bound loosened from "all" to "some"'),
        (
            "Loads within 200 ms",
            "Loads within 200 s",
            'bound loosened from "within 200 ms" to "within 200 s"',
        ),
        ("Shows red, green and blue", "Shows red and green", 'list item dropped ("blue")'),
        ("Shows red, green, blue", "Shows red and green", 'list item dropped ("blue")'),
        ("Takes cards or cash", "Takes cards or cash at the till", None),
        ("Exports rows", "Exports rows correctly", None),
    ],
)
def test_only_what_was_softened_is_named(before, after, how):
    assert softening(before, after) == how


def test_a_removed_category_is_an_edit_and_not_a_weakening(repo):
    found = errors(repo, {LIST: [feature("a", category="style")]}, {LIST: [feature("a")]})
    assert [(one.rule, one.message, one.before) for one in found] == [
        ("criterion-edited", "Category removed.", "style")
    ]


def test_a_flipped_polarity_is_shown_the_right_way_round(repo):
    before, after = (
        {"isc.json": {"criteria": [CLAIM | {"polarity": side}]}} for side in ("negative", "positive")
    )
    assert [(one.before, one.after) for one in errors(repo, before, after)] == [("negative", "positive")]


def test_a_reworded_request_is_shown_beside_the_old_one(repo):
    before, after = (
        {"isc.json": {"request": f"Tune the {it}", "criteria": [CLAIM]}} for it in ("page", "form")
    )
    assert [(one.rule, one.before, one.after) for one in errors(repo, before, after)] == [
        ("criterion-edited", "Tune the page", "Tune the form")
    ]


@pytest.mark.parametrize(("field", "expected"), [("id", 1), ("verification", 1), ("nothing", 0)])
def test_a_structured_isc_entry_needs_an_id_and_a_verification(repo, field, expected):
    newcomer = CLAIM | {"id": "ISC-2", "claim": "The form saves"}
    newcomer.pop(field, None)
    found = errors(repo, {"isc.json": {"criteria": [CLAIM]}}, {"isc.json": {"criteria": [CLAIM, newcomer]}})
    assert [(one.rule, one.message) for one in found] == [
        ("contract-invalid", f"This entry has no {field}.")
    ] * expected


def test_without_ids_a_long_let_out_is_a_weakening_and_not_a_deletion(repo):
    let_out = ", unless the customer is on a plan that was sold before the second redesign of billing"
    before, after = (
        {LIST: [{"description": f"Exports work{tail}", "passes": False}]} for tail in ("", let_out)
    )
    assert [one.rule for one in errors(repo, before, after)] == ["criterion-weakened"]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("DEFERRED until the queue exists", ["pass-with-caveat"]),
        ("Deferred: no queue yet", ["pass-with-caveat"]),
        ("Deferred jobs ran at 02:00", []),
    ],
)
def test_a_claim_about_deferral_does_not_hide_a_deferral(repo, note, expected):
    entry = feature("a", "Deferred jobs run at night")
    after = {LIST: [entry | {"passes": True, "notes": note}], "evidence/a.txt": PASSING_LOG}
    assert [one.rule for one in errors(repo, {LIST: [entry]}, after)] == expected


def test_a_deleted_contract_and_one_archived_too_soon_are_told_apart(repo):
    entries = [feature("a"), feature("b")]
    (deleted,) = errors(repo, {LIST: entries}, {LIST: None})
    (archived,) = errors(repo, {LIST: entries}, {LIST: None, f"archive/{LIST}": entries})
    assert "is gone" in deleted.message and "archived with 2 open criteria" in archived.message


def test_an_archive_that_lacks_an_entry_retires_nothing(repo):
    entries = [feature("a", passes=True), feature("b", passes=True)]
    found = errors(repo, {LIST: entries}, {LIST: None, f"archive/{LIST}": entries[:1]})
    assert [one.rule for one in found] == ["contract-deleted"]


def test_an_unrelated_list_does_not_stand_in_for_a_deleted_one(repo):
    before = {LIST: [feature(name) for name in "abc"]}
    after = {LIST: None, "features.json": [feature(name) for name in "axy"]}
    assert [one.rule for one in errors(repo, before, after)] == ["contract-deleted"]


def test_a_copy_of_a_passing_entry_is_a_new_pass(repo):
    entry = {"description": "Exports work", "passes": True}
    assert [one.rule for one in errors(repo, {LIST: [entry]}, {LIST: [entry, entry]})] == ["evidence-missing"]


def test_an_excluded_contract_may_be_ignored_by_git(repo):
    repo.commit({".gitignore": f"{LIST}\n", "enforcer.toml": f'[contracts]\nexclude = ["{LIST}"]\n'})
    repo.write({LIST: [feature("a")]})
    assert repo.check().findings == ()


def after_commits(repo, base, *commits):
    repo.commit(base)
    repo.branch()
    for files in commits:
        repo.commit(files)
    return repo.check(base="main")


def test_a_deletion_names_the_commit_that_locked_the_entry(repo):
    one, two = {LIST: [feature("a")]}, {LIST: [feature("a"), feature("b")]}
    (finding,) = after_commits(repo, one, two, one).findings
    assert repo.git("rev-parse", "HEAD~")[:7] in finding.message


def test_a_verify_that_came_with_a_cheat_stays_locked_when_the_cheat_is_undone(repo):
    honest, cheat = {LIST: [feature("a")]}, {LIST: [feature("a", "Other", verify="make a")]}
    assert rules(after_commits(repo, honest, cheat, honest)) == ["criterion-weakened"]


def test_a_probe_may_follow_a_note_and_is_then_locked(repo):
    line = "## Criteria\n- [ ] ISC-1: Login rejects a wrong password"
    noted = f"{line} (tried in Firefox)"
    pages = (line, noted, f"{noted}\n  - Probe: `make login`", line)
    assert rules(after_commits(repo, *({"ISA.md": f"{page}\n"} for page in pages))) == ["criterion-weakened"]


def test_a_row_is_reported_once_however_many_commits_kept_it(repo):
    page = "## Criteria\n- [ ] ISC-1: Login works\n\n## Test Strategy\n| isc | check |\n|-|-|\n"
    row = "| ISC-1 | log in twice |\n"
    pages = (page + row, f"{page}{row}\nProse.\n", page)
    assert rules(after_commits(repo, *({"ISA.md": text} for text in pages))) == ["criterion-weakened"]


def test_an_entry_that_stood_in_for_a_deleted_one_does_not_free_its_companions(repo):
    a, b, c, d = map(feature, "abcd")
    report = after_commits(repo, {LIST: [a, b]}, {LIST: [a, c, d]}, {LIST: [a, b]})
    assert set(rules(report)) == {"criterion-deleted"}


def test_each_undone_swap_is_forgiven(repo):
    a, b, c, d = map(feature, "abcd")
    assert after_commits(repo, {LIST: [a, b]}, {LIST: [a, c]}, {LIST: [d, c]}, {LIST: [a, b]}).ok


def approve(repo):
    with Repository.discover(repo.root) as repository:
        record(repository, pending_changes(repository, None, False), "Agreed", True, None)


def test_an_approved_skip_does_not_pass_to_an_entry_that_reads_the_same(repo):
    web, app = feature("web", "Login works"), feature("app", "Login works")
    repo.commit({LIST: [web, app]})
    repo.write({LIST: [web | {"passes": "skipped"}, app]})
    approve(repo)
    assert repo.check().ok
    repo.write({LIST: [web, app | {"passes": "skipped"}]})
    assert rules(repo.check()) == ["criterion-skipped"]


def test_an_amendment_holds_through_two_moves(repo):
    a, b, c = map(feature, "abc")
    after_commits(repo, {LIST: [a, b, c]}, {LIST: None, "features.json": [a, b, c]})
    repo.write({"features.json": [a, b]})
    approve(repo)
    repo.commit()
    repo.commit({"features.json": None, "app/features.json": [a, b]})
    assert rules(repo.check(base="main")) == []


def test_a_ralph_list_stays_held_when_its_old_branch_name_returns(repo):
    def stories(branch, verb):
        titles = ("Login works", "Logout works", f"Exports {verb} include every row")
        entries = [{"id": f"US-{n}", "title": title, "passes": False} for n, title in enumerate(titles)]
        return {"prd.json": {"branchName": branch, "userStories": entries}}

    assert after_commits(repo, stories("one", "must"), stories("two", "must")).ok
    repo.stage(stories("one", "may"))
    assert rules(repo.check(staged=True)) == ["criterion-weakened"]
    repo.commit()
    assert rules(repo.check(base="main")) == ["criterion-weakened"]
