"""How receipts, requests and amendments name a criterion. These are part of the stored formats."""

from functools import lru_cache

from enforcer.contracts.annotations import bare_claim, earlier_details, split_deferral
from enforcer.contracts.model import CLAIM_NAMES, Contract, Criterion, Terms
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.text import slug, text_hash


def fingerprint(contract: Contract, criterion: Criterion) -> str:
    """Names what must be proven. Notes, the status, the position and additions leave it alone."""
    return _fingerprint(criterion.terms, contract.is_markdown, criterion.passing)


@lru_cache(maxsize=50_000)
def _fingerprint(terms: Terms, is_markdown: bool, is_passing: bool) -> str:
    def plain(text: str) -> str:
        if not is_markdown:
            return text
        # Ticking takes the deferral off. One that is still beside a tick was there when its receipt was made.
        return bare_claim(text if is_passing else split_deferral(text)[1])

    texts = sorted(f"{'claim' if name in CLAIM_NAMES else name}: {plain(text)}" for name, text in terms.texts)
    return text_hash(
        "\n".join([terms.id or "", *texts, "", *terms.steps, "negative" if terms.negative else ""])
    )


def spellings(criterion: Criterion) -> tuple[Criterion, ...]:
    """The criterion, and then as stored files may know it.

    Versions before 0.3 took a status mark for text, and Task Master rewrites a subtask's id from `"1.1"` to `1`.
    """
    if criterion.former is None:
        return (criterion,)
    return criterion, criterion._replace(terms=criterion.former, former=None)


def former_names(contract: Contract, criterion: Criterion) -> list[str]:
    """Where else its receipt may be."""
    if criterion.former is None or criterion.former.id in contract.by_id:
        return []
    return [criterion_name(contract, spellings(criterion)[1])]


def has_fingerprint(contract: Contract, criterion: Criterion, stored: str) -> bool:
    """Whether a stored fingerprint is of this wording, perhaps from before progress was appended to `details`."""
    if stored == fingerprint(contract, criterion):
        return True
    if criterion.former and has_fingerprint(contract, spellings(criterion)[1], stored):
        return True
    texts = dict(criterion.terms.texts)
    for details in earlier_details(texts.get("details", "")) if criterion.logs_in_details else ():
        earlier = tuple((name, text) for name, text in (texts | {"details": details}).items() if text)
        if stored == fingerprint(contract, criterion._replace(terms=criterion.terms._replace(texts=earlier))):
            return True
    return False


def criterion_name(contract: Contract, criterion: Criterion) -> str:
    """Without an id the name comes from the wording, so that reordering the list breaks nothing."""
    if criterion.terms.id is not None:
        return slug(criterion.terms.id)
    copy = contract.occurrences[criterion.position]
    return wording_name(contract, criterion) + (f"-{copy}" if copy > 1 else "")


def wording_name(contract: Contract, criterion: Criterion) -> str:
    return fingerprint(contract, criterion)[:12]


def contract_folder(key: str) -> str:
    """Where its receipts are."""
    return f"{EVIDENCE_FOLDER}{slug(key)}/"


def subject(criterion: Criterion) -> str:
    """Names a criterion in an amendment. A position would not survive reordering."""
    return criterion.claim if criterion.terms.id is None else criterion.terms.id
