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
    values: list[Term]
    keyed: dict[str, Term]

    def at(self, key: str) -> Term:
        """By its key, or by its place."""
        return self.keyed.get(key) or {str(at): each for at, each in enumerate(self.values)}.get(key, NOTHING)


def row_names(test: Declared, path: str, source: bytes) -> tuple[str, ...]:
    names: Iterator[str]
    if path.endswith(".py"):
        names = (f"{test.title}[{name}]" for name in _pytest_ids(test))
    elif path.endswith(".go"):
        names = _go_subtests(test)
    else:
        titles = [title for title in test.name if BLANK.search(title)]
        rows = _script_rows(test, source) if titles else ()
        names = (_filled(title, row, test.scope) for row in rows for title in titles)
    return tuple(dict.fromkeys(names))


def _tables(term: Term, scope: Scope) -> Iterator[Term]:
    """The lists and records that are written in the term, or that a variable in it holds."""
    for each in term.walk(outside_functions):
        definitions = _defined(each.value, scope) if each.role == "name" else ()
        inner = (part for statement in definitions for part in statement.walk(outside_functions))
        yield from (part for part in (each, *inner) if part.role in ("list", "record"))


def _defined(name: str, scope: Scope) -> list[Term]:
    return [each.statement for outer in scope.chain() for each in outer.definitions.get(name, ())]


def _cases(term: Term, scope: Scope) -> Iterator[list[Term]]:
    """The values of each row. A record's rows are its keys, its values or its pairs, as the term asks."""
    tables = list(_tables(term, scope))
    asked = {each.part(-1).value for each in term.walk() if each.role == "member"}
    if asked.isdisjoint(("entries", "items", "values", "keys")):
        tables.sort(key=lambda each: each.role == "record")
    table = tables[0] if tables else NOTHING
    if table.role == "record":
        cut = slice(2) if asked & {"entries", "items"} else slice(1, 2) if "values" in asked else slice(1)
        yield from ([pair["key"], pair["value"]][cut] for pair in table.parts)
        return
    for part in table.parts:
        is_spread = part.kind in ("spread_element", "list_splat")
        for case in next(_tables(part, scope), NOTHING).parts if is_spread else [part]:
            yield case.parts if case.role == "list" else [case]


def _row(values: list[Term]) -> Row:
    """Of two keys with one name, the outer one counts."""
    pairs = [each for value in values for each in value.walk(outside_functions) if each.kind == "pair"]
    pairs.sort(key=lambda pair: pair.parent in values)
    return Row(values, {pair["key"].value: pair["value"] for pair in pairs})


def _text(term: Term, key: str = "") -> str:
    is_text = term.kind in ("string", "property_identifier")
    return term.value if is_text or (term.kind == "number" and _ID_KEY.search(key)) else ""


def _around(test: Declared, name: str) -> list[Term]:
    return [each.statement for scope in test.scope.chain() for each in scope.setup if each.name == name]


def _script_rows(test: Declared, source: bytes) -> Iterator[Row]:
    for table in (*test.extras, *_around(test, "each")):
        if table.kind in ("template", "string"):
            yield from _template_rows(source[table.start : table.end].decode(errors="replace"))
        elif table.kind != "formal_parameters":
            yield from map(_row, _cases(table, test.scope))


def _template_rows(text: str) -> Iterator[Row]:
    """Jest's table in a template: a line of headings, then a line for each row."""
    headings, *lines = text.strip("`").strip().splitlines() or [""]
    keys = [key.strip() for key in headings.split("|")]
    for line in lines:
        cells = (cell.strip().removeprefix("${").removesuffix("}") for cell in line.split("|"))
        terms = (Term("string" if cell[:1] in "'\"" else "number", 0, 0, cell.strip("'\"")) for cell in cells)
        yield Row([], dict(zip(keys, terms, strict=False)))


def _filled(title: str, row: Row, scope: Scope) -> str:
    values = iter(row.values)

    def fill(blank: re.Match[str]) -> str:
        key = blank[0].strip("${}").rpartition(".")[2]
        # A loop takes its row apart, as in `[id, price]` or `{id: name}`.
        for pattern in (each for statement in _defined(key, scope) for each in statement.walk()):
            names = [each.value for each in pattern.parts]
            if pattern.kind == "array_pattern" and key in names:
                key = str(names.index(key))
            elif pattern.kind == "pair_pattern" and pattern["value"].value == key:
                key = pattern["key"].value
        if blank[0].startswith("%"):
            value = NOTHING if blank[0] in ("%#", "%$") else next(values, NOTHING)
        else:
            value = row.at(key) if row.keyed or key.isdecimal() else next(values, NOTHING)
        # The number in `cart-%i` is part of an id.
        return _text(value, "id" if re.search(r"[A-Za-z]-$", title[: blank.start()][-2:]) else key)

    return BLANK.sub(fill, title)


def _keyword(call: Term, name: str) -> Term:
    return next((each["value"] for each in call.arguments if each["name"].value == name), NOTHING)


def _pytest_ids(test: Declared) -> Iterator[str]:
    marks = (each for mark in (*test.extras, *_around(test, "pytestmark")) for each in mark.walk())
    for call in (each for each in marks if each.role == "call" and each.dotted.endswith("parametrize")):
        ids, rows = _keyword(call, "ids"), _keyword(call, "argvalues") or call.part(1).part(1)
        is_computed = ids.role in ("function", "loop")
        for values in _cases(rows if is_computed else ids or rows, test.scope):
            case = values[0] if len(values) == 1 else NOTHING
            if is_computed:
                yield _picked(ids["body"], _row(values))
            else:
                given = case.arguments if case.role == "call" else values
                yield _text(_keyword(case, "id")) or "-".join(_text(each) or "x" for each in given)


def _picked(term: Term, row: Row) -> str:
    """What `row["id"]` or `row[0]` gives. Any other way to make an id is taken to use the first value."""
    key = next((each.part(-1).value for each in term.walk() if each.role == "index"), "0")
    return _text(row.at(key), key)


def _go_subtests(test: Declared) -> Iterator[str]:
    body = test.function["body"]
    for call in (each for each in body.walk() if each.role == "call" and each.dotted.endswith(".Run")):
        name = call.arguments[0] if call.arguments else NOTHING
        loop = next((each for each in call.ancestors() if each.role == "loop"), NOTHING)
        ranged = loop.part(0)["right"]
        # The table is in the test, or beside it in the file.
        terms = [each for home in (body, *_defined(ranged.value, test.scope)) for each in home.walk()]
        if name.kind == "string":
            yield name.value
        elif name.role == "name":
            maps = (each for each in terms if each["type"].kind == "map_type")
            yield from (_text(entry["key"]) for each in maps for entry in each["body"].parts)
        elif members := [each for each in name.walk() if each.role == "member" and each.field != "function"]:
            yield from _go_column(terms, members[0].part(-1).value, test.scope)


def _go_column(terms: list[Term], field: str, scope: Scope) -> Iterator[str]:
    """The field's value in each row, which gives it by name or by its place in the struct."""
    for term in terms:
        if term.kind == "keyed_element" and term["key"].value == field:
            yield _text(term["value"])
        elif term.kind == "composite_literal" and term["type"].kind == "slice_type":
            element = term["type"]["element"]
            local = (
                each for each in terms if each.kind == "type_spec" and each["name"].value == element.value
            )
            struct = next(iter((*local, *_defined(element.value, scope))), element)
            fields = [each.value for each in struct.walk() if each.kind == "field_identifier"]
            if field in fields:
                yield from (_text(row.part(fields.index(field))) for row in term["body"].parts)
