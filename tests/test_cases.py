"""Every pair in tests/cases goes through every way of asking, and each must give the pair's findings.

A case is a folder:

    base/, head/     the whole tree on each side; `dot-gitignore` stands for `.gitignore`
    expected         what `check` finds, a line each: `PATH:LINE SEVERITY RULE [CRITERION]`
    expected--FLAG   optional: what it finds with that flag, such as `expected--replay`
    expected-judged  optional: what it finds with a judge that doubts every test

A finding about a whole file is written with line 1.

Hooks and `status` take no flags, so they are held to `expected`: they never replay, demand a signature or
require the work to be done.
"""

import json
import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from enforcer.cli.main import cli
from enforcer.core.catalogue import RULES
from enforcer.reporters import FORMATS
from tests.support.repo import files_in
from tests.support.service import opinion, service

CASES = sorted((Path(__file__).parent / "cases").iterdir())
# These need a whole history, which a pair has not. tests/commands/test_abandoned.py has theirs.
AUDIT_ONLY = {"pass-abandoned"}


class Found(NamedTuple):
    """What every format shows of a finding."""

    path: str
    line: int
    severity: str
    rule: str


def expected_in(file):
    rows = (re.match(r"(\S+):(\d+) (\w+) (\S+)", line) for line in file.read_text().splitlines())
    return sorted(Found(row[1], int(row[2]), row[3], row[4]) for row in rows)


def flags_of(file):
    return file.name.removeprefix("expected").removeprefix("-judged").split()


def expectations(case):
    """Each file of findings, with a judge configured while the caller is on one that needs it."""
    for file in case.glob("expected*"):
        with ExitStack() as stack:
            if file.name == "expected-judged":
                url = stack.enter_context(service(opinion("misses"))).url
                stack.enter_context(
                    patch.dict(os.environ, ENFORCER_JUDGE_URL=url, ENFORCER_JUDGE_MODEL="tiny")
                )
            yield file


def errors(findings):
    return [found for found in findings if found.severity == "error"]


def verdict(findings):
    """The exit code that goes with these findings, and the findings."""
    return 1 if errors(findings) else 0, findings


def tree(case, side):
    return {path.replace("dot-gitignore", ".gitignore"): data for path, data in files_in(case / side).items()}


def change_in(case):
    base, head = tree(case, "base"), tree(case, "head")
    return {path: head.get(path) for path in base | head if base.get(path) != head.get(path)}


def matched(pattern, output):
    return [
        Found(row["path"], int(row["line"] or 1), row["severity"].replace("notice", "note"), row["rule"])
        for row in re.finditer(pattern, output, re.MULTILINE)
    ]


PLACE = r"(?P<path>[^\s:`<]+)(?::(?P<line>\d+))?(?::\d+)?"


def read_text(output):
    return matched(rf"^{PLACE}: (?P<severity>error|warning|note) (?P<rule>[a-z-]+): ", output)


def read_github(output):
    place = r"file=(?P<path>[^,]+)(?:,line=(?P<line>\d+))?(?:,col=\d+)?"
    return matched(rf"^::(?P<severity>\w+) {place},title=(?P<rule>[a-z-]+)::", output)


def read_html(output):
    badge = r'"badge">(?P<severity>\w+)</span> <b [^>]*>(?P<rule>[a-z-]+)</b>'
    return matched(rf'{badge} <code class="place">{PLACE}<', output)


def read_markdown(output):
    for mark, severity in {"❌": "error", "⚠️": "warning", "📝": "note"}.items():
        output = output.replace(f"- {mark} ", f"- {severity} ")
    return matched(rf"^- (?P<severity>error|warning|note) .* \((?P<rule>[a-z-]+) in `{PLACE}`\)$", output)


def read_json(output):
    findings = json.loads(output)["findings"]
    return [Found(one["path"], one["line"] or 1, one["severity"], one["rule"]) for one in findings]


def read_sarif(output):
    findings = []
    for result in json.loads(output)["runs"][0]["results"]:
        place = result["locations"][0]["physicalLocation"]
        path, line = place["artifactLocation"]["uri"], place["region"]["startLine"]
        findings.append(Found(path, line, result["level"], result["ruleId"]))
    return findings


def read_gitlab(output):
    severities = {"blocker": "error", "minor": "warning", "info": "note"}
    return [
        Found(place["path"], place["lines"]["begin"], severities[issue["severity"]], issue["check_name"])
        for issue in json.loads(output)
        for place in [issue["location"]]
    ]


def read_junit(output):
    return [
        Found(
            case.get("file"), int(case.get("line")), case[0].get("message").split(":")[0], case[0].get("type")
        )
        for case in ElementTree.fromstring(output).iterfind("testsuite[@name='findings']/testcase")
    ]


READERS = {
    "gitlab": read_gitlab,
    "junit": read_junit,
    "text": read_text,
    "json": read_json,
    "markdown": read_markdown,
    "github": read_github,
    "sarif": read_sarif,
    "html": read_html,
}


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)


def ask(*arguments):
    """A command's exit code, and the findings that it printed."""
    result = run(*arguments)
    format_name = arguments[-1] if "--format" in arguments else "text"
    return result.exit_code, sorted(READERS[format_name](result.stdout))


def ask_agent_hook(event, **fields):
    """Whether the hook refuses, and the findings that it tells the agent."""
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(Path.cwd()), **fields}
    result = run("hook", "claude", stdin=json.dumps(payload))
    assert result.exit_code == 0, result.output
    reply = json.loads(result.stdout or "{}")
    reply |= reply.get("hookSpecificOutput", {})
    text = reply.get("reason") or reply.get("permissionDecisionReason") or reply.get("additionalContext", "")
    refuses = reply.get("decision") == "block" or reply.get("permissionDecision") == "deny"
    return refuses, sorted(read_text(text))


@pytest.fixture(params=CASES, ids=lambda case: case.name)
def case(request, repo, monkeypatch):
    """Its base is committed on main, and a branch for its head is checked out."""
    repo.commit(tree(request.param, "base"))
    # Hooks count an artifact from the previous commit as new, so the base's files must be older than that.
    repo.commit()
    repo.branch()
    monkeypatch.chdir(repo.root)
    return request.param


def test_every_rule_has_a_pair():
    files = (file for case in CASES for file in case.glob("expected*"))
    assert {found.rule for file in files for found in expected_in(file)} == set(RULES) - AUDIT_ONLY


def test_a_pair_gives_its_findings_and_each_side_alone_gives_no_error(repo, case):
    assert errors(repo.check(base="HEAD").findings) == []
    repo.commit(change_in(case))
    assert errors(repo.check(base="HEAD").findings) == []
    for file in expectations(case):
        result = run("check", "--base", "main", *flags_of(file), "--format", "json")
        found = [
            f"{one['path']}:{one['line'] or 1} {one['severity']} {one['rule']} {one['criterion'] or ''}".strip()
            for one in json.loads(result.stdout)["findings"]
        ]
        assert found == file.read_text().splitlines(), file.name


@pytest.mark.slow
def test_every_way_of_asking_gives_the_same_verdict(repo, case):
    expected, change = expected_in(case / "expected"), change_in(case)
    assert_the_agent_hook_agrees(repo, change, expected)
    assert ask("check") == verdict(expected)
    repo.stage()
    assert ask("git-hook", "pre-commit") == verdict(expected)
    repo.commit()
    for file in expectations(case):
        answers = {
            name: ask("check", "--base", "main", *flags_of(file), "--format", name) for name in FORMATS
        }
        assert answers == dict.fromkeys(FORMATS, verdict(expected_in(file))), file.name
    assert_status_and_done_agree(expected)


def assert_the_agent_hook_agrees(repo, change, expected):
    """Makes the change as an agent would. The hook tells of errors only."""
    # The record of a run that went wrong is honest, so an agent may write it. `check` refuses it later.
    damage = [
        found
        for found in errors(expected)
        if not (found.path.endswith(".trace") and RULES[found.rule].family == "run")
    ]
    ask_agent_hook("SessionStart")
    (path, content), *others = change.items()
    tool = {"tool_name": "Bash", "tool_input": {"command": "sh change.sh"}}
    # One tool call writes one file, so only such a change can be refused before it is made.
    if content and not others:
        write = {"file_path": str(repo.root / path), "content": content.decode()}
        tool = {"tool_name": "Write", "tool_input": write}
        assert ask_agent_hook("PreToolUse", **tool) == (bool(damage), damage)
    repo.write(change)
    assert ask_agent_hook("PostToolUse", **tool) == (False, damage)
    assert ask_agent_hook("Stop", last_assistant_message="I changed some files.") == (bool(damage), damage)


def assert_status_and_done_agree(expected):
    """`done` also needs everything proven, and replays once nothing else is in the way."""
    status = run("status", "--format", "json")
    # Loops and standing specs are locked, and have nothing to prove.
    lists = [
        entry
        for entry in json.loads(run("check", "--format", "json").stdout)["contracts"]
        if entry["dialect"] != "loop" and not entry["path"].startswith("openspec/specs/")
    ]
    assert (status.exit_code, sorted(read_json(status.stdout))) == verdict(expected)
    assert json.loads(status.stdout)["contracts"] == lists

    code, findings = ask("done", "--format", "json")
    if not lists:
        # With its list gone, `done` reports the loss and stops there.
        assert (code, findings) == verdict(expected)
        return
    assert not json.loads(status.stdout)["queue"]["done"]
    assert json.loads(run("status", "--format", "json").stdout)["queue"]["done"] == (code == 0)
    if not errors(expected) and all(entry["proven"] == entry["total"] for entry in lists):
        assert (code, findings) == ask("check", "--require-done", "--replay-all", "--format", "json")
    else:
        _, required = ask("check", "--require-done", "--format", "json")
        added = [found for found in findings if found not in expected]
        assert (code, [found for found in findings if found in expected]) == (1, expected)
        # `done` points at an open entry before a self-reported one, so the lines may differ.
        assert [(found.path, found.severity, found.rule) for found in added] == [
            (found.path, "error", found.rule)
            for found in required
            if found.rule == "done-too-early" and found not in expected
        ]
