"""What is wrong with the amendment files of a change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from enforcer.amendments.ledger import Ledger, LedgerEntry, amendment_paths, read_amendment
from enforcer.amendments.requests import read_rejection
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.history import Commit
from enforcer.core.paths import AMENDMENTS_FOLDER, REJECTIONS_FOLDER
from enforcer.core.text import quoted


def check_amendments(ledger: Ledger, commits: Sequence[Commit]) -> Iterator[Finding]:
    approved = {change for entry in ledger.new if entry.approval for change in entry.changes}
    for entry in ledger.new:
        if not approved.issuperset(entry.changes):
            yield _unapproved(entry, ledger.strict)
    for path, error in ledger.unreadable.items():
        message = f"This is not an amendment that `enforcer amend` wrote: {error.problem}."
        yield Finding("amendment-unapproved", path, message, "Remove it, and ask a person to amend.", line=1)
    yield from _lost_records(ledger.base, ledger.head)
    yield from _lost_rejections(ledger.base, ledger.head)
    yield from _lost_successors(ledger, commits)


def _unapproved(entry: LedgerEntry, strict: bool) -> Finding:
    if entry.amendment.signature:
        lack = "has no valid signature from a key in the base's .enforcer/allowed_signers"
    elif entry.amendment.confirmed:
        lack = "was only confirmed at a terminal, which is not enough here"
    else:
        lack = "was neither confirmed nor signed"
    fix = "A person runs `enforcer amend` again, signing with an enrolled key"
    fix += ", or a reviewer with write access approves the pull request." if strict else "."
    message = f"The amendment {quoted(entry.amendment.reason, 60)} {lack}."
    return Finding("amendment-unapproved", entry.path, message, fix, line=1)


def _lost_records(base: Snapshot, head: Snapshot) -> Iterator[Finding]:
    """Past amendments that were removed or rewritten, which would let one be used a second time."""
    for path in amendment_paths(base):
        if base.blob_id(path) != head.blob_id(path) and not _is_reformatted(path, base, head):
            yield _lost(path, base.blob_id(path), head)


def _lost_rejections(base: Snapshot, head: Snapshot) -> Iterator[Finding]:
    """Without its record, a rejected request could be filed again."""
    for path in base.under(REJECTIONS_FOLDER):
        if base.blob_id(path) != head.blob_id(path) and read_rejection(base, path) != read_rejection(
            head, path
        ):
            yield _lost(path, base.blob_id(path), head, "rejection")


def _lost_successors(ledger: Ledger, commits: Sequence[Commit]) -> Iterator[Finding]:
    """Signed amendments that a branch dropped, which would revive the ones that they overruled."""
    kept = {change for entry in ledger.new if entry.approval for change in entry.changes}
    reached = {(change.contract, change.aspect, change.after) for change in kept if change.after}
    committed = {
        path: change.after
        for commit in (commits if reached else ())
        for path, change in commit.files.items()
        if path.startswith(AMENDMENTS_FOLDER) and change.after
    }
    for path, blob in committed.items():
        with suppress(DocumentError):
            entry = read_amendment(path, ledger.head.repository.read_object(blob))
            starts = {(step.contract, step.aspect, step.before) for step in set(entry.changes) - kept}
            if path not in ledger.head and entry.amendment.signature and starts & reached:
                yield _lost(path, blob, ledger.head)


def _lost(path: str, blob: str | None, head: Snapshot, kind: str = "amendment") -> Finding:
    return Finding(
        "policy-loosened",
        path,
        f"The record of a past {kind} was {'rewritten' if path in head else 'removed'}.",
        "Restore it with `enforcer check --fix`.",
        line=1,
        changes=(Change(path, "file", "", blob, head.blob_id(path)),),
        original=blob,
    )


def _is_reformatted(path: str, base: Snapshot, head: Snapshot) -> bool:
    with suppress(DocumentError):
        before, after = (read_amendment(path, side.read(path) or b"") for side in (base, head))
        return before == after
    return False
