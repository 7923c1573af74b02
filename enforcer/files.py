"""Writes that either happen whole or not at all."""

import os
import shutil
from pathlib import Path

from enforcer.errors import EnforcerError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, keeping its permissions. A full disk leaves the old content."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise EnforcerError(
            f"Cannot write {path}: {error.strerror or error}.",
            "The file is as it was. Free some space or fix its permissions, then try again.",
        ) from error


def write_inside(root: Path, path: str, content: bytes) -> None:
    """Write a repository path, refusing one that a link or `..` leads out of the repository."""
    target = root / path
    if not target.resolve().is_relative_to(root.resolve()):
        raise EnforcerError(
            f"{path} leads outside the repository.",
            "Replace the link on that path with a real folder or file.",
        )
    write_atomically(target, _with_line_ends_of(target, content))


def _with_line_ends_of(target: Path, content: bytes) -> bytes:
    """Under `autocrlf`, text that came from git has LF where the file on disk has CRLF."""
    if b"\r" in content or b"\0" in content or not target.is_file():
        return content
    old = target.read_bytes()
    is_crlf = b"\0" not in old and 0 < old.count(b"\r\n") == old.count(b"\n")
    return content.replace(b"\n", b"\r\n") if is_crlf else content
