"""Requests: an agent's honest way out of a criterion that it cannot meet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from enforcer.contracts.identity import criterion_name, fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.paths import REQUESTS_FOLDER
from enforcer.core.text import slug

if TYPE_CHECKING:
    from enforcer.rules.amendments.format import Request


def request_path(contract: Contract, criterion: Criterion) -> str:
    return f"{REQUESTS_FOLDER}{slug(contract.key)}/{criterion_name(contract, criterion)}.json"


def standing_requests(
    snapshot: Snapshot, contracts: Sequence[Contract]
) -> Iterator[tuple[str, Contract, Criterion, "Request"]]:
    """Requests about a wording that is still in its contract."""
    for contract in contracts:
        paths = set(snapshot.under(f"{REQUESTS_FOLDER}{slug(contract.key)}/"))
        for criterion in contract.criteria if paths else ():
            if (path := request_path(contract, criterion)) in paths:
                from enforcer.rules.amendments.format import Request

                with suppress(DocumentError):
                    request = Request.load(snapshot.read(path) or b"")
                    if request.fingerprint == fingerprint(contract, criterion):
                        yield path, contract, criterion, request
