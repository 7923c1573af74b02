"""The totals of a JUnit report, or of one of its .NET and TestNG relatives."""

from enforcer.artifacts.flaws import Tally
from enforcer.artifacts.plain import text_of
from enforcer.artifacts.results.model import tally_of
from enforcer.artifacts.results.reading import xml_results


def xml_tally(content: bytes) -> Tally | None:
    tests = xml_results(text_of(content))
    return None if tests is None else tally_of(tests)
