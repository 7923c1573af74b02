"""What became of a test between two versions, and carrying it back from the older."""

import difflib
import textwrap
from collections.abc import Iterable, Iterator

from enforcer.core.text import Splice, spliced
from enforcer.source.indents import before, indent_at, reindented
from enforcer.source.model import ASSERTION, FACT, IMPORT_TARGETS, SURROUNDINGS, ChangeToTest, SourceTest, tag
from enforcer.source.outline import Definition, Scope
from enforcer.source.terms import Term
from enforcer.source.tests import Located, Need, find_tests, identity, locate
from enforcer.source.trees import SyntaxTree, parse, saved_like

# Restoring a helper can show that the test needs another, so it takes a few rounds.
_ROUNDS = 6


def restore(old: SourceTest, old_content: bytes, path: str, content: bytes, now: SourceTest | None) -> bytes:
    """`now` is what the test has become in `content`."""
    donor, tree = parse(old.path, old_content), parse(path, content)
    named = [each for each in locate(old.path, old_content) if each.test.name == old.name]
    if donor is None or tree is None or not named:
        return content
    wanted = next((each for each in named if each.test.digest == old.digest), named[-1])
    present = locate(path, content)
    # A test of another name may be someone's new work, and stays.
    current = next((each for each in present if each.test == now and each.test.name == old.name), None)
    source = _with_test(tree, present, current, donor, wanted)
    for _ in range(_ROUNDS):
        edited = parse(path, source) or tree
        if edited.is_broken and not tree.is_broken:
            break
        if _holds(path, source, wanted):
            return saved_like(content, source)
        if not (named := [each for each in locate(path, source) if each.test.name == old.name]):
            break
        body = wanted.declared.statement.digest
        current = next((each for each in named if each.declared.statement.digest == body), named[0])
        splices = [*_needs(edited, current, donor, wanted), *_clearing(edited, current, wanted)]
        source = spliced(source, dict.fromkeys(splices))
    return saved_like(content, _old_file_with_other_tests(donor, tree, present, wanted))


def _holds(path: str, source: bytes, wanted: Located) -> bool:
    old = wanted.test
    return any(
        new.name == old.name and new.digest == old.digest and (new.path != old.path or new.marks == old.marks)
        for new, _, _ in locate(path, source)
    )


def _old_file_with_other_tests(
    old: SyntaxTree, new: SyntaxTree, present: tuple[Located, ...], wanted: Located
) -> bytes:
    """The other way round, for when the very frame of the new file defeats the test."""
    tree = old
    for other in present:
        tests = locate(tree.path, tree.source)
        current = next((each for each in tests if each.test.name == other.test.name), None)
        is_same = current is not None and current.declared.statement.digest == other.declared.statement.digest
        if other.test.name == wanted.test.name or is_same:
            continue
        tree = parse(tree.path, _with_test(tree, tests, current, new, other)) or tree
        for current in locate(tree.path, tree.source):
            if current.test.name == other.test.name:
                source = spliced(tree.source, dict.fromkeys(_needs(tree, current, new, other, replace=False)))
                tree = (parse(tree.path, source) or tree) if _holds(tree.path, source, wanted) else tree
                break
    kept = {wanted.test.name, *(each.test.name for each in present)}
    gone = [each.declared.statement for each in locate(tree.path, tree.source) if each.test.name not in kept]
    return spliced(tree.source, [_deleting(tree, statement) for statement in gone])


def _copy(donor: SyntaxTree, term: Term, indent: bytes) -> bytes:
    return reindented(donor.source, term, donor.span(term), indent)


def _replacing(tree: SyntaxTree, term: Term, donor: SyntaxTree, original: Term) -> Splice[bytes]:
    start, end = tree.span(term)
    return Splice(start, end, _copy(donor, original, indent_at(tree.source, start)))


def _deleting(tree: SyntaxTree, term: Term) -> Splice[bytes]:
    start, end = tree.span(term)
    source = tree.source
    if before(source, start).strip() or source[end : end + 1] not in (b"\n", b""):
        if source.startswith(b",", end):
            return Splice(start, end + 1 + source.startswith(b", ", end), b"")
        above = source[:start].rstrip()
        return Splice(len(above) - 1 if above.endswith(b",") else start, end, b"")
    start -= len(before(source, start))
    end += 1
    if not start or source.endswith(b"\n\n", 0, start):
        end += len(source[end:]) - len(source[end:].lstrip(b"\n"))
    if end >= len(source):
        start = min(start, len(source[:start].rstrip(b"\n")) + 1)
    return Splice(start, end, b"")


def _gap(donor: SyntaxTree, term: Term) -> bytes:
    """The line breaks above a statement."""
    above = donor.source[: donor.span(term)[0]]
    return b"\n" * max(1, above[len(above.rstrip()) :].count(b"\n"))


def _with_test(
    tree: SyntaxTree,
    present: tuple[Located, ...],
    current: Located | None,
    donor: SyntaxTree,
    wanted: Located,
) -> bytes:
    test = wanted.declared
    if current is not None:
        return spliced(tree.source, [_replacing(tree, current.declared.statement, donor, test.statement)])
    scopes = {scope.name: scope for each in present for scope in each.declared.scope.chain()}
    # If its class or `describe` is gone too, that comes back around it, without its other tests.
    outermost, scope = test.statement, test.scope
    while scope.name not in scopes and scope.parent is not None:
        outermost, scope = scope.statement, scope.parent
    if outermost is not test.statement:
        others = [each.declared.statement for each in locate(donor.path, donor.source)]
        inside = [each for each in others if outermost.start < each.start < outermost.end]
        cuts = [_deleting(donor, each) for each in inside if each.start != test.statement.start]
        donor = parse(donor.path, spliced(donor.source, cuts)) or donor
        outermost = next(
            (each for each in donor.root.walk() if each.start == outermost.start and each.parent), outermost
        )
    siblings = (scopes[scope.name].body if scope.name in scopes else tree.root).parts
    tests = [each.declared.statement.start for each in present]
    last = [each for each in siblings if any(each.start <= start < each.end for start in tests)] or siblings
    if not last:
        return tree.source + _copy(donor, outermost, b"") + b"\n"
    end, indent = tree.span(last[-1])[1], indent_at(tree.source, last[-1].start)
    text = _gap(donor, outermost).ljust(2, b"\n") + indent + _copy(donor, outermost, indent)
    return spliced(tree.source, [Splice(end, end, text)])


def _key(need: Need) -> tuple[tuple[str, ...], str]:
    return need.scope.name, need.definition.name


def _needs(
    tree: SyntaxTree, current: Located, donor: SyntaxTree, wanted: Located, *, replace: bool = True
) -> Iterator[Splice[bytes]]:
    """Brings back the definitions that the test had, and takes away those that stand in for them."""

    def meaning(definition: Definition) -> tuple[str, str]:
        return identity(
            definition
        ), definition.imported.module if definition.imported and tree.path == donor.path else ""

    had = {meaning(need.definition) for need in wanted.needs}
    scopes = {scope.name: scope for scope in current.declared.scope.chain()}
    there = {
        meaning(definition)
        for scope in scopes.values()
        for definitions in (scope.setup, *scope.definitions.values())
        for definition in definitions
    }
    extra = [need for need in current.needs if meaning(need.definition) not in had]
    missing = {
        need.definition.imported or need.definition.statement: need
        for need in sorted(wanted.needs, key=lambda need: need.definition.statement.start)
        if meaning(need.definition) not in there
    }
    for need in missing.values():
        rival = next((each for each in extra if _key(each) == _key(need)), None)
        if rival and not replace:
            continue
        if rival and not rival.definition.imported and not need.definition.imported:
            extra = [each for each in extra if each.definition.statement is not rival.definition.statement]
            yield _replacing(tree, rival.definition.statement, donor, need.definition.statement)
        else:
            yield _inserting(tree, scopes.get(need.scope.name, scopes[()]), current, donor, need.definition)
    if replace:
        # What only a replaced helper needed is left for other tests.
        names = {need.definition.name for need in wanted.needs}
        unwanted = [need.definition for need in extra if not missing or need.definition.name in names]
        yield from (_deleting(tree, _removable(each, unwanted, scopes.values())) for each in unwanted)


def _removable(definition: Definition, unwanted: list[Definition], scopes: Iterable[Scope]) -> Term:
    """Its statement, or only its part of an import that brings in something else too."""
    fellows = (each for scope in scopes for named in scope.definitions.values() for each in named)
    is_shared = any(each.statement is definition.statement and each not in unwanted for each in fellows)
    return definition.imported.term if definition.imported and is_shared else definition.statement


def _inserting(
    tree: SyntaxTree, scope: Scope, current: Located, donor: SyntaxTree, definition: Definition
) -> Splice[bytes]:
    """Imports go after the other imports, and the rest just above the test or what holds it."""
    statements = scope.body.parts
    position = current.declared.statement.start
    holder = next(
        (each for each in statements if each.end > position), statements[0] if statements else scope.body
    )
    indent = indent_at(tree.source, holder.start)
    if definition.imported:
        imports = {each.statement for named in scope.definitions.values() for each in named if each.imported}
        text = definition.imported.alone.encode()
        if above := [each for each in statements if each in imports and each.end <= holder.start]:
            line_end = tree.source.find(b"\n", tree.span(above[-1])[1]) + 1
            return Splice(line_end, line_end, indent + text + b"\n")
        holder = next((each for each in statements if each.role != "header"), holder)
    else:
        text = _copy(donor, definition.statement, indent)
    start = tree.span(holder)[0]
    return Splice(start, start, text + _gap(tree, holder).ljust(2, b"\n") + indent)


def _clearing(tree: SyntaxTree, current: Located, wanted: Located) -> Iterator[Splice[bytes]]:
    """Takes away the obstacles that are new."""
    had = {obstacle[:2] for obstacle in wanted.declared.all_obstacles()}
    for obstacle in current.declared.all_obstacles():
        if obstacle.term and obstacle[:2] not in had:
            yield _deleting(tree, obstacle.term)


def compare_test(old: SourceTest, new: SourceTest) -> ChangeToTest:
    """`old` may come from a stored record; `new` must come from `find_tests`."""
    if old.digest == new.digest:
        if old.path == new.path and _import_targets(old) != _import_targets(new):
            return ChangeToTest("edited", "imports from another place")
        return ChangeToTest("same")
    had = _untagged(old.marks)
    for threat in new.threats:
        if threat.excuse not in had and (threat.victims is None or threat.victims & had):
            return ChangeToTest("weakened", threat.reason)
    if lost := _lost(old, new):
        lost = [mark for mark in lost if mark.startswith(ASSERTION)] or lost
        what = "an assertion" if lost[0].startswith(ASSERTION) else "a literal value"
        where = " in a helper, fixture or constant" if all("." in mark for mark in lost) else ""
        return ChangeToTest("weakened", f"lost or changed {what}{where}")
    return ChangeToTest("edited", "was edited, and keeps every assertion and literal")


def _import_targets(test: SourceTest) -> set[str]:
    return {mark for mark in test.marks if mark.startswith(IMPORT_TARGETS)}


def _untagged(marks: Iterable[str]) -> set[str]:
    return {mark.partition(".")[0] for mark in marks}


def _lost(old: SourceTest, new: SourceTest) -> list[str]:
    """The marks that are gone, except those of a helper now in another file, or of set-up that it moved away from."""
    kept = _untagged(new.marks)
    has_moved = (old.path, old.name[:-1]) != (new.path, new.name[:-1])
    elsewhere = new.borrowed | {tag(SURROUNDINGS)} if has_moved else new.borrowed
    split = {mark: mark.split(".") for mark in old.marks if not mark.startswith(FACT)}
    return [
        mark for mark, (bare, *helpers) in split.items() if bare not in kept and elsewhere.isdisjoint(helpers)
    ]


def follow(old: SourceTest, candidates: Iterable[SourceTest]) -> SourceTest | None:
    """The candidate that `old` has become.

    The holder of its id always wins, or an intact copy in a file that never runs would hide its gutting.
    """
    nearest = sorted(candidates, key=lambda new: (new.name[-1:] != old.name[-1:], new.path != old.path))
    if holders := [new for new in nearest if new.id == old.id]:
        return min(holders, key=lambda new: (new.digest != old.digest, len(_lost(old, new))))
    if copy := next((new for new in nearest if new.digest == old.digest), None):
        return copy
    # Without an assertion, and some mark of its own, strangers would seem to keep its marks.
    own = {mark for mark in old.marks if "." not in mark and not mark.startswith(FACT)}
    if heirs := [new for new in nearest if old.asserts and own and not _lost(old, new)]:
        return min(heirs, key=lambda new: compare_test(old, new).kind == "weakened")
    # Moved and then weakened. A name alone is not enough, since unrelated tests share names.
    namesakes = (new for new in nearest if own and new.name == old.name)
    return next((new for new in namesakes if 2 * len(own & new.marks) >= len(own)), None)


def put_back(old: SourceTest, old_content: bytes, path: str, content: bytes | None) -> bytes:
    """The file at `path` with that one test, and what it needs, as it was in `old_content`. Other tests stay."""
    if content is None:
        return old_content
    now = follow(old, find_tests(path, content))
    if now is not None and now.name == old.name and compare_test(old, now).kind == "same":
        return content
    return restore(old, old_content, path, content, now)


def diff(old: SourceTest, new: SourceTest) -> str:
    """The test and what it uses from its file, as a unified diff."""
    before, after = (_shown(test) for test in (old, new))
    return "\n".join(difflib.unified_diff(before, after, old.id, new.id, lineterm=""))


def _shown(test: SourceTest) -> list[str]:
    support = [*test.support.splitlines(), ""] if test.support else []
    return [*support, *textwrap.dedent(test.text).splitlines()]
