"""HTTP archives. An error status is no flaw: the claim may be that a request is refused."""

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import dig, json_of


def examine(extension: str, content: bytes) -> None:
    entries = dig(json_of(content), "log", "entries")
    if not isinstance(entries, list):
        raise Flaw("is not an HTTP archive")
    if not entries:
        raise Flaw("is an HTTP archive with no request")
    statuses = (dig(entry, "response", "status") for entry in entries if dig(entry, "request", "url"))
    if not any(isinstance(status, int) and status >= 100 for status in statuses):
        raise Flaw("is an HTTP archive in which no request was answered")
