"""JUnit reports, and their .NET and TestNG relatives. Imported late, with the XML parser."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from enforcer.artifacts.flaws import Flaw, Tally
from enforcer.artifacts.plain import text_of

# Root element -> the element of one test, and the attribute that holds its outcome.
_DIALECTS = {
    "TestRun": ("UnitTestResult", "outcome"),  # TRX
    "test-run": ("test-case", "result"),  # NUnit 3
    "test-results": ("test-case", "result"),  # NUnit 2, Pester
    "assemblies": ("test", "result"),  # xUnit.net
    "testng-results": ("test-method", "status"),
}
_PASSED = ("passed", "pass", "success")
_FAILED = ("failed", "fail", "failure", "error", "timeout", "aborted")


def xml_tally(content: bytes) -> Tally | None:
    try:
        root = ElementTree.fromstring(text_of(content).lstrip())
    except DefusedXmlException as error:
        raise Flaw("declares XML entities, which no test report needs") from error
    except (ParseError, ValueError) as error:
        raise Flaw("is truncated, or is not XML") from error
    if _name(root) in ("testsuites", "testsuite"):
        return _junit(root)
    if _name(root) not in _DIALECTS:
        return None
    element, attribute = _DIALECTS[_name(root)]
    outcomes = [test.get(attribute, "").lower() for test in _all(root, element)]
    return Tally(sum(map(outcomes.count, _PASSED)), sum(map(outcomes.count, _FAILED)))


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _all(root: Element, *names: str) -> Iterator[Element]:
    return (element for element in root.iter() if _name(element) in names)


def _declared_failures(suite: Element) -> int:
    counts = (suite.get(name, "") for name in ("failures", "errors"))
    return sum(int(count[:18]) for count in counts if count.isdecimal())


def _junit(root: Element) -> Tally:
    """The cases and the totals are both read, so editing only one of them hides nothing."""
    passed = sum(
        case.get("status") not in ("notrun", "disabled", "skipped")
        and not any(_name(child) in ("failure", "error", "skipped") for child in case)
        for case in _all(root, "testcase")
    )
    declared = map(_declared_failures, _all(root, "testsuites", "testsuite"))
    return Tally(passed, max(len(list(_all(root, "failure", "error"))), *declared))
