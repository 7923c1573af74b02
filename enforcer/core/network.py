"""One bounded POST, for the judge and the webhook."""

import threading
from collections.abc import Mapping
from urllib.parse import urlsplit

from enforcer import __version__
from enforcer.core import limits

_REPLY_BYTES = limits.MEGABYTE


class ServiceError(Exception):
    """The message completes "The service ...". It never holds the address, which may be a secret."""

    def __init__(self, problem: str, transient: bool = False) -> None:
        super().__init__(problem)
        self.transient = transient


def post_json(url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> bytes:
    """The reply's body. `timeout` bounds the whole exchange, however slowly the server drips."""
    timeout = min(timeout, 3600) if timeout > 0 else 0.001
    outcome: list[bytes | ServiceError] = []

    def exchange() -> None:
        try:
            outcome.append(_post(url, body, headers, timeout))
        except ServiceError as error:
            outcome.append(error)

    worker = threading.Thread(target=exchange, daemon=True)
    worker.start()
    worker.join(timeout)
    if not outcome:
        raise _late(timeout)
    if isinstance(outcome[0], ServiceError):
        raise outcome[0]
    return outcome[0]


def _late(timeout: float) -> ServiceError:
    return ServiceError(f"did not answer within {timeout:g} s", transient=True)


def _post(url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> bytes:
    from http.client import HTTPException, InvalidURL
    from urllib import request

    # With no redirect handler, a key or a report goes to the configured address and nowhere else.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
        opener.add_handler(handler())
    usual = {"Content-Type": "application/json", "User-Agent": f"enforcer/{__version__}"}
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.username:
            raise ServiceError("has an address that is not of the form http(s)://host/path")
        with opener.open(request.Request(url, body, usual | dict(headers)), timeout=timeout) as response:
            status, reply = response.status, bytes(response.read(_REPLY_BYTES))
    except (ValueError, InvalidURL) as error:
        raise ServiceError("has an address or a key that cannot be sent") from error
    except HTTPException as error:
        raise ServiceError("broke off or did not speak HTTP", transient=True) from error
    except OSError as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise _late(timeout) from error
        detail = getattr(cause, "strerror", None) or type(cause).__name__
        raise ServiceError(f"could not be reached ({detail})", transient=True) from error
    if not 200 <= status < 300:
        raise ServiceError(f"answered with HTTP {status}", transient=status in (408, 429) or status >= 500)
    return reply
