"""Each criterion with all that the page shows about it."""

from collections import Counter
from typing import NamedTuple

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Finding
from enforcer.reporters.html.media import Exhibit, Gallery
from enforcer.rules.evidence.model import Proof

# In the order of the progress bar.
STATES = ("proven", "unproven", "skipped", "open")


class Row(NamedTuple):
    criterion: Criterion
    state: str
    proof: Proof | None
    exhibits: list[Exhibit]
    findings: list[Finding]

    @property
    def texts(self) -> list[tuple[str, str]]:
        """Its locked text besides the claim and the category."""
        terms, claim = self.criterion.terms, self.criterion.claim
        return [(name, text) for name, text in terms.texts if text != claim and name != "category"]


class RowGroup(NamedTuple):
    entry: ContractReport
    rows: list[Row]

    @property
    def shares(self) -> list[tuple[str, int, float, float]]:
        """For each state present: its count, and its start and width in percent."""
        counts = Counter(row.state for row in self.rows)
        shares, start = [], 0.0
        for state in filter(counts.get, STATES):
            width = 100 * counts[state] / len(self.rows)
            shares.append((state, counts[state], round(start, 3), round(width, 3)))
            start += width
        return shares


def sections(report: Report, gallery: Gallery) -> list[RowGroup]:
    findings: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in report.findings:
        # In an audit, an id may have meant another criterion at that commit.
        if finding.severity != "note" and finding.rule != "criterion-deleted" and report.history is None:
            findings.setdefault((finding.path, finding.criterion), []).append(finding)
    # What the change brought gets the page's room first.
    passes = [(entry.path, *item) for entry in report.contracts for item in entry.proofs.items()]
    exhibits = {
        (path, position): [gallery.exhibit(artifact) for artifact in proof.artifacts]
        for path, position, proof in sorted(passes, key=lambda item: not item[2].new)
    }
    return [
        RowGroup(
            entry,
            [
                Row(
                    criterion,
                    _state(entry, criterion),
                    entry.proofs.get(criterion.position),
                    exhibits.get((entry.path, criterion.position), []),
                    findings.get((entry.path, criterion.label), []),
                )
                for criterion in entry.contract.criteria
            ],
        )
        for entry in sorted(report.contracts, key=lambda entry: not entry.changed)
    ]


def _state(entry: ContractReport, criterion: Criterion) -> str:
    if criterion.passing:
        return "proven" if entry.is_proven(criterion) else "unproven"
    if not entry.contract.has_statuses:
        return "locked"
    return "skipped" if criterion.state == "skip" else "open"
