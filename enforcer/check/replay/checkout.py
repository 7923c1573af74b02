"""Writing a snapshot out as a repository of its own.

It borrows the original's objects and has its refs, so `git grep` and `git describe` work. It has none of
its remotes, hooks or stored credentials, and nothing is written to the original.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.repository import decode_path, encode_path
from enforcer.core.git.snapshot import SUBMODULE
from enforcer.runners.environment import check_environment

_PLAIN_INDEX = ("core.sparseCheckout", "index.sparse", "core.splitIndex", "core.fsmonitor")


def _git(folder: Path, *arguments: str, stdin: bytes = b"", borrowing: Repository | None = None) -> None:
    """`borrowing` lends its configuration, so that LFS files and a partial clone's blobs arrive as usual."""
    env = check_environment() | {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_WORK_TREE": str(folder)}
    env |= {"GIT_DIR": str(borrowing.git_dir if borrowing else folder / ".git")}
    env |= {"GIT_INDEX_FILE": str(folder / ".git" / "index")}
    # An LFS file that cannot be fetched stays a pointer. Only a check that needs it should fail.
    env |= {"GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1", "GIT_TERMINAL_PROMPT": "0"}
    settings = [
        "filter.lfs.required=false",
        f"core.hooksPath={os.devnull}",
        *(f"{name}=false" for name in _PLAIN_INDEX),
    ]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    result = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True)
    if result.returncode:
        complaint = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise EnforcerError(
            f"Cannot make a clean copy for replay: `git {arguments[0]}` said: {complaint}.",
            "Check that the temporary folder (TMPDIR) has free space, then try again.",
        )


def _git_path(repository: Repository, name: str) -> Path:
    return repository.root / decode_path(repository.run("rev-parse", "--git-path", name)).rstrip("\n")


def check_out(snapshot: Snapshot, commit: str | None, folder: Path) -> None:
    """`commit` becomes HEAD there."""
    repository = snapshot.repository
    folder.mkdir(parents=True)
    _git(folder, "init", "--quiet", "--template=", f"--object-format={repository.hash_name}")
    alternates = folder / ".git" / "objects" / "info" / "alternates"
    alternates.write_bytes(os.fsencode(_git_path(repository, "objects").resolve()) + b"\n")
    if repository.is_shallow:
        shutil.copyfile(_git_path(repository, "shallow"), folder / ".git" / "shallow")
    if commit:
        _git(folder, "update-ref", "--no-deref", "HEAD", commit)
        homes = ("refs/heads", "refs/remotes", "refs/tags")
        refs = repository.run("for-each-ref", "--format=update %(refname) %(objectname)", *homes)
        _git(folder, "update-ref", "--stdin", stdin=refs)
    write_files(snapshot, snapshot.under(), folder)
    if commit:
        # With these in the index, the set-up command can run `git submodule update --init`.
        rows = repository.run("ls-tree", "-r", "-z", commit).split(b"\0")
        if submodules := [row + b"\0" for row in rows if row.startswith(SUBMODULE.encode())]:
            _git(folder, "update-index", "-z", "--index-info", stdin=b"".join(submodules))


def write_files(snapshot: Snapshot, paths: Iterable[str], folder: Path) -> None:
    """Make those paths in the copy what they are in the snapshot, which may be absent."""
    rows, stored, loose = [], [], []
    for path in paths:
        entry = snapshot.entry(path)
        _clear_way(folder, path)
        if entry and isinstance(entry.source, str):
            rows.append(f"{entry.mode} {entry.source}\t{path}")
            stored.append(path)
        else:
            loose.append(path)
    if stored:
        _git(folder, "update-index", "-z", "--index-info", stdin=_joined(rows))
        arguments = ("checkout-index", "--force", "--index", "-z", "--stdin")
        _git(folder, *arguments, stdin=_joined(stored), borrowing=snapshot.repository)
    for path in loose:
        _write_loose(snapshot, path, folder)
    if known := [path for path in loose if not (folder / path).is_dir()]:
        _git(folder, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_joined(known))


def _joined(rows: list[str]) -> bytes:
    return b"".join(encode_path(row) + b"\0" for row in rows)


def _write_loose(snapshot: Snapshot, path: str, folder: Path) -> None:
    if entry := snapshot.entry(path):
        _clear_way(folder, path)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(entry.source, Path):
            shutil.copy(entry.source, folder / path, follow_symlinks=False)
        else:
            (folder / path).write_bytes(snapshot.read(path) or b"")
            (folder / path).chmod(0o755 if entry.mode.endswith("755") else 0o644)


def _clear_way(folder: Path, path: str) -> None:
    """Remove what is at that path. A link on the way there goes too, or a write could leave the copy."""
    if {"..", ".git"} & set(path.lower().replace("\\", "/").split("/")):
        raise EnforcerError(f"The commit holds the unsafe path {path}.", "Remove that path from the branch.")
    place = folder
    for part in path.split("/"):
        place /= part
        if place.is_symlink() or place.is_file():
            place.unlink()
        if not place.exists():
            return
    shutil.rmtree(place)
