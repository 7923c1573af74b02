"""What must be so before a criterion may be proven."""

import shlex

from enforcer.contracts.model import Contract, Criterion
from enforcer.errors import EnforcerError
from enforcer.text import listed


def typed_name(criterion: Criterion) -> str:
    """As it is typed in a shell, where a bare #3 would start a comment."""
    return shlex.quote(criterion.label)


def unmet_dependencies(contract: Contract, criterion: Criterion) -> list[Criterion]:
    """A skipped dependency does not count here: whether that skip was approved is for `check` to say."""
    dependencies = filter(None, map(contract.by_id.get, criterion.terms.depends_on))
    return [other for other in dependencies if other.state == "open"]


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
    if unmet := unmet_dependencies(contract, criterion):
        raise EnforcerError(
            f"{criterion.label} depends on {listed([other.label for other in unmet])}, not yet passing.",
            f"Start with: enforcer verify {typed_name(unmet[0])}",
        )
