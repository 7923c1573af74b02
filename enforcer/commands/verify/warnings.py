"""What would make `check` refuse a receipt that was honestly written."""

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.git import Repository
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import receipt_path


def warnings_for(
    repository: Repository, config: Config, contract: Contract, criterion: Criterion, receipt: Receipt
) -> list[str]:
    level, warnings = config.evidence.level, []
    # A team that demands replay may well commit no artifacts.
    needed = [
        receipt_path(contract, criterion),
        *(receipt.artifacts if level in ("attached", "recorded") else ()),
    ]
    for rule in sorted(set(repository.ignore_rules(needed).values())):
        warnings.append(
            f"{rule} hides this evidence from git. Change that line, or commit it with `git add -f`."
        )
    if receipt.source == "attached" and level != "attached":
        warnings.append(
            f"Files alone do not reach the level {level}, which is demanded here. Use `enforcer verify`."
        )
    return warnings
