"""Requests, an agent's honest way out of what it cannot meet, and the rejections that answer some."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from enforcer.contracts.folders import stored_names
from enforcer.contracts.identity import fingerprint, spellings
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import REJECTIONS_FOLDER, REQUESTS_FOLDER, may_be_policy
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
    return request_paths(contract, criterion)[0]


def request_paths(contract: Contract, criterion: Criterion) -> list[str]:
    return [
        f"{REQUESTS_FOLDER}{slug(contract.key)}/{name}.json" for name in stored_names(contract, criterion)
    ]


def file_request_path(snapshot: Snapshot, request: "Request") -> str:
    """That of the request which it replaces, else one that no other branch takes."""
    for path, other in _stored_requests(snapshot).items():
        is_alike = request.name or (request.kept and other.kept) or digest(other) == digest(request)
        if (other.file, other.name) == (request.file, request.name) and is_alike:
            return path
    name = f"{slug(request.name)}-" if request.name else ""
    return f"{REQUESTS_FOLDER}{slug(request.file or '')}/{name}{text_hash(repr(request))[:8]}.json"


def digest(request: "Request") -> str:
    """Equal for the same request: the same proposal for whatever reason, or with none the same reason."""
    if request.kept:
        return text_hash(repr(sorted(map(repr, kept_forms(request)))))
    texts = [request.proposed, *(text for one in request.replacements for text in (one.before, one.after))]
    proposal = [_words(text) for text in texts if text is not None] + ["drop"] * request.drop
    about = request.file or request.fingerprint
    return text_hash(repr((about, request.step, proposal or _words(request.reason))))


def _words(text: str) -> list[str]:
    """Letter case, spacing and a full stop do not make it another request."""
    return re.findall(r"\w+|\S", normalise(text).casefold().rstrip(".!"))


def proposal_in_words(request: "Request") -> str | None:
    if request.kept:
        return "an edit that is in place, which `enforcer review` shows"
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


def _stored_requests(snapshot: Snapshot) -> dict[str, "Request"]:
    found = {}
    for path in snapshot.under(REQUESTS_FOLDER):
        from enforcer.amendments.format import Request

        with suppress(DocumentError):
            found[path] = Request.load(snapshot.read(path) or b"")
    return found


def filed_requests(snapshot: Snapshot) -> dict[str, "Request"]:
    """By path. One that was rejected does not count, however its file came back."""
    found = _stored_requests(snapshot)
    rejected = rejected_requests(snapshot) if found else {}
    return {path: request for path, request in found.items() if digest(request) not in rejected}


def request_about(filed: dict[str, "Request"], contract: Contract, criterion: Criterion) -> str | None:
    """The path of the request about this very wording."""
    for entry in spellings(criterion) if filed else ():
        for path in filter(filed.__contains__, request_paths(contract, entry)):
            if filed[path].file is None and filed[path].fingerprint == fingerprint(contract, entry):
                return path
    return None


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


def may_be_kept(finding: Finding) -> bool:
    """Whether it is an edit of a criterion or of its check. What guards those is never loosened on trust."""
    return bool(finding.changes) and finding.family in ("edit", "lock") and not may_be_policy(finding.path)


def form_of(change: Change) -> Change:
    """What a change leads to, from whichever base it is seen. A wording is the same at any position."""
    return change._replace(before=None, subject="" if change.aspect == "wording" else change.subject)


def kept_forms(request: "Request") -> set[Change]:
    return {form_of(record.as_change()) for record in request.kept}


def keeps(request: "Request", finding: Finding) -> bool:
    """Whether the finding is about the very edit that the request left in place."""
    return may_be_kept(finding) and kept_forms(request).issuperset(map(form_of, finding.changes))


def kept_requests(snapshot: Snapshot) -> dict[str, "Request"]:
    """By path, with those that a rejection names, since anyone can write a rejection."""
    return {path: request for path, request in _stored_requests(snapshot).items() if request.kept}


def rejection_of_kept(snapshot: Snapshot, request: "Request") -> "Rejection | None":
    """A person's no to any part of the edit, under whatever name it was asked for."""
    forms = kept_forms(request)
    return next((no for no in rejections(snapshot) if no.request and forms & kept_forms(no.request)), None)


def answer_to(path: str) -> Change:
    """What an amendment says to close a request whose edit was merged, and so shows in no later change."""
    return Change(path, "request", "", "unanswered", "answered")
