"""What the grammars share: the text of a string literal, and what an older function needs of its file."""

import re
from collections.abc import Callable, Iterable

from enforcer.core.patterns import regex
from enforcer.source.outline import Definition
from enforcer.source.terms import NOTHING, Term

_ESCAPE = regex(
    r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]{1,6}\}|N\{[\w -]{1,99}\}|[\s\S])"
)
_SIMPLE = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **{each: each for each in "\\'\"`"}}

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


def class_body(function: Term) -> Term:
    return next((each for each in function.ancestors() if each.role == "class"), NOTHING)["body"]


def _root(term: Term) -> Term:
    return [term, *term.ancestors()][-1]


def _methods(function: Term) -> dict[str, Term]:
    members = {(each["definition"] or each): each for each in class_body(function).parts}
    return {inner["name"].value: whole for inner, whole in members.items() if inner.role == "function"}
