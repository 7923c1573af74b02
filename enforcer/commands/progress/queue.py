"""Which criterion to work on next: by priority and dependencies, and not one that another worktree has taken."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from math import inf
from pathlib import Path

from enforcer.amendments.requests import request_path
from enforcer.check.report import ContractReport, Report
from enforcer.contracts.edits import reread
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion, open_dependencies
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_together
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.snapshot import CommitFiles
from enforcer.core.paths import CONFIG_PATH, OWN_FOLDER, REQUESTS_FOLDER
from enforcer.evidence.checks import own_check

_FOLDER = f"{OWN_FOLDER}worktree/"
_CLAIM = f"{_FOLDER}claim.json"
_VERSION = 1
# A claim lapses, because an agent that was stopped never gives its criterion back.
_CLAIM_HOURS = 4


def take_next(
    report: Report, entry: ContractReport, among: list[Criterion] | None = None
) -> Criterion | None:
    """The next criterion, for an agent that is about to work on it. Other worktrees then pass it over."""
    assert report.snapshot
    worktrees = Worktrees(report.snapshot.repository)
    with worktrees.in_turn():
        criterion = next_criterion(report, entry, among)
        worktrees.claim(entry.contract, criterion)
    return criterion


def next_criterion(
    report: Report, entry: ContractReport, among: list[Criterion] | None = None
) -> Criterion | None:
    """None for a draft, or when all that is left waits on a person, a dependency or another worktree."""
    if entry.contract.draft:
        return None
    remaining, asked = entry.to_do if among is None else among, requested(report, entry)
    parents = {parent.position for criterion in remaining if (parent := parent_of(entry.contract, criterion))}

    assert report.snapshot
    own = Worktrees(report.snapshot.repository).own(entry.contract)
    passed_over = asked | taken_elsewhere(report, entry).keys()

    def urgency(criterion: Criterion) -> tuple[int, bool, bool, bool, float]:
        proof = entry.proofs.get(criterion.position)
        # A broken or unsupported new pass blocks the rest. One that only needs better proof can wait.
        kind = 1 if proof is None else 0 if proof.level == "none" and (proof.new or proof.check) else 2
        parent = parent_of(entry.contract, criterion)
        # Subtasks go before their task, and after what it depends on. An anti-criterion judges finished work.
        early = criterion.position in parents or bool(
            parent and open_dependencies(entry.contract, parent, subtasks=False)
        )
        is_another = own is None or criterion_name(entry.contract, criterion) != own
        priority = inf if criterion.priority is None else criterion.priority
        return kind, criterion.terms.negative, early, is_another, priority

    ready = (
        item
        for item in remaining
        if item.position not in passed_over and not open_dependencies(entry.contract, item)
    )
    return min(ready, key=urgency, default=None)


def taken_elsewhere(report: Report, entry: ContractReport) -> dict[int, Path]:
    """By position, the other worktree that has it. A pass that this branch made is its own to prove."""
    assert report.snapshot
    ours = {position for position, proof in entry.proofs.items() if proof.new}
    candidates = [criterion for criterion in entry.to_do if criterion.position not in ours]
    return Worktrees(report.snapshot.repository).taken(entry.contract, candidates)


def requested(report: Report, entry: ContractReport) -> set[int]:
    """The positions of the criteria with an open request, or whose check needs the server that one asks for."""
    labels = (one.criterion for one in report.requests if one.contract == entry.path and not one.kept)
    waiting = [criterion for criterion in map(entry.contract.find, labels) if criterion]
    if not report.config.verify.server and any(request.file == CONFIG_PATH for request in report.requests):
        waiting += (one for one in entry.to_do if (check := own_check(one, None)) and check.uses_server)
    return {criterion.position for criterion in waiting}


def parent_of(contract: Contract, criterion: Criterion) -> Criterion | None:
    return contract.by_id.get(criterion.id.rpartition(".")[0]) if criterion.id else None


class Worktrees:
    """Keeps agents in parallel worktrees off each other's criteria.

    Each notes what it has taken in an ignored file of its own worktree, because `.git` may be read-only.
    """

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        git_dir = repository.git_dir
        self._shared = git_dir.parent if (git_dir / "commondir").is_file() else git_dir / "worktrees"
        self._others = dict(self._list()) if self._shared.is_dir() else {}

    def _list(self) -> Iterator[tuple[Path, str]]:
        """The folder and the commit of each other worktree."""
        for block in (self._repository.ask("worktree", "list", "--porcelain") or "").split("\n\n"):
            fields = dict(line.partition(" ")[::2] for line in block.splitlines())
            folder = Path(fields.get("worktree", ""))
            if "HEAD" in fields and folder.is_dir() and not folder.samefile(self._repository.root):
                yield folder, fields["HEAD"]

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Agents that start together choose one after the other. Locking a folder writes nothing to it."""
        with ExitStack() as stack:
            if self._others:
                from filelock import lock_descriptor  # slow to load, and most clones have one worktree

                # Where a folder cannot be locked, as on Windows, two agents may get the same criterion.
                with suppress(OSError):
                    descriptor = os.open(self._shared, os.O_RDONLY)
                    stack.callback(os.close, descriptor)
                    lock_descriptor(descriptor)
            yield

    def own(self, contract: Contract) -> str | None:
        """The name of the criterion that this worktree has taken."""
        return _claimed(self._repository.root, contract) if self._others else None

    def taken(self, contract: Contract, candidates: list[Criterion]) -> dict[int, Path]:
        """By position: where a criterion is being worked on, was asked about, or passes and awaits its merge."""
        found = {}
        names = {criterion_name(contract, entry): entry for entry in candidates} if self._others else {}
        for folder, commit in self._others.items():
            for name in {_claimed(folder, contract), *self._dealt_with(folder, commit, contract)}:
                if name in names:
                    found[names[name].position] = folder
        return found

    def _dealt_with(self, folder: Path, commit: str, contract: Contract) -> Iterator[str]:
        """The criteria that the other worktree passed or asked about since its branch and this one parted.

        What it did before that does not count, because this branch may since have reopened or rejected it.
        """
        fork = self._repository.merge_base("HEAD", commit)
        if fork is None:
            return
        before, now = CommitFiles(self._repository, fork), _Folder(folder)
        with suppress(DocumentError):
            theirs = reread(contract, now.read(contract.path) or b"", now)
            stored = before.read(contract.path)
            common = reread(contract, stored, before) if stored else contract
            passed = {criterion_name(common, entry) for entry in common.criteria if entry.passing}
            asked = set(now.under(REQUESTS_FOLDER)).difference(before.under(REQUESTS_FOLDER))
            for entry in theirs.criteria if theirs.key == contract.key else ():
                name = criterion_name(theirs, entry)
                if (entry.passing and name not in passed) or (asked and request_path(theirs, entry) in asked):
                    yield name

    def claim(self, contract: Contract, criterion: Criterion | None) -> None:
        """Takes the criterion, or with None gives back the one taken. A failed write takes nothing."""
        if not self._others:
            return
        name = criterion and criterion_name(contract, criterion)
        claim = json.dumps({"version": _VERSION, "contract": contract.key, "criterion": name})
        with suppress(EnforcerError):
            write_together(self._repository.root, {f"{_FOLDER}.gitignore": b"*\n", _CLAIM: claim.encode()})


class _Folder:
    """Another worktree's files, as they are on disk."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: str) -> bytes | None:
        with suppress(OSError):
            return read_file(self._root / path)
        return None

    def under(self, prefix: str = "") -> list[str]:
        files = (self._root / prefix.rpartition("/")[0]).rglob("*")
        paths = (file.relative_to(self._root).as_posix() for file in files if file.is_file())
        return sorted(path for path in paths if path.startswith(prefix))


def _claimed(folder: Path, contract: Contract) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        file = folder / _CLAIM
        claim = json.loads(file.read_bytes())
        is_live = time.time() - file.stat().st_mtime < _CLAIM_HOURS * 3600
        if (
            is_live
            and (claim["version"], claim["contract"]) == (_VERSION, contract.key)
            and claim["criterion"]
        ):
            return str(claim["criterion"])
    return None
