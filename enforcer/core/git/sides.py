"""Opening snapshots, alone or as the two sides of a comparison."""

from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.errors import EnforcerError
from enforcer.core.git.repository import Repository, decode_path
from enforcer.core.git.snapshot import FILE, LINK, Entry, Listing, Snapshot

RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dc")


class Sides(NamedTuple):
    base: Snapshot
    head: Snapshot
    changed: frozenset[str]


def entry_of(mode: str, blob: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, blob)


def empty_snapshot(repository: Repository) -> Snapshot:
    return Snapshot(repository, Listing(b""))


def commit_snapshot(repository: Repository, commit: str) -> Snapshot:
    return Snapshot(repository, Listing(repository.run("ls-tree", "-r", "-z", commit)), commit=commit)


def index_snapshot(repository: Repository) -> Snapshot:
    return Snapshot(repository, Listing(repository.run("ls-files", "--stage", "-z")))


def working_snapshot(repository: Repository) -> Snapshot:
    """What `git add --all` would stage, except that a file taken out with `git rm --cached` stays out."""
    return index_snapshot(repository).with_entries(_unstaged(repository))


def _unstaged(repository: Repository) -> dict[str, Entry | None]:
    status = repository.run(
        "status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"
    )
    entries: dict[str, Entry | None] = {}
    for row in decode_path(status).split("\0")[:-1]:
        code, path = row[:2], row[3:]
        file = repository.root / path
        if code == "D " or (code == "??" and path in entries):
            entries[path] = None
        elif code[1] != " ":
            link = file.is_symlink()
            entries[path] = Entry(LINK if link else FILE, file) if link or file.is_file() else None
    return entries


def _differences(raw: bytes) -> Iterator[tuple[str, str, Entry | None, Entry | None]]:
    fields = iter(decode_path(raw).split("\0"))
    for details, path in zip(fields, fields, strict=False):
        old_mode, new_mode, old_blob, new_blob, status = details[1:].split()
        yield path, status, entry_of(old_mode, old_blob), entry_of(new_mode, new_blob)


def _tree(repository: Repository, base: str | None) -> str:
    return base or repository.run("hash-object", "-t", "tree", "--stdin").decode().strip()


# The base is the head with the differences undone, so that a large tree is listed only once.


def against_commit(repository: Repository, base: str | None, commit: str) -> Sides:
    head = commit_snapshot(repository, commit)
    raw = repository.run("diff-tree", "-r", *RAW_DIFF, _tree(repository, base), commit)
    before = {path: old for path, _, old, _ in _differences(raw)}
    return Sides(head.with_entries(before, base), head, frozenset(before))


def _staged(repository: Repository, base: str | None) -> list[tuple[str, str, Entry | None, Entry | None]]:
    return list(
        _differences(repository.run("diff-index", "--cached", *RAW_DIFF, _tree(repository, base), "--"))
    )


def against_index(repository: Repository, base: str | None) -> Sides:
    head = index_snapshot(repository)
    staged = _staged(repository, base)
    if conflicts := [path for path, status, _, _ in staged if status == "U"]:
        raise EnforcerError(
            f"{conflicts[0]} has an unresolved merge conflict.", "Resolve it, `git add` it, and check again."
        )
    before = {path: old for path, _, old, _ in staged}
    if any(new and str(new.source).startswith(_EMPTY_BLOBS) for _, _, _, new in staged):
        # `git add --intent-to-add` leaves an empty placeholder that no commit will hold.
        promised = repository.run("diff-files", "--name-only", "-z", "--diff-filter=A")
        head = head.with_entries(dict.fromkeys(decode_path(promised).split("\0")[:-1]))
    return Sides(head.with_entries(before, base), head, frozenset(before))


def against_working_tree(repository: Repository, base: str | None) -> Sides:
    index = index_snapshot(repository)
    before = {path: old for path, _, old, _ in _staged(repository, base)}
    unstaged = _unstaged(repository)
    old, head = index.with_entries(before, base), index.with_entries(unstaged)
    reverted = {
        path
        for path in before.keys() & unstaged.keys()
        if (path in old) == (path in head) and (path not in old or old.blob_id(path) == head.blob_id(path))
    }
    return Sides(old, head, frozenset((before.keys() | unstaged.keys()) - reverted))
