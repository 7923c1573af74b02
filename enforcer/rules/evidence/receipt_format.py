"""The stored form of a receipt. Imported late, because pydantic is slow to load."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from enforcer.core.documents.stored import Stored


class Receipt(Stored):
    """What ran for one criterion, and what came of it."""

    version: Literal[1] = 1
    contract: str = Field(description="The contract's path, followed by @branchName for a Ralph list.")
    criterion: str = Field(description="The id, or #N when it was recorded.")
    fingerprint: str = Field(description="SHA-256 of the wording that was proven.")
    source: Literal["contract", "command", "project", "attached"] = Field(
        description="Where the check came from: the entry, `verify -- COMMAND`, `[verify] run`, or nowhere."
    )
    verification: dict[str, Any] | None = Field(
        None, description="What ran, in the form of a `verify` field."
    )
    result: Literal["pass", "fail"]
    detail: str = Field("", description="The outcome in a line, such as the exit code.")
    recorded_at: AwareDatetime
    seconds: float = 0
    commit: str | None = Field(None, description="HEAD at the time. For information: rebases change it.")
    artifacts: dict[str, str] = Field(default_factory=dict, description="Repository path to SHA-256.")
    locks: dict[str, str] = Field(default_factory=dict, description="Repository path to SHA-256.")
