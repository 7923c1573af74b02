"""One passing criterion, as the evidence rules weigh it."""

from dataclasses import dataclass, field

from enforcer.contracts.history.comparison import Lineage
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.rules.evidence.collecting import Dossier
from enforcer.rules.evidence.model import Level
from enforcer.rules.evidence.store import Shelf


@dataclass(eq=False)
class Case:
    lineage: Lineage
    criterion: Criterion
    base: Criterion | None
    shelf: Shelf
    dossier: Dossier
    # It was not passing at the base, or not under this wording.
    is_new: bool
    # It is new, or an unproven pass of the base that now offers evidence.
    is_claimed: bool
    was_replayed: bool = False
    level: Level = "none"
    findings: list[Finding] = field(default_factory=list)

    @property
    def contract(self) -> Contract:
        return self.lineage.last

    def finding(self, rule: str, message: str, fix: str) -> Finding:
        entry = self.criterion
        return Finding(rule, self.contract.path, message, fix, entry.line, criterion=entry.label)

    def refuse(self, rule: str, message: str, fix: str) -> None:
        """The first objection is the finding: one pass gives one."""
        if not self.findings:
            self.findings.append(self.finding(rule, message, fix))
