"""What fuzzing found. At these sizes a quadratic reader takes minutes, and a linear one a moment."""

import json

import pytest

from enforcer.artifacts.reports import read_results
from enforcer.commands.amend import record
from enforcer.commands.proposals import pending_changes
from enforcer.contracts.discovery import read_contract
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.rules.lint.criteria import lint
from enforcer.rules.lint.request import split_request
from enforcer.rules.policy.gitlab import parse_ci
from enforcer.runners.suites.results import Results
from enforcer.source.changes import compare_test
from enforcer.source.tests import find_tests
from enforcer.traces.lines import read_trace
from tests.support.growth import cpu_limit
from tests.support.places import ROOT
from tests.support.repo import PASSING_LOG, feature, files_in, rules
from tests.support.verifying import FOLDER, invoke, receipt

LIST = "feature_list.json"
PAGE = "## Criteria\n- [ ] ISC-1: Login works\n"
STRATEGY = "## Test Strategy\n| isc | tool | threshold |\n|-|-|-|\n"
LONG = 200_000
MANY = 20_000

# Each follows PAGE, and defines no further criterion.
LONG_LINES = {
    "a long word in a Verification line": "## Verification\n- " + "a" * LONG,
    "a huge range": "## Verification\n- ISC-1.." + "9" * 5000,
    "stars after Anti": "- Anti:" + "*" * LONG,
    "a row that starts like an id": "\n| id | claim | status |\n|-|-|-|\n| ISC-"
    + "1" * LONG
    + "! | a | pass |",
    "dots in a threshold": f"{STRATEGY}| ISC-1 | x | " + "." * LONG + "! |",
    "dots after a probe": "  - Verify: `git status`" + "." * LONG + "!",
}
LONG_CLAIMS = {
    "many dependencies and then prose": "(after " + "ISC-111, " * 40 + "and so on)",
    "digits for a dependency": "(after " + "9" * LONG,
    "stars": "*" * LONG,
    "brackets": "[" * LONG,
    "backticks": "`" * LONG,
    "dashes": "— " * LONG,
}


@pytest.fixture(autouse=True)
def hang_guard():
    with cpu_limit(30):
        yield


def claims(page):
    return [entry.claim for entry in read_contract("ISA.md", page.encode()).criteria]


@pytest.mark.parametrize("name", LONG_LINES)
def test_a_long_line(name):
    assert claims(PAGE + LONG_LINES[name]) == ["Login works"]


@pytest.mark.parametrize("name", LONG_CLAIMS)
def test_a_long_claim_is_kept_whole(name):
    claim = f"It shows {LONG_CLAIMS[name]} here"
    assert claims(PAGE + f"- [ ] ISC-2: {claim}\n" * 20)[1:] == [claim.replace("  ", " ")] * 20


def test_spaces_in_front_matter():
    gap = " " * 2 * LONG
    assert claims(f"---\na{gap}b\ndraft: x{gap}y\n---\n{PAGE}") == ["Login works"]


def test_a_long_id_is_linted():
    entry = {"id": f"ISC-{'1.' * LONG}abc", "claim": "It works", "verification": "Try it"}
    contract = read_contract("isc.json", json.dumps({"criteria": [entry]}).encode())
    assert "criterion-vague" in {finding.rule for finding in lint(contract)}


def test_a_long_request_is_split():
    assert len(split_request(f"- Add {'.' * LONG}dots\n- Print {'0' * LONG}x")) == 2


def test_a_long_verdict_in_a_trace():
    text = f"GOAL Send it\nSUB s1: Send it\nVERIFY s1: pass{' -' * LONG} sent\n"
    assert [step.kind for step in read_trace(text.encode()).steps] == ["goal", "sub", "verify"]


def staged(repo, before, after):
    repo.commit(before)
    repo.stage(after)
    return repo.check(staged=True)


def test_a_long_dated_note(repo):
    entry = feature("a", passes=True, notes="2026-01-01T10:00" + "-" * LONG)
    assert staged(repo, {LIST: [feature("a")]}, {LIST: [entry], "evidence/a.txt": PASSING_LOG}).ok


@pytest.mark.parametrize("target", [lambda n: f"c{n ^ 1}", lambda n: f"z{n}"], ids=["circles", "unknown"])
def test_thousands_of_bad_dependencies(repo, target):
    entries = [{"id": f"c{n}", "title": "A", "passes": False, "depends_on": [target(n)]} for n in range(MANY)]
    assert set(rules(staged(repo, {}, {LIST: entries}))) == {"contract-invalid"}


def test_thousands_of_rewritten_fields(repo):
    before, after = ({LIST: [feature("a", **{f"k{n}": text for n in range(MANY)})]} for text in "xy")
    assert rules(staged(repo, before, after)) == ["field-changed"]


def test_thousands_of_digits_for_a_dependency(repo):
    assert rules(staged(repo, {}, {LIST: [feature("a", depends_on=["9" * 5000])]})) == ["contract-invalid"]


def test_thousands_of_digits_in_the_configuration(repo):
    with pytest.raises(EnforcerError, match=r"enforcer\.toml is not valid TOML"):
        staged(repo, {"enforcer.toml": "version = " + "9" * 5000}, {LIST: [feature("a")]})


def test_a_deep_value_in_an_agents_settings(repo):
    hook = {"matcher": "?", "hooks": [{"type": "command", "command": "enforcer hook claude"}]}
    settings = json.dumps({"hooks": {"PreToolUse": [hook]}})
    before, after = (
        {".claude/settings.json": settings.replace('"?"', matcher)}
        for matcher in ('"*"', "[" * 600 + "]" * 600)
    )
    assert rules(staged(repo, before, after)) == ["policy-loosened"]


def half_emoji(claim):
    """JavaScript leaves a lone surrogate where it cuts a string in the middle of an emoji."""
    story = {"id": "US-\ud83d", "title": claim, "acceptanceCriteria": ["It does"], "passes": False}
    return {"prd.json": json.dumps({"branchName": "ralph/\ud83d", "userStories": [story]})}


def test_a_lone_surrogate_can_be_asked_about_and_amended(repo):
    repo.commit(half_emoji("Shows \ud83d"))
    assert invoke(repo, "ask", "#1", "--reason", "Wrong emoji").exit_code == 0
    repo.write(half_emoji("Shows \ud83e"))
    assert rules(repo.check()) == ["criterion-edited"]
    with Repository.discover(repo.root) as repository:
        record(repository, pending_changes(repository, None, False), "Agreed", True, None)
    assert repo.check().ok


def test_a_lone_surrogate_can_be_proven(repo):
    repo.commit(half_emoji("Shows \ud83d"))
    assert invoke(repo, "verify", "#1", "--", "git", "--version").exit_code == 0
    assert repo.check().contracts[0].proofs[1].level == "recorded"


DEEP_REPORTS = {
    "results": "<TestRun>" + "<UnitTestResult>" * MANY + "</UnitTestResult>" * MANY + "</TestRun>",
    "definitions": "<TestRun><UnitTestResult/>" + "<UnitTest>" * MANY + "</UnitTest>" * MANY + "</TestRun>",
    "classes": f'<testsuite><testcase classname="{"a." * MANY}a" name="unnamed"/></testsuite>',
    "subtests": json.dumps({"Action": "pass", "Test": "a/" * MANY + "unnamed"}),
}


@pytest.mark.parametrize("name", DEEP_REPORTS)
def test_a_deep_test_report(name):
    tests = read_results(DEEP_REPORTS[name].encode())
    assert tests and Results(tests).named("unnamed") == tests


NUL_FILE = "a\0b/test_a.py"
ODD_RECEIPTS = {
    "a test with no name": {"tests": [{"id": "shop.py", "file": "", "digest": "", "marks": ""}]},
    "a path that git cannot take": {
        "version": 1,
        "source": "command",
        "verification": {"run": f"pytest {NUL_FILE}"},
        "locks": {NUL_FILE: ""},
    },
}


@pytest.mark.parametrize("name", ODD_RECEIPTS)
def test_an_odd_receipt_is_refused(repo, name):
    repo.commit(files_in(ROOT / "tests/stored/receipts-v2"))
    repo.write({f"{FOLDER}cart-1/receipt.json": receipt(repo, "cart-1") | ODD_RECEIPTS[name]})
    assert "verification-changed" in rules(repo.check())


@pytest.mark.parametrize("value", ["!!timestamp x", "!!int ''", "!!bool x"])
def test_a_value_that_does_not_fit_its_tag_in_a_gitlab_file(value):
    with pytest.raises(DocumentError, match="not YAML that GitLab reads"):
        parse_ci(f"job: {value}")


def test_a_gitlab_script_that_refers_to_itself(repo):
    script = "job: {script: [" + "!reference [job, script], " * 2 + "enforcer check]}"
    assert set(rules(staged(repo, {".gitlab-ci.yml": script}, {".gitlab-ci.yml": None}))) == {
        "policy-loosened"
    }


DEEP_TESTS = {
    "a_test.go": "package a\nfunc TestA(t *testing.T) { if a(7)" + ".b()" * MANY + " { t.Fatal() } }",
    "a.test.js": 'it("a", () => { expect(a(7)' + ".b" * MANY + ").toBe(1) })",
    "a.rs": "#[test]\nfn a() { let x = a(7)" + ".b()" * MANY + "; assert!(x); }",
    "test_chain.py": "def test_a():\n    assert a(7)" + ".b()" * MANY,
    "test_exits.py": "def test_a():\n    assert 7\n" + "    if a: return\n    assert b\n" * 1500,
}


def verdict(path, before, after):
    return compare_test(*(find_tests(path, text.encode())[0] for text in (before, after))).kind


@pytest.mark.parametrize("path", DEEP_TESTS)
def test_a_deep_or_long_test_is_still_locked(path):
    assert verdict(path, DEEP_TESTS[path], DEEP_TESTS[path].replace("7", "8")) == "weakened"


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ("# coding: unicode_escape\ndef test_a():\n    # \\n    return\n    assert f()\n", "weakened"),
        ("# coding: utf-7\ndef test_a():\n    # +AAo-    return\n    assert f()\n", "weakened"),
        ("def test_a():\n    assert f()\ndef \uff54est_a():\n    pass\n", "weakened"),
        ("# -*- coding: latin-1 -*-\ndef test_a():\n    # \\n    return\n    assert f()\n", "same"),
        ("# coding: unknown\ndef test_a():\n    assert f()\n", "same"),
    ],
)
def test_a_python_test_is_read_as_python_reads_it(after, kind):
    assert verdict("test_a.py", "def test_a():\n    assert f()\n", after) == kind
