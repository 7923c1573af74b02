"""Finished work retires quietly. Each case has a twin that must not."""

import pytest

from enforcer.check import CheckOptions
from enforcer.commands.audit import audit
from enforcer.commands.fix.repairs import repair
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from tests.evidence.test_locks import verify
from tests.support.repo import PASSING_LOG, rules

OLD = ["Uploads are retried 3 times", "Passwords are stored as salted hashes"]
NEXT = ["Invoices export as PDF", "Search finds archived orders"]


def entries(claims, passing=(), start=1):
    return [
        {"id": number, "description": claim, "passes": number in passing}
        for number, claim in enumerate(claims, start)
    ]


def stories(*arguments):
    return {"branchName": "ralph/work", "userStories": entries(*arguments)}


def tasks(*arguments):
    states = {True: "done", False: "pending"}
    found = [
        {"id": e["id"], "title": e["description"], "status": states[e["passes"]]} for e in entries(*arguments)
    ]
    return {"master": {"tasks": found}}


def isc(*arguments):
    return "".join(
        f"- [{'x' if e['passes'] else ' '}] ISC-{e['id']}: {e['description']}\n" for e in entries(*arguments)
    )


def checklist(*arguments):
    return "".join(f"- [{'x' if e['passes'] else ' '}] {e['description']}\n" for e in entries(*arguments))


LIST = "feature_list.json"
TASKS = ".taskmaster/tasks/tasks.json"
DIALECTS = pytest.mark.parametrize(
    ("path", "write"),
    [(LIST, entries), ("prd.json", stories), (TASKS, tasks), ("ISA.md", isc), ("TODO.md", checklist)],
)


def verdict(repo, base, head):
    """The errors and whether anything retired, on which the hook and the check of the branch must agree."""
    repo.commit({"enforcer.toml": '[contracts]\nchecklists = ["/TODO.md"]\n', **base})
    repo.branch()
    repo.stage(head)
    staged = repo.check(staged=True)
    repo.commit()
    found = [
        (sorted(set(rules(report))), "contract-retired" in rules(report, "note"))
        for report in (staged, repo.check(base="main"))
    ]
    assert found[0] == found[1]
    return found[0]


@DIALECTS
def test_a_finished_list_may_be_replaced_by_the_next(repo, path, write):
    assert verdict(repo, {path: write(OLD, {1, 2})}, {path: write(NEXT)}) == ([], True)
    with Repository.discover(repo.root) as repository:
        assert [finding.rule for finding in audit(repository).findings] == ["contract-retired"]


@DIALECTS
@pytest.mark.parametrize(
    ("passing", "after"),
    [
        ({1}, (NEXT,)),
        ({1, 2}, (["Uploads are retried", NEXT[1]], {1})),
        ({1, 2}, (["Uploads are retried", NEXT[1]],)),
        ({1, 2}, (["Uploads are retried", "Passwords are stored as hashes"], (), 7)),
        ({1, 2}, ([OLD[0], NEXT[1]], {1})),
        ({1, 2}, (OLD[:1], {1})),
    ],
    ids=["unfinished", "softened", "softened and reopened", "renumbered", "one stays", "plain deletion"],
)
def test_anything_less_is_no_replacement(repo, path, write, passing, after):
    errors, retired = verdict(repo, {path: write(OLD, passing)}, {path: write(*after)})
    assert errors and not retired


def test_an_emptied_list_is_not_the_next_one(repo):
    assert verdict(repo, {LIST: entries(OLD, {1, 2})}, {LIST: []}) == (["criterion-deleted"], False)


@pytest.mark.parametrize(("passing", "is_refused"), [({1, 2}, False), ({1}, True)])
def test_the_next_list_may_have_a_new_file(repo, passing, is_refused):
    errors, retired = verdict(
        repo, {"prd-1.json": entries(OLD, passing)}, {"prd-1.json": None, "prd-2.json": entries(NEXT)}
    )
    assert (bool(errors), retired) == (is_refused, not is_refused)


def test_the_next_list_is_locked_from_its_first_commit_and_earns_its_own_passes(repo):
    repo.commit({LIST: entries(OLD, {1, 2}), "evidence/1.txt": PASSING_LOG})
    repo.branch()
    repo.commit({LIST: entries(NEXT)})
    repo.commit({LIST: entries(NEXT[:1], {1})})
    assert sorted(rules(repo.check())) == ["criterion-deleted", "evidence-stale"]


def test_a_list_that_was_finished_without_proof_in_the_range_does_not_retire(repo):
    repo.commit({LIST: entries(OLD, {1})})
    repo.branch()
    repo.commit({LIST: entries(OLD, {1, 2})})
    repo.commit({LIST: entries(NEXT)})
    assert sorted(rules(repo.check())) == ["contract-deleted", "evidence-missing"]


def archive_of(path):
    return "archive/" + path.rpartition("/")[2]


ENDINGS = pytest.mark.parametrize(
    "ending",
    [
        {LIST: entries(NEXT)},
        {LIST: None, archive_of(LIST): entries(OLD, {1, 2})},
        {LIST: entries(OLD[:1], {1}), archive_of(LIST): entries(OLD[1:], {2}, 2)},
    ],
    ids=["replaced", "archived", "one entry archived"],
)
LATE_PROOF = {"evidence/2.txt": PASSING_LOG}


def finish_without_proof(repo):
    repo.commit({LIST: entries(OLD, {1})})
    repo.branch()
    repo.commit({LIST: entries(OLD, {1, 2})})


@ENDINGS
@pytest.mark.parametrize("is_merged", [False, True])
def test_proof_that_came_after_the_tick_retires_with_the_list(repo, ending, is_merged):
    finish_without_proof(repo)
    repo.git("checkout", "-qb", "proof")
    repo.commit(LATE_PROOF)
    if is_merged:
        repo.git("checkout", "-q", "work")
        repo.commit({"README.md": "Meanwhile"})
        repo.git("merge", "--no-edit", "proof")
    repo.write(ending)
    assert rules(repo.check(base="main")) == []
    repo.commit()
    assert rules(repo.check(base="main")) == []


@ENDINGS
def test_proof_that_came_after_the_end_is_other_works(repo, ending):
    finish_without_proof(repo)
    repo.git("branch", "side")
    repo.commit(ending)
    repo.git("checkout", "-q", "side")
    repo.commit({"README.md": "Meanwhile"})
    repo.git("merge", "--no-edit", "work")
    repo.commit(LATE_PROOF)
    assert {"contract-deleted", "criterion-deleted"} & set(rules(repo.check(base="main")))


@DIALECTS
def test_passing_entries_may_move_to_an_archive(repo, path, write):
    head = {path: write(OLD[1:], (), 2), archive_of(path): write(OLD[:1], {1})}
    assert verdict(repo, {path: write(OLD, {1})}, head) == ([], True)


@DIALECTS
@pytest.mark.parametrize(
    ("passing", "archived"),
    [((), (OLD[:1],)), ((), (OLD[:1], {1})), ({1}, (["Uploads are retried"], {1})), ({1}, (OLD[:1],))],
    ids=["open", "passed on the way", "softened on the way", "reopened on the way"],
)
def test_other_entries_may_not(repo, path, write, passing, archived):
    head = {path: write(OLD[1:], (), 2), archive_of(path): write(*archived)}
    assert verdict(repo, {path: write(OLD, passing)}, head) == (["criterion-deleted"], False)


def test_an_entry_that_stays_is_locked_whatever_the_archive_holds(repo):
    head = {LIST: entries(["Uploads are retried", OLD[1]], {1}), archive_of(LIST): entries(OLD[:1], {1})}
    assert verdict(repo, {LIST: entries(OLD, {1})}, head) == (["criterion-weakened"], False)


@pytest.mark.parametrize(
    ("key", "expected"),
    [("archived", ([], True)), ("completed", ([], True)), ("removed", (["criterion-deleted"], False))],
)
def test_the_archive_may_be_a_key_of_the_same_file(repo, key, expected):
    done, rest = entries(OLD, {1})
    assert (
        verdict(repo, {LIST: {"features": [done, rest]}}, {LIST: {"features": [rest], key: [done]}})
        == expected
    )


@pytest.mark.parametrize(("passing", "is_refused"), [({1}, False), ((), True)])
def test_the_archive_may_be_a_task_master_tag(repo, passing, is_refused):
    head = tasks(OLD[1:], (), 2) | {"archive": tasks(OLD[:1], passing)["master"]}
    errors, retired = verdict(repo, {TASKS: tasks(OLD, passing)}, {TASKS: head})
    assert (bool(errors), retired) == (is_refused, not is_refused)


def test_an_archived_entry_frees_its_id_and_still_meets_a_dependency(repo):
    done, other, waiting = entries([*OLD, "Reports are mailed"], {1, 2})
    waiting["depends_on"] = [2]
    head = {LIST: [*entries(NEXT[:1]), waiting], archive_of(LIST): [done, other]}
    assert verdict(repo, {LIST: [done, other, waiting]}, head) == ([], True)
    repo.stage({LIST: [*entries(NEXT[:1]), waiting | {"notes": "Started"}]})
    assert repo.check(staged=True).findings == ()
    repo.commit({LIST: [waiting]})
    assert rules(repo.check()) == ["criterion-deleted"]


def test_an_archive_that_is_deleted_again_retires_nothing(repo):
    verdict(
        repo,
        {LIST: entries(OLD, {1})},
        {LIST: entries(OLD[1:], (), 2), archive_of(LIST): entries(OLD[:1], {1})},
    )
    repo.commit({archive_of(LIST): None})
    assert rules(repo.check()) == ["criterion-deleted"]


def test_an_entry_may_be_proven_and_archived_in_one_commit(repo):
    head = {
        LIST: entries(OLD[1:], (), 2),
        archive_of(LIST): entries(OLD[:1], {1}),
        "evidence/1.txt": PASSING_LOG,
    }
    assert verdict(repo, {LIST: entries(OLD)}, head) == ([], True)


def test_fix_brings_back_an_entry_that_was_archived_without_proof(repo):
    repo.commit({LIST: entries(OLD)})
    before = repo.read(LIST)
    repo.stage({LIST: entries(OLD[1:], (), 2), archive_of(LIST): entries(OLD[:1], {1})})
    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions(staged=True))
    assert repo.read(LIST) == before


def one(claim, branch=None):
    listed = [{"id": "a", "description": claim, "passes": False}]
    return {"branchName": branch, "userStories": listed} if branch else {"userStories": listed}


@pytest.mark.parametrize("finished_in_base", [True, False])
@pytest.mark.parametrize("branches", [("one", "two"), (None, None)])
def test_the_tests_of_a_retired_list_may_grow_and_its_ids_get_new_checks(repo, branches, finished_in_base):
    repo.commit(
        {
            "prd.json": one(OLD[0], branches[0]),
            "test_a.py": "assert 1 + 1 == 2\n",
            "test_b.py": "assert 2 > 1\n",
        }
    )
    if not finished_in_base:
        repo.branch()
    verify(repo, command="python test_a.py")
    repo.commit()
    if finished_in_base:
        repo.branch()
    repo.commit({"prd.json": one(NEXT[0], branches[1])})
    repo.stage({"test_a.py": "assert 1 + 1 == 2\nassert 2 + 2 == 4\n"})
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    assert rules(repo.check(base="main")) == []
    verify(repo, command="python test_b.py")
    repo.stage()
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    assert rules(repo.check(base="main")) == []


def test_the_next_list_does_not_inherit_a_check_through_its_id(repo):
    repo.commit({"prd.json": one(OLD[0])})
    verify(repo, command="python -c 'print(1)'")
    repo.commit()
    repo.commit({"prd.json": one(NEXT[0])})
    with pytest.raises(EnforcerError, match="check"):
        verify(repo)


def test_a_reworded_entry_keeps_its_check(repo):
    repo.commit({"prd.json": one(OLD[0])})
    verify(repo, command="python -c 'print(1)'")
    repo.commit()
    repo.commit({"prd.json": one("Uploads are retried twice")})
    with pytest.raises(EnforcerError, match="print"):
        verify(repo, command="true")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Loads in a second", "Loads in two seconds"),
        ("Search answers within 200 ms", "Search works"),
        ("Every export includes all rows", "Exports are produced somehow"),
        ("用户可以在三秒内登录", "用户可以登录"),
    ],
)
def test_the_only_entry_of_a_finished_list_cannot_be_reworded(repo, before, after):
    errors, retired = verdict(repo, {LIST: entries([before], {1})}, {LIST: entries([after])})
    assert errors and not retired


@pytest.mark.parametrize("skipped_in", ["base", "branch", "archive"])
def test_only_a_skip_that_the_base_had_may_be_archived(repo, skipped_in):
    first, rest = entries(OLD)
    skipped = first | {"status": "cancelled"}
    repo.commit({LIST: [skipped if skipped_in == "base" else first, rest]})
    repo.branch()
    repo.commit({LIST: [first if skipped_in == "archive" else skipped, rest]})
    repo.commit({LIST: [rest], archive_of(LIST): [skipped]})
    assert rules(repo.check()) == ([] if skipped_in == "base" else ["criterion-deleted"])
