"""Which check to run for a criterion. A new command never displaces a locked one."""

from contextlib import suppress
from functools import cached_property

from enforcer.contracts.discovery import find_contracts
from enforcer.contracts.history.succession import Predecessors
from enforcer.contracts.identity import has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.masking import mask
from enforcer.core.text import one_line, shell_word
from enforcer.evidence.checks import Verification, own_verification
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.receipts import Receipt, receipt_path
from enforcer.evidence.store import ArtifactStore


def _own_receipt(
    repository: Repository, content: bytes, contract: Contract, criterion: Criterion
) -> Receipt | None:
    """The receipt, if it is readable and this criterion's. The next run replaces any other."""
    with suppress(DocumentError):
        receipt = Receipt.load(content)
        if has_fingerprint(contract, criterion, receipt.fingerprint):
            return receipt
        path, past = receipt_path(contract, criterion), Predecessors(repository, None)
        if receipt.criterion == criterion.id and not past.left(
            path, receipt.fingerprint, contract, criterion
        ):
            return receipt
    return None


def saved_receipt(repository: Repository, contract: Contract, criterion: Criterion) -> Receipt | None:
    file = repository.root / receipt_path(contract, criterion)
    return _own_receipt(repository, file.read_bytes(), contract, criterion) if file.is_file() else None


class Checks:
    """The checks of the working tree, as it is when it is first read."""

    def __init__(self, repository: Repository, config: Config, snapshot: Snapshot | None = None) -> None:
        self.repository, self.config = repository, config
        self._snapshot = snapshot or working_snapshot(repository)
        self._stores: dict[str, ArtifactStore] = {}

    @cached_property
    def planner(self) -> Planner:
        # Only the names of tests can be meant for another list.
        contracts = find_contracts(self._snapshot, self.config) if self.config.verify.suites else []
        return Planner(ArtifactStore(self._snapshot, contracts), contracts, self.config)

    def committed(self, contract: Contract, criterion: Criterion) -> Receipt | None:
        """Its receipt in HEAD, whatever is on disk now, or the one that a moved list has under its old name."""
        path = receipt_path(contract, criterion)
        if found := self.repository.find_object(f"HEAD:{path}"):
            return _own_receipt(self.repository, found[1], contract, criterion)
        stored = self._store(contract).left_behind(contract, criterion)
        return stored.receipt if stored else None

    def _store(self, contract: Contract) -> ArtifactStore:
        if contract.key not in self._stores:
            self._stores[contract.key] = ArtifactStore(self._snapshot, [contract])
        return self._stores[contract.key]

    def locked(self, contract: Contract, criterion: Criterion) -> Verification | None:
        return own_verification(criterion, None) or own_verification(
            criterion, self.committed(contract, criterion)
        )

    def known(self, contract: Contract, criterion: Criterion) -> Verification | None:
        if locked := self.locked(contract, criterion):
            return locked
        saved = saved_receipt(self.repository, contract, criterion)
        # Until it is committed, a run of the suite binds no test that has stopped naming the criterion.
        return self.planner.check_of(
            contract, criterion, None if saved and saved.source == "suite" else saved
        )

    def choose(self, contract: Contract, criterion: Criterion, command: str | None) -> Verification:
        name = shell_word(criterion.label)
        if command is None:
            if known := self.known(contract, criterion):
                return known
            remedy = f"Give a test that fails without the work: enforcer verify {name} -- COMMAND"
            if self.config.verify.suites:
                called = self.planner.binder.names.for_test(contract, criterion)
                remedy = (
                    f"Write a test that fails without the work, and name it like test_{'_'.join(called)}."
                )
            raise EnforcerError(f"{criterion.label} has no check to run.", remedy)
        if not command.strip():
            raise EnforcerError("The command is empty.", f"Give one: enforcer verify {name} -- COMMAND")
        locked = self.locked(contract, criterion)
        if locked is None and mask(command) != command:
            raise EnforcerError(
                "The command holds a secret, and the receipt would publish it.",
                "Use a variable: write $NAME in its place, and put the whole command in single quotes.",
            )
        if locked is None:
            return Verification({"run": command}, "command")
        if command in (
            locked.summary,
            Verification(self.plan(contract, criterion, locked).spec, "command").summary,
        ):
            return locked
        raise EnforcerError(
            f"{criterion.label} already has a check, which a command cannot replace: {one_line(locked.summary)}",
            f'Run it with `enforcer verify {name}`. If it is wrong: enforcer ask {name} --reason "..."',
        )

    def plan(self, contract: Contract, criterion: Criterion, check: Verification) -> TestPlan:
        return self.planner.plan(contract, criterion, check, self.committed(contract, criterion))
