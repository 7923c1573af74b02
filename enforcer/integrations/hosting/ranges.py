"""From the commits that a CI run names to the range that is checked, fetching what that takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from enforcer.core.errors import EnforcerError
from enforcer.integrations.hosting.merges import commit_tree, merged_tree
from enforcer.integrations.hosting.remote import Remote

COMMIT_ID = r"[0-9a-f]{40}|[0-9a-f]{64}"
UNSEEN = "so wording that a force push replaced was not compared"


def is_null(commit: str | None) -> bool:
    """Both hosts write "no commit" as zeros."""
    return not (commit or "").strip("0")


@dataclass(frozen=True)
class CheckTarget:
    base: str  # "" is the empty tree
    head: str
    # The commit that people see on the host. For a request to merge, `head` is this one merged into the base.
    tip: str
    earlier_heads: tuple[str, ...] = ()


class Ranges:
    """What could not be had goes into `notices`. `remedy` says how this host lets a job fetch more."""

    def __init__(self, remote: Remote, notices: list[str], remedy: str) -> None:
        self._remote = remote
        self._repository = remote.repository
        self._notices = notices
        self._remedy = remedy

    def merged(self, base: str, name: str, tip: str, earlier: Sequence[str] = ()) -> CheckTarget:
        """The base against its merge with `tip`, so that today's rules apply to this work alone."""
        connected = self._remote.connect(base, [tip, *earlier])
        if connected and (tree := merged_tree(self._repository, base, tip)):
            return self.already_merged(base, tree, tip, earlier)
        target = self.branch(base, tip, earlier)
        self._notices.append(
            f"This could not be merged into {name} (a conflict, or git before 2.38), "
            "so it was compared with the commit where it left that branch."
        )
        return target

    def already_merged(self, base: str, tree: str, tip: str, earlier: Sequence[str] = ()) -> CheckTarget:
        if not self._remote.connect(base, [tip, *earlier]):
            return self._ends_only(base, tree, tip)
        # A shallow checkout hides the parents of the host's merge, so the same merge is committed again.
        head = commit_tree(self._repository, tree, [base, tip])
        return CheckTarget(base, head, tip, self._displaced(earlier, tip))

    def is_on(self, trunk: str, commit: str) -> bool:
        if commit == trunk:
            return True
        if not (self._remote.obtain([commit]) and self._remote.connect(trunk, [commit])):
            return False
        return self._repository.merge_base(trunk, commit) == commit

    def branch(self, trunk: str, head: str, earlier: Sequence[str] = ()) -> CheckTarget:
        if not self._remote.connect(trunk, [head, *earlier]):
            raise EnforcerError("Cannot fetch enough history to find where this work began.", self._remedy)
        base = self._repository.merge_base(trunk, head) or ""
        if base == head:
            self._notices.append("The base already holds this commit, so there was no change to compare.")
        return CheckTarget(base, head, head, self._displaced(earlier, head))

    def trunk_push(self, before: str, head: str, first: str | None = None) -> CheckTarget:
        """Against the old tip itself, so that a force push cannot drop what it held."""
        if is_null(before):
            return self.between("", head)
        if self._remote.obtain([before]):
            return self.between(before, head)
        self._notices.append(
            f"The branch's previous head, {before[:7]}, can no longer be fetched, {UNSEEN}. "
            f"Only the {'pushed commits were' if first else 'last commit was'} checked."
        )
        return self.between(next(iter(self._repository.parents(self.need(first or head))), ""), head)

    def between(self, base: str, head: str) -> CheckTarget:
        base = base and self.need(base)
        if self._remote.connect(base, [head]):
            return CheckTarget(base, head, head)
        return self._ends_only(base, f"{head}^{{tree}}", head)

    def _ends_only(self, base: str, tree: str, tip: str) -> CheckTarget:
        self._notices.append(
            "The commits between base and head could not be fetched, so only those two were compared: "
            f"a criterion that was added and then changed on the way was not seen. {self._remedy}"
        )
        return CheckTarget(base, commit_tree(self._repository, tree, [base] if base else []), tip)

    def _displaced(self, earlier: Sequence[str], head: str) -> tuple[str, ...]:
        return tuple(commit for commit in earlier if self._repository.merge_base(commit, head) != commit)

    def trunk(self, name: str) -> str:
        if re.fullmatch(COMMIT_ID, name):
            return self.need(name)
        if found := self._remote.tip(name.removeprefix("origin/")) or self._repository.resolve(name):
            return found
        raise self.missing(name)

    def missing(self, name: str) -> EnforcerError:
        return EnforcerError(f"Cannot find or fetch the base, {name}.", f"Check that name. {self._remedy}")

    def need(self, commit: str) -> str:
        if not self._remote.obtain([commit]):
            raise EnforcerError(f"Cannot fetch the commit {commit}.", self._remedy)
        # A pushed tag may name a tag object.
        return self._repository.commit(commit)
