"""The one HTTP client: for the judge, the webhook, GitLab and `http` checks. It loads requests, so import it late."""

import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message
from queue import Empty, SimpleQueue
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies
from urllib3 import Retry

from enforcer import __version__
from enforcer.core import limits
from enforcer.core.processes import raise_if_cancelled

_BODY_BYTES = 16 * limits.MEGABYTE
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_LONGEST_WAIT = 86_400

# Statuses that may be different at the next attempt.
TRANSIENT_STATUSES = frozenset({408, 429, *range(500, 600)})
# Three attempts: the second at once, the third after two seconds. A POST that was sent is never sent again,
# since it may have taken effect.
RETRY = Retry(
    total=2,
    other=0,
    allowed_methods={"GET", "PUT", "PATCH", "DELETE"},
    status_forcelist=TRANSIENT_STATUSES,
    backoff_factor=1,
    backoff_max=2,
    # A server could ask for a wait of any length.
    respect_retry_after_header=False,
    raise_on_status=False,
)


class NetworkError(Exception):
    """The message completes "The server ...". It never holds the address, which may be a secret."""

    def __init__(self, problem: str, reply: str = "") -> None:
        super().__init__(problem)
        # The body of a refusal. It may repeat the address or the key.
        self.reply = reply


class Response(NamedTuple):
    status: int
    content_type: str
    text: str


class HttpClient:
    """One deadline for all that it sends, however slowly a server drips, and one cookie jar."""

    def __init__(self, seconds: float, retry: Retry | None = None) -> None:
        """With `retry`, the deadline allows `seconds` for each attempt."""
        self._seconds = min(seconds, _LONGEST_WAIT) if seconds > 0 else 0.001
        self._deadline = time.monotonic() + self._seconds
        self._session = requests.Session()
        if retry:
            self._deadline += int(retry.total or 0) * (self._seconds + retry.backoff_max)
            for scheme in ("http://", "https://"):
                self._session.mount(scheme, HTTPAdapter(max_retries=retry))
        # Otherwise requests would send the passwords in ~/.netrc.
        self._session.trust_env = False
        self._session.headers["User-Agent"] = f"enforcer/{__version__}"
        system = ssl.get_default_verify_paths()
        self._session.verify = system.cafile or system.capath or True

    @property
    def cookies(self) -> list[str]:
        return [cookie.value for cookie in self._session.cookies if cookie.value]

    def send(
        self,
        url: str,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        follow: bool = True,
    ) -> Response:
        # A socket's timeout bounds each read, not all of them, and a blocked read cannot be interrupted.
        answers: SimpleQueue[Response | Exception] = SimpleQueue()

        def exchange() -> None:
            try:
                answers.put(self._exchange(url, method, headers, body, follow))
            except Exception as error:
                answers.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        while (left := self._deadline - time.monotonic()) > 0:
            raise_if_cancelled()
            with suppress(Empty):
                answer = answers.get(timeout=min(left, 0.1))
                if isinstance(answer, Exception):
                    raise self._explained(answer) from answer
                return answer
        raise self._explained(TimeoutError())

    def _exchange(
        self, url: str, method: str, headers: Mapping[str, str] | None, body: bytes | None, follow: bool
    ) -> Response:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.username:
            raise NetworkError("has an address that is not of the form http(s)://host/path")
        proxies = {} if address.hostname in _LOOPBACK else get_environ_proxies(url)
        with self._session.request(
            method,
            url,
            data=body,
            headers=dict(headers or {}),
            timeout=self._seconds,
            allow_redirects=follow,
            proxies=proxies,
            stream=True,
        ) as response:
            content = bytearray()
            for chunk in response.iter_content(65536):
                content += chunk
                if len(content) > _BODY_BYTES:
                    raise NetworkError(f"sent a response of over {_BODY_BYTES // limits.MEGABYTE} MB")
                if time.monotonic() > self._deadline:
                    raise TimeoutError
            content_type = response.headers.get("Content-Type", "")
            return Response(response.status_code, content_type, _decoded(content, content_type))

    def _explained(self, error: BaseException) -> NetworkError:
        """In our own words, since those of requests quote the address and the headers."""
        causes = [error]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        if isinstance(error, NetworkError):
            return error
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return NetworkError(f"did not answer within {self._seconds:g} s, so it timed out")
        if isinstance(error, requests.TooManyRedirects):
            return NetworkError("redirects without end")
        if isinstance(error, ValueError):
            return NetworkError("has an address or a key that cannot be sent")
        if reason := getattr(causes[-1], "strerror", None):
            return NetworkError(f"could not be reached ({reason})")
        return NetworkError("broke off, was cut short or did not speak HTTP")


def _decoded(content: bytearray, content_type: str) -> str:
    header = Message()
    header["Content-Type"] = content_type
    with suppress(LookupError):
        return content.decode(header.get_content_charset() or "utf-8-sig", errors="replace")
    return content.decode(errors="replace")


def post_json(
    url: str, body: bytes, headers: Mapping[str, str], timeout: float, retry: Retry | None = None
) -> str:
    """The reply's body. No redirect is followed, so a key or a report goes to that address and nowhere else."""
    sent = {"Content-Type": "application/json", **headers}
    status, _, text = HttpClient(timeout, retry).send(url, "POST", sent, body, follow=False)
    if not 200 <= status < 300:
        raise NetworkError(f"answered with HTTP {status}", text)
    return text
