"""The files of a commit, the index or the working tree, behind one interface."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from enforcer.core.errors import EnforcerError
from enforcer.core.git.repository import Repository, decode_path, encode_path, read_file

FILE, LINK, SUBMODULE = "100644", "120000", "160000"


class Entry(NamedTuple):
    """A file: a git blob, a path on disk, or bytes in memory."""

    mode: str
    source: str | Path | bytes


def _entry(details: str) -> Entry:
    mode, second, third = details.split()
    return Entry(mode, third if second in ("blob", "commit") else second)


class Listing:
    """The output of `git ls-tree -r -z` or `git ls-files -s -z`, which is sorted by path.

    It is searched as it is: parsing 100,000 rows would take longer than the rest of a check.
    """

    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        self._found: dict[str, Entry | None] = {}

    @cached_property
    def _lowered(self) -> bytes:
        return self._raw.lower()

    def _row(self, offset: int) -> tuple[int, int, int]:
        """Where the row around an offset starts, where its path starts, and where it ends."""
        start = self._raw.rfind(b"\0", 0, offset) + 1
        return start, self._raw.index(b"\t", start) + 1, self._raw.index(b"\0", offset)

    def _first_from(self, path: bytes) -> int:
        low, high = 0, len(self._raw)
        while low < high:
            start, name, end = self._row((low + high) // 2)
            low, high = (end + 1, high) if self._raw[name:end] < path else (low, start)
        return low

    def get(self, path: str) -> Entry | None:
        if path not in self._found:
            self._found[path] = self._look_up(encode_path(path))
        return self._found[path]

    def _look_up(self, path: bytes) -> Entry | None:
        offset = self._first_from(path)
        if offset == len(self._raw):
            return None
        start, name, end = self._row(offset)
        return _entry(self._raw[start:name].decode()) if self._raw[name:end] == path else None

    def _search(self, haystack: bytes, needle: bytes) -> Iterable[str]:
        found = haystack.find(needle)
        while found >= 0:
            _, name, end = self._row(found)
            yield decode_path(self._raw[name:end])
            found = haystack.find(needle, end)

    def matching(self, needle: str) -> Iterable[str]:
        return self._search(self._lowered, encode_path(needle))

    def with_blob(self, blob: str) -> Iterable[str]:
        return self._search(self._raw, blob.encode())

    def under(self, prefix: str) -> Iterable[str]:
        name = encode_path(prefix)
        rows = self._raw[self._first_from(name) : self._first_from(name + b"\xff")]
        split = [row.partition("\t") for row in decode_path(rows).split("\0")[:-1]]
        # A folder is listed in order to read its files, and that is now cheaper than searching for each.
        if prefix:
            self._found.update((path, _entry(details)) for details, _, path in reversed(split))
        return (path for _, _, path in split)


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

    def read_ahead(self, paths: Iterable[str]) -> None:
        entries = filter(None, map(self.entry, paths))
        self.repository.read_ahead([entry.source for entry in entries if isinstance(entry.source, str)])

    def blob_id(self, path: str) -> str | None:
        """Git's id for the content, also for a file that is not committed."""
        entry = self.entry(path)
        if entry is None:
            return None
        if isinstance(entry.source, str):
            return entry.source

        content = self.read(path) or b""
        return hashlib.new(self.repository.hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()

    def matching(self, *needles: str) -> list[str]:
        """Paths that contain any of these lower-case strings, in any letter case."""
        found = {path for needle in needles for path in self._listing.matching(needle)}.union(self._overlay)
        return self._present(path for path in found if any(needle in path.lower() for needle in needles))

    def under(self, prefix: str = "") -> list[str]:
        """Paths that start with the prefix; all of them by default."""
        found = {*self._listing.under(prefix), *self._overlay}
        return self._present(path for path in found if path.startswith(prefix))

    def paths_of(self, blob: str) -> list[str]:
        """The committed or staged files that have this content."""
        found = {*self._listing.with_blob(blob), *self._overlay}
        return sorted(path for path in found if (entry := self.entry(path)) and entry.source == blob)

    def _present(self, paths: Iterable[str]) -> list[str]:
        return sorted(path for path in paths if path not in self._overlay or path in self)

    def with_entries(self, entries: Mapping[str, Entry | None], commit: str | None = None) -> "Snapshot":
        return Snapshot(self.repository, self._listing, {**self._overlay, **entries}, commit)

    def with_edits(self, edits: Mapping[str, bytes | None]) -> "Snapshot":
        """This snapshot with files replaced in memory. None deletes one."""
        return self.with_entries(
            {path: None if content is None else Entry(FILE, content) for path, content in edits.items()}
        )
