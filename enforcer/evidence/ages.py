"""What the project was like before a criterion was written. A test of that time was named for something else."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache

from enforcer.amendments.rewordings import Rewordings
from enforcer.contracts.discovery import ContractReader, find_contracts
from enforcer.contracts.history.succession import continues, is_same_entry
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.config import Config, readable_config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import bases
from enforcer.core.git.history import AS_MERGED, Commit, literal, log
from enforcer.core.git.snapshot import CommitFiles, commit_snapshot
from enforcer.evidence.inventory import TEST_CODE, Inventory, is_note

_MOST_TEST_COMMITS = 20
_LONGEST_ABSENCE = 10
_SETTINGS = ("requirements.txt", ".toml", ".lock", "package.json", "-lock.json", "go.mod", "go.sum")


def _claim_of(entry: Criterion) -> Criterion:
    """Without its status, or the steps that every story has, such as "Typecheck passes"."""
    return Criterion(0, 0, (), Terms(entry.id, (("claim", entry.claim),)))


class Ages:
    """Each list's history is asked for once, and only a few of its versions are read."""

    def __init__(self, now: Inventory, rewordings: Rewordings) -> None:
        self._now, self._rewordings, self._repository = now, rewordings, now.snapshot.repository
        self._reader = ContractReader(Config())
        self._changes = cache(lambda path, tip: log(self._repository, *AS_MERGED, tip, paths=[literal(path)]))
        self._version = lru_cache(maxsize=64)(self._read)
        self._lists = lru_cache(maxsize=4)(self._find_lists)
        self._tips = cache(self._find_tips)
        self.at = lru_cache(maxsize=4)(
            lambda commit: Inventory(commit_snapshot(self._repository, commit), now)
        )

    def before(self, contract: Contract, criterion: Criterion) -> Iterator[str | None]:
        """Ever earlier commits, of which the last is the answer. None where history shows nothing before it.

        Each costs more to find than the one before, so a caller stops once a commit lacks its tests.
        """
        holder, commit = contract, self._without(contract, contract, criterion, self._tips())
        yield commit
        while commit and (earlier := self._earlier_home(commit, holder, contract, criterion)):
            holder, tip = earlier
            commit = self._without(holder, contract, criterion, [tip])
            yield commit
        # Nobody names a test for `cart-3` by chance, so one that came just before the list was written for it.
        name = criterion.id or ""
        if commit and name[-1:].isdigit() and not any(name in other.by_id for other in self._lists(commit)):
            yield self._before_new_tests(commit)
            # So was any that its branch brought, where the criterion joined a list that was there already.
            if self._branch_point and self._is_without(self._branch_point, holder, name):
                yield self._branch_point

    @cached_property
    def _branch_point(self) -> str | None:
        with suppress(EnforcerError):
            return bases.branch_point(self._repository, *self._tips())
        return None

    def _is_without(self, commit: str, contract: Contract, name: str) -> bool:
        """Whether the commit has this same list, and the id is not in it yet."""
        old = self._version(contract.path, contract.dialect, commit)
        return old is not None and name not in old.by_id and continues(old, contract)

    def _find_tips(self) -> list[str]:
        if commit := self._now.snapshot.commit:
            return [commit]
        return [*filter(None, [self._repository.resolve("HEAD")]), *bases.merging(self._repository)]

    def _without(
        self, holder: Contract, contract: Contract, criterion: Criterion, parents: Sequence[str]
    ) -> str | None:
        """The last commit before the file of `holder` gained the criterion, on whichever branch it did."""

        def has_it(commit: str) -> bool:
            old = self._version(holder.path, holder.dialect, commit)
            return old is not None and self._holds(old, contract, criterion)

        while tip := next(filter(has_it, parents), None):
            changes: list[Commit] = self._changes(holder.path, tip)
            # Most criteria are as old as their list.
            first = 0 if has_it(changes[0].id) else bisect_left(changes, True, key=lambda at: has_it(at.id))
            parents = changes[first].parents
        return parents[0] if parents else None

    def _read(self, path: str, dialect: str, commit: str) -> Contract | None:
        content = CommitFiles(self._repository, commit).read(path)
        with suppress(DocumentError):
            return self._reader.read(path, content, dialect) if content else None
        return None

    def _holds(self, old: Contract, contract: Contract, criterion: Criterion) -> bool:
        entry = old.by_id.get(criterion.id or "")
        if entry is None or (old.branch != contract.branch and not continues(old, contract)):
            return False
        return is_same_entry(_claim_of(entry), _claim_of(criterion)) or self._rewordings.was_amended(entry)

    def _find_lists(self, commit: str) -> list[Contract]:
        snapshot = self.at(commit).snapshot
        return find_contracts(snapshot, readable_config(snapshot) or Config())

    def _earlier_home(
        self, commit: str, holder: Contract, contract: Contract, criterion: Criterion
    ) -> tuple[Contract, str] | None:
        """Its list before it was broken or taken out for a while, or another list that it has left."""
        for change in reversed(self._changes(holder.path, commit)[-_LONGEST_ABSENCE:]):
            version = self._version(holder.path, holder.dialect, change.id)
            if version and self._holds(version, contract, criterion):
                return version, change.id
        for old in self._lists(commit):
            if old.path != holder.path and self._holds(old, contract, criterion):
                content = self._now.snapshot.read(old.path)
                with suppress(DocumentError):
                    now = self._reader.read(old.path, content, old.dialect) if content else None
                    if now is None or criterion.id not in now.by_id:
                        return old, commit
        return None

    def _before_new_tests(self, tip: str) -> str | None:
        """Steps back over the commits that changed tests and no work."""
        index, lists = self.at(tip), {contract.path for contract in self._lists(tip)}
        for commit in reversed(log(self._repository, *AS_MERGED, f"-{_MOST_TEST_COMMITS}", tip)):
            for path, change in commit.files.items():
                is_test_code = change.after and index.role(path, change.after) in TEST_CODE
                is_list = path in lists or (not change.after and self._reader.dialect(path))
                if is_list or not (is_test_code or self._is_no_product(path, change.after)):
                    return commit.id
        return commit.parents[0] if commit.parents else None

    def _is_no_product(self, path: str, blob: str | None) -> bool:
        """Notes, settings, the files of tools, and stubs that compute nothing."""
        if path.startswith(".") or is_note(path) or path.endswith(_SETTINGS):
            return True
        from enforcer.source.trees import parse

        tree = parse(path, self._repository.read_object(blob)) if blob else None
        return tree is not None and not any(
            term.role in ("return", "operation", "loop", "if")
            or (term.role == "assign" and (term["right"] or term["value"]).role not in ("function", "record"))
            for term in tree.root.walk()
        )
