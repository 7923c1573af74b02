"""A repository's whole history: which commits dropped, softened or skipped a criterion, or passed it unproven."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from enforcer.amendments.ledger import Ledger, unwaived
from enforcer.check import CheckOptions, amendment_reports, run_check
from enforcer.check.blame import blamed_on_a_merge
from enforcer.check.findings import ending_findings, text_findings
from enforcer.check.report import AmendmentReport, ContractReport, Report, Revision
from enforcer.commands.abandoned import empty_ticks
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.history.tracker import Tracker
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Contract
from enforcer.contracts.names import related_to, spec_tool
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import Commit
from enforcer.core.git.snapshot import FILE, CommitFiles, Entry, Sides, empty_snapshot
from enforcer.core.paths import AMENDMENTS_FOLDER, SIGNERS_PATH
from enforcer.core.progress import tracked
from enforcer.core.text import quoted, shell_word
from enforcer.evidence.origins import ListHistory
from enforcer.rules.wording import files as file_rules
from enforcer.rules.wording.passes import caveat_on

_Blobs = dict[str, str | None]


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

        def against(parent: str) -> list[Finding]:
            """With the amendments that the merge brings to that side."""
            had, has = (
                CommitFiles(self._repository, each).under(AMENDMENTS_FOLDER) for each in (parent, commit.id)
            )
            return self._between([*paths, *set(has).difference(had)], parent, commit.id)

        return blamed_on_a_merge(self._repository, (first, second), against, between)

    def _between(self, paths: list[str], old: str | None, new: str) -> list[Finding]:
        return self._compare(old, self._blobs(old, paths), new, self._blobs(new, paths))

    def _blobs(self, commit: str | None, paths: list[str]) -> _Blobs:
        found = {path: self._repository.find_object(f"{commit}:{path}") if commit else None for path in paths}
        return {path: blob[0] if blob else None for path, blob in found.items()}

    def _snapshot(self, blobs: _Blobs, commit: str | None) -> Snapshot:
        entries = {path: Entry(FILE, blob) if blob else None for path, blob in blobs.items()}
        return empty_snapshot(self._repository).with_entries(entries, commit)

    def _with_deltas(self, head: Snapshot, commit: str, paths: list[str]) -> Snapshot:
        """What a feature's verdict rests on, though the commit left it alone: deltas, standing specs, archives."""
        files = CommitFiles(self._repository, commit)
        related = [other for path in paths if spec_tool(path) for other in related_to(path, files)]
        entries = {path: Entry(FILE, blob) for path, blob in self._blobs(commit, related).items() if blob}
        return head.with_entries(entries, commit)

    def _compare(
        self, parent: str | None, old: _Blobs, commit: str, new: _Blobs, tell_amendments: bool = False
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
        # An unstarted list does not excuse the loss of the one whose place it took.
        planned -= {lineage.last.path for lineage in lineages if not lineage.is_planning}
        return [finding for finding in found if finding.family != "remark" and finding.path not in planned]


class HistoryWalk:
    def __init__(self, repository: Repository, config: Config) -> None:
        self.versions = Versions(repository, config)
        self.checker = CommitChecker(repository, config, self.versions)
        self.lists = ListHistory(self.versions)
        self.findings: list[Finding] = []
        self.revisions: list[Revision] = []

    def visit(self, commit: Commit) -> None:
        steps = self.lists.visit(commit)
        for path, step in steps.items():
            if step.contract or step.was_a_list:
                self._add_revision(commit, path, step.contract)
            caveats = filter(None, (caveat_on(path, entry) for entry in step.passed))
            self._tell(commit, [caveat for caveat in caveats if caveat.severity == "error"])
        is_plain = all(step.is_plain for step in steps.values())
        if len(commit.parents) > 1:
            self._tell(commit, self.checker.of_a_merge(commit, sorted(self.lists.latest)))
        elif not is_plain or any(path.startswith(AMENDMENTS_FOLDER) for path in commit.files):
            self._tell(commit, self.checker.of_a_commit(commit))

    def _tell(self, commit: Commit, found: list[Finding]) -> None:
        for finding in found:
            fix = f"See `git show {commit.id[:10]} -- {shell_word(finding.path)}`." if finding.fix else ""
            self.findings.append(replace(finding, commit=commit.id, fix=fix))
        if found and not (self.revisions and self.revisions[-1].commit == commit.id):
            # A merge that kept one side, or a file born unreadable. Reports take a commit's title from here.
            path = found[0].path
            self._add_revision(commit, path, self._readable_in(commit, path))

    def _readable_in(self, commit: Commit, path: str) -> Contract | None:
        blob = self.versions.repository.find_object(f"{commit.id}:{path}")
        return self.versions.readable(path, blob[0] if blob else None, commit.id)

    def _add_revision(self, commit: Commit, path: str, contract: Contract | None) -> None:
        counts = (len(contract.criteria), contract.passing) if contract else (0, 0)
        self.revisions.append(Revision(commit.id, commit.time, commit.author, commit.subject, path, *counts))


def _unproven(report: ContractReport, walk: HistoryWalk) -> Iterator[Finding]:
    contract = report.contract
    for entry in contract.criteria:
        if entry.passing and not report.is_proven(entry):
            yield Finding(
                "evidence-missing",
                contract.path,
                f"Marked as passing, and still without evidence: {quoted(entry.claim)}.",
                f"Find its tests with `enforcer adopt`, or run `enforcer verify {shell_word(entry.label)} -- COMMAND`.",
                entry.line,
                criterion=entry.label,
                severity="warning",
                commit=walk.lists.passed_in.get((contract.key, subject(entry))),
            )


def audit(repository: Repository, head: str = "HEAD") -> Report:
    """Each commit is compared with its parent, under head's configuration. Evidence is judged as it stands at head."""
    if head == "HEAD" and repository.resolve(head) is None:
        raise EnforcerError("This repository has no commits yet.", "Commit your list, then audit again.")
    tip = repository.commit(head)
    now = run_check(repository, CheckOptions(exact_base=tip, head=tip, replay_elsewhere=True))
    walk = HistoryWalk(repository, now.config)
    commits = walk.lists.commits(tip)
    for commit in tracked("Reading commits", commits, len(commits)):
        walk.visit(commit)
    found = [*walk.findings, *(finding for report in now.contracts for finding in _unproven(report, walk))]
    found += empty_ticks(now, walk.lists, tip)
    # No commit shows a list that is only linked to.
    named = {finding.path for finding in found}
    found += (each for each in now.findings if each.rule == "contract-unreadable" and each.path not in named)
    order = {commit.id: number for number, commit in enumerate(commits)}
    graded = sorted(
        filter(None, map(now.config.grade, found)),
        key=lambda entry: (not entry.with_pass, order.get(entry.commit or "", len(order))),
    )
    shallow = "This clone is shallow, so older commits were not audited. Run `git fetch --unshallow` first."
    return replace(
        now,
        findings=tuple(graded),
        base=None,
        amendments=tuple(walk.checker.amendments),
        notices=(shallow,) if repository.is_shallow else (),
        history=tuple(walk.revisions),
    )
