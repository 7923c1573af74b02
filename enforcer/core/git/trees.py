"""A few files of one commit, or of the working tree, read without listing all of it."""

from collections.abc import Iterator
from pathlib import Path

from enforcer.core.git.repository import Repository, decode_path, read_file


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
