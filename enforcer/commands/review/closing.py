"""Recording a sitting."""

from pathlib import Path

from enforcer.commands.amend.recording import record, require_unchanged
from enforcer.commands.fix.writing import backup_folder
from enforcer.commands.review.sitting import Outcome, Sitting
from enforcer.core.files import write_atomically
from enforcer.core.git.sides import working_snapshot
from enforcer.core.paths import REQUESTS_FOLDER
from enforcer.core.text import counted


def close(sitting: Sitting, outcome: Outcome, reason: str, confirmed: bool, key: Path | None) -> str:
    """One amendment and one signature for everything. Returns what to tell the person."""
    repository = sitting.head.repository
    opened = sitting.inbox.as_opened
    require_unchanged(repository, {path: opened[path] for path in outcome.proposal.edits if path in opened})
    working = working_snapshot(repository)
    # What a rejection puts back or deletes, such as an attached file, may never have been committed.
    rejects = any(decision.verb == "rejected" for decision in sitting.decisions)
    at_risk = (path for path in outcome.proposal.edits if not path.startswith(REQUESTS_FOLDER))
    replaced = {path: working.read(path) for path in at_risk} if rejects else {}
    backups = backup_folder(repository)
    for path, content in replaced.items():
        if content is not None:
            write_atomically(backups / path, content)
    amendment = record(repository, outcome.proposal, reason or sitting.reason, confirmed, key)
    lines = [
        f"Recorded {counted(len(sitting.decisions), 'decision')}"
        + (f" in {amendment}." if amendment else "."),
        *([f"The files as they were are in {backups}"] if any(replaced.values()) else []),
        'It is all staged: git commit -m "Review"',
    ]
    return "\n".join(lines)
