"""The tests that a receipt rests on, and what has become of them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from enforcer.core.git.repository import content_hash
from enforcer.evidence.checks import Verification
from enforcer.evidence.inventory import SourceIndex
from enforcer.evidence.selection import Selection
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.evidence.receipts import Receipt, RecordedTest


class Drift(NamedTuple):
    path: str
    problem: str  # completes "PATH ..."


def as_record(test: SourceTest, index: SourceIndex) -> "RecordedTest":
    from enforcer.evidence.receipts import RecordedTest

    marks, file = " ".join(sorted(test.marks)), index.hash(test.path) or ""
    return RecordedTest(id=test.id, file=file, digest=test.digest, marks=marks, obstacles=test.obstacles)


def as_test(record: "RecordedTest") -> SourceTest:
    """Without its text, which a receipt does not keep."""
    path, _, name = record.id.partition("::")
    marks = frozenset(record.marks.split())
    return SourceTest(path, tuple(name.split("::")), 1, 1, "", (), record.digest, marks, record.obstacles)


def tests_in_locked_file(receipt: "Receipt", path: str, index: SourceIndex) -> list[SourceTest]:
    """For a file that a version 1 receipt locked whole: the check's tests in it, if it can still be read."""
    selection = Selection(Verification(receipt.verification or {}, "command"))
    if receipt.version != 1 or path not in dict(selection.files):
        return []
    if index.hash(path) == receipt.locks[path]:
        return selection.tests(index, [path])
    for blob, content in index.earlier(path):
        if content_hash(content) == receipt.locks[path]:
            return list(filter(selection.selects, index.tests_of(path, blob, content).values()))
    return []


def recorded_tests(receipt: "Receipt", index: SourceIndex) -> list[SourceTest]:
    """As they were when they ran."""
    older = (test for path in receipt.locks for test in tests_in_locked_file(receipt, path, index))
    return [*map(as_test, receipt.tests), *older]


def current_tests(receipt: "Receipt", index: SourceIndex) -> list[SourceTest]:
    """As they are now, less those that are gone."""
    return list(dict.fromkeys(filter(None, map(index.locate, recorded_tests(receipt, index)))))


def drifts(receipt: "Receipt", index: SourceIndex, may_parse: bool = True) -> Iterator[Drift]:
    """How its files and tests differ from those that ran, beyond what a lock allows."""
    tests = [as_test(record) for record in receipt.tests if index.hash(record.path) != record.file]
    for path in (path for path, recorded in receipt.locks.items() if index.hash(path) != recorded):
        selection = Selection(Verification(receipt.verification or {}, "command"))
        if not may_parse and receipt.version == 1 and path in dict(selection.files):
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
