"""Changing several files so that a full disk or Ctrl-C leaves either all of them changed or none."""

import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from enforcer.errors import EnforcerError


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold a signal back until the block has ended."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda caught, _: held.append(caught)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in held[:1]:
            signal.raise_signal(caught)


def _inside(root: Path, path: str) -> Path:
    target = (root / path).resolve()
    if target != root.resolve() / path:
        raise EnforcerError(f"{path} is behind a link.", "Replace the link with a real folder or file.")
    return target


def write_together(root: Path, files: Mapping[str, bytes | None]) -> None:
    """None deletes. All are written aside first. Only renames follow, in order, and they need no space."""
    staged: dict[Path, Path | None] = {}
    path = ""
    with _uninterrupted():
        try:
            for path, content in files.items():
                target = _inside(root, path)
                aside = target.with_name(f".{os.urandom(4).hex()}.tmp")
                staged[target] = None if content is None else aside
                if content is not None:
                    _write_aside(aside, content, target)
            for target, temporary in staged.items():
                temporary.replace(target) if temporary else target.unlink(missing_ok=True)
        except OSError as error:
            raise EnforcerError(
                f"Cannot write {path}: {error.strerror or error}.",
                "No status was changed. Free some space or fix the permissions, then try again.",
            ) from error
        finally:
            for temporary in staged.values():
                if temporary and temporary.exists():
                    temporary.unlink()


def _write_aside(temporary: Path, content: bytes, target: Path) -> None:
    temporary.parent.mkdir(parents=True, exist_ok=True)
    with temporary.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, temporary)
