"""The notes of one merge request, through GitLab's REST API."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from time import sleep
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from enforcer.core.network import RETRY, TRANSIENT_STATUSES, HttpClient, NetworkError
from enforcer.integrations.hosting.threads import HostError, Post, Refused, Thread

Model = TypeVar("Model", bound=BaseModel)

_TIMEOUT = 15
_PAGE = 100
_MOST_PAGES = 200


class _User(BaseModel):
    username: str


class _Note(BaseModel):
    id: int
    body: str | None = None
    author: _User | None = None


class _Request(BaseModel):
    sha: str | None = None
    state: str


class Notes(Thread):
    def __init__(self, api_url: str, request_url: str, token: str) -> None:
        self._api_url = api_url
        self._request_url = request_url
        self._token = token

    def is_open_at(self, commit: str) -> bool:
        request = _parse(_Request, self._ask("GET", self._request_url))
        # GitLab locks a request while it merges it.
        return request.sha == commit and request.state in ("opened", "locked")

    def keep_report(self, text: str, create: bool) -> Post | None:
        # GitLab runs a line that starts with a slash, such as `/merge`, with the token's rights.
        return super().keep_report(re.sub(r"(?m)^/", " /", text.replace("\r", "")), create)

    def posts(self) -> Iterator[Post]:
        for page in range(1, _MOST_PAGES + 1):
            query = f"order_by=created_at&sort=asc&per_page={_PAGE}&page={page}"
            notes = self._ask("GET", f"{self._request_url}/notes?{query}")
            if not isinstance(notes, list):
                raise HostError("GitLab's reply was not a list")
            # GitLab drops the notes that the token may not see after it has paged, so a short page is not the last.
            if not notes:
                return
            yield from map(_post, notes)
        raise HostError(f"the list goes on past {_MOST_PAGES} pages")

    def edit(self, post: Post, body: str) -> None:
        self._ask("PUT", f"{self._request_url}/notes/{post.id}", {"body": body})

    def _send(self, fields: Mapping[str, object]) -> Post:
        return _post(self._ask("POST", f"{self._request_url}/notes", fields))

    def _remove(self, post: Post) -> None:
        self._ask("DELETE", f"{self._request_url}/notes/{post.id}")

    def _pause(self, seconds: float) -> None:
        sleep(seconds)

    def _our_name(self) -> str:
        return self._user.username

    @cached_property
    def _user(self) -> _User:
        return _parse(_User, self._ask("GET", f"{self._api_url}/user"))

    def _ask(self, method: str, url: str, fields: Mapping[str, object] | None = None) -> Any:
        headers = {"PRIVATE-TOKEN": self._token, "Content-Type": "application/json"}
        body = None if fields is None else json.dumps(fields).encode()
        try:
            # No redirect is followed, so the token goes to this address and nowhere else.
            response = HttpClient(_TIMEOUT, RETRY).send(url, method, headers, body, follow=False)
        except NetworkError as error:
            raise HostError(f"GitLab {error}") from error
        if not 200 <= response.status < 300:
            problem = f"GitLab answered {response.status}"
            if response.status in TRANSIENT_STATUSES:
                raise HostError(problem)
            raise Refused(problem, response.status)
        try:
            return json.loads(response.text) if response.text else None
        except ValueError as error:
            raise HostError("GitLab's reply was not JSON") from error


def _parse(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise HostError("GitLab's reply could not be read") from error


def _post(data: object) -> Post:
    note = _parse(_Note, data)
    return Post(note.id, note.body or "", note.author.username if note.author else None)
