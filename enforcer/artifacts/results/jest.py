"""The JSON report of Jest, which Vitest writes too."""

from collections.abc import Iterator
from typing import Any

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import dig, items, on_screen
from enforcer.artifacts.results.model import EXPECTED_TO_FAIL, ReportedTest, Status

_FILE_FAILED = "Test suite failed to run"


def read(report: Any) -> list[ReportedTest]:
    if dig(report, "wasInterrupted"):
        raise Flaw("shows that the run was interrupted")
    return [test for file in items(report, "testResults") for test in _in_file(file)]


def _in_file(file: Any) -> Iterator[ReportedTest]:
    path = str(dig(file, "name") or "") or None
    tests = [_test(path, test) for test in items(file, "assertionResults")]
    yield from tests
    message = on_screen(str(dig(file, "message") or ""))
    is_explained = any(test.status == "failed" for test in tests) and f"● {_FILE_FAILED}" not in message
    if dig(file, "status") == "failed" and not is_explained:
        yield ReportedTest(
            path, (), "failed", message=message.rpartition(_FILE_FAILED)[2].strip().split("\n\n")[0]
        )


def _test(path: str | None, test: Any) -> ReportedTest:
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
