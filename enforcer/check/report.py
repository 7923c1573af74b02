"""The result of a check or an audit: everything that a reporter may show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.catalogue import Severity
from enforcer.core.config import Config
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.evidence.levels import Proof


@dataclass(frozen=True)
class ContractReport:
    contract: Contract
    # By position, one for each passing criterion.
    proofs: Mapping[int, Proof] = field(default_factory=dict)
    base: Contract | None = None
    changed: bool = False
    # Positions of the skips that the base had or a person approved.
    approved_skips: frozenset[int] = frozenset()

    @property
    def path(self) -> str:
        return self.contract.path

    @property
    def dialect(self) -> str:
        return self.contract.dialect

    @property
    def total(self) -> int:
        return len(self.contract.criteria)

    @property
    def passing(self) -> int:
        return self.contract.passing

    @property
    def proven(self) -> int:
        return sum(proof.proven for proof in self.proofs.values())

    def is_proven(self, criterion: Criterion) -> bool:
        proof = self.proofs.get(criterion.position)
        return proof is not None and proof.proven

    @property
    def new_passes(self) -> list[tuple[Criterion, Proof]]:
        criteria = self.contract.criteria
        return [
            (criteria[position - 1], proof) for position, proof in sorted(self.proofs.items()) if proof.new
        ]

    @property
    def required(self) -> int:
        return self.total - len(self._excused)

    @cached_property
    def _excused(self) -> frozenset[int]:
        optional = (entry for entry in self.contract.criteria if entry.optional and entry.state == "open")
        return self.approved_skips.union(entry.position for entry in optional)

    @property
    def verified(self) -> int:
        """How many need no more work, though a replay may still be due."""
        return self.required - len(self.to_do)

    @cached_property
    def to_do(self) -> list[Criterion]:
        """What remains, and the passes that are accepted for now and that no replay can verify."""
        weak = (position for position, proof in self.proofs.items() if proof.proven and proof.lacks_check)
        return [*self.remaining, *(self.contract.criteria[position - 1] for position in sorted(weak))]

    def is_settled(self, criterion: Criterion) -> bool:
        return self.is_proven(criterion) and not self.proofs[criterion.position].lacks_check

    @cached_property
    def remaining(self) -> list[Criterion]:
        """What stands between this contract and done: open entries, unproven passes, unapproved skips."""
        return [
            criterion
            for criterion in self.contract.criteria
            if not self.is_proven(criterion) and criterion.position not in self._excused
        ]


class AmendmentReport(NamedTuple):
    path: str
    reason: str
    # "terminal", "signature" or "review"; None when it lacks the approval that this place demands.
    approval: str | None
    approver: str
    time: str  # ISO 8601
    changes: tuple[Change, ...]
    commit: str | None = None


class RequestReport(NamedTuple):
    """An open `enforcer ask`."""

    path: str
    contract: str  # the contract's path
    criterion: str
    reason: str
    proposed: str | None = None
    claim: str = ""  # the criterion's text
    # The test or settings file that it asks to change. With no criterion, `contract` is that path too.
    file: str | None = None
    new: bool = False  # the checked change brings it
    kept: bool = False  # its edit is in place

    @property
    def about(self) -> str:
        place = ":".join(filter(None, (self.contract, self.criterion)))
        return place if self.file in (None, self.contract) else f"{self.file}, for {place}"


class Revision(NamedTuple):
    """A contract's progress at one commit of an audit. Findings name the same commit."""

    commit: str
    time: int
    author: str
    subject: str
    path: str
    total: int
    passing: int


@dataclass(frozen=True)
class Report:
    contracts: tuple[ContractReport, ...] = ()
    # Errors first, then by path and line.
    findings: tuple[Finding, ...] = ()
    base: str | None = None
    head: str | None = None  # a commit, "index" or "working tree"
    amendments: tuple[AmendmentReport, ...] = ()
    requests: tuple[RequestReport, ...] = ()
    # Warnings about the run rather than the contract, such as a judge that did not answer.
    notices: tuple[str, ...] = ()
    # Only an audit has a history.
    history: tuple[Revision, ...] | None = None
    # Head's files, for reporters that embed artifacts.
    snapshot: Snapshot | None = None
    # The configuration that judged: the base's.
    config: Config = field(default_factory=Config)
    # The proofs rest on a replay by `done` of this very tree.
    was_done_run: bool = False

    @property
    def ok(self) -> bool:
        return not self.count("error")

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)
