"""What the working tree has and no commit does: installed dependencies, which a clean copy borrows, and the rest."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from enforcer.core.git import Snapshot
from enforcer.core.git.repository import decode_path
from enforcer.core.patterns import regex

ENVIRONMENTS = (".venv", "venv")
# They hold what was made from the working tree's files.
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
# Where installers write absolute paths: scripts, and what makes an install editable.
_NAMES_PATHS = regex(r"/(?:\.?bin|Scripts)/[^/]*$|\.(?:pth|egg-link)$|/_+editable[^/]*\.py$")
_NEVER_NEEDED = regex(
    r"(?:^|/)(?:node_modules|\.?venv|__pycache__|\.\w*_cache|\.tox|\.enforcer|\.claude|\.DS_Store|\.coverage)(?:/|$)"
)
_MOST_BYTES = 200_000_000


def installed(snapshot: Snapshot) -> list[str]:
    """The working tree's `node_modules` and virtual environments, in any folder of the project."""
    root, folders = snapshot.repository.root, {""}
    for path in snapshot.under():
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    places = (posixpath.join(folder, name) for folder in folders for name in ("node_modules", *ENVIRONMENTS))
    return sorted(
        place
        for place in places
        if place not in folders and place not in snapshot and (root / place).is_dir()
    )


def borrow(place: str, original: Path, copy: Path) -> list[str]:
    """Copies that folder so that nothing in it leads back to the working tree. Returns its files.

    Links would be quicker, but a check could write through them, and Node resolves imports from their targets.
    """
    source = (original / place).resolve()
    homes = {str(source): str(copy / place), str(original): str(copy)}
    names = re.compile(f"(?<![\\w.-])(?:{'|'.join(map(re.escape, homes))})(?![\\w.-])")  # noqa: TID251 (made for each folder)
    files, folders = [], [(str(source), place)]

    def moved(text: str) -> str:
        return names.sub(lambda match: homes[match[0]], text)

    while folders:
        folder, at = folders.pop()
        (copy / at).mkdir()
        for entry in list(os.scandir(folder)):
            path = f"{at}/{entry.name}"
            if at == place and entry.name in _CACHES:
                continue
            if entry.is_symlink():
                link = Path(entry).readlink()
                if link.is_absolute() or os.path.normpath(at / link).startswith(os.pardir):
                    link = Path(moved(os.path.normpath(folder / link)))
                (copy / path).symlink_to(link)
            elif entry.is_dir():
                folders.append((entry.path, path))
            elif entry.is_file():
                files.append(path)
                if _NAMES_PATHS.search(path) and b"\0" not in (content := Path(entry).read_bytes()):
                    (copy / path).write_bytes(os.fsencode(moved(os.fsdecode(content))))
                    shutil.copymode(entry, copy / path)
                else:
                    shutil.copy2(entry, f"{copy}/{path}")
    return files


def ignored_files(snapshot: Snapshot) -> Iterator[str]:
    """The other ignored files, such as a build's. A folder too large to copy in passing is left out."""
    root = snapshot.repository.root
    rows = snapshot.repository.run("ls-files", "-zoi", "--exclude-standard", "--directory")
    for name in decode_path(rows).split("\0")[:-1]:
        files, size = [], 0
        for file in _files(root, name.rstrip("/")):
            files.append(file)
            if (size := size + (root / file).lstat().st_size) > _MOST_BYTES:
                break
        else:
            yield from (file for file in files if file not in snapshot)


def _files(root: Path, path: str) -> Iterator[str]:
    place = root / path
    if _NEVER_NEEDED.search(path) or place.name == ".git" or place.is_symlink():
        return
    if not os.access(place, os.R_OK):
        return
    if place.is_file():
        yield path
    elif place.is_dir():
        for child in place.iterdir():
            yield from _files(root, f"{path}/{child.name}")
