"""Keeping agents in parallel worktrees off each other's criteria.

Each notes what it has taken in an ignored file of its own worktree, because `.git` may be read-only.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.rewriting import reread
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_together
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.trees import CommitFiles
from enforcer.core.paths import OWN_FOLDER, REQUESTS_FOLDER
from enforcer.rules.amendments.requests import request_path

_FOLDER = f"{OWN_FOLDER}worktree/"
_CLAIM = f"{_FOLDER}claim.json"
_VERSION = 1
# An agent that was stopped never gives its criterion back.
CLAIM_HOURS = 4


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


class Worktrees:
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
        if sys.platform == "win32" or not self._others:
            yield
            return
        import fcntl

        descriptor = os.open(self._shared, os.O_RDONLY)
        try:
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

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
        """Only since the two parted: what was reopened or rejected here is open, whatever an older copy says."""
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
        """None gives back what was taken. Where nothing can be written, nothing is claimed."""
        if not self._others:
            return
        name = criterion and criterion_name(contract, criterion)
        claim = json.dumps({"version": _VERSION, "contract": contract.key, "criterion": name})
        with suppress(EnforcerError):
            write_together(self._repository.root, {f"{_FOLDER}.gitignore": b"*\n", _CLAIM: claim.encode()})


def _claimed(folder: Path, contract: Contract) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        file = folder / _CLAIM
        claim = json.loads(file.read_bytes())
        is_live = time.time() - file.stat().st_mtime < CLAIM_HOURS * 3600
        if (
            is_live
            and (claim["version"], claim["contract"]) == (_VERSION, contract.key)
            and claim["criterion"]
        ):
            return str(claim["criterion"])
    return None
