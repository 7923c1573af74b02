"""One test in the project's source, the short hashes by which it is compared, and what can become of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.terms import Term, hashed

# The first character of a mark. A fact may be lost freely: it only tells which threats are new.
ASSERTION, LITERAL, FACT = "a", "l", "~"

# Stands for the helper in the marks of set-up that gives a test nothing that it names.
SURROUNDINGS = ""
# The start of the fact that tells where a test's relative imports lead.
IMPORT_TARGETS = FACT + "/"

# What `.each`, a template literal or a format string fills into a title.
BLANK = regex(r"%[psdifjoOvq#$]|\$\{[^{}]*\}|\$[\w#]+(?:\.\w+)*")
_ID = r"[\w.#/\\:@-]++(?: \w[\w-]*+){0,12}"
_CRITERION = regex(rf"\bcriteri(?:on|a):[^\S\n]*({_ID}(?:[^\S\n]*,[^\S\n]*{_ID})*)", re.IGNORECASE)


def criteria_in(comments: str) -> tuple[str, ...]:
    """What their `criterion:` comments name. An id may have spaces, so each comes with the words after it."""
    ids = [each.strip().rstrip("./:") for found in _CRITERION.findall(comments) for each in found.split(",")]
    return tuple(dict.fromkeys(filter(None, ids)))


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
    # The ids in its `criterion: ID` comments, and in those of the groups around it.
    criteria: tuple[str, ...]
    # Equal for two tests that do the same, whatever their names, places, formatting and comments.
    digest: str
    # A short hash for each assertion, each literal, and each fact that `compare_test` needs.
    marks: frozenset[str]
    # Whatever may keep its assertions from running or failing, such as "is skipped".
    obstacles: tuple[str, ...] = ()
    # The source of the imports, helpers, fixtures and constants of its file that it uses.
    support: str = ""
    # The names that the rows of its table give it.
    rows: tuple[str, ...] = ()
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


def mark(kind: str, *parts: object) -> str:
    return kind + hashed(*parts)[:10]


def fact(*parts: object) -> str:
    return mark(FACT, *parts)


def tag(name: str) -> str:
    return hashed(name)[:4]


def tagged_mark(made: str, helper: str) -> str:
    """A mark that a test has by way of a helper. It is not missed once that helper lives in another file."""
    return f"{made}.{tag(helper)}"


class Binding(NamedTuple):
    name: str  # a variable, or a member such as `self.cart`
    term: Term
    value: Term


@dataclass
class Reading:
    """What was found in one test, helper or constant."""

    marks: set[str] = field(default_factory=set)
    threats: list[Threat] = field(default_factory=list)
    # The names that it takes from outside, and those that it declares.
    free: set[str] = field(default_factory=set)
    own: set[str] = field(default_factory=set)
    bindings: list[Binding] = field(default_factory=list)
    # The names whose values reach its assertions, and that it does not set.
    inputs: set[str] = field(default_factory=set)
    # The names that it loops over. They may gain cases.
    tables: set[str] = field(default_factory=set)

    def threaten(self, reason: str, victims: Iterable[str] | None, *detail: object) -> None:
        """Records a threat that is excused in any later version, for as long as `detail` stays the same."""
        excuse = fact(reason, *detail)
        self.marks.add(excuse)
        self.threats.append(Threat(reason, None if victims is None else frozenset(victims), excuse))

    def contradict(self, reason: str, earlier_fact: str) -> None:
        """Records a threat to any version of which `earlier_fact` was true."""
        self.threats.append(Threat(reason, frozenset([earlier_fact])))
