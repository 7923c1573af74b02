"""The status on a commit, and starting its checks again after a review."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.core.text import one_line, printable
from enforcer.integrations.github.approvals import standing_approvals
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import (
    QUEUE_BRANCH,
    ChangedFile,
    Environment,
    Event,
    MergeGroup,
    Pull,
    Review,
    WorkflowRun,
)
from enforcer.integrations.github.workflows import CHECK_WORKFLOW, VERDICT_STATUS
from enforcer.integrations.hosting.threads import HostError, Refused

_LONGEST_DESCRIPTION = 140
_ATTEMPTS = 3

_CHECKING_EVENTS = ("pull_request", "pull_request_target", "merge_group")
_REVIEW = "pull_request_review"
_MOST_FILES_LISTED = 3000
_POLL_SECONDS = 15
_MOST_POLLS = 480
_NO_EFFECT = "This review cannot change the verdict, so no check was started again."
_NO_RUN = f"this commit has no run of {CHECK_WORKFLOW}"
_BY_HAND = "Press Re-run on the pull request's Enforcer check, so that it sees this review."


def events_behind(client: Client, event: Event) -> dict[str, list[Event]]:
    """For `task: verdict`: the name of each status to set, with the events that it speaks for.

    Nothing is taken from the finished run but its commit, since a pull request can edit the workflow that made it.
    """
    if event.workflow_run is None:
        raise EnforcerError("`task: verdict` needs a workflow_run event.", "Correct the workflow's `on`.")
    found: dict[str, list[Event]] = {}
    for target, subject in _subjects(client, event, event.workflow_run):
        # One commit can be proposed to two branches, and a pass against a softened one must not count here.
        is_default = target == event.repository.default_branch
        found.setdefault(VERDICT_STATUS if is_default else f"{VERDICT_STATUS} ({target})", []).append(subject)
    return found


def _subjects(client: Client, event: Event, run: WorkflowRun) -> Iterator[tuple[str, Event]]:
    if run.event == "merge_group":
        if not (queued := QUEUE_BRANCH.search(run.head_branch or "")):
            raise EnforcerError(
                f"Cannot tell what the queue's branch {run.head_branch} merges into.", "Update the Action."
            )
        group = MergeGroup(base_sha=queued["base"], head_sha=run.head_sha, head_ref=queued[0])
        yield queued["target"], event.model_copy(update={"merge_group": group})
    elif run.event in ("pull_request", _REVIEW):
        try:
            pulls = _pulls_at(client, run)
        except HostError as error:
            raise EnforcerError(
                f"Cannot list the pull requests: {error}.",
                "Give the job `pull-requests: write`, and run it again.",
            ) from error
        yield from ((pull.base.ref, event.model_copy(update={"pull_request": pull})) for pull in pulls)


def deciding_run(client: Client, event: Event) -> WorkflowRun:
    """For `task: verdict`: the finished run whose conclusion stands for the replay.

    After a review that is the check, started again if need be. GitHub starts no workflow for what a
    workflow's token did, so this must wait for it.
    """
    ended = event.workflow_run
    assert ended
    if ended.event != _REVIEW:
        # A pull request can add a workflow that only shares a name with one that the verdict follows.
        with suppress(Refused):
            if not _is_the_check(ended) and (own := _latest_run(client, ended.head_sha)):
                return _await(client, own)
        return ended
    try:
        if (run := _latest_run(client, ended.head_sha)) is None:
            raise HostError(_NO_RUN)
        turned_by = _can_turn(client, _pulls_at(client, ended))
        run = _await(client, run)
        if not _restart(client, run, turned_by):
            return run
        return _await(client, run.model_copy(update={"run_attempt": run.run_attempt + 1, "status": "queued"}))
    except HostError as error:
        raise EnforcerError(f"Could not start the check again: {error}.", _BY_HAND) from error


class Status:
    def __init__(self, client: Client, environment: Environment, context: str) -> None:
        run, web = environment.event.workflow_run, environment.web_url
        assert run
        self._client = client
        self._path = f"statuses/{run.head_sha}"
        self._fields = {"context": context}
        if web and environment.run_id:
            self._fields["target_url"] = f"{web}/actions/runs/{environment.run_id}"

    def set(self, state: Literal["pending", "success", "failure", "error"], text: str) -> None:
        # GitHub refuses a description with a character of four bytes.
        plain = "".join(letter for letter in printable(mask(text)) if letter <= "\uffff")
        fields = {**self._fields, "state": state, "description": one_line(plain, _LONGEST_DESCRIPTION)}
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                # Only the latest status counts, so one that is set twice does no harm.
                self._client.send("POST", self._path, fields)
                return
            except HostError as error:
                if isinstance(error, Refused) or attempt == _ATTEMPTS:
                    raise EnforcerError(
                        f"Cannot set the status {self._fields['context']}: {error}.",
                        "Give the job `statuses: write`, and run it again.",
                    ) from error


def rerun_checks(client: Client, event: Event) -> tuple[list[str], list[str]]:
    """Starts the pull request's check again after a review. Returns what was done, and warnings.

    A run for the review itself would add a second check, and leave the first one's result standing.
    """
    if not (event.pull_request or event.workflow_run):
        raise EnforcerError(
            "`task: rerun` needs a pull_request_review or workflow_run event.", "Correct the workflow's `on`."
        )
    try:
        pulls = _pulls(client, event)
        if not (turned_by := _can_turn(client, pulls)):
            return [_NO_EFFECT], []
        if (run := _latest_run(client, pulls[0].head.sha)) is None:
            raise HostError(_NO_RUN)
        is_started = _restart(client, _await(client, run), turned_by)
        return [f"Started {run.path} again." if is_started else _NO_EFFECT], []
    except HostError as error:
        return [], [f"Could not start the check again: {error}. {_BY_HAND}"]


def _can_turn(client: Client, pulls: list[Pull]) -> set[str]:
    """What the reviews may have changed: an amendment's approval, or the last commit's."""
    amendments = {"amendment" for pull in pulls if _brings_amendment(client, pull)}
    return amendments.union(*(_approvals_of_head(client, pull) for pull in pulls))


def _restart(client: Client, run: WorkflowRun, turned_by: set[str]) -> bool:
    # An approval of the commit can only mend a failure, and its withdrawal only end a success.
    if turned_by.isdisjoint({"amendment", "withdrawn" if run.conclusion == "success" else "given"}):
        return False
    client.send("POST", f"actions/runs/{run.id}/rerun")
    return True


def _pulls(client: Client, event: Event) -> list[Pull]:
    if event.pull_request:
        return [event.pull_request] if event.pull_request.state == "open" else []
    assert event.workflow_run
    return _pulls_at(client, event.workflow_run)


def _brings_amendment(client: Client, pull: Pull) -> bool:
    files = client.each(ChangedFile, f"pulls/{pull.number}/files")
    return any(
        file.filename.startswith(AMENDMENTS_FOLDER) or count == _MOST_FILES_LISTED
        for count, file in enumerate(files, 1)
    )


def _approvals_of_head(client: Client, pull: Pull) -> Iterator[Literal["given", "withdrawn"]]:
    reviews = list(client.each(Review, f"pulls/{pull.number}/reviews"))
    approving = {user.login for user, review in standing_approvals(reviews)}
    for review in reviews:
        if review.user and review.commit_id == pull.head.sha and review.state in ("APPROVED", "DISMISSED"):
            yield "given" if review.state == "APPROVED" and review.user.login in approving else "withdrawn"


def _latest_run(client: Client, head: str) -> WorkflowRun | None:
    checks = (
        run
        for run in client.each(WorkflowRun, "actions/runs", "workflow_runs", head_sha=head)
        if run.event in _CHECKING_EVENTS and _is_the_check(run)
    )
    return max(checks, key=lambda run: run.id, default=None)


def _is_the_check(run: WorkflowRun) -> bool:
    return run.path.partition("@")[0] == CHECK_WORKFLOW


def _await(client: Client, run: WorkflowRun) -> WorkflowRun:
    """Waits for a run to end: it may have read the reviews already, and only a finished run restarts."""
    attempt = run.run_attempt
    for _ in range(_MOST_POLLS):
        # Just after a restart, GitHub may still answer with the attempt before.
        if run.status == "completed" and run.run_attempt >= attempt:
            return run
        client.pause(_POLL_SECONDS)
        run = client.get(WorkflowRun, f"actions/runs/{run.id}")
    raise HostError(f"it is still running after {_MOST_POLLS * _POLL_SECONDS // 60} minutes")


def _pulls_at(client: Client, run: WorkflowRun) -> list[Pull]:
    """For a fork, the event's own list of pull requests is empty."""
    return [pull for pull in client.each(Pull, "pulls", state="open") if pull.head.sha == run.head_sha]
