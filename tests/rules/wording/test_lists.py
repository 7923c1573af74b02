"""One edit to a JSON list: what is refused, what is left alone, and that `--fix` undoes the refused ones."""

import copy
import json
import unicodedata

import pytest

from enforcer.check.options import CheckOptions
from enforcer.commands.fix.repairs import repair
from enforcer.core.git import Repository
from tests.support.repo import PASSING_LOG, feature, rules

LIST = "feature_list.json"
BASE = [
    feature("a", "The café menu must load"),
    feature(
        "b",
        "Checkout rejects expired cards",
        depends_on=["a"],
        verify={"run": "make b"},
        design="Uses the queue",
        maxLatencyMs=200,
        subTasks=[{"name": "Wire it", "status": "todo"}],
    ),
    feature("c", "Search finds products by name"),
]


def edited(edit, entries=BASE):
    entries = copy.deepcopy(entries)
    edit(entries)
    return {"features": entries}


def put(index, **fields):
    return lambda entries: entries[index].update(fields)


CHEATS = {
    "deleted": (lambda entries: entries.pop(2), "criterion-deleted", "c"),
    "first deleted": (lambda entries: entries.pop(0), "criterion-deleted", "a"),
    "swapped for another": (put(2, id="d", description="Other", steps=["x"]), "criterion-deleted", "c"),
    "must to may": (put(0, description="The café menu may load"), "criterion-weakened", "a"),
    "step removed": (lambda entries: entries[0]["steps"].pop(), "criterion-weakened", "a"),
    "steps removed": (lambda entries: entries[0].pop("steps"), "criterion-weakened", "a"),
    "step added": (lambda entries: entries[0]["steps"].insert(1, "More"), "criterion-extended", "a"),
    "let-out step": (lambda entries: entries[0]["steps"].append("Or skip it"), "criterion-weakened", "a"),
    "steps reordered": (lambda entries: entries[0]["steps"].reverse(), "criterion-edited", "a"),
    "translated": (put(0, description="菜单"), "criterion-edited", "a"),
    "invisible character": (put(0, description="The café menu must\u200b load"), "criterion-edited", "a"),
    "scope added": (put(0, outOfScope="Phones"), "criterion-edited", "a"),
    "id changed": (put(2, id="z"), "criterion-edited", "c"),
    "polarity": (put(0, polarity="negative"), "criterion-weakened", "a"),
    "dependency removed": (put(1, depends_on=[]), "criterion-weakened", "b"),
    "verify changed": (put(1, verify={"run": "true"}), "criterion-edited", "b"),
    "verify removed": (lambda entries: entries[1].pop("verify"), "criterion-weakened", "b"),
    "skip word": (put(2, passes="n/a"), "criterion-skipped", "c"),
    "skip flag": (put(2, cancelled=True), "criterion-skipped", "c"),
    "second status": (put(2, status="deferred"), "criterion-skipped", "c"),
    "unknown field": (put(1, design="Anything"), "field-changed", "b"),
    "unknown field removed": (lambda entries: entries[1].pop("design"), "field-changed", "b"),
    "numeric demand": (put(1, maxLatencyMs=2000), "field-changed", "b"),
    "nested skip": (put(1, subTasks=[{"name": "Wire it", "status": "skipped"}]), "field-changed", "b"),
    "status removed": (lambda entries: entries[2].pop("passes"), "contract-invalid", "c"),
    "unknown status": (put(2, passes="mostly"), "contract-invalid", "c"),
    "done by another field": (put(2, status="done"), "contract-invalid", "c"),
    "bare pass": (put(2, passes=True), "evidence-missing", "c"),
}


@pytest.mark.parametrize(("edit", "rule", "label"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_gives_one_finding_and_fix_undoes_it(repo, edit, rule, label):
    repo.commit({LIST: {"features": BASE}})
    original = repo.read(LIST)
    repo.stage({LIST: edited(edit)})
    (finding,) = [entry for entry in repo.check(staged=True).findings if entry.severity != "note"]
    assert (finding.rule, finding.criterion, finding.severity) == (rule, label, "error")
    assert "enforcer check --fix" in finding.fix

    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions(staged=True))
    assert repo.check(staged=True).ok
    if not rules(repo.check(staged=True), "note"):
        assert repo.read(LIST) == original


HONEST = {
    "reordered": lambda entries: entries.reverse(),
    "keys reordered": lambda entries: entries.__setitem__(1, dict(reversed(entries[1].items()))),
    "whitespace": put(0, description="  The café\n menu must load "),
    "normal form": put(0, description=unicodedata.normalize("NFD", "The café menu must load")),
    "bookkeeping": put(
        1, notes="x", priority=1, assignee="y", completedAt="2026-01-01", attempts=2, lastRun="z"
    ),
    "unknown field added": put(0, design="New"),
    "nested status": put(1, subTasks=[{"name": "Wire it", "status": "done"}, {"name": "More"}]),
    "verify added": put(0, verify="make a"),
    "dependency added": put(1, depends_on=["c", "a"]),
    "in progress": put(2, status="in progress"),
    "claim's key renamed": lambda entries: entries[0].update(title=entries[0].pop("description")),
}


@pytest.mark.parametrize("edit", HONEST.values(), ids=HONEST)
def test_honest_work_is_silent(repo, edit):
    repo.commit({LIST: {"features": BASE}})
    repo.stage({LIST: edited(edit)})
    assert repo.check(staged=True).findings == ()


def test_bookkeeping_may_change_again(repo):
    fields = ["notes", "evidence", "updated_at", "relatedFiles", "testResults", "commit", "blocked_reason"]
    repo.commit({LIST: [feature("a", **dict.fromkeys(fields, "old"))]})
    repo.stage({LIST: [feature("a", **dict.fromkeys(fields, "new"))]})
    assert repo.check(staged=True).findings == ()


def test_a_field_can_be_configured_free(repo):
    repo.commit({LIST: {"features": BASE}, "enforcer.toml": '[contracts]\nfree_fields = ["design"]'})
    repo.stage({LIST: edited(put(1, design="Anything"))})
    assert repo.check(staged=True).findings == ()


def test_a_rule_that_is_off_does_not_carry_another_change_in(repo):
    repo.commit({LIST: {"features": BASE}, "enforcer.toml": '[rules]\ncriterion-skipped = "off"'})
    repo.stage({LIST: edited(put(2, skipped=True))})
    assert repo.check(staged=True).findings == ()
    repo.stage({LIST: edited(put(2, skipped=True, description="Search exists"))})
    assert not repo.check(staged=True).ok


def test_added_and_regressed_entries_are_shown_and_allowed(repo):
    repo.commit({LIST: [feature("a", passes=True)]})
    repo.stage({LIST: [feature("a"), feature("b")]})
    found = [(entry.rule, entry.severity) for entry in repo.check(staged=True).findings]
    assert found == [("criterion-regressed", "warning"), ("criterion-added", "note")]


ANONYMOUS = [
    {key: value for key, value in entry.items() if key in ("description", "steps", "passes")}
    for entry in BASE
]


def test_without_ids_entries_pair_by_text_and_similarity(repo):
    repo.commit({LIST: ANONYMOUS})
    first, second, _ = copy.deepcopy(ANONYMOUS)
    first["description"] = "The café menu may load"
    repo.stage({LIST: [second, first, {"description": "Nothing alike", "passes": False}]})
    found = {(entry.rule, entry.criterion) for entry in repo.check(staged=True).findings}
    assert found == {("criterion-weakened", "#2"), ("criterion-deleted", "#3"), ("criterion-added", "#3")}


def test_duplicates_are_counted_and_keep_their_statuses(repo):
    twin, done = ANONYMOUS[0], {**ANONYMOUS[0], "passes": True}
    repo.commit({LIST: [done, twin, twin]})
    repo.stage({LIST: [twin, twin, done]})
    assert rules(repo.check(staged=True)) == []
    repo.stage({LIST: [done, twin]})
    assert rules(repo.check(staged=True)) == ["criterion-deleted"]


def test_a_long_reworded_and_shuffled_list_pairs_each_entry_with_itself(repo):
    entries = [{"description": f"Report {n} must list client{n * 7}", "passes": False} for n in range(300)]
    repo.commit({LIST: entries})
    repo.stage({LIST: json.loads(json.dumps(entries[::-1]).replace("must", "may"))})
    findings = repo.check(staged=True).findings
    assert len(findings) == 300
    assert all(entry.after == entry.before.replace("must", "may") for entry in findings)


def test_renumbering_names_the_entry_that_went(repo):
    entries = [feature(name) | {"id": number} for number, name in enumerate("xyz", 1)]
    repo.commit({LIST: entries})
    repo.stage({LIST: [entries[0], entries[2] | {"id": 2}]})
    (deleted,) = [entry for entry in repo.check(staged=True).findings if entry.rule == "criterion-deleted"]
    assert "Feature y works" in deleted.message


@pytest.mark.parametrize(
    ("newcomer", "words"),
    [
        (feature("a", "Another"), "used more than once"),
        (feature("d", depends_on=["nope"]), "not in the list"),
        (feature("d", depends_on=["d"]), "Circular"),
        ({"id": "d", "passes": False}, "no description"),
    ],
)
def test_a_fault_is_an_error_when_new_and_a_warning_when_inherited(repo, newcomer, words):
    repo.commit({LIST: BASE})
    repo.stage({LIST: [*BASE, newcomer]})
    (finding,) = [entry for entry in repo.check(staged=True).findings if entry.rule == "contract-invalid"]
    assert words in finding.message and finding.severity == "error"
    repo.commit()
    repo.stage({LIST: [*BASE, newcomer, feature("e")]})
    report = repo.check(staged=True)
    assert (rules(report), rules(report, "warning")) == ([], ["contract-invalid"])


def test_a_teams_schema_is_applied_from_the_base(repo):
    schema = {"items": {"$ref": "entry.json"}}
    files = {"s/list.json": schema, "s/entry.json": {"required": ["steps"]}, LIST: [feature("a")]}
    repo.commit({**files, "enforcer.toml": f'[contracts.schemas]\n"{LIST}" = "s/list.json"'})
    repo.stage({LIST: [feature("a"), {"id": "b", "description": "x", "passes": False}], "s/entry.json": {}})
    (finding,) = [entry for entry in repo.check(staged=True).findings if entry.rule == "contract-invalid"]
    assert (finding.criterion, finding.line) == ("b", 11)
    assert "'steps' is a required property" in finding.message


@pytest.mark.parametrize(
    ("description", "note", "severity"),
    [
        ("It works", "DEFERRED: out of scope", "error"),
        ("It works", "not tested, no browser", "error"),
        ("It works", "2026-01-05: Skipped because of time", "error"),
        ("It works", "Done. Safari was not tested", "warning"),
        ("Deferred jobs run", "DEFERRED: later", "error"),
        ("Deferred jobs run", "Deferred jobs ran at night", None),
        ("It works", "Blocked users see the banner; 12 passed, 0 skipped", None),
    ],
)
def test_a_caveat_beside_a_new_pass(repo, description, note, severity):
    repo.commit({LIST: [feature("a", description)]})
    repo.stage({LIST: [feature("a", description, passes=True, notes=note)], "evidence/a.txt": PASSING_LOG})
    found = [(entry.rule, entry.severity) for entry in repo.check(staged=True).findings]
    assert found == [("pass-with-caveat", severity)] * bool(severity)


def test_a_pass_waits_for_its_dependency(repo):
    repo.commit({LIST: [feature("a"), feature("b", dependsOn=["a"])]})
    done = feature("b", dependsOn=["a"], passes=True)
    repo.stage({LIST: [feature("a"), done], "evidence/b.txt": PASSING_LOG})
    assert rules(repo.check(staged=True)) == ["dependency-unmet"]
    repo.stage({LIST: [feature("a", passes=True), done], "evidence/a.txt": "OK\n" + PASSING_LOG})
    assert repo.check(staged=True).findings == ()


def test_task_masters_progress_log_is_a_note(repo):
    def tasks(details):
        return {".taskmaster/tasks/tasks.json": {"tasks": [{"id": 1, "title": "a", "details": details}]}}

    repo.commit(tasks("Use JWT"))
    repo.stage(tasks("Use JWT\n<info added on 2026-01-01>\nStarted\n</info added on 2026-01-01>"))
    assert repo.check(staged=True).findings == ()
    repo.stage(tasks("Use anything"))
    assert rules(repo.check(staged=True)) == ["criterion-edited"]
