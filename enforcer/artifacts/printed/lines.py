"""The single lines in which test runners sum up a run."""

from collections.abc import Iterator
from re import Match, Pattern

from enforcer.artifacts.flaws import Tally
from enforcer.core.patterns import regex

Rows = tuple[tuple[str, Pattern[str]], ...]
_OUTCOMES = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w++"
PYTEST_SUMMARY = rf"=*+ ?\d++ (?:{_OUTCOMES})(?:, \d++ [a-z ]{{1,40}}){{0,12}} in [\d.]++ ?s"
# Where `enforcer verify` left out the middle of a long output, having judged the whole.
GAP = regex(r"(?m)^\[\d++ bytes of output left out\]$")
_NAMED_FIRST = regex(r"\b(?:failed|failures|assertions): ++\d")
_NAME_AND_NUMBER = regex(r"\b(\w++): ++(\d{1,18})")
_NUMBER_AND_NAME = regex(r"(\d{1,18}) (?:(?:sub)?tests? |scenarios? (?=\w))?([a-z]++)")


def line_start(pattern: str) -> Pattern[str]:
    """Matches a line that starts so, however far it is indented."""
    return regex(rf"(?m)^[ \t]*+(?:{pattern}).{{0,300}}")


def _rows(*rows: tuple[str, str]) -> Rows:
    return tuple((word, line_start(pattern)) for word, pattern in rows)


# Each row is (a word to look for first, which is cheaper than compiling; the start of a line).
# Lines of counts, such as "1 failed, 2 passed" or "Failed: 1, Passed: 2":
_COUNTS = _rows(
    (" in ", PYTEST_SUMMARY),
    ("Tests", r"Tests:? +\d+ (?:passed|failed|skipped|todo|total|pending)"),  # jest, vitest, pest
    ("Test ", r"Test (?:Suites:|Files) +\d+ failed"),
    ("Errors", r"Errors +\d+ errors?$"),  # vitest, outside any test
    ("ing", r"\d+ (?:passing(?: \(\w+\))?|failing|pending)$"),  # mocha
    ("ed", r"\d+ (?:passed|failed|skipped|interrupted)(?: \([\d.]++\w*+\))?$"),  # playwright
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
_TOTALS = _rows(
    ("example", r"(\d+) examples?, \d+ failures?"),  # rspec
    ("failure", r"(?:\d+ doctests?, )?(\d+) (?:tests?|specs?|runs?), (?:\d+ assertions?, )?\d+ failures?"),
    ("Tests run:", r"(?:\[\w+\] +)?Tests run: (\d+), +Failures: "),  # maven, JUnit
    (" completed", r"(\d+) tests? completed, \d+ "),  # gradle
    ("Assertions", r"Tests: (\d+), Assertions: "),  # phpunit
    ("OK (", r"OK \((\d+) tests?\b"),
    ("Executed", r"Executed (\d+) tests?, with "),  # XCTest
)
_PASSES = _rows(
    ("% tests passed", r"100% tests passed"),  # ctest
    ("PASSED", r"\[  PASSED  \] [1-9]"),  # googletest
)
_FAILURES = _rows(
    ("FAIL", r"--- FAIL: |FAIL(?:$|\t| +\S+[./]\w)"),  # go, jest, vitest
    ("FAILED", r"FAILED (?:\((?:failures|errors|unexpected)|\S+::)|(?=\S*::)\S++ FAILED"),  # unittest, pytest
    ("FAILED", r"test \S+ \.\.\. FAILED|\[  FAILED  \] |(?:> Task \S+|BUILD) FAILED"),  # cargo, gtest, gradle
    ("FAILURE", r"(?:\[\w+\] )?BUILD FAILURE|FAILURES!"),  # maven, phpunit
    ("!!!", r"!+ (?:Interrupted: |KeyboardInterrupt|_pytest\.outcomes\.Exit)"),  # pytest
    ("ERROR ", r"ERROR (?:collecting )?\S+\.py(?:::|$| - )"),
    ("process.exit", r"● ++process\.exit called with"),  # jest
    ("Unhandled", r"⎯++ Unhandled (?:Errors?|Rejection) ⎯"),  # vitest
    ("error: ", r"error: (?:could not compile|test failed)"),  # cargo
    ("Build ", r"Build (?:FAILED\.|failed with \d++ error\(s\))"),  # dotnet
    ("summary: ", r"Test (?:run )?summary: (?:Failed|Aborted|Minimum expected)"),
    ("** TEST", r"\*\* TEST (?:EXECUTE )?FAILED \*\*"),  # xcodebuild
    ("Test Run", r"Test Run (?:Failed|Aborted)\."),
    ("% tests passed", r"\d\d?% tests passed"),  # ctest
    ("npm ", r"npm (?:ERR!|error) (?:Test failed|Lifecycle script `test)"),
    ("make", r"make(?:\[\d+\])?: \*\*\* .*Error \d+$"),
    ("Bail out!", r"Bail out!"),  # TAP
    ("[enforcer]", r"\[enforcer\] fail: "),
)
# These matter only where nothing else in the log passed.
_NO_TESTS = _rows(
    ("o tests", r"=* ?no tests ran in |(?:Error: )?No tests (?:found|executed!)|No tests were found"),
    ("o tests", r"Tests +no tests|\[\w+\] No tests to run|ok\s.*\[no tests to run\]"),
    ("o test ", r"(?:Error: )?No test (?:files found|is available|matches)|\?\s.*\[no test files\]"),
    ("Tests are skipped", r"\[\w+\] Tests are skipped"),
    ("coverage: ", r"\S++[ \t]++coverage: [\d.]++% of statements"),  # go, for a package with no test
    ("No matching test", r"warning: No matching test cases"),  # swift
    ("collected", r"=* ?(?:\d+(?:/\d+)?|no) tests? collected"),
    ("1..0", r"1\.\.0\b"),
    ("npm ", r"npm (?:ERR!|error) Missing script|Error: no test specified"),
    ("not found", r"\S*sh: (?:line \d+: |\d+: )?\S+: (?:command )?not found\s*\Z"),
    ("No module named", r"\S*python[\d.]*(?:\.exe)?: No module named "),
)
_PASSED = {"passed", "passing", "pass", "succeeded", "flaky"}
_FAILED = {"failed", "failing", "fail", "failure", "failures", "error", "errors", "interrupted", "undefined"}
_SKIPPED = {"skipped", "skips", "pending", "incomplete", "excluded"}


def tallies(text: str) -> Iterator[Tally]:
    yield from (_from_counts(line[0]) for line in _lines(text, _COUNTS))
    yield from (_from_counts(line[0], total=int(line[1][:18])) for line in _lines(text, _TOTALS))
    yield from (Tally(passed=1) for _ in _lines(text, _PASSES))
    yield from (Tally() for _ in _lines(text, _NO_TESTS))


def first_failure(text: str) -> str | None:
    return next((line[0] for line in _lines(text, _FAILURES)), None)


def _lines(text: str, rows: Rows) -> Iterator[Match[str]]:
    for word, pattern in rows:
        if word in text:
            yield from pattern.finditer(text)


def _from_counts(line: str, total: int | None = None) -> Tally:
    line = line.lower().partition(" <<< ")[0].partition(" - in ")[0]
    if _NAMED_FIRST.search(line):
        pairs = [(int(number), word) for word, number in _NAME_AND_NUMBER.findall(line)]
    else:
        pairs = [(int(number), word) for number, word in _NUMBER_AND_NAME.findall(line)]
    passed, failed, skipped = (
        sum(number for number, word in pairs if word in words) for words in (_PASSED, _FAILED, _SKIPPED)
    )
    return Tally(passed if total is None else max(0, total - failed - skipped), failed)
