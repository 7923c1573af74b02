"""A report in any of the formats that name each test."""

from typing import Any

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import dig, items, json_of, text_of
from enforcer.artifacts.results import go, jest, playwright
from enforcer.artifacts.results.model import ReportedTest


def read_results(content: bytes) -> list[ReportedTest] | None:
    """None for any other format. Raises Flaw where the report is broken, or its run was."""
    text = text_of(content).lstrip()
    if text.startswith("<"):
        return xml_results(text)
    if '"Action":' in text and (tests := go.read(text)) is not None:
        return tests
    return json_results(json_of(content)) if text.startswith(("{", "[")) else None


def json_results(report: Any) -> list[ReportedTest] | None:
    files = dig(report, "testResults")
    if isinstance(files, list) and all(isinstance(dig(file, "assertionResults"), list) for file in files):
        return jest.read(report)
    if dig(report, "config", "rootDir") or (items(report, "suites") and dig(report, "stats", "expected")):
        return playwright.read(report)
    return None


def xml_results(text: str) -> list[ReportedTest] | None:
    # The XML parser is slow to load, and most commits attach no such report.
    from xml.etree.ElementTree import ParseError

    from defusedxml import DefusedXmlException, ElementTree

    from enforcer.artifacts.results import junit, trx

    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise Flaw("declares XML entities, which no test report needs") from error
    except (ParseError, ValueError) as error:
        raise Flaw("is truncated, or is not XML") from error
    if junit.tag_of(root) in ("testsuites", "testsuite"):
        return junit.read(root)
    return trx.read(root) if junit.tag_of(root) in trx.DIALECTS else None
