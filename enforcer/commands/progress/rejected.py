"""What a person said no to, for the agent that takes the work up again."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from enforcer.check.report import Report
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.amendments.requests import rejections

if TYPE_CHECKING:
    from enforcer.rules.amendments.format import Rejection

# A note on a file or a setting belongs to no open criterion, so it is shown with any of them, for a while.
_RECENT = timedelta(days=3)
_MOST = 3


def rejection_notes(report: Report, contract: Contract, criterion: Criterion) -> list[str]:
    """Newest first, and the criterion's own before those on files."""
    kept = rejections(report.snapshot)[::-1] if report.snapshot else []
    wording = fingerprint(contract, criterion) if kept else None
    own = [entry for entry in kept if entry.fingerprint == wording]
    since = datetime.now(UTC) - _RECENT
    on_files = [entry for entry in kept if entry.file and entry.created_at > since and entry not in own]
    return list(map(_words, [*own, *on_files][:_MOST]))


def _words(rejection: "Rejection") -> str:
    about = f" about {rejection.file}" if rejection.file and rejection.request else ""
    return f"A person's note: {rejection.note} (They rejected {rejection.what}{about}.)"
