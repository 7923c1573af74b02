"""What each step of a change did to the product, which is what a test may follow."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.errors import EnforcerError
from enforcer.core.git import bases
from enforcer.core.git.derived import Derivation
from enforcer.core.git.history import Commit, log
from enforcer.core.git.repository import content_hash
from enforcer.core.paths import may_be_policy
from enforcer.core.patterns import regex
from enforcer.core.text import text_hash
from enforcer.evidence.inventory import Inventory, is_note
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.source.renames import Vocabulary

# The tools' own files, and those with no ending, such as LICENSE.
_NOT_PRODUCT = regex(r"(?:^|/)(?:\.|[^./]*$)")
_MOST_EARLIER = 20
_VOCABULARY: "Derivation[Vocabulary]" = Derivation("vocabularies")


class Edit(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


class ProductChanges:
    """A moment is the index of a commit in the range. The one after the last is what is not yet committed."""

    def __init__(self, comparison: Comparison, timeline: Timeline, head: Inventory) -> None:
        self._comparison, self._timeline, self._head = comparison, timeline, head
        self.now = len(comparison.commits)
        self.alters = cache(self._alters)
        self.names = cache(self._names)

    def _alters(self, moment: int) -> bool:
        return any(map(_changes_behaviour, self._edits(moment)))

    def altered_since(self, moment: int, test: SourceTest) -> bool:
        """Whether the product changed after the test took the form that it had at that moment."""
        if any(map(self.alters, range(moment + 1, self.now + 1))):
            return True
        commits = self._unmerged_after(test) if moment == AT_BASE else []
        return any(_changes_behaviour(edit) for commit in commits for edit in self._of_commit(commit))

    def _names(self, moment: int) -> "tuple[Vocabulary, Vocabulary]":
        """Before and after, in the files that changed then."""
        from enforcer.source.renames import vocabulary

        def of(files: list[tuple[str, bytes | None]]) -> "Vocabulary":
            key = text_hash(repr([(path, content and content_hash(content)) for path, content in files]))
            return self._comparison.repository.derived.get(_VOCABULARY, key, lambda: vocabulary(files))

        edits = list(self._edits(moment))
        return of([(one.path, one.before) for one in edits]), of([(one.path, one.after) for one in edits])

    def _unmerged_after(self, test: SourceTest) -> Iterator[Commit]:
        """A commit's check has no range, though the branch may have changed the product a commit earlier."""
        repository, tip = self._comparison.repository, self._comparison.base.commit
        if self._comparison.commits or tip is None:
            return
        with suppress(EnforcerError):
            ends = filter(None, [bases.branch_point(repository, tip)])
            for commit in reversed(log(repository, f"-{_MOST_EARLIER}", tip, *(f"^{end}" for end in ends))):
                change = commit.files.get(test.path)
                if change and not any(self._has(blob, test) for blob in change.before):
                    return
                yield commit

    def _has(self, blob: str | None, test: SourceTest) -> bool:
        return b"".join(test.text.encode().split()) in b"".join((self._read(blob) or b"").split())

    def _edits(self, moment: int) -> Iterator[Edit]:
        comparison = self._comparison
        if moment < self.now:
            yield from self._of_commit(comparison.commits[moment])
            return
        for path in sorted(comparison.changed.union(self._timeline.versions)):
            versions = self._timeline.versions.get(path)
            before = versions[-1].blob if versions else comparison.base.blob_id(path)
            is_there = path in comparison.head
            if before != comparison.head.blob_id(path) and self._is_product(
                path, None if is_there else before
            ):
                yield Edit(path, self._read(before), comparison.head.read(path))

    def _of_commit(self, commit: Commit) -> Iterator[Edit]:
        for path, change in commit.files.items():
            before = change.before[0] if change.before else None
            if self._is_product(path, change.after or before):
                yield Edit(path, self._read(before), self._read(change.after))

    def _is_product(self, path: str, blob: str | None) -> bool:
        is_program = path.startswith(("bin/", "scripts/")) or "/bin/" in path
        is_aside = ((is_note(path) or _NOT_PRODUCT.search(path)) and not is_program) or may_be_policy(path)
        return not is_aside and self._head.role(path, blob) == "work"

    def _read(self, blob: str | None) -> bytes | None:
        return self._comparison.repository.read_object(blob) if blob else None


def _changes_behaviour(edit: Edit) -> bool:
    """Comments and formatting do not, nor does a test in the work's own file, as in Rust."""
    if not language_of(edit.path):
        return (edit.before or b"").split() != (edit.after or b"").split()
    from enforcer.source.tests import without_tests

    return without_tests(edit.path, edit.before or b"") != without_tests(edit.path, edit.after or b"")
