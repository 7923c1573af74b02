"""JUnit XML, in which every runner names its tests in a way of its own."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from enforcer.artifacts.results.model import ReportedTest, Status
from enforcer.core.patterns import regex

_SCRIPT = regex(r"[^\n]*\.[cm]?[jt]sx?")
_DOTTED = regex(r"[\w$-]+(?:(?:[.+\\]|::)[\w$-]+)*")
_RETRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def read(root: Element) -> list[ReportedTest]:
    """A class's dotted name opens the test's name, since only the project's files can say which part is a path."""
    tests = [_test(case, groups) for case, groups in _cases(root) if case.get("name")]
    # The totals are read too, so editing only the cases hides nothing.
    suites = [element for element in root.iter() if tag_of(element) in ("testsuites", "testsuite")]
    counts = (suite.get(name, "") for suite in suites for name in ("failures", "errors"))
    declared = any(count.isdecimal() and count.strip("0") for count in counts)
    stray = any(tag_of(child) in ("failure", "error") for suite in suites for child in suite)
    in_cases = any(
        tag_of(child) in ("failure", "error")
        for case, _ in _cases(root)
        if case.get("name")
        for child in case
    )
    if stray or (declared and not in_cases):
        tests.append(ReportedTest(None, (), "failed", message="a failure outside any test"))
    return tests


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
