"""Commits, and the files that each one changed."""

from collections.abc import Sequence
from typing import NamedTuple

from enforcer.core.git.repository import Repository, decode_path
from enforcer.core.git.snapshot import LINK, RAW_DIFF, SUBMODULE

# For `log`: a merge shows what it brought to the branch.
AS_MERGED = ("--first-parent", "--diff-merges=first-parent")


class FileChange(NamedTuple):
    """Blob ids, one `before` for each parent. None stands for absent, or not a regular file."""

    before: tuple[str | None, ...]
    after: str | None


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    time: int
    author: str
    subject: str
    # For a merge, only the files that differ from every parent.
    files: dict[str, FileChange]


def log(repository: Repository, *revisions: str, paths: Sequence[str] = ()) -> list[Commit]:
    """Parents come before their children. `revisions` are `git log` arguments, `paths` are pathspecs."""
    raw = repository.run(
        *("log", "--reverse", "--topo-order", "-c", *RAW_DIFF),
        "--format=%x01%H%x00%P%x00%ct%x00%an%x00%s",
        *revisions,
        "--",
        *paths,
    )
    commits: list[Commit] = []
    fields = iter(decode_path(raw).split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith("\x01"):
            parents, time, author, subject = (next(fields) for _ in range(4))
            commits.append(Commit(field[1:], tuple(parents.split()), int(time or 0), author, subject, {}))
        elif field.startswith(":"):
            commits[-1].files[next(fields)] = _file_change(field)
    return commits


def _file_change(details: str) -> FileChange:
    words = details.lstrip(":").split()
    sides = len(words) // 2
    blobs = [
        None if mode in ("000000", LINK, SUBMODULE) else blob
        for mode, blob in zip(words[:sides], words[sides:-1], strict=True)
    ]
    return FileChange(tuple(blobs[:-1]), blobs[-1])


def literal(path: str) -> str:
    return f":(literal){path}"
