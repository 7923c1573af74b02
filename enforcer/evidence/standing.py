"""An OpenSpec requirement keeps the receipt, and so the tests, of the archived change that brought it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from enforcer.contracts.identity import has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.names import before_archiving, openspec_place
from enforcer.core.documents.encoding import decode
from enforcer.core.git import Snapshot
from enforcer.core.text import slug
from enforcer.evidence.receipts import Receipt

if TYPE_CHECKING:
    from enforcer.contracts.dialects.specs.openspec import Removals


class Inheritance:
    def __init__(
        self,
        snapshot: Snapshot,
        receipts: Mapping[str, Sequence[str]],
        receipt_at: Callable[[str], Receipt | None],
    ) -> None:
        """`receipts` are paths, by the name of the criterion's folder."""
        self._snapshot, self._receipts, self._receipt_at = snapshot, receipts, receipt_at
        self._deltas, self._removals = cache(self._find_deltas), cache(self._read_removals)

    def receipt_path(self, contract: Contract, criterion: Criterion) -> str | None:
        """None too where an open change removes the requirement, or has proven its next form."""
        name, deltas = criterion.id or "", self._deltas(contract.path)
        archived = {before_archiving(path): path for path in deltas if before_archiving(path) != path}
        found = []
        for path, receipt in self._passes(contract, self._names(name, [*archived.values()])):
            if receipt.contract in deltas:
                return None
            is_current = has_fingerprint(contract, criterion, receipt.fingerprint)
            # A change that was abandoned leaves its receipts behind too.
            if is_current or receipt.contract in archived:
                found.append((is_current, receipt.recorded_at, path))
        opened = (self._removals(path) for path in deltas if before_archiving(path) == path)
        if not found or any(removals and name in removals.removed for removals in opened):
            return None
        return max(found)[2]

    def _passes(self, contract: Contract, names: list[str]) -> Iterator[tuple[str, Receipt]]:
        for path in (path for name in names for path in self._receipts.get(slug(name), ())):
            receipt = self._receipt_at(path)
            place = openspec_place(receipt.contract) if receipt and receipt.result == "pass" else None
            if not (receipt and place):
                continue
            has_moved = place.standing_spec not in self._snapshot and receipt.contract not in self._snapshot
            if place.standing_spec == contract.path or has_moved:
                yield path, receipt

    def _names(self, name: str, archived: list[str]) -> list[str]:
        """Its name, and those that it had before it was renamed."""
        names = [name]
        for removals in filter(None, map(self._removals, reversed(archived))):
            names += [old for old, new in removals.renamed.items() if new in names]
        return names

    def _find_deltas(self, standing: str) -> list[str]:
        """Of open and archived changes, in the order of their dates."""
        own = openspec_place(standing)
        paths = self._snapshot.under(f"{own.root}changes/") if own and not own.change else []
        return [path for path in paths if (at := openspec_place(path)) and at.standing_spec == standing]

    def _read_removals(self, path: str) -> "Removals | None":
        text = decode(self._snapshot.read(path) or b"", lenient=True).text
        if "removed" not in text.lower() and "renamed" not in text.lower():
            return None
        from enforcer.contracts.dialects.specs.openspec import removals

        return removals(text)
