"""The two lists of comments on a pull request."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Literal

from enforcer.integrations.github.client import Client, parse
from enforcer.integrations.github.payloads import Comment, User
from enforcer.integrations.hosting.errors import Refused
from enforcer.integrations.hosting.threads import Post, Thread

_DEFAULT_AUTHOR = "github-actions[bot]"


class Comments(Thread):
    """`issues` are those of the conversation, and `pulls` those on lines of the diff."""

    def __init__(self, client: Client, kind: Literal["issues", "pulls"], number: int) -> None:
        self._client = client
        self._list = f"{kind}/{number}/comments"
        self._each = f"{kind}/comments"

    def posts(self) -> Iterator[Post]:
        return map(_post, self._client.each(Comment, self._list))

    def edit(self, post: Post, body: str) -> None:
        self._client.send("PATCH", f"{self._each}/{post.id}", {"body": body})

    def _send(self, fields: Mapping[str, object]) -> Post:
        return _post(parse(Comment, self._client.send("POST", self._list, fields)))

    def _remove(self, post: Post) -> None:
        self._client.send("DELETE", f"{self._each}/{post.id}")

    def _pause(self, seconds: float) -> None:
        self._client.pause(seconds)

    def _our_name(self) -> str:
        self._client.login = self._client.login or _login_of(self._client)
        return self._client.login


def _post(comment: Comment) -> Post:
    author = comment.user.login if comment.user else None
    return Post(comment.id, comment.body or "", author, comment.html_url, comment.in_reply_to_id)


def _login_of(client: Client) -> str:
    with suppress(Refused):
        return client.get(User, "/user").login
    # That is closed to the tokens of apps, the workflow's own included. GraphQL names them.
    if client.graphql_url:
        with suppress(Refused, KeyError, TypeError):
            reply = client.send("POST", client.graphql_url, {"query": "{ viewer { login } }"})
            return str(reply["data"]["viewer"]["login"]).removesuffix("[bot]") + "[bot]"
    return _DEFAULT_AUTHOR
