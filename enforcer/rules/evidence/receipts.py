"""The receipt that `enforcer verify` and `enforcer attach` write, and where it lives."""

from enforcer.contracts.identity import contract_folder, criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.paths import RECEIPT_NAME


def criterion_folder(contract: Contract, criterion: Criterion) -> str:
    """Holds the receipt and the artifacts that it lists. Ends in a slash."""
    return f"{contract_folder(contract.key)}{criterion_name(contract, criterion)}/"


def shared_log_folder(key: str) -> str:
    """Where version 2 receipts have the log of a run that served many criteria."""
    return f"{contract_folder(key)}.runs/"


def receipt_path(contract: Contract, criterion: Criterion) -> str:
    return criterion_folder(contract, criterion) + RECEIPT_NAME
