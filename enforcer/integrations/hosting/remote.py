"""Fetching what a shallow checkout lacks, and no more. Nothing here touches the working tree."""

import os
import subprocess
from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from enforcer.core.git import Repository
from enforcer.core.git.invoking import GIT, git_environment

_DEPTHS = ("--depth=50", "--depth=1000", "--unshallow")
_TIMEOUT = 600


class Login(NamedTuple):
    server_url: str | None
    user: str
    token: str


class Remote:
    """The repository that the change will merge into: the checkout's `origin`, unless `url` names another."""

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
        for depth in _DEPTHS:
            if self._is_connected(base, heads):
                return True
            if not self._fetch([depth], tips):
                return False
        return self._is_connected(base, heads)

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
