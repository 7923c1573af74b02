"""Requests, an agent's honest way out of what it cannot meet, and the rejections that answer some."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from enforcer.contracts.identity import criterion_name, fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.paths import REJECTIONS_FOLDER, REQUESTS_FOLDER
from enforcer.core.text import normalise, quoted, slug, text_hash

if TYPE_CHECKING:
    from enforcer.amendments.format import Rejection, Request


class OpenRequest(NamedTuple):
    path: str
    request: "Request"
    # What it is about, or for a file what waits on it.
    contract: Contract | None = None
    criterion: Criterion | None = None


def request_path(contract: Contract, criterion: Criterion) -> str:
    return f"{REQUESTS_FOLDER}{slug(contract.key)}/{criterion_name(contract, criterion)}.json"


def file_request_path(request: "Request") -> str:
    name = slug(request.name) if request.name else digest(request)[:12]
    return f"{REQUESTS_FOLDER}{slug(request.file or '')}/{name}.json"


def digest(request: "Request") -> str:
    """Equal for the same request: the same proposal for whatever reason, or with none the same reason."""
    texts = [request.proposed, *(text for one in request.replacements for text in (one.before, one.after))]
    proposal = [_words(text) for text in texts if text is not None] + ["drop"] * request.drop
    about = request.file or request.fingerprint
    return text_hash(repr((about, request.step, proposal or _words(request.reason))))


def _words(text: str) -> list[str]:
    """Letter case, spacing and a full stop do not make it another request."""
    return re.findall(r"\w+|\S", normalise(text).casefold().rstrip(".!"))


def proposal_in_words(request: "Request") -> str | None:
    if request.drop:
        return f"drop step {request.step}" if request.step else "drop it"
    if request.replacements:
        first, *rest = request.replacements
        if rest or "\n" in first.before + first.after:
            return "an edit, which `enforcer review` shows"
        return f"{quoted(first.after)} in place of {quoted(first.before)}"
    return f"step {request.step}: {request.proposed}" if request.step else request.proposed


def read_rejection(snapshot: Snapshot, path: str) -> "Rejection | None":
    from enforcer.amendments.format import Rejection

    with suppress(DocumentError):
        return Rejection.load(snapshot.read(path) or b"")
    return None


def rejections(snapshot: Snapshot) -> list["Rejection"]:
    """Oldest first."""
    found = (read_rejection(snapshot, path) for path in snapshot.under(REJECTIONS_FOLDER))
    return sorted(filter(None, found), key=lambda rejection: rejection.created_at)


def rejected_requests(snapshot: Snapshot) -> dict[str, "Rejection"]:
    """By the digest of each."""
    return {digest(entry.request): entry for entry in rejections(snapshot) if entry.request}


def filed_requests(snapshot: Snapshot) -> dict[str, "Request"]:
    """By path. One that was rejected does not count, however its file came back."""
    found = {}
    for path in snapshot.under(REQUESTS_FOLDER):
        from enforcer.amendments.format import Request

        with suppress(DocumentError):
            found[path] = Request.load(snapshot.read(path) or b"")
    rejected = rejected_requests(snapshot) if found else {}
    return {path: request for path, request in found.items() if digest(request) not in rejected}


def request_about(filed: dict[str, "Request"], contract: Contract, criterion: Criterion) -> str | None:
    """The path of the request about this very wording."""
    path = request_path(contract, criterion) if filed else ""
    is_filed = path in filed and filed[path].fingerprint == fingerprint(contract, criterion)
    return path if is_filed and filed[path].file is None else None


def standing_requests(snapshot: Snapshot, contracts: Sequence[Contract]) -> Iterator[OpenRequest]:
    """Requests about a wording that is still in its contract, then those about a file."""
    filed = filed_requests(snapshot)
    asked = [
        contract for contract in contracts if any(one.contract == contract.key for one in filed.values())
    ]
    for contract in asked:
        for criterion in contract.criteria:
            if path := request_about(filed, contract, criterion):
                yield OpenRequest(path, filed[path], contract, criterion)
    for path, request in filed.items():
        if request.file:
            waiting = (
                (contract, criterion)
                for contract in asked
                if contract.key == request.contract
                for criterion in contract.criteria
                if fingerprint(contract, criterion) == request.fingerprint
            )
            yield OpenRequest(path, request, *next(waiting, (None, None)))
