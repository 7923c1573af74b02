"""Follows each contract from the base to head, through commits, moves and replacements."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from posixpath import dirname

from enforcer.contracts.annotations import appended_note, bare_claim
from enforcer.contracts.history.archives import Archives, moved_to_archives
from enforcer.contracts.history.baseline import Approves, Baseline, WasAmended
from enforcer.contracts.history.branches import Branches
from enforcer.contracts.history.comparison import Held, Lineage, Pair
from enforcer.contracts.history.differences import without_appended_notes
from enforcer.contracts.history.pairs import shared
from enforcer.contracts.history.succession import continues, is_finished, is_other_work
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git.history import Commit
from enforcer.core.git.snapshot import CommitFiles, Sides

# What the history before the base adds to a comparison. It is read only when a verdict depends on it.


def _with_notes_apart(lineage: Lineage, versions: Versions, base: str | None) -> Lineage:
    """In Markdown, tells the notes on each line from its claim. History is read only where a verdict needs it."""
    if not lineage.last.is_markdown:
        return lineage
    return replace(lineage, pairs=tuple(_settled(pair, versions, base) for pair in lineage.pairs))


def _locked_parts(criterion: Criterion) -> tuple[str, ...]:
    return (criterion.claim, *criterion.terms.probes)


def _settled(pair: Pair, versions: Versions, base: str | None) -> Pair:
    held, head = pair
    if held is None or head is None or held.criterion.terms == head.terms:
        return pair
    old, new = held.criterion, without_appended_notes(held.criterion, head)
    before, after = _locked_parts(old), _locked_parts(new)
    only_trailers_differ = any(
        part not in after and bare_claim(part) in map(bare_claim, after) for part in before
    )
    if only_trailers_differ and held.born is None:
        old = _first_wording(held, versions, base)
        new = without_appended_notes(old, head)
    return Pair(held._replace(criterion=old), new)


def _first_wording(held: Held, versions: Versions, base: str | None) -> Criterion:
    """The held criterion without the notes that were appended to it before the base."""
    criterion = held.criterion
    for version in versions.earlier(held.origin.path, base):
        namesakes = (entry for entry in version.criteria if entry.id == criterion.id)
        earlier = next(
            (entry for entry in namesakes if bare_claim(entry.claim) == bare_claim(criterion.claim)), None
        )
        if version.draft or earlier is None:
            break
        if any(
            appended_note(part, text) for part in _locked_parts(earlier) for text in _locked_parts(criterion)
        ):
            criterion = without_appended_notes(earlier, criterion)
    return criterion


class Tracker:
    def __init__(
        self,
        versions: Versions,
        sides: Sides,
        approves: Approves,
        was_amended: WasAmended = lambda wording: False,
    ) -> None:
        self._versions = versions
        self._sides = sides
        self._approves, self._was_amended = approves, was_amended
        self._branches = Branches(versions, sides)
        self._baselines: list[Baseline] = []
        self._by_key: dict[str, Baseline] = {}
        self._gone: set[str] = set()
        self._archives = Archives(sides.head, sides.changed, versions.reader)
        # The lists that the next one displaced, in the same file and under the same key.
        self._succeeded: set[Baseline] = set()
        self._moved: list[Lineage] = []
        self._commits: list[Commit] = []
        # By path: the last commit that changed it, and the blob that it left.
        self._written: dict[str, tuple[str, str | None]] = {}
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
        baseline = self._by_key[contract.key] = Baseline(
            contract, in_base, self._branches, self._approves, self._was_amended
        )
        self._baselines.append(baseline)
        return baseline

    def _predecessor(self, contract: Contract, candidates: Iterable[Baseline]) -> Baseline | None:
        """The list that this one continues, among those that were at its path or whose file is gone."""
        similar = []
        for baseline in candidates:
            if baseline in self._succeeded:
                continue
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
        self._branches.has_commits = True
        self._commits.append(commit)
        files = self._versions.touched(commit)
        self._written |= {path: (commit.id, change.after) for path, change in commit.files.items()}
        self._gone.difference_update(files)
        self._gone.update(path for path, change in files.items() if change.after is None)
        for path, change in files.items():
            parents = list(filter(None, self._versions.parents(commit, path, change)))
            version = self._versions.readable(path, change.after, commit.id)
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
            if self._is_next_list(baseline, version, parents):
                baseline, parents = self._succeed(baseline, version), []
            parents = self._without_archived(baseline, version, commit.id, parents)
            baseline.absorb(version, parents, commit.id)

    def _is_next_list(self, baseline: Baseline, version: Contract, parents: list[Contract]) -> bool:
        """Whether the list was finished, and nothing of it stays. A merge of an older side replaces nothing."""
        last = baseline.last
        if not baseline.held or not last.has_statuses or last.terms[:1] == version.terms[:1]:
            return False
        if last.feature and 2 * shared(last.criteria, version.criteria) < len(last.criteria):
            # GSD's next milestone takes the place of one that was archived, finished or not.
            return self._archives.copy_of(last) is not None
        earlier = (tuple(held.criterion for held in baseline.held), *(p.criteria for p in (last, *parents)))
        distinct = (old for number, old in enumerate(earlier) if old not in earlier[:number])
        if not all(is_other_work(old, version.criteria) for old in distinct):
            return False
        return is_finished(last) or is_finished(self._archives.copy_of(last) or last)

    def _succeed(self, baseline: Baseline, version: Contract) -> Baseline:
        self._succeeded.add(baseline)
        return self._open(version, in_base=False)

    def _without_archived(
        self, baseline: Baseline, version: Contract, commit: str | None, parents: list[Contract]
    ) -> list[Contract]:
        """Lets go of what moved to an archive, also in the parents, so that an entry which takes its id is new."""
        stood_in = partial(self._last_commit_with, baseline)
        moved = moved_to_archives(baseline, version, commit, self._archives, stood_in)
        self._moved += moved
        gone = {entry.terms[:3] for lineage in moved for _, entry in lineage.pairs if entry}
        if not gone:
            return parents
        return [
            replace(parent, criteria=tuple(entry for entry in parent.criteria if entry.terms[:3] not in gone))
            for parent in parents
        ]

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
        for baseline, contract in list(live.items()):
            if self._is_next_list(baseline, contract, []):
                live[self._succeed(baseline, contract)] = live.pop(baseline)
        newcomers = [contract for baseline, contract in live.items() if baseline.base is None]
        for baseline in self._baselines:
            if baseline in live:
                baseline.meet_merged_sides(live[baseline])
                parents = self._without_archived(baseline, live[baseline], None, [baseline.last])
                baseline.note_edited_passes(parents, live[baseline], None)
                baseline.follow(live[baseline], None)
                lineages.append(self._lineage(baseline))
            elif baseline.held:
                lineages.append(self._ended(baseline, contracts, newcomers))
        return [*self._moved, *lineages]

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
            or len(baseline.held) != len(baseline.last.criteria)
            or _has_moved_on(baseline),
            is_planning=baseline.is_planning and not self._was_started_earlier(baseline),
            keys=tuple(baseline.keys),
            edited_to_pass=baseline.edited_to_pass,
            contested=frozenset(baseline.contested),
        )
        return _with_notes_apart(lineage, self._versions, self._sides.base.commit)

    def _was_started_earlier(self, baseline: Baseline) -> bool:
        base, commit = baseline.base, self._sides.base.commit
        return bool(
            base and commit and base.path in self._sides.changed and self._versions.was_started(base, commit)
        )

    def _ended(self, baseline: Baseline, contracts: list[Contract], newcomers: list[Contract]) -> Lineage:
        last = baseline.last
        if last.path in self.unreadable and baseline not in self._succeeded:
            return replace(self._lineage(baseline), fate="unreadable", changed=True)
        copy = self._archives.copy_of(last)
        if copy and copy.passing > last.passing:
            # The last entry passed in the very change that archived the list.
            baseline.follow(replace(copy, path=last.path), self._commit_that_wrote(copy.path))
        else:
            # Its evidence is judged as it stood then. What came later belongs to other work.
            baseline.last_commit = self._last_commit_with(baseline)
        is_replaced = (
            baseline in self._succeeded
            or any(other.path == last.path and other.branch for other in contracts)
            or (not copy and any(_follows(last, other) for other in newcomers))
        )
        if copy and last.dialect == "gsd":
            # Archiving a milestone says that it is complete, even if nobody ticked a box.
            baseline.is_planning = False
        lineage = replace(self._lineage(baseline), changed=True, copy=copy)
        return replace(lineage, fate="replaced" if is_replaced else "archived" if copy else "deleted")

    def _last_commit_with(self, baseline: Baseline) -> str | None:
        """The last that had the list as it last was. A receipt may have come after the list's last change."""
        path, found = baseline.last.path, baseline.last_commit or self._sides.base.commit
        having = {found}

        def file_in(commit: str) -> tuple[str, bytes] | None:
            return CommitFiles(self._versions.repository, commit).find(path)

        for commit in self._commits:
            if parent := next((each for each in commit.parents if each in having), None):
                if path in commit.files:
                    return parent
                # A merge does not list what it took from its other side.
                if len(commit.parents) == 1 or file_in(commit.id) == file_in(parent):
                    having.add(found := commit.id)
        return found

    def _commit_that_wrote(self, path: str) -> str | None:
        """None where head's version of the file is not committed yet."""
        commit, blob = self._written.get(path, (None, None))
        return commit if blob == self._sides.head.blob_id(path) else None


def _has_moved_on(baseline: Baseline) -> bool:
    """Whether a feature's tasks or statuses differ from the base's, which its own file need not show."""
    base, last = baseline.base, baseline.last
    if not (base and base.feature and last.feature):
        return False
    return base.feature.tasks != last.feature.tasks or base.passing != last.passing


def _follows(old: Contract, new: Contract) -> bool:
    """Whether a new file beside a finished one holds the next list, as `prd-2.json` does after `prd-1.json`."""
    is_beside = dirname(old.path) == dirname(new.path) and old.dialect == new.dialect
    return is_beside and is_finished(old) and is_other_work(old.criteria, new.criteria)
