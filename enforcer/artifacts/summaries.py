"""The lines in which test runners sum up a run.

Only such lines count, so a test named "reports an error" or a logged "3 failed logins" changes nothing.
"""

import re
from collections.abc import Iterator

from enforcer.artifacts.flaws import Flaw, Tally
from enforcer.core.text import quoted

_OUTCOMES = "passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \\w+"
# What CI services and workspace tools (turbo, pnpm, docker compose) put before each line.
_PREFIX = (
    r"(?m)^(?:(?:[^\t\n]{1,80}\t){0,2}\d{4}-\d\d-\d\dT[\d:.]+Z |\[\d\d:\d\d:\d\d\] "
    r"|[@\w./-]{1,80}[: ]test(?::\w+)?: |[\w.-]{1,80}-\d+ +\| )"
)

# Each row is (a word to look for first, which is cheaper than compiling; the start of a line).
# Lines of counts, such as "1 failed, 2 passed" or "Failed: 1, Passed: 2":
_COUNTS = (
    (" in ", rf"=* ?\d+ (?:{_OUTCOMES})(?:, \d+ [a-z ]+)* in [\d.]+ ?s"),  # pytest
    ("Tests", r"Tests:? +\d+ (?:passed|failed|skipped|todo|total|pending)"),  # jest, vitest, pest
    ("Test ", r"Test (?:Suites:|Files) +\d+ failed"),
    ("Errors", r"Errors +\d+ errors?$"),  # vitest, outside any test
    ("ing", r"\d+ (?:passing(?: \(\w+\))?|failing|pending)$"),  # mocha
    ("ed", r"\d+ (?:passed|failed|skipped|interrupted)(?: \([\d.]+\w+\))?$"),  # playwright
    ("ed", r"\d+ (?:passed|failed), \d+ (?:passed|failed)(?:, \d+ \w+)*\.?$"),
    (" fail", r"\d+ (?:pass|fail|error)$"),  # bun
    ("test result", r"test result: \w+\. \d+ passed"),  # cargo
    (" run: ", r"Summary \[.{1,20}\] [\d/]+ tests? run: "),  # nextest
    (" | ", r"(?:ok|FAILED) \| \d+ passed"),  # deno
    ("Passed:", r"(?:Passed|Failed|Skipped)! +- Failed: "),  # dotnet
    ("Test summary", r"Test summary: total: "),
    ("scenario", r"\d+ scenarios?(?: \(| passed,|$)"),  # cucumber, behave
)
# Lines that give a total, from which failures and skips are taken:
_TOTALS = (
    ("example", r"(\d+) examples?, \d+ failures?"),  # rspec
    ("failure", r"(?:\d+ doctests?, )?(\d+) (?:tests?|specs?|runs?), (?:\d+ assertions?, )?\d+ failures?"),
    ("Tests run:", r"(?:\[\w+\] +)?Tests run: (\d+), +Failures: "),  # maven, JUnit
    (" completed", r"(\d+) tests? completed, \d+ "),  # gradle
    ("Assertions", r"Tests: (\d+), Assertions: "),  # phpunit
    ("OK (", r"OK \((\d+) tests?\b"),
    ("Executed", r"Executed (\d+) tests?, with "),  # XCTest
)
_GO_OK = (("ok", r"ok[ \t]+\S+[ \t]+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])"),)
_PASSES = (
    ("> Task", r"> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$"),  # gradle gives no totals for a success
    ("% tests passed", r"100% tests passed"),  # ctest
    ("PASSED", r"\[  PASSED  \] [1-9]"),  # googletest
)
_FAILURES = (
    ("FAIL", r"--- FAIL: |FAIL(?:$|\t| +\S+[./]\w)"),  # go, jest, vitest
    ("FAILED", r"FAILED (?:\((?:failures|errors|unexpected)|\S+::)|\S+::\S+ FAILED"),  # unittest, pytest
    ("FAILED", r"test \S+ \.\.\. FAILED|\[  FAILED  \] |(?:> Task \S+|BUILD) FAILED"),  # cargo, gtest, gradle
    ("FAILURE", r"(?:\[\w+\] )?BUILD FAILURE|FAILURES!"),  # maven, phpunit
    ("!!!", r"!+ (?:Interrupted: |KeyboardInterrupt)"),  # pytest
    ("error: ", r"error: (?:could not compile|test failed)"),  # cargo
    ("FAILED", r"Build FAILED\."),  # dotnet
    ("Test Run", r"Test Run (?:Failed|Aborted)\."),
    ("% tests passed", r"\d\d?% tests passed"),  # ctest
    ("npm ", r"npm (?:ERR!|error) (?:Test failed|Lifecycle script `test)"),
    ("make", r"make(?:\[\d+\])?: \*\*\* .*Error \d+$"),
    ("Bail out!", r"Bail out!"),  # TAP
    ("[enforcer]", r"\[enforcer\] fail: "),
)
# These matter only where nothing else in the log passed.
_NO_TESTS = (
    ("o tests", r"=* ?no tests ran in |(?:Error: )?No tests (?:found|executed!)|No tests were found"),
    ("o tests", r"Tests +no tests|\[\w+\] No tests to run|ok\s.*\[no tests to run\]"),
    ("o test ", r"(?:Error: )?No test (?:files found|is available|matches)|\?\s.*\[no test files\]"),
    ("Tests are skipped", r"\[\w+\] Tests are skipped"),
    ("> Task", r"> Task \S*:test (?:NO-SOURCE|SKIPPED)"),
    ("collected", r"=* ?(?:\d+(?:/\d+)?|no) tests? collected"),
    ("1..0", r"1\.\.0\b"),
    ("npm ", r"npm (?:ERR!|error) Missing script|Error: no test specified"),
    ("not found", r"\S*sh: (?:line \d+: |\d+: )?\S+: (?:command )?not found\s*\Z"),
    ("No module named", r"\S*python[\d.]*(?:\.exe)?: No module named "),
)
_PASSED = {"passed", "passing", "pass", "succeeded", "xfailed", "xpassed", "flaky"}
_FAILED = {"failed", "failing", "fail", "failure", "failures", "error", "errors", "interrupted", "undefined"}
_SKIPPED = {"skipped", "skips", "pending", "incomplete", "excluded"}


def read_summaries(text: str) -> Tally | None:
    """Every run in the text, added up; None if there is none. Raises where a line tells of a failure."""
    text = re.sub(_PREFIX, "", text.replace("\xa0", " "))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    tallies = [
        *(_from_counts(line[0]) for line in _lines(text, _COUNTS)),
        *(_from_counts(line[0], total=int(line[1][:18])) for line in _lines(text, _TOTALS)),
        *_unittest(text),
        *_tap(text),
        *_go(text),
        *(Tally(passed=1) for _ in _lines(text, _PASSES)),
        *(Tally() for _ in _lines(text, _NO_TESTS)),
    ]
    failed = sum(tally.failed for tally in tallies)
    if not failed and (line := next(_lines(text, _FAILURES), None)):
        raise Flaw(f"reports a failure: {quoted(line[0])}")
    if not tallies and "test session starts ==" in text and "%]" not in text and "PASSED" not in text:
        raise Flaw("is cut off before its test run ends")
    return Tally(sum(tally.passed for tally in tallies), failed) if tallies else None


def _lines(text: str, rows: tuple[tuple[str, str], ...]) -> Iterator[re.Match[str]]:
    for word, pattern in rows:
        if word in text:
            yield from re.finditer(rf"(?m)^[ \t]*+(?:{pattern}).{{0,300}}", text)


def _from_counts(line: str, total: int | None = None) -> Tally:
    line = line.lower().partition(" <<< ")[0].partition(" - in ")[0]
    if re.search(r"\b(?:failed|failures|assertions): +\d", line):
        pairs = [(int(number), word) for word, number in re.findall(r"\b(\w++): +(\d{1,18})", line)]
    else:
        found = re.findall(r"(\d{1,18}) (?:(?:sub)?tests? |scenarios? (?=\w))?([a-z]+)", line)
        pairs = [(int(number), word) for number, word in found]
    passed, failed, skipped = (
        sum(number for number, word in pairs if word in words) for words in (_PASSED, _FAILED, _SKIPPED)
    )
    return Tally(passed if total is None else max(0, total - failed - skipped), failed)


def _unittest(text: str) -> Iterator[Tally]:
    if "Ran " in text:
        for total, notes in re.findall(
            r"(?m)^Ran (\d{1,18}) tests? in .*\n+((?:OK|FAILED|NO TESTS).*)", text
        ):
            counts = {name: int(number) for name, number in re.findall(r"[(,] ?([a-z ]+)=(\d{1,18})", notes)}
            failed = counts.get("failures", 0) + counts.get("errors", 0)
            yield Tally(max(0, int(total) - failed - counts.get("skipped", 0)), failed)


def _tap(text: str) -> Iterator[Tally]:
    # node:test ends with its own totals, which leave out the suites that its TAP lines count.
    if " fail " in text and (rows := re.findall(r"(?m)^[#ℹ] (pass|fail|cancelled) +(\d{1,18})$", text)):
        for word, number in rows:
            yield Tally(passed=int(number)) if word == "pass" else Tally(failed=int(number))
        return
    if "ok" not in text and "1.." not in text:
        return
    plans = [int(last) for last in re.findall(r"(?m)^1\.\.(\d{1,18})(?: *#.*)?$", text)]
    number = r"(?: |$)" if plans else r" \d+(?: |$)"
    points = re.findall(rf"(?m)^( *+)(not )?ok{number}(.*)", text)
    for _, negation, rest in points:
        excused = re.search(r"(?i)(?<!\\)# *(?:skip|todo)", rest)
        yield Tally() if excused else Tally(failed=1) if negation else Tally(passed=1)
    ran = sum(not indent for indent, _, _ in points)
    if ran < sum(plans) and (points or "TAP version" in text):
        raise Flaw(f"stops after {ran} of its {sum(plans)} planned tests")


def _go(text: str) -> Iterator[Tally]:
    if '"Action":' in text:
        for action, rest in re.findall(r'"Action": ?"(pass|fail|skip)"(.*)', text):
            yield Tally(int(action == "pass" and '"Test":' in rest), int(action == "fail"))
        return
    packages = len(list(_lines(text, _GO_OK)))
    # Go prints "ok" even for a package in which every test was skipped or filtered out.
    if "--- SKIP: " in text or "testing: warning: no tests to run" in text:
        yield Tally(passed=text.count("--- PASS: "))
    elif packages:
        yield Tally(passed=packages)
