"""Versions of contract files, read from git and remembered for a while."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from enforcer.contracts.model import Contract
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import literal, log

_LOOK_BACK = 500


class Versions:
    def __init__(self, repository: Repository, config: Config) -> None:
        self.repository = repository
        self.reader = ContractReader(config)
        # A commit's result is the next one's parent, so a few versions are enough.
        self._read_blob = lru_cache(maxsize=16)(self._read)
        self._contracts: set[str] = set()
        self._earlier = lru_cache(maxsize=None)(self._earlier_blobs)

    def _read(self, path: str, source: str | bytes, known: bool) -> Contract | None:
        content = self.repository.read_object(source) if isinstance(source, str) else source
        return self.reader.read(path, content, known=known)

    def _contract(self, path: str, source: str | bytes) -> Contract | None:
        """Once one version of a path is a contract, an emptied or reshaped one is judged as such."""
        contract = self._read_blob(path, source, False)
        if contract is None and path in self._contracts:
            return self._read_blob(path, source, True)
        if contract:
            self._contracts.add(path)
        return contract

    def in_snapshot(self, snapshot: Snapshot, path: str) -> Contract | None:
        """Raises `DocumentError`. A link is not a contract."""
        entry = snapshot.entry(path)
        if entry is None or snapshot.is_link(path):
            return None
        return self._contract(
            path, entry.source if isinstance(entry.source, str) else snapshot.read(path) or b""
        )

    def readable(self, path: str, blob: str | None) -> Contract | None:
        with suppress(DocumentError):
            return self._contract(path, blob) if blob else None
        return None

    def _earlier_blobs(self, path: str, commit: str) -> list[str]:
        commits = log(self.repository, f"--max-count={_LOOK_BACK}", commit, paths=[literal(path)])
        changes = (entry.files.get(path) for entry in reversed(commits))
        return [change.after for change in changes if change and change.after]

    def earlier(self, path: str, commit: str | None) -> Iterator[Contract]:
        """The readable versions up to that commit, newest first."""
        for blob in self._earlier(path, commit) if commit else ():
            if contract := self.readable(path, blob):
                yield contract
