"""Writes that either happen whole or not at all."""

import errno
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.signals import uninterrupted


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, keeping its permissions. A full disk leaves the old content."""
    _replace({path.resolve(): content}, path.resolve().parent)


def write_inside(root: Path, path: str, content: bytes) -> None:
    """Write a repository path, refusing one that a link or `..` leads out of the repository."""
    target = root / path
    if not target.resolve().is_relative_to(root.resolve()):
        raise EnforcerError(
            f"{path} leads outside the repository.",
            "Replace the link on that path with a real folder or file.",
        )
    _replace({target.resolve(): _with_line_ends_of(target, content)}, root)


def write_together(root: Path, files: Mapping[str, bytes | None]) -> None:
    """Change several repository paths, in order. A full disk or Ctrl-C changes all or none. None deletes."""
    root = root.resolve()
    for path in files:
        if (root / path).resolve() != root / path:
            raise EnforcerError(f"{path} is behind a link.", "Replace the link with a real folder or file.")
    with uninterrupted():
        _replace({root / path: content for path, content in files.items()}, root)


def _replace(files: Mapping[Path, bytes | None], home: Path) -> None:
    """Everything is written aside first, in a folder in `home`. Only renames follow, and they need no space."""
    # Most checks write nothing, and need not load what makes temporary folders.
    from enforcer.core.scratch import scratch_folder

    target = next(iter(files), home)
    try:
        home.mkdir(parents=True, exist_ok=True)
        with scratch_folder(home) as folder:
            asides = {target: folder / str(number) for number, target in enumerate(files)}
            for target, content in files.items():
                if content is not None:
                    _write_aside(asides[target], content, target)
            for target, content in files.items():
                if content is None:
                    target.unlink(missing_ok=True)
                else:
                    _move(asides[target], target)
    except OSError as error:
        raise EnforcerError(
            f"Cannot write {target}: {error.strerror or error}.",
            "The file is as it was. Free some space or fix its permissions, then try again.",
        ) from error


def _write_aside(aside: Path, content: bytes, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with aside.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, aside)


def _move(aside: Path, target: Path) -> None:
    try:
        aside.replace(target)
    except OSError as error:
        # Another file system is mounted inside the repository.
        if error.errno != errno.EXDEV or aside.parents[2] == target.parent:
            raise
        _replace({target: aside.read_bytes()}, target.parent)


def _with_line_ends_of(target: Path, content: bytes) -> bytes:
    """Under `autocrlf`, text that came from git has LF where the file on disk has CRLF."""
    if b"\r" in content or b"\0" in content or not target.is_file():
        return content
    old = target.read_bytes()
    is_crlf = b"\0" not in old and 0 < old.count(b"\r\n") == old.count(b"\n")
    return content.replace(b"\n", b"\r\n") if is_crlf else content
