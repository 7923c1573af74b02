"""Bringing back the receipt and artifacts of a pass from the last commit that had them whole."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from enforcer.artifacts import kind_of
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.readers import ContractReader
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.repository import is_oversized
from enforcer.core.git.sides import commit_snapshot
from enforcer.core.paths import RECEIPT_NAME, is_receipt
from enforcer.rules.evidence.collecting import INVALID, MISSING, STALE, Compiler, Dossier
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.store import Shelf
from enforcer.rules.evidence.verification import own_verification

_MOST_COMMITS = 20


class EvidenceRepair:
    def __init__(self, comparison: Comparison, lineage: Lineage) -> None:
        self._comparison, self._lineage, self._contract = comparison, lineage, lineage.last
        self._head = Shelf(comparison.head, comparison.contracts)
        self._passes: dict[Shelf, set[str]] = {}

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
    def _earlier(self) -> list[Shelf]:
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
            Shelf(commit_snapshot(repository, commit), comparison.contracts) for commit in commits if commit
        ]

    def _is_evidence(self, path: str) -> bool:
        return path != self._contract.path and bool(kind_of(path) or is_receipt(path))

    def _dossier(self, shelf: Shelf, criterion: Criterion) -> Dossier:
        artifacts_optional = reaches(self._comparison.config.evidence.level, "replayed")
        compiler = Compiler(shelf, lambda path: True, artifacts_optional)
        return compiler.compile(self._contract, criterion, self._lineage.keys)

    def _with_proof(self, criterion: Criterion) -> dict[str, bytes]:
        now = self._dossier(self._head, criterion)
        if now.shows_failure:
            return {}
        for shelf in self._earlier:
            if fingerprint(self._contract, criterion) not in self._passing(shelf):
                break
            if (dossier := self._dossier(shelf, criterion)).holds:
                return dict(self._differing(shelf, dossier.artifacts + _receipt_files(dossier)))
        return {}

    def _with_check(self, criterion: Criterion, locked: str | None) -> dict[str, bytes]:
        """The receipt that holds its committed command."""
        for shelf in self._earlier if own_verification(criterion, None) is None else ():
            dossier = self._dossier(shelf, criterion)
            check = own_verification(criterion, dossier.receipt)
            if check and check.canonical == locked:
                return dict(self._differing(shelf, _receipt_files(dossier)))
        return {}

    def _passing(self, shelf: Shelf) -> set[str]:
        """The fingerprints of what passed there."""
        if shelf not in self._passes:
            contract = self._contract_in(shelf.snapshot)
            self._passes[shelf] = (
                {fingerprint(contract, entry) for entry in contract.criteria if entry.passing}
                if contract
                else set()
            )
        return self._passes[shelf]

    def _contract_in(self, snapshot: Snapshot) -> Contract | None:
        path = self._contract.path
        with suppress(DocumentError):
            return ContractReader(self._comparison.config).read(path, snapshot.read(path) or b"")
        return None

    def _differing(self, shelf: Shelf, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            if shelf.hash(path) != self._head.hash(path) and not shelf.snapshot.is_link(path):
                content = shelf.snapshot.read(path)
                if content is not None and not is_oversized(content):
                    yield path, content


def _receipt_files(dossier: Dossier) -> list[str]:
    """A receipt is anyone's to edit, so only the paths in its own folder are believed."""
    if dossier.filed is None or dossier.receipt is None:
        return []
    folder = dossier.filed.path.removesuffix(RECEIPT_NAME)
    return [dossier.filed.path, *(path for path in dossier.receipt.artifacts if path.startswith(folder))]
