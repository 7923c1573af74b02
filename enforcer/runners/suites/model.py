"""What a run of a test suite says of each test."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Only "passed" counts. An expected failure and a to-do are "skipped".
Status = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class ReportedTest:
    # From the repository's root; None where the report does not say.
    path: str | None
    # The groups around it, then its own name or title, with any parameters.
    name: tuple[str, ...]
    status: Status
    # It passed only on a retry.
    flaky: bool = False
    message: str = ""
    # Screenshots that the runner kept for it, by file name.
    files: Mapping[str, bytes] = field(default_factory=dict)
