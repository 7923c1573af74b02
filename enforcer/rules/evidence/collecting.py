"""Everything offered for one pass, sorted into what holds up and what does not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from enforcer.artifacts import kind_of
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.evidence.model import Level
from enforcer.rules.evidence.receipts import contract_folder
from enforcer.rules.evidence.store import Filed, Shelf
from enforcer.rules.evidence.verification import own_verification

if TYPE_CHECKING:
    from enforcer.rules.evidence.receipt_format import Receipt

INVALID, MISSING, STALE = "evidence-invalid", "evidence-missing", "evidence-stale"
_ABSENT = "is not in the checked files"


class Flaw(NamedTuple):
    rule: str
    path: str
    problem: str  # completes "PATH ..."
    # It speaks against the pass, so other good evidence does not outweigh it.
    is_contrary: bool = False


@dataclass
class Dossier:
    artifacts: list[str] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)
    # Offered, but no kind of evidence: source code, prose, the contract itself.
    unfit: list[Flaw] = field(default_factory=list)
    filed: Filed | None = None
    # Its receipt is of a passing run of the current check, and everything in it still matches.
    recorded: bool = False
    # Its receipt is of a run of something other than the check that the entry has now.
    ran_another_check: bool = False

    @property
    def receipt(self) -> "Receipt | None":
        return self.filed.receipt if self.filed else None

    def is_in_receipt(self, path: str) -> bool:
        """Whether the path is the receipt, or a file whose hash it holds."""
        if self.filed is None:
            return False
        receipt = self.filed.receipt
        return path == self.filed.path or (
            receipt is not None and (path in receipt.artifacts or path in receipt.locks)
        )

    @property
    def exhibits(self) -> list[str]:
        """The sound files: its artifacts, then the receipt of a run."""
        return [*self.artifacts, self.filed.path] if self.filed and self.recorded else self.artifacts

    @property
    def level(self) -> Level:
        """What its exhibits reach, if they count."""
        return "recorded" if self.recorded else "attached"

    @property
    def holds(self) -> bool:
        return bool(self.exhibits) and not any(flaw.is_contrary for flaw in self.flaws)

    @property
    def shows_failure(self) -> bool:
        """Whether a run may really have failed, which putting older files back would hide."""
        return (self.receipt is not None and self.receipt.result == "fail") or any(
            flaw.is_contrary and not self.is_in_receipt(flaw.path) and kind_of(flaw.path) != "picture"
            for flaw in self.flaws
        )


class Compiler(NamedTuple):
    shelf: Shelf
    # Whether to decode a picture, which is slow, or trust its signature.
    is_deep: Callable[[str], bool]
    # A team that demands replay need not commit what its receipts list.
    artifacts_optional: bool = False
    # Whether a file was judged by an earlier commit's check, and is as it was then.
    is_settled: Callable[[str], bool] = lambda path: False

    def compile(self, contract: Contract, criterion: Criterion, keys: Sequence[str]) -> Dossier:
        dossier = Dossier(filed=self.shelf.receipt(contract, criterion, keys))
        if dossier.filed:
            self._add_receipt(dossier, dossier.filed, contract, criterion)
        paths, absent = self.shelf.locator.offered(contract, criterion)
        dossier.flaws += [Flaw(INVALID, path, _ABSENT) for path in absent]
        for path in paths:
            if not dossier.is_in_receipt(path):
                self._add(dossier, path, contract)
        return dossier

    def _add_receipt(self, dossier: Dossier, filed: Filed, contract: Contract, criterion: Criterion) -> None:
        receipt = filed.receipt
        if flaw := self._receipt_flaw(filed, contract, criterion):
            dossier.flaws.append(flaw)
            return
        assert receipt
        present = [path for path in receipt.artifacts if path in self.shelf.snapshot]
        if all(map(self.is_settled, (filed.path, *receipt.artifacts, *receipt.locks))):
            dossier.artifacts += present
        else:
            for path in present:
                self._add(dossier, path, contract)
            # That a file was tampered with says more than what is wrong inside it.
            dossier.flaws[:0] = self._mismatches(receipt)
        own, was_run = own_verification(criterion, receipt), receipt.source != "attached"
        dossier.ran_another_check = was_run and own is not None and own.spec != receipt.verification
        is_intact = not any(flaw.is_contrary for flaw in dossier.flaws)
        is_shown = self.artifacts_optional or bool(dossier.artifacts)
        is_own_run = was_run and bool(receipt.verification) and not dossier.ran_another_check
        dossier.recorded = is_own_run and is_intact and is_shown

    def _add(self, dossier: Dossier, path: str, contract: Contract) -> None:
        if self.shelf.target(path) == contract.path:
            dossier.unfit.append(Flaw(INVALID, path, "is the contract itself, which proves nothing"))
            return
        kind, problem, _ = self.shelf.inspect(path, self.is_deep(path))
        if problem is None:
            dossier.artifacts.append(path)
        elif kind is None:
            dossier.unfit.append(Flaw(INVALID, path, problem))
        else:
            # An empty stderr.log beside a good one says nothing against the pass.
            is_silent = problem == "is empty" and kind_of(path) == "log"
            dossier.flaws.append(Flaw(INVALID, path, problem, is_contrary=not is_silent))

    def _receipt_flaw(self, filed: Filed, contract: Contract, criterion: Criterion) -> Flaw | None:
        receipt = filed.receipt
        if receipt is None:
            return Flaw(INVALID, filed.path, f"is not a receipt that Enforcer wrote: {filed.problem}", True)
        if receipt.fingerprint != fingerprint(contract, criterion):
            is_own = receipt.criterion == criterion.label
            whose = "another wording" if is_own else f"{receipt.criterion}, not this criterion"
            return Flaw(STALE, filed.path, f"was made for {whose}")
        if not filed.path.startswith(contract_folder(receipt.contract)):
            return Flaw(STALE, filed.path, f"was made for another list, {receipt.contract}")
        if receipt.result == "fail":
            detail = receipt.detail.partition("\n")[0]
            return Flaw(INVALID, filed.path, f"records a failed run ({detail})", True)
        return None

    def _mismatches(self, receipt: "Receipt") -> list[Flaw]:
        flaws = []
        for path, recorded in receipt.artifacts.items():
            found = self.shelf.hash(path)
            if found is None and not self.artifacts_optional:
                flaws.append(Flaw(INVALID, path, _ABSENT, True))
            elif found not in (None, recorded):
                flaws.append(Flaw(INVALID, path, "was changed after it was recorded", True))
        changed = (path for path, recorded in receipt.locks.items() if self.shelf.hash(path) != recorded)
        return flaws + [
            Flaw(STALE, path, "is not the version that the recorded check ran with", True) for path in changed
        ]
