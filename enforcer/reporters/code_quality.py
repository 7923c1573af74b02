"""GitLab's Code Quality report, which a merge request shows with no token."""

import json
from collections.abc import Iterable
from typing import Any

from enforcer.check.report import Report
from enforcer.core.catalogue import Severity
from enforcer.core.findings import Finding
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import printable, text_hash
from enforcer.reporters.alerts import describe, fingerprinted
from enforcer.reporters.json import harmless

_SEVERITIES: dict[Severity, str] = {"error": "blocker", "warning": "minor", "note": "info"}


def render(report: Report) -> str:
    return _dump(_issue(finding, fingerprint) for finding, fingerprint in fingerprinted(report.findings))


def render_failure(cause: str, remedy: str) -> str:
    # An empty list would show as "no new problems".
    failure = Finding("could-not-check", CONFIG_PATH, f"Enforcer could not check: {cause}", remedy)
    return _dump([_issue(failure, cause)])


def _issue(finding: Finding, fingerprint: str) -> dict[str, Any]:
    return {
        "type": "issue",
        "engine_name": "enforcer",
        "check_name": finding.rule,
        "description": printable(describe(finding).replace("\n", " ")),
        # GitLab shows one of the issues that share a fingerprint.
        "fingerprint": text_hash(fingerprint)[:32],
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": printable(finding.path) or ".", "lines": {"begin": finding.line or 1}},
    }


def _dump(issues: Iterable[dict[str, Any]]) -> str:
    rows = ",\n".join(json.dumps(issue, ensure_ascii=False) for issue in issues)
    return harmless(f"[\n{rows}\n]" if rows else "[]")
