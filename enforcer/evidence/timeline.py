"""When, within the checked range, each file took each of its contents, and so whether an artifact is fresh."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from enforcer.artifacts import kind_of
from enforcer.contracts.folders import unmarked
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.history import FileChange, log
from enforcer.core.paths import is_receipt

AT_BASE = -1


class Version(NamedTuple):
    moment: int  # the index of its commit
    blob: str | None


class Timeline:
    def __init__(self, comparison: Comparison) -> None:
        self._head, self._now = comparison.head, len(comparison.commits)
        self.moments = {commit.id: moment for moment, commit in enumerate(comparison.commits)}
        versions = defaultdict(list)
        for moment, commit in enumerate(comparison.commits):
            for path, change in commit.files.items():
                versions[path].append(Version(moment, change.after))
        self.versions: dict[str, list[Version]] = dict(versions)
        for path in filter(is_receipt, versions):
            home, name, file = f"/{path}".rsplit("/", 2)
            if (plain := unmarked(name)) != name:
                self._join(path, f"{home}/{plain}/{file}"[1:])

    def _join(self, *paths: str) -> None:
        """A receipt has one history under both spellings of its folder. Moving it between them deletes nothing."""
        versions = [version for path in paths for version in self.versions.get(path, ())]
        written = {moment for moment, blob in versions if blob}
        kept = (version for version in versions if version.blob or version.moment not in written)
        self.versions |= dict.fromkeys(paths, sorted(kept, key=lambda version: version.moment))

    def arrival(self, path: str) -> int:
        """When the file became what it is in head. Uncommitted work comes last."""
        moment, blob = self.versions.get(path, [Version(self._now, None)])[-1]
        return moment if blob == self._head.blob_id(path) else self._now


class Freshness:
    def __init__(self, comparison: Comparison, previous_commit_counts: bool) -> None:
        self._comparison = comparison
        self._previous_commit_counts = previous_commit_counts

    def is_new(self, path: str, blob: str | None, earlier: list[str]) -> bool:
        """`earlier` is what the base already offered for the same criterion."""
        base, head = self._comparison.base, self._comparison.head
        if blob is None or blob == base.blob_id(path):
            return False
        # Two honest logs can be identical, but a renamed file, or a picture that the base had, is old.
        twins = base.paths_of(blob)
        return not any(twin in earlier or twin not in head or kind_of(path) == "picture" for twin in twins)

    @cached_property
    def _previous_commit(self) -> dict[str, FileChange]:
        base = self._comparison.base.commit
        if not (base and self._previous_commit_counts):
            return {}
        return log(self._comparison.repository, "-1", base)[0].files

    def came_just_before(self, path: str) -> bool:
        """Whether the previous commit added it: some tools commit the evidence first, and the status after."""
        files = self._previous_commit
        if path not in files or (blob := files[path].after) is None:
            return False
        was_renamed = any(blob in change.before for change in files.values())
        is_copy = kind_of(path) == "picture" and not files.keys() >= set(self._comparison.base.paths_of(blob))
        return not (was_renamed or is_copy)

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._comparison)

    def follows(self, path: str, amendment: str) -> bool:
        """Whether the artifact is no older than the amendment."""
        return self._timeline.arrival(path) >= self._timeline.arrival(amendment)
