"""Writing to the pull request. Nothing that goes wrong here changes the verdict."""

from collections.abc import Callable, Sequence

from enforcer.core.text import counted
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import Pull
from enforcer.integrations.github.posts import Comments
from enforcer.integrations.github.suggestions import Suggestion, keep_suggestions
from enforcer.integrations.hosting.errors import HostError, Refused
from enforcer.reporters.annotations import command


class Feedback:
    def __init__(self, client: Client, pull: Pull, log: Callable[[str], None]) -> None:
        self._client = client
        self._pull = pull
        self._log = log

    def comment(self, text: str, create: bool) -> str | None:
        """The comment's address; None where there is none, or it was left alone."""
        try:
            if self._is_overtaken():
                self._log("The pull request has moved on since this run began, so its comment is left alone.")
                return None
            post = Comments(self._client, "issues", self._pull.number).keep_report(text, create)
            return post.address if post else None
        except HostError as error:
            message = f"No comment was written: {error}. The report is in this job's summary."
            if isinstance(error, Refused) and error.status == 403:
                message += " The token is read-only on forks; elsewhere it needs `pull-requests: write`."
            is_fork = self._pull.head.home != self._pull.base.home
            self._log(
                command(
                    "notice" if is_fork and isinstance(error, Refused) else "warning",
                    message,
                    title="Enforcer",
                )
            )
            return None

    def suggest(self, suggestions: Sequence[Suggestion]) -> None:
        thread = Comments(self._client, "pulls", self._pull.number)
        try:
            if refused := keep_suggestions(thread, self._pull.head.sha, suggestions):
                self._log(f"GitHub refused {counted(refused, 'suggestion')}. The comment has every fix.")
        except HostError as error:
            self._log(
                command("warning", f"The suggestions were not brought up to date: {error}.", title="Enforcer")
            )

    def _is_overtaken(self) -> bool:
        """Whether a newer push exists. An old run can finish late, and must not overwrite its comment."""
        try:
            now = self._client.get(Pull, f"pulls/{self._pull.number}")
        except Refused:
            return False
        return now.head.sha != self._pull.head.sha or now.state != "open"
