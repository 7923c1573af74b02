"""The stored form of a receipt."""

from dataclasses import dataclass, field
from typing import Any, Literal

from enforcer.core.documents.shapes import Time
from enforcer.core.documents.stored import Stored, about


@dataclass(frozen=True, kw_only=True)
class RecordedTest(Stored):
    """A test as it was when it ran."""

    id: str = field(metadata=about("PATH::NAME, with any classes or groups between."))
    file: str = field(metadata=about("SHA-256 of its file. While that matches, nothing needs to be parsed."))
    digest: str = field(metadata=about("A hash of its syntax tree, whatever its name, place and formatting."))
    marks: str = field(metadata=about("A short hash for each assertion and literal, with spaces between."))
    obstacles: tuple[str, ...] = field(
        default=(), metadata=about("What in it could keep its assertions from running.")
    )

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]


@dataclass(frozen=True, kw_only=True)
class Receipt(Stored):
    """What ran for one criterion, and what came of it."""

    version: Literal[1, 2] = field(
        default=1, metadata=about("2 only where it has a field that version 1 lacks.")
    )
    contract: str = field(metadata=about("The contract's path, followed by @branchName for a Ralph list."))
    criterion: str = field(metadata=about("The id, or #N when it was recorded."))
    fingerprint: str = field(metadata=about("SHA-256 of the wording that was proven."))
    source: Literal["contract", "command", "suite", "project", "attached"] = field(
        metadata=about(
            "Where the check came from: the entry, `verify -- COMMAND`, the tests that name the "
            "criterion, `[verify] run`, or nowhere."
        )
    )
    verification: dict[str, Any] | None = field(
        default=None, metadata=about('What ran, in the form of a `verify` field, or {"suite": true}.')
    )
    result: Literal["pass", "fail"]
    detail: str = field(default="", metadata=about("The outcome in a line, such as the exit code."))
    recorded_at: Time
    seconds: float = 0
    commit: str | None = field(
        default=None, metadata=about("HEAD at the time. For information: rebases change it.")
    )
    artifacts: dict[str, str] = field(default_factory=dict, metadata=about("Repository path to SHA-256."))
    locks: dict[str, str] = field(default_factory=dict, metadata=about("Repository path to SHA-256."))
    # Version 2.
    tests: tuple[RecordedTest, ...] = field(default=(), metadata=about("The tests that it locks."))
    suite: tuple[str, ...] = field(
        default=(), metadata=about("The commands of `[verify] suite`, where they ran.")
    )
    logs: dict[str, str] = field(
        default_factory=dict,
        metadata=about("The suite's output, which other tests are in too. Path to SHA-256."),
    )
    flaky: bool = field(default=False, metadata=about("A test passed only on a retry."))
    never_passed: bool = field(
        default=False, metadata=about("This check has no committed pass, so it is not locked.")
    )

    @classmethod
    def create(cls, **fields: Any) -> "Receipt":
        """In the lowest version that can hold it, which an older Enforcer in CI can still read."""
        return cls(version=2 if any(map(fields.get, _SINCE_2)) else 1, **fields)

    def dump(self, without: frozenset[str] = frozenset()) -> bytes:
        return super().dump(without.union(name for name in _SINCE_2 if not getattr(self, name)))


_SINCE_2 = ("tests", "suite", "logs", "flaky", "never_passed")
