"""Writing to the pull request. Nothing that goes wrong here changes the verdict."""

from collections.abc import Callable, Sequence

from enforcer.check.report import Report
from enforcer.core.paths import AMENDMENTS_FOLDER, REQUESTS_FOLDER, TRACE_FOLDER
from enforcer.core.text import counted
from enforcer.integrations.github.client import Client, GitHubError, Refused
from enforcer.integrations.github.comment import keep_comment
from enforcer.integrations.github.payloads import Pull
from enforcer.integrations.github.posts import Posts
from enforcer.integrations.github.suggestions import Suggestion, keep_suggestions
from enforcer.reporters.annotations import command

_RECORDS = (TRACE_FOLDER, REQUESTS_FOLDER, AMENDMENTS_FOLDER)


def concerns_contract(report: Report, changed: frozenset[str]) -> bool:
    """Whether a pull request deserves a comment. A warning about a file that it left alone is not enough."""
    return (
        not report.ok
        or any(entry.changed for entry in report.contracts)
        or any(finding.path in changed for finding in report.findings)
        or any(path.startswith(_RECORDS) for path in changed)
    )


class Feedback:
    def __init__(self, client: Client, pull: Pull, log: Callable[[str], None]) -> None:
        self._posts = Posts(client)
        self._pull = pull
        self._log = log

    def comment(self, text: str, create: bool) -> str | None:
        """The comment's address; None where there is none, or it was left alone."""
        try:
            if self._is_overtaken():
                self._log("The pull request has moved on since this run began, so its comment is left alone.")
                return None
            return keep_comment(self._posts, self._pull.number, text, create)
        except GitHubError as error:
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
        try:
            if refused := keep_suggestions(self._posts, self._pull.number, self._pull.head.sha, suggestions):
                self._log(f"GitHub refused {counted(refused, 'suggestion')}. The comment has every fix.")
        except GitHubError as error:
            self._log(
                command("warning", f"The suggestions were not brought up to date: {error}.", title="Enforcer")
            )

    def _is_overtaken(self) -> bool:
        """Whether a newer push exists. An old run can finish late, and must not overwrite its comment."""
        try:
            now = self._posts.client.get(Pull, f"pulls/{self._pull.number}")
        except Refused:
            return False
        return now.head.sha != self._pull.head.sha or now.state != "open"
