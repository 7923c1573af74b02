"""The receipt that `verify` and `attach` write: its format, its place, and the tests that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from enforcer.contracts.folders import criterion_folders
from enforcer.contracts.identity import contract_folder
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.stored import Stored, Time, about
from enforcer.core.git.repository import content_hash
from enforcer.core.paths import RECEIPT_NAME
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.selection import Selection
from enforcer.source.model import SourceTest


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
            "Where the check came from: the entry, `verify -- COMMAND` or `verify --test`, the tests that "
            "name the criterion, `[verify] run`, or nowhere."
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
    return criterion_folders(contract, criterion)[0]


def shared_log_folder(key: str) -> str:
    """Where version 2 receipts have the log of a run that served many criteria."""
    return f"{contract_folder(key)}.runs/"


def receipt_path(contract: Contract, criterion: Criterion) -> str:
    return criterion_folder(contract, criterion) + RECEIPT_NAME


class Drift(NamedTuple):
    path: str
    problem: str  # completes "PATH ..."


def as_record(test: SourceTest, index: Inventory) -> RecordedTest:
    marks, file = " ".join(sorted(test.marks)), index.hash(test.path) or ""
    return RecordedTest(id=test.id, file=file, digest=test.digest, marks=marks, obstacles=test.obstacles)


def as_test(record: RecordedTest) -> SourceTest:
    """Without its text, which a receipt does not keep."""
    path, _, name = record.id.partition("::")
    marks = frozenset(record.marks.split())
    return SourceTest(path, tuple(name.split("::")), 1, 1, "", (), record.digest, marks, record.obstacles)


def _selection_of_version_1(receipt: Receipt) -> Selection:
    """Version 1 lists no tests, so its command has to say which they were."""
    spec = receipt.verification or {}
    run = spec.get("run") if receipt.version == 1 and "locks" not in spec else None
    command = run.get("command") if isinstance(run, dict) else run
    return Selection(command if isinstance(command, str) else None)


def tests_in_locked_file(receipt: Receipt, path: str, index: Inventory) -> list[SourceTest]:
    """For a file that a version 1 receipt locked whole: the check's tests in it, if it can still be read."""
    selection = _selection_of_version_1(receipt)
    if path not in dict(selection.files):
        return []
    if index.hash(path) == receipt.locks[path]:
        return selection.tests(index, [path])
    for blob, content in index.earlier(path):
        if content_hash(content) == receipt.locks[path]:
            return list(filter(selection.selects, index.tests_in(path, blob).values()))
    return []


def recorded_tests(receipt: Receipt, index: Inventory) -> list[SourceTest]:
    """As they were when they ran."""
    older = (test for path in receipt.locks for test in tests_in_locked_file(receipt, path, index))
    return [*map(as_test, receipt.tests), *older]


def current_tests(receipt: Receipt, index: Inventory) -> list[SourceTest]:
    """As they are now, less those that are gone."""
    return list(dict.fromkeys(filter(None, map(index.locate, recorded_tests(receipt, index)))))


def drifts(receipt: Receipt, index: Inventory, may_parse: bool = True) -> Iterator[Drift]:
    """How its files and tests differ from those that ran, beyond what a lock allows."""
    tests = [as_test(record) for record in receipt.tests if index.hash(record.path) != record.file]
    for path in (path for path, recorded in receipt.locks.items() if index.hash(path) != recorded):
        if not may_parse and path in dict(_selection_of_version_1(receipt).files):
            continue
        if not (older := tests_in_locked_file(receipt, path, index)):
            yield Drift(path, "is not the version that the recorded check ran with")
        tests += older
    for old in tests if may_parse else ():
        from enforcer.source.changes import compare_test

        if (new := index.locate(old)) is None:
            yield Drift(old.path, f"no longer has {old.name[-1]}, which the recorded check ran")
        elif compare_test(old, new).kind == "weakened":
            yield Drift(new.path, f"has another {new.name[-1]} than the one that the recorded check ran")
