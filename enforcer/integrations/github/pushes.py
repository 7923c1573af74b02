"""What a branch held earlier, from GitHub's log of pushes. Git itself forgets."""

from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import Activity, Pull
from enforcer.integrations.hosting.ranges import is_null


def displaced_heads(client: Client, home: str, branch: str, pull: Pull | None) -> list[str]:
    """The heads that force pushes displaced, oldest first. `pull` is the branch's pull request."""
    opened = pull.created_at if pull else None
    since_opening: list[str] = []
    older: list[str] = []
    for activity in _log(client, home, branch):
        displaces = activity.activity_type in ("force_push", "branch_deletion") and not is_null(
            activity.before
        )
        if opened and activity.timestamp >= opened:
            since_opening += [activity.before] if displaces else []
        elif activity.activity_type in ("branch_creation", "branch_deletion"):
            break
        elif displaces:
            older.append(activity.before)
    if older:
        # A branch that is used again starts afresh once it has been reset from a finished pull request.
        closed = client.each(Pull, "pulls", state="closed", head=f"{home.partition('/')[0]}:{branch}")
        finished = {other.head.sha for other in closed}
        older = list(takewhile(lambda head: head not in finished, older))
    return [*since_opening, *older][::-1]


def head_at(client: Client, home: str, branch: str, moment: datetime) -> str | None:
    """The branch's head at that moment, or None where the log does not go back so far."""
    earlier = (activity.after for activity in _log(client, home, branch) if activity.timestamp <= moment)
    return next((head for head in earlier if not is_null(head)), None)


def _log(client: Client, home: str, branch: str) -> Iterator[Activity]:
    return client.each(Activity, f"/repos/{home}/activity", ref=f"refs/heads/{branch}", direction="desc")
