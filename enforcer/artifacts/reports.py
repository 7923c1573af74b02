"""The totals of a test report in JSON."""

from collections.abc import Iterator
from typing import Any

from enforcer.artifacts.flaws import Tally
from enforcer.artifacts.plain import dig, items
from enforcer.artifacts.results.model import tally_of
from enforcer.artifacts.results.reading import json_results
from enforcer.core.patterns import regex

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


def _has_count(totals: Any, name: str) -> bool:
    """Whether the count is there, also as the 3.0 or "3" that converters write."""
    return _COUNT.fullmatch(str(dig(totals, name))) is not None


def _count(totals: Any, name: str) -> int:
    return int(float(totals[name])) if _has_count(totals, name) else len(items(totals, name))


def json_tally(data: Any) -> Tally | None:
    """The totals count an expected failure as a pass, so the tests are read too, where the report lists them."""
    totals, tests = _totals(data), json_results(data)
    if not tests:
        return totals
    listed = tally_of(tests)
    return Tally(listed.passed, max(listed.failed, totals.failed if totals else 0))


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
