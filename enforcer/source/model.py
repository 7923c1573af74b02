"""One test in the project's source, and what can become of it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# The first character of a mark. A fact may be lost freely: it only tells which threats are new.
ASSERTION, LITERAL, FACT = "a", "l", "~"


class Threat(NamedTuple):
    """Something in a test that weakens it, if an earlier version had one of `victims` and lacked `excuse`."""

    reason: str
    victims: frozenset[str] | None = None  # None: whatever the earlier version had
    excuse: str = ""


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
    # A short hash for each assertion, each literal, and each fact that `compare_test` needs.
    marks: frozenset[str]
    # Whatever may keep its assertions from running or failing, such as "is skipped".
    obstacles: tuple[str, ...] = ()
    # The source of the imports, helpers, fixtures and constants of its file that it uses.
    support: str = ""
    # The rest is read only from a test fresh from `find_tests`, so it need not be stored.
    threats: tuple[Threat, ...] = field(default=(), compare=False, repr=False)
    # A tag for each name that it uses and that another file defines.
    borrowed: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    @property
    def id(self) -> str:
        """As criteria and receipts name it: `tests/test_shop.py::TestCart::test_coupon`."""
        return "::".join((self.path, *self.name))

    @property
    def asserts(self) -> bool:
        """Whether it, or a helper in its file, has anything that reads as an assertion."""
        return any(mark.startswith(ASSERTION) for mark in self.marks)


class ChangeToTest(NamedTuple):
    # "edited": every assertion and literal is kept, and nothing new can keep them from running.
    kind: Literal["same", "edited", "weakened"]
    reason: str = ""  # completes "The test ..."
