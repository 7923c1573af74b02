"""Commands refuse an id that two lists have, so a fix that suggests one must name the list too."""

from collections.abc import Sequence
from dataclasses import replace

from enforcer.contracts.model import Contract
from enforcer.core.findings import Finding
from enforcer.core.text import shell_word

_COMMANDS = ("verify", "attach", "ask")


def with_full_names(findings: list[Finding], contracts: Sequence[Contract]) -> list[Finding]:
    if len(contracts) < 2:
        return findings
    paths = {contract.path for contract in contracts}

    def qualified(finding: Finding) -> Finding:
        label, fix = finding.criterion, finding.fix
        if label is None or finding.path not in paths or "enforcer " not in fix:
            return finding
        if not any(other.path != finding.path and other.find(label) for other in contracts):
            return finding
        bare, full = shell_word(label), shell_word(f"{finding.path}:{label}")
        for command in _COMMANDS:
            for end in " `":
                fix = fix.replace(f"enforcer {command} {bare}{end}", f"enforcer {command} {full}{end}")
        return replace(finding, fix=fix)

    return list(map(qualified, findings))
