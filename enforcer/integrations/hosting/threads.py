"""Enforcer's own comments on GitHub or GitLab, and the ways in which a request there fails."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask

MARKER = "<!-- enforcer:report version=1 -->"
# GitHub refuses more than 65,536 characters, and GitLab takes more. Bytes are safe however they count.
ROOM = 65_536 - len(MARKER) - 1
_ANY_VERSION = "<!-- enforcer:report "
_SETTLING_SECONDS = 3


class HostError(Exception):
    """The host did not do what was asked. The text completes a sentence and never holds the token."""


class Refused(HostError):
    """The host understood and said no, so nothing happened and asking again will not help."""

    def __init__(self, problem: str, status: int) -> None:
        super().__init__(problem)
        self.status = status


def in_public(error: Exception) -> tuple[str, str]:
    """The cause and the remedy, fit for a comment: the text of a crash could hold a secret."""
    if isinstance(error, EnforcerError):
        return mask(error.cause), error.remedy
    return f"Enforcer stopped with {type(error).__name__}.", "The job's log says why."


class Post(NamedTuple):
    id: int
    body: str
    author: str | None  # None once the account is deleted
    address: str = ""
    reply_to: int | None = None


class Thread(ABC):
    """One list of comments. A host supplies the requests, which raise `HostError`."""

    @abstractmethod
    def posts(self) -> Iterable[Post]:
        """Oldest first."""

    @abstractmethod
    def edit(self, post: Post, body: str) -> None: ...

    @abstractmethod
    def _our_name(self) -> str: ...

    @abstractmethod
    def _send(self, fields: Mapping[str, object]) -> Post: ...

    @abstractmethod
    def _remove(self, post: Post) -> None: ...

    @abstractmethod
    def _pause(self, seconds: float) -> None: ...

    def own(self, posts: Iterable[Post], marker: str) -> list[Post]:
        """Our comments: by our account, and starting with our marker, since anyone can quote one."""
        marked = (post for post in posts if post.body.startswith(marker))
        return [post for post in marked if post.author and post.author.lower() == self._our_name().lower()]

    def create(self, marker: str, fields: Mapping[str, object]) -> Post:
        """After a failure that the host may have acted on, looks before it tries once more."""
        try:
            return self._send(fields)
        except Refused:
            raise
        except HostError:
            self._pause(_SETTLING_SECONDS)
        landed = self.own(self.posts(), marker)
        return landed[0] if landed else self._send(fields)

    def delete(self, post: Post) -> None:
        try:
            self._remove(post)
        except Refused as error:
            if error.status != 404:
                raise

    def keep_report(self, text: str, create: bool) -> Post | None:
        """Bring the one report up to date. Without `create`, only one that exists."""
        body = f"{MARKER}\n{text}"
        found = self.own(self.posts(), _ANY_VERSION)
        if not found:
            return self.create(_ANY_VERSION, {"body": body}) if create else None
        if found[0].body.replace("\r\n", "\n").strip() != body.strip():
            self.edit(found[0], body)
        # Two runs at once can each have posted.
        for extra in found[1:]:
            self.delete(extra)
        return found[0]
