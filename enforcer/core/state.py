"""Where a command keeps what it cannot do without, even in a sandbox that makes `.git` read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import state_folder
from enforcer.core.text import text_hash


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
