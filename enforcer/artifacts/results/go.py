"""The events of `go test -json`. A result's path is its package's import path."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.results.model import ReportedTest, Status

_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_FRAMING = ("=== ", "--- ", "FAIL", "PASS", "# ", "ok ")


def event_in(line: str) -> dict[str, Any] | None:
    try:
        event = json.loads(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) and isinstance(event.get("Action"), str) else None


def read(text: str) -> list[ReportedTest] | None:
    """None where the text holds no event."""
    packages = defaultdict(list)
    builds: dict[str, list[str]] = defaultdict(list)
    for line in text.split("\n"):
        if event := event_in(line):
            if event["Action"].startswith("build-"):
                builds[str(event.get("ImportPath"))].append(str(event.get("Output", "")))
            else:
                packages[str(event.get("Package", ""))].append(event)
        elif line.startswith("FAIL\t") and line.endswith(" failed]"):  # before Go 1.24
            packages[line.split()[1]].append({"Action": "fail"})
    if not packages:
        return None
    return [test for package, events in packages.items() for test in _in_package(package, events, builds)]


def _in_package(
    package: str, events: list[dict[str, Any]], builds: dict[str, list[str]]
) -> Iterator[ReportedTest]:
    output: dict[str, list[str]] = defaultdict(list)
    running: dict[str, None] = {}
    any_failed, ending = False, None
    for event in events:
        action, name = event["Action"], str(event.get("Test") or "")
        if action == "output":
            output[name].append(str(event.get("Output", "")))
        elif action == "run":
            running[name] = None
        elif action in _STATUSES and name:
            running.pop(name, None)
            any_failed = any_failed or action == "fail"
            message = "" if action == "pass" else _message(output.pop(name, []))
            yield ReportedTest(package or None, tuple(name.split("/")), _STATUSES[action], message=message)
        elif action in _STATUSES:
            ending = event
    if ending is None and package:
        raise Flaw(f"ends before package {package} does")
    # Where a test panicked, the others that were running are not to blame.
    for name in () if any_failed else running:
        message = f"the process ended while it ran: {_message(output[name])}".rstrip(": ")
        yield ReportedTest(package or None, tuple(name.split("/")), "failed", message=message)
    if ending and ending["Action"] == "fail" and not any_failed and not running:
        message = _message(builds.get(str(ending.get("FailedBuild"))) or output[""])
        yield ReportedTest(package or None, (), "failed", message=message or "the package did not build")


def _message(output: list[str]) -> str:
    lines = [line.strip() for line in output if line.strip() and not line.strip().startswith(_FRAMING)]
    return next((line for line in lines if line.startswith("panic: ")), " ".join(lines[:5]))
