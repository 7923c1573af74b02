"""What each event compares, and what a branch held before it was force-pushed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import takewhile

from enforcer.core.errors import EnforcerError
from enforcer.core.text import counted, listed
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import (
    QUEUE_BRANCH,
    Activity,
    Branch,
    Environment,
    MergeGroup,
    Pull,
)
from enforcer.integrations.hosting.ranges import UNSEEN, CheckTarget, Ranges, Remote, is_null
from enforcer.integrations.hosting.threads import HostError

_FETCH_REMEDY = "Give the job `contents: read` and run it again, or check out with `fetch-depth: 0`."


class Targets:
    """Finds the target of an event, fetching what it needs. What it could not get goes into `notices`."""

    def __init__(self, environment: Environment, client: Client, remote: Remote, notices: list[str]) -> None:
        self._environment = environment
        self._event = environment.event
        self._client = client
        self._remote = remote
        self._repository = remote.repository
        self._notices = notices
        self._ranges = Ranges(remote, notices, _FETCH_REMEDY)

    def find(self, base: str | None) -> CheckTarget | None:
        """None for a deleted branch, where nothing is left to check. `base` is the Action's input."""
        event, default, ranges = self._event, self._event.repository.default_branch, self._ranges
        if event.pull_request:
            return self._pull(event.pull_request, base)
        if event.merge_group:
            return self._group(event.merge_group, base)
        if self._environment.event_name != "push":
            # A scheduled run's event may not describe the repository.
            return ranges.branch(ranges.trunk(base or default or "HEAD"), self._repository.commit("HEAD"))
        if is_null(event.after):
            return None
        head = ranges.need(event.after or "")
        if not (trunk := base or default):
            raise EnforcerError("This push names no default branch.", "Set the Action's `base` input.")
        # A branch's merge base with itself is its head, which would compare nothing.
        if event.ref == f"refs/heads/{trunk.removeprefix('origin/').removeprefix('refs/heads/')}":
            return ranges.trunk_push(event.before or "", head, event.commits[0].id if event.commits else head)
        branch = event.ref.removeprefix("refs/heads/")
        earlier = [] if branch == event.ref else self._earlier(self._environment.repository, branch, None)
        return ranges.branch(ranges.trunk(trunk), head, earlier)

    def _pull(self, pull: Pull, chosen: str | None) -> CheckTarget:
        ranges = self._ranges
        tip = ranges.need(pull.head.sha)
        earlier = self._earlier(pull.head.home, pull.head.ref, pull)
        if chosen:
            return ranges.branch(ranges.trunk(chosen), tip, earlier)
        base = self._base_now(pull)
        trunk = self._remote.tip(base.ref)
        checkout = self._repository.commit("HEAD")
        parents = self._repository.parents(checkout)
        # The event's `base.sha` can be hours older than the commit that GitHub merged into. But after a
        # change of base, GitHub can keep its merge into the old one, which hides what that branch did.
        is_merge = parents[1:] == [tip] and not self._environment.is_privileged
        if is_merge and ranges.is_on(trunk or base.sha, parents[0]):
            return ranges.already_merged(ranges.need(parents[0]), f"{checkout}^{{tree}}", tip, earlier)
        if trunk is None:
            raise ranges.missing(base.ref)
        return ranges.merged(trunk, base.ref, tip, earlier)

    def _base_now(self, pull: Pull) -> Branch:
        """A run that is started again gets its old event, from before any change of base."""
        if not self._environment.event.workflow_run:
            with suppress(HostError):
                now = self._client.get(Pull, f"pulls/{pull.number}").base
                return pull.base if now.ref == pull.base.ref else now
        return pull.base

    def _group(self, group: MergeGroup, chosen: str | None) -> CheckTarget:
        ranges = self._ranges
        head = ranges.need(group.head_sha)
        if chosen:
            return ranges.branch(ranges.trunk(chosen), head)
        named = QUEUE_BRANCH.search(group.head_ref)
        # In a `workflow_run`, the base was only read from the branch's name.
        if self._environment.is_privileged and named and not self._builds_on(head, group.base_sha):
            return ranges.branch(ranges.trunk(named["target"]), head)
        return ranges.between(group.base_sha, head)

    def _builds_on(self, head: str, base: str) -> bool:
        if not self._ranges.is_on(head, base):
            return False
        own = self._repository.run("rev-list", "--first-parent", head, f"^{base}", "--").decode().split()
        return bool(own) and self._repository.parents(own[-1])[:1] == [base]

    def _earlier(self, home: str | None, branch: str, pull: Pull | None) -> list[str]:
        """Earlier heads that are here now. The event names the last one even when the log lags or is closed."""
        last = [] if is_null(self._event.before) else [self._event.before or ""]
        try:
            if home is None:
                raise HostError("its repository is gone")
            heads = _displaced_heads(self._client, home, branch, pull) + (last if pull else [])
        except HostError as error:
            self._notices.append(f"The branch's force pushes could not be listed ({error}), {UNSEEN}.")
            heads = last
        heads = list(dict.fromkeys(heads))
        found = self._remote.obtain(heads)
        if lost := [head[:7] for head in heads if head not in found]:
            self._notices.append(
                f"{counted(len(lost), 'earlier head')} of this branch ({listed(lost)}) "
                f"can no longer be fetched, {UNSEEN}."
            )
        return found


def _displaced_heads(client: Client, home: str, branch: str, pull: Pull | None) -> list[str]:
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
    """GitHub's log of pushes to the branch, newest first. Git itself forgets what a force push replaced."""
    return client.each(Activity, f"/repos/{home}/activity", ref=f"refs/heads/{branch}", direction="desc")
