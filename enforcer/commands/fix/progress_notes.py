"""Keeping an agent's report when the `details` that it was written over are put back."""

from datetime import UTC, datetime

from enforcer.contracts.annotations import note_lets_out
from enforcer.contracts.dialects.structured.entries import progress_blocks, without_progress
from enforcer.core.patterns import regex

_REPORT = regex(
    r"(?i)\W*(?:done|complete[ds]?|finished|implemented|implementation complete|fixed|verified|tested|resolved"
    r"|successfully|status|progress|update[d:]|notes?|blocked|added|created|built)\b|\s*[✅✓✔]"
)


def with_progress(old: str, new: str) -> str:
    """`old`, then the info blocks that `new` added, then one for a report that took the place of the plan."""
    blocks = [block[0] for block in progress_blocks(new) if block[0] not in old]
    plan = without_progress(old).strip()
    report = without_progress(new).replace(plan, "", 1).strip()
    # A softened plan is no report, and would only mislead the next reader.
    if _REPORT.match(report) and not note_lets_out(report[:80], plan) and "</info" not in report:
        stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        blocks.append(f"<info added on {stamp}>\n{report}\n</info added on {stamp}>")
    return "\n".join([old, *blocks])
