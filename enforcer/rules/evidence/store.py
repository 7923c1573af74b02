"""The receipts and artifacts of one snapshot, each opened at most once."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcer.artifacts import Inspection, kind_of
from enforcer.contracts.discovery import feature_paths
from enforcer.contracts.history.predecessors import Predecessors
from enforcer.contracts.identity import contract_folder, criterion_name, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.git.repository import decode_path
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME
from enforcer.rules.evidence.citations import Locator
from enforcer.rules.evidence.inspections import InspectionCache
from enforcer.rules.evidence.sources import SourceIndex

if TYPE_CHECKING:
    from enforcer.rules.evidence.receipt_format import Receipt

# A check that opens more than this will most likely open all of the list's.
_FEW_RECEIPTS = 8


class StoredReceipt(NamedTuple):
    """A receipt where a criterion's belongs. One that cannot be read has a `problem` instead."""

    path: str
    receipt: "Receipt | None"
    problem: str = ""


class ArtifactStore:
    def __init__(
        self, snapshot: Snapshot, contracts: Sequence[Contract], other: "ArtifactStore | None" = None
    ) -> None:
        """`other` is another snapshot's store, which has opened most of the same files."""
        self.snapshot = snapshot
        self.locator = Locator(snapshot, contracts)
        self._keys = [contract.key for contract in contracts]
        self._by_criterion: dict[tuple[Contract, int, tuple[str, ...]], StoredReceipt | None] = {}
        self._predecessors = Predecessors(snapshot.repository, snapshot.commit)
        self._stored: dict[tuple[str, str | None], StoredReceipt] = other._stored if other else {}
        self.inspections: InspectionCache = (
            other.inspections if other else InspectionCache(snapshot.repository)
        )
        self.sources: SourceIndex = SourceIndex(snapshot, other.sources if other else None)

    @cached_property
    def _folders(self) -> set[str]:
        """Those that have an owner, which may be a feature that this check had no need to read."""
        return set(map(contract_folder, (*self._keys, *feature_paths(self.snapshot))))

    @cached_property
    def receipts(self) -> dict[str, list[str]]:
        """Receipt paths, by the name of the criterion's folder."""
        found = defaultdict(list)
        for path in self.snapshot.under(EVIDENCE_FOLDER):
            parts = path.removeprefix(EVIDENCE_FOLDER).split("/")
            if parts[2:] == [RECEIPT_NAME]:
                found[parts[1]].append(path)
        return dict(found)

    def receipt(
        self, contract: Contract, criterion: Criterion, keys: Sequence[str] = ()
    ) -> StoredReceipt | None:
        """Under the contract's key, else one that it had before it moved."""
        # A standing spec reads like the change that it came from, whose receipts retired with it.
        if not (self.receipts and contract.has_statuses):
            return None
        key = contract, criterion.position, tuple(other for other in keys if other != contract.key)
        if key not in self._by_criterion:
            self._by_criterion[key] = self._find(contract, criterion, keys)
        return self._by_criterion[key]

    def _find(self, contract: Contract, criterion: Criterion, keys: Sequence[str]) -> StoredReceipt | None:
        name = criterion_name(contract, criterion)
        paths = self.receipts.get(name, [])
        for key in (contract.key, *reversed(keys)):
            if (path := f"{contract_folder(key)}{name}/{RECEIPT_NAME}") in paths:
                stored = self.open(path)
                is_anothers = stored.receipt and self._predecessors.left(
                    path, stored.receipt.fingerprint, contract, criterion
                )
                return None if is_anothers else stored
        return self.left_behind(contract, criterion)

    def left_behind(self, contract: Contract, criterion: Criterion) -> StoredReceipt | None:
        """Its receipt from before its list moved."""
        name = criterion_name(contract, criterion)
        strays = (
            self.open(path)
            for path in self.receipts.get(name, ())
            if path.removesuffix(f"{name}/{RECEIPT_NAME}") not in self._folders
        )
        return next((stored for stored in strays if self._was_left_by(stored, contract, criterion)), None)

    def _was_left_by(self, stored: StoredReceipt, contract: Contract, criterion: Criterion) -> bool:
        if stored.receipt is None or not has_fingerprint(contract, criterion, stored.receipt.fingerprint):
            return False
        path, _, branch = stored.receipt.contract.partition("@")
        return path not in self.snapshot and branch == (contract.branch or "")

    def open(self, path: str) -> StoredReceipt:
        key = path, self.snapshot.blob_id(path)
        if key not in self._stored:
            from enforcer.rules.evidence.receipt_format import Receipt

            if len(self._stored) == _FEW_RECEIPTS:
                self.snapshot.read_ahead(self._unopened_beside(path))
            try:
                self._stored[key] = StoredReceipt(path, Receipt.load(self.snapshot.read(path) or b""))
            except DocumentError as error:
                self._stored[key] = StoredReceipt(path, None, error.problem)
        return self._stored[key]

    def _unopened_beside(self, receipt: str) -> list[str]:
        folder = receipt.rsplit("/", 2)[0] + "/"
        beside = (path for paths in self.receipts.values() for path in paths if path.startswith(folder))
        opened = {path for path, _ in self._stored}
        return [path for path in beside if path not in opened]

    def target(self, path: str) -> str | None:
        """The file that a path is, or links to. None for a link that leaves the snapshot."""
        for _ in range(8):
            if not self.snapshot.is_link(path):
                return path if path in self.snapshot else None
            link = decode_path(self.snapshot.read(path) or b"")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
        return None

    def inspect(self, path: str) -> Inspection:
        target = self.target(path)
        if target is None:
            return Inspection(kind_of(path), "is a link that leads out of the repository", path, path)
        return self.inspections.inspect(self.snapshot, target)

    def hash(self, path: str) -> str | None:
        if path.startswith(EVIDENCE_FOLDER) and kind_of(path) and self.target(path) == path:
            return self.inspect(path).hash
        return self.sources.hash(path)
