"""The working tree during a run: what changed in it, and committing that without the user's untracked files."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import literal
from enforcer.core.git.repository import decode_path, encode_path
from enforcer.core.git.snapshot import against_working_tree
from enforcer.core.paths import EVIDENCE_FOLDER, is_trace
from enforcer.core.text import one_line

_DELETED = "deleted"
_NOBODY = {f"GIT_{role}_{part}": "enforcer" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}

_MOST_BYTES = 1_000_000
_MOST_LINES = 16
# Shorter lines turn up in files that have nothing to do with each other.
_SHORTEST_LINE = 8
# A larger ignored folder holds dependencies or builds, and only its name is kept.
_MOST_IN_A_FOLDER = 200


class Mark(NamedTuple):
    """The tree at one moment: a commit, and the blob id of each file that differs from it."""

    head: str | None
    dirty: Mapping[str, str]


def mark(repository: Repository) -> Mark:
    head = repository.resolve("HEAD")
    return Mark(head, _differences(repository, head))


def _differences(repository: Repository, commit: str | None) -> dict[str, str]:
    _, tree, changed = against_working_tree(repository, commit)
    # Merely importing a module writes these, and not every project ignores them.
    return {path: tree.blob_id(path) or _DELETED for path in changed if "__pycache__/" not in path}


def changed_since(repository: Repository, before: Mark) -> list[str]:
    now = _differences(repository, before.head)
    return sorted(path for path in now.keys() | before.dirty if now.get(path) != before.dirty.get(path))


def require_identity(repository: Repository) -> None:
    if not repository.ask("var", "GIT_COMMITTER_IDENT"):
        raise EnforcerError(
            "This run is to make commits, and git does not know who you are.",
            "Set `git config user.name` and `git config user.email`.",
        )


def unstage_new(repository: Repository, paths: Sequence[str]) -> None:
    listing = b"".join(encode_path(path) + b"\0" for path in paths)
    repository.run("update-index", "--force-remove", "-z", "--stdin", stdin=listing)


def commit(repository: Repository, paths: Sequence[str], message: str) -> str | None:
    """Commit these files alone, through the hooks. None if there are none."""
    if not paths:
        return None
    _stage(repository, paths, os.environ)
    with TemporaryDirectory() as folder:
        listing = Path(folder, "paths")
        listing.write_bytes(b"\0".join(encode_path(literal(path)) for path in paths))
        only = ("--only", f"--pathspec-from-file={listing}", "--pathspec-file-nul")
        _git(repository, os.environ, "commit", "--quiet", "--message", message, *only)
    return repository.resolve("HEAD")


def freeze(repository: Repository, tree: Mark) -> str:
    """A commit of the working tree that no branch holds, so that uncommitted criteria are locked too."""
    if tree.head and not tree.dirty:
        return tree.head
    with TemporaryDirectory() as folder:
        apart = os.environ | _NOBODY | {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        _git(repository, apart, "read-tree", tree.head or "--empty")
        _stage(repository, list(tree.dirty), apart)
        parent = ("-p", tree.head) if tree.head else ()
        frozen = _git(repository, apart, "write-tree")
        return _git(
            repository, apart, "commit-tree", "--no-gpg-sign", *parent, "-m", "Start of a run", frozen
        )


def _stage(repository: Repository, paths: Sequence[str], environment: Mapping[str, str]) -> None:
    for start in range(0, len(paths), 100):
        batch = paths[start : start + 100]
        _git(repository, environment, "update-index", "--add", "--remove", "--replace", "--", *batch)


def _git(repository: Repository, environment: Mapping[str, str], *arguments: str) -> str:
    ran = processes.run(("git", *arguments), cwd=repository.root, env=environment, separate_errors=True)
    if not ran.ok:
        raise EnforcerError(
            f"`git {arguments[0]}` {ran.ending}: {one_line(ran.errors + ran.output, 1000)}",
            "The work is still in the working tree. Put that right, then run the same command to go on.",
        )
    return ran.output.strip()


# The files that git did not track when a run began. They may hold secrets, so no commit of the run takes them.


def untracked_paths(repository: Repository) -> list[str]:
    """Ignored ones too, but not Enforcer's own records. An ignored folder is one path, which ends in a slash."""
    listing = repository.run(
        "status", "--porcelain=v1", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames"
    )
    paths = (row[3:] for row in decode_path(listing).split("\0") if row.startswith(("??", "!!")))
    return [path for path in paths if not _is_record(path)]


def samples(repository: Repository, but: Collection[str] = ()) -> dict[str, list[str]]:
    """Each untracked path, with hashes of its longest lines, by which a copy is known."""
    root, found = repository.root, {}
    for path in set(untracked_paths(repository)).difference(but):
        inside = list(islice((root / path).rglob("*"), _MOST_IN_A_FOLDER + 1)) if path.endswith("/") else []
        found[path] = _sample(root / path)
        if len(inside) <= _MOST_IN_A_FOLDER:
            found |= {file.relative_to(root).as_posix(): _sample(file) for file in inside}
    return found


def is_among(path: str, untracked: Collection[str]) -> bool:
    folders = (path[: cut + 1] for cut, letter in enumerate(path) if letter == "/")
    return not _is_record(path) and any(name in untracked for name in (path, *folders))


def held_back(head: Snapshot, changed: Iterable[str], untracked: Mapping[str, list[str]]) -> list[str]:
    """The changed files that were untracked, or have gained most of the lines of one that was."""
    root = head.repository.root

    def is_copy(path: str) -> bool:
        gained = _hashes(_start_of(root / path)) - _hashes((head.read(path) or b"")[:_MOST_BYTES])
        for original, sample in untracked.items():
            shared = len(gained.intersection(sample))
            # Where the original is gone, half of it is enough to show a move.
            if 2 * shared > len(sample) or (0 < 2 * shared == len(sample) and not (root / original).exists()):
                return True
        return False

    return sorted(
        path for path in changed if is_among(path, untracked) or (not _is_record(path) and is_copy(path))
    )


def _is_record(path: str) -> bool:
    return path.startswith(EVIDENCE_FOLDER) or is_trace(path)


def _start_of(file: Path) -> bytes:
    if os.path.isfile(file):  # noqa: PTH113 (`Path.is_file` raises in a folder that cannot be read)
        with suppress(OSError), file.open("rb") as opened:
            return opened.read(_MOST_BYTES)
    return b""


def _lines(content: bytes) -> set[bytes]:
    return {line for line in map(bytes.strip, content.splitlines()) if len(line) >= _SHORTEST_LINE}


def _hash(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:12]


def _sample(file: Path) -> list[str]:
    content = _start_of(file).strip()
    longest = sorted(_lines(content), key=len)[-_MOST_LINES:]
    return [_hash(text) for text in longest or [content] if text]


def _hashes(content: bytes) -> set[str]:
    return {_hash(text) for text in (*_lines(content), content.strip())}
