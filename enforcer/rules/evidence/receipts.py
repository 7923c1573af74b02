"""The receipt that `enforcer verify` and `enforcer attach` write, and where it lives."""

import hashlib

from enforcer.contracts.annotations import bare_claim
from enforcer.contracts.model import CLAIM_NAMES, Contract, Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import slug, text_hash

EVIDENCE_FOLDER = ".enforcer/evidence/"
_LFS_POINTER = regex(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*")


def fingerprint(contract: Contract, criterion: Criterion) -> str:
    """Names what must be proven. Notes, the status, the position and additions leave it alone."""
    terms = criterion.terms
    plain = bare_claim if contract.is_markdown else str
    texts = sorted(f"{'claim' if name in CLAIM_NAMES else name}: {plain(text)}" for name, text in terms.texts)
    return text_hash("\n".join([terms.id or "", *texts, "", *terms.steps, "negative" * terms.negative]))


def contract_folder(key: str) -> str:
    return f"{EVIDENCE_FOLDER}{slug(key)}/"


def criterion_name(contract: Contract, criterion: Criterion) -> str:
    """Without an id the name comes from the wording, so that reordering the list breaks nothing."""
    if criterion.id is not None:
        return slug(criterion.id)
    copy = contract.occurrences[criterion.position]
    return fingerprint(contract, criterion)[:12] + (f"-{copy}" if copy > 1 else "")


def criterion_folder(contract: Contract, criterion: Criterion) -> str:
    """Holds `receipt.json` and the artifacts that it lists. Ends in a slash."""
    return f"{contract_folder(contract.key)}{criterion_name(contract, criterion)}/"


def receipt_path(contract: Contract, criterion: Criterion) -> str:
    return criterion_folder(contract, criterion) + "receipt.json"


def lfs_object(content: bytes) -> tuple[str, int] | None:
    """The hash and size of the object that a Git LFS pointer stands for."""
    match = _LFS_POINTER.fullmatch(content) if len(content) < 1024 else None
    return (match[1].decode(), int(match[2])) if match else None


def content_hash(content: bytes) -> str:
    """SHA-256, the same before and after git converts line ends or swaps in an LFS pointer."""
    if pointer := lfs_object(content):
        return pointer[0]
    if b"\0" not in content[:8000]:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()
