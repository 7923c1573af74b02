"""Test reports in XML: JUnit, TRX and their relatives."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from xml.etree.ElementTree import Element

from enforcer.artifacts.results import EXPECTED_TO_FAIL, Flaw, ReportedTest, Status, merged
from enforcer.core.patterns import regex

_SCRIPT = regex(r"[^\n]*\.[cm]?[jt]sx?")
_DOTTED = regex(r"[\w$-]+(?:(?:[.+\\]|::)[\w$-]+)*")
_RETRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")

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


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def read_junit(root: Element) -> list[ReportedTest]:
    """A class's dotted name opens the test's name, since only the project's files can say which part is a path."""
    cases = [(case, groups) for case, groups in _cases(root) if case.get("name")]
    shards: dict[int, list[ReportedTest]] = defaultdict(list)
    numbers = _shard_numbers(root)
    for case, groups in cases:
        shards[numbers.get(case, 0)].append(_test(case, groups))
    tests = _of_bun(cases) if root.get("name") == "bun test" else merged(shards.values())
    # The totals are read too, so editing only the cases hides nothing.
    suites = [element for element in root.iter() if tag_of(element) in ("testsuites", "testsuite")]
    counts = (suite.get(name, "") for suite in suites for name in ("failures", "errors"))
    declared = any(count.isdecimal() and count.strip("0") for count in counts)
    stray = any(tag_of(child) in ("failure", "error") for suite in suites for child in suite)
    in_cases = any(tag_of(child) in ("failure", "error") for case, _ in cases for child in case)
    if stray or (declared and not in_cases):
        tests.append(ReportedTest(None, (), "failed", message="a failure outside any test"))
    return tests


def _shard_numbers(root: Element) -> dict[Element, int]:
    """Of the cases in shards' reports that were joined. Each shard has a copy of a suite, and runs other tests."""
    copies = defaultdict(list)
    for suite in _all(root, "testsuite"):
        cases = [child for child in suite if tag_of(child) == "testcase"]
        names = tuple((case.get("classname"), case.get("file"), case.get("name")) for case in cases)
        # Playwright's host name is the browser. Node names no file, so its namesakes may be other tests.
        if cases and names[0][:2] != ("test", None):
            copies[suite.get("name"), suite.get("hostname"), names].append(cases)
    return {
        case: number
        for suites in copies.values()
        if all(sum(not _near(case, "skipped") for case in row) <= 1 for row in zip(*suites, strict=True))
        for number, cases in enumerate(suites)
        for case in cases
    }


def _of_bun(cases: list[tuple[Element, tuple[str, ...]]]) -> list[ReportedTest]:
    """Its `classname` has the groups backwards, and it reports a hook or a file that fails as a test."""
    tests = []
    for case, (file, *groups) in (case for case in cases if case[1]):
        title = case.get("name", "")
        # With flat suites, and before Bun had nested ones, only the names show the groups.
        name = (*groups, title) if groups else tuple(title.split(" > "))
        tests.append(replace(_test(case, ()), path=case.get("file", file), name=name))
    hooks = {
        (test.path, test.name[:-1]): test
        for test in tests
        if test.status == "failed" and test.name[-1] in ("(unnamed)", "(unhandled error)")
    }

    def with_its_hooks(test: ReportedTest) -> ReportedTest:
        around = (hooks.get((test.path, test.name[:length])) for length in range(len(test.name)))
        if (hook := next(filter(None, around), None)) is None:
            return test
        name = () if test is hook and not test.name[1:] else test.name
        return replace(test, name=name, status="failed", message=f"in set-up: {hook.message}")

    return list(map(with_its_hooks, tests))


def _cases(root: Element) -> Iterator[tuple[Element, tuple[str, ...]]]:
    pending: list[tuple[Element, tuple[str, ...]]] = [(root, ())]
    while pending:
        element, groups = pending.pop()
        if tag_of(element) == "testcase":
            yield element, groups
        elif tag_of(element) == "testsuite":
            groups = (*groups[-20:], element.get("name", ""))
        pending += [(child, groups) for child in reversed(element)]


def _test(case: Element, groups: tuple[str, ...]) -> ReportedTest:
    children = {tag_of(child): child for child in case}
    verdict = next((children[tag] for tag in ("failure", "error", "skipped") if tag in children), None)
    if "skipped" in children and children["skipped"].get("type") == "todo":  # node, where it may fail
        verdict = children["skipped"]
    status: Status = "passed" if verdict is None else "skipped" if tag_of(verdict) == "skipped" else "failed"
    message = "" if verdict is None else verdict.get("message") or (verdict.text or "").strip()
    path, name = _names(case, groups, message)
    if verdict is not None and verdict.get("type") == "pytest.xfail":
        message = EXPECTED_TO_FAIL
    # Node reports a file that holds no test as a test that passed.
    if status == "passed" and (not name or case.get("status") in ("notrun", "disabled", "skipped")):
        status = "skipped"
    flaky = status == "passed" and any(tag in children for tag in _RETRIES)
    return ReportedTest(path, name, status, flaky, message)


def _names(case: Element, groups: tuple[str, ...], message: str) -> tuple[str | None, tuple[str, ...]]:
    path, owner, name = case.get("file"), case.get("classname", ""), case.get("name", "")
    if _SCRIPT.fullmatch(name) and (owner == name or (owner == "test" and not groups and _is_path(name))):
        return name, ()
    if owner == "test":  # node
        return path, (*groups, name)
    if _SCRIPT.fullmatch(owner):  # Vitest, Playwright
        return owner, tuple(name.replace(" › ", " > ").split(" > "))
    if message.startswith("collection ") and not owner:  # pytest, for a whole module
        return name.replace(".", "/") + ".py", ()
    if _DOTTED.fullmatch(owner) and not (" " in name and name.endswith(owner)) and owner != name:
        return path, (*dotted(owner), *(name.split("::") if _DOTTED.fullmatch(name) else [name]))
    return path, (name,) if owner in name else (owner, name)


def _is_path(name: str) -> bool:
    """Not a title such as "loads config.js"."""
    return " " not in name or name.startswith("/") or name[1:3] == ":\\"


def dotted(name: str) -> list[str]:
    for joint in ("::", "+", "\\"):
        name = name.replace(joint, ".")
    return name.split(".")


def read_trx(root: Element) -> list[ReportedTest]:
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
