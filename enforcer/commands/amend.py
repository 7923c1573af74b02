"""Records an approved proposal, whole or not at all, and foresees what a check will then say."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from enforcer.amendments import signatures
from enforcer.amendments.format import Amendment, ChangeRecord
from enforcer.check import CheckOptions
from enforcer.commands.proposals import CheckView, Proposal, look
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_inside, write_together
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.repository import content_hash, require_free_index, stage
from enforcer.core.git.snapshot import index_snapshot, working_snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import AMENDMENTS_FOLDER, OWN_FOLDER
from enforcer.core.signals import uninterrupted


def default_key(repository: Repository) -> Path | None:
    path = repository.ask("config", "--type=path", "enforcer.signingKey")
    return repository.root / path if path else None


def author_of(repository: Repository) -> str:
    return (repository.ask("var", "GIT_AUTHOR_IDENT") or "unknown").partition(" <")[0]


def _amendment_for(proposal: Proposal, reason: str, author: str, confirmed: bool) -> Amendment:
    return Amendment(
        reason=mask(reason),
        author=author,
        created_at=datetime.now(UTC),
        confirmed=confirmed,
        signature=None,
        changes=tuple(ChangeRecord(**change._asdict()) for change in proposal.changes.elements()),
    )


def _path_for(amendment: Amendment) -> str:
    words = "-".join(re.findall("[a-z0-9]+", amendment.reason.lower()))[:40].strip("-")
    parts = (f"{amendment.created_at:%Y-%m-%d}", words, content_hash(amendment.dump())[:6])
    return f"{AMENDMENTS_FOLDER}{'-'.join(filter(None, parts))}.json"


def require_unchanged(repository: Repository, blobs: Mapping[str, str | None]) -> None:
    """An agent may be at work while a person decides, and what it wrote must be neither lost nor approved."""
    working = working_snapshot(repository)
    for path, blob in blobs.items():
        if not path.startswith(OWN_FOLDER) and working.blob_id(path) != blob:
            raise EnforcerError(
                f"{path} has changed since this review began, so nothing was recorded.",
                "Stop whatever is writing to it, and run the same command again.",
            )


def record(
    repository: Repository,
    proposal: Proposal,
    reason: str,
    confirmed: bool,
    key: Path | None,
    is_staged: bool = False,
) -> str | None:
    """Writes the proposal's edits and one amendment, and returns its path; None where nothing needs one.

    The amendment is staged with what it approves, unless that `is_staged` already. Committed earlier, it
    would be spent on nothing.
    """
    require_free_index(repository)
    files, path = dict(proposal.edits), None
    if proposal.changes:
        amendment = _amendment_for(proposal, reason, author_of(repository), confirmed)
        if key:
            signature = signatures.sign(signatures.payload(amendment.dump()), key)
            amendment = replace(amendment, signature=signature)
        path = _path_for(amendment)
        files[path] = amendment.dump()
    approved = set() if is_staged else {finding.path for finding in proposal.findings}
    index, working = index_snapshot(repository), working_snapshot(repository)
    _write_and_stage(
        repository, files, {name for name in approved if index.entry(name) != working.entry(name)}
    )
    return path


def _write_and_stage(repository: Repository, files: Mapping[str, bytes | None], others: set[str]) -> None:
    root = repository.root
    previous = {path: (root / path).read_bytes() if (root / path).is_file() else None for path in files}
    with uninterrupted():
        write_together(root, {path: content for path, content in files.items() if _is_ours(path, content)})
        try:
            for path, content in files.items():
                if content is not None and not _is_ours(path, content):
                    write_inside(root, path, content)
            stage(repository, [*files, *others])
        except EnforcerError as error:
            write_together(root, previous)
            raise EnforcerError(f"Nothing was recorded. {error.cause}", error.remedy) from error


def _is_ours(path: str, content: bytes | None) -> bool:
    """The user's own files keep the line ends that they have on disk."""
    return content is None or path.startswith(OWN_FOLDER)


def once_recorded(repository: Repository, options: CheckOptions, proposal: Proposal) -> CheckView:
    """What a check will say once the proposal is recorded. Nothing is written to find that out."""
    edits = dict(proposal.edits)
    if proposal.changes:
        draft = _amendment_for(proposal, "A draft", "", confirmed=True)
        edits[_path_for(draft)] = draft.dump()
    return look(
        repository, replace(options, edits=edits, repairing=True, strict_approval=False, replay="none")
    )


def outdated_passes(
    before: CheckView, after: CheckView, proposal: Proposal
) -> list[tuple[Contract, Criterion]]:
    """The passes whose evidence is for a wording, a check or a test that the proposal replaces."""
    approved = {_name(before, finding) for finding in proposal.findings}
    refused_anyway = {_name(before, finding) for finding in _refused_passes(before)} - approved
    outdated = {}
    for finding in _refused_passes(after):
        found = after.subject_of(finding)
        if found and found[0].live and found[1].head and _name(after, finding) not in refused_anyway:
            outdated[_name(after, finding)] = (found[0].last, found[1].head)
    return list(outdated.values())


def _refused_passes(view: CheckView) -> list[Finding]:
    return [
        finding
        for finding in view.report.findings
        if (finding.family, finding.severity, finding.changes) == ("pass", "error", ())
    ]


def _name(view: CheckView, finding: Finding) -> tuple[str, str] | None:
    found = view.subject_of(finding)
    if found is None or found[1].head is None:
        return None
    return found[0].last.path, criterion_name(found[0].last, found[1].head)
