"""After a review, starting the pull request's checks again.

A run for the review itself would add a second check and leave the first one's result standing.
"""

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import ChangedFile, Event, Pull, Run
from enforcer.integrations.github.statuses import pulls_at
from enforcer.integrations.github.workflows import CHECK_WORKFLOW, REPLAY_WORKFLOW
from enforcer.integrations.hosting.errors import HostError

_CHECKING_EVENTS = ("pull_request", "pull_request_target")
_MOST_FILES_LISTED = 3000
_POLL_SECONDS = 15
_MOST_POLLS = 40
_BY_HAND = "Press Re-run on the pull request's Enforcer check, so that it sees this review."


def rerun_checks(client: Client, event: Event) -> tuple[list[str], list[str]]:
    """What was done, and warnings. Nothing here fails the job: the check's own result is what counts."""
    if not (event.pull_request or event.workflow_run):
        raise EnforcerError(
            "`task: rerun` needs a pull_request_review or workflow_run event.", "Correct the workflow's `on`."
        )
    try:
        pulls = [pull for pull in _pulls(client, event) if _brings_amendment(client, pull)]
        if not pulls:
            return ["No open pull request here brings an amendment, so the review changes nothing."], []
        runs = _latest_runs(client, pulls[0].head.sha)
        if not runs:
            return [], [f"Found no run of {CHECK_WORKFLOW} for this commit. {_BY_HAND}"]
        for run in runs:
            _await(client, run)
            client.send("POST", f"actions/runs/{run.id}/rerun")
        return [f"Started {run.path} again." for run in runs], []
    except HostError as error:
        return [], [f"Could not start the check again: {error}. {_BY_HAND}"]


def _pulls(client: Client, event: Event) -> list[Pull]:
    if event.pull_request:
        return [event.pull_request] if event.pull_request.state == "open" else []
    assert event.workflow_run
    return pulls_at(client, event.workflow_run)


def _brings_amendment(client: Client, pull: Pull) -> bool:
    files = client.each(ChangedFile, f"pulls/{pull.number}/files")
    return any(
        file.filename.startswith(AMENDMENTS_FOLDER) or count == _MOST_FILES_LISTED
        for count, file in enumerate(files, 1)
    )


def _latest_runs(client: Client, head: str) -> list[Run]:
    runs = sorted(client.each(Run, "actions/runs", "workflow_runs", head_sha=head), key=lambda run: run.id)
    latest = {run.path.partition("@")[0]: run for run in runs if run.event in _CHECKING_EVENTS}
    return [latest[path] for path in (CHECK_WORKFLOW, REPLAY_WORKFLOW) if path in latest]


def _await(client: Client, run: Run) -> None:
    """Waits for a run to end: it may have read the reviews already, and only a finished run restarts."""
    for _ in range(_MOST_POLLS):
        if run.status == "completed":
            return
        client.pause(_POLL_SECONDS)
        run = client.get(Run, f"actions/runs/{run.id}")
    raise HostError(f"it is still running after {_MOST_POLLS * _POLL_SECONDS // 60} minutes")
