"""A repository's whole history: which commits dropped, softened or skipped a criterion, or passed one unproven."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from enforcer.amendments.ledger import AMENDMENTS_FOLDER, Ledger
from enforcer.amendments.signing import SIGNERS_PATH
from enforcer.check import CheckOptions, amendment_reports, run_check
from enforcer.config import Config
from enforcer.contracts import names
from enforcer.contracts.model import Contract, Criterion
from enforcer.diff import contract_rules
from enforcer.diff.comparison import Comparison
from enforcer.diff.differences import subject
from enforcer.diff.pass_rules import caveat_on
from enforcer.diff.tracking import Tracker, continues
from enforcer.diff.versions import Versions
from enforcer.errors import EnforcerError
from enforcer.findings import Finding
from enforcer.git import Repository, Snapshot
from enforcer.git.history import Commit, FileChange, log
from enforcer.git.sides import Sides, empty_snapshot
from enforcer.git.snapshot import FILE, Entry
from enforcer.pipeline.excuses import identity
from enforcer.pipeline.judging import text_findings, unwaived
from enforcer.report import AmendmentReport, ContractReport, Report, Revision
from enforcer.text import quoted, shell_word

Blobs = dict[str, str | None]
_WORTH_TELLING = (
    *contract_rules.TAMPERING,
    "criterion-deleted",
    "contract-deleted",
    "contract-unreadable",
    "contract-retired",
)


class _Walk:
    def __init__(self, repository: Repository, config: Config) -> None:
        self._repository, self._config = repository, config
        self.versions = Versions(repository, config)
        self._latest: dict[str, Contract] = {}
        self.findings: list[Finding] = []
        self.revisions: list[Revision] = []
        self.amendments: list[AmendmentReport] = []
        # The commit in which each criterion last became passing.
        self.passed_in: dict[tuple[str | None, str], str] = {}

    def visit(self, commit: Commit) -> None:
        files = {path: change for path, change in commit.files.items() if self.versions.reader.dialect(path)}
        is_plain = [self._record(commit, path, change) for path, change in files.items()]
        new = {path: change.after for path, change in commit.files.items()}
        if len(commit.parents) > 1:
            found = self._of_a_merge(commit)
        elif all(is_plain) and not any(path.startswith(AMENDMENTS_FOLDER) for path in new):
            return
        else:
            old = {path: change.before[0] for path, change in commit.files.items()}
            found = self._compare(next(iter(commit.parents), None), old, commit.id, new, tell_amendments=True)
        self._tell(commit, found)

    def _tell(self, commit: Commit, found: list[Finding]) -> None:
        for finding in found:
            fix = f"See `git show {commit.id[:10]} -- {shell_word(finding.path)}`." if finding.fix else ""
            self.findings.append(replace(finding, commit=commit.id, fix=fix))

    def _record(self, commit: Commit, path: str, change: FileChange) -> bool:
        """Note the progress. True where the commit changed no more than statuses, and skipped nothing."""
        parents = [self.versions.readable(path, blob) for blob in change.before]
        contract = self.versions.readable(path, change.after)
        if contract or any(parents):
            counts = (len(contract.criteria), contract.passing) if contract else (0, 0)
            self.revisions.append(
                Revision(commit.id, commit.time, commit.author, commit.subject, path, *counts)
            )
        if contract is None:
            return False
        earlier, self._latest[path] = self._latest.get(path), contract
        parent = parents[0]
        if not any(parents):
            # It was unreadable or absent for a while, or has just moved here.
            parents = [earlier, *self._moved_from(commit, contract)]
        if parent and len(parents) == 1 and _same_terms(parent, contract):
            flipped = [
                new
                for old, new in zip(parent.criteria, contract.criteria, strict=True)
                if old.state != new.state
            ]
            self._note_passes(commit, contract, flipped)
            return all(entry.state != "skip" for entry in flipped) and not contract.is_markdown
        passed = {
            subject(entry)
            for old in parents
            if old and old.key == contract.key
            for entry in old.criteria
            if entry.passing
        }
        self._note_passes(
            commit, contract, [entry for entry in contract.criteria if subject(entry) not in passed]
        )
        return False

    def _moved_from(self, commit: Commit, contract: Contract) -> Iterator[Contract]:
        """A moved list keeps the history of its passes."""
        for path, change in commit.files.items():
            old = (
                self.versions.readable(path, change.before[0])
                if path in self._latest and not change.after
                else None
            )
            if old and continues(old, contract):
                self.passed_in |= {
                    (contract.key, name): at for (key, name), at in self.passed_in.items() if key == old.key
                }
                yield replace(old, path=contract.path)

    def _note_passes(self, commit: Commit, contract: Contract, entries: list[Criterion]) -> None:
        for entry in (entry for entry in entries if entry.passing):
            self.passed_in[contract.key, subject(entry)] = commit.id
            if (caveat := caveat_on(contract.path, entry)) and caveat.severity == "error":
                self._tell(commit, [caveat])

    def _blobs(self, commit: str | None, paths: list[str]) -> Blobs:
        found = {path: self._repository.find_object(f"{commit}:{path}") if commit else None for path in paths}
        return {path: blob[0] if blob else None for path, blob in found.items()}

    def _snapshot(self, blobs: Blobs, commit: str | None) -> Snapshot:
        entries = {path: Entry(FILE, blob) if blob else None for path, blob in blobs.items()}
        return empty_snapshot(self._repository).with_entries(entries, commit)

    def _compare(
        self, parent: str | None, old: Blobs, commit: str, new: Blobs, tell_amendments: bool = False
    ) -> list[Finding]:
        both = Sides(self._snapshot(old, parent), self._snapshot(new, commit), frozenset(new))
        has_amendments = any(path.startswith(AMENDMENTS_FOLDER) for path in new)
        signers = self._snapshot(self._blobs(parent, [SIGNERS_PATH] * has_amendments), parent)
        ledger = Ledger(both.base, both.head, signers=signers)
        paths = sorted(filter(self.versions.reader.dialect, new))
        tracker = Tracker(self.versions, both, ledger.covers)
        tracker.start(paths)
        lineages = tuple(tracker.finish(paths))
        comparison = Comparison(
            self._repository, *both, self._config, (), lineages, unreadable=tuple(tracker.unreadable.items())
        )
        ended = (
            contract_rules.ended(lineage, unproven=False)
            for lineage in lineages
            if lineage.fate not in ("live", "unreadable")
        )
        if tell_amendments:
            self.amendments += (report._replace(commit=commit) for report in amendment_reports(ledger))
        found = unwaived([*text_findings(comparison), *ended], comparison, ledger)
        return [finding for finding in found if finding.rule in _WORTH_TELLING]

    def _of_a_merge(self, commit: Commit) -> list[Finding]:
        """What the merge did to one parent's lists that the other parent had not done."""
        first, second = commit.parents[:2]
        ours, theirs = (self._blobs(parent, sorted(self._latest)) for parent in (first, second))
        paths = [path for path in ours if ours[path] != theirs[path] or path in commit.files]
        fork = self._repository.merge_base(first, second) if paths else None
        start, result = self._blobs(fork, paths), self._blobs(commit.id, paths)
        taken_whole = {
            path
            for path in paths
            for mine, other in ((ours, theirs), (theirs, ours))
            if (result[path], start[path]) == (mine[path], other[path])
        }
        paths = [path for path in paths if path not in taken_whole]
        found: dict[Hashable, Finding] = {}
        for parent, other in ((first, second), (second, first)) if paths else ():
            start, mine, others, result = (
                self._blobs(tip, paths) for tip in (fork, parent, other, commit.id)
            )
            excused = set(map(identity, self._compare(fork, start, other, others)))
            found |= {
                identity(entry): entry
                for entry in self._compare(parent, mine, commit.id, result)
                if identity(entry) not in excused
            }
        return list(found.values())


def _same_terms(old: Contract, new: Contract) -> bool:
    def locked(contract: Contract) -> object:
        return contract.terms, contract.branch, contract.draft, [clause.text for clause in contract.clauses]

    return locked(old) == locked(new)


def _unproven(report: ContractReport, walk: _Walk) -> Iterator[Finding]:
    contract = report.contract
    for entry in contract.criteria:
        if entry.passing and not report.is_proven(entry):
            yield Finding(
                "evidence-missing",
                contract.path,
                f"Marked as passing, and still without evidence: {quoted(entry.claim)}.",
                f"Prove it with `enforcer verify {shell_word(entry.label)} -- COMMAND`.",
                entry.line,
                criterion=entry.label,
                severity="warning",
                commit=walk.passed_in.get((contract.key, subject(entry))),
            )


def audit(
    repository: Repository, progress: Callable[[int, int], None] | None = None, head: str = "HEAD"
) -> Report:
    """Each commit is compared with its parent, under head's configuration. Evidence is judged as it stands at head."""
    if head == "HEAD" and repository.resolve(head) is None:
        raise EnforcerError("This repository has no commits yet.", "Commit your list, then audit again.")
    tip = repository.commit(head)
    now = run_check(repository, CheckOptions(exact_base=tip, head=tip, thorough=True, replay_elsewhere=True))
    walk = _Walk(repository, now.config)
    patterns = (
        []
        if walk.versions.reader.patterns
        else [f":(icase)*{needle}*" for needle in (*names.NEEDLES, ".md", AMENDMENTS_FOLDER)]
    )
    commits = log(repository, "--full-history", tip, paths=patterns)
    for number, commit in enumerate(commits, 1):
        walk.visit(commit)
        if progress:
            progress(number, len(commits))
    found = [*walk.findings, *(finding for report in now.contracts for finding in _unproven(report, walk))]
    order = {commit.id: number for number, commit in enumerate(commits)}
    graded = sorted(
        filter(None, map(now.config.grade, found)),
        key=lambda entry: order.get(entry.commit or "", len(order)),
    )
    shallow = "This clone is shallow, so older commits were not audited. Run `git fetch --unshallow` first."
    return replace(
        now,
        findings=tuple(graded),
        base=None,
        amendments=tuple(walk.amendments),
        notices=(shallow,) * repository.is_shallow,
        history=tuple(walk.revisions),
    )
