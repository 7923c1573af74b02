"""The report for programs. `scripts/formats/report.py` describes it, and the tests hold the two together."""

import json
from collections.abc import Mapping
from typing import Any

from enforcer.check.report import AmendmentReport, ContractReport, Report
from enforcer.core.findings import Finding
from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.reporters.blocks import changed_tests

SCHEMA_VERSION = 1
# Valid in JSON, but a terminal would obey them or UTF-8 cannot hold them.
_UNSAFE = regex("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(report: Report) -> str:
    return dump(as_data(report))


def render_failure(cause: str, remedy: str) -> str:
    return dump({"schema_version": SCHEMA_VERSION, "ok": False, "error": {"cause": cause, "remedy": remedy}})


def as_data(report: Report) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "ok": report.ok,
        "base": report.base,
        "head": report.head,
        "contracts": [contract_data(entry) for entry in report.contracts],
        "findings": [_finding(finding) for finding in report.findings],
        "passes": [row for entry in report.contracts for row in _passes(entry)],
        "amendments": [_amendment(amendment) for amendment in report.amendments],
        "requests": [request._asdict() for request in report.requests],
        "notices": list(report.notices),
        "history": None if report.history is None else [revision._asdict() for revision in report.history],
    }


def dump(data: Mapping[str, Any]) -> str:
    """One line for each item of a list: easy to grep, and `indent` would switch off the C encoder."""
    members = []
    for key, value in data.items():
        if isinstance(value, list) and value:
            members.append(f'  "{key}": [\n    ' + ",\n    ".join(map(_encode, value)) + "\n  ]")
        else:
            members.append(f'  "{key}": {_encode(value)}')
    return harmless("{\n" + ",\n".join(members) + "\n}")


def harmless(document: str) -> str:
    """The same JSON without secrets, and with escapes for whatever a terminal or GitHub's runner would obey."""
    document = mask(document, by_name=False)
    if not document.isascii() or "\x7f" in document:
        document = _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", document)
    return document.replace("##[", "##\\u005b")


def contract_data(entry: ContractReport) -> dict[str, Any]:
    return {
        "path": entry.path,
        "dialect": entry.dialect,
        "total": entry.total,
        "passing": entry.passing,
        "proven": entry.proven,
        "verified": sum(proof.verified for proof in entry.proofs.values()),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "criterion": finding.criterion,
        "message": finding.message,
        "fix": finding.fix,
        "before": finding.before,
        "after": finding.after,
        "commit": finding.commit,
        "log": finding.log,
        "tests": [
            {"id": change.subject, "before": change.before, "after": change.after}
            for change in changed_tests(finding)
        ],
    }


def _passes(entry: ContractReport) -> list[dict[str, Any]]:
    path, proofs = entry.path, entry.proofs
    return [
        {
            "path": path,
            "line": criterion.line,
            "criterion": criterion.label,
            "new": proof.new,
            "proven": proof.proven,
            "verified": proof.verified,
            "awaits_replay": proof.awaits_replay,
            "level": proof.level,
            "artifacts": list(proof.artifacts),
            "check": proof.check,
            "agent_chosen": proof.agent_chosen,
            "project_wide": proof.project_wide,
            "notes": list(criterion.notes),
            "tests": [test._asdict() for test in proof.tests],
            "suspects": [
                {"path": one.path, "line": one.line, "message": one.message} for one in proof.suspects
            ],
            "flaky": proof.flaky,
            "locks_nothing": proof.locks_nothing,
            "remark": proof.remark,
            "caveat": proof.caveat,
        }
        for criterion in entry.contract.criteria
        if (proof := proofs.get(criterion.position))
    ]


def _amendment(amendment: AmendmentReport) -> dict[str, Any]:
    return amendment._asdict() | {"changes": [change._asdict() for change in amendment.changes]}
