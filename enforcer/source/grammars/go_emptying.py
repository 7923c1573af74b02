"""Makes Go functions return zero values, or do what they did before."""

from collections.abc import Iterator

from enforcer.source.outline import Emptier, Function, Splice, Way
from enforcer.source.terms import Term


def receiver_of(function: Term) -> str:
    return next((each.value for each in function["receiver"].walk() if each.kind == "type_identifier"), "")


def _functions(root: Term) -> Iterator[Function]:
    for term in root.parts:
        if term.role == "function" and term["body"].parts:
            yield Function((receiver_of(term), term["name"].value), term)


def _result_types(function: Term) -> list[Term]:
    result = function["result"]
    if result.kind != "parameter_list":
        return [result] if result else []
    return [each["type"] for each in result.parts for _ in each.parts[:-1] or [each]]


def _stub(function: Term, source: bytes, way: Way) -> list[Splice]:
    """The nearest thing to a dummy is a pointer or a map that can be used."""
    values = []
    for kind in _result_types(function):
        text = source[kind.start : kind.end]
        usable = (
            {"pointer_type": b"new(%s)" % text[1:], "map_type": b"make(%s)" % text} if way == "dummy" else {}
        )
        values.append(usable.get(kind.kind, b"*new(%s)" % text))
    start = function["body"].start + 1
    return [Splice(start, start, b" return " + b", ".join(values) + b";")]


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice]:
    """The real body stays as code, since Go refuses a file with an unused import."""
    result, body = (old_source[each.start : each.end] for each in (old["result"], old["body"]))
    start = function["body"].start + 1
    call = b"func() %s %s()" % (result, body)
    return [Splice(start, start, b" return %s;" % call if result else b" %s; return;" % call)]


EMPTIER = Emptier(_functions, _stub, _revert)
