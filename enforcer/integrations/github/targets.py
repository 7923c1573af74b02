"""What each event compares."""

import re
from dataclasses import dataclass

from enforcer.core.errors import EnforcerError
from enforcer.core.text import counted, listed
from enforcer.integrations.github.client import Client, GitHubError
from enforcer.integrations.github.environment import Environment
from enforcer.integrations.github.merges import commit_tree, merged_tree
from enforcer.integrations.github.payloads import Pull, is_null
from enforcer.integrations.github.pushes import displaced_heads
from enforcer.integrations.github.remote import Remote

_FETCH_REMEDY = "Give the job `contents: read` and run it again, or check out with `fetch-depth: 0`."
_UNSEEN = "so wording that a force push replaced was not compared"


@dataclass(frozen=True)
class CheckTarget:
    base: str  # "" is the empty tree
    head: str
    # The commit that people see on GitHub. For a pull request, `head` is this one merged into the base.
    tip: str
    earlier_heads: tuple[str, ...] = ()


class Targets:
    """Finds the target of an event, fetching what it needs. What it could not get goes into `notices`."""

    def __init__(self, environment: Environment, client: Client, remote: Remote, notices: list[str]) -> None:
        self._environment = environment
        self._event = environment.event
        self._client = client
        self._remote = remote
        self._repository = remote.repository
        self._notices = notices

    def find(self, base: str | None) -> CheckTarget | None:
        """None for a deleted branch, where nothing is left to check. `base` is the Action's input."""
        event, default = self._event, self._event.repository.default_branch
        if event.pull_request:
            return self._pull(event.pull_request, base)
        if event.merge_group and not base:
            return self._between(event.merge_group.base_sha, self._need(event.merge_group.head_sha))
        if self._environment.event_name != "push":
            return self._branch(self._trunk(base), self._repository.commit("HEAD"), [])
        if is_null(event.after):
            return None
        head = self._need(event.after or "")
        if not (trunk := base or default):
            raise EnforcerError("This push names no default branch.", "Set the Action's `base` input.")
        # A branch's merge base with itself is its head, which would compare nothing.
        if event.ref == f"refs/heads/{trunk.removeprefix('origin/').removeprefix('refs/heads/')}":
            return self._trunk_push(head)
        branch = event.ref.removeprefix("refs/heads/")
        earlier = [] if branch == event.ref else self._earlier(self._environment.repository, branch, None)
        return self._branch(self._trunk(base), head, earlier)

    def _pull(self, pull: Pull, chosen: str | None) -> CheckTarget:
        """Compares the base branch's tip with the merge, so that today's rules apply to this pull request alone."""
        tip = self._need(pull.head.sha)
        earlier = self._earlier(pull.head.home, pull.head.ref, pull)
        if chosen:
            return self._branch(self._trunk(chosen), tip, earlier)
        checkout = self._repository.commit("HEAD")
        parents = self._repository.parents(checkout)
        # The event's own `base.sha` can be hours older than the commit that GitHub merged into.
        is_merge = parents[1:] == [tip] and self._environment.event_name != "pull_request_target"
        base = self._need(parents[0]) if is_merge else self._trunk(pull.base.ref)
        connected = self._remote.connect(base, [tip, *earlier])
        tree = f"{checkout}^{{tree}}" if is_merge else connected and merged_tree(self._repository, base, tip)
        if not tree:
            target = self._branch(base, tip, earlier)
            self._notices.append(
                f"This could not be merged into {pull.base.ref} (a conflict, or git before 2.38), "
                "so it was compared with the commit where it left that branch."
            )
            return target
        if not connected:
            return self._ends_only(base, tree, tip)
        # A shallow checkout hides the parents of GitHub's merge, so the same merge is committed again.
        head = commit_tree(self._repository, tree, [base, tip])
        return CheckTarget(base, head, tip, self._displaced(earlier, tip))

    def _branch(self, trunk: str, head: str, earlier: list[str]) -> CheckTarget:
        if not self._remote.connect(trunk, [head, *earlier]):
            raise EnforcerError("Cannot fetch enough history to find where this work began.", _FETCH_REMEDY)
        base = self._repository.merge_base(trunk, head) or ""
        if base == head:
            self._notices.append("The base already holds this commit, so there was no change to compare.")
        return CheckTarget(base, head, head, self._displaced(earlier, head))

    def _trunk_push(self, head: str) -> CheckTarget:
        """Compares with the old tip itself, so that a force push cannot drop what it held."""
        before = self._event.before or ""
        if is_null(before):
            return self._between("", head)
        if self._remote.obtain([before]):
            return self._between(before, head)
        first = self._need(self._event.commits[0].id) if self._event.commits else head
        self._notices.append(
            f"The branch's previous head, {before[:7]}, can no longer be fetched, {_UNSEEN}. "
            "Only the pushed commits were checked."
        )
        return self._between(next(iter(self._repository.parents(first)), ""), head)

    def _between(self, base: str, head: str) -> CheckTarget:
        base = base and self._need(base)
        if self._remote.connect(base, [head]):
            return CheckTarget(base, head, head)
        return self._ends_only(base, f"{head}^{{tree}}", head)

    def _ends_only(self, base: str, tree: str, tip: str) -> CheckTarget:
        self._notices.append(
            "The commits between base and head could not be fetched, so only those two were compared: "
            f"a criterion that was added and then changed on the way was not seen. {_FETCH_REMEDY}"
        )
        return CheckTarget(base, commit_tree(self._repository, tree, [base] if base else []), tip)

    def _earlier(self, home: str | None, branch: str, pull: Pull | None) -> list[str]:
        """Earlier heads that are here now. The event names the last one even when the log lags or is closed."""
        last = [] if is_null(self._event.before) else [self._event.before or ""]
        try:
            if home is None:
                raise GitHubError("its repository is gone")
            heads = displaced_heads(self._client, home, branch, pull) + (last if pull else [])
        except GitHubError as error:
            self._notices.append(f"The branch's force pushes could not be listed ({error}), {_UNSEEN}.")
            heads = last
        heads = list(dict.fromkeys(heads))
        found = self._remote.obtain(heads)
        if lost := [head[:7] for head in heads if head not in found]:
            self._notices.append(
                f"{counted(len(lost), 'earlier head')} of this branch ({listed(lost)}) "
                f"can no longer be fetched, {_UNSEEN}."
            )
        return found

    def _displaced(self, earlier: list[str], head: str) -> tuple[str, ...]:
        return tuple(commit for commit in earlier if self._repository.merge_base(commit, head) != commit)

    def _trunk(self, chosen: str | None) -> str:
        # A scheduled run's event may not describe the repository.
        name = chosen or self._event.repository.default_branch or "HEAD"
        if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
            return self._need(name)
        if found := self._remote.tip(name.removeprefix("origin/")) or self._repository.resolve(name):
            return found
        raise EnforcerError(f"Cannot find or fetch the base, {name}.", f"Check that name. {_FETCH_REMEDY}")

    def _need(self, commit: str) -> str:
        if not self._remote.obtain([commit]):
            raise EnforcerError(f"Cannot fetch the commit {commit} from origin.", _FETCH_REMEDY)
        # A pushed tag may name a tag object.
        return self._repository.commit(commit)
