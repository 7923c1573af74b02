"""Putting files in the index."""

import os
from collections.abc import Iterable
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.git.repository import Repository, encode_path


def require_free_index(repository: Repository) -> None:
    """Asked before a write that must then be staged, so that the write is not left half done."""
    index = os.environ.get("GIT_INDEX_FILE") or repository.git_dir / "index"
    if (lock := repository.root / f"{index}.lock").exists():
        raise EnforcerError(
            f"Git's index is locked by {lock}, so nothing was written.",
            "Let the other git command finish, or delete that file if none is running. Then try again.",
        )


def stage(repository: Repository, paths: Iterable[str]) -> None:
    """Each as it is on disk, or as deleted. In a commit hook, they become part of that commit."""
    listing = b"".join(encode_path(path) + b"\0" for path in paths)
    arguments = ("update-index", "--add", "--remove", "-z", "--stdin")
    repository.run(*arguments, stdin=listing)
    # `git commit PATH` commits a temporary index, and then puts index.lock in the place of the real one.
    if Path(temporary := os.environ.get("GIT_INDEX_FILE", "")).name.startswith("next-index-"):
        os.environ["GIT_INDEX_FILE"] = str(repository.git_dir / "index.lock")
        try:
            repository.run(*arguments, stdin=listing)
        finally:
            os.environ["GIT_INDEX_FILE"] = temporary
