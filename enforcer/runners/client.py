"""A small HTTP client with one deadline for all that it sends, and a cookie jar."""

import threading
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from http.cookiejar import CookieJar
from queue import Empty, SimpleQueue
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from enforcer.core import limits
from enforcer.core.processes import raise_if_cancelled

_BODY_BYTES = 16 * limits.MEGABYTE


class NoAnswer(Exception):
    pass


class Response(NamedTuple):
    status: int
    url: str
    content_type: str
    text: str


class Client:
    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._cookies = CookieJar()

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
        while time.monotonic() < self._deadline:
            raise_if_cancelled()
            with suppress(Empty):
                answer = answers.get(timeout=0.1)
                if isinstance(answer, Exception):
                    raise answer
                return answer
        raise NoAnswer("timed out")

    def _exchange(
        self, url: str, method: str, headers: Mapping[str, str] | None, body: bytes | None, follow: bool
    ) -> Response:
        try:
            request = urllib.request.Request(
                quote(url, punctuation), body, dict(headers or {}), method=method
            )
            with self._opener(url, follow).open(request, timeout=self._remaining()) as response:
                return Response(
                    response.status,
                    response.url,
                    response.headers.get("Content-Type", ""),
                    self._read(response),
                )
        except (OSError, HTTPException, ValueError, LookupError) as error:
            reason = getattr(error, "reason", error)
            raise NoAnswer(" ".join(str(getattr(reason, "strerror", None) or reason).split())) from error

    def _remaining(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        return seconds

    def _opener(self, url: str, follow: bool) -> urllib.request.OpenerDirector:
        """Built from parts, so that no redirect can lead to a file or another protocol."""
        opener = urllib.request.OpenerDirector()
        handlers = [urllib.request.HTTPHandler(), urllib.request.UnknownHandler(), _Statuses(follow)]
        handlers += [urllib.request.HTTPRedirectHandler(), urllib.request.HTTPCookieProcessor(self._cookies)]
        handlers += [urllib.request.HTTPDefaultErrorHandler(), urllib.request.HTTPSHandler()]
        if urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1", "0.0.0.0"):
            handlers.append(urllib.request.ProxyHandler())
        for handler in handlers:
            opener.add_handler(handler)
        return opener

    def _read(self, response: HTTPResponse) -> str:
        content = bytearray()
        while chunk := response.read1(65536):
            self._remaining()
            content += chunk
            if len(content) > _BODY_BYTES:
                raise ValueError(f"the response is over {_BODY_BYTES // limits.MEGABYTE} MB")
        if response.length:
            raise ValueError("the response was cut short")
        return content.decode(response.headers.get_content_charset() or "utf-8-sig", errors="replace")


class _Statuses(urllib.request.HTTPErrorProcessor):
    """Any status is an answer to judge, not an exception."""

    def __init__(self, follow: bool) -> None:
        self._follow = follow

    def http_response(self, request: urllib.request.Request, response: HTTPResponse) -> HTTPResponse:
        redirects = self._follow and response.status in (301, 302, 303, 307, 308)
        return super().http_response(request, response) if redirects else response

    https_response = http_response
