"""Finds the tests in a file, each with what it uses from the rest of that file."""

import posixpath
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.assertions import is_fixed, read, weigh_input, without_rows
from enforcer.source.indents import before, indent_at
from enforcer.source.model import (
    FACT,
    IMPORT_TARGETS,
    SURROUNDINGS,
    Reading,
    SourceTest,
    criteria_in,
    fact,
    tag,
    tagged_mark,
)
from enforcer.source.outline import Declared, Definition, Import, Scope
from enforcer.source.rows import row_names
from enforcer.source.terms import NOTHING, Term, hashed, outside_functions
from enforcer.source.trees import SyntaxTree, parse

_SELVES = ("self", "cls", "this")
_FAKES = regex(r"(?i)(?:^|[/._:-])(?:fakes?|mocks?|stubs?)(?:$|[/._:-])")


class Need(NamedTuple):
    scope: Scope
    definition: Definition
    # The name by which the test itself comes to need it.
    through: str


def identity(definition: Definition) -> str:
    """Equal for two definitions that mean the same, wherever their files are."""
    if (imported := definition.imported) is None:
        return definition.statement.digest
    module = posixpath.basename(imported.module) if imported.module.startswith(".") else imported.module
    return hashed(definition.name, module, imported.member)


class Helpers:
    """The definitions of one file, each read once."""

    def __init__(self, tree: SyntaxTree, tests: Iterable[Declared]) -> None:
        self.path = tree.path
        self.grammar = tree.grammar
        self._readings: dict[tuple[Term, bool], Reading] = {}
        scopes = {scope for own in {test.scope for test in tests} for scope in own.chain()}
        self._setup = {scope: [*scope.setup, *_called_on_load(scope)] for scope in scopes}
        self.checkers = frozenset(
            name
            for scope in scopes
            for name, definitions in scope.definitions.items()
            for definition in definitions
            if not definition.imported and self._asserts(_function_of(definition.statement))
        )

    def _asserts(self, function: Term) -> bool:
        return any(
            self.grammar.effect(term) in ("asserts", "fails") for term in function.walk() if term.children
        )

    def _reading(self, definition: Definition) -> Reading:
        if definition.imported:
            return Reading()
        statement = definition.statement
        if (key := (statement, definition.harmless)) not in self._readings:
            function = _function_of(statement)
            reading = read([statement], function, self.grammar, self.checkers, is_test=False)
            if definition.harmless:
                reading = Reading(free=reading.free)
            elif function and not definition.extends:
                self._weigh_results(definition.name, function, reading)
            self._readings[key] = reading
        return self._readings[key]

    def _weigh_results(self, name: str, function: Term, reading: Reading) -> None:
        """A helper that returned what it computed must not return something fixed."""
        computed = fact("returns", name)
        for term in function["body"].walk(outside_functions):
            result = term.part(0) if term.role == "return" else NOTHING
            if result.role == "name" or not is_fixed(result, self.grammar):
                reading.marks.add(computed)
            elif result:
                reading.threaten(f"gets a fixed result from `{name}`", [computed], result.role)

    def needed_by(self, test: Declared, used: set[str]) -> tuple[list[Need], set[str]]:
        """All that the test reaches in its file, and the names that it looks up on the way."""
        chain = test.scope.chain()
        needs: list[Need] = []
        names: set[str] = set()

        def reach(pending: deque[tuple[str, str]]) -> None:
            while pending:
                name, through = pending.popleft()
                if name not in names:
                    names.add(name)
                    for scope, definition in _look_up(name, chain):
                        needs.append(Need(scope, definition, through))
                        pending += [(each, through) for each in sorted(self._reading(definition).free)]

        reach(deque((name, name) for name in sorted(used)))
        for scope in chain:
            for definition in self._setup[scope]:
                reading = self._reading(definition)
                gives = any(each.name in names and each.name not in reading.own for each in reading.bindings)
                through = definition.name if gives or definition.extends else SURROUNDINGS
                needs.append(Need(scope, definition, through))
                reach(deque((name, through) for name in sorted(reading.free)))
        return needs, names

    def take_in(self, reading: Reading, needs: list[Need]) -> None:
        """Adds the marks and threats of what a test needs, each mark tagged with the name that brings it."""
        helpers = [(need, self._reading(need.definition)) for need in needs]
        inputs = reading.inputs.union(*[helper.inputs for _, helper in helpers])
        tables = reading.tables.union(*[helper.tables for _, helper in helpers])
        tables.update(*[helper.free for need, helper in helpers if need.definition.name == "each"])
        for need, helper in helpers:
            more = Reading(set(helper.marks), list(helper.threats), tables=tables)
            for binding in helper.bindings:
                is_local = binding.name in helper.own and binding.name != need.definition.name
                if binding.name in inputs and not is_local and binding.value.role != "function":
                    weigh_input(binding, more, self.grammar)
            reading.marks |= {
                each if each[0] == FACT else tagged_mark(each, need.through) for each in more.marks
            }
            reading.threats += more.threats

    def weigh_names(self, reading: Reading, needs: list[Need], names: set[str], used: set[str]) -> set[str]:
        """What came from elsewhere must not be replaced by something of the test's own. Returns those names."""
        imports = {each.name: each.imported for _, each, _ in needs if each.imported}
        fakes = {name for name, imported in imports.items() if _is_fake(imported)}
        defined = {
            each for _, each, _ in needs if not each.imported and not each.extends and each.name in names
        }
        counts = Counter(definition.name for definition in defined)
        borrowed = names - counts.keys()
        for name in borrowed - fakes - {"self"}:
            if not name.startswith("self.") or name.startswith(("self.assert", "self.fail")):
                reading.marks.add(fact("borrows", name, name in used))
        # A variable of the test hides a name from the test alone, not from its helpers.
        for name in sorted(reading.own | counts.keys() | fakes):
            for directly in (True,) if name in reading.own else (True, False):
                reading.contradict(f"uses a `{name}` of its own", fact("borrows", name, directly))
        for name, count in sorted(counts.items()):
            for again in range(1, count):
                reading.threaten(f"uses `{name}`, which is defined again", None, again)
        for each in (reading, *(self._reading(need.definition) for need in needs)):
            for name, _, _ in each.bindings:
                if (
                    (root := name.partition(".")[0]) not in each.own
                    and root in borrowed
                    and root not in _SELVES
                ):
                    reading.threaten(f"replaces `{name}`", None if root in imports or root == name else ())
        folder = posixpath.dirname(self.path)
        relative = [each.module for each in imports.values() if each.module.startswith(".")]
        if targets := sorted({posixpath.normpath(posixpath.join(folder, module)) for module in relative}):
            reading.marks.add(IMPORT_TARGETS + hashed(*targets)[:8])
        return borrowed


def _called_on_load(scope: Scope) -> Iterator[Definition]:
    """The statements that call a function of the file itself. Nothing tells which tests that reaches."""
    for definitions in scope.definitions.values():
        if any(
            not each.imported and not each.extends and _function_of(each.statement) for each in definitions
        ):
            calls = (each for each in definitions if each.extends and each.statement.dotted == each.name)
            yield from (each._replace(harmless=True) for each in calls)


def _look_up(name: str, chain: list[Scope]) -> list[tuple[Scope, Definition]]:
    found = []
    for scope in chain:
        definitions = scope.definitions.get(name, [])
        found += [(scope, definition) for definition in definitions]
        if not all(definition.extends for definition in definitions):
            break
    return found


def _function_of(statement: Term) -> Term:
    """The function that a statement defines or registers, if any."""
    terms = statement.walk(lambda term: term.role not in ("function", "class", "list", "record"))
    return next((term for term in terms if term.role == "function"), NOTHING)


def _is_fake(imported: Import) -> bool:
    return imported.module not in ("mock", "unittest.mock") and bool(_FAKES.search(imported.module))


class Located(NamedTuple):
    test: SourceTest
    declared: Declared
    needs: list[Need]


def find_tests(path: str, content: bytes) -> list[SourceTest]:
    return [located.test for located in locate(path, content)]


def without_tests(path: str, content: bytes) -> str:
    """Equal for two versions of a file that differ only in comments, formatting and tests."""
    tree = parse(path, content)
    if tree is None:
        return ""
    tests = (
        {test.statement for test in tree.grammar.outline(tree.root, tree.source, path)}
        if b"test]" in content
        else set()
    )
    terms = tree.root.walk(lambda term: term not in tests)
    return hashed(*[term.digest for term in terms if not term.children]) if tests else tree.root.digest


@lru_cache(maxsize=8)
def locate(path: str, content: bytes) -> tuple[Located, ...]:
    if (tree := parse(path, content)) is None:
        return ()
    declared = tree.grammar.outline(tree.root, tree.source, path)
    helpers = Helpers(tree, declared)
    return tuple(
        _describe(test, tree, helpers) for test in sorted(declared, key=lambda test: test.statement.start)
    )


def _describe(test: Declared, tree: SyntaxTree, helpers: Helpers) -> Located:
    parts = [*test.extras, test.function["body"]]
    reading = read(parts, test.function, tree.grammar, helpers.checkers, is_test=True)
    used = reading.free.difference(test.given).union(test.fixtures)
    needs, names = helpers.needed_by(test, used)
    obstacles = test.all_obstacles()
    for obstacle in obstacles:
        reading.threaten(obstacle.reason, None, obstacle.detail)
    _weigh_cases(test, reading)
    borrowed = helpers.weigh_names(reading, needs, names, used)
    helpers.take_in(reading, needs)
    digest = hashed(
        *[part.digest for part in parts],
        test.function.has("async"),
        *sorted(test.fixtures),
        *sorted({identity(need.definition) for need in needs}),
        *sorted({hashed(obstacle.reason, obstacle.detail) for obstacle in obstacles}),
    )
    start, end = tree.span(test.statement)
    indent = before(tree.source, start)
    shown = {
        each.reason
        for each in reading.threats
        if each.excuse.startswith(FACT) and each.victims != frozenset()
    }
    found = SourceTest(
        path=tree.path,
        name=test.name,
        line=tree.line(start),
        end_line=tree.line(end),
        text=((b"" if indent.strip() else indent) + tree.source[start:end]).decode(errors="replace"),
        criteria=_criteria(tree, test),
        digest=digest,
        marks=frozenset(reading.marks),
        obstacles=tuple(sorted(shown)),
        support=_support(tree, needs),
        rows=row_names(test, tree.path, tree.source),
        threats=tuple(reading.threats),
        borrowed=frozenset(map(tag, borrowed)),
    )
    return Located(found, test, needs)


def _weigh_cases(test: Declared, reading: Reading) -> None:
    """A table must not be cut short, nor the values that it gives be overwritten."""
    reading.own.update(test.given)
    reading.marks |= {fact("given", name) for name in reading.inputs.intersection(test.given)}
    for name in sorted({binding.name for binding in reading.bindings} - reading.inputs):
        reading.contradict(f"overwrites `{name}`", fact("given", name))
    for count, table in enumerate(test.tables):
        reading.marks.add(fact("table", len(test.tables) - count))
        if table.role not in ("name", "list"):
            reading.threaten(
                "may run fewer of its cases", [fact("table", len(test.tables))], without_rows(table)
            )


def _support(tree: SyntaxTree, needs: list[Need]) -> str:
    texts = []
    for _, definition, _ in sorted(needs, key=lambda need: need.definition.statement.start):
        start, end = definition.statement.start, definition.statement.end
        text = indent_at(tree.source, start) + tree.source[start:end]
        texts.append(definition.imported.alone if definition.imported else text.decode(errors="replace"))
    return "\n".join(dict.fromkeys(texts))


def _criteria(tree: SyntaxTree, test: Declared) -> tuple[str, ...]:
    """From the comments on the test, and those above each group around it or on that group's first line."""
    spans, scope = [tree.span(test.statement)], test.scope
    while scope.parent:
        opening = (scope.statement["definition"] or scope.statement).start
        spans.append((tree.span(scope.statement)[0], max(opening, tree.source.find(b"\n", opening))))
        scope = scope.parent
    comments = tree.comments
    within = (
        comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))] for start, end in spans
    )
    text = b"\n".join(tree.source[start:end] for each in within for start, end in each)
    return criteria_in(text.decode(errors="replace"))
