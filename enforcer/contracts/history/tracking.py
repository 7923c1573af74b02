"""Following each contract from the base to head, through commits, moves and Ralph's replacements."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from enforcer.contracts import names
from enforcer.contracts.history.baseline import Approves, Baseline
from enforcer.contracts.history.comparison import Lineage
from enforcer.contracts.history.differences import differences, without_appended_notes
from enforcer.contracts.history.hindsight import with_hindsight
from enforcer.contracts.history.pairing import pair_up, shared
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract
from enforcer.core.errors import DocumentError
from enforcer.core.git.history import Commit
from enforcer.core.git.sides import Sides


def is_intact(old: Contract, new: Contract) -> bool:
    """Whether `new` has every entry of `old`, unharmed."""
    for entry, index in zip(old.criteria, pair_up(old.criteria, new.criteria), strict=True):
        if index is None:
            return False
        twin = without_appended_notes(entry, new.criteria[index]) if new.is_markdown else new.criteria[index]
        if differences(entry, twin, in_markdown=False):
            return False
    return True


def continues(old: Contract, new: Contract) -> bool:
    """Whether `new`, at another path or under another `branchName`, is the same list."""
    if old.has_statuses != new.has_statuses:
        return False
    if old.branch != new.branch and old.branch and new.branch and old.passing == len(old.criteria):
        return is_intact(old, new)
    same_ids = not old.branch and not old.is_isc and old.by_id and old.by_id.keys() == new.by_id.keys()
    return bool(same_ids) or 2 * shared(old.criteria, new.criteria) >= max(len(old.criteria), 1)


class Tracker:
    def __init__(self, versions: Versions, sides: Sides, approves: Approves) -> None:
        self._versions = versions
        self._sides = sides
        self._approves = approves
        self._baselines: list[Baseline] = []
        self._by_key: dict[str, Baseline] = {}
        self._gone: set[str] = set()
        self.unreadable: dict[str, DocumentError] = {}

    def start(self, paths: Iterable[str]) -> None:
        base = self._sides.base
        for path in paths:
            try:
                contract = self._versions.in_snapshot(base, path)
                if contract is None and path in base and path in self._sides.changed and self._in_head(path):
                    contract = self._versions.in_snapshot(base, path)
            except DocumentError:
                contract = next(self._versions.earlier(path, base.commit), None)
            if contract:
                self._open(contract, in_base=True)

    def _in_head(self, path: str) -> Contract | None:
        try:
            return self._versions.in_snapshot(self._sides.head, path)
        except DocumentError as error:
            self.unreadable[path] = error
            return None

    def _open(self, contract: Contract, in_base: bool) -> Baseline:
        baseline = self._by_key[contract.key] = Baseline(contract, in_base)
        self._baselines.append(baseline)
        return baseline

    def _predecessor(self, contract: Contract, candidates: Iterable[Baseline]) -> Baseline | None:
        """The list that this one continues, among those that were at its path or whose file is gone."""
        similar = []
        for baseline in candidates:
            old = baseline.last
            in_place = old.path == contract.path
            # Only a new `branchName` starts a new list. Adding or dropping the field does not.
            if in_place and not (old.branch and contract.branch):
                return baseline
            if (in_place or old.path in self._gone) and continues(old, contract):
                similar.append(baseline)
        return max(
            similar, key=lambda baseline: shared(baseline.last.criteria, contract.criteria), default=None
        )

    def step(self, commit: Commit) -> None:
        files = {path: change for path, change in commit.files.items() if self._versions.reader.dialect(path)}
        self._gone.difference_update(files)
        self._gone.update(path for path, change in files.items() if change.after is None)
        for path, change in files.items():
            parents = [found for blob in change.before if (found := self._versions.readable(path, blob))]
            version = self._versions.readable(path, change.after)
            if version is None:
                continue
            baseline = self._by_key.get(version.key)
            returning = bool(parents) and all(parent.key != version.key for parent in parents)
            if baseline is None or (returning and version.branch and not continues(baseline.last, version)):
                baseline = self._predecessor(version, reversed(self._baselines)) or self._open(
                    version, in_base=False
                )
                self._by_key[version.key] = baseline
            parents = [
                parent for parent in parents if parent.key == version.key or parent.key in baseline.keys
            ]
            baseline.absorb(version, parents, commit.id, self._approves)

    def finish(self, paths: Iterable[str]) -> list[Lineage]:
        contracts = [contract for path in paths if (contract := self._in_head(path))]
        present = {contract.path for contract in contracts} | self.unreadable.keys()
        self._gone = {baseline.last.path for baseline in self._baselines} - present
        live: dict[Baseline, Contract] = {}
        for contract in contracts:
            if (baseline := self._by_key.get(contract.key)) and baseline not in live:
                live[baseline] = contract
        for contract in contracts:
            own = next((baseline for baseline, taken in live.items() if taken is contract), None)
            if own is None or own.base is None:
                self._place(contract, own, live)
        lineages = []
        for baseline in self._baselines:
            if baseline in live:
                baseline.follow(live[baseline], None)
                lineages.append(self._lineage(baseline))
            elif baseline.held:
                lineages.append(self._ended(baseline, contracts))
        return lineages

    def _place(self, contract: Contract, own: Baseline | None, live: dict[Baseline, Contract]) -> None:
        """Find where a contract that the base lacks came from."""
        orphans = [
            entry
            for entry in reversed(self._baselines)
            if entry not in live and (not own or entry.last.path in self._gone)
        ]
        found = self._predecessor(contract, orphans)
        if found and own:
            found.adopt(own)
            self._baselines.remove(own)
            del live[own]
        live[found or own or self._open(contract, in_base=False)] = contract

    def _lineage(self, baseline: Baseline) -> Lineage:
        lineage = Lineage(
            baseline.base,
            baseline.last,
            tuple(baseline.pairs()),
            tuple(baseline.clauses),
            last_commit=baseline.last_commit,
            locked=baseline.locked,
            changed=baseline.last.path in self._sides.changed
            or len(baseline.held) != len(baseline.last.criteria),
            keys=tuple(baseline.keys),
        )
        return with_hindsight(lineage, self._versions, self._sides.base.commit)

    def _ended(self, baseline: Baseline, contracts: list[Contract]) -> Lineage:
        last = baseline.last
        if last.path in self.unreadable:
            return replace(self._lineage(baseline), fate="unreadable", changed=True)
        copy = self._archived_copy(last)
        if copy and copy.passing > last.passing:
            # The last entry passed in the very change that archived the list.
            baseline.follow(replace(copy, path=last.path), None)
        if any(other.path == last.path and other.branch for other in contracts):
            return replace(self._lineage(baseline), fate="replaced", changed=True)
        return replace(self._lineage(baseline), fate="archived" if copy else "deleted", changed=True)

    def _archived_copy(self, contract: Contract) -> Contract | None:
        head, reader = self._sides.head, self._versions.reader
        namesakes = filter(names.is_left_out, head.matching(contract.path.lower().rpartition("/")[2]))
        for path in sorted({*self._sides.changed, *namesakes}):
            suffix = path.rpartition(".")[2]
            if path == contract.path or path not in head or suffix != contract.path.rpartition(".")[2]:
                continue
            with suppress(DocumentError):
                copy = reader.read(path, head.read(path) or b"", contract.dialect)
                if copy and copy.branch == contract.branch and is_intact(contract, copy):
                    return copy
        return None
