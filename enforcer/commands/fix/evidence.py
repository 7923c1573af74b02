"""Bringing back the receipt and artifacts of a pass from the last commit that had them whole."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from enforcer.artifacts import kind_of
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.repository import is_oversized
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import RECEIPT_NAME, is_receipt
from enforcer.evidence.attachments import INVALID, MISSING, STALE, Evidence, EvidenceCollector
from enforcer.evidence.checks import own_check
from enforcer.evidence.receipts import shared_log_folder
from enforcer.evidence.store import EvidenceStore

_MOST_COMMITS = 20


class EvidenceRepair:
    def __init__(self, comparison: Comparison, lineage: Lineage) -> None:
        self._comparison, self._lineage, self._contract = comparison, lineage, lineage.last
        self._head = EvidenceStore(comparison.head, comparison.contracts)
        self._passes: dict[EvidenceStore, set[str]] = {}

    def files(self, errors: Sequence[Finding]) -> dict[str, bytes]:
        by_place = {(entry.line, entry.label): entry for entry in self._contract.criteria}
        files: dict[str, bytes] = {}
        for finding in errors:
            criterion = by_place.get((finding.line or 0, finding.criterion or ""))
            if criterion and finding.rule == "verification-changed":
                files |= self._with_check(criterion, finding.changes[0].before)
            elif criterion and finding.rule in (MISSING, INVALID, STALE):
                files = self._with_proof(criterion) | files
        return files

    @cached_property
    def _earlier(self) -> list[EvidenceStore]:
        """Newest first: HEAD, the parent of each commit that spoiled a file of evidence, and the base."""
        comparison, repository = self._comparison, self._comparison.repository
        spoiled = [
            commit.parents[0]
            for commit in reversed(comparison.commits)
            if any(any(change.before) and self._is_evidence(path) for path, change in commit.files.items())
        ]
        commits = dict.fromkeys(
            (repository.resolve("HEAD"), *spoiled[:_MOST_COMMITS], comparison.base.commit)
        )
        return [
            EvidenceStore(commit_snapshot(repository, commit), comparison.contracts, self._head)
            for commit in commits
            if commit
        ]

    def _is_evidence(self, path: str) -> bool:
        return path != self._contract.path and bool(kind_of(path) or is_receipt(path))

    def _evidence(self, store: EvidenceStore, criterion: Criterion) -> Evidence:
        artifacts_optional = self._comparison.config.evidence.always_replays
        return EvidenceCollector(store, artifacts_optional).collect(
            self._contract, criterion, self._lineage.keys
        )

    def _with_proof(self, criterion: Criterion) -> dict[str, bytes]:
        now = self._evidence(self._head, criterion)
        if now.shows_failure:
            return {}
        for store in self._earlier:
            if fingerprint(self._contract, criterion) not in self._passing(store):
                break
            if (evidence := self._evidence(store, criterion)).holds:
                return dict(self._differing(store, evidence.artifacts + _receipt_files(evidence)))
        return {}

    def _with_check(self, criterion: Criterion, locked: str | None) -> dict[str, bytes]:
        """The receipt that holds its committed command."""
        for store in self._earlier if own_check(criterion, None) is None else ():
            evidence = self._evidence(store, criterion)
            check = own_check(criterion, evidence.receipt)
            if check and check.canonical == locked:
                return dict(self._differing(store, _receipt_files(evidence)))
        return {}

    def _passing(self, store: EvidenceStore) -> set[str]:
        """The fingerprints of what passed there."""
        if store not in self._passes:
            contract = self._contract_in(store.snapshot)
            self._passes[store] = (
                {fingerprint(contract, entry) for entry in contract.criteria if entry.passing}
                if contract
                else set()
            )
        return self._passes[store]

    def _contract_in(self, snapshot: Snapshot) -> Contract | None:
        path = self._contract.path
        with suppress(DocumentError):
            return ContractReader(self._comparison.config).read(
                path, snapshot.read(path) or b"", files=snapshot
            )
        return None

    def _differing(self, store: EvidenceStore, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            if store.hash(path) != self._head.hash(path) and not store.snapshot.is_link(path):
                content = store.snapshot.read(path)
                if content is not None and not is_oversized(content):
                    yield path, content


def _receipt_files(evidence: Evidence) -> list[str]:
    """A receipt is anyone's to edit, so only the paths in its own folder and among the shared logs are believed."""
    if evidence.stored is None or evidence.receipt is None:
        return []
    folder = evidence.stored.path.removesuffix(RECEIPT_NAME)
    homes = (folder, shared_log_folder(evidence.receipt.contract))
    listed = evidence.receipt.artifacts | evidence.receipt.logs
    return [evidence.stored.path, *(path for path in listed if path.startswith(homes))]
