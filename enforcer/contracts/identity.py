"""How receipts, requests and amendments name a criterion. These are part of the stored formats."""

from enforcer.contracts.annotations import bare_claim
from enforcer.contracts.model import CLAIM_NAMES, Contract, Criterion
from enforcer.core.text import slug, text_hash


def fingerprint(contract: Contract, criterion: Criterion) -> str:
    """Names what must be proven. Notes, the status, the position and additions leave it alone."""
    terms = criterion.terms
    plain = bare_claim if contract.is_markdown else str
    texts = sorted(f"{'claim' if name in CLAIM_NAMES else name}: {plain(text)}" for name, text in terms.texts)
    return text_hash(
        "\n".join([terms.id or "", *texts, "", *terms.steps, "negative" if terms.negative else ""])
    )


def criterion_name(contract: Contract, criterion: Criterion) -> str:
    """Without an id the name comes from the wording, so that reordering the list breaks nothing."""
    if criterion.id is not None:
        return slug(criterion.id)
    copy = contract.occurrences[criterion.position]
    return fingerprint(contract, criterion)[:12] + (f"-{copy}" if copy > 1 else "")


def subject(criterion: Criterion) -> str:
    """Names a criterion in an amendment. A position would not survive reordering."""
    return criterion.claim if criterion.id is None else criterion.id
