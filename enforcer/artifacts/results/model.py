"""What a run of a test suite says of each test."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from enforcer.artifacts.flaws import Tally

# Only "passed" counts. An expected failure and a to-do are "skipped".
Status = Literal["passed", "failed", "skipped"]
EXPECTED_TO_FAIL = "is expected to fail"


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

    @property
    def id(self) -> str:
        """`tests/test_shop.py::TestCart::test_coupon[10]`."""
        return "::".join((self.path, *self.name) if self.path else self.name)


def tally_of(tests: Iterable[ReportedTest]) -> Tally:
    statuses = [test.status for test in tests]
    return Tally(statuses.count("passed"), statuses.count("failed"))
