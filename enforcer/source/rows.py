"""The names that the rows of a table give a test, as far as its own file shows them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.model import BLANK
from enforcer.source.outline import Declared, Scope
from enforcer.source.terms import NOTHING, Term, outside_functions

# `%i - %i` is arithmetic. A number is an id only under a key that says so.
_ID_KEY = regex(r"(?i)id$|criterion|feature|story|task|req")


class Row(NamedTuple):
    values: list[str]
    keyed: dict[str, str]


def row_names(test: Declared, path: str, source: bytes) -> tuple[str, ...]:
    names: Iterator[str]
    if path.endswith(".py"):
        names = (f"{test.title}[{name}]" for name in _pytest_ids(test))
    elif path.endswith(".go"):
        names = _go_subtests(test)
    else:
        titles = [title for title in test.name if BLANK.search(title)]
        rows = _script_rows(test, source) if titles else ()
        names = (_filled(title, row) for row in rows for title in titles)
    return tuple(dict.fromkeys(names))


def _cases(table: Term, scope: Scope) -> list[Term]:
    """The items of the list that the term is, or that a variable in it holds."""
    for term in table.walk(outside_functions):
        if term.role == "list":
            return term.parts
        for outer in scope.chain() if term.role == "name" else ():
            for definition in outer.definitions.get(term.value, ()):
                inner = (each for each in definition.statement.walk(outside_functions) if each.role == "list")
                if found := next(inner, None):
                    return found.parts
    return []


def _text(term: Term, key: str = "") -> str:
    return term.value if term.kind == "string" or (term.kind == "number" and _ID_KEY.search(key)) else ""


def _around(test: Declared, name: str) -> list[Term]:
    return [each.statement for scope in test.scope.chain() for each in scope.setup if each.name == name]


def _script_rows(test: Declared, source: bytes) -> Iterator[Row]:
    for table in (*test.extras, *_around(test, "each")):
        if table.kind in ("template", "string"):
            yield from _template_rows(source[table.start : table.end].decode(errors="replace"))
        elif table.kind != "formal_parameters":
            for case in _cases(table, test.scope):
                pairs = {pair["key"].value: pair["value"] for pair in case.parts if pair.kind == "pair"}
                values = case.parts if case.role == "list" else [case]
                yield Row(list(map(_text, values)), {key: _text(pairs[key], key) for key in pairs})


def _template_rows(text: str) -> Iterator[Row]:
    """Jest's table in a template: a line of headings, then a line for each row."""
    headings, *lines = text.strip("`").strip().splitlines() or [""]
    keys = [key.strip() for key in headings.split("|")]
    for line in lines:
        cells = (cell.strip().removeprefix("${").removesuffix("}") for cell in line.split("|"))
        pairs = zip(keys, cells, strict=False)
        yield Row(
            [], {key: cell.strip("'\"") for key, cell in pairs if _ID_KEY.search(key) or cell[:1] in "'\""}
        )


def _filled(title: str, row: Row) -> str:
    values = iter(row.values)

    def fill(blank: re.Match[str]) -> str:
        key = blank[0].strip("${}").rpartition(".")[2]
        return row.keyed.get(key, "") if row.keyed else next(values, "")

    return BLANK.sub(fill, title)


def _keyword(call: Term, name: str) -> Term:
    return next((each["value"] for each in call.arguments if each["name"].value == name), NOTHING)


def _pytest_ids(test: Declared) -> Iterator[str]:
    marks = (each for mark in (*test.extras, *_around(test, "pytestmark")) for each in mark.walk())
    for call in (each for each in marks if each.role == "call" and each.dotted.endswith("parametrize")):
        table = _keyword(call, "ids") or _keyword(call, "argvalues") or call.part(1).part(1)
        for case in _cases(table, test.scope):
            values = case.arguments if case.role == "call" else case.parts if case.role == "list" else [case]
            if name := _text(_keyword(case, "id")) or "-".join(_text(each) or "x" for each in values):
                yield name


def _go_subtests(test: Declared) -> Iterator[str]:
    body = test.function["body"]
    for call in (each for each in body.walk() if each.role == "call" and each.dotted.endswith(".Run")):
        name = call.arguments[0] if call.arguments else NOTHING
        if name.kind == "string":
            yield name.value
        elif name.role == "member":
            yield from _go_column(body, name.part(-1).value)
        elif name.role == "name":
            maps = (each for each in body.walk() if each["type"].kind == "map_type")
            yield from (_text(entry["key"]) for each in maps for entry in each["body"].parts)


def _go_column(body: Term, field: str) -> Iterator[str]:
    """The field's value in each row, which gives it by name or by its place in the struct."""
    for term in body.walk():
        if term.kind == "keyed_element" and term["key"].value == field:
            yield _text(term["value"])
        elif term.kind == "composite_literal" and term["type"].kind == "slice_type":
            fields = [each.value for each in term["type"].walk() if each.kind == "field_identifier"]
            if field in fields:
                yield from (_text(row.part(fields.index(field))) for row in term["body"].parts)
