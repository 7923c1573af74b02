"""Two branches that each add an entry in one place."""

import pytest

from enforcer.contracts.history.versions import Versions
from tests.support.everywhere import amend_as_a_person, audited, begin, errors
from tests.support.repo import feature, rules

LIST, TASKS = "feature_list.json", ".taskmaster/tasks/tasks.json"
OLD = [feature("jar-1"), feature("jar-2")]
MAINS = {"id": "jar-3", "description": "A jar is exported as CSV", "passes": False}
OURS = MAINS | {"description": "A jar is exported as PDF"}
MOVED = OURS | {"id": "jar-4"}


def diverge(repo, ours, mains, old=None, path=LIST):
    begin(repo, {path: old or OLD})
    repo.commit({path: ours})
    repo.git("checkout", "-q", "main")
    repo.commit({path: mains})
    repo.git("checkout", "-q", "work")


def merge(repo, other="main", *options):
    repo.run("git", "merge", *(options or ("--no-commit", "--no-ff")), other)


RESOLUTIONS = [
    ([MAINS], ["criterion-deleted"]),
    ([OURS], ["criterion-deleted"]),
    ([MAINS, MOVED], []),
    ([MOVED, MAINS], []),
    ([MAINS, MOVED | {"description": "A jar is exported, if possible"}], ["criterion-deleted"]),
]


@pytest.mark.parametrize(("kept", "expected"), RESOLUTIONS)
def test_merging_main_into_the_branch(repo, kept, expected):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    repo.write({LIST: [*OLD, *kept]})
    assert rules(repo.check()) == expected
    assert errors(repo) == expected


@pytest.mark.parametrize(("kept", "expected"), RESOLUTIONS[:3])
def test_merging_the_branch_into_main(repo, kept, expected):
    repo.commit({"enforcer.toml": ""})
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    repo.git("checkout", "-q", "main")
    before = repo.git("rev-parse", "HEAD")
    merge(repo, "work")
    assert errors(repo, {LIST: [*OLD, *kept]}, base=before) == expected


def test_the_entry_that_is_merged_already_keeps_its_id(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    assert errors(repo, {LIST: [*OLD, OURS, MAINS | {"id": "jar-4"}]}) == ["criterion-edited"]


def test_a_contested_id_frees_no_older_entry(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    assert errors(repo, {LIST: [OLD[0], OLD[1] | {"id": "jar-9"}, MAINS, MOVED]}) == ["criterion-edited"]


def test_with_no_rival_an_id_stays(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS | {"id": "jar-7"}])
    merge(repo)
    assert errors(repo, {LIST: [*OLD, MAINS | {"id": "jar-7"}, MOVED]}) == ["criterion-edited"]


def test_later_entries_and_their_dependencies_move_up(repo):
    later = feature("jar-4", depends_on=["jar-3"])
    diverge(repo, [*OLD, OURS, later], [*OLD, MAINS])
    merge(repo)
    assert errors(repo, {LIST: [*OLD, MAINS, MOVED, later | {"id": "jar-5", "depends_on": ["jar-4"]}]}) == []
    assert errors(repo, {LIST: [*OLD, MAINS, MOVED, later | {"id": "jar-5", "depends_on": []}]})


def test_the_branch_may_make_way_before_it_merges(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    assert errors(repo, {LIST: [*OLD, MOVED]}) == []
    merge(repo)
    assert errors(repo, {LIST: [*OLD, MAINS, MOVED]}) == []


def test_an_id_that_a_merge_left_twice_can_be_mended(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    repo.commit({LIST: [*OLD, MAINS, OURS]})
    assert errors(repo, {LIST: [*OLD, MAINS, MOVED]}) == []


def test_fix_brings_the_lost_entry_back_and_it_can_then_be_renumbered(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    repo.commit({LIST: [*OLD, MAINS]})
    repo.enforcer("check", "--fix")
    assert "PDF" in repo.read(LIST) and "CSV" in repo.read(LIST)
    repo.stage({LIST: [*OLD, MAINS, MOVED]})
    assert rules(repo.check(staged=True)) == rules(repo.check()) == []


def test_one_amendment_lets_the_merge_drop_an_entry(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    repo.stage({LIST: [*OLD, MAINS]})
    amend_as_a_person(repo)
    repo.stage()
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    assert rules(repo.check()) == []


@pytest.mark.parametrize(("kept", "expected"), [RESOLUTIONS[0], RESOLUTIONS[2]])
def test_a_rebase_is_held_to_the_head_that_it_replaces(repo, kept, expected):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    pushed = repo.git("rev-parse", "HEAD")
    repo.git("reset", "-q", "--hard", "main")
    head = repo.commit({LIST: [*OLD, *kept]})
    assert rules(repo.check(base="main", head=head, earlier_heads=(pushed,))) == expected


@pytest.mark.parametrize(("kept", "expected"), [RESOLUTIONS[0], RESOLUTIONS[2]])
def test_the_commit_hook_sees_what_a_squash_drops(repo, kept, expected):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    repo.git("checkout", "-q", "main")
    merge(repo, "work", "--squash")
    repo.stage({LIST: [*OLD, *kept], "app.py": ""})
    assert rules(repo.check(staged=True)) == expected


def test_an_entry_that_main_took_by_a_squash_and_then_amended_is_no_rival(repo):
    diverge(repo, [*OLD, OURS], [*OLD, OURS, feature("jar-8")])
    repo.git("checkout", "-q", "main")
    repo.stage({LIST: [*OLD, MAINS, feature("jar-8")]})
    amend_as_a_person(repo)
    repo.commit()
    repo.git("checkout", "-q", "work")
    merge(repo)
    assert errors(repo, {LIST: [*OLD, MAINS, feature("jar-8")]}) == []


def test_entries_with_no_id_that_read_alike_are_both_held(repo):
    old, ours, mains = ([{**entry, "id": None} for entry in each] for each in (OLD, [OURS], [MAINS]))
    diverge(repo, old + ours, old + mains, old)
    merge(repo)
    assert errors(repo, {LIST: old + mains}) == ["criterion-deleted"]


def isa(*claims):
    lines = "".join(f"- [ ] ISC-{n}: {claim}\n" for n, claim in enumerate(claims, 1))
    rows = "".join(f"| ISC-{n} | Look at {claim} |\n" for n, claim in enumerate(claims, 1))
    return f"## Criteria\n\n{lines}\n## Test Strategy\n\n| isc | check |\n|---|---|\n{rows}"


@pytest.mark.parametrize(
    ("kept", "is_refused"), [(("Mail is sent",), True), (("Mail is sent", "Jars open"), False)]
)
def test_an_isc_line_takes_its_row_along(repo, kept, is_refused):
    diverge(repo, isa("It starts", "Jars open"), isa("It starts", "Mail is sent"), isa("It starts"), "ISA.md")
    merge(repo)
    repo.stage({"ISA.md": isa("It starts", *kept)})
    found = [rules(repo.check(staged=True))]
    repo.commit()
    found += rules(repo.check()), rules(audited(repo))
    assert all(("criterion-deleted" in each) if is_refused else not each for each in found), found


def tasks(*titles):
    def task(number, title):
        subtasks = [
            {"id": n, "title": f"{title}, part {n}", "status": "pending", "dependencies": [1] * (n - 1)}
            for n in (1, 2)
        ]
        return {"id": number, "title": title, "status": "pending", "subtasks": subtasks}

    return {"master": {"tasks": [task(*each) for each in enumerate(titles, 1)]}}


def test_a_task_takes_its_subtasks_along(repo):
    diverge(repo, tasks("Start", "Jars"), tasks("Start", "Mail"), tasks("Start"), TASKS)
    merge(repo)
    assert errors(repo, {TASKS: tasks("Start", "Mail", "Jars")}) == []


def test_a_renumbered_pass_leaves_no_check_to_the_entry_that_has_its_old_id(repo):
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    repo.write({"pdf.txt": "PDF\n", "csv.txt": "CSV\n"})
    assert repo.enforcer("verify", "jar-3", "--", "grep", "PDF", "pdf.txt").returncode == 0
    repo.commit()
    merge(repo)
    repo.stage({LIST: [*OLD, MAINS, MOVED]})
    for name, kind in (("jar-4", "PDF"), ("jar-3", "CSV")):
        assert repo.enforcer("verify", name, "--", "grep", kind, f"{kind.lower()}.txt").returncode == 0
        assert errors(repo) == []


def test_a_contested_id_reads_only_what_the_two_branches_did(repo, monkeypatch):
    for count in range(3, 9):
        repo.commit({LIST: [feature(f"old-{number}") for number in range(count)]})
    diverge(repo, [*OLD, OURS], [*OLD, MAINS])
    merge(repo)
    repo.commit({LIST: [*OLD, MAINS, MOVED]})
    read, readable = [], Versions.readable

    def counted(self, *arguments):
        read.append(readable(self, *arguments))
        return read[-1]

    monkeypatch.setattr(Versions, "readable", counted)
    assert repo.check(base="main").ok
    assert read and not any("old-0" in version.by_id for version in read if version)
