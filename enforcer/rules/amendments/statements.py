"""A person's word on a criterion, which outlasts the change that it came in."""

from typing import Literal, NamedTuple

from enforcer.contracts.annotations import bare_claim
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Change
from enforcer.core.text import one_line

Kind = Literal["attested", "accepted", "existing", "trusted check"]
_DIGEST = " (sha256:"
SHOWN_WIDTH = 200


class Statement(NamedTuple):
    """`text` is what the person reads, and `digest` what binds them."""

    kind: str
    contract: str
    label: str
    text: str
    digest: str

    @classmethod
    def of(cls, change: Change) -> "Statement | None":
        text, marker, digest = (change.after or "").rpartition(_DIGEST)
        if not marker or change.before is not None:
            return None
        return cls(change.aspect, change.contract, change.subject, text, digest.removesuffix(")"))

    def as_change(self) -> Change:
        return Change(self.contract, self.kind, self.label, None, f"{self.text}{_DIGEST}{self.digest})")

    def reads_as(self, other: "Statement") -> bool:
        """Whether both show the same criterion. An agent could draft one text above the digest of another."""
        same_label = self.label == other.label or (self.label[:1], other.label[:1]) == ("#", "#")
        if self.kind == "trusted check":
            return same_label and self.text == other.text
        # Notes come and go after a Markdown claim.
        return same_label and self.text.startswith(bare_claim(other.text)[: SHOWN_WIDTH - 10])


def about_claim(kind: Kind, contract: Contract, criterion: Criterion) -> Statement:
    claim = bare_claim(criterion.claim) if contract.is_markdown else criterion.claim
    return Statement(
        kind, contract.key, criterion.label, one_line(claim, SHOWN_WIDTH), fingerprint(contract, criterion)
    )
