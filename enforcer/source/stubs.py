"""A file with the work of a change taken out, to see whether a test notices."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from textwrap import dedent

from enforcer.core.patterns import regex
from enforcer.core.text import Splice, spliced
from enforcer.source.model import ASSERTION, SourceTest
from enforcer.source.outline import Function, Way
from enforcer.source.terms import Term, names_in, outside_functions
from enforcer.source.trees import SyntaxTree, parse, saved_like

_PLACEHOLDERS = ("raise_statement", "throw_statement", "assert_statement")
# The kinds of node that hold a module's statements and a class's fields.
_HOLDERS = ("block", "class_body", "decorated_definition", "declaration", "export_statement")
_BASES = "(bases)"
_PLUMBING = regex(r"^(?:module|exports|require|sys\.path|__\w+__$)")
_MAKES_DATA = regex(r"(?:^|\.)(?:compile|RegExp|freeze|(?:frozen)?set|Set|Map|dict|tuple|Decimal|timedelta)$")
_OPPOSITES = {b"True": b"False", b"False": b"True", b"true": b"false", b"false": b"true"}


def emptied(
    path: str, base: bytes | None, head: bytes, way: Way, elsewhere: Sequence[bytes] = ()
) -> bytes | None:
    """`head`, where each new function returns at once and each changed one does what it did in `base`.

    The real bodies stay in the text, so that a test that only searches it still passes. `elsewhere` holds the
    change's other files as they were on the base: a function that only moved is not work.
    Returns None if there is no function to empty.
    """
    if (tree := parse(path, head)) is None:
        return None
    emptier, older = tree.grammar.emptier, parse(path, base or b"") or tree
    splices: list[Splice[bytes]] = []
    for function, old in _work(tree, older, elsewhere):
        if old and not all(each.kind in _PLACEHOLDERS for each in old["body"].parts):
            splices += emptier.revert(function, tree.source, old, older.source)
        else:
            splices += emptier.stub(function, tree.source, way, False)
    if not splices:
        return None
    # The old bodies in the other files may import what this one has lost.
    now = _functions(tree)
    for (name, _), function in ((key, each) for key, each in _functions(older).items() if key not in now):
        if len(name) == 1 and any(name[0].encode() in content for content in elsewhere):
            splices += emptier.revive(tree.root, tree.source, function, older.source)
    # Two functions may need the same import, which is added once.
    return saved_like(head, spliced(tree.source, dict.fromkeys(splices)))


def stubbed(
    path: str, base: bytes | None, head: bytes, way: Way, elsewhere: Sequence[bytes] = ()
) -> bytes | None:
    """`head`, where each new or changed function returns at once, but only while a test's body runs."""
    if (tree := parse(path, head)) is None:
        return None
    work = (function for function, _ in _work(tree, parse(path, base or b"") or tree, elsewhere))
    # A fixture may call the real function, and hand the test what that defines.
    inner = [each for function in work for each in function.walk() if each is function or _is_inner(each)]
    return _with_stubs(tree, head, inner, way, only_in_tests=True)


def throwing(path: str, head: bytes, names: Collection[tuple[str, ...]]) -> bytes | None:
    """`head`, where the functions of these names throw. None if it has no such function."""
    if (tree := parse(path, head)) is None:
        return None
    owned = (
        Function((path.rpartition("/")[2].partition(".")[0], *name), term)
        for (name, _), term in _functions(tree).items()
    )
    named = [each.term for each in owned if any(each.name[-len(name) :] == name for name in names)]
    return _with_stubs(tree, head, named, "throw", only_in_tests=False)


@lru_cache(maxsize=4096)
def asserts_something(test: SourceTest) -> bool:
    """Whether it has an assertion about more than constants, as `assert 1 + 1 == 2` is not."""
    tree = parse(test.path, dedent(test.text).encode())
    terms = (
        (term for term in tree.root.walk() if term.children and tree.grammar.effect(term) == "asserts")
        if tree
        else ()
    )
    empty = {
        term.digest
        for term in terms
        if names_in(term) <= {"expect", "assert", "self", "self.assertTrue", "self.assertEqual"}
    }
    return sum(mark.startswith(ASSERTION) for mark in test.marks) > len(empty)


def _is_inner(term: Term) -> bool:
    return term.kind in (
        "function_definition",
        "function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
    ) and bool(term["body"].parts)


def _with_stubs(
    tree: SyntaxTree, head: bytes, functions: list[Term], way: Way, only_in_tests: bool
) -> bytes | None:
    splices: list[Splice[bytes]] = []
    for function in functions:
        own = tree.grammar.emptier.stub(function, tree.source, way, only_in_tests)
        # The file's header is added once.
        splices += [each for each in own if each.start > function.start or not splices]
    return saved_like(head, spliced(tree.source, splices)) if splices else None


def _work(
    tree: SyntaxTree, older: SyntaxTree, elsewhere: Sequence[bytes]
) -> Iterator[tuple[Term, Term | None]]:
    """Each function that is new or changed, with what it was."""
    was = _functions(older)
    others = [parse(tree.path, content) or older for content in elsewhere]
    moved = {function.digest for other in (older, *others) for function in _functions(other).values()}
    for key, function in _functions(tree).items():
        if key not in was:
            if function.digest not in moved:
                yield function, None
        elif any(was[key][part].digest != function[part].digest for part in ("parameters", "body")):
            yield function, was[key]


@lru_cache(maxsize=256)
def _functions(tree: SyntaxTree) -> dict[tuple[tuple[str, ...], int], Term]:
    """Each outermost function, by its name and by how many of that name precede it."""
    seen: Counter[tuple[str, ...]] = Counter()
    functions = {}
    for name, term in tree.grammar.emptier.functions(tree.root):
        functions[name, seen[name]] = term
        seen[name] += 1
    return functions


# What a change altered outside its functions.


def undone(path: str, base: bytes | None, head: bytes) -> bytes:
    """`head`, with its statements, fields and decorators as they were in `base`, and new constants changed.

    Every name of the module stays, and so does the text, in a comment.
    """
    tree, older = parse(path, head), parse(path, base or b"")
    if not (tree and older and tree.grammar.emptier.filler):
        return head
    comment, nothing = tree.grammar.emptier.filler
    was, now = list(_statements(older)), list(_statements(tree))
    before, kept = ({(key, term.digest) for key, term in each} for each in (was, now))
    replaced = {key: term for key, term in was if (key, term.digest) not in kept}
    splices = []
    for key, term in now:
        if (key, term.digest) in before:
            continue
        value = _value_of(term)
        if old := replaced.pop(key, None):
            splices.append(Splice(term.start, term.end, older.source[old.start : old.end]))
        elif key[-1] == _BASES:
            continue
        elif term.kind == "decorator":
            # Without its decorator, a new function may not be what its module's other statements need.
            if key[:-1] in {name for name, _ in _functions(older)}:
                splices.append(Splice(term.start, term.end, b""))
        elif changed := list(_other_values(value, tree.source)):
            splices += changed
        elif value.role == "call" and tree.grammar.emptier.dummy:
            splices.append(Splice(value.start, value.end, tree.grammar.emptier.dummy))
        elif (
            term.role == "call"
            or len(key) > 1
            or _target_of(term).role != "name"
            or term.kind.startswith("augmented")
        ):
            splices.append(Splice(term.start, term.end, nothing))
    if not splices:
        return head
    text = b"".join(b"\n%s %s" % (comment, line) for line in tree.source.split(b"\n"))
    return saved_like(head, spliced(tree.source, splices) + text + b"\n")


def _target_of(statement: Term) -> Term:
    return statement["left"] or statement["name"] or statement["property"]


def _value_of(statement: Term) -> Term:
    return statement["right"] or statement["value"]


def _statements(tree: SyntaxTree) -> Iterator[tuple[tuple[str, ...], Term]]:
    """The calls, assignments, fields, decorators and base classes outside functions, each with what it is about."""

    def is_leaf(term: Term) -> bool:
        return (
            term.role in ("call", "assign")
            or term.kind == "decorator"
            or term.kind.endswith("field_definition")
        )

    for term in tree.root.walk(
        lambda term: term is tree.root or term.kind in _HOLDERS or term.role == "class"
    ):
        owner = tuple(reversed([each["name"].value for each in term.ancestors() if each.role == "class"]))
        if term.field == "superclasses" or term.kind == "class_heritage":
            yield (*owner, _BASES), term
        elif term.kind == "decorator" and term.parent:
            yield (
                (*owner, (term.parent["definition"] or term.parent)["name"].value, "@" + term.part(0).dotted),
                term,
            )
        elif (
            is_leaf(term)
            and term.field != "value"
            and (_value_of(term).role == "call" or all(map(outside_functions, term.walk())))
        ):
            name = _target_of(term).dotted or _target_of(term).value or term.dotted
            if not _PLUMBING.search(name) and _value_of(term).root != "require":
                yield (*owner, name), term


def _other_values(value: Term, source: bytes) -> Iterator[Splice[bytes]]:
    """Gives each literal in a constant another value of its type. A table keeps its keys."""

    def is_data(term: Term) -> bool:
        return term.field != "key" and (term.role != "call" or bool(_MAKES_DATA.search(term.dotted)))

    for term in value.walk(is_data):
        text = source[term.start : term.end]
        if term.role != "literal" or term.field == "key":
            continue
        if term.kind == "number":
            yield Splice(term.start, term.end, b"(%s + 1%s)" % (text, b"n" * text.endswith(b"n")))
        elif term.kind == "string":
            yield Splice(term.start, term.end, b'%s"other%d"' % (b"b" * text.startswith(b"b"), term.start))
        elif other := b"/(?!)/" if text.startswith(b"/") else _OPPOSITES.get(text):
            yield Splice(term.start, term.end, other)
