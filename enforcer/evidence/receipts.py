"""The receipt that `enforcer verify` and `enforcer attach` write, and where it lives."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from enforcer.contracts.identity import contract_folder, criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.stored import Stored, Time, about
from enforcer.core.paths import RECEIPT_NAME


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

    version: Literal[1, 2, 3] = 1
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
    # From version 2.
    tests: tuple[RecordedTest, ...] = field(default=(), metadata=about("The tests that it locks."))
    suite: tuple[str, ...] = field(
        default=(), metadata=about("The commands of `[verify] suite`, where they ran.")
    )
    logs: dict[str, str] = field(
        default_factory=dict,
        metadata=about("What the suite said of its tests, which is not judged. Path to SHA-256."),
    )
    flaky: bool = field(default=False, metadata=about("A test passed only on a retry."))
    never_passed: bool = field(
        default=False, metadata=about("This check has no committed pass, so it is not locked.")
    )
    # From version 3.
    attached: tuple[str, ...] = field(
        default=(), metadata=about("The names of the files in its folder that `attach` put there.")
    )

    @classmethod
    def load(cls, content: bytes) -> Self:
        receipt = super().load(content)
        if receipt.version >= 3:
            return receipt
        # These versions do not say which files were attached, so any that a run may not have made is.
        names = (path.rpartition("/")[2] for path in receipt.artifacts)
        made = () if receipt.source == "attached" else ("output.txt", "console.txt", "end.png", "trace.zip")
        return replace(receipt, attached=tuple(name for name in names if name not in made))


def criterion_folder(contract: Contract, criterion: Criterion) -> str:
    """Holds the receipt and the artifacts that it lists. Ends in a slash."""
    return f"{contract_folder(contract.key)}{criterion_name(contract, criterion)}/"


def shared_log_folder(key: str) -> str:
    """Where version 2 receipts have the log of a run that served many criteria."""
    return f"{contract_folder(key)}.runs/"


def receipt_path(contract: Contract, criterion: Criterion) -> str:
    return criterion_folder(contract, criterion) + RECEIPT_NAME
