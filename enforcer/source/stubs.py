"""A file with the work of a change taken out, to see whether a test notices."""

from collections import Counter
from collections.abc import Sequence

from enforcer.core.text import Splice, spliced
from enforcer.source.outline import Emptier, Way
from enforcer.source.terms import Term
from enforcer.source.trees import SyntaxTree, parse, saved_like


def emptied(
    path: str, base: bytes | None, head: bytes, way: Way, elsewhere: Sequence[bytes] = ()
) -> bytes | None:
    """`head`, where each new function returns at once and each changed one does what it did in `base`.

    The real bodies stay in the text, so that a test that only searches it still passes. `elsewhere` holds the
    change's other files as they were on the base: a function that only moved is not work.
    Returns None if there is no function to empty.
    """
    tree = parse(path, head)
    if tree is None:
        return None
    emptier = tree.grammar.emptier
    older = parse(path, base or b"") or tree
    was = _functions(older, emptier)
    others = [parse(path, content) or older for content in elsewhere]
    moved = {
        function.digest for other in (older, *others) for function in _functions(other, emptier).values()
    }
    splices: list[Splice[bytes]] = []
    now = _functions(tree, emptier)
    for key, function in now.items():
        if key not in was:
            if function.digest not in moved:
                splices += emptier.stub(function, tree.source, way)
        elif was[key]["body"].digest != function["body"].digest or _signature(was[key]) != _signature(
            function
        ):
            splices += emptier.revert(function, tree.source, was[key], older.source)
    if not splices:
        return None
    # The old bodies in the other files may import what this one has lost.
    for (name, _), function in ((key, function) for key, function in was.items() if key not in now):
        if len(name) == 1 and any(name[0].encode() in content for content in elsewhere):
            splices += emptier.revive(tree.root, tree.source, function, older.source)
    # Two functions may need the same import, which is added once.
    return saved_like(head, spliced(tree.source, dict.fromkeys(splices)))


def _signature(function: Term) -> str:
    return function["parameters"].digest


def _functions(tree: SyntaxTree, emptier: Emptier) -> dict[tuple[tuple[str, ...], int], Term]:
    """Each outermost function, by its name and by how many of that name precede it."""
    seen: Counter[tuple[str, ...]] = Counter()
    functions = {}
    for name, term in emptier.functions(tree.root):
        functions[name, seen[name]] = term
        seen[name] += 1
    return functions
