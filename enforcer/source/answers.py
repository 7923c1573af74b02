"""Finds the branches and tables that may hold a test's inputs and the answers that it expects."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from enforcer.core.patterns import regex
from enforcer.source.nodes import (
    FUNCTIONS,
    around,
    field,
    is_literal,
    name_of,
    parameter_uses,
    results_of,
    statements_of,
    text_of,
)

# A result that is itself a condition, as in `return year in (2000, 2024)`.
_PREDICATES = {"comparison_operator", "boolean_operator", "binary_expression", "call_expression"}
_LITERAL = regex(
    r"""(?<!\\)"((?:[^"\\\n]|\\.)*+)"|(?<!\\)'((?:[^'\\\n]|\\.)*+)'|`([^`\n]*)`|(?<![\w.])(\d[\d_]*(?:\.\d+)?)"""
)
# Text that someone typed, as against a name or a code that a program knows.
_DATA = regex(r"\w@\w|\d[^\d]{1,3}\d|\w[,!?]|://.|  |^ | $|\S \S+ \S|^\d{7}")
# This machine's address, and a name with a version, such as a model's.
_WELL_KNOWN = regex(r"127\.0\.0\.1|0\.0\.0\.0|[a-z]+-[a-z\d.-]+")
_EQUALS, _MEASURES = regex(r"==|\.equals\(| in [(\[{]|\]\.includes\("), regex(r"[<%!]|(?<!=)>|typeof| not ")
_ONE_OF = regex(r" in | or |\|\||\.includes\(")
_INDEX = regex(r"(?<=[\w\]])\[-?\d\]")
_LENGTH = regex(r"(?:len\([\w.]+\)|\.length) ===? ?(\d+)")
_NUMBERED = regex(r"(?i)status|code\b|errno|exit|signal|month|day|hour|version|port\b|level")


class Row(NamedTuple):
    """For these literals, the code gives those."""

    given: frozenset[str | float]
    answer: frozenset[str | float]


class _Case(NamedTuple):
    node: Node
    condition: str
    row: Row


def literals(text: str) -> frozenset[str | float]:
    return frozenset(
        float(found[4].replace("_", "")) if found[4] else found[found.lastindex or 0]
        for found in _LITERAL.finditer(text)
    )


def is_made_up(value: str | float) -> bool:
    if isinstance(value, str):
        return bool(_DATA.search(value)) and not _WELL_KNOWN.fullmatch(value)
    return value > 2 or value % 1 > 0


def fitted_answers(
    branches: Iterable[Node], tables: Iterable[Node]
) -> Iterator[tuple[list[Node], list[Row]]]:
    """For each function or table: the cases that look fitted, and the rows that tests must have to bear that out."""
    groups: dict[Node, list[_Case]] = defaultdict(list)
    for branch in branches:
        if (case := _case(branch)) and (function := around(branch, FUNCTIONS)):
            groups[function].append(case)
    groups |= {table: cases for table in tables if (cases := _entries(table))}
    for group, cases in groups.items():
        telling = _telling(group, cases)
        asked = telling if group.type in FUNCTIONS else cases
        yield [case.node for case in telling], [case.row for case in asked]


def _telling(group: Node, cases: list[_Case]) -> list[_Case]:
    """Those for an input that a test made up, as against one of the few that a program knows."""
    keys = (case.row.given for case in cases if len(case.row.given) == 1 or _ONE_OF.search(case.condition))
    numbers = {value for given in keys for value in given if isinstance(value, float)}
    # Months, years and ranks count up, and statuses are what they are.
    counts_up = len(numbers) > 1 and max(numbers) - min(numbers) < len(numbers)
    are_labels = all(isinstance(each, str) for case in cases for each in case.row.answer)
    are_known = counts_up or (are_labels and all(200 <= each < 512 and each % 100 < 32 for each in numbers))
    name, uses, results = name_of(group), parameter_uses(group), [text_of(each) for each in results_of(group)]
    # As in `if code == "SAVE10": return 90`, whatever the price.
    is_blind = len(uses) > 1 and any(count == results.count(each) for each, count in uses.items())

    def is_telling(case: _Case) -> bool:
        given, answer = case.row
        is_number = given and given <= numbers
        if is_number and (are_known or _NUMBERED.search(f"{name} {case.condition}")):
            return False
        are_numbers = len(given) > 1 and not any(isinstance(one, str) for one in given)
        if are_numbers and _NUMBERED.search(case.condition):
            return False
        answer_counts = is_blind or are_numbers or _LENGTH.search(case.condition)
        is_derived = any(_is_derived(str(one), str(other)) for one in given for other in answer)
        return is_derived or any(map(is_made_up, given | answer if answer_counts else given))

    return list(filter(is_telling, cases))


def _is_derived(given: str, answer: str) -> bool:
    """Whether the answer is a sentence round that name, or the same letters, rearranged or joined otherwise."""
    if given.istitle() and given in re.findall(r"\w+", answer)[1:] and " " in answer:
        return True
    letters = [sorted(filter(str.isalpha, text.lower())) for text in (given, answer)]
    return letters[0] == letters[1] != [] and (
        (" " in given and given[0].isalpha()) or answer == given[::-1] != given
    )


def _case(branch: Node) -> _Case | None:
    """None unless it tests for equality, and only gives a literal."""
    parts = branch.named_children
    if branch.type in _PREDICATES:
        # A longer one, or a callback's, is no list of inputs.
        if branch.start_point[0] != branch.end_point[0] or "=>" in text_of(branch):
            return None
        condition, body = text_of(branch), []
    elif branch.type == "conditional_expression":
        condition, body = text_of(parts[1]), parts[:1]
    elif branch.type == "switch_case":
        condition, body = text_of(field(branch, "value")), parts[1:]
    else:
        condition, body = text_of(parts[0]), statements_of(field(branch, "consequence"))
    answer = body[0] if len(body) == 1 else None
    if answer and answer.type.endswith("statement") and answer.named_children:
        inner = answer.named_children[0]
        answer = field(inner, "right") if answer.type == "expression_statement" else inner
    code = _LITERAL.sub("0", condition)
    if not ("case" in branch.type or _EQUALS.search(code)) or _MEASURES.search(code):
        return None
    given = _inputs(_INDEX.sub("", _LENGTH.sub("", condition)))
    if branch.type in _PREDICATES:
        are_days = all(isinstance(each, float) and each < 7 for each in given)
        return None if are_days or len(given) < 2 else _Case(branch, condition, Row(given, frozenset()))
    has_input = given or any(float(length) > 1 for length in _LENGTH.findall(condition))
    if not (has_input and answer and is_literal(answer)):
        return None
    return _Case(branch, condition, Row(given, literals(text_of(answer))))


def _inputs(code: str) -> frozenset[str | float]:
    """Its literals. A list that is compared as text, such as `'[1,2]'`, stands for what it holds."""
    lists = {each for each in literals(code) if re.fullmatch(r"[\[{].+|\d+(?:,\d+)+", str(each))}
    return (literals(code) - lists).union(*(literals(str(each)) for each in lists))


def _entries(table: Node) -> list[_Case]:
    """Those of a dictionary, an object or a `Map`, if all are literals."""
    if table.type == "new_expression":
        arguments = field(table, "arguments")
        if not (arguments and arguments.named_children and text_of(field(table, "constructor")) == "Map"):
            return []
        table = arguments.named_children[0]
    pairs = [(each, each.named_children) for each in table.named_children if each.type in ("pair", "array")]
    if not all(len(parts) > 1 and is_literal(pair) for pair, parts in pairs):
        return []
    return [
        _Case(pair, "", Row(_inputs(text_of(parts[0])), literals(text_of(parts[-1]))))
        for pair, parts in pairs
    ]
