"""A finding for another tool's list of alerts: its text, and what identifies it from run to run."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from enforcer.core.findings import Finding
from enforcer.core.text import one_line
from enforcer.reporters import blocks, phrases
from enforcer.reporters.words import word_diff


def describe(finding: Finding, log_lines: int = 8) -> str:
    lines = [
        one_line(phrases.statement(finding), 1000),
        f"Commit: {finding.commit[:7]}" if finding.commit else "",
        word_diff(finding.before, finding.after)[:1000],
        *blocks.log_lines(finding.log or "", log_lines),
        f"Fix: {one_line(finding.fix, 1000)}" if finding.fix else "",
    ]
    return "\n".join(filter(None, lines))


def fingerprinted(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """No line number goes in, so that an alert follows its criterion through the file."""
    seen: Counter[str] = Counter()
    for finding in findings:
        subject = finding.criterion or finding.message
        identity = hashlib.sha256(ascii((finding.rule, finding.path, subject, finding.commit)).encode())
        fingerprint = identity.hexdigest()[:32]
        seen[fingerprint] += 1
        yield finding, f"{fingerprint}:{seen[fingerprint]}"
