"""What one past commit did to the contracts, judged from its own files alone."""

from functools import partial

from enforcer.check import amendment_reports
from enforcer.check.applying import ending_findings, text_findings
from enforcer.check.merges import blamed_on_a_merge
from enforcer.check.report import AmendmentReport
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.history.tracking import Tracker
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.names import spec_tool
from enforcer.contracts.spec_paths import related_to
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import Commit
from enforcer.core.git.sides import Sides, empty_snapshot
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.core.git.trees import CommitFiles
from enforcer.core.paths import AMENDMENTS_FOLDER, SIGNERS_PATH
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.waiving import unwaived
from enforcer.rules.wording import files as file_rules

Blobs = dict[str, str | None]


class CommitChecker:
    def __init__(self, repository: Repository, config: Config, versions: Versions) -> None:
        self._repository, self._config, self._versions = repository, config, versions
        self.amendments: list[AmendmentReport] = []

    def of_a_commit(self, commit: Commit) -> list[Finding]:
        old = {path: change.before[0] for path, change in commit.files.items()}
        new = {path: change.after for path, change in commit.files.items()}
        return self._compare(next(iter(commit.parents), None), old, commit.id, new, tell_amendments=True)

    def of_a_merge(self, commit: Commit, contracts: list[str]) -> list[Finding]:
        """What the merge did to one parent's lists that the other parent had not done."""
        first, second = commit.parents[:2]
        ours, theirs = self._blobs(first, contracts), self._blobs(second, contracts)
        paths = [path for path in contracts if ours[path] != theirs[path] or path in commit.files]
        if not paths:
            return []
        fork = self._repository.merge_base(first, second)
        start, result = self._blobs(fork, paths), self._blobs(commit.id, paths)
        # Where only one side changed a file and the merge took that side, the merge did nothing.
        paths = [
            path
            for path in paths
            if (result[path], start[path]) not in ((ours[path], theirs[path]), (theirs[path], ours[path]))
        ]
        if not paths:
            return []
        between = partial(self._between, paths)
        return blamed_on_a_merge(
            self._repository, (first, second), lambda parent: between(parent, commit.id), between
        )

    def _between(self, paths: list[str], old: str | None, new: str) -> list[Finding]:
        return self._compare(old, self._blobs(old, paths), new, self._blobs(new, paths))

    def _blobs(self, commit: str | None, paths: list[str]) -> Blobs:
        found = {path: self._repository.find_object(f"{commit}:{path}") if commit else None for path in paths}
        return {path: blob[0] if blob else None for path, blob in found.items()}

    def _snapshot(self, blobs: Blobs, commit: str | None) -> Snapshot:
        entries = {path: Entry(FILE, blob) if blob else None for path, blob in blobs.items()}
        return empty_snapshot(self._repository).with_entries(entries, commit)

    def _with_deltas(self, head: Snapshot, commit: str, paths: list[str]) -> Snapshot:
        """What a feature's verdict rests on, though the commit left it alone: deltas, standing specs, archives."""
        files = CommitFiles(self._repository, commit)
        related = [other for path in paths if spec_tool(path) for other in related_to(path, files)]
        entries = {path: Entry(FILE, blob) for path, blob in self._blobs(commit, related).items() if blob}
        return head.with_entries(entries, commit)

    def _compare(
        self, parent: str | None, old: Blobs, commit: str, new: Blobs, tell_amendments: bool = False
    ) -> list[Finding]:
        both = Sides(self._snapshot(old, parent), self._snapshot(new, commit), frozenset(new))
        has_amendments = any(path.startswith(AMENDMENTS_FOLDER) for path in new)
        signers = self._snapshot(self._blobs(parent, [SIGNERS_PATH] if has_amendments else []), parent)
        ledger = Ledger(both.base, both.head, signers=signers)
        paths = sorted(filter(self._versions.reader.dialect, new))
        both = both._replace(head=self._with_deltas(both.head, commit, paths))
        tracker = Tracker(self._versions, both, ledger.covers)
        tracker.start(paths)
        lineages = tuple(tracker.finish(paths))
        comparison = Comparison(
            self._repository, *both, self._config, (), lineages, unreadable=tuple(tracker.unreadable.items())
        )
        ended = [
            finding
            for lineage in lineages
            if lineage.fate not in ("live", "unreadable", "moved")
            for finding in ending_findings(lineage, comparison, unproven=False)
        ]
        for lineage in (lineage for lineage in lineages if lineage.fate == "moved"):
            ended += file_rules.moved(lineage, unproven=())
        if tell_amendments:
            self.amendments += (report._replace(commit=commit) for report in amendment_reports(ledger))
        found = unwaived([*text_findings(comparison), *ended], comparison, ledger)
        planned = {lineage.last.path for lineage in lineages if lineage.is_planning}
        return [finding for finding in found if finding.family != "remark" and finding.path not in planned]
