"""The JSON report of Playwright Test."""

import base64
import binascii
import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import dig, items, on_screen
from enforcer.artifacts.results.model import EXPECTED_TO_FAIL, ReportedTest, Status
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, slug

Loader = Callable[[str], bytes | None]
_PICTURES = {"image/png": "png", "image/jpeg": "jpg"}
_TEST_FILE = regex(r"\.(?:spec|test|e2e|setup)\.[cm]?[jt]sx?\b")


def read(report: Any, load: Loader = lambda path: None) -> list[ReportedTest]:
    """One result for each test and project. `load` fetches a screenshot that the report names."""
    root = str(dig(report, "config", "rootDir") or "").replace("\\", "/")
    tests = []
    for file in items(report, "suites"):
        for groups, spec in _specs(file):
            path = posixpath.join(root, str(dig(spec, "file") or dig(file, "file")))
            tests += [_test(path, groups, spec, test, load) for test in items(spec, "tests")]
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


def _test(path: str, groups: tuple[str, ...], spec: Any, test: Any, load: Loader) -> ReportedTest:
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


def _screenshots(result: Any, project: str, load: Loader) -> Iterator[tuple[str, bytes]]:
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
