"""From the commits that a CI run names to the range that is checked, merged without a checkout."""

import os
import re
import subprocess
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import GIT, git_environment
from enforcer.source.languages import hint_of, may_hold_tests

_DEPTHS = ("--depth=50", "--depth=1000", "--unshallow")
_TIMEOUT = 600

COMMIT_ID = r"[0-9a-f]{40}|[0-9a-f]{64}"
UNSEEN = "so wording that a force push replaced was not compared"


class Login(NamedTuple):
    server_url: str | None
    user: str
    token: str


class Remote:
    """The repository that the change will merge into: the checkout's `origin`, unless `url` names another.

    It fetches only what a shallow checkout lacks, and never touches the working tree.
    """

    def __init__(self, repository: Repository, login: Login | None = None, url: str | None = None) -> None:
        self.repository = repository
        self.is_origin = url is None
        self._name = url or "origin"
        self._variables = {"GIT_TERMINAL_PROMPT": "0", **_credentials(login)}

    def has(self, commit: str) -> bool:
        return self.repository.resolve(commit) is not None

    def obtain(self, commits: Sequence[str]) -> list[str]:
        """Fetch the missing ones, without their history. Returns those that are here now."""
        missing = [commit for commit in commits if not self.has(commit)]
        depth = ["--depth=1"] if self._boundary() else []
        # One commit that is gone fails the whole fetch.
        if missing and not self._fetch(depth, missing) and len(missing) > 1:
            for commit in missing:
                self._fetch(depth, [commit])
        return [commit for commit in commits if commit not in missing or self.has(commit)]

    def tip(self, name: str) -> str | None:
        """The commit that a branch or tag has on the remote now, else at the time of the checkout."""
        refs = [f"refs/heads/{name}", f"refs/tags/{name}^{{}}", f"refs/tags/{name}", name]
        rows = (self._git("ls-remote", "--", self._name, *refs) or "").splitlines()
        listed = {ref: commit for commit, _, ref in (row.partition("\t") for row in rows)}
        commit = next((listed[ref] for ref in refs if ref in listed), None)
        if commit and self.obtain([commit]):
            return commit
        return self.repository.resolve(f"refs/remotes/origin/{name}") if self.is_origin else None

    def connect(self, base: str | None, heads: Sequence[str]) -> bool:
        """Deepen the clone until every commit between the base and each head is here."""
        # The tips go together: a fetch to a depth also cuts short whatever history its tips share.
        tips = [base, *heads] if base else heads
        if base and self._boundary() and self._alters_tests(base, heads):
            # Whose a test is shows only in the history before its pass.
            self._fetch([_DEPTHS[-1]], tips)
        for depth in _DEPTHS:
            if self._is_connected(base, heads):
                return True
            if not self._fetch([depth], tips):
                return False
        return self._is_connected(base, heads)

    def _alters_tests(self, base: str, heads: Sequence[str]) -> bool:
        options = ("--name-only", "-z", "--no-renames", "--diff-filter=MD")
        changed = (self.repository.ask("diff", *options, base, head, "--") or "" for head in heads)
        return any(
            hint_of(path) or may_hold_tests(path) for paths in changed for path in paths.split("\0") if path
        )

    def _is_connected(self, base: str | None, heads: Sequence[str]) -> bool:
        boundary = self._boundary()
        if not boundary:
            return True
        own = self._times(*heads, *([f"^{base}"] if base else []))
        if not own or not base:
            return boundary.isdisjoint(own)
        # Where the base's history is cut off after one of these was made, that one may be the base's own.
        cuts = [time for commit, time in self._times(base).items() if commit in boundary]
        return boundary.isdisjoint(own) and max(cuts, default=0) <= min(own.values())

    def _times(self, *revisions: str) -> dict[str, int]:
        rows = self.repository.run("rev-list", "--timestamp", *revisions, "--").decode().splitlines()
        return {commit: int(time) for time, commit in map(str.split, rows)}

    def _boundary(self) -> set[str]:
        """The commits whose parents a shallow clone hides."""
        path = self.repository.ask("rev-parse", "--git-path", "shallow")
        file = self.repository.root / (path or "")
        return set(file.read_text(encoding="ascii").split()) if path and file.is_file() else set()

    def _fetch(self, options: Sequence[str], commits: Sequence[str]) -> bool:
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head")
        return self._git("fetch", *quiet, *options, "--", self._name, *commits) is not None

    def _git(self, *arguments: str) -> str | None:
        try:
            result = subprocess.run(
                [*GIT, *arguments],
                cwd=self.repository.root,
                env=git_environment() | self._variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            return None
        return None if result.returncode else result.stdout.decode(errors="replace")


def _credentials(login: Login | None) -> dict[str, str]:
    """Settings that give git the token for this server alone, in no file and on no command line."""
    if not (login and login.token and login.server_url):
        return {}
    secret = b64encode(f"{login.user}:{login.token}".encode()).decode()
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + 2)}
    # The empty value drops the header that actions/checkout may have left: GitHub refuses two.
    for index, value in enumerate(("", f"AUTHORIZATION: basic {secret}"), first):
        variables[f"GIT_CONFIG_KEY_{index}"] = f"http.{login.server_url}/.extraheader"
        variables[f"GIT_CONFIG_VALUE_{index}"] = value
    return variables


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
    """Builds targets, and adds to `notices` what it could not fetch. `remedy` says how a job can fetch more."""

    def __init__(self, remote: Remote, notices: list[str], remedy: str) -> None:
        self._remote = remote
        self._repository = remote.repository
        self._notices = notices
        self._remedy = remedy

    def merged(self, base: str, name: str, tip: str, earlier: Sequence[str] = ()) -> CheckTarget:
        """The base against its merge with `tip`, so that today's rules apply to this work alone."""
        connected = self._remote.connect(base, [tip, *earlier])
        if connected and (tree := _merged_tree(self._repository, base, tip)):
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
        head = _commit_tree(self._repository, tree, [base, tip])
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
        return CheckTarget(base, _commit_tree(self._repository, tree, [base] if base else []), tip)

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


def _merged_tree(repository: Repository, base: str, head: str) -> str | None:
    """None on a conflict, and before git 2.38."""
    return repository.ask("merge-tree", "--write-tree", "--no-messages", base, head)


def _commit_tree(repository: Repository, tree: str, parents: Sequence[str]) -> str:
    """An unreferenced commit. The same input gives the same id, so a report that names it does not change."""
    times = repository.run("show", "--no-patch", "--format=%ct", *parents, "--").split()
    signature = f"Enforcer <> {max(map(int, times), default=0)} +0000"
    lines = [
        f"tree {repository.run('rev-parse', '--verify', tree).decode().strip()}",
        *(f"parent {parent}" for parent in dict.fromkeys(parents)),
        f"author {signature}",
        f"committer {signature}",
        "",
        "Merge for checking\n",
    ]
    written = repository.run("hash-object", "-t", "commit", "-w", "--stdin", stdin="\n".join(lines).encode())
    return written.decode().strip()
