"""What a run of tests says of each test and in total, and how a reader says what is wrong with an artifact."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from enforcer.core.text import counted

# Only "passed" counts. An expected failure and a to-do are "skipped".
Status = Literal["passed", "failed", "skipped"]
EXPECTED_TO_FAIL = "is expected to fail"


class Flaw(Exception):
    """The artifact is broken, or speaks against the claim. The message completes "ARTIFACT ..."."""


class NotEvidence(Flaw):
    """The file is some other thing, which only has an artifact's name."""


class Tally(NamedTuple):
    """The tests of a run. Skipped ones count for nothing."""

    passed: int = 0
    failed: int = 0

    def require_success(self) -> None:
        if self.failed > 0:
            raise Flaw(f"reports {counted(self.failed, 'failure')}")
        if self.passed <= 0:
            raise Flaw("shows that no test ran")


@dataclass(frozen=True)
class ReportedTest:
    # From the repository's root, once a runner has placed it; None where the report does not say.
    path: str | None
    # The groups around it, then its own name or title, with any parameters.
    # Empty for a file or a folder that did not load, or was skipped whole.
    name: tuple[str, ...]
    status: Status
    # It passed only on a retry.
    flaky: bool = False
    message: str = ""
    # Screenshots that the runner kept for it, by file name.
    files: Mapping[str, bytes] = field(default_factory=dict)
    # Where it is written, if the report says.
    line: int | None = None
    # For an inherited or imported test, the path and the name under which it is written.
    origin: tuple[str, ...] = ()
    # Without a path: the folder of the package whose report it is in, if that is known. Ends in a slash.
    package: str = ""

    @property
    def id(self) -> str:
        """`tests/test_shop.py::TestCart::test_coupon[10]`."""
        return "::".join((self.path, *self.name) if self.path else self.name)


def tally_of(tests: Iterable[ReportedTest]) -> Tally:
    statuses = [test.status for test in tests]
    return Tally(statuses.count("passed"), statuses.count("failed"))


def merged(reports: Iterable[Sequence[ReportedTest]]) -> list[ReportedTest]:
    """The results of several reports. A shard may list the other shards' tests as skipped, which is no skip."""
    tests: list[ReportedTest] = []
    listed: Counter[tuple[str, str]] = Counter()
    for report in reports:
        tests += report
        # One name may stand for several cases, such as one for each browser.
        listed |= Counter((test.package, test.id) for test in report)
    ran = Counter((test.package, test.id) for test in tests if test.status != "skipped")
    return [
        test
        for test in tests
        if test.status != "skipped"
        or test.message == EXPECTED_TO_FAIL
        or ran[test.package, test.id] < listed[test.package, test.id]
    ]
