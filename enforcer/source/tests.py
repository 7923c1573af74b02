"""Finds the tests in a file, each with what it uses from the rest of that file."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.guards import without_rows
from enforcer.source.marks import Reading, fact, tag
from enforcer.source.model import FACT, SourceTest
from enforcer.source.needs import Helpers, Need, identity
from enforcer.source.outline import Declared
from enforcer.source.parsing import Tree, parse
from enforcer.source.reading import read
from enforcer.source.splices import before, indent_at
from enforcer.source.terms import hashed

_CRITERION = regex(r"\bcriteri(?:on|a):[^\S\n]*([\w.#/-]+(?:[^\S\n]*,[^\S\n]*[\w.#/-]+)*)", re.IGNORECASE)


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
    helpers = Helpers(tree, declared)
    return tuple(
        _describe(test, tree, helpers) for test in sorted(declared, key=lambda test: test.statement.start)
    )


def _describe(test: Declared, tree: Tree, helpers: Helpers) -> Located:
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
        criteria=_criteria(tree, start, end),
        digest=digest,
        marks=frozenset(reading.marks),
        obstacles=tuple(sorted(shown)),
        support=_support(tree, needs),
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


def _support(tree: Tree, needs: list[Need]) -> str:
    texts = []
    for _, definition, _ in sorted(needs, key=lambda need: need.definition.statement.start):
        start, end = definition.statement.start, definition.statement.end
        text = indent_at(tree.source, start) + tree.source[start:end]
        texts.append(definition.imported.alone if definition.imported else text.decode(errors="replace"))
    return "\n".join(dict.fromkeys(texts))


def _criteria(tree: Tree, start: int, end: int) -> tuple[str, ...]:
    within = tree.comments[bisect_left(tree.comments, (start, 0)) : bisect_left(tree.comments, (end, 0))]
    text = b"\n".join(tree.source[start:end] for start, end in within).decode(errors="replace")
    ids = [each.strip().rstrip("./") for found in _CRITERION.findall(text) for each in found.split(",")]
    return tuple(dict.fromkeys(filter(None, ids)))
