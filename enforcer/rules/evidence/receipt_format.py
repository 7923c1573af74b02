"""The stored form of a receipt. Imported late, because pydantic is slow to load."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from enforcer.core.documents.stored import Stored


class RecordedTest(Stored):
    """A test as it was when it ran."""

    id: str = Field(description="PATH::NAME, with any classes or groups between.")
    file: str = Field(description="SHA-256 of its file. While that matches, nothing needs to be parsed.")
    digest: str = Field(description="A hash of its syntax tree, whatever its name, place and formatting.")
    marks: str = Field(description="A short hash for each assertion and literal, with spaces between.")
    obstacles: tuple[str, ...] = Field((), description="What in it could keep its assertions from running.")

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]


class Receipt(Stored):
    """What ran for one criterion, and what came of it."""

    version: Literal[1, 2] = Field(1, description="2 only where it has a field that version 1 lacks.")
    contract: str = Field(description="The contract's path, followed by @branchName for a Ralph list.")
    criterion: str = Field(description="The id, or #N when it was recorded.")
    fingerprint: str = Field(description="SHA-256 of the wording that was proven.")
    source: Literal["contract", "command", "suite", "project", "attached"] = Field(
        description="Where the check came from: the entry, `verify -- COMMAND`, the tests that name the "
        "criterion, `[verify] run`, or nowhere."
    )
    verification: dict[str, Any] | None = Field(
        None, description='What ran, in the form of a `verify` field, or {"suite": true}.'
    )
    result: Literal["pass", "fail"]
    detail: str = Field("", description="The outcome in a line, such as the exit code.")
    recorded_at: AwareDatetime
    seconds: float = 0
    commit: str | None = Field(None, description="HEAD at the time. For information: rebases change it.")
    artifacts: dict[str, str] = Field(default_factory=dict, description="Repository path to SHA-256.")
    locks: dict[str, str] = Field(default_factory=dict, description="Repository path to SHA-256.")
    # Version 2.
    tests: tuple[RecordedTest, ...] = Field((), description="The tests that it locks.")
    suite: tuple[str, ...] = Field((), description="The commands of `[verify] suite`, where they ran.")
    logs: dict[str, str] = Field(
        default_factory=dict, description="The suite's output, which other tests are in too. Path to SHA-256."
    )
    flaky: bool = Field(False, description="A test passed only on a retry.")
    never_passed: bool = Field(False, description="This check has no committed pass, so it is not locked.")

    @classmethod
    def create(cls, **fields: Any) -> "Receipt":
        """In the lowest version that can hold it, which an older Enforcer in CI can still read."""
        return cls(version=2 if any(map(fields.get, _SINCE_2)) else 1, **fields)

    def dump(self) -> bytes:
        unused = {name for name in _SINCE_2 if not getattr(self, name)}
        return self.model_dump_json(indent=2, exclude=unused).encode() + b"\n"


_SINCE_2 = ("tests", "suite", "logs", "flaky", "never_passed")
