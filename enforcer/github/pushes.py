"""What a branch held earlier, from GitHub's log of pushes. Git itself forgets."""

from collections.abc import Iterator
from datetime import datetime

from enforcer.github.client import Client
from enforcer.github.payloads import Activity, Pull, is_null


def displaced_heads(client: Client, home: str, branch: str, number: int | None) -> list[str]:
    """The heads that force pushes displaced, oldest first. `number` is the branch's pull request."""
    heads = []
    for activity in _log(client, home, branch):
        if activity.activity_type in ("branch_creation", "branch_deletion"):
            break
        if activity.activity_type == "force_push" and not is_null(activity.before):
            heads.append(activity.before)
    if not heads:
        return []
    # A branch that is used again starts afresh once it has been reset from a finished pull request.
    closed = client.each(Pull, "pulls", state="closed", head=f"{home.partition('/')[0]}:{branch}")
    finished = {pull.head.sha for pull in closed if pull.number != number}
    count = next((index for index, head in enumerate(heads) if head in finished), len(heads))
    return heads[:count][::-1]


def head_at(client: Client, home: str, branch: str, moment: datetime) -> str | None:
    """The branch's head at that moment, or None where the log does not go back so far."""
    earlier = (activity.after for activity in _log(client, home, branch) if activity.timestamp <= moment)
    return next((head for head in earlier if not is_null(head)), None)


def _log(client: Client, home: str, branch: str) -> Iterator[Activity]:
    return client.each(Activity, f"/repos/{home}/activity", ref=f"refs/heads/{branch}", direction="desc")
