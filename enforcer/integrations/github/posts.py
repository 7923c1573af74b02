"""Enforcer's own comments: known by marker and author, and never posted twice."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from enforcer.integrations.github.client import Client, GitHubError, Refused, parse
from enforcer.integrations.github.payloads import Comment, User

_DEFAULT_AUTHOR = User(login="github-actions[bot]", type="Bot")
_SETTLING_SECONDS = 3


class Posts:
    def __init__(self, client: Client) -> None:
        self.client = client

    def own(self, comments: Iterable[Comment], marker: str) -> list[Comment]:
        """Our comments: by our account, and starting with our marker, since anyone can quote one."""
        return [
            comment
            for comment in comments
            if (comment.body or "").startswith(marker)
            and comment.user is not None
            and comment.user.login.lower() == self._author.login.lower()
        ]

    def create(self, path: str, marker: str, fields: Mapping[str, object]) -> Comment:
        """After a failure that GitHub may have acted on, looks before it tries once more."""
        try:
            return parse(Comment, self.client.send("POST", path, fields))
        except Refused:
            raise
        except GitHubError:
            self.client.pause(_SETTLING_SECONDS)
        if landed := self.own(self.client.each(Comment, path), marker):
            return landed[0]
        return parse(Comment, self.client.send("POST", path, fields))

    def delete(self, path: str) -> None:
        try:
            self.client.send("DELETE", path)
        except Refused as error:
            if error.status != 404:
                raise

    @cached_property
    def _author(self) -> User:
        with suppress(Refused):
            return self.client.get(User, "/user")
        # That is closed to the tokens of apps, the workflow's own included. GraphQL names them.
        if self.client.graphql_url:
            with suppress(Refused, KeyError, TypeError):
                reply = self.client.send("POST", self.client.graphql_url, {"query": "{ viewer { login } }"})
                return User(login=str(reply["data"]["viewer"]["login"]).removesuffix("[bot]") + "[bot]")
        return _DEFAULT_AUTHOR
