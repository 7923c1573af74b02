"""What became of a test between two versions."""

import difflib
import textwrap
from collections.abc import Iterable

from enforcer.source.marks import IMPORT_TARGETS, SURROUNDINGS, tag
from enforcer.source.model import ASSERTION, FACT, ChangeToTest, SourceTest
from enforcer.source.restoring import restore
from enforcer.source.tests import find_tests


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
