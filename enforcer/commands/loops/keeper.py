"""Keeping the contract intact during `enforcer run`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from enforcer.check import CheckOptions, run_check
from enforcer.commands.fix.writing import repair
from enforcer.commands.loops.files import shown
from enforcer.commands.loops.guard import read_original
from enforcer.commands.loops.session import Session
from enforcer.commands.loops.state import Start
from enforcer.commands.verify.recording import reread
from enforcer.contracts.editing import set_status
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.catalogue import RULES
from enforcer.core.files import write_inside
from enforcer.core.findings import Finding
from enforcer.core.paths import is_trace
from enforcer.core.text import counted, listed
from enforcer.reporters import phrases

_MOST_NOTES = 10


def damage(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that are about what "done" means, and not about how far the work has come."""
    return [
        finding
        for finding in findings
        if finding.severity == "error"
        and RULES[finding.rule].harms_the_contract
        and not is_trace(finding.path)
    ]


def spell(finding: Finding) -> str:
    return f"{phrases.place(finding)}: {finding.rule}: {phrases.statement(finding)}"


def _summaries(undone: list[Finding], copies: Mapping[str, Path | None]) -> Iterator[str]:
    for finding in undone[:_MOST_NOTES]:
        copy = copies.get(finding.path)
        kept = f" The changed version is kept as {shown(copy)}." if copy else ""
        yield f"{spell(finding)} It has been restored.{kept}"
    if rest := undone[_MOST_NOTES:]:
        yield f"{counted(len(rest), 'more change')} undone."


class Keeper:
    def __init__(self, session: Session, contract: Contract, start: Start) -> None:
        self._session, self._contract, self._start = session, contract, start
        self._repository = session.setup.repository
        self._options = CheckOptions(exact_base=start.commit, replay_elsewhere=True)
        self._file = self._repository.root / contract.path
        self._intact = read_original(self._file)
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
        self.unmended = self.damage()
        if found := self.unmended:
            copies = {made.path: made.backup for made in repair(self._repository, self._options)}
            self.unmended = self.damage()
            # `check --fix` leaves a slip of syntax to its author. A run cannot go on without the list.
            if any(finding.path == self._contract.path for finding in self.unmended):
                notes.append(self._session.guard.put_back(self._file, self._intact))
                self.unmended = self.damage()
            left = {(finding.path, finding.rule, finding.criterion) for finding in self.unmended}
            undone = [item for item in found if (item.path, item.rule, item.criterion) not in left]
            notes += _summaries(undone, copies)
        if not any(finding.path == self._contract.path for finding in self.unmended):
            if labels := self._reopen():
                notes.append(f"Set back to open, since only Enforcer marks a pass here: {listed(labels)}.")
            self._intact = read_original(self._file)
        return notes

    def _reopen(self) -> list[str]:
        contract, seen = self.contract(), self._start.passing.union(self._session.state.finished)
        # A requirement with no box has no mark to take back. Its check still runs before the run is done.
        boxed = (c for c in contract.criteria if c.has_box)
        claimed = [c for c in boxed if c.passing and criterion_name(contract, c) not in seen]
        for criterion in claimed:
            current = self.contract()
            edited = set_status(current, current.criteria[criterion.position - 1], "open")
            write_inside(self._repository.root, contract.path, edited)
        # Marking the criterion in hand is what many agents are taught to do, and its check runs next.
        in_hand = self._session.state.current.task
        return [c.label for c in claimed if criterion_name(contract, c) != in_hand]
