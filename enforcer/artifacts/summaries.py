"""What a log says of the test runs in it, from the lines that each runner prints.

Only a runner's own lines count, so a test named "reports an error" or a logged "3 failed logins" changes nothing.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from re import Match, Pattern

from enforcer.artifacts import reports
from enforcer.artifacts.reports import json_tally, xml_tally
from enforcer.artifacts.results import Flaw, Tally, tally_of
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

_Rows = tuple[tuple[str, Pattern[str]], ...]
_OUTCOMES = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w++"
_PYTEST_SUMMARY = rf"=*+ ?\d++ (?:{_OUTCOMES})(?:, \d++ [a-z ]{{1,40}}){{0,12}} in [\d.]++ ?s"
# Where `enforcer verify` left out the middle of a long output, having judged the whole.
_GAP = regex(r"(?m)^\[\d++ bytes of output left out\]$")
_NAMED_FIRST = regex(r"\b(?:failed|failures|assertions): ++\d")
_NAME_AND_NUMBER = regex(r"\b(\w++): ++(\d{1,18})")
_NUMBER_AND_NAME = regex(r"(\d{1,18}) (?:(?:sub)?tests? |scenarios? (?=\w))?([a-z]++)")

# A mark for each test, then how far the run has come: "[ 50%]" or "[1/2]".
_PROGRESS = regex(r"(?m)^(?:\S+\.py )?([.sxXFER]++) ++\[ *+(\d{1,9})(?:%|/(\d{1,9}))\]$")
_UNITTEST = regex(r"(?m)^Ran (\d{1,18}) tests? in .*+\n++((?:OK|FAILED|NO TESTS).*)")
_UNITTEST_COUNT = regex(r"[(,] ?([a-z ]++)=(\d{1,18})")
_UNITTEST_PASS = regex(r"(?m)^(?:[sx]*+\.[.sx]*+|ok)$| \.\.\. ok$")

_PLAN = regex(r"(?m)^1\.\.(\d{1,18})(?: *+#.*)?$")
_POINT = regex(r"(?m)^( *+)(not )?ok(?: |$)(\d++(?: |$))?(.*)")
_EXCUSED = regex(r"(?i)(?<!\\)# *+(?:skip|todo)")
_TAP_TOTALS = regex(r"(?m)^[#ℹ] (pass|fail|cancelled) ++(\d{1,18})$")
# node:test reports a file in which no test ran as one passing test, named by its path.
_FILE_AS_TEST = regex(r"(?m)^(?:✔|ok \d++ -) (?:(?:/|[A-Z]:\\).*|\S+)\.[cm]?[jt]sx?(?: \([\d.]{1,20}ms\))?$")
_DOTS_THEN_FAILURES = regex(r"(?m)^([.X]++)\n++Failed tests:$")
_CROSS = regex(r"(?m)^✖ (.*)")
_DOTS_WIDTH = 20

_GO_RESULT = regex(r"--- (PASS|FAIL|SKIP): (\S++)")
_GRADLE_TASK = regex(r"(?m)^(?:> Task )?((?::[\w.-]++)++)(?: (UP-TO-DATE|FROM-CACHE|NO-SOURCE|SKIPPED))?$")
_GRADLE_TEST = regex(
    r"test(?:\w*UnitTest)?|connected\w*AndroidTest"
    r"|(?:unit|int|integration|functional|acceptance|e2e|smoke|jvm|js|wasm|ios|macos|linux|native|desktop)\w*Test"
)
_DOTNET_COUNT = regex(r"([a-z]{1,20}): (\d{1,18})")

_GO_START = regex(r"(?m)^=== RUN ++((?:Test|Example)\S*+)")

# Keys that an application's own JSON is unlikely to have. It may well say "passed" and "failed".
_REPORT_KEY = regex(
    r'"(?:num(?:Passed|Failed)Tests|passes|unexpected|example_count|exitcode|keyword|reportFormat)": ?[\d"]'
    r'|"results":\s*+\{\s*+"tool"'
)
_JSON_START = regex(r'(?m)^(?:\{|\[(?=\{|$|"end",))|\{"num(?:Failed|Total)TestSuites"')
_NUMBER = regex(r'"(\w{1,30})": ?(\d{1,18})')
_XML_START = regex(
    r"(?m)^[ \t]*+(?:<\?xml[^<>]*+>)?<(testsuites?|TestRun|test-run|assemblies|testng-results)[\s/>]"
)
_XML_CONFIGURATION = regex(r"<(?:directory|file)[ >]")
_XML_FAILURE = regex(r"<(?:failure|error)[\s/>]")

# What CI services and workspace tools (turbo, pnpm, docker compose) put before each line.
_PREFIX = regex(
    r"(?m)^(?:(?:[^\t\n]{1,80}\t){0,2}\d{4}-\d\d-\d\dT[\d:.]++Z(?: |$)|\[\d\d:\d\d:\d\d\] "
    r"|[@\w./-]{1,80}[: ]test(?::\w++)?:(?: |$)|[\w.-]{1,80}-\d{1,9} ++\| )"
)


def _line_start(pattern: str) -> Pattern[str]:
    """Matches a line that starts so, however far it is indented."""
    return regex(rf"(?m)^[ \t]*+(?:{pattern}).{{0,300}}")


def _rows(*rows: tuple[str, str]) -> _Rows:
    return tuple((word, _line_start(pattern)) for word, pattern in rows)


# Each row is (a word to look for first, which is cheaper than compiling; the start of a line).
# Lines of counts, such as "1 failed, 2 passed" or "Failed: 1, Passed: 2":
_COUNTS = _rows(
    (" in ", _PYTEST_SUMMARY),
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


def _counted(text: str) -> Iterator[Tally]:
    yield from (_from_counts(line[0]) for line in _lines(text, _COUNTS))
    yield from (_from_counts(line[0], total=int(line[1][:18])) for line in _lines(text, _TOTALS))
    yield from (Tally(passed=1) for _ in _lines(text, _PASSES))
    yield from (Tally() for _ in _lines(text, _NO_TESTS))


def _first_failure(text: str) -> str | None:
    return next((line[0] for line in _lines(text, _FAILURES)), None)


def _lines(text: str, rows: _Rows) -> Iterator[Match[str]]:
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


_PYTEST_END = _line_start(
    rf"{_PYTEST_SUMMARY}|=*+ ?(?:no tests ran|(?:\d++(?:/\d++)?|no) tests? collected)|Results \([\d.]++s\):"
)


def _pytest_progress(text: str) -> Iterator[Tally]:
    """With `-qq`, the marks are all that pytest prints."""
    if "]" in text and (lines := _PROGRESS.findall(text)) and not _PYTEST_END.search(text):
        marks = "".join(line[0] for line in lines)
        yield Tally(marks.count("."), marks.count("F") + marks.count("E"))


def _unittest(text: str) -> Iterator[Tally]:
    start = 0
    for run in _UNITTEST.finditer(text) if "Ran " in text else ():
        counts = {name: int(number) for name, number in _UNITTEST_COUNT.findall(run[2])}
        failed = counts.get("failures", 0) + counts.get("errors", 0)
        passed = int(run[1]) - failed - counts.get("skipped", 0) - counts.get("expected failures", 0)
        # A class skipped in `setUpClass` is among the skips but not in the total. Only the marks tell the two apart.
        if passed <= 0 < int(run[1]) and _UNITTEST_PASS.search(text[start : run.start()]):
            passed = 1
        yield Tally(max(0, passed), failed)
        start = run.end()


def _tap(text: str) -> Iterator[Tally]:
    # node:test ends with its own totals, which leave out the suites that its TAP lines count.
    if " fail " in text and (rows := _TAP_TOTALS.findall(text)):
        passed = sum(int(number) for word, number in rows if word == "pass")
        if files := len(_FILE_AS_TEST.findall(text)):
            # Node 18 counts only files, and nests their tests.
            passed += sum(tally.passed for is_nested, tally in _points(text, False) if is_nested) - files
        yield Tally(max(0, passed), sum(int(number) for word, number in rows if word != "pass"))
    elif "ok" in text or "1.." in text:
        plans = [int(last) for last in _PLAN.findall(text)]
        points = list(_points(text, bool(plans)))
        yield from (tally for _, tally in points)
        ran = sum(not is_nested for is_nested, _ in points)
        if ran < sum(plans) and (points or "TAP version" in text) and not _GAP.search(text):
            raise Flaw(f"stops after {ran} of its {sum(plans)} planned tests")


def _points(text: str, is_planned: bool) -> Iterator[tuple[bool, Tally]]:
    for indent, negation, number, rest in _POINT.findall(text):
        if number or is_planned:
            outcome = Tally(failed=1) if negation else Tally(passed=1)
            yield bool(indent), Tally() if _EXCUSED.search(rest) else outcome


def _dots(text: str) -> Iterator[Tally]:
    """The dot reporter prints no totals: an X for a failure, and a dot for anything else."""
    if "X" not in text:
        return
    if run := _DOTS_THEN_FAILURES.search(text):
        failures = [name for name in _CROSS.findall(text, run.end()) if not _EXCUSED.search(name)]
        yield Tally(int("." in run[1] or bool(_marks_alone(text[: run.start()]))), len(failures))
    elif (marks := _marks_alone(text)) and not marks.strip(".X"):
        # Older versions list no failures.
        yield Tally(marks.count("."), marks.count("X"))


def _marks_alone(text: str) -> str:
    """The marks, where a run printed nothing else. A program's drawing has shorter or uneven rows."""
    rows = [row for row in text.split("\n") if row and not row.startswith(("$ ", "> ", "[enforcer] "))]
    widths = {len(row) for row in rows[:-1]}
    is_wrapped = len(widths) <= 1 and min(widths, default=_DOTS_WIDTH) >= _DOTS_WIDTH
    marks = "".join(rows)
    return marks if is_wrapped and not marks.strip(".sxXFE") else ""


_GO_OK = _line_start(r"ok[ \t]++\S++[ \t]++(?:[\d.]++s|\(cached\))(?!.*\[no tests to run\])")
_SWIFT_SUMMARY = _line_start(
    r"(?:\S{1,2} ++)?Test run with (\d{1,18}) tests?(?: in \d++ suites?)? (passed|failed)"
)
_SWIFT_SKIP = _line_start(r"\S{1,2} ++Test .{1,300} skipped(?:\.?$|: )")
# The testing platform's block of counts, and VSTest's.
_DOTNET = _line_start(
    r"(?:Test (?:run )?summary: (?:Passed!|Failed!|Zero tests ran).*+|Total tests: \d++)"
    r"((?:\n{1,2}+[ \t]*+[A-Za-z]++: \d++$){0,8})"
)


def _go(text: str) -> Iterator[Tally]:
    # Go prints "ok" even for a package in which every test was skipped or filtered out.
    if "--- SKIP: " in text or "testing: warning: no tests to run" in text:
        results = _GO_RESULT.findall(text)
        # A test whose subtests were all skipped is said to pass.
        parents = {name.rpartition("/")[0] for _, name in results}
        yield Tally(passed=sum(outcome == "PASS" and name not in parents for outcome, name in results))
    elif "ok" in text and (packages := len(_GO_OK.findall(text))):
        yield Tally(passed=packages)


def _gradle(text: str) -> Iterator[Tally]:
    """A success has no totals. A task that prints something is named again with its outcome, so the last line holds."""
    if "> Task" not in text and "BUILD SUCCESSFUL" not in text:
        return
    outcomes = dict(_GRADLE_TASK.findall(text))
    tasks = [task for task in outcomes if _GRADLE_TEST.fullmatch(task.rpartition(":")[2])]
    # On Android, `test` only gathers the tasks that do the work.
    gathering = {f"{task.rpartition(':')[0]}:test" for task in tasks if task.endswith("UnitTest")}
    for task in tasks:
        if task not in gathering:
            yield Tally(passed=int(outcomes[task] not in ("NO-SOURCE", "SKIPPED")))


def _swift(text: str) -> Iterator[Tally]:
    """Swift Testing's total includes the tests that it skipped."""
    if "Test run with " in text and (runs := _SWIFT_SUMMARY.findall(text)):
        passed = sum(int(total) for total, outcome in runs if outcome == "passed")
        failed = sum(outcome == "failed" for _, outcome in runs)
        yield Tally(max(0, passed - len(_SWIFT_SKIP.findall(text))), failed)


def _dotnet(text: str) -> Iterator[Tally]:
    for block in _DOTNET.finditer(text) if "summary: " in text or "Test Run Successful." in text else ():
        counts = {name: int(number) for name, number in _DOTNET_COUNT.findall(block[1].lower())}
        passed = counts.get("succeeded", counts.get("passed", int(not counts and "Passed!" in block[0])))
        yield Tally(passed, counts.get("failed", 0))


_VITEST_END = _line_start(r"Tests  ++(?:\d|no tests)|No test files found|BENCH ++Summary")
# Each row is (a word to look for first, a line, the line that ends its run). These come once in a run:
_OPENINGS = (
    ("test session starts", _line_start(r"=++ test session starts ="), _PYTEST_END),
    (
        "RUN ",
        _line_start(r"RUN ++v\d++\.\d"),
        _VITEST_END,
    ),
    ("running ", _line_start(r"running \d++ tests?$"), regex(r"test result: \w")),
    ("TAP version", regex(r"(?m)^TAP version \d"), _PLAN),
    ("Test run started", _line_start(r"\S{1,2} ++Test run started\."), _SWIFT_SUMMARY),
    ('["start"', _line_start(r'\["start",\{"total":'), _line_start(r'\["end",\{')),
)
# And these any number of times:
_STEPS = (
    ("::", _line_start(r"(?=\S*\.py::)\S++ (?:PASSED|SKIPPED|XFAIL|XPASS)\b"), _PYTEST_END),
    (") ... ", _line_start(r"test\w*+ \([\w.]++\) \.\.\."), regex(r"(?m)^Ran \d++ tests? in ")),
    ("✓", _line_start(r"✓ (?:\|?[\w@/-]++\|? ++)?\S+\.[cm]?[jt]sx? ++(?:\(\d++ tests?\b|> )"), _VITEST_END),
    (
        "PASS ",
        _line_start(r"PASS ++\S+\.[cm]?[jt]sx?(?: \([\d.]++ m?s\))?\n(?: .*+\n){0,5}? ++[✓√] "),
        _line_start("Tests: "),
    ),
    (
        " worker",
        _line_start(r"Running \d++ tests? using \d++ worker"),
        _line_start(r"\d++ (?:passed|failed|skipped|flaky)"),
    ),
    ("[ RUN      ]", _line_start(r"\[ RUN {6}\]"), _line_start(r"\[ ++(?:PASSED|FAILED) ++\] \d")),
)
_TICK = _line_start(r"[✓✔√] |PASS ++\S")
_CRASH = _line_start(
    r"Node\.js v\d|FATAL ERROR: |Fatal Python error|(?:Killed|Aborted|Segmentation fault)(?: \(core dumped\)|: \d++)?$"
    r"|at .*:\d++:\d++\)?$|\w*Error(?: \[\w++\])?: |\d++: 0x[\da-f]{6}|ELIFECYCLE |error Command failed"
)


def _is_cut_off(text: str, has_summary: bool) -> bool:
    # A run that began before the gap may have ended in it.
    text = _GAP.split(text)[-1]
    for word, opening, end in _OPENINGS:
        if word in text and len(opening.findall(text)) > len(end.findall(text)):
            return True
    for word, step, end in _STEPS:
        steps = list(step.finditer(text)) if word in text else []
        if steps and not end.search(text, steps[-1].start()):
            return True
    return _go_test_is_open(text) or _progress_stops(text) or (not has_summary and _dies(text))


def _go_test_is_open(text: str) -> bool:
    return "=== RUN" in text and not set(_GO_START.findall(text)) <= {
        name for _, name in _GO_RESULT.findall(text)
    }


def _progress_stops(text: str) -> bool:
    lines = list(_PROGRESS.finditer(text)) if "]" in text else []
    if not lines or _PYTEST_END.search(text, lines[-1].end()):
        return False
    return int(lines[-1][2]) != int(lines[-1][3] or 100)


def _dies(text: str) -> bool:
    """Marks that stop in the middle of a line, or ticks and then a crash as the last word."""
    if not text.endswith("\n") and "." in _marks_alone(text):
        return True
    last = next((row for row in reversed(text.split("\n")) if row and not row.startswith("[enforcer] ")), "")
    return bool(_CRASH.match(last) and _TICK.search(text))


def _take_reports(text: str) -> tuple[list[Tally], str]:
    """Their tallies, and the text without them: a report quotes what its tests printed."""
    tallies: list[Tally] = []
    if "<" in text:
        text = _take_xml(text, tallies)
    if '"Action":' in text:
        text = _take_go(text, tallies)
    if '":' in text and _REPORT_KEY.search(text):
        starts = [0, *(start.start() for start in _JSON_START.finditer(text)), len(text)]
        text = "".join(_take_json(text[start:end], tallies) for start, end in pairwise(starts))
    return tallies, text


def _take_json(piece: str, tallies: list[Tally]) -> str:
    if not (piece.startswith(("{", "[")) and _REPORT_KEY.search(piece)):
        return piece
    try:
        data, end = json.JSONDecoder().raw_decode(piece)
    except (ValueError, RecursionError):
        # A long report loses its middle when it is saved. Jest's and Mocha's totals come first.
        numbers = dict(reversed(_NUMBER.findall(piece, 0, 600)))
        known = {"numPassedTests", "numFailedTests"} <= set(numbers) or {"passes", "failures"} <= set(numbers)
        data, end = {**numbers, "stats": numbers} if known else None, 0
    if isinstance(data, list) and len(data) == 2 and data[0] == "end":  # Mocha's json-stream
        tally, end = json_tally({"stats": data[1]}), 0
    else:
        tally = json_tally(data) if not end or _REPORT_KEY.search(piece, 0, end) else None
    if tally is None:
        return piece
    tallies.append(tally)
    return piece[end:]


def _take_go(text: str, tallies: list[Tally]) -> str:
    lines = [(line, reports.event_in(line)) for line in text.split("\n")]
    events = [event for _, event in lines if event]
    if not events:
        return text
    if _GAP.search(text):
        # Tests and packages may have ended in the gap.
        actions = [event["Action"] for event in events if "Test" in event or event["Action"] == "fail"]
        tallies.append(Tally(actions.count("pass"), actions.count("fail")))
    else:
        tests = reports.read_go(text) or []
        # A test whose subtests were all skipped is said to pass.
        parents = {(test.path, test.name[:-1]) for test in tests}
        tallies.append(tally_of(t for t in tests if t.status == "failed" or (t.path, t.name) not in parents))
    return "\n".join(line for line, event in lines if not event)


def _take_xml(text: str, tallies: list[Tally]) -> str:
    kept, at = [], 0
    while start := _XML_START.search(text, at):
        closing = f"</{start[1]}>"
        tag_end = text.find(">", start.end() - 1) + 1
        if text[tag_end - 2 : tag_end] == "/>":
            end = tag_end
        elif (end := text.find(closing, start.end()) + len(closing)) < len(closing):
            if not _GAP.search(text, start.end()):
                raise Flaw("is cut off before its test report ends")
            end = len(text)
        report = text[start.start() : end]
        # PHPUnit's configuration also has <testsuites>.
        if "<testcase" in report or not _XML_CONFIGURATION.search(report):
            tallies.append(_xml_tally(report))
        kept.append(text[at : start.start()])
        at = end
    return "".join([*kept, text[at:]])


def _xml_tally(report: str) -> Tally:
    with suppress(Flaw):
        if tally := xml_tally(report.encode(errors="replace")):
            return tally
    # Its middle was cut, or a test printed into it.
    passed = report.count("<testcase") - report.count("<skipped")
    return Tally(max(0, passed), len(_XML_FAILURE.findall(report)))


_READERS = (
    *(_counted, _pytest_progress, _unittest, _tap, _dots),
    *(_go, _gradle, _swift, _dotnet),
)


def as_printed(text: str) -> str:
    """Without what CI services, workspace tools and pasting add to each line."""
    return "\n".join(line.rstrip() for line in _PREFIX.sub("", text.replace("\xa0", " ")).split("\n"))


def read_summaries(text: str) -> Tally | None:
    """Every run in the text, added up; None if there is none. Raises where one failed or never ended."""
    tallies, text = _take_reports(as_printed(text))
    tallies += (tally for read in _READERS for tally in read(text))
    if failed := sum(tally.failed for tally in tallies):
        return Tally(sum(tally.passed for tally in tallies), failed)
    if line := _first_failure(text):
        raise Flaw(f"reports a failure: {quoted(line)}")
    if _is_cut_off(text, has_summary=bool(tallies)):
        raise Flaw("is cut off before its test run ends")
    return Tally(sum(tally.passed for tally in tallies)) if tallies else None
