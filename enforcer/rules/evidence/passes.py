"""One passing criterion, and what its files show. `check/proving.py` decides its level from this."""

from dataclasses import dataclass, replace
from typing import Self

from enforcer.contracts.history.comparison import Lineage
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.rules.evidence.collecting import Evidence
from enforcer.rules.evidence.store import ArtifactStore


# Not frozen, since that makes the thousands in a long list slow to build. Nothing assigns to one.
@dataclass(eq=False, slots=True)
class Pass:
    lineage: Lineage
    criterion: Criterion
    base: Criterion | None
    store: ArtifactStore
    evidence: Evidence
    # It was not passing at the base, or not under this wording.
    is_new: bool
    # It is new, or an unproven pass of the base that now offers evidence.
    is_claimed: bool
    # A person has given their word for it.
    is_attested: bool = False
    # Its files are sound, fresh enough and its own.
    is_supported: bool = False
    # What this change did wrong by it. One pass gives one finding.
    objection: Finding | None = None

    @property
    def contract(self) -> Contract:
        return self.lineage.last

    def finding(self, rule: str, message: str, fix: str) -> Finding:
        entry = self.criterion
        return Finding(rule, self.contract.path, message, fix, entry.line, criterion=entry.label)

    def supported(self) -> Self:
        return replace(self, is_supported=True)

    def refused(self, rule: str, message: str, fix: str) -> Self:
        return replace(self, is_supported=False, objection=self.finding(rule, message, fix))
