"""Recording an agent's request."""

from datetime import UTC, datetime

from enforcer.check.configuration import open_working_tree
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Criterion
from enforcer.contracts.selection import select_criterion
from enforcer.core.files import write_inside
from enforcer.core.git import Repository
from enforcer.rules.amendments.format import Request
from enforcer.rules.amendments.requests import request_path


def ask(
    repository: Repository, name: str, reason: str, proposed: str | None, path: str | None
) -> tuple[str, Criterion]:
    """The contract stays as it is. Returns the request's path, and what it is about."""
    contract, criterion = select_criterion(*open_working_tree(repository), name, path)
    request = Request(
        contract=contract.key,
        criterion=criterion.label,
        fingerprint=fingerprint(contract, criterion),
        reason=reason,
        proposed=proposed,
        created_at=datetime.now(UTC),
    )
    file = request_path(contract, criterion)
    write_inside(repository.root, file, request.dump())
    return file, criterion
