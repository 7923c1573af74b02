"""Folding many findings of one kind into a few examples and a count."""

from collections.abc import Iterable
from typing import NamedTuple

from enforcer.core.catalogue.model import Severity
from enforcer.core.findings import Finding
from enforcer.core.text import counted, listed, one_line

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Group(NamedTuple):
    """The findings of one rule at one severity."""

    rule: str
    severity: Severity
    shown: tuple[Finding, ...]
    folded: tuple[Finding, ...]

    @property
    def total(self) -> int:
        return len(self.shown) + len(self.folded)

    @property
    def folded_summary(self) -> str:
        """Where the folded ones are: "a, b and 190 more in prd.json". Users' text is not escaped here."""
        labels: dict[str, dict[str, None]] = {}
        for finding in self.folded:
            names = labels.setdefault(finding.path, {})
            if finding.criterion is not None:
                names[finding.criterion] = None
        most = 8 if len(labels) == 1 else 3
        places = [
            f"{listed([one_line(name, 40) for name in names], most)} in {path}" if names else path
            for path, names in labels.items()
        ]
        if len(places) > 4:
            places[3:] = [f"and {counted(len(places) - 3, 'more file')}"]
        return "; ".join(places)


def group(findings: Iterable[Finding], most: int = 8, examples: int = 3) -> list[Group]:
    """Errors first, then in order of appearance. A kind with more than `most` shows only `examples`."""
    kinds: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        kinds.setdefault((finding.rule, finding.severity), []).append(finding)
    groups = []
    for (rule, severity), members in kinds.items():
        count = len(members) if len(members) <= most else examples
        groups.append(Group(rule, severity, tuple(members[:count]), tuple(members[count:])))
    return sorted(groups, key=lambda found: SEVERITIES.index(found.severity))
