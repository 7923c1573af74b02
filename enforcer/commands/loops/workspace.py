"""The working tree during a run: what changed in it, and committing that."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.history import literal
from enforcer.core.git.repository import encode_path
from enforcer.core.git.sides import against_working_tree
from enforcer.core.text import one_line

_DELETED = "deleted"
_NOBODY = {f"GIT_{role}_{part}": "enforcer" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Mark(NamedTuple):
    """The tree at one moment: a commit, and the blob id of each file that differs from it."""

    head: str | None
    dirty: Mapping[str, str]


def mark(repository: Repository) -> Mark:
    head = repository.resolve("HEAD")
    return Mark(head, _differences(repository, head))


def _differences(repository: Repository, commit: str | None) -> dict[str, str]:
    _, tree, changed = against_working_tree(repository, commit)
    # Merely importing a module writes these, and not every project ignores them.
    return {path: tree.blob_id(path) or _DELETED for path in changed if "__pycache__/" not in path}


def changed_since(repository: Repository, before: Mark) -> list[str]:
    now = _differences(repository, before.head)
    return sorted(path for path in now.keys() | before.dirty if now.get(path) != before.dirty.get(path))


def require_identity(repository: Repository) -> None:
    if not repository.ask("var", "GIT_COMMITTER_IDENT"):
        raise EnforcerError(
            "This run is to make commits, and git does not know who you are.",
            "Set `git config user.name` and `git config user.email`.",
        )


def unstage_new(repository: Repository, paths: Sequence[str]) -> None:
    listing = b"".join(encode_path(path) + b"\0" for path in paths)
    repository.run("update-index", "--force-remove", "-z", "--stdin", stdin=listing)


def commit(repository: Repository, paths: Sequence[str], message: str) -> str | None:
    """Commit these files alone, through the hooks. None if there are none."""
    if not paths:
        return None
    _stage(repository, paths, os.environ)
    with TemporaryDirectory() as folder:
        listing = Path(folder, "paths")
        listing.write_bytes(b"\0".join(encode_path(literal(path)) for path in paths))
        only = ("--only", f"--pathspec-from-file={listing}", "--pathspec-file-nul")
        _git(repository, os.environ, "commit", "--quiet", "--message", message, *only)
    return repository.resolve("HEAD")


def freeze(repository: Repository, tree: Mark) -> str:
    """A commit of the working tree that no branch holds, so that uncommitted criteria are locked too."""
    if tree.head and not tree.dirty:
        return tree.head
    with TemporaryDirectory() as folder:
        apart = os.environ | _NOBODY | {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        _git(repository, apart, "read-tree", tree.head or "--empty")
        _stage(repository, list(tree.dirty), apart)
        parent = ("-p", tree.head) if tree.head else ()
        frozen = _git(repository, apart, "write-tree")
        return _git(
            repository, apart, "commit-tree", "--no-gpg-sign", *parent, "-m", "Start of a run", frozen
        )


def _stage(repository: Repository, paths: Sequence[str], environment: Mapping[str, str]) -> None:
    for start in range(0, len(paths), 100):
        batch = paths[start : start + 100]
        _git(repository, environment, "update-index", "--add", "--remove", "--replace", "--", *batch)


def _git(repository: Repository, environment: Mapping[str, str], *arguments: str) -> str:
    ran = processes.run(("git", *arguments), cwd=repository.root, env=environment, separate_errors=True)
    if not ran.ok:
        raise EnforcerError(
            f"`git {arguments[0]}` {ran.ending}: {one_line(ran.errors + ran.output, 1000)}",
            "The work is still in the working tree. Put that right, then run the same command to go on.",
        )
    return ran.output.strip()
