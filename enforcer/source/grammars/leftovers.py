"""What the older version of a function needs, and its file no longer has."""

from collections.abc import Callable, Iterable

from enforcer.source.outline import Definition
from enforcer.source.terms import NOTHING, Term

# The names that a statement at the top of a file defines, given that file's source.
Definitions = Callable[[Term, bytes], Iterable[Definition]]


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
