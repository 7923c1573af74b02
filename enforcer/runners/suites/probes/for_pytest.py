"""A pytest plugin. Its JUnit report has no paths, and shows neither retries nor an early exit."""

from __future__ import annotations

import inspect
import json
import os
from collections import Counter
from collections.abc import Generator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pytest

_HERE = Path(__file__)
_ONLY = {tuple(test) for test in json.loads(_HERE.with_suffix(".plan").read_text("utf-8"))}
_FILES = {test[0] for test in _ONLY}
_CLASSES = {test[-2].encode() for test in _ONLY if len(test) > 2}
_results: dict[str, dict[str, Any]] = {}
_stopped: list[str] = []
_calls: Counter[str] = Counter()
_failed_before: set[str] = set()
_collected: dict[str, dict[str, Any]] = {}


@lru_cache(maxsize=4096)
def _real(path: str) -> str:
    return os.path.realpath(path)


def _path(node: Any) -> str:
    return _real(str(getattr(node, "path", None) or node.fspath))


def _identity(item: Any) -> dict[str, Any]:
    if not hasattr(item, "enforcer_identity"):
        chain = item.listchain()
        files = [index for index, node in enumerate(chain) if isinstance(node, pytest.File)]
        name = [node.name for node in chain[files[-1] + 1 if files else -1 :] if node.name != "()"]
        function = inspect.unwrap(getattr(item, "function", None) or _identity)
        origin = []
        if function is not _identity and hasattr(function, "__code__"):
            origin = [_real(function.__code__.co_filename), *function.__qualname__.split(".")]
        item.enforcer_identity = {"path": _path(item), "name": name, "origin": origin}
    return dict(item.enforcer_identity)


def _without_case(test: dict[str, Any]) -> tuple[str, ...]:
    return (test["path"], *(part.partition("[")[0] for part in test["name"]))


def _message(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return f"is expected to fail: {report.wasxfail}".rstrip(": ")
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    crash = getattr(report.longrepr, "reprcrash", None)
    last_line = report.longreprtext.strip().rpartition("\n")[2] if crash is None else crash.message
    return str(last_line[4:] if last_line.startswith("E   ") else last_line)[:2000]


def _write() -> None:
    report = {"tests": list(_results.values()), "stopped": _stopped[0] if _stopped else None}
    _HERE.with_suffix(".report").write_text(json.dumps(report), "utf-8")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    error: Any = ((yield).excinfo or (None, None))[1]
    if type(error).__name__ == "ConftestImportFailure":
        cause = error.__cause__ or error
        message = f"conftest.py did not load: {type(cause).__name__}: {cause}"
        _results[""] = {
            "path": str(Path(error.path).parent),
            "name": [],
            "status": "failed",
            "message": message,
        }
        _write()


def _is_unwanted(path: Path) -> bool | None:
    """A file that names a wanted test's class may inherit the test."""
    if path.suffix != ".py" or path.name == "__init__.py" or not path.is_file() or _real(str(path)) in _FILES:
        return None
    return None if _CLASSES and any(name in path.read_bytes() for name in _CLASSES) else True


class _Narrowing:
    if int(pytest.__version__.partition(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            return _is_unwanted(collection_path)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self._is_wanted(_identity(item))]

    @staticmethod
    def _is_wanted(test: dict[str, Any]) -> bool:
        return _without_case(test) in _ONLY or tuple(test["origin"]) in _ONLY


def pytest_configure(config: Any) -> None:
    if _ONLY:
        config.pluginmanager.register(_Narrowing())


# What these two put on a report goes with it from an xdist worker to the process that writes.
@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    outcome = yield
    if not outcome.excinfo and not outcome.get_result().passed:
        outcome.get_result().enforcer = {"path": _path(collector), "name": []}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    calls, raised = _calls[item.nodeid], call.excinfo
    outcome = yield
    if not outcome.excinfo:
        report, raised = outcome.get_result(), raised or call.excinfo
        # Plugins that retry may hide the attempts that failed. One retries within this very hook.
        was_retried = _calls[item.nodeid] > calls
        report.enforcer = {**_identity(item), "flaky": was_retried or item.nodeid in _failed_before}
        if raised and not report.skipped:
            _failed_before.add(item.nodeid)
            report.enforcer_raised = "" if was_retried else raised.typename
            is_import = any(entry.name == "<module>" for entry in raised.traceback)
            report.enforcer_in_set_up = call.when == "setup" or is_import


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Generator[None, Any, None]:
    _calls[item.nodeid] += 1
    yield


def pytest_itemcollected(item: Any) -> None:
    _collected[item.nodeid] = _identity(item)  # now, before any fixture replaces the file system


def pytest_collectreport(report: Any) -> None:
    if hasattr(report, "enforcer"):
        _results[report.nodeid] = {**report.enforcer, "status": report.outcome, "message": _message(report)}


def pytest_runtest_logreport(report: Any) -> None:
    status = "skipped" if hasattr(report, "wasxfail") and not report.failed else report.outcome
    if status not in ("failed", "skipped") and (status, report.when) != ("passed", "call"):
        return
    message = "" if status == "passed" else _message(report)
    if status == "failed" and getattr(report, "enforcer_in_set_up", False):
        message = f"in set-up: {message}"
    if status == "passed" and getattr(report, "enforcer_raised", ""):
        status, message = "failed", f"raised {report.enforcer_raised}, which a hook reported as a pass"
    path, *name = report.nodeid.split("::")
    test = getattr(report, "enforcer", None) or {"path": path, "name": name}  # a worker that crashed
    key = report.nodeid
    if context := getattr(report, "context", None):
        subtest = " ".join(
            [str(context.msg or ""), *(f"{name}={value}" for name, value in context.kwargs.items())]
        )
        test = {**test, "name": [*test["name"], subtest.strip() or "subtest"], "flaky": False}
        key += f"::{len(_results)}"
    if _results.get(key, {}).get("status") != "failed":
        _results[key] = {**test, "status": status, "message": message}


def pytest_keyboard_interrupt(excinfo: Any) -> None:
    # pytest raises this one itself, after failures that the report already holds.
    if excinfo.typename != "Interrupted":
        _stopped.append(f"{excinfo.typename}: {excinfo.value}".rstrip(": "))


def pytest_internalerror(excinfo: Any) -> None:
    _stopped.append(f"{excinfo.typename}: {excinfo.value}")


def _add_deselected_cases(session: Any) -> None:
    """A test must not pass on some of its cases, unless the command itself, which is locked, chose them."""
    words = getattr(getattr(session.config, "invocation_params", None), "args", ())
    if any(str(word).startswith(("-k", "-m", "--deselect")) for word in words):
        return
    selected = {item.nodeid for item in getattr(session, "items", ())}
    tests = {_without_case(_collected[case]) for case in selected if case in _collected}
    for case, test in _collected.items():
        if case not in selected and _without_case(test) in tests:
            _results[case] = {**test, "status": "skipped", "message": f"{test['name'][-1]} was deselected"}


def pytest_sessionfinish(session: Any, exitstatus: int) -> None:
    _add_deselected_cases(session)
    if not hasattr(session.config, "workerinput") and (_results or exitstatus != pytest.ExitCode.USAGE_ERROR):
        _write()
