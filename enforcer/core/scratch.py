"""Folders outside the working tree: temporary ones, and the one that holds a clone's state."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import state_folder
from enforcer.core.text import text_hash

# With no leading dot, since test runners pass over hidden folders.
_PREFIX = "enforcer-scratch-"
# Written once the folder is locked, so a folder without it may be another run's, just being made.
_MARK = ".gitignore"


@contextmanager
def scratch_folder(parent: Path | None = None, is_ignored: bool = True) -> Iterator[Path]:
    """An empty folder among the temporary files, or in `parent`, where git does not see it if it `is_ignored`."""
    # Some tools obey a .gitignore above their project, so a copy for replay gets an empty one.
    ignored = b"*\n" if parent and is_ignored else b""
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    _remove_abandoned(parent)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory("", _PREFIX, parent, True)))
        _lock(folder, stack)
        stack.enter_context((folder / _MARK).open("wb", buffering=0)).write(ignored)
        (folder / "in").mkdir()
        yield folder / "in"


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Locks the folder until the stack closes. False where another holds it, or there are no such locks."""
    if sys.platform == "win32":
        # There, the mark that its owner keeps open is the lock: an open file cannot be renamed.
        with suppress(OSError):
            (folder / _MARK).rename(folder / "free").rename(folder / _MARK)
            return True
        return False
    # Hooks write through here, and filelock takes longer to load than a hook takes to run.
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


def writable_state_folder(git_dir: Path) -> Path:
    """The clone's state folder, or else a private one among the temporary files.

    For locks, backups and warnings. A cache stays in `state_folder`, and is simply not saved where that is read-only.
    """
    usual = state_folder(git_dir)
    with suppress(OSError):
        usual.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=usual).close()
        return usual
    with suppress(OSError):
        spare = _spare(git_dir)
        spare.mkdir(mode=0o700, exist_ok=True)
        if _is_private(spare):
            return spare
    raise EnforcerError(
        f"Cannot write to {usual}, nor to a folder of its own among the temporary files.",
        "Set TMPDIR to a folder that you can write to, then try again.",
    )


def state_folders(git_dir: Path) -> list[Path]:
    """Each folder that `writable_state_folder` may have given, to this process or to one in a sandbox."""
    with suppress(OSError):
        if _is_private(spare := _spare(git_dir)):
            return [state_folder(git_dir), spare]
    return [state_folder(git_dir)]


def _spare(git_dir: Path) -> Path:
    return Path(tempfile.gettempdir()) / f"enforcer-{text_hash(str(git_dir.resolve()))[:16]}"


def _is_private(folder: Path) -> bool:
    """Anyone can foresee its name, and may have put a folder or a link there first."""
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and (os.name != "posix" or status.st_uid == os.getuid())
