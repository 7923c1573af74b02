"""Which of the results in a run decide a plan."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from enforcer.artifacts.results import ReportedTest
from enforcer.core.text import listed
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import SUITE
from enforcer.evidence.names import Named, is_bare, words
from enforcer.evidence.plans import TestPlan
from enforcer.runners.suites.results import Results
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest

Cases = dict[str, list[ReportedTest]]


def why_none(plan: TestPlan) -> str:
    """For a run that has no result for the plan."""
    if plan.check is not SUITE or not plan.files:
        return "no test of it ran"
    return (
        f"no test of it ran: {plan.files[0]} mentions it, but the id binds only in a test's name, "
        "or in a comment or annotation right above the test"
    )


def _class_of(case: ReportedTest) -> str | None:
    """The innermost, which Java reports as `Outer$Inner`, and .NET as `Outer+Inner`."""
    return re.split(r"[$+.]", case.name[-2])[-1] if case.name[1:] else None


class CaseFinder:
    def __init__(self, binder: Binder) -> None:
        self._binder, self._names = binder, binder.names
        self._naming = lru_cache(maxsize=4)(self._find_naming)

    def of(self, plan: TestPlan, results: Results) -> Cases:
        """By the name of each test that must have run."""
        named = Named(plan.contract, plan.criterion)
        found = {test.id: self._own(test, named, results) for test in plan.required}
        found |= {name: results.named(name) for name in plan.unplaced}
        if plan.check is SUITE:
            for path in plan.files:
                found |= self._in_other_language(path, named, results)
            found |= self._in_unread_tables(named, results, found)
        return found

    def _own(self, test: SourceTest, named: Named, results: Results) -> list[ReportedTest]:
        """Where only some of its rows name the criterion, those rows, and what failed around them."""
        cases, names = self._not_borrowed(test, results), self._names
        is_by_row = test.rows and named.is_among(names.in_test(test))
        if not is_by_row or named.is_among(names.of(test.path, test.name, test.criteria)):
            return cases
        own = [case for case in cases if not case.name or named.is_among(names.of(test.path, case.name))]
        # Vitest cuts a long value short, and the id may have been at its end.
        rows = [row.replace("'", "") for row in test.rows if named.is_among(names.of(test.path, [row]))]
        for case in cases:
            start, cut, _ = "".join(case.name[-1:]).replace("'", "").partition("…")
            if cut and case not in own and any(row.startswith(start) for row in rows):
                own.append(case)
        # A table that is skipped whole, or whose hook fails, is reported with its blanks unfilled.
        return own or [case for case in cases if case.status != "passed" and case.name == test.name]

    def _not_borrowed(self, test: SourceTest, results: Results) -> list[ReportedTest]:
        """Where a report names no files, one result must not serve two tests with the same name."""
        cases = results.of(test)
        if all(case.path for case in cases):
            return cases
        twins = [twin for twin in self._binder.twins(test) if any(case in cases for case in results.of(twin))]

        def owners(case: ReportedTest) -> list[SourceTest]:
            return [each for each in (test, *twins) if each.path.startswith(case.package)] or [test, *twins]

        cases = [case for case in cases if case.path or test in owners(case)]
        paths = sorted({each.path for case in cases for each in owners(case)})
        if len(cases) >= len(paths) or any(case.status != "passed" for case in cases):
            return cases
        message = f"the report does not say whether it or its namesake ran: {listed(paths, 3)}"
        return [replace(case, status="skipped", message=message) for case in cases]

    def _in_other_language(self, path: str, named: Named, results: Results) -> Cases:
        """A report gives a test's method, or else the display name in which the id stands."""
        passages = self._binder.passages(*named)
        # It may run from elsewhere, as an inherited test or a scenario does, but not as another that has the id.
        others = {case.id for test in self._binder.namesakes(*named) for case in results.of(test)}
        by_id: Cases = defaultdict(list)
        for case in self._naming(results, False).get(named.key, ()):
            if case.id not in others and (case.path == path or case.path not in passages):
                by_id[case.id].append(case)
        found = dict(by_id)
        for passage in passages[path]:
            cases = results.declared(path, passage.declared) if passage.declared else []
            cases = [case for case in cases if _class_of(case) not in passage.rivals]
            if cases or (passage.is_test and not by_id):
                earlier = found.setdefault(f"{path}::{passage.declared}", [])
                earlier += [case for case in cases if case not in earlier]
        known = {case.id for name, cases in found.items() for case in cases if name != case.id}
        return {name: cases for name, cases in found.items() if name not in known}

    def _in_unread_tables(self, named: Named, results: Results, found: Cases) -> Cases:
        """A row that comes from another file can prove nothing, since nothing locks it. Its failure counts."""
        failed = self._naming(results, True).get(named.key)
        if not failed or is_bare(words(named.criterion.id or "")):
            return {}
        known = {case.id for cases in found.values() for case in cases}
        known.update(case.id for test in self._binder.namesakes(*named) for case in results.of(test))
        written = (
            case
            for case in failed
            if case.path and language_of(case.path) and self._binder.is_source(case.path)
        )
        return {case.id: [case] for case in written if case.id not in known}

    def _find_naming(self, results: Results, only_failed: bool) -> dict[tuple[str, int], list[ReportedTest]]:
        found = defaultdict(list)
        for case in results.all:
            if case.status == "failed" or not only_failed:
                for named in self._names.of(case.path or "", case.name):
                    found[named.key].append(case)
        return dict(found)
