"""Temporary folders that do not outlast even `kill -9` for long: the next run removes them."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# With no leading dot, since test runners pass over hidden folders.
_PREFIX = "enforcer-scratch-"
# Written once the folder is locked, so a folder without it may be another run's, just being made.
_MARK = ".gitignore"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder among the temporary files, or in `parent`, where git does not see it."""
    # Some tools obey a .gitignore above their project, so a copy for replay gets an empty one.
    ignored = b"*\n" if parent else b""
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    _remove_abandoned(parent)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory("", _PREFIX, parent, True)))
        _lock(folder, stack)
        (folder / _MARK).write_bytes(ignored)
        (folder / "in").mkdir()
        yield folder / "in"


def _lock(folder: Path, stack: ExitStack) -> bool:
    """The system lets go when the holder dies. False where another holds it, or there are no such locks."""
    if sys.platform == "win32":
        return False
    import fcntl

    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.fstat(descriptor).st_uid == os.getuid()
    return False


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(_PREFIX + "?" * 8):
        with suppress(OSError), ExitStack() as stack:
            # A folder of the user's may have such a name too.
            if (folder / _MARK).read_bytes() in (b"", b"*\n") and _lock(folder, stack):
                # A TemporaryDirectory knows how to remove read-only files.
                trash = stack.enter_context(tempfile.TemporaryDirectory("", _PREFIX, parent, True))
                folder.rename(Path(trash, "abandoned"))
