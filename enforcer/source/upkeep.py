"""An earlier version of a helper, with the later definitions that cannot change what it did."""

from collections.abc import Iterator

from enforcer.core.patterns import regex
from enforcer.source.terms import Term
from enforcer.source.trees import parse

# The runner calls these though no test names them.
_ACTS_UNASKED = regex(rb"\bautouse\b|\bpytest_\w+ *[(=]|\bpytestmark\b")
_WRAPPERS = ("decorated_definition", "export_statement", "declaration")


def with_gains(path: str, old: bytes, new: bytes) -> bytes:
    """`old`, with the imports, functions, classes and constants that `new` adds under names that `old` never used.

    It is `new` itself where nothing else differs, but for formatting.
    """
    before, after = parse(path, old), parse(path, new)
    if before is None or after is None:
        return old
    taken = {term.value for term in before.root.walk() if "identifier" in term.kind}

    def is_gained(statement: Term) -> bool:
        names = [name.value for name in _defined(statement)]
        is_fresh = bool(names) and all(name.isidentifier() and name not in taken for name in names)
        return is_fresh and not _ACTS_UNASKED.search(after.source[statement.start : statement.end])

    gained = list(filter(is_gained, after.root.parts))
    if [term.digest for term in after.root.parts if term not in gained] == [
        term.digest for term in before.root.parts
    ]:
        return new
    if not gained:
        return old
    return b"\n".join((before.source, *(after.source[term.start : term.end] for term in gained), b""))


def _defined(statement: Term) -> Iterator[Term]:
    if statement.kind.startswith("import_"):
        terms = statement.walk(lambda term: term.field != "module_name")
        yield from (term for term in terms if term.kind == "identifier")
    elif statement.kind in _WRAPPERS:
        for part in statement.parts:
            yield from _defined(part)
    elif statement.role in ("function", "class", "assign"):
        yield statement["name"] or statement["left"]
