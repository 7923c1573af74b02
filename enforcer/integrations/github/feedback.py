"""The comment and the suggestions on a pull request. Nothing that goes wrong here changes the verdict."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.discovery import read_contract
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.masking import mask
from enforcer.core.text import counted, printable
from enforcer.integrations.github.client import Client, parse
from enforcer.integrations.github.payloads import Comment, Pull, User
from enforcer.integrations.hosting.threads import HostError, Post, Refused, Thread
from enforcer.integrations.hosting.view import Hunk, View, follow, hunks
from enforcer.reporters.annotations import command
from enforcer.reporters.markdown_text import code, fenced

_DEFAULT_AUTHOR = "github-actions[bot]"

_MARKER = "<!-- enforcer:suggestion "
_RESOLVED = "Enforcer no longer suggests a change here."
# Each one notifies everyone on the pull request. Past this many, `enforcer check --fix` is quicker.
_MOST_SUGGESTIONS = 10
_LONGEST_BODY = 10_000
_DIFF_CONTEXT = 3


class Suggestion(NamedTuple):
    path: str
    lines: range  # in the pushed commit
    marker: str
    text: str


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
            post = _Comments(self._client, "issues", self._pull.number).keep_report(text, create)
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
        thread = _Comments(self._client, "pulls", self._pull.number)
        try:
            if refused := _keep_suggestions(thread, self._pull.head.sha, suggestions):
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


class _Comments(Thread):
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


def plan_suggestions(view: View, report: Report, repairs: Mapping[str, bytes]) -> list[Suggestion]:
    found = (
        suggestion
        for entry in report.contracts
        if entry.path in repairs
        for suggestion in _for_contract(view, entry, repairs[entry.path], report.config)
    )
    planned = {suggestion.marker: suggestion for suggestion in islice(found, _MOST_SUGGESTIONS)}
    return list(planned.values())


def _keep_suggestions(thread: Thread, commit: str, wanted: Sequence[Suggestion]) -> int:
    """Clear those that no longer apply and post the new ones. Returns how many GitHub refused."""
    comments = list(thread.posts())
    answered = {comment.reply_to for comment in comments}
    missing = {suggestion.marker: suggestion for suggestion in wanted}
    for comment in thread.own(comments, _MARKER):
        if missing.pop(comment.body.splitlines()[0], None):
            continue
        if comment.id in answered:
            thread.edit(comment, _RESOLVED)
        else:
            thread.delete(comment)
    refused = 0
    for file, lines, marker, text in missing.values():
        fields = {
            "body": f"{marker}\n{text}",
            "commit_id": commit,
            "path": file,
            "line": lines[-1],
            "side": "RIGHT",
        }
        if len(lines) > 1:
            fields |= {"start_line": lines[0], "start_side": "RIGHT"}
        # One request each: in a single review, one refused line would lose them all.
        try:
            thread.create(marker, fields)
        except Refused as error:
            if error.status != 422:
                raise
            refused += 1
    return refused


def _for_contract(view: View, entry: ContractReport, repaired: bytes, config: Config) -> Iterator[Suggestion]:
    repository, path = view.repository, entry.path
    merged, pushed = view.head.blob_id(path), view.tip.blob_id(path)
    if not (merged and pushed) or entry.contract.source.codec != "utf-8":
        return
    old, new = (view.head.read(path) or b"").split(b"\n"), repaired.split(b"\n")
    origin = view.fork.blob_id(entry.base.path if entry.base else path)
    shown = [hunk.new for hunk in hunks(repository, origin, pushed, _DIFF_CONTEXT)] if origin else None
    blob = repository.run("hash-object", "-w", "--stdin", stdin=repaired).decode().strip()
    for hunk in hunks(repository, merged, blob)[: 5 * _MOST_SUGGESTIONS]:
        span, replacement = _anchored(hunk, old, new)
        lines = _in_diff(span, view.to_tip(path), shown)
        result = b"\n".join([*old[: span.start - 1], *replacement, *old[span.stop - 1 :]])
        if lines and (text := _text(entry, span, replacement)) and _is_readable(path, result, config):
            # No line number goes in, so a suggestion that has only moved is known again.
            identity = repr((path, text, old[span.start - 1 : span.stop - 1])).encode()
            yield Suggestion(path, lines, f"{_MARKER}{hashlib.sha256(identity).hexdigest()[:16]} -->", text)


def _anchored(hunk: Hunk, old: list[bytes], new: list[bytes]) -> tuple[range, list[bytes]]:
    """Attaches restored lines to a neighbouring line, since a suggestion must replace something."""
    replacement = new[hunk.new.start - 1 : hunk.new.stop - 1]
    if hunk.old:
        return hunk.old, replacement
    line = hunk.old.start
    if line > 1:
        return range(line - 1, line), [old[line - 2], *replacement]
    return range(1, 2), [*replacement, old[0]]


def _in_diff(span: range, to_tip: Sequence[Hunk], shown: Sequence[range] | None) -> range | None:
    """The same lines in the pushed commit, if one hunk of the pull request's diff holds them all."""
    first = follow(to_tip, span.start)[0]
    lines = range(first, first + len(span))
    if [follow(to_tip, line) for line in span] != [(line, True) for line in lines]:
        return None
    return lines if shown is None or any(lines[0] in hunk and lines[-1] in hunk for hunk in shown) else None


def _text(entry: ContractReport, span: range, replacement: list[bytes]) -> str | None:
    lines = [line.decode(errors="replace").removesuffix("\r") for line in replacement]
    # What is suggested must be exact, so text that cannot be shown as it is gets no suggestion.
    if any(printable(mask(line, by_name=False)) != line for line in lines):
        return None
    owner = max(
        (c for c in entry.contract.criteria if c.line <= span[-1]), key=lambda c: c.line, default=None
    )
    where = f"at {code(owner.label)}" if owner else "here"
    text = "\n".join(
        [f"This is what `enforcer check --fix` would write {where}.", "", *fenced(lines, "suggestion")]
    )
    return text if len(text) <= _LONGEST_BODY else None


def _is_readable(path: str, content: bytes, config: Config) -> bool:
    """Whether the file still parses with only this suggestion taken."""
    try:
        return read_contract(path, content, config) is not None
    except DocumentError:
        return False
