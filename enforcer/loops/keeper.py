"""Keeping the contract intact during `enforcer run`."""

from collections.abc import Iterable

from enforcer.check import CheckOptions, run_check
from enforcer.contracts.editing import set_status
from enforcer.contracts.model import Contract, Criterion
from enforcer.evidence.receipts import criterion_name
from enforcer.files import write_inside
from enforcer.findings import Finding
from enforcer.fix import repair
from enforcer.loops.files import shown
from enforcer.loops.session import Session
from enforcer.loops.state import Start
from enforcer.reporters import phrases
from enforcer.text import listed
from enforcer.traces.model import is_trace_path
from enforcer.verify.recording import reread

_DAMAGE = ("contract-", "criterion-", "field-changed", "verification-changed", "policy-", "amendment-")


def damage(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that are about what "done" means, and not about how far the work has come."""
    return [
        finding
        for finding in findings
        if finding.severity == "error"
        and finding.rule.startswith(_DAMAGE)
        and not is_trace_path(finding.path)
    ]


def spell(finding: Finding) -> str:
    return f"{phrases.place(finding)}: {finding.rule}: {phrases.statement(finding)}"


class Keeper:
    def __init__(self, session: Session, contract: Contract, start: Start) -> None:
        self._session, self._contract, self._start = session, contract, start
        self._repository = session.setup.repository
        self._options = CheckOptions(exact_base=start.commit, replay_elsewhere=True)
        # What the last repair could not put right.
        self.unmended: list[Finding] = []

    def damage(self) -> list[Finding]:
        return damage(run_check(self._repository, self._options).findings)

    def contract(self) -> Contract:
        return reread(self._repository, self._session.config, self._contract)

    def find(self, name: str) -> tuple[Contract, Criterion | None]:
        contract = self.contract()
        return contract, next((c for c in contract.criteria if criterion_name(contract, c) == name), None)

    def mend(self) -> list[str]:
        """Undo the damage, and take back each pass that Enforcer did not see. Says what it did."""
        notes = []
        if found := self.damage():
            copies = {made.path: made.backup for made in repair(self._repository, self._options)}
            self.unmended = self.damage()
            left = {(finding.path, finding.rule, finding.criterion) for finding in self.unmended}
            for finding in found:
                if (finding.path, finding.rule, finding.criterion) not in left:
                    copy = copies.get(finding.path)
                    kept = f" The changed version is kept as {shown(copy)}." if copy else ""
                    notes.append(f"{spell(finding)} It has been restored.{kept}")
        else:
            self.unmended = []
        if not self.unmended and (labels := self._reopen()):
            notes.append(
                f"Set back to open, because only Enforcer marks a pass in this run: {listed(labels)}."
            )
        return notes

    def _reopen(self) -> list[str]:
        contract, seen = self.contract(), self._start.passing.union(self._session.state.finished)
        claimed = [c for c in contract.criteria if c.passing and criterion_name(contract, c) not in seen]
        for criterion in claimed:
            current = self.contract()
            edited = set_status(current, current.criteria[criterion.position - 1], "open")
            write_inside(self._repository.root, contract.path, edited)
        return [criterion.label for criterion in claimed]
