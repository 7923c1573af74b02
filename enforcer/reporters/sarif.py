"""SARIF 2.1.0, in the subset and within the limits of GitHub code scanning."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from enforcer import __version__
from enforcer.check.report import Report
from enforcer.core.catalogue import RULES, Rule
from enforcer.core.findings import Finding
from enforcer.core.git.repository import encode_path
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters import explanation
from enforcer.reporters.alerts import describe, fingerprinted
from enforcer.reporters.grouping import SEVERITIES
from enforcer.reporters.json import harmless
from enforcer.reporters.line_hashes import line_hashes

# GitHub shows 5,000 results of a run, and refuses a file over 10 MB once gzipped.
MOST_RESULTS = 5000
MOST_BYTES = 9_000_000
_RULE_INDEX = {name: index for index, name in enumerate(RULES)}


def render(report: Report) -> str:
    findings = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    results = list(_within_size(_results(report, findings[:MOST_RESULTS])))
    notices = list(report.notices)
    if left_out := len(findings) - len(results):
        notices.append(
            f"Left out {counted(left_out, 'finding')} to fit GitHub's limits; --format json lists them all."
        )
    run = {
        "tool": {
            "driver": {"name": "Enforcer", "version": __version__, "rules": [*map(_rule, RULES.values())]}
        },
        "invocations": [
            {
                "executionSuccessful": True,
                "exitCode": 0 if report.ok else 1,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(notice)} for notice in notices
                ],
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return harmless(json.dumps(log, ensure_ascii=False))


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.reason},
        "help": {"text": rule.remedy, "markdown": explanation.markdown(rule)},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.gate.lower()]},
    }


def _line_hashes(report: Report, findings: Iterable[Finding]) -> dict[str, dict[int, str]]:
    lines = defaultdict(set)
    for finding in findings:
        lines[finding.path].add(finding.line or 1)
    read = report.snapshot.read if report.snapshot else lambda path: None
    return {
        path: line_hashes(content, wanted)
        for path, wanted in lines.items()
        if (content := read(path)) is not None
    }


def _results(report: Report, findings: Sequence[Finding]) -> Iterator[dict[str, Any]]:
    hashes = _line_hashes(report, findings)
    for finding, fingerprint in fingerprinted(findings):
        # A file that is gone has no line to hash.
        line_hash = hashes.get(finding.path, {}).get(finding.line or 1, fingerprint[16:])
        location = {
            "artifactLocation": {"uri": quote(encode_path(finding.path)) or ".", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": finding.line or 1, "startColumn": finding.column or 1},
        }
        details = {"criterion": finding.criterion, "commit": finding.commit}
        yield {
            "ruleId": finding.rule,
            "ruleIndex": _RULE_INDEX[finding.rule],
            "level": finding.severity,
            "message": _message(describe(finding)),
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"enforcer/v1": fingerprint, "primaryLocationLineHash": line_hash},
            "properties": {key: one_line(value, 200) for key, value in details.items() if value},
        }


def _within_size(results: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    size = 0
    for result in results:
        size += len(json.dumps(result))
        if size > MOST_BYTES:
            return
        yield result


def _message(text: str) -> dict[str, str]:
    """Escapes brackets and braces, which make links and placeholders in SARIF."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
