"""Going through a history oldest first, keeping its progress and the commit that made each pass."""

from collections.abc import Iterator
from dataclasses import replace

from enforcer.check.report import Revision
from enforcer.commands.audit.commits import CommitChecker
from enforcer.contracts.history.succession import continues
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.history import Commit, FileChange
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.core.text import shell_word
from enforcer.rules.wording.passes import caveat_on


class Walk:
    def __init__(self, repository: Repository, config: Config) -> None:
        self.versions = Versions(repository, config)
        self.checker = CommitChecker(repository, config, self.versions)
        self._latest: dict[str, Contract] = {}
        self.findings: list[Finding] = []
        self.revisions: list[Revision] = []
        # The commit in which each criterion last became passing.
        self.passed_in: dict[tuple[str | None, str], str] = {}

    def visit(self, commit: Commit) -> None:
        files = self.versions.touched(commit)
        is_plain = [self._record(commit, path, change) for path, change in files.items()]
        if len(commit.parents) > 1:
            self._tell(commit, self.checker.of_a_merge(commit, sorted(self._latest)))
        elif not all(is_plain) or any(path.startswith(AMENDMENTS_FOLDER) for path in commit.files):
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

    def _record(self, commit: Commit, path: str, change: FileChange) -> bool:
        """Note the progress. True where the commit changed no more than statuses, and skipped nothing."""
        parents = self.versions.parents(commit, path, change)
        contract = self.versions.readable(path, change.after, commit.id)
        if contract or any(parents):
            self._add_revision(commit, path, contract)
        if contract is None:
            return False
        earlier, self._latest[path] = self._latest.get(path), contract
        if len(parents) == 1 and (parent := parents[0]) and _locked(parent) == _locked(contract):
            pairs = zip(parent.criteria, contract.criteria, strict=True)
            flipped = [new for old, new in pairs if old.state != new.state]
            self._note_passes(commit, contract, flipped)
            return all(entry.state != "skip" for entry in flipped) and not contract.is_markdown
        if not any(parents):
            # It was unreadable or absent for a while, or has just moved here.
            parents = [earlier, *self._moved_from(commit, contract)]
        same_list = (old for old in parents if old and old.key == contract.key)
        passed = {subject(entry) for old in same_list for entry in old.criteria if entry.passing}
        self._note_passes(
            commit, contract, [entry for entry in contract.criteria if subject(entry) not in passed]
        )
        return False

    def _moved_from(self, commit: Commit, contract: Contract) -> Iterator[Contract]:
        """A moved list keeps the history of its passes."""
        for path, change in commit.files.items():
            if change.after or path not in self._latest:
                continue
            old = self.versions.readable(path, change.before[0])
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


def _locked(contract: Contract) -> object:
    """Equal for two versions that differ in statuses and bookkeeping at most."""
    lists = [entry.place[0] for entry in contract.criteria] if contract.main_lists else []
    return (
        contract.terms,
        lists,
        contract.branch,
        contract.draft,
        [clause.text for clause in contract.clauses],
    )
