"""The short hashes by which a stored test is compared with a later one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from enforcer.source.model import FACT, Threat
from enforcer.source.terms import Term, hashed

# Stands for the helper in the marks of set-up that gives a test nothing that it names.
SURROUNDINGS = ""
# The start of the fact that tells where a test's relative imports lead.
IMPORT_TARGETS = FACT + "/"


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
