"""Putting a folder back as it was, by undoing only what differs."""

import os
import shutil
import stat
import tempfile
import time
from pathlib import Path

Stamps = dict[str, tuple[int, ...]]
# Longer than a tick of the clock that stamps files, so that any later write gets a later stamp.
_TICK_SECONDS = 0.02


def _stamps(root: Path, left_alone: str) -> Stamps:
    """Parents come before their children. A program can set a file's mtime back, but not its ctime."""
    stamps: Stamps = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                path, facts = folder + entry.name, entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(facts.st_mode):
                    stamps[path] = (facts.st_mode,)
                    folders += [] if f"{path}/" == left_alone else [f"{path}/"]
                elif stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode):
                    stamps[path] = _stamp(facts)
    return stamps


def _stamp(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_mode, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _copy(source: Path, target: Path, stamp: tuple[int, ...]) -> None:
    if stat.S_ISDIR(stamp[0]):
        target.mkdir()
        target.chmod(stat.S_IMODE(stamp[0]) | stat.S_IRWXU)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def discard(paths: list[Path], scratch: Path) -> None:
    """Through a TemporaryDirectory, which knows how to remove read-only files on every system."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as bin_folder:
        for number, path in enumerate(paths):
            if os.path.lexists(path):
                path.rename(Path(bin_folder, str(number)))


class KeptFolder:
    """Remembers a folder as it is now, with a spare copy to restore it from."""

    def __init__(self, folder: Path, spare: Path, left_alone: str = "") -> None:
        self._folder, self._spare, self._left_alone = folder, spare, left_alone
        self._expected = _stamps(folder, left_alone)
        spare.mkdir()
        for path, stamp in self._expected.items():
            _copy(folder / path, spare / path, stamp)
        self._spare_stamps = _stamps(spare, left_alone)
        time.sleep(_TICK_SECONDS)

    def restore(self) -> bool:
        """False when it cannot be done, as when the spare copy was touched too."""
        try:
            found = _stamps(self._folder, self._left_alone)
            strays = [path for path, stamp in found.items() if self._expected.get(path) != stamp]
            discard([self._folder / path for path in strays], self._spare.parent)
            found = _stamps(self._folder, self._left_alone) if strays else found
            for path, stamp in self._expected.items():
                if path in found:
                    continue
                if len(stamp) > 1 and _stamp((self._spare / path).lstat()) != self._spare_stamps[path]:
                    return False
                _copy(self._spare / path, self._folder / path, stamp)
                self._expected[path] = _stamp((self._folder / path).lstat())[: len(stamp)]
        except OSError:
            return False
        time.sleep(_TICK_SECONDS)
        return True
