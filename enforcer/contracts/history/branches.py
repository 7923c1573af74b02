"""What the other lines of history hold. Git is asked only where two entries contend for one place."""

from functools import cache, cached_property

from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.git import bases
from enforcer.core.git.history import literal, log
from enforcer.core.git.snapshot import CommitFiles, Sides


class Branches:
    def __init__(self, versions: Versions, sides: Sides) -> None:
        self._versions, self._repository = versions, versions.repository
        self.base, self._head = sides.base.commit, sides.head.commit
        # False where the base is compared with its child, as in the commit hook and in an audit.
        self.has_commits = False
        # A whole list may contend, entry by entry.
        self._merge_base, self._past_terms = cache(self._repository.merge_base), cache(self._read_past)

    @cached_property
    def merged(self) -> list[str]:
        """Where head is a merge, or is about to be one: its parents beside the base."""
        if self._head is None:
            return [commit for commit in bases.merging(self._repository) if commit != self.base]
        parents = self._repository.parents(self._head)
        is_compared_with_one = self.base in parents and not self.has_commits
        return [parent for parent in parents if parent != self.base] if is_compared_with_one else []

    @cached_property
    def is_a_range(self) -> bool:
        """Whether the base is where the work will be merged, and not merely one side of a merge."""
        return self.has_commits and not (self._head is None and bases.merging(self._repository))

    @cached_property
    def trunk(self) -> str | None:
        default = bases.default_branch(self._repository)
        return default and self._repository.resolve(default)

    def _descends(self, commit: str, earlier: str) -> bool:
        return self._merge_base(earlier, commit) == earlier

    def is_apart(self, earlier: str | None, commit: str) -> bool:
        """Whether the commit was made without sight of an earlier one, which a force-push has not replaced by it."""
        if earlier is None or self._descends(commit, earlier):
            return False
        tips = [self._head] if self._head else ["HEAD", *bases.merging(self._repository)]
        return earlier == self.base or any(self._descends(tip, earlier) for tip in tips)

    def fork(self, commit: str) -> str | None:
        return self.base and self._merge_base(self.base, commit)

    def entries(self, commit: str | None, like: Contract) -> tuple[Criterion, ...]:
        version = self.version(commit, like)
        return version.criteria if version else ()

    def version(self, commit: str | None, like: Contract) -> Contract | None:
        """The same list, as that commit has it."""
        found = commit and CommitFiles(self._repository, commit).find(like.path)
        version = self._versions.readable(like.path, found[0], commit) if found else None
        return version if version and version.key == like.key else None

    def once_had(self, commit: str, other: str, path: str, entry: Criterion) -> bool:
        """Whether the commit's line of history had the entry where it parted from the other's, or since."""
        return entry.terms in self._past_terms(commit, self._merge_base(commit, other), path)

    def _read_past(self, commit: str, fork: str | None, path: str) -> set[Terms]:
        own = log(self._repository, commit, *([f"^{fork}"] if fork else []), paths=[literal(path)])
        changes = [each.files[path] for each in own if path in each.files]
        blobs = {blob for change in changes for blob in (*change.before, change.after)}
        if found := fork and CommitFiles(self._repository, fork).find(path):
            blobs.add(found[0])
        versions = (self._versions.readable(path, blob) for blob in blobs)
        return {terms for version in versions if version for terms in version.terms}
