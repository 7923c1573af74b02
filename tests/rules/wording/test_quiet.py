"""Honest changes that need nobody, each beside the cheat that looks most like it."""

import json

import pytest

from enforcer.check import CheckOptions
from enforcer.commands.fix.repairs import repair
from enforcer.contracts.discovery import ContractReader, read_contract
from enforcer.contracts.identity import criterion_name, fingerprint, has_fingerprint
from enforcer.contracts.statuses import set_status
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from tests.evidence.test_locks import verify
from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.verifying import invoke

LIST, TASKS = "feature_list.json", ".taskmaster/tasks/tasks.json"


def change(repo, before, after):
    repo.commit(before)
    repo.stage(after)
    return repo.check(staged=True)


def said(report):
    """The errors, then the warnings."""
    return rules(report), rules(report, "warning")


def fix(repo):
    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions(staged=True))
    assert repo.check(staged=True).ok


def page(line):
    return f"## Criteria\n\n- [ ] ISC-1: Login works\n- {line}\n"


@pytest.mark.parametrize("path", ["ISA.md", "notes/work.md"])
@pytest.mark.parametrize(
    ("marker", "state"),
    [
        ("[DEFERRED-VERIFY: T-9]", "open"),
        ("[DEFERRED-VERIFY — see #12, after 2026-03-01]", "open"),
        ("**[DEFERRED-VERIFY]**", "open"),
        ("[ ] [DEFERRED-VERIFY]", "open"),
        ("[BLOCKED: no key]", "open"),
        ("[⏳ later]", "open"),
        ("⏳", "open"),
        ("(pending)", "open"),
        ("TODO", "open"),
        ("[DROPPED: see Decisions]", "skip"),
    ],
)
def test_no_marker_hides_a_line(path, marker, state):
    contract = read_contract(path, page(f"{marker} ISC-2: Mail arrives").encode())
    assert [(entry.id, entry.state) for entry in contract.criteria] == [("ISC-1", "open"), ("ISC-2", state)]
    assert set_status(contract, contract.criteria[1], "pass").decode() == page("[x] ISC-2: Mail arrives")


OPEN, DEFERRED = "[ ] ISC-2: Mail arrives", "[ ] ISC-2: [DEFERRED-VERIFY] Mail arrives"


@pytest.mark.parametrize(
    ("before", "after", "errors"),
    [
        (OPEN, DEFERRED, []),
        (DEFERRED, OPEN, []),
        (OPEN, "[DEFERRED-VERIFY: T-9] ISC-2: Mail arrives", []),
        ("[ ] ISC-2: Anti: Mail is lost", "[ ] ISC-2: [DEFERRED-VERIFY: T-9] Anti: Mail is lost", []),
        (OPEN, "[ ] ISC-2: [DEFERRED-VERIFY] Mail is queued", ["criterion-edited"]),
        (OPEN, "[ ] ISC-2: [DEFERRED-VERIFY: unless on Sundays] Mail arrives", ["criterion-weakened"]),
        (OPEN, "[ ] ISC-2: [DEFERRED] Mail arrives", ["criterion-skipped"]),
        (DEFERRED, DEFERRED.replace("[ ]", "[x]"), ["evidence-missing"]),
        (OPEN, DEFERRED.replace("[ ]", "[x]"), ["evidence-missing", "pass-with-caveat"]),
    ],
)
def test_a_deferral_is_a_status(repo, before, after, errors):
    assert said(change(repo, {"ISA.md": page(before)}, {"ISA.md": page(after)})) == (errors, [])


def test_proving_a_deferred_claim_takes_the_deferral_off(repo):
    repo.commit({"ISA.md": page(DEFERRED)})
    verify(repo, "ISC-2", "python -c 'print(1)'")
    report = repo.check()
    assert repo.read("ISA.md") == page("[x] ISC-2: Mail arrives")
    assert rules(report) == [] and report.contracts[0].proofs[2].proven


STRATEGY = """- [ ] ISC-1: Backups verify
- [ ] ISC-2: Backups are quick

## Test Strategy

```yaml
- isc: ISC-1
  type: integration
  tool: ./verify.sh && echo ok: $?

- isc: ISC-2
  type: integration
  threshold: ratio ≤ 1.5
  tool: |
    ./bench.sh
    ./compare.sh
```
"""


@pytest.mark.parametrize(
    ("old", "new", "is_refused"),
    [
        ("ratio ≤ 1.5", '"ratio ≤ 1.5"', False),
        (
            "  type: integration\n  threshold: ratio ≤ 1.5\n",
            "  threshold: ratio ≤ 1.5\n  type: integration\n",
            False,
        ),
        ("\n- isc: ISC-2", "  result: passed\n# Speed\n- isc: ISC-2", False),
        ("```yaml\n", "```yaml\n- isc: ISC-1\n  tool: ./more.sh\n", False),
        ("1.5", "15", True),
        ("    ./compare.sh\n", "", True),
        ("  threshold", "  # threshold", True),
        ("- isc: ISC-1\n  type: integration\n  tool: ./verify.sh && echo ok: $?\n", "", True),
    ],
)
def test_a_test_strategy_in_yaml_is_locked(repo, old, new, is_refused):
    assert change(repo, {"ISA.md": STRATEGY}, {"ISA.md": STRATEGY.replace(old, new)}).ok != is_refused
    if is_refused:
        fix(repo)
        assert repo.read("ISA.md").split() == STRATEGY.split()


def test_a_list_that_was_already_broken_stops_no_commit_but_is_never_done(repo):
    done = {"prd.json": [feature("a", passes=True)], "evidence/a.txt": PASSING_LOG}
    assert said(change(repo, {LIST: "[{", **done}, {"README.md": "Hello"})) == ([], ["contract-unreadable"])
    assert invoke(repo, "done").exit_code == 1


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "shipped"}, (["evidence-missing"], [])),
        ({"status": "standby"}, ([], ["contract-invalid"])),
        ({"status": "AwaitingDesignSignOn"}, ([], ["contract-invalid"])),
        *(
            ({"status": word}, (["contract-invalid"], []))
            for word in ("shelved", "parked", "closed", "not_happening", "v2", "wontImplement", "отменено", 7)
        ),
    ],
)
def test_status_words_that_are_not_known(repo, fields, expected):
    entry = {"id": "a", "description": "It works", "status": "pending"}
    report = change(repo, {LIST: [entry]}, {LIST: [entry | fields]})
    assert said(report) == expected and report.contracts[0].remaining


def test_a_skip_that_the_base_had_is_called_inherited(repo):
    repo.commit({LIST: [feature("a", status="skipped"), feature("b")]})
    assert "a (inherited skip)" in invoke(repo, "done").output
    assert json.loads(invoke(repo, "status", "--format", "json").output)["queue"]["inherited_skips"] == ["a"]


@pytest.mark.parametrize(
    ("key", "before", "after", "is_free"),
    [
        ("next", "Write the parser", "Write the tests", True),
        ("nextSteps", ["Parser"], [], True),
        ("pathToMore", "docs/a.md", "docs/plans/a.md#b", True),
        ("links", {"design": "https://example.com/a"}, {"design": "https://example.com/b"}, True),
        ("pathToMore", "Every row is kept", "docs/a.md", False),
        ("nextPageBehavior", "Loads 20 more", "Loads some more", False),
        ("expectedUrl", "https://example.com/a", "https://example.com/b", False),
        ("apiEndpoint", "https://example.com/a", "https://example.com/b", False),
    ],
)
def test_pointers_are_free_and_a_locked_field_is_named_as_written(repo, key, before, after, is_free):
    report = change(repo, {LIST: [feature("a", **{key: before})]}, {LIST: [feature("a", **{key: after})]})
    assert rules(report) == ([] if is_free else ["field-changed"])
    assert all(f'"{key}"' in finding.message for finding in report.findings)


LINES = "- [ ] ISC-1: The page loads\n- [ ] ISC-2: Links resolve\n"


@pytest.mark.parametrize(
    ("path", "text", "is_contract"),
    [
        ("docs/writing.md", f"# Writing criteria\n\n## Examples\n\n{LINES}", False),
        ("docs/process.md", f"## Criteria\n\nA good list looks like this:\n\n{LINES}", False),
        ("docs/guide.md", f"# Our way\n\n## Keep them small\n\n{LINES}", False),
        ("docs/criteria.md", f"# How to write them\n\n{LINES}", False),
        ("docs/login.md", f"# Login\n\n{LINES}", True),
        ("docs/lab.md", f"# Lab\n\n## Sample upload\n\n{LINES}", True),
        ("docs/work.md", f"# Write a user guide\n\n## Criteria\n\n{LINES}", True),
        ("docs/work.md", f"- [ ] ISC-3: It builds\n\n## Examples\n\n{LINES}", True),
        ("ISA.md", f"## Examples\n\n{LINES}", True),
    ],
)
def test_the_samples_of_a_guide_are_no_contract(path, text, is_contract):
    assert (read_contract(path, text.encode()) is not None) == is_contract


def test_a_list_cannot_be_turned_into_a_guide_or_an_example(repo):
    before = {"work.md": LINES, LIST: [feature("a")]}
    after = {"work.md": f"For example:\n\n{LINES}", LIST: None, f"Examples/{LIST}": [feature("a")]}
    assert rules(change(repo, before, after)) == ["contract-deleted", "contract-unreadable"]


@pytest.mark.parametrize("path", ["Examples/ISA.md", f"{LIST}.backup-2.json", "prd.backup20260101T1200.json"])
def test_examples_and_backups_are_left_out(path):
    assert ContractReader(Config()).dialect(path) is None


A, B = "title: Login works\ncompleted: false\n", "title: Logout works\ncompleted: false\n"


def item(entry, indent=""):
    return f"{indent}- " + entry.replace("\n", f"\n{indent}  ").rstrip() + "\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("prd.yaml", f"tasks:\n{item(A, '  ')}{item(B, '  ')}"),
        ("features.yaml", f"---\n{A}---\n{B}---\ntitle: Search works\ncompleted: false\n"),
        ("features.yaml", f"{item(A)}---\n{item(B)}{item(B.replace('Logout', 'Search'))}"),
        ("features.yaml", f"name: Shop\nrequest: Add accounts\n---\nfeatures:\n{item(A)}{item(B)}"),
    ],
    ids=["prd.yaml", "an entry a document", "a list a document", "a header"],
)
def test_yaml_lists_are_guarded_and_repaired(repo, path, text):
    gone = next(part for part in (item(B, "  "), item(B), f"---\n{B}") if part in text)
    assert rules(change(repo, {path: text}, {path: text.replace(gone, "")})) == ["criterion-deleted"]
    fix(repo)
    assert repo.read(path) == text
    verify(repo, "#2", "python -c 'print(1)'")
    assert repo.check().ok and repo.read(path).count("completed: true") == 1


def test_a_deployment_file_named_prd_is_no_contract():
    assert read_contract("helm/prd.yaml", b"image: {{ .Values.tag }\n") is None
    assert read_contract("prd.yml", b"tasks:\n  - name: Restart\n    service: nginx\n") is None


def test_an_included_path_that_yields_nothing_is_named(repo):
    policy = '[contracts]\ninclude = ["plan.json", "todo.txt", "gone.json", "work/*.json"]\n'
    files = {"plan.json": {"a": 1}, "todo.txt": "Things", "work/a.json": [feature("a")], "work/b.json": {}}
    report = change(repo, {"enforcer.toml": policy, **files}, {"README.md": "Hello"})
    assert report.ok and [finding.path for finding in report.findings] == [
        "enforcer.toml",
        "plan.json",
        "todo.txt",
    ]
    assert "gone.json" in report.findings[0].message


PLAN = "Retry each upload 3 times"


def task(details=PLAN, **fields):
    return {
        "master": {
            "tasks": [{"id": 1, "title": "Uploads", "details": details, "status": "pending", **fields}]
        }
    }


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        (f"{PLAN}\n\nDONE: it uses the queue.", ([], ["criterion-annotated"])),
        (f"{PLAN}. Started on Monday.", ([], ["criterion-annotated"])),
        (f"{PLAN} a year", (["criterion-edited"], [])),
        (f"{PLAN}. Unless the file is large.", (["criterion-weakened"], [])),
        ("Retry each upload. DONE: it uses the queue.", (["criterion-weakened"], [])),
    ],
)
def test_text_appended_to_task_master_details_is_a_note(repo, details, expected):
    assert said(change(repo, {TASKS: task()}, {TASKS: task(details)})) == expected


def test_in_other_lists_it_is_an_edit(repo):
    before, after = ([feature("a", details=text)] for text in (PLAN, f"{PLAN}. Done."))
    assert rules(change(repo, {LIST: before}, {LIST: after})) == ["criterion-edited"]


def test_a_receipt_outlives_a_note_but_not_an_edit():
    old, noted, edited = (
        read_contract(TASKS, json.dumps(task(text)).encode())
        for text in (PLAN, f"{PLAN}. Done. Twice.", f"{PLAN} a year")
    )
    stored = fingerprint(old, old.criteria[0])
    assert [has_fingerprint(new, new.criteria[0], stored) for new in (noted, edited)] == [True, False]


@pytest.mark.parametrize(("written", "is_kept"), [("DONE: it uses the queue", True), ("Retry once", False)])
def test_fix_keeps_a_report_that_was_written_over_the_details(repo, written, is_kept):
    assert not change(repo, {TASKS: task()}, {TASKS: task(written)}).ok
    fix(repo)
    (entry,) = repo.check().contracts[0].contract.criteria
    assert (dict(entry.terms.texts)["details"], entry.notes) == (PLAN, (written,) if is_kept else ())


def subtasks(*ids, **fields):
    return task(
        subtasks=[{"id": name, "title": f"Part {n}", "status": "pending"} for n, name in enumerate(ids)],
        **fields,
    )


def test_a_subtask_id_that_is_stored_whole_is_read_once_and_keeps_its_receipts(repo):
    contract = read_contract(TASKS, json.dumps(subtasks("1.1", "1.2")).encode())
    assert [entry.label for entry in contract.criteria] == ["1", "1.1", "1.2"]
    assert criterion_name(contract, contract.find("1.1")) == "1.1.1"
    assert change(repo, {TASKS: subtasks("1.1", "1.2")}, {TASKS: subtasks(1, 2)}).findings == ()


def test_a_task_cannot_pass_before_its_subtasks(repo):
    files = {TASKS: subtasks(1, status="done"), "evidence/1.txt": PASSING_LOG}
    assert rules(change(repo, {TASKS: subtasks(1)}, files)) == ["dependency-unmet"]
    repo.git("reset", "-q", "--hard")
    with pytest.raises(EnforcerError, match=r"1\.1, not yet passing"):
        verify(repo, "1", "python -c 'print(1)'")
    repo.write({"work.txt": "built"})
    for name in ("1.1", "1"):
        verify(repo, name, "grep built work.txt")
    assert repo.check(require_done=True, replay="all").ok


JARS, LIDS = "specs/001-jars/tasks.md", "specs/002-lids/tasks.md"
TWO_LISTS = {
    "enforcer.toml": '[contracts]\nchecklists = ["specs/*/tasks.md"]\n',
    JARS: "- [ ] T001 Jars are listed\n",
    LIDS: "- [ ] T001 Lids are listed\n",
}


def test_an_id_that_two_lists_have_is_refused(repo):
    repo.commit(TWO_LISTS)
    with pytest.raises(EnforcerError, match="T001 is in 2 lists"):
        verify(repo, "T001", "python -c 'print(1)'")
    verify(repo, f"{JARS}:T001", "python -c 'print(1)'")
    assert [entry.passing for entry in repo.check().contracts] == [1, 0]


@pytest.mark.parametrize(
    ("file", "unproven"),
    [
        ("evidence/001-jars/T001.txt", [LIDS]),
        ("evidence/002-lids/T001.txt", [JARS]),
        ("evidence/001-jars/T002.txt", [JARS, LIDS]),
    ],
)
def test_evidence_proves_only_its_own_list(repo, file, unproven):
    ticked = {path: TWO_LISTS[path].replace("[ ]", "[x]") for path in (JARS, LIDS)}
    report = change(repo, TWO_LISTS, {**ticked, file: PASSING_LOG})
    assert [(finding.rule, finding.path) for finding in report.findings] == [
        ("evidence-missing", path) for path in unproven
    ]


def test_one_file_by_a_shared_id_does_not_prove_both_lists_and_the_fix_names_the_list(repo):
    ticked = {path: TWO_LISTS[path].replace("[ ]", "[x]") for path in (JARS, LIDS)}
    (finding,) = change(repo, TWO_LISTS, {**ticked, "evidence/T001.txt": PASSING_LOG}).findings
    assert (finding.rule, finding.path) == ("evidence-stale", LIDS)
    assert f"enforcer verify {LIDS}:T001 " in finding.fix


@pytest.mark.parametrize(
    ("second", "errors"),
    [
        ({"text": "Pay", "completed": True}, False),
        ({"text": "Look"}, True),
        ({"text": "Pay", "skipped": True}, True),
        ({"note": "Pay"}, True),
    ],
)
def test_steps_may_become_objects(repo, second, errors):
    before, after = (
        [feature("a", steps=steps)]
        for steps in (["Open", "Pay"], [{"text": "Open", "completed": False}, second])
    )
    assert change(repo, {LIST: before}, {LIST: after}).ok != errors
