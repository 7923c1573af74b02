"""Stands in for `python -m unittest`, which writes no report."""

from __future__ import annotations

import inspect
import json
import os
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_HERE = Path(__file__)
_ONLY = {tuple(test) for test in json.loads(_HERE.with_suffix(".plan").read_text("utf-8"))}
_results: dict[str, dict[str, Any]] = {}
_planned: dict[str, dict[str, Any]] = {}


def _cases(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.TestSuite):
        for test in suite:
            yield from _cases(test)
    else:
        yield suite


def _file_of(module: str) -> str:
    """Of a module that could not be imported. A package is its folder."""
    for folder in sys.path:
        for path in (Path(folder, *module.split(".")).with_suffix(".py"), Path(folder, *module.split("."))):
            if path.exists():
                return os.path.realpath(path)
    return module


def _identity(test: Any) -> dict[str, Any]:
    kind, method = type(test), getattr(test, "_testMethodName", str(test))
    if kind.__module__ == "unittest.loader":
        return {"path": _file_of(method), "name": [], "origin": []}
    path = os.path.realpath(getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__)
    function = inspect.unwrap(getattr(kind, method, _cases))
    origin = []
    if function is not _cases and hasattr(function, "__code__"):
        origin = [os.path.realpath(function.__code__.co_filename), *function.__qualname__.split(".")]
    name = [test.id()] if kind.__module__ == "doctest" else [*kind.__qualname__.split("."), method]
    return {"path": path, "name": name, "origin": origin}


def _record(test: Any, status: str, message: str = "") -> None:
    if hasattr(test, "test_case"):  # a subtest
        parent = _planned.get(test.test_case.id()) or _identity(test.test_case)
        own = test.id()[len(test.test_case.id()) :].strip()
        affected = {test.id(): {**parent, "name": [*parent["name"], own]}}
    elif isinstance(test, unittest.TestCase):
        affected = {test.id(): _planned.get(test.id()) or _identity(test)}
    else:  # "setUpClass (shop.TestCart)", which stands for each test in there
        owner = test.id().partition("(")[2].rstrip(")")
        affected = {key: planned for key, planned in _planned.items() if key.startswith(f"{owner}.")}
    for key, identity in affected.items():
        if _results.get(key, {}).get("status") != "failed":
            _results[key] = {**identity, "status": status, "message": message[:2000]}


def _described(error: Any) -> str:
    text = str(error[1]).strip()
    return text.rpartition("\n")[2] if text.startswith("Failed to ") else f"{error[0].__name__}: {text}"


class _Result(unittest.TextTestResult):
    def addSuccess(self, test: Any) -> None:
        super().addSuccess(test)
        _record(test, "passed")

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        _record(test, "failed", _described(err))

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        _record(test, "failed", _described(err))

    def addSkip(self, test: Any, reason: str) -> None:
        super().addSkip(test, reason)
        _record(test, "skipped", str(reason))

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        super().addExpectedFailure(test, err)
        _record(test, "skipped", "is expected to fail")

    def addUnexpectedSuccess(self, test: Any) -> None:
        super().addUnexpectedSuccess(test)
        _record(test, "failed", "passed, but is expected to fail")

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        _record(subtest, "failed" if err else "passed", _described(err) if err else "")


def _is_wanted(test: dict[str, Any]) -> bool:
    return not test["name"] or (test["path"], *test["name"]) in _ONLY or tuple(test["origin"]) in _ONLY


class _Runner(unittest.TextTestRunner):
    resultclass: Any = _Result

    def run(self, test: Any) -> Any:
        if _ONLY:
            test = unittest.TestSuite(case for case in _cases(test) if _is_wanted(_identity(case)))
        _planned.update((case.id(), _identity(case)) for case in _cases(test))
        result = super().run(test)
        stopped = "a test asked it to" if result.shouldStop and result.wasSuccessful() else None
        report = {"tests": list(_results.values()), "stopped": stopped}
        _HERE.with_suffix(".report").write_text(json.dumps(report), "utf-8")
        return result


if __name__ == "__main__":
    unittest.main(module=None, argv=["python -m unittest", *sys.argv[1:]], testRunner=_Runner)
