"""History: ranges, drafts, moves, merges and Ralph's lists."""

import pytest

from tests.support.repo import PASSING_LOG, feature, rules

LIST = "feature_list.json"
A, B, C = feature("a"), feature("b", "Exports must include every row"), feature("c")
SOFT_B = B | {"description": "Exports may include every row"}


def on_a_branch(repo, base, *commits):
    repo.commit(base)
    repo.branch()
    for files in commits:
        repo.commit(files)
    return repo.check(base="main")


@pytest.mark.parametrize("base", [{LIST: [A, B]}, {LIST: [A]}, {}], ids=["in base", "born", "file born"])
@pytest.mark.parametrize(("cheat", "rule"), [([A], "criterion-deleted"), ([A, SOFT_B], "criterion-weakened")])
def test_a_buried_cheat_is_found(repo, base, cheat, rule):
    report = on_a_branch(repo, base, {LIST: [A, B]}, {LIST: cheat}, {"x": "1"}, {LIST: [*cheat, C]})
    assert rules(report) == [rule]
    assert rules(repo.check()) == rules(repo.check(base="main", head="work")) == [rule]


@pytest.mark.parametrize("cheat", [[A], [A, SOFT_B], [A, C], None, "{"])
def test_a_change_that_was_undone_is_no_finding_and_may_be_committed(repo, cheat):
    assert not on_a_branch(repo, {}, {LIST: [A, B]}, {LIST: cheat}).ok
    repo.stage({LIST: [A, B]})
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    assert rules(repo.check(base="main")) == []


def test_a_restoration_is_accepted_on_the_default_branch_too(repo):
    repo.commit({LIST: [A | {"passes": True}, B]})
    repo.commit({LIST: [SOFT_B]})
    repo.stage({LIST: [A | {"passes": True}, B]})
    assert rules(repo.check(staged=True)) == []
    repo.stage({LIST: [B | {"description": "Exports exist"}]})
    assert not repo.check(staged=True).ok


def test_what_was_added_to_an_entry_is_locked_from_its_commit(repo):
    grown = A | {"verify": "make a", "design": "Queue"}
    assert rules(on_a_branch(repo, {LIST: [A]}, {LIST: [grown]}, {LIST: [A]})) == ["criterion-weakened"]


def test_earlier_heads_keep_the_first_wording(repo):
    on_a_branch(repo, {}, {LIST: [A, B]})
    displaced = repo.git("rev-parse", "HEAD")
    repo.git("reset", "-q", "--hard", "main")
    repo.commit({LIST: [A, SOFT_B]})
    assert repo.check(base="main").ok
    assert rules(repo.check(base="main", earlier_heads=(displaced,))) == ["criterion-weakened"]


def test_a_draft_is_free_until_it_is_locked(repo):
    def draft(*entries):
        return {LIST: {"draft": True, "features": entries}}

    assert on_a_branch(repo, draft(A, B, C), draft(A, SOFT_B), {LIST: [SOFT_B]}).ok
    repo.commit(draft(SOFT_B))
    assert rules(repo.check()) == ["criterion-weakened"]
    repo.commit({LIST: [B]})
    assert rules(repo.check()) == ["criterion-edited"]


def test_nothing_passes_in_a_draft(repo):
    repo.stage({LIST: {"draft": True, "features": [A | {"passes": True}]}, "evidence/a.txt": PASSING_LOG})
    assert rules(repo.check(staged=True)) == ["contract-invalid"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"docs/features.json": [A, B]}, []),
        ({"docs/features.json": [A, SOFT_B]}, ["criterion-weakened"]),
        ({"features.yaml": f"{[A, B]}"}, []),
        ({"archive/feature_list.json": [A, B]}, ["contract-deleted"]),
        ({"old.json": [A, B]}, ["contract-deleted"]),
        ({}, ["contract-deleted"]),
    ],
)
def test_a_move_is_followed_unless_it_is_out_of_sight(repo, files, expected):
    repo.commit({LIST: [A, B]})
    repo.branch()
    repo.stage({LIST: None, **files})
    assert rules(repo.check(staged=True)) == expected
    repo.commit()
    assert rules(repo.check()) == expected


def test_a_copy_that_outlives_its_original_is_held_to_it(repo):
    report = on_a_branch(repo, {LIST: [A, B, C]}, {"x/features.json": [A, SOFT_B, C]}, {LIST: None})
    assert rules(report) == ["criterion-weakened"]


def test_untracking_or_linking_a_contract_is_deleting_it(repo):
    repo.commit({LIST: [A, B], "other.json": [A]})
    repo.git("rm", "-q", "--cached", LIST)
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["contract-deleted"]
    (repo.root / LIST).unlink()
    (repo.root / LIST).symlink_to("other.json")
    repo.stage()
    assert rules(repo.check(staged=True)) == ["contract-deleted"]


def test_an_ignored_contract_is_a_warning(repo):
    repo.commit({".gitignore": "plans/\n", "plans/prd.json": [A]})
    (finding,) = repo.check().findings
    assert (finding.rule, finding.severity) == ("contract-untracked", "warning")
    assert ".gitignore:1" in finding.message


@pytest.mark.parametrize("content", ["", '{"features": [', "{}", {"old": [A]}, {"features": "none"}, "null"])
def test_a_broken_or_hollowed_contract_is_never_a_pass(repo, content):
    repo.commit({"features.json": {"features": [A]}})
    repo.stage({"features.json": content})
    (finding,) = repo.check(staged=True).findings
    assert (finding.rule, bool(finding.line and finding.column)) == ("contract-unreadable", True)


def test_a_broken_base_is_compared_through_its_last_readable_version(repo):
    repo.commit({LIST: [A, B]})
    repo.commit({LIST: "[{"})
    repo.stage({LIST: [A]})
    assert rules(repo.check(staged=True)) == ["criterion-deleted"]


def ralph(branch, *titles, passes=False):
    stories = [{"id": f"US-00{n}", "title": title, "passes": passes} for n, title in enumerate(titles, 1)]
    return {"branchName": branch, "userStories": stories}


def test_a_finished_ralph_list_is_retired_and_archives_are_silent(repo):
    archives = {f"archive/2026-01-{n:02}/prd.json": ralph(f"old{n}", "Old", passes=n > 2) for n in range(12)}
    finished = ralph("one", "Login", passes=True)
    report = on_a_branch(
        repo,
        {"prd.json": finished, **archives},
        {"prd.json": ralph("two", "Search"), "archive/one/prd.json": finished},
    )
    assert [contract.path for contract in report.contracts] == ["prd.json"]
    assert {(entry.rule, entry.severity) for entry in report.findings} == {
        ("contract-retired", "note"),
        ("criterion-added", "note"),
    }


def test_an_unfinished_ralph_list_cannot_be_replaced(repo):
    report = on_a_branch(repo, {"prd.json": ralph("one", "Login")}, {"prd.json": ralph("two", "Search")})
    assert rules(report) == ["contract-deleted"]


def test_a_new_branch_name_does_not_launder_an_edit(repo):
    report = on_a_branch(
        repo, {"prd.json": ralph("one", "Login", "Hard")}, {"prd.json": ralph("two", "Login")}
    )
    assert rules(report) == ["criterion-deleted"]


@pytest.mark.parametrize(
    ("proof", "expected"),
    [({"evidence/US-001.txt": PASSING_LOG}, []), ({}, ["contract-deleted", "evidence-missing"])],
)
def test_a_list_born_and_displaced_in_a_range_is_judged_at_its_last_version(repo, proof, expected):
    done = {"prd.json": ralph("one", "Login", passes=True), **proof}
    report = on_a_branch(
        repo, {}, {"prd.json": ralph("one", "Login")}, done, {"prd.json": ralph("two", "Search")}
    )
    assert sorted(rules(report)) == expected


def test_the_last_lists_evidence_does_not_prove_the_next(repo):
    base = {"prd.json": ralph("one", "Login", passes=True), "evidence/US-001.txt": PASSING_LOG}
    assert rules(on_a_branch(repo, base, {"prd.json": ralph("two", "Search", passes=True)})) == [
        "evidence-stale"
    ]


def test_a_finished_list_may_be_archived_but_not_deleted(repo):
    done = [A | {"passes": True}]
    repo.commit({LIST: done})
    repo.stage({LIST: None})
    assert rules(repo.check(staged=True)) == ["contract-deleted"]
    repo.stage({"archive/v1.json": done})
    assert [entry.rule for entry in repo.check(staged=True).findings] == ["contract-retired"]


def start_a_merge(repo, ours, theirs):
    repo.commit({LIST: [A, B]})
    repo.branch()
    repo.commit(ours)
    repo.git("checkout", "-q", "main")
    repo.commit(theirs)
    repo.git("checkout", "-q", "work")
    repo.run("git", "merge", "--no-commit", "--no-ff", "main")


def test_what_a_merge_brings_from_the_base_is_not_the_branchs_doing(repo):
    start_a_merge(repo, {LIST: [A, B, C]}, {LIST: [SOFT_B | {"passes": True}]})
    repo.stage({LIST: [SOFT_B | {"passes": True}, C]})
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    assert rules(repo.check(base="main")) == []


@pytest.mark.parametrize("kept", ["ours", "theirs"])
def test_a_merge_may_not_drop_what_one_side_added(repo, kept):
    sides = {"ours": {LIST: [A, B, C]}, "theirs": {LIST: [A, B, feature("d")]}}
    start_a_merge(repo, **sides)
    repo.stage(sides[kept])
    assert rules(repo.check(staged=True)) == ["criterion-deleted"]
    repo.commit()
    assert rules(repo.check(base="main")) == ["criterion-deleted"]


def test_a_base_that_moved_on_is_not_blamed_on_the_branch(repo):
    start_a_merge(repo, {"x": "1"}, {LIST: [A, B, C]})
    repo.git("merge", "--abort")
    assert repo.check(base="main").findings == ()


def test_the_base_decides_the_rules(repo):
    report = on_a_branch(
        repo, {LIST: [A, B]}, {"enforcer.toml": '[rules]\ncriterion-deleted = "off"'}, {LIST: [A]}
    )
    assert rules(report) == ["criterion-deleted"]


def test_contracts_in_a_monorepo_are_judged_apart(repo):
    passing = [A | {"passes": True}]
    report = on_a_branch(
        repo,
        {"api/prd.json": [A], "wéb app/prd.json": [A]},
        {"api/prd.json": passing, "wéb app/prd.json": passing, "api/evidence/a.txt": PASSING_LOG},
    )
    assert [(entry.rule, entry.path) for entry in report.findings] == [
        ("evidence-missing", "wéb app/prd.json")
    ]


@pytest.mark.parametrize(
    ("first", "drifted"),
    [
        (B | {"id": "old-name"}, B),
        (
            {"description": "Something else", "passes": False},
            {"description": B["description"], "passes": False},
        ),
    ],
    ids=["renamed", "rewritten"],
)
@pytest.mark.parametrize("deleting", [True, False])
def test_an_old_drift_does_not_make_every_edit_a_restoration(repo, first, drifted, deleting):
    repo.commit({LIST: [A, first]})
    repo.commit({LIST: [A, drifted]})
    repo.stage({LIST: [A] if deleting else [A, drifted | {"description": SOFT_B["description"]}]})
    assert not repo.check(staged=True).ok and not repo.check().ok


def test_in_the_middle_of_a_merge_the_working_tree_is_not_blamed_for_the_base(repo):
    start_a_merge(repo, {LIST: [A, B, C]}, {LIST: [SOFT_B | {"passes": True}]})
    repo.write({LIST: [SOFT_B | {"passes": True}, C]})
    assert rules(repo.check()) == rules(repo.check(base="main")) == []
    repo.write({LIST: [SOFT_B | {"passes": True}]})
    assert rules(repo.check()) == ["criterion-deleted"]


def test_a_branch_name_that_returns_starts_a_new_list(repo):
    report = on_a_branch(
        repo,
        {"prd.json": ralph("fixes", "Login", passes=True)},
        {"prd.json": ralph("two", "Search", passes=True), "evidence/US-001.txt": PASSING_LOG},
        {"prd.json": ralph("fixes", "Export")},
    )
    assert (rules(report), rules(report, "note").count("contract-retired")) == ([], 2)
    repo.commit({"prd.json": ralph("fixes", "Export, perhaps")})
    assert rules(repo.check()) == ["criterion-edited"]


def test_a_note_appended_partway_through_a_range_is_not_locked(repo):
    line = "- [ ] ISC-1: Login works (within 200 ms){}\n"
    versions = ({"ISA.md": line.format(note)} for note in ("", " (half way)", " (all the way)"))
    assert rules(on_a_branch(repo, {}, *versions)) == []
    repo.commit({"ISA.md": "- [ ] ISC-1: Login works (all the way)\n"})
    assert not repo.check().ok


def test_a_loop_is_never_finished_so_archiving_it_is_deletion(repo):
    loop = 'loop "a":\n  goal: the tests pass\n  done when "make test" passes\n'
    assert rules(on_a_branch(repo, {"a.loop": loop}, {"a.loop": None, "archive/a.loop": loop})) == [
        "contract-deleted"
    ]
