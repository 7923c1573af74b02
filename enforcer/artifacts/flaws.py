"""How a reader says what is wrong. Each message completes "ARTIFACT ..."."""

from typing import NamedTuple

from enforcer.core.text import counted


class Flaw(Exception):
    """The artifact is broken, or speaks against the claim."""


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
