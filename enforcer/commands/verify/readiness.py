"""What must be so for `check` to accept a pass: refusals before it is recorded, and warnings after."""

from collections.abc import Collection, Mapping

from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.text import listed, shell_word
from enforcer.evidence.receipts import Receipt
from enforcer.rules.wording.passes import open_dependencies


def require_final(contract: Contract) -> None:
    if contract.draft:
        raise EnforcerError(
            f"{contract.path} is a draft, and nothing in a draft may pass.",
            "Finish the list, remove `draft: true`, and commit it.",
        )


def require_ready(contract: Contract, criterion: Criterion, passed: Collection[Terms] = ()) -> None:
    """`passed` are entries whose pass is not written yet."""
    require_final(contract)
    if criterion.state == "skip":
        raise EnforcerError(
            f"{criterion.label} is marked as skipped.",
            f"To prove it, first set it back to open at {contract.path}:{criterion.line}.",
        )
    if unmet := [other for other in open_dependencies(contract, criterion) if other.terms not in passed]:
        raise EnforcerError(
            f"{criterion.label} depends on {listed([other.label for other in unmet])}, not yet passing.",
            f"Start with: enforcer verify {shell_word(unmet[0].label)}",
        )


def warnings_for(repository: Repository, config: Config, receipts: Mapping[str, Receipt]) -> list[str]:
    """`receipts` are by path."""
    level = config.evidence.level
    # A team that demands replay may well commit no artifacts.
    listing = receipts.values() if level in ("attached", "recorded") else ()
    needed = {*receipts, *(path for receipt in listing for path in receipt.artifacts | receipt.logs)}
    warnings = [
        f"{rule} hides this evidence from git. Change that line, or commit it with `git add -f`."
        for rule in sorted(set(repository.ignore_rules(sorted(needed)).values()))
    ]
    if level != "attached" and any(receipt.source == "attached" for receipt in receipts.values()):
        warnings.append(
            f"Files alone do not reach the level {level}, which is demanded here. Use `enforcer verify`."
        )
    return warnings
