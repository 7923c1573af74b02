"""pytest and unittest, where a summary is missing or does not say enough."""

from collections.abc import Iterator

from enforcer.artifacts.flaws import Tally
from enforcer.artifacts.printed.lines import PYTEST_SUMMARY, line_start
from enforcer.core.patterns import regex

PYTEST_END = line_start(
    rf"{PYTEST_SUMMARY}|=*+ ?(?:no tests ran|(?:\d++(?:/\d++)?|no) tests? collected)|Results \([\d.]++s\):"
)
# A mark for each test, then how far the run has come: "[ 50%]" or "[1/2]".
PROGRESS = regex(r"(?m)^(?:\S+\.py )?([.sxXFER]++) ++\[ *+(\d{1,9})(?:%|/(\d{1,9}))\]$")
_UNITTEST = regex(r"(?m)^Ran (\d{1,18}) tests? in .*+\n++((?:OK|FAILED|NO TESTS).*)")
_UNITTEST_COUNT = regex(r"[(,] ?([a-z ]++)=(\d{1,18})")
_UNITTEST_PASS = regex(r"(?m)^(?:[sx]*+\.[.sx]*+|ok)$| \.\.\. ok$")


def pytest_progress(text: str) -> Iterator[Tally]:
    """With `-qq`, the marks are all that pytest prints."""
    if "]" in text and (lines := PROGRESS.findall(text)) and not PYTEST_END.search(text):
        marks = "".join(line[0] for line in lines)
        yield Tally(marks.count("."), marks.count("F") + marks.count("E"))


def unittest(text: str) -> Iterator[Tally]:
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
