"""The stored forms of amendments, requests and rejections. Imported late: pydantic is slow to load."""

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


class Replacement(Stored):
    """Text that stands exactly once in a file or an entry, and what is to take its place."""

    before: str
    after: str


class Request(Stored):
    """An agent's request that a person change a criterion, a locked file or a setting.

    Version 1 has only `contract`, `criterion`, `fingerprint`, `reason`, `proposed` and `created_at`.
    """

    version: Literal[1, 2] = 2
    contract: str | None = None
    criterion: str | None = Field(
        default=None, description="With `file`: the criterion that waits for the answer."
    )
    fingerprint: str | None = Field(default=None, description="SHA-256 of that criterion's wording.")
    passing: bool = Field(
        default=False, description="It passed already, so its proof does not close the request."
    )
    file: str | None = Field(
        default=None, description="The locked file, or enforcer.toml, that is to change."
    )
    name: str | None = Field(default=None, description="The test or the setting in that file.")
    reason: str = Field(min_length=1)
    proposed: str | None = Field(
        default=None, description="The new claim or step; for enforcer.toml, lines of TOML."
    )
    step: int | None = Field(default=None, ge=1, description="The step to change or drop, counting from 1.")
    drop: bool = False
    replacements: tuple[Replacement, ...] = ()
    created_at: AwareDatetime


class Rejection(Stored):
    """A person's no to a request, an edit or a pass. It grants nothing, so it needs no signature."""

    version: Literal[1] = 1
    contract: str | None
    criterion: str | None
    fingerprint: str | None = Field(description="SHA-256 of the wording that stays.")
    file: str | None
    what: str = Field(description="What was rejected, in a few words.")
    request: Request | None = Field(description="The request, which cannot be filed again.")
    note: str = Field(min_length=1)
    author: str
    created_at: AwareDatetime
