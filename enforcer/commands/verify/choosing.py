"""Which check to run for a criterion. A new command never displaces a locked one."""

from contextlib import suppress

from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.sides import working_snapshot
from enforcer.core.text import one_line, shell_word
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import receipt_path
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.verification import Verification, own_verification, verification_for
from enforcer.runners.masking import holds_secret


def _own_receipt(content: bytes, contract: Contract, criterion: Criterion) -> Receipt | None:
    """The receipt, if it is readable and this criterion's. The next run replaces any other."""
    with suppress(DocumentError):
        receipt = Receipt.load(content)
        if receipt.criterion == criterion.id or receipt.fingerprint == fingerprint(contract, criterion):
            return receipt
    return None


def saved_receipt(repository: Repository, contract: Contract, criterion: Criterion) -> Receipt | None:
    file = repository.root / receipt_path(contract, criterion)
    return _own_receipt(file.read_bytes(), contract, criterion) if file.is_file() else None


def _left_by_a_move(repository: Repository, contract: Contract, criterion: Criterion) -> Receipt | None:
    """The receipt that a moved list still has under its old name."""
    own = repository.root / receipt_path(contract, criterion)
    if own.exists() or not any(own.parents[2].glob(f"*/{own.parent.name}/{own.name}")):
        return None
    stored = ArtifactStore(working_snapshot(repository), [contract]).receipt(contract, criterion)
    return stored.receipt if stored else None


def locked_check(repository: Repository, contract: Contract, criterion: Criterion) -> Verification | None:
    """The entry's own check, else the command in its committed receipt, whatever is on disk now."""
    if own := own_verification(criterion, None):
        return own
    found = repository.find_object(f"HEAD:{receipt_path(contract, criterion)}")
    if found:
        return own_verification(criterion, _own_receipt(found[1], contract, criterion))
    return own_verification(criterion, _left_by_a_move(repository, contract, criterion))


def known_check(
    repository: Repository, config: Config, contract: Contract, criterion: Criterion
) -> Verification | None:
    locked = locked_check(repository, contract, criterion)
    return locked or verification_for(criterion, saved_receipt(repository, contract, criterion), config)


def choose_check(
    repository: Repository, config: Config, contract: Contract, criterion: Criterion, command: str | None
) -> Verification:
    name = shell_word(criterion.label)
    if command is None:
        if known := known_check(repository, config, contract, criterion):
            return known
        raise EnforcerError(
            f"{criterion.label} has no check to run.",
            f"Give a test that fails without the work: enforcer verify {name} -- COMMAND",
        )
    if not command.strip():
        raise EnforcerError("The command is empty.", f"Give one: enforcer verify {name} -- COMMAND")
    if holds_secret(command):
        raise EnforcerError(
            "The command holds a secret, and the receipt would publish it.",
            "Put the whole command in single quotes, so that the receipt keeps $NAME and not its value.",
        )
    locked = locked_check(repository, contract, criterion)
    if locked is None:
        return Verification({"run": command}, "command")
    if locked.summary == command:
        return locked
    raise EnforcerError(
        f"{criterion.label} already has a check, which a command cannot replace: {one_line(locked.summary)}",
        f'Run it with `enforcer verify {name}`. If it is wrong: enforcer ask {name} --reason "..."',
    )
