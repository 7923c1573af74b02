"""Choosing what a change is compared with."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress

from enforcer.core.errors import EnforcerError
from enforcer.core.git.repository import Repository
from enforcer.core.git.snapshot import Sides, against_working_tree

_USUAL_DEFAULTS = ("main", "master", "trunk")
# Jenkins, Azure Pipelines, TeamCity and AWS CodeBuild do not always set CI.
_CI_VARIABLES = (
    "CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "JENKINS_URL",
    "TF_BUILD",
    "TEAMCITY_VERSION",
    "CODEBUILD_BUILD_ID",
)


def merge_base(repository: Repository, ref: str, head: str | None, *merged: str) -> str:
    """`merged` are the commits that an unfinished merge is about to add to `head`."""
    target = repository.commit(ref)
    if head and (found := repository.merge_base(target, head, *merged)):
        return found
    if repository.is_shallow:
        raise EnforcerError(
            f"This shallow clone does not reach the commit where this branch left {ref}.",
            "Run `git fetch --unshallow origin`, then check again.",
        )
    raise EnforcerError(
        f"{ref} has no history in common with the checked commit.",
        "Pass the branch that this work started from as --base.",
    )


def default_branch(repository: Repository) -> str | None:
    """The remote's default branch, else a local one with a usual name, as a full ref."""
    listing = repository.run("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = dict(row.split(" ", 1) for row in listing.decode(errors="replace").splitlines())
    if named := refs.get("refs/remotes/origin/HEAD"):
        return named
    homes = ("refs/remotes/origin/", "refs/heads/")
    return next((home + name for name in _USUAL_DEFAULTS for home in homes if home + name in refs), None)


def branch_point(repository: Repository, head: str, *merged: str) -> str | None:
    """Where the work on `head` began: it left the default branch, else its upstream. None if neither."""
    default = default_branch(repository)
    if default and default != f"refs/heads/{repository.branch}":
        return merge_base(repository, default, head, *merged) if _related(repository, default, head) else None
    upstream = repository.resolve("@{upstream}")
    return repository.merge_base(upstream, head, *merged) if upstream else None


def is_ci(environment: Mapping[str, str] = os.environ) -> bool:
    return any(environment.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES)


def has_trunk(repository: Repository, head: str) -> bool:
    """Whether a default branch shares history with `head`. An upstream may be the branch's own copy."""
    default = default_branch(repository)
    return default is not None and repository.merge_base(default, head) is not None


def _related(repository: Repository, ref: str, head: str) -> bool:
    # An orphan branch has no branch point. A shallow clone only seems to have none, and must say so.
    return repository.is_shallow or repository.merge_base(ref, head) is not None


def merging(repository: Repository) -> list[str]:
    """The commits being merged into HEAD. A clean merge names them only in the environment."""
    marker = repository.git_dir / "MERGE_HEAD"
    if marker.is_file():
        return marker.read_text(encoding="ascii", errors="replace").split()
    if (squash := repository.git_dir / "SQUASH_MSG").is_file():
        # It lists the squashed commits, newest first. A rebase writes the file too, without such lines.
        newest = re.findall(rb"(?m)^commit ([0-9a-f]{40,64})\b", squash.read_bytes())[:1]
        return [commit.decode() for commit in newest if repository.resolve(commit.decode())]
    named = (name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_"))
    return [commit for commit in named if repository.resolve(commit)]


def working_sides(repository: Repository) -> Sides:
    """The change that a plain `enforcer check` looks at. A shallow clone has only HEAD to go by."""
    base = repository.resolve("HEAD")
    with suppress(EnforcerError):
        base = base and (branch_point(repository, base, *merging(repository)) or base)
    return against_working_tree(repository, base)
