"""Keeping the files that define "done" as they were when the run started."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from enforcer.commands.loops.files import shown
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository
from enforcer.core.paths import state_folder


class Original(NamedTuple):
    content: bytes
    mode: int
    location: Path  # where the path leads, through any links


def read_original(path: Path) -> Original | None:
    try:
        return Original(path.read_bytes(), path.stat().st_mode, path.resolve()) if path.is_file() else None
    except OSError:
        return None


def _same(first: Original | None, second: Original | None) -> bool:
    return (first and (first.content, first.location)) == (second and (second.content, second.location))


class FileKeeper:
    """Keeps files as they were when the run began, from copies in memory.

    Nothing may be added to a `closed` folder.
    """

    def __init__(self, repository: Repository, files: Iterable[Path], closed: Iterable[Path] = ()) -> None:
        self._repository = repository
        self.closed = tuple(closed)
        self.originals = {path: read_original(path) for path in sorted({*files, *self._enclosed()})}

    def _enclosed(self) -> list[Path]:
        return [path for folder in self.closed for path in folder.rglob("*") if not path.is_dir()]

    def restore(self) -> list[str]:
        """Put back whatever changed, and say what that was."""
        wanted = dict.fromkeys(self._enclosed()) | self.originals
        return [
            self.put_back(path, original)
            for path, original in wanted.items()
            if not _same(read_original(path), original)
        ]

    def put_back(self, path: Path, original: Original | None) -> str:
        kept = ""
        if os.path.lexists(path):
            copy = state_folder(self._repository.git_dir) / "set-aside" / os.urandom(4).hex() / path.name
            copy.parent.mkdir(parents=True)
            # Behind a link that still holds, it is the target that changed.
            is_in_place = original and path.exists() and path.resolve() == original.location
            shutil.move(path.resolve() if is_in_place else path, copy)
            kept = f" The changed version is kept as {shown(copy)}."
        if original is None:
            return f"{shown(path)} was added, and has been taken away.{kept}"
        write_atomically(original.location, original.content)
        original.location.chmod(original.mode)
        if not os.path.lexists(path):
            path.symlink_to(original.location)
        return f"{shown(path)} was changed, and has been restored.{kept}"
