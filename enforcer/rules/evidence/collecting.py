"""Everything offered for one pass, sorted into what holds up and what does not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from enforcer.artifacts import EMPTY, kind_of
from enforcer.contracts.identity import contract_folder, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.evidence.recorded_tests import drifts
from enforcer.rules.evidence.store import ArtifactStore, StoredReceipt
from enforcer.rules.evidence.verification import own_verification

if TYPE_CHECKING:
    from enforcer.rules.evidence.receipt_format import Receipt

INVALID, MISSING, STALE = "evidence-invalid", "evidence-missing", "evidence-stale"
_ABSENT = "is not in the checked files"


class EvidenceFlaw(NamedTuple):
    rule: str
    path: str
    problem: str  # completes "PATH ..."
    # It speaks against the pass, so other good evidence does not outweigh it.
    is_contrary: bool = False


@dataclass
class Evidence:
    artifacts: list[str] = field(default_factory=list)
    flaws: list[EvidenceFlaw] = field(default_factory=list)
    # Offered, but no kind of evidence: source code, prose, the contract itself.
    unfit: list[EvidenceFlaw] = field(default_factory=list)
    stored: StoredReceipt | None = None
    # Its receipt is of a passing run of the current check, and everything in it still matches.
    recorded: bool = False
    # Its receipt is of a run of something other than the check that the entry has now.
    ran_another_check: bool = False

    @property
    def receipt(self) -> "Receipt | None":
        return self.stored.receipt if self.stored else None

    def is_in_receipt(self, path: str) -> bool:
        """Whether the path is the receipt, or a file whose hash it holds."""
        if self.stored is None:
            return False
        receipt = self.stored.receipt
        return path == self.stored.path or (
            receipt is not None and (path in receipt.artifacts or path in receipt.logs)
        )

    @property
    def files(self) -> list[str]:
        """The sound files: its artifacts, then the receipt of a run."""
        return [*self.artifacts, self.stored.path] if self.stored and self.recorded else self.artifacts

    @property
    def holds(self) -> bool:
        return bool(self.files) and not any(flaw.is_contrary for flaw in self.flaws)

    @property
    def shows_failure(self) -> bool:
        """Whether a run may really have failed, which putting older files back would hide."""
        return (self.receipt is not None and self.receipt.result == "fail") or any(
            not self.is_in_receipt(flaw.path) and kind_of(flaw.path) != "picture"
            for flaw in self.flaws
            if flaw.is_contrary and flaw.rule != STALE
        )


class EvidenceCollector(NamedTuple):
    store: ArtifactStore
    # A team that demands replay need not commit what its receipts list.
    artifacts_optional: bool
    # False takes a test whose file has changed since its run to be as an earlier check found it.
    reads_tests: bool = True

    def collect(self, contract: Contract, criterion: Criterion, keys: Sequence[str]) -> Evidence:
        evidence = Evidence(stored=self.store.receipt(contract, criterion, keys))
        if evidence.stored:
            self._add_receipt(evidence, evidence.stored, contract, criterion)
        paths, absent = self.store.locator.offered(contract, criterion)
        evidence.flaws += [EvidenceFlaw(INVALID, path, _ABSENT) for path in absent]
        for path in paths:
            if not evidence.is_in_receipt(path):
                self._add(evidence, path, contract)
        return evidence

    def _add_receipt(
        self, evidence: Evidence, stored: StoredReceipt, contract: Contract, criterion: Criterion
    ) -> None:
        receipt = stored.receipt
        if flaw := self._receipt_flaw(stored, contract, criterion):
            evidence.flaws.append(flaw)
            return
        assert receipt
        for path in filter(self.store.snapshot.__contains__, receipt.artifacts):
            self._add(evidence, path, contract)
        # That a file was tampered with says more than what is wrong inside it.
        evidence.flaws[:0] = self._mismatches(receipt)
        own, was_run = own_verification(criterion, receipt), receipt.source != "attached"
        evidence.ran_another_check = was_run and own is not None and own.spec != receipt.verification
        is_intact = not any(flaw.is_contrary for flaw in evidence.flaws)
        is_shown = self.artifacts_optional or bool(evidence.artifacts or receipt.logs)
        is_own_run = was_run and bool(receipt.verification) and not evidence.ran_another_check
        evidence.recorded = is_own_run and is_intact and is_shown

    def _add(self, evidence: Evidence, path: str, contract: Contract) -> None:
        if self.store.target(path) == contract.path:
            evidence.unfit.append(EvidenceFlaw(INVALID, path, "is the contract itself, which proves nothing"))
            return
        kind, problem, *_ = self.store.inspect(path)
        if problem is None:
            evidence.artifacts.append(path)
        elif kind is None:
            evidence.unfit.append(EvidenceFlaw(INVALID, path, problem))
        else:
            # An empty stderr.log beside a good one says nothing against the pass.
            is_silent = problem == EMPTY and kind_of(path) == "log"
            evidence.flaws.append(EvidenceFlaw(INVALID, path, problem, is_contrary=not is_silent))

    def _receipt_flaw(
        self, stored: StoredReceipt, contract: Contract, criterion: Criterion
    ) -> EvidenceFlaw | None:
        receipt = stored.receipt
        if receipt is None:
            return EvidenceFlaw(
                INVALID, stored.path, f"is not a receipt that Enforcer wrote: {stored.problem}", True
            )
        if not has_fingerprint(contract, criterion, receipt.fingerprint):
            is_own = receipt.criterion == criterion.label
            whose = "another wording" if is_own else f"{receipt.criterion}, not this criterion"
            return EvidenceFlaw(STALE, stored.path, f"was made for {whose}")
        if not stored.path.startswith(contract_folder(receipt.contract)):
            return EvidenceFlaw(STALE, stored.path, f"was made for another list, {receipt.contract}")
        if receipt.source == "suite" and receipt.result == "pass" and not (receipt.tests or receipt.locks):
            return EvidenceFlaw(INVALID, stored.path, "names no test", True)
        if receipt.result == "fail":
            detail = receipt.detail.partition("\n")[0]
            return EvidenceFlaw(INVALID, stored.path, f"records a failed run ({detail})", True)
        return None

    def _mismatches(self, receipt: "Receipt") -> list[EvidenceFlaw]:
        flaws = []
        for path, recorded in (receipt.artifacts | receipt.logs).items():
            found = self.store.hash(path)
            if found is None and not self.artifacts_optional:
                flaws.append(EvidenceFlaw(INVALID, path, _ABSENT, True))
            elif found not in (None, recorded):
                flaws.append(EvidenceFlaw(INVALID, path, "was changed after it was recorded", True))
        drifted = drifts(receipt, self.store.sources, self.reads_tests)
        return flaws + [EvidenceFlaw(STALE, path, problem, True) for path, problem in drifted]
