"""Requests to GitHub, with paging, rate limits and retries that are safe to make."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from time import monotonic, sleep, time
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl, urlsplit

from github import Auth, Github, GithubException
from pydantic import BaseModel, ValidationError
from requests.utils import parse_header_links

from enforcer import __version__
from enforcer.core.masking import MASK, mask
from enforcer.core.network import RETRY
from enforcer.core.text import one_line
from enforcer.integrations.github.payloads import Environment
from enforcer.integrations.hosting.threads import HostError, Refused

Model = TypeVar("Model", bound=BaseModel)

_TIMEOUT = 15
# All the time that one run may spend waiting for rate limits.
MOST_WAITING = 120
_MOST_PAGES = 200
_SECONDS_BETWEEN_WRITES = 1


class Client:
    """Paths that do not start with a slash are relative to the repository."""

    def __init__(self, environment: Environment) -> None:
        self.repository = environment.repository
        self.graphql_url = environment.graphql_url
        # Whose token this is, once that has been asked.
        self.login: str | None = None
        self._token = environment.token
        self._github = Github(
            auth=Auth.Token(environment.token) if environment.token else None,
            base_url=environment.api_url,
            user_agent=f"enforcer/{__version__}",
            timeout=_TIMEOUT,
            # PyGithub's default repeats a POST, and waits for a rate limit however long it lasts.
            retry=RETRY.new(status_forcelist=range(500, 600)),
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self._patience: float = MOST_WAITING
        self._rate_limited = False
        self._last_write: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._github.close()

    def get(self, model: type[Model], path: str) -> Model:
        return parse(model, self._request("GET", path)[0])

    def each(self, model: type[Model], path: str, inside: str | None = None, **query: str) -> Iterator[Model]:
        """Every item of a list, a page at a time. `inside` names the list where the reply is an object."""
        query = {**query, "per_page": "100"}
        for _ in range(_MOST_PAGES):
            items, headers = self._request("GET", path, query)
            if inside and isinstance(items, dict):
                items = items.get(inside)
            if not isinstance(items, list):
                raise HostError("GitHub's reply was not a list")
            yield from (parse(model, item) for item in items)
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            if "next" not in links:
                return
            # Only the query is taken, so the token goes to no other address. PyGithub's paging follows the path.
            query = dict(parse_qsl(urlsplit(links["next"]).query))
        raise HostError(f"the list goes on past {_MOST_PAGES} pages")

    def send(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """A write. A POST that fails with anything but `Refused` may still have happened."""
        if self._last_write is not None:
            self.pause(self._last_write + _SECONDS_BETWEEN_WRITES - monotonic())
        try:
            return self._request(method, path, body=body)[0]
        finally:
            self._last_write = monotonic()

    def pause(self, seconds: float) -> None:
        if seconds > 0:
            sleep(seconds)

    def _request(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        body: Mapping[str, object] | None = None,
    ) -> tuple[Any, dict[str, str]]:
        url = path if path.startswith("/") or path == self.graphql_url else f"/repos/{self.repository}/{path}"
        times_limited = 0
        while not self._rate_limited:
            try:
                status, headers, text = self._github.requester.requestJson(method, url, query, input=body)
            except (OSError, ValueError, RuntimeError, AssertionError, GithubException) as error:
                # Only the kind is kept: the text of such an error can quote the request's headers.
                raise HostError(f"GitHub could not be reached ({type(error).__name__})") from None
            if 200 <= status < 300:
                return _decode(text), headers
            if (wait := _rate_limit_wait(status, headers, text, times_limited)) is None:
                problem = self._describe(status, text)
                raise Refused(problem, status) if status < 500 else HostError(problem)
            times_limited += 1
            self._wait_out(wait)
        raise HostError(f"GitHub's rate limit lasts longer than the {MOST_WAITING} s that Enforcer waits")

    def _wait_out(self, seconds: float) -> None:
        self._patience -= seconds
        if self._patience < 0:
            self._rate_limited = True
        else:
            self.pause(seconds)

    def _describe(self, status: int, text: str) -> str:
        with suppress(ValueError, TypeError, KeyError):
            message = str(json.loads(text)["message"])
            message = mask(message.replace(self._token, MASK) if self._token else message)
            return f"GitHub answered {status}, {one_line(message, 120).rstrip('.')}"
        return f"GitHub answered {status}"


def parse(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise HostError(f"GitHub's reply was not a readable {model.__name__.lower()}") from error


def _decode(text: str) -> Any:
    try:
        return json.loads(text) if text else None
    except ValueError as error:
        raise HostError("GitHub's reply was not JSON") from error


def _rate_limit_wait(status: int, headers: Mapping[str, str], text: str, times_limited: int) -> float | None:
    """How long GitHub asks us to wait, or None if this is not a rate limit."""
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return max(1, int(headers["retry-after"]))
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(1, int(headers["x-ratelimit-reset"]) - time() + 1)
    if status == 429 or "retry-after" in headers or "rate limit" in text.lower():
        return 60 << times_limited
    return None
