"""`task: verdict`: from a finished run to what it was for, and the status on that commit.

Nothing is taken from the run but its commit, since a pull request can edit the workflow that made it.
"""

from collections.abc import Iterator
from typing import Literal

from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.text import one_line, printable
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.environment import Environment
from enforcer.integrations.github.payloads import QUEUE_BRANCH, Event, MergeGroup, Pull, Run
from enforcer.integrations.github.workflows import VERDICT_STATUS
from enforcer.integrations.hosting.errors import HostError, Refused

_LONGEST_DESCRIPTION = 140
_ATTEMPTS = 3


def pulls_at(client: Client, run: Run) -> list[Pull]:
    """For a fork, the event's own list of pull requests is empty."""
    return [pull for pull in client.each(Pull, "pulls", state="open") if pull.head.sha == run.head_sha]


def events_behind(client: Client, event: Event) -> dict[str, list[Event]]:
    """The name of each status to set -> the events that it speaks for."""
    if event.workflow_run is None:
        raise EnforcerError("`task: verdict` needs a workflow_run event.", "Correct the workflow's `on`.")
    found: dict[str, list[Event]] = {}
    for target, subject in _subjects(client, event, event.workflow_run):
        # One commit can be proposed to two branches, and a pass against a softened one must not count here.
        is_default = target == event.repository.default_branch
        found.setdefault(VERDICT_STATUS if is_default else f"{VERDICT_STATUS} ({target})", []).append(subject)
    return found


def _subjects(client: Client, event: Event, run: Run) -> Iterator[tuple[str, Event]]:
    if run.event == "merge_group":
        if not (queued := QUEUE_BRANCH.search(run.head_branch or "")):
            raise EnforcerError(
                f"Cannot tell what the queue's branch {run.head_branch} merges into.", "Update the Action."
            )
        group = MergeGroup(base_sha=queued["base"], head_sha=run.head_sha, head_ref=queued[0])
        yield queued["target"], event.model_copy(update={"merge_group": group})
    elif run.event == "pull_request":
        try:
            pulls = pulls_at(client, run)
        except HostError as error:
            raise EnforcerError(
                f"Cannot list the pull requests: {error}.",
                "Give the job `pull-requests: write`, and run it again.",
            ) from error
        yield from ((pull.base.ref, event.model_copy(update={"pull_request": pull})) for pull in pulls)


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
