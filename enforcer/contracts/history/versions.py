"""Versions of contract files, read from git and remembered for a while."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import zip_longest

from enforcer.contracts import names
from enforcer.contracts.discovery import ContractReader, with_plan
from enforcer.contracts.features import Files
from enforcer.contracts.history.pairs import shared
from enforcer.contracts.model import Contract
from enforcer.contracts.names import planned_by
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import Commit, FileChange, literal, log
from enforcer.core.git.snapshot import CommitFiles

_LOOK_BACK = 500
_ENTRIES_WORTH_KEEPING = 500
_LOOK_BACK_FOR_A_TICK = 30


class Versions:
    def __init__(self, repository: Repository, config: Config, arrived: Collection[str] = ()) -> None:
        self.repository = repository
        self.reader = ContractReader(config, arrived)
        # A commit's result is the next one's parent, so a few versions are enough.
        self._read_blob = lru_cache(maxsize=16)(self._read)
        # Most features are the same on both sides, and there may be hundreds.
        self._read_feature = lru_cache(maxsize=1024)(self._read)
        self._contracts: set[str] = set()
        # By the path of their tasks: the features that `include` names, which no file name leads to.
        self._included: dict[str, set[str]] = defaultdict(set)
        self._earlier = lru_cache(maxsize=None)(self._earlier_blobs)

    @contextmanager
    def remembering_entries(self, config: Config) -> Iterator[None]:
        """Keeps the entries of long lists from one check to the next."""
        entries, derived, key = (
            self.reader.entries,
            self.repository.derived,
            repr(config.contracts.free_fields),
        )
        entries.earlier = derived.last("entries", key) or {}
        yield
        if len(entries.known.keys() - entries.earlier.keys()) > _ENTRIES_WORTH_KEEPING:
            derived.keep_last("entries", key, entries.known)

    def _read(self, path: str, source: str | bytes, known: bool) -> Contract | None:
        content = self.repository.read_object(source) if isinstance(source, str) else source
        return self.reader.read(path, content, known=known)

    def _contract(self, path: str, source: str | bytes) -> Contract | None:
        """Once one version of a path is a contract, an emptied or reshaped one is judged as such."""
        read = self._read_feature if names.spec_tool(path) else self._read_blob
        contract = read(path, source, False)
        if contract is None and path in self._contracts:
            return read(path, source, True)
        if contract:
            self._contracts.add(path)
            if contract.feature and self.reader.is_included_spec(path):
                self._included[posixpath.join(contract.feature.folder, "tasks.md")].add(path)
        return contract

    def in_snapshot(self, snapshot: Snapshot, path: str) -> Contract | None:
        """Raises `DocumentError`. A link is not a contract."""
        entry = snapshot.entry(path)
        if entry is None or snapshot.is_link(path):
            return None
        source = entry.source if isinstance(entry.source, str) else snapshot.read(path) or b""
        contract = self._contract(path, source)
        return contract and with_plan(contract, files_of(snapshot))

    def readable(self, path: str, blob: str | None, commit: str | None = None) -> Contract | None:
        """A feature's tasks are those of the commit."""
        with suppress(DocumentError):
            contract = self._contract(path, blob) if blob else None
            return (
                with_plan(contract, CommitFiles(self.repository, commit)) if contract and commit else contract
            )
        return None

    def parents(self, commit: Commit, path: str, change: FileChange) -> list[Contract | None]:
        return [self.readable(path, *side) for side in zip_longest(change.before, commit.parents)]

    def touched(self, commit: Commit) -> dict[str, FileChange]:
        """The files of contracts that the commit changed, or whose tasks it changed."""
        changes, files = dict(commit.files), CommitFiles(self.repository, commit.id)
        for plan in commit.files if self.reader.reads_features else ():
            for path in (*filter(names.spec_tool, planned_by(plan, files)), *self._included.get(plan, ())):
                if path not in changes and (found := files.find(path)):
                    changes[path] = FileChange((found[0],) * len(commit.parents), found[0])
        return {path: change for path, change in changes.items() if self.reader.dialect(path)}

    def was_started(self, contract: Contract, commit: str) -> bool:
        """Whether an earlier commit had one of the feature's tasks ticked. Unticking them unlocks nothing."""
        assert contract.feature
        paths = list(map(literal, (contract.path, *contract.feature.files)))
        for past in reversed(
            log(self.repository, f"--max-count={_LOOK_BACK_FOR_A_TICK}", commit, paths=paths)
        ):
            found = CommitFiles(self.repository, past.id).find(contract.path)
            version = found and self.readable(contract.path, found[0], past.id)
            if not (version and version.feature and shared(version.criteria, contract.criteria)):
                break
            if version.feature.started:
                return True
        return False

    def _earlier_blobs(self, path: str, commit: str) -> list[str]:
        commits = log(self.repository, f"--max-count={_LOOK_BACK}", commit, paths=[literal(path)])
        changes = (entry.files.get(path) for entry in reversed(commits))
        return [change.after for change in changes if change and change.after]

    def earlier(self, path: str, commit: str | None) -> Iterator[Contract]:
        """The readable versions up to that commit, newest first."""
        for blob in self._earlier(path, commit) if commit else ():
            if contract := self.readable(path, blob, commit):
                yield contract


def files_of(snapshot: Snapshot) -> Files:
    """An audit's snapshots hold only what their commit changed, so the rest comes from the commit itself."""
    return CommitFiles(snapshot.repository, snapshot.commit) if snapshot.commit else snapshot
