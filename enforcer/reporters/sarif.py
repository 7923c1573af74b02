"""SARIF 2.1.0, in the subset and within the limits of GitHub code scanning."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from enforcer.reporters.json import harmless
from enforcer.reporters.phrases import SEVERITIES

_WINDOW = 100
_END_OF_FILE = "\uffff"

# GitHub shows 5,000 results of a run, and refuses a file over 10 MB once gzipped.
_MOST_RESULTS = 5000
_MOST_BYTES = 9_000_000
_RULE_INDEX = {name: index for index, name in enumerate(RULES)}


def render(report: Report) -> str:
    findings = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    results = list(_within_size(_results(report, findings[:_MOST_RESULTS])))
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
        if size > _MOST_BYTES:
            return
        yield result


def _message(text: str) -> dict[str, str]:
    """Escapes brackets and braces, which make links and placeholders in SARIF."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def line_hashes(content: bytes, wanted: Collection[int]) -> dict[int, str]:
    """The `primaryLocationLineHash` by which GitHub code scanning follows an alert from commit to commit.

    It hashes the 100 characters from each line's start, less blanks, and adds how often they have occurred.
    It must equal the hash that GitHub's uploader computes, or the uploader warns of every result.
    """
    text = content.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE + "\0" * _WINDOW
    hashes: dict[int, str] = {}
    seen: Counter[bytes] = Counter()
    start = 0
    for line in range(1, max(wanted, default=0) + 1):
        # It counts as JavaScript does, in UTF-16 units.
        window = text[start : start + _WINDOW].encode("utf-16-be")[: 2 * _WINDOW]
        seen[window] += 1
        if line in wanted:
            hashes[line] = f"{_hash(window):x}:{seen[window]}"
        if not (start := text.find("\n", start) + 1):
            break
    return hashes


def _hash(window: bytes) -> int:
    value = 0
    for high, low in zip(window[::2], window[1::2], strict=True):
        value = (value * 37 + (high << 8 | low)) % 2**64
    return value
