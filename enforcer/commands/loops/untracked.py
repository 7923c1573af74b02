"""The files that git did not track when a run began. They may hold secrets, so no commit of the run takes them."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.repository import decode_path
from enforcer.core.paths import EVIDENCE_FOLDER, is_trace

_MOST_BYTES = 1_000_000
_MOST_LINES = 16
# Shorter lines turn up in files that have nothing to do with each other.
_SHORTEST_LINE = 8
# A larger ignored folder holds dependencies or builds, and only its name is kept.
_MOST_IN_A_FOLDER = 200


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
