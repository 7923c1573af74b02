"""Dropping the findings that a person has approved."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Change, Finding
from enforcer.rules.amendments.ledger import Ledger


def unwaived(findings: Iterable[Finding], comparison: Comparison, ledger: Ledger) -> Iterator[Finding]:
    """The findings that no approved amendment covers."""
    keys = {lineage.last.path: lineage.keys for lineage in comparison.lineages}
    used: Counter[Change] = Counter()
    for finding in findings:
        if not finding.changes or not ledger.new:
            yield finding
            continue
        known = keys.get(finding.path, ())
        # Entries without ids can read alike. Approval for one of them is not approval for each.
        shares = [
            (change._replace(subject="") if change.aspect == "wording" else change)
            for change in finding.changes
            if change.aspect in ("wording", "skip") and (finding.criterion or "").startswith("#")
        ]
        is_used_up = any(0 < ledger.copies_covered(change, known) <= used[change] for change in shares)
        if not is_used_up and ledger.covers(finding.changes, known):
            used.update(shares)
        elif not is_used_up and ledger.covers(finding.changes, known, pending=True):
            yield replace(
                finding, fix=f"An amendment covers this, once it is approved. Otherwise: {finding.fix}"
            )
        else:
            yield finding
