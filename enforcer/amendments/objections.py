"""What is wrong with the amendment files of a change."""

from collections.abc import Iterator
from contextlib import suppress

from enforcer.amendments.ledger import Entry, Ledger, amendment_paths, read_amendment
from enforcer.errors import DocumentError
from enforcer.findings import Change, Finding
from enforcer.git import Snapshot
from enforcer.text import quoted


def judge_amendments(ledger: Ledger) -> Iterator[Finding]:
    approved = {change for entry in ledger.new if entry.approval for change in entry.changes}
    for entry in ledger.new:
        if not approved.issuperset(entry.changes):
            yield _unapproved(entry, ledger.strict)
    for path, error in ledger.unreadable.items():
        message = f"This is not an amendment that `enforcer amend` wrote: {error.problem}."
        yield Finding("amendment-unapproved", path, message, "Remove it, and ask a person to amend.", line=1)
    yield from _lost_records(ledger.base, ledger.head)


def _unapproved(entry: Entry, strict: bool) -> Finding:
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
    """Without its record, a spent amendment could be brought back and used again."""
    for path in amendment_paths(base):
        before, after = base.blob_id(path), head.blob_id(path)
        if before != after and not _is_reformatted(path, base, head):
            yield Finding(
                "policy-loosened",
                path,
                f"The record of a past amendment was {'rewritten' if after else 'removed'}.",
                "Restore it with `enforcer check --fix`.",
                line=1,
                changes=(Change(path, "file", "", before, after),),
                original=before,
            )


def _is_reformatted(path: str, base: Snapshot, head: Snapshot) -> bool:
    with suppress(DocumentError):
        before, after = (read_amendment(path, side.read(path) or b"") for side in (base, head))
        return before == after
    return False
