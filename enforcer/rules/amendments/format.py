"""The stored forms of an amendment and of a request. Imported late, because pydantic is slow to load."""

from typing import Literal

from pydantic import AwareDatetime, Field

from enforcer.core.documents.stored import Stored
from enforcer.core.findings import Change


class ChangeRecord(Stored):
    """One exact change. Null stands for "absent"."""

    contract: str = Field(description="A path, followed by @branchName for a Ralph list.")
    aspect: str = Field(description='What changed, such as "wording", "skip", "file" or "attested".')
    subject: str
    before: str | None
    after: str | None

    def as_change(self) -> Change:
        return Change(self.contract, self.aspect, self.subject, self.before, self.after)


class Amendment(Stored):
    """A person's approval of exactly these changes."""

    version: Literal[1] = 1
    reason: str = Field(min_length=1)
    author: str
    created_at: AwareDatetime
    confirmed: bool = Field(description="A person confirmed it at a terminal.")
    changes: tuple[ChangeRecord, ...] = Field(min_length=1)
    signature: str | None = Field(
        None,
        description="An SSH signature, in the namespace `enforcer`, of the other fields as canonical JSON.",
    )


class Request(Stored):
    """An agent's request that a person change a criterion."""

    version: Literal[1] = 1
    contract: str
    criterion: str
    fingerprint: str = Field(description="SHA-256 of the wording that the request is about.")
    reason: str = Field(min_length=1)
    proposed: str | None = None
    created_at: AwareDatetime
