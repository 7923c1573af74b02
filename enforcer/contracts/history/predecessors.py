"""Telling a criterion's own receipt from one left by retired work that had the same id."""

from contextlib import suppress

from enforcer.contracts.history.succession import is_same_entry
from enforcer.contracts.identity import fingerprint, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository
from enforcer.core.git.history import literal


class Predecessors:
    """History is read only for a receipt of another wording. One old version explains most of them."""

    def __init__(self, repository: Repository, tip: str | None) -> None:
        self._repository, self._tip = repository, tip or "HEAD"
        self._entries: dict[str, Criterion] = {}
        self._searched: set[str] = set()

    def left(self, path: str, stored: str, contract: Contract, criterion: Criterion) -> bool:
        """Whether the receipt at `path`, with that fingerprint, is of other work, and no earlier wording of this."""
        if has_fingerprint(contract, criterion, stored):
            return False
        if stored not in self._entries and path not in self._searched:
            self._searched.add(path)
            writer = self._repository.ask("log", "-1", "--format=%H", self._tip, "--", literal(path))
            # The commit that recorded a pass may also have archived its entry.
            for commit in (writer, f"{writer}^", self._tip) if writer else (self._tip,):
                if stored not in self._entries:
                    self._read(contract, commit)
        old = self._entries.get(stored)
        return old is not None and old.id == criterion.id and not is_same_entry(old, criterion)

    def _read(self, contract: Contract, commit: str) -> None:
        found = self._repository.find_object(f"{commit}:{contract.path}")
        with suppress(DocumentError):
            old = ContractReader(Config()).read(contract.path, found[1], contract.dialect) if found else None
            if old:
                self._entries |= {fingerprint(old, entry): entry for entry in old.criteria}
