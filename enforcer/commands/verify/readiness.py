"""What must be so before a criterion may be proven."""

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.text import listed, shell_word
from enforcer.rules.wording.passes import open_dependencies


def require_final(contract: Contract) -> None:
    if contract.draft:
        raise EnforcerError(
            f"{contract.path} is a draft, and nothing in a draft may pass.",
            "Finish the list, remove `draft: true`, and commit it.",
        )


def require_ready(contract: Contract, criterion: Criterion) -> None:
    require_final(contract)
    if criterion.state == "skip":
        raise EnforcerError(
            f"{criterion.label} is marked as skipped.",
            f"To prove it, first set it back to open at {contract.path}:{criterion.line}.",
        )
    if unmet := open_dependencies(contract, criterion):
        raise EnforcerError(
            f"{criterion.label} depends on {listed([other.label for other in unmet])}, not yet passing.",
            f"Start with: enforcer verify {shell_word(unmet[0].label)}",
        )
