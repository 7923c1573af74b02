"""Whether an artifact was made for this change."""

from functools import cached_property

from enforcer.diff.comparison import Comparison
from enforcer.evidence.artifacts import kind_of
from enforcer.git.history import log


class Freshness:
    def __init__(self, comparison: Comparison, previous_commit_counts: bool) -> None:
        self._comparison = comparison
        self._previous_commit_counts = previous_commit_counts

    @cached_property
    def _previous_commit(self) -> frozenset[str]:
        """Some tools commit the work and its evidence first, and flip the status afterwards."""
        base = self._comparison.base.commit
        commits = (
            log(self._comparison.repository, "-1", base) if base and self._previous_commit_counts else []
        )
        return frozenset(path for commit in commits for path in commit.files)

    def is_new(self, path: str, blob: str | None, earlier: list[str]) -> bool:
        """`earlier` is what the base already offered for the same criterion."""
        base, head = self._comparison.base, self._comparison.head
        if blob is None or blob == base.blob_id(path):
            return False
        # Two honest logs can be identical, but a renamed file, or a picture that the base had, is old.
        twins = base.paths_of(blob)
        return not any(twin in earlier or twin not in head or kind_of(path) == "picture" for twin in twins)

    def came_just_before(self, path: str) -> bool:
        return path in self._previous_commit

    @cached_property
    def _last_touched(self) -> dict[str, tuple[int, str | None]]:
        commits = enumerate(self._comparison.commits)
        return {
            path: (number, change.after)
            for number, commit in commits
            for path, change in commit.files.items()
        }

    def _moment(self, path: str) -> int:
        number, blob = self._last_touched.get(path, (0, None))
        return (
            number if blob and blob == self._comparison.head.blob_id(path) else len(self._comparison.commits)
        )

    def follows(self, path: str, amendment: str) -> bool:
        """Whether the artifact is no older than the amendment."""
        return self._moment(path) >= self._moment(amendment)
