"""TRX, and the other XML reports of .NET and TestNG."""

from itertools import islice
from xml.etree.ElementTree import Element

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.results.junit import dotted, tag_of
from enforcer.artifacts.results.model import ReportedTest, Status

# Root element -> the element of one test, and the attribute that holds its outcome.
DIALECTS = {
    "TestRun": ("UnitTestResult", "outcome"),  # TRX
    "test-run": ("test-case", "result"),  # NUnit 3
    "test-results": ("test-case", "result"),  # NUnit 2, Pester
    "assemblies": ("test", "result"),  # xUnit.net
    "testng-results": ("test-method", "status"),
}
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("passed", "pass", "success"), "passed"),
    **dict.fromkeys(("failed", "fail", "failure", "error", "timeout", "aborted"), "failed"),
}
_MOST_SEARCHED = 40


def read(root: Element) -> list[ReportedTest]:
    tag, attribute = DIALECTS[tag_of(root)]
    classes = {
        test.get("id"): method.get("className", "").partition(",")[0]
        for test in _all(root, "UnitTest")
        for method in _near(test, "TestMethod")
    }
    tests = []
    for test in _all(root, tag):
        status = _STATUSES.get(test.get(attribute, "").lower(), "skipped")
        if test.get("is-config") == "true" and status != "failed":  # TestNG's set-up methods
            continue
        name = test.get("testName") or test.get("fullname") or test.get("name") or "unnamed"
        message = next((element.text or "" for element in _near(test, "Message", "message")), "")
        tests.append(
            ReportedTest(None, _parts(name, classes.get(test.get("testId"), "")), status, message=message)
        )
    # A test host that crashes leaves the results so far, and only the summary says so.
    outcomes = {summary.get("outcome") for summary in _all(root, "ResultSummary")}
    if outcomes & {"Failed", "Aborted", "Error", "Timeout"} and all(
        test.status != "failed" for test in tests
    ):
        raise Flaw("shows that the run failed outside any test")
    return tests


def _all(root: Element, *tags: str) -> list[Element]:
    return [element for element in root.iter() if tag_of(element) in tags]


def _near(test: Element, *tags: str) -> list[Element]:
    """Among its first descendants, since a search of them all is quadratic where tests nest."""
    return [element for element in islice(test.iter(), _MOST_SEARCHED) if tag_of(element) in tags]


def _parts(name: str, owner: str) -> tuple[str, ...]:
    """xUnit gives a test's full name, and MSTest only the method's."""
    head, bracket, parameters = name.partition("(")
    parts = [head] if " " in head.strip() else dotted(head)
    if owner and len(parts) == 1:
        parts = [*dotted(owner), *parts]
    return (*parts[:-1], parts[-1] + bracket + parameters)
