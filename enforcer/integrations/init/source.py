"""Where workflows and pre-commit should fetch Enforcer from: where this copy came from, or a flag."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from enforcer import DISTRIBUTION
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.patterns import regex

_SHORTHAND = regex(r"\w[\w-]*/[\w.-]+")
_ON_GITHUB = regex(r"(?:(?:https|ssh|git)://)?(?:git@)?github\.com[:/](\w[\w-]*/[\w.-]+?)(?:\.git)?/?")
_REMOTE = regex(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:")


class Source(NamedTuple):
    url: str
    revision: str

    @property
    def action(self) -> str | None:
        """The `uses:` value, for a source on GitHub."""
        match = _ON_GITHUB.fullmatch(self.url)
        return f"{match[1]}@{self.revision}" if match else None

    @property
    def public_url(self) -> str:
        """For a CI job, which has no SSH key for GitHub."""
        return f"https://github.com/{self.action.partition('@')[0]}" if self.action else self.url

    def require_fetchable(self) -> None:
        if re.fullmatch(r"[0-9a-fA-F]{6,39}", self.revision):
            raise EnforcerError(
                f"--source names the commit {self.revision} by a short id, which CI cannot fetch.",
                f"Give the whole id, as `git rev-parse {self.revision}` prints it in a clone of Enforcer. "
                f"If it is a tag, write refs/tags/{self.revision}.",
            )


def parse_source(text: str, root: Path | None = None) -> Source:
    """A folder of `root`, such as tools/enforcer, must not be taken for a stranger's repository on GitHub."""
    place, _, revision = text.removeprefix("git+").rpartition("@")
    address = place or revision
    is_shorthand = _SHORTHAND.fullmatch(address) and not (root and (root / address).is_dir())
    is_url = _REMOTE.match(text.removeprefix("git+")) or address.startswith("file://")
    if not (is_shorthand or is_url) or re.search(r"\s", text):
        raise EnforcerError(
            f"--source {_without_secrets(text)} is no repository that CI can fetch.",
            "Write it as OWNER/enforcer@REVISION or GIT_URL@REVISION. For a copy in this repository, use --vendor.",
        )
    if not place or re.fullmatch(r"\w+://[^/]*", place) or not re.fullmatch(r"[\w./+-]+", revision):
        raise EnforcerError(
            f"--source {_without_secrets(text)} names no revision.",
            "Write it as OWNER/enforcer@REVISION or GIT_URL@REVISION, with a commit or a tag.",
        )
    url = f"https://github.com/{place}" if is_shorthand else place
    source = Source(_without_secrets(url), revision)
    if source.action:
        source.require_fetchable()
    return source


def installed_source() -> Source | None:
    """None unless the installer recorded a source that other machines can reach too (PEP 610)."""
    try:
        record = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    return source_of(record)


def source_of(record: dict[str, object]) -> Source | None:
    url, details = str(record.get("url", "")), record.get("vcs_info")
    commit = details.get("commit_id") if isinstance(details, dict) and details.get("vcs") == "git" else None
    if "subdirectory" in record or "archive_info" in record:
        return None
    if url.startswith("file:"):
        return _origin_of_clone(url2pathname(urlsplit(url).path), commit or "HEAD")
    return Source(_without_secrets(url), commit) if commit else None


def _origin_of_clone(folder: str, revision: str) -> Source | None:
    try:
        clone = Repository.discover(folder)
    except EnforcerError:
        return None
    url, commit = clone.ask("config", "remote.origin.url") or "", clone.resolve(revision)
    # A copy inside another project has that project's remote, and an unpushed commit is nowhere.
    if commit and _REMOTE.match(url) and clone.root.samefile(folder):
        published = clone.ask("for-each-ref", "--count=1", "--contains", commit, "refs/remotes/origin")
        return Source(_without_secrets(url), commit) if published else None
    return None


def _without_secrets(url: str) -> str:
    return re.sub(r"(https?://)[^/]*@", r"\1", url)
