"""Writing an approved proposal down."""

import re
from datetime import UTC, datetime
from pathlib import Path

from enforcer.check.configuration import open_working_tree
from enforcer.commands.amend.proposal import Proposal
from enforcer.contracts.editing import set_status
from enforcer.contracts.selection import select_criterion
from enforcer.core.files import write_inside, write_together
from enforcer.core.git import Repository
from enforcer.core.git.content import content_hash
from enforcer.core.git.repository import encode_path
from enforcer.core.git.sides import index_snapshot, working_snapshot
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.rules.amendments import signing
from enforcer.rules.amendments.format import Amendment, ChangeRecord


def default_key(repository: Repository) -> Path | None:
    path = repository.ask("config", "--type=path", "enforcer.signingKey")
    return repository.root / path if path else None


def record(repository: Repository, proposal: Proposal, reason: str, confirmed: bool, key: Path | None) -> str:
    """Write the amendment, pass what it attests and close the requests that it answers. Returns its path."""
    amendment = Amendment(
        reason=reason,
        author=(repository.ask("var", "GIT_AUTHOR_IDENT") or "unknown").partition(" <")[0],
        created_at=datetime.now(UTC),
        confirmed=confirmed,
        signature=None,
        changes=tuple(ChangeRecord(**change._asdict()) for change in proposal.changes.elements()),
    )
    if key:
        signature = signing.sign(signing.payload(amendment.dump()), key)
        amendment = amendment.model_copy(update={"signature": signature})
    path = _path_for(amendment)
    write_together(repository.root, {path: amendment.dump(), **dict.fromkeys(proposal.answered)})
    approved = {finding.path for finding in proposal.findings}
    for name in proposal.attested:
        contract, criterion = select_criterion(*open_working_tree(repository), name, None)
        write_inside(repository.root, contract.path, set_status(contract, criterion, "pass"))
        approved.add(contract.path)
    _stage(repository, path, approved | proposal.answered)
    return path


def _path_for(amendment: Amendment) -> str:
    words = "-".join(re.findall("[a-z0-9]+", amendment.reason.lower()))[:40].strip("-")
    parts = (f"{amendment.created_at:%Y-%m-%d}", words, content_hash(amendment.dump())[:6])
    return f"{AMENDMENTS_FOLDER}{'-'.join(filter(None, parts))}.json"


def _stage(repository: Repository, amendment: str, others: set[str]) -> None:
    """Stages the amendment with its change. Committed earlier, it would be spent on nothing."""
    index, working = index_snapshot(repository), working_snapshot(repository)
    paths = [amendment, *(path for path in others if index.entry(path) != working.entry(path))]
    listing = b"".join(encode_path(path) + b"\0" for path in paths)
    repository.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=listing)
