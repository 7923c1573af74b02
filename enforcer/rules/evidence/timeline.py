"""When, within the checked range, each file took each of its contents."""

from collections import defaultdict
from typing import NamedTuple

from enforcer.contracts.history.comparison import Comparison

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

    def arrival(self, path: str) -> int:
        """When the file became what it is in head. Uncommitted work comes last."""
        moment, blob = self.versions.get(path, [Version(self._now, None)])[-1]
        return moment if blob == self._head.blob_id(path) else self._now
