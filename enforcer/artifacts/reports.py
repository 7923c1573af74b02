"""Test reports: a result for each test where the format gives one, and otherwise its totals."""

import base64
import binascii
import json
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from enforcer.artifacts.results import EXPECTED_TO_FAIL, Flaw, ReportedTest, Status, Tally, merged, tally_of
from enforcer.artifacts.text import dig, items, json_of, on_screen, text_of, xml_of
from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, slug

_GO_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_GO_FRAMING = ("=== ", "--- ", "FAIL", "PASS", "# ", "ok ")

_XML_OPENING = regex(r"<(?:[?!]|(?:\w+:)?(?:test|Test|assemblies))")
_XML_START = regex(r"<testsuites?[\s>]")
_JSON_START = regex(r'\{\s*"(?:num\w+|config|testResults)"')
_MOST_STARTS = 100

_FILE_FAILED = "Test suite failed to run"

_Loader = Callable[[str], bytes | None]
_PICTURES = {"image/png": "png", "image/jpeg": "jpg"}
_TEST_FILE = regex(r"\.(?:spec|test|e2e|setup)\.[cm]?[jt]sx?\b")

_COUNT = regex(r"\d{1,18}(\.0++)?")
# Where each runner keeps its totals: (keys down to them, the count of passes, the counts of failures).
_TOTALS = (
    ((), "numPassedTests", ("numFailedTests", "numFailedTestSuites")),  # jest, vitest
    (("stats",), "passes", ("failures",)),  # mocha, cypress
    (("stats",), "expected", ("unexpected",)),  # playwright
    (("results", "summary"), "passed", ("failed",)),  # CTRF
    (("summary",), "passed", ("failed", "error", "errors")),  # pytest-json-report
    ((), "passed", ("failed", "errors")),
)


def read_results(content: bytes) -> list[ReportedTest] | None:
    """None for any other format. Raises Flaw where the report is broken, or its run was."""
    text = text_of(content).lstrip()
    if _XML_OPENING.match(text) and text.rstrip().endswith(">"):
        return _xml_results(content)
    if '"Action":' in text and (tests := read_go(text)) is not None:
        return tests
    if (tests := _amid_output(decode(content, lenient=True).text)) is not None:
        return tests
    return _json_results(json_of(content)) if text.startswith(("{", "[")) else None


def _amid_output(text: str) -> list[ReportedTest] | None:
    """A runner that prints its report does so between what its tests and its package manager print."""
    decoder, found = json.JSONDecoder(strict=False), []
    for start in islice(_JSON_START.finditer(text), _MOST_STARTS):
        with suppress(ValueError, RecursionError):
            if (tests := _json_results(decoder.raw_decode(text, start.start())[0])) is not None:
                found.append(tests)
    if found:
        return merged(found)
    opening, end = _XML_START.search(text), text.find(">", text.rfind("</testsuite")) + 1
    return _xml_results(text[opening.start() : end].encode()) if opening else None


def _json_results(report: Any) -> list[ReportedTest] | None:
    files = dig(report, "testResults")
    if isinstance(files, list) and all(isinstance(dig(file, "assertionResults"), list) for file in files):
        return read_jest(report)
    if dig(report, "config", "rootDir") or (items(report, "suites") and dig(report, "stats", "expected")):
        return read_playwright(report)
    return None


def _xml_results(content: bytes) -> list[ReportedTest] | None:
    from enforcer.artifacts import xml_reports  # it loads the XML parser

    root = xml_of(content)
    if xml_reports.tag_of(root) in ("testsuites", "testsuite"):
        return xml_reports.read_junit(root)
    return xml_reports.read_trx(root) if xml_reports.tag_of(root) in xml_reports.DIALECTS else None


def event_in(line: str) -> dict[str, Any] | None:
    """The event of `go test -json` that the line holds, if any."""
    try:
        event = json.loads(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) and isinstance(event.get("Action"), str) else None


def read_go(text: str) -> list[ReportedTest] | None:
    """Reads `go test -json`, with each package's import path as the path. None where there is no event."""
    packages = defaultdict(list)
    builds: dict[str, list[str]] = defaultdict(list)
    for line in text.split("\n"):
        if event := event_in(line):
            if event["Action"].startswith("build-"):
                builds[str(event.get("ImportPath"))].append(str(event.get("Output", "")))
            else:
                packages[str(event.get("Package", ""))].append(event)
        elif line.startswith("FAIL\t") and line.endswith(" failed]"):  # before Go 1.24
            packages[line.split()[1]].append({"Action": "fail"})
    if not packages:
        return None
    return [test for package, events in packages.items() for test in _in_package(package, events, builds)]


def _in_package(
    package: str, events: list[dict[str, Any]], builds: dict[str, list[str]]
) -> Iterator[ReportedTest]:
    output: dict[str, list[str]] = defaultdict(list)
    running: dict[str, None] = {}
    any_failed, ending = False, None
    for event in events:
        action, name = event["Action"], str(event.get("Test") or "")
        if action == "output":
            output[name].append(str(event.get("Output", "")))
        elif action == "run":
            running[name] = None
        elif action in _GO_STATUSES and name:
            running.pop(name, None)
            any_failed = any_failed or action == "fail"
            message = "" if action == "pass" else _message(output.pop(name, []))
            yield ReportedTest(package or None, tuple(name.split("/")), _GO_STATUSES[action], message=message)
        elif action in _GO_STATUSES:
            ending = event
    if ending is None and package:
        raise Flaw(f"ends before package {package} does")
    # Where a test panicked, the others that were running are not to blame.
    for name in () if any_failed else running:
        message = f"the process ended while it ran: {_message(output[name])}".rstrip(": ")
        yield ReportedTest(package or None, tuple(name.split("/")), "failed", message=message)
    if ending and ending["Action"] == "fail" and not any_failed and not running:
        message = _message(builds.get(str(ending.get("FailedBuild"))) or output[""])
        yield ReportedTest(package or None, (), "failed", message=message or "the package did not build")


def _message(output: list[str]) -> str:
    lines = [line.strip() for line in output if line.strip() and not line.strip().startswith(_GO_FRAMING)]
    return next((line for line in lines if line.startswith("panic: ")), " ".join(lines[:5]))


def read_jest(report: Any) -> list[ReportedTest]:
    if dig(report, "wasInterrupted"):
        raise Flaw("shows that the run was interrupted")
    return [test for file in items(report, "testResults") for test in _in_file(file)]


def _in_file(file: Any) -> Iterator[ReportedTest]:
    path = str(dig(file, "name") or "") or None
    tests = [_jest_test(path, test) for test in items(file, "assertionResults")]
    yield from tests
    message = on_screen(str(dig(file, "message") or ""))
    is_explained = any(test.status == "failed" for test in tests) and f"● {_FILE_FAILED}" not in message
    if dig(file, "status") == "failed" and not is_explained:
        yield ReportedTest(
            path, (), "failed", message=message.rpartition(_FILE_FAILED)[2].strip().split("\n\n")[0]
        )


def _jest_test(path: str | None, test: Any) -> ReportedTest:
    given, failures = dig(test, "status"), items(test, "failureMessages")
    status: Status = given if given in ("passed", "failed") else "skipped"
    message = str(failures[0]).partition("\n    at ")[0] if failures and status == "failed" else ""
    if status == "passed" and dig(test, "failing"):
        status, message = "skipped", EXPECTED_TO_FAIL
    was_retried = bool(failures) or dig(test, "invocations") not in (None, 0, 1)
    line = dig(test, "location", "line")
    name = (*map(str, items(test, "ancestorTitles")), str(dig(test, "title")))
    flaky = status == "passed" and was_retried
    return ReportedTest(path, name, status, flaky, message, line=line if isinstance(line, int) else None)


def read_playwright(report: Any, load: _Loader = lambda path: None) -> list[ReportedTest]:
    """One result for each test and project. `load` fetches a screenshot that the report names."""
    root = str(dig(report, "config", "rootDir") or "").replace("\\", "/")
    tests = []
    for file in items(report, "suites"):
        for groups, spec in _specs(file):
            path = posixpath.join(root, str(dig(spec, "file") or dig(file, "file")))
            tests += [_playwright_test(path, groups, spec, test, load) for test in items(spec, "tests")]
    return [
        *tests,
        *(failure for error in items(report, "errors") for failure in _outside_tests(error, root)),
    ]


def _specs(file: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    pending: list[tuple[tuple[str, ...], Any]] = [((), file)]
    while pending:
        groups, suite = pending.pop()
        yield from ((groups, spec) for spec in items(suite, "specs"))
        pending += [
            ((*groups, str(dig(inner, "title"))), inner) for inner in reversed(items(suite, "suites"))
        ]


def _playwright_test(path: str, groups: tuple[str, ...], spec: Any, test: Any, load: _Loader) -> ReportedTest:
    last = (items(test, "results") or [None])[-1]
    given, message = dig(test, "status"), str(dig(last, "error", "message") or "")
    status: Status = "failed" if given == "unexpected" else "skipped"
    if given in ("expected", "flaky") and dig(test, "expectedStatus") == "failed":
        message = EXPECTED_TO_FAIL
    elif given in ("expected", "flaky") and dig(last, "status") == "passed":
        status = "passed"
    project, line = str(dig(test, "projectName") or ""), dig(spec, "line")
    return ReportedTest(
        path,
        (*filter(None, groups), str(dig(spec, "title"))),
        status,
        flaky=status == "passed" and given == "flaky",
        message=f"[{project}] {message}" if project and message else message,
        files=dict(_screenshots(last, project, load)),
        line=line if isinstance(line, int) else None,
    )


def _screenshots(result: Any, project: str, load: _Loader) -> Iterator[tuple[str, bytes]]:
    pictures = [item for item in items(result, "attachments") if str(dig(item, "contentType")) in _PICTURES]
    for number, picture in enumerate(pictures, 1):
        try:
            content = base64.b64decode(str(picture.get("body") or "")) or load(str(picture.get("path")))
        except (binascii.Error, ValueError):
            continue
        if content:
            stem = "-".join(filter(None, (project, str(picture.get("name")).partition(".")[0], str(number))))
            yield f"{slug(stem)}.{_PICTURES[picture['contentType']]}", content


def _outside_tests(error: Any, root: str) -> Iterator[ReportedTest]:
    """A test file that did not load. Any other such error, as of the web server, ends the run."""
    message = on_screen(str(dig(error, "message") or dig(error, "value") or ""))
    if message.startswith(("Error: No tests found", "Testing stopped early")):
        return
    text = f"{dig(error, 'location', 'file')}\n{message}\n{dig(error, 'stack')}".replace("\\", "/")
    for line in text.splitlines():
        if (start := line.rfind(root)) >= 0 and (ending := _TEST_FILE.search(line, start)):
            yield ReportedTest(line[start : ending.end()], (), "failed", message=message.partition("\n")[0])
            return
    raise Flaw(f"shows an error outside any test ({one_line(message, 150)})")


def json_tally(data: Any) -> Tally | None:
    """The totals count an expected failure as a pass, so the tests are read too, where the report lists them."""
    totals, tests = _totals(data), _json_results(data)
    if not tests:
        return totals
    listed = tally_of(tests)
    return Tally(listed.passed, max(listed.failed, totals.failed if totals else 0))


def xml_tally(content: bytes) -> Tally | None:
    tests = _xml_results(content)
    return None if tests is None else tally_of(tests)


def _has_count(totals: Any, name: str) -> bool:
    """Whether the count is there, also as the 3.0 or "3" that converters write."""
    return _COUNT.fullmatch(str(dig(totals, name))) is not None


def _count(totals: Any, name: str) -> int:
    return int(float(totals[name])) if _has_count(totals, name) else len(items(totals, name))


def _totals(data: Any) -> Tally | None:
    if isinstance(data, list):
        return _cucumber(data)
    if _has_count(dig(data, "summary"), "example_count"):  # rspec
        summary = data["summary"]
        failed = _count(summary, "failure_count") + _count(summary, "errors_outside_of_examples_count")
        return Tally(_count(summary, "example_count") - _count(summary, "pending_count") - failed, failed)
    for keys, passes, failures in _TOTALS:
        totals = dig(data, *keys)
        if any(_has_count(totals, name) for name in (passes, failures[0], "collected")):
            passed = _count(totals, passes) + _count(totals, "flaky")
            failed = max(_count(totals, name) for name in failures)
            broke = dig(data, "success") is False or _count(data, "errors") or _count(data, "exitcode")
            return Tally(passed, failed or int(bool(broke and passed)))
    return None


def _scenarios(features: list[Any]) -> Iterator[list[Any]]:
    for feature in features:
        for scenario in items(feature, "elements"):
            yield [dig(step, "result", "status") for step in items(scenario, "steps")]


def _cucumber(features: list[Any]) -> Tally | None:
    scenarios = list(_scenarios(features))
    if not scenarios:
        return None
    passed = sum(bool(steps) and all(step == "passed" for step in steps) for steps in scenarios)
    failed = sum(any(step in ("failed", "undefined", "ambiguous") for step in steps) for steps in scenarios)
    return Tally(passed, failed)
