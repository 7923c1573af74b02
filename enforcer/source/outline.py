"""What each language tells about a file: its tests, the scopes around them, and what those define."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from enforcer.core.text import Splice
from enforcer.source.terms import NOTHING, Term

# What a stub does. "denial" is the dummy, but false from a function that plainly returns booleans.
Way = Literal["nothing", "dummy", "denial", "throw"]
# What a term does to a test. "fails" ends it whenever it is reached, as `t.Fatal()` does.
Effect = Literal["asserts", "fails", "skips", "mocks", ""]

SKIPPED = "is skipped"
EXPECTED_TO_FAIL = "is expected to fail"
SHADOWED = "is shadowed by a later definition of its name"
GENERATOR = "is a generator, so its body does not run"
CONDITIONAL = "is defined under a condition"


class Obstacle(NamedTuple):
    reason: str
    detail: str = ""  # such as the digest of its condition
    term: Term = NOTHING  # what to delete to be rid of it


class Import(NamedTuple):
    module: str  # a relative one starts with "./" or "../"
    member: str
    alone: str  # a statement that imports only this
    term: Term  # this name's part of the statement


class Definition(NamedTuple):
    name: str
    statement: Term
    imported: Import | None = None
    extends: bool = False  # it adds to what the name means, as a method or an assignment to a member does
    harmless: bool = False  # a change to it is an edit, whatever it does


@dataclass(eq=False)
class Scope:
    """A file, class, `describe` or module."""

    name: tuple[str, ...]
    statement: Term
    body: Term
    parent: "Scope | None" = None
    bases: list["Scope"] = field(default_factory=list)
    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    # What runs for each of its tests, though none names it.
    setup: list[Definition] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)

    def define(self, definition: Definition) -> None:
        self.definitions.setdefault(definition.name, []).append(definition)

    def bring_in(self, definition: Definition) -> None:
        """An import of "*" could stand behind any name, so every test needs it."""
        if definition.name == "*":
            self.setup.append(definition)
        else:
            self.define(definition)

    def may_change(self, statement: Term) -> None:
        """Ties a statement that defines nothing to the names that it calls on, hands over or assigns to."""
        terms = list(statement.walk(lambda term: term.role != "function" or term.field == "function"))
        targets = [term["left"] for term in terms if term.role == "assign"]
        targets += [each for term in terms if term.role == "call" for each in (term, *term.arguments)]
        for name in sorted({target.root for target in targets} - {""}):
            self.define(Definition(name, statement, extends=True))

    def child(self, name: str, statement: Term, body: Term) -> "Scope":
        return Scope((*self.name, name), statement, body, self)

    def chain(self) -> list["Scope"]:
        """Where names are looked up, nearest first."""
        found: dict[Scope, None] = {}
        stack = [self]
        while stack:
            if (scope := stack.pop()) not in found:
                found[scope] = None
                if scope.parent and scope.parent not in stack:
                    stack.append(scope.parent)
                stack.extend(reversed(scope.bases))
        return list(found)


@dataclass(eq=False)
class Declared:
    """A test as it stands in its file."""

    title: str
    statement: Term
    scope: Scope
    function: Term
    # What it is made of besides its body, such as decorators or a table of cases. Never its name.
    extras: list[Term] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    # The names that it asks its runner for.
    fixtures: list[str] = field(default_factory=list)
    # The parameters that it fills itself, as from a table of cases.
    given: list[str] = field(default_factory=list)
    tables: list[Term] = field(default_factory=list)

    @property
    def name(self) -> tuple[str, ...]:
        return (*self.scope.name, self.title)

    def all_obstacles(self) -> list[Obstacle]:
        return [*self.obstacles, *(obstacle for scope in self.scope.chain() for obstacle in scope.obstacles)]


class Function(NamedTuple):
    name: tuple[str, ...]
    term: Term


class Emptier(NamedTuple):
    functions: Callable[[Term], Iterator[Function]]
    # The edits that make a function return at once: always, or if so asked only while a test's body runs.
    stub: Callable[[Term, bytes, Way, bool], list[Splice[bytes]]]
    # The edits that make a function do what its older version, in the older file, did.
    revert: Callable[[Term, bytes, Term, bytes], list[Splice[bytes]]]
    # The edits that bring a removed function of the older file back into the file with this root.
    revive: Callable[[Term, bytes, Term, bytes], list[Splice[bytes]]] = lambda *_: []
    # How a line's comment starts, and a statement that does nothing. None: only its functions can be emptied.
    filler: tuple[bytes, bytes] | None = None
    # What stands in for a value that a call makes as the module loads, such as a schema, if a module survives that.
    dummy: bytes | None = None


class Grammar(NamedTuple):
    load: Callable[[], object]
    # The kinds of node that are read as text.
    atoms: frozenset[str]
    roles: Mapping[str, str]
    # Gives a node its one spelling, once its children have theirs. None drops it.
    tidy: Callable[[Term, bytes], Term | None]
    outline: Callable[[Term, bytes, str], list[Declared]]
    effect: Callable[[Term], Effect]
    # The patterns whose names a term declares.
    declares: Callable[[Term], list[Term]]
    # Functions that compute nothing of the project's.
    builtins: frozenset[str]
    emptier: Emptier
    # The terms of an assertion that decide it, without its message.
    essence: Callable[[Term], list[Term]] = lambda term: [term]
    # The kinds of node whose brackets and commas are all the structure they have.
    punctuated: frozenset[str] = frozenset()
    # Whether a carriage return alone ends a line, and so a comment, though tree-sitter reads on.
    ends_lines_at_cr: bool = False
