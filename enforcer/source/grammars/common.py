"""What the grammars share: the text of a string literal, and what an older function needs of its file."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from enforcer.core.patterns import regex
from enforcer.source.outline import Definition, Way
from enforcer.source.terms import NOTHING, Term, outside_functions

_ESCAPE = regex(
    r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]{1,6}\}|N\{[\w -]{1,99}\}|[\s\S])"
)
_SIMPLE = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **{each: each for each in "\\'\"`"}}
_TYPED_AS_BOOLEAN = regex(
    rb"(?:-> *+bool|: *+boolean|: *+Promise<boolean>)\s*+(?::|=>)?\s*+$|: *+\w++ is [^{]{1,200}+$"
)
_ASKS = regex(
    r"^(?:any|all|bool|Boolean|isinstance)$|\.(?:(?:starts|ends)[wW]ith|test|includes|has|some|every)$"
)
_NO_VALUES = (("constant", "None"), ("constant", "undefined"))
_COMPARES = ("==", "===", "!=", "!==", "<", "<=", ">", ">=", "!", "not", "in", "not in", "is", "is not")

# The names that a statement at the top of a file defines, given that file's source.
Definitions = Callable[[Term, bytes], Iterable[Definition]]


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    # JavaScript writes an emoji as two escapes.
    return (
        _ESCAPE.sub(_character, text)
        .encode("utf-16-le", "surrogatepass")
        .decode("utf-16-le", "backslashreplace")
    )


def _character(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) == 1:
        return _SIMPLE.get(escape, match[0])
    if escape[0] == "N":
        return match[0].upper()
    return chr(min(int(escape[1:].strip("{}"), 16), 0x10FFFF))


def leftovers(
    function: Term, source: bytes, old: Term, old_source: bytes, defined_by: Definitions
) -> tuple[list[Definition], list[Term]]:
    """The removed definitions of its file, and the removed methods of its class, that `old` reaches."""
    there = {each.name for statement in _root(function).parts for each in defined_by(statement, source)}
    removed = [each for statement in _root(old).parts for each in defined_by(statement, old_source)]
    removed = [each for each in removed if each.name not in there]
    kept = _methods(function)
    methods = {name: term for name, term in _methods(old).items() if kept and name not in kept}
    reached: set[str] = set()
    pending = [old]
    while pending:
        words = {term.value for term in pending.pop().walk() if term.role != "literal"} - reached
        reached |= words
        pending += [each.statement for each in removed if each.name in words and not each.imported]
        pending += [term for name, term in methods.items() if name in words]
    return [each for each in removed if each.name in reached], [
        methods[name] for name in methods if name in reached
    ]


def _results(function: Term) -> list[Term]:
    values = (term.part(0) for term in function["body"].walk(outside_functions) if term.role == "return")
    return [each for each in values if each and (each.kind, each.value) not in _NO_VALUES]


def stub_result(function: Term, source: bytes, way: Way) -> Literal["nothing", "dummy", "false"]:
    """A function that gives nothing gives no dummy either, or a test that it gives nothing would seem real."""
    if way == "nothing" or not (results := _results(function)):
        return "nothing"
    is_typed = _TYPED_AS_BOOLEAN.search(source[function.start : function["body"].start])
    return "false" if way == "denial" and (is_typed or any(map(_is_boolean, results))) else "dummy"


def _is_boolean(value: Term) -> bool:
    return any(
        (term.kind == "constant" and term.value.lower() in ("true", "false"))
        or (term.role == "call" and _ASKS.search(term.dotted))
        or any(map(term.has, _COMPARES))
        for term in value.walk(lambda term: any(map(term.has, ("and", "or", "&&", "||"))))
    )


def class_body(function: Term) -> Term:
    return next((each for each in function.ancestors() if each.role == "class"), NOTHING)["body"]


def _root(term: Term) -> Term:
    return [term, *term.ancestors()][-1]


def _methods(function: Term) -> dict[str, Term]:
    members = {(each["definition"] or each): each for each in class_body(function).parts}
    return {inner["name"].value: whole for inner, whole in members.items() if inner.role == "function"}
