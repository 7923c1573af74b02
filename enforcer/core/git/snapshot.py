"""The files of a commit, the index or the working tree, alone or as the two sides of a comparison."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from enforcer.core.errors import EnforcerError
from enforcer.core.git.derived import Derivation
from enforcer.core.git.repository import Repository, decode_path, encode_path, read_file

_Value = TypeVar("_Value")
FILE, LINK, SUBMODULE = "100644", "120000", "160000"

_BYTES_FOR_A_SEARCH = 2000
RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dc")


class Entry(NamedTuple):
    """A file: a git blob, a path on disk, or bytes in memory."""

    mode: str
    source: str | Path | bytes


def _entry(details: str) -> Entry:
    mode, second, third = details.split()
    return Entry(mode, third if second in ("blob", "commit") else second)


def _paths_by_source(entries: Mapping[str, Entry | None]) -> dict[str | Path | bytes, list[str]]:
    found = defaultdict(list)
    for path, entry in entries.items():
        if entry:
            found[entry.source].append(path)
    return found


class Listing:
    """The output of `git ls-tree -r -z` or `git ls-files -s -z`, which is sorted by path.

    It is searched as it is: parsing 100,000 rows would take longer than the rest of a check.
    """

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self._found: dict[str, Entry | None] = {}
        self._is_parsed = False

    @cached_property
    def _lowered(self) -> bytes:
        return self.raw.lower()

    def _row(self, offset: int) -> tuple[int, int, int]:
        """Where the row around an offset starts, where its path starts, and where it ends."""
        start = self.raw.rfind(b"\0", 0, offset) + 1
        return start, self.raw.index(b"\t", start) + 1, self.raw.index(b"\0", offset)

    def _first_from(self, path: bytes) -> int:
        low, high = 0, len(self.raw)
        while low < high:
            start, name, end = self._row((low + high) // 2)
            low, high = (end + 1, high) if self.raw[name:end] < path else (low, start)
        return low

    def get(self, path: str) -> Entry | None:
        if path not in self._found and not self._is_parsed:
            self._found[path] = self._look_up(encode_path(path))
            # By now, parsing every row would have been as quick.
            if len(self._found) * _BYTES_FOR_A_SEARCH > len(self.raw):
                self._parse()
        return self._found.get(path)

    def _parse(self) -> None:
        rows = (row.partition("\t") for row in reversed(decode_path(self.raw).split("\0")[:-1]))
        self._found, self._is_parsed = {path: _entry(details) for details, _, path in rows}, True

    def _look_up(self, path: bytes) -> Entry | None:
        offset = self._first_from(path)
        if offset == len(self.raw):
            return None
        start, name, end = self._row(offset)
        return _entry(self.raw[start:name].decode()) if self.raw[name:end] == path else None

    def _search(self, haystack: bytes, needle: bytes) -> Iterable[str]:
        found = haystack.find(needle)
        while found >= 0:
            _, name, end = self._row(found)
            yield decode_path(self.raw[name:end])
            found = haystack.find(needle, end)

    def matching(self, needle: str) -> Iterable[str]:
        return self._search(self._lowered, encode_path(needle))

    def with_mode(self, mode: str) -> Iterable[str]:
        return self._search(self.raw, f"{mode} ".encode())

    def with_blob(self, blob: str) -> Iterable[str]:
        return self._by_blob.get(blob, ()) if self._is_parsed else self._search(self.raw, blob.encode())

    @cached_property
    def _by_blob(self) -> dict[str | Path | bytes, list[str]]:
        return _paths_by_source(self._found)

    def under(self, prefix: str) -> Iterable[str]:
        name = encode_path(prefix)
        rows = self.raw[self._first_from(name) : self._first_from(name + b"\xff")]
        return (row.partition("\t")[2] for row in decode_path(rows).split("\0")[:-1])


class Snapshot:
    """Paths are relative to the repository's root, with forward slashes. Submodules are not files."""

    def __init__(
        self,
        repository: Repository,
        listing: Listing,
        overlay: Mapping[str, Entry | None] | None = None,
        commit: str | None = None,
    ) -> None:
        self.repository = repository
        self.commit = commit
        self._listing = listing
        self._overlay = overlay or {}

    def entry(self, path: str) -> Entry | None:
        entry = self._overlay[path] if path in self._overlay else self._listing.get(path)
        return None if entry is None or entry.mode == SUBMODULE else entry

    def __contains__(self, path: str) -> bool:
        return self.entry(path) is not None

    def is_link(self, path: str) -> bool:
        entry = self.entry(path)
        return entry is not None and entry.mode == LINK

    def read(self, path: str) -> bytes | None:
        """The content; for a link, its target. See `is_oversized` for huge files."""
        entry = self.entry(path)
        if entry is None:
            return None
        if isinstance(entry.source, str):
            return self.repository.read_object(entry.source)
        if isinstance(entry.source, bytes):
            return entry.source
        try:
            if entry.mode == LINK:
                return encode_path(entry.source.readlink().as_posix())
            return read_file(entry.source)
        except OSError as error:
            raise EnforcerError(
                f"Cannot read {path}: {error.strerror}.", "Fix the file's permissions, then try again."
            ) from error

    def blob_id(self, path: str) -> str | None:
        """Git's id for the content, also for a file that is not committed."""
        entry = self.entry(path)
        if entry is None:
            return None
        if isinstance(entry.source, str):
            return entry.source

        return self._id_of(self.read(path) or b"")

    def _id_of(self, content: bytes) -> str:
        return hashlib.new(self.repository.hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()

    def derive(
        self, kind: Derivation[_Value], path: str, work_out: Callable[[bytes], _Value], variant: str = ""
    ) -> _Value:
        """What `work_out` makes of a file, once for each content. `variant` names all else that it depends on."""
        entry, derived = self.entry(path), self.repository.derived
        if entry and isinstance(blob := entry.source, str):
            return derived.get(kind, blob + variant, lambda: work_out(self.repository.read_object(blob)))
        # Read once, since a file on disk may change meanwhile.
        content = self.read(path) or b""
        return derived.get(kind, self._id_of(content) + variant, lambda: work_out(content))

    def matching(self, *needles: str) -> list[str]:
        """Paths that contain any of these lower-case strings, in any letter case."""
        found = {path for needle in needles for path in self._listing.matching(needle)}.union(self._overlay)
        return self._present(path for path in found if any(needle in path.lower() for needle in needles))

    def under(self, prefix: str = "") -> list[str]:
        """Paths that start with the prefix; all of them by default."""
        found = {*self._listing.under(prefix), *self._overlay}
        return self._present(path for path in found if path.startswith(prefix))

    @property
    def fingerprint(self) -> str:
        """The same for two snapshots that were taken the same way, of the same files."""
        overlaid = [(path, self.is_link(path), self.blob_id(path)) for path in sorted(self._overlay)]
        return hashlib.sha256(self._listing.raw + ascii(overlaid).encode()).hexdigest()

    def links(self) -> list[str]:
        return sorted(filter(self.is_link, {*self._listing.with_mode(LINK), *self._overlay}))

    def paths_of(self, blob: str) -> list[str]:
        """The committed or staged files that have this content."""
        found = {*self._listing.with_blob(blob), *self._overlaid_blobs.get(blob, ())}
        return sorted(path for path in found if (entry := self.entry(path)) and entry.source == blob)

    @cached_property
    def _overlaid_blobs(self) -> dict[str | Path | bytes, list[str]]:
        return _paths_by_source(self._overlay)

    def _present(self, paths: Iterable[str]) -> list[str]:
        return sorted(path for path in paths if path not in self._overlay or path in self)

    def with_entries(self, entries: Mapping[str, Entry | None], commit: str | None = None) -> "Snapshot":
        return Snapshot(self.repository, self._listing, {**self._overlay, **entries}, commit)

    def with_edits(self, edits: Mapping[str, bytes | None]) -> "Snapshot":
        """This snapshot with files replaced in memory. None deletes one."""
        return self.with_entries(
            {path: None if content is None else Entry(FILE, content) for path, content in edits.items()}
        )


class Sides(NamedTuple):
    base: Snapshot
    head: Snapshot
    changed: frozenset[str]


def _entry_of(mode: str, blob: str) -> Entry | None:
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
        yield path, status, _entry_of(old_mode, old_blob), _entry_of(new_mode, new_blob)


def _tree(repository: Repository, base: str | None) -> str:
    return base or repository.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def against_commit(repository: Repository, base: str | None, commit: str) -> Sides:
    """The base is the head with the differences undone, so that a large tree is listed only once."""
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


class DiskFiles:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: str) -> bytes | None:
        file = self._root / path
        return read_file(file) if file.is_file() else None

    def under(self, prefix: str = "") -> list[str]:
        files = (file for file in (self._root / prefix).rglob("*") if file.is_file())
        return sorted(file.relative_to(self._root).as_posix() for file in files)


class CommitFiles:
    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self._commit = repository, commit

    def find(self, path: str) -> tuple[str, bytes] | None:
        """Its id and content."""
        return self._repository.find_object(f"{self._commit}:{path}")

    def read(self, path: str) -> bytes | None:
        found = self.find(path)
        return found[1] if found else None

    def under(self, prefix: str = "") -> list[str]:
        """The files in a folder, at any depth. `prefix` ends in a slash."""
        # With the slash, git finds only a folder.
        found = self.find(prefix)
        return sorted(self._files(prefix, *found)) if found else []

    def _files(self, prefix: str, tree: str, content: bytes) -> Iterator[str]:
        offset, id_size = 0, len(tree) // 2
        while (end := content.find(b"\0", offset)) > 0:
            mode, _, name = content[offset:end].partition(b" ")
            offset = end + 1 + id_size
            if mode == b"40000":
                inner = content[end + 1 : offset].hex()
                yield from self._files(
                    f"{prefix}{decode_path(name)}/", inner, self._repository.read_object(inner)
                )
            else:
                yield prefix + decode_path(name)
