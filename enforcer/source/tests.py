"""Finds the tests in a file, each with what it uses from the rest of that file."""

import posixpath
import re
from bisect import bisect_left
from collections import deque
from functools import lru_cache
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.marks import Reading, fact, is_fixed, read, tag, tagged_mark, weigh_input, without_rows
from enforcer.source.model import FACT, SourceTest, Threat
from enforcer.source.outline import Declared, Definition, Import, Obstacle, Scope
from enforcer.source.parsing import Tree, parse
from enforcer.source.splices import before, indent_at
from enforcer.source.terms import NOTHING, Term, hashed, outside_functions

_CRITERION = regex(r"\bcriteri(?:on|a):[ \t]*([\w.#/-]+(?:[ \t]*,[ \t]*[\w.#/-]+)*)", re.IGNORECASE)
_FAKES = regex(r"(?i)(?:^|[/._-])(?:fakes?|mocks?|stubs?)(?:$|[/._-])")
# The start of the fact that tells where a test's relative imports lead.
IMPORT_TARGETS = FACT + "/"


class Need(NamedTuple):
    scope: Scope
    definition: Definition
    # The name by which the test itself comes to need it.
    through: str


class Located(NamedTuple):
    test: SourceTest
    declared: Declared
    needs: list[Need]


def find_tests(path: str, content: bytes) -> list[SourceTest]:
    return [located.test for located in locate(path, content)]


@lru_cache(maxsize=8)
def locate(path: str, content: bytes) -> tuple[Located, ...]:
    if (tree := parse(path, content)) is None:
        return ()
    declared = tree.grammar.outline(tree.root, tree.source, path)
    file = _File(tree, declared)
    return tuple(file.describe(test) for test in sorted(declared, key=lambda test: test.statement.start))


def identity(definition: Definition) -> str:
    """Equal for two definitions that mean the same, wherever their files are."""
    if (imported := definition.imported) is None:
        return definition.statement.digest
    module = posixpath.basename(imported.module) if imported.module.startswith(".") else imported.module
    return hashed(definition.name, module, imported.member)


def obstacles_of(test: Declared) -> list[Obstacle]:
    return [*test.obstacles, *(obstacle for scope in test.scope.chain() for obstacle in scope.obstacles)]


def _function_of(statement: Term) -> Term:
    """The function that a statement defines or registers, if any."""
    terms = statement.walk(lambda term: term.role not in ("function", "class", "list", "record"))
    return next((term for term in terms if term.role == "function"), NOTHING)


class _File:
    def __init__(self, tree: Tree, tests: list[Declared]) -> None:
        self.tree = tree
        self.grammar = tree.grammar
        self.readings: dict[tuple[Term, bool], Reading] = {}
        scopes = {scope for own in {test.scope for test in tests} for scope in own.chain()}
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
        statement = definition.statement
        if (key := (statement, definition.harmless)) not in self.readings:
            function = _function_of(statement)
            reading = read([statement], function, self.grammar, self.checkers, is_test=False)
            if definition.harmless:
                reading = Reading(free=reading.free)
            elif function and not definition.extends:
                self._weigh_results(definition.name, function, reading)
            self.readings[key] = reading
        return self.readings[key]

    def _weigh_results(self, name: str, function: Term, reading: Reading) -> None:
        """A helper that returned what it computed must not return something fixed."""
        body = function["body"]
        results = [term.part(0) for term in body.walk(outside_functions) if term.role == "return"]
        computed = fact("returns", name)
        for result in results if body.role == "block" else [body]:
            if result.role == "name" or not is_fixed(result, self.grammar):
                reading.marks.add(computed)
            elif result:
                reading.threaten(f"gets a fixed result from `{name}`", [computed], result.role)

    def _needs(self, test: Declared, used: set[str]) -> tuple[list[Need], set[str]]:
        """All that the test reaches in its file, and the names that it looks up on the way."""
        chain = test.scope.chain()
        needs = [Need(scope, definition, definition.name) for scope in chain for definition in scope.setup]
        pending = deque((name, name) for name in sorted(used))
        for need in needs:
            pending += [(name, need.through) for name in sorted(self._reading(need.definition).free)]
        names: set[str] = set()
        while pending:
            name, through = pending.popleft()
            if name in names:
                continue
            names.add(name)
            for scope in chain:
                definitions = scope.definitions.get(name, [])
                for definition in definitions:
                    needs.append(Need(scope, definition, through))
                    if not definition.imported:
                        pending += [(each, through) for each in sorted(self._reading(definition).free)]
                if not all(definition.extends for definition in definitions):
                    break
        return needs, names

    def describe(self, test: Declared) -> Located:
        parts = [*test.extras, test.function["body"]]
        reading = read(parts, test.function, self.grammar, self.checkers, is_test=True)
        reading.own.update(test.given)
        for name in reading.inputs.intersection(test.given):
            reading.marks.add(fact("given", name))
        for name in {binding.name for binding in reading.bindings} - reading.inputs:
            reading.threats.append(Threat(f"overwrites `{name}`", frozenset([fact("given", name)])))
        needs, names = self._needs(test, reading.free.difference(test.given).union(test.fixtures))
        obstacles = obstacles_of(test)
        for obstacle in obstacles:
            reading.threaten(obstacle.reason, None, obstacle.detail)
        for table in test.tables:
            if table.role not in ("name", "list"):
                reading.threaten("may run fewer of its cases", None, without_rows(table))
        borrowed = self._weigh_names(reading, needs, names)
        self._take_in(reading, needs)
        digest = hashed(
            *[part.digest for part in parts],
            test.function.has("async"),
            *sorted(test.fixtures),
            *sorted({identity(need.definition) for need in needs}),
            *sorted({hashed(obstacle.reason, obstacle.detail) for obstacle in obstacles}),
        )
        start, end = self.tree.span(test.statement)
        indent = before(self.tree.source, start)
        found = SourceTest(
            path=self.tree.path,
            name=test.name,
            line=self.tree.line(start),
            end_line=self.tree.line(end),
            text=((b"" if indent.strip() else indent) + self.tree.source[start:end]).decode(errors="replace"),
            criteria=self._criteria(start, end),
            digest=digest,
            marks=frozenset(reading.marks),
            obstacles=tuple(
                sorted({each.reason for each in reading.threats if each.excuse.startswith(FACT)})
            ),
            threats=tuple(reading.threats),
            borrowed=frozenset(map(tag, borrowed)),
            support=self._support(needs),
        )
        return Located(found, test, needs)

    def _support(self, needs: list[Need]) -> str:
        texts = []
        for _, definition, _ in sorted(needs, key=lambda need: need.definition.statement.start):
            start, end = definition.statement.start, definition.statement.end
            text = indent_at(self.tree.source, start) + self.tree.source[start:end]
            texts.append(definition.imported.alone if definition.imported else text.decode(errors="replace"))
        return "\n".join(dict.fromkeys(texts))

    def _take_in(self, reading: Reading, needs: list[Need]) -> None:
        """Adds the marks and threats of what the test needs, each mark tagged with the name that brings it."""
        helpers = [(need, self._reading(need.definition)) for need in needs if not need.definition.imported]
        inputs = reading.inputs.union(*[helper.inputs for _, helper in helpers])
        for need, helper in helpers:
            more = Reading(set(helper.marks), list(helper.threats), tables=reading.tables | helper.tables)
            for binding in helper.bindings:
                is_local = binding.name in helper.own and binding.name != need.definition.name
                if binding.name in inputs and not is_local and binding.value.role != "function":
                    weigh_input(binding, more, self.grammar)
            reading.marks |= {
                each if each.startswith(FACT) else tagged_mark(each, need.through) for each in more.marks
            }
            reading.threats += more.threats

    def _weigh_names(self, reading: Reading, needs: list[Need], names: set[str]) -> set[str]:
        """What came from elsewhere must not be replaced by something of the test's own. Returns those names."""
        imports = {
            need.definition.name: need.definition.imported for need in needs if need.definition.imported
        }
        defined = [
            each for _, each, _ in needs if not each.imported and not each.extends and each.name in names
        ]
        own = reading.own | {definition.name for definition in defined}
        fakes = {name for name, imported in imports.items() if self._is_fake(imported)}
        borrowed = names - own
        for name in sorted(own | fakes):
            reading.threats.append(Threat(f"uses a `{name}` of its own", frozenset([fact("borrows", name)])))
        reading.marks |= {
            fact("borrows", name)
            for name in borrowed - fakes - {"self"}
            if not name.startswith("self.") or name.startswith(("self.assert", "self.fail"))
        }
        counts: dict[str, int] = {}
        for definition in defined:
            counts[definition.name] = count = counts.get(definition.name, 0) + 1
            if count > 1:
                reading.threaten(f"uses `{definition.name}`, which is defined again", None, count)
        for each in (
            reading,
            *(self._reading(need.definition) for need in needs if not need.definition.imported),
        ):
            for binding in each.bindings:
                root = binding.name.partition(".")[0]
                if root not in each.own and (root in imports or (root == binding.name and root in borrowed)):
                    reading.threaten(f"replaces `{binding.name}`", None)
        if targets := sorted(
            {self._target(each) for each in imports.values() if each.module.startswith(".")}
        ):
            reading.marks.add(IMPORT_TARGETS + hashed(*targets)[:8])
        return borrowed

    def _target(self, imported: Import) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.tree.path), imported.module))

    def _is_fake(self, imported: Import) -> bool:
        return imported.module not in ("mock", "unittest.mock") and bool(_FAKES.search(imported.module))

    def _criteria(self, start: int, end: int) -> tuple[str, ...]:
        comments = self.tree.comments
        within = comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]
        text = b"\n".join(self.tree.source[start:end] for start, end in within).decode(errors="replace")
        ids = [each.strip().rstrip("./") for found in _CRITERION.findall(text) for each in found.split(",")]
        return tuple(dict.fromkeys(filter(None, ids)))
