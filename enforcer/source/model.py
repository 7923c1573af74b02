"""One test in the project's source, and what can become of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class SourceTest:
    path: str
    # The classes, `describe` titles or modules around it, then its own name or title.
    name: tuple[str, ...]
    # From 1, with its decorators and the comments above it.
    line: int
    end_line: int
    text: str
    # The ids in its `criterion: ID` comments.
    criteria: tuple[str, ...]
    # Equal for two tests that do the same, whatever their names, places, formatting and comments.
    digest: str
    # A short hash for each assertion and each literal. An edit that loses none keeps these as a subset.
    marks: frozenset[str]
    # Whatever may keep its assertions from running or failing, such as "is skipped".
    obstacles: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """As criteria and receipts name it: `tests/test_shop.py::TestCart::test_coupon`."""
        return "::".join((self.path, *self.name))


class ChangeToTest(NamedTuple):
    # "edited": every assertion and literal is kept, and nothing new can keep them from running.
    kind: Literal["same", "edited", "weakened"]
    reason: str = ""  # completes "The test ..."
