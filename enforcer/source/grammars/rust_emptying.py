"""Makes Rust functions panic, return default values, or do what they did before."""

from collections.abc import Iterator

from enforcer.source.outline import Emptier, Function, Splice, Way
from enforcer.source.terms import Term


def _is_for_tests(term: Term) -> bool:
    attributes = term.children[:-1] if term.kind == "attributed" else []
    return any(word.value == "test" for attribute in attributes for word in attribute.walk())


def _functions(root: Term) -> Iterator[Function]:
    for term in root.walk(lambda term: term.role != "function" and not _is_for_tests(term)):
        # The compiler itself may run a `const fn`, and would refuse the copy.
        if (
            term.kind == "function_item"
            and term["body"].parts
            and not any(each.has("const") for each in term.parts[:2])
        ):
            owners = [
                each["name"].value or each["trait"].digest + each["type"].digest for each in term.ancestors()
            ]
            yield Function((*filter(None, reversed(owners)), term["name"].value), term)


def _stub(function: Term, source: bytes, way: Way) -> list[Splice]:
    """Only a panic fits every type. The dummy does not compile where a type has no default."""
    result = function["return_type"]
    outer = result["type"] or result
    is_result = (outer["name"] or outer).value == "Result"
    dummy = b"Ok(Default::default())" if is_result else b"Default::default()"
    value = dummy if way == "dummy" else b"unimplemented!()"
    start = function["body"].start + 1
    return [Splice(start, start, b" if true { return %s; }" % value)]


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice]:
    start, body = function["body"].start + 1, old["body"]
    return [Splice(start, start, b" if true { return %s; }" % old_source[body.start : body.end])]


EMPTIER = Emptier(_functions, _stub, _revert)
