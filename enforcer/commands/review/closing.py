"""Recording a sitting."""

from pathlib import Path

from enforcer.commands.amend.recording import record
from enforcer.commands.fix.writing import backup_folder
from enforcer.commands.review.sitting import Outcome, Sitting
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git.sides import working_snapshot
from enforcer.core.paths import OWN_FOLDER
from enforcer.core.text import counted


def close(sitting: Sitting, outcome: Outcome, reason: str, confirmed: bool, key: Path | None) -> str:
    """One amendment and one signature for everything. Returns what to tell the person."""
    repository = sitting.head.repository
    theirs = [path for path in outcome.proposal.edits if not path.startswith(OWN_FOLDER)]
    working = working_snapshot(repository)
    for path in theirs:
        # An agent may still be at work, and what it wrote since must be neither lost nor approved.
        if path in sitting.inbox.as_opened and working.blob_id(path) != sitting.inbox.as_opened[path]:
            raise EnforcerError(
                f"{path} has changed since this review began, so nothing was recorded.",
                "Stop whatever is writing to it, and run `enforcer review` again.",
            )
    # What a rejection puts back may never have been committed.
    rejects = any(decision.verb == "rejected" and decision.item.changes for decision in sitting.decisions)
    replaced = {path: working.read(path) for path in theirs} if rejects else {}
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
