"""What one contract is held to, as the commits of a range add to it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from enforcer.contracts.history.branches import Branches
from enforcer.contracts.history.comparison import Held, Pair
from enforcer.contracts.history.differences import (
    added_scenarios,
    changes_of,
    differences,
    is_unharmed,
    lost_clauses,
    without_appended_notes,
    without_new_let_outs,
)
from enforcer.contracts.history.pairs import pair_up
from enforcer.contracts.identity import fingerprint, spellings, subject
from enforcer.contracts.model import Clause, Contract, Criterion, Terms
from enforcer.core.findings import Change

_T = TypeVar("_T")
# Whether approved amendments cover these changes to a contract that has had these keys.
Approves = Callable[[Sequence[Change], Sequence[str]], bool]
# Whether an amendment that the base already has replaced this wording.
WasAmended = Callable[[str], bool]


def _extended(kept: tuple[_T, ...], before: tuple[_T, ...], after: tuple[_T, ...]) -> tuple[_T, ...]:
    # A rewrite is a removal and an addition. It must not lock the new text as well as the old.
    is_addition = all(item in after for item in before)
    return (*kept, *(item for item in after if is_addition and item not in before and item not in kept))


def _grown(held: Terms, parent: Terms, new: Terms) -> Terms:
    """`held`, with whatever a commit added to its parent's version."""
    return held._replace(
        depends_on=_extended(held.depends_on, parent.depends_on, new.depends_on),
        verify=new.verify if held.verify is None and parent.verify is None else held.verify,
        probes=_extended(held.probes, parent.probes, new.probes),
        extras=_extended(held.extras, parent.extras, new.extras),
    )


def _is_altered(old: Criterion | None, new: Criterion) -> bool:
    return old is None or old.terms != new.terms or old.command != new.command


def _is_planning(contract: Contract) -> bool:
    feature = contract.feature
    return (
        feature is not None and not feature.started and (not feature.standing or "/changes/" in contract.path)
    )


def _says(entry: Criterion) -> object:
    return entry.terms.texts, entry.terms.steps


def _with_the_id_of(entry: Criterion, new: Criterion) -> Criterion:
    # A `feature_id` is also locked as a field.
    extras = tuple(
        (name, new.id if text == entry.id and new.id else text) for name, text in entry.terms.extras
    )
    return entry._replace(terms=entry.terms._replace(id=new.terms.id, extras=extras), short_id=new.short_id)


def _renumbered_row(row: Clause, ids: dict[str, str], version: Contract) -> Clause:
    """It follows each criterion whose new id has the same check."""
    checks = {(name, other.check) for other in version.clauses for name in other.covers} if row.covers else ()
    covers = tuple(ids[name] if (ids.get(name), row.check) in checks else name for name in row.covers)
    return row._replace(covers=covers)


def _changes(old: Criterion, new: Criterion, version: Contract) -> tuple[Change, ...]:
    """What a person must approve for `old` to be held as `new`."""
    found = [entry for entry in differences(old, new, in_markdown=False) if entry.aspect != "skip"]
    return changes_of(found, version.key, old, new)


def _without_notes(old: Criterion, new: Criterion, version: Contract) -> Criterion:
    return without_new_let_outs(old, without_appended_notes(old, new)) if version.is_markdown else new


class Baseline:
    def __init__(
        self, first: Contract, in_base: bool, branches: Branches, approves: Approves, was_amended: WasAmended
    ) -> None:
        self._branches, self._approves, self._was_amended = branches, approves, was_amended
        # The fingerprints of entries that contended for one place, which then no longer names one held entry.
        self.contested: set[str] = set()
        self.base = first if in_base else None
        self.last = first
        self.last_commit: str | None = None
        self.keys = [first.key]
        self.locked = in_base and not first.draft
        self.held = [Held(entry, first, None, entry) for entry in first.criteria] if self.locked else []
        self.clauses = [(clause, first) for clause in first.clauses] if self.locked else []
        # By index: the held entries that went missing in the commit that brought this one.
        self._displaced: dict[int, list[int]] = {}
        self.edited_to_pass: dict[str, str | None] = {}
        self.is_planning = _is_planning(first)

    def note_edited_passes(self, parents: list[Contract], version: Contract, commit: str | None) -> None:
        """Remembers the entries that one step both edited and passed."""
        if len(parents) != 1 or not version.passing or parents[0].terms == version.terms:
            return
        before = parents[0].criteria
        for old, index in zip(before, pair_up(before, version.criteria), strict=True):
            new = old if index is None else version.criteria[index]
            if new.passing and not old.passing and not is_unharmed(old, new, version.is_markdown):
                self.edited_to_pass[subject(new)] = commit

    def release(self, numbers: Collection[int]) -> None:
        """Stops holding these entries, by index."""
        kept = {old: new for new, old in enumerate(n for n in range(len(self.held)) if n not in numbers)}
        self.held = [self.held[number] for number in kept]
        self._displaced = {
            kept[number]: others
            for number, lost in self._displaced.items()
            if number in kept and (others := [kept[other] for other in lost if other in kept])
        }

    def follow(self, version: Contract, commit: str | None) -> None:
        self.last, self.last_commit = version, commit
        self.is_planning &= _is_planning(version)
        if version.key != self.keys[-1]:
            self.keys.append(version.key)

    def absorb(self, version: Contract, parents: list[Contract], commit: str) -> None:
        """Locks what this commit added to its parents. The base may have dropped what they already had."""
        self.follow(version, commit)
        if version.draft:
            return
        self.locked = True
        parents = [parent for parent in parents if not parent.draft]
        if self.is_planning:
            # What the range brought is held as planning leaves it, not as it was first written.
            self.release({number for number, held in enumerate(self.held) if held.born})
            self.clauses = [(clause, origin) for clause, origin in self.clauses if origin is self.base]
            parents = [self.base] if self.base else []
        self._absorb_clauses(version, parents)
        self.note_edited_passes(parents, version, commit)
        if any(
            version.terms == parent.terms and len(version.clauses) == len(parent.clauses)
            for parent in parents
        ):
            return
        inherited: dict[int, Criterion] = {}
        for parent in parents:
            for before, index in zip(
                parent.criteria, pair_up(parent.criteria, version.criteria), strict=True
            ):
                if index is not None and (index not in inherited or before.terms == version.terms[index]):
                    inherited[index] = before
        partners = self._partners(version, inherited)
        for number, index in enumerate(partners):
            if index is None or not _is_altered(inherited.get(index), version.criteria[index]):
                continue
            if index not in inherited and self._meets_a_rival(
                self.held[number], version.criteria[index], version, commit
            ):
                partners[number] = None
            else:
                self._advance(number, version, version.criteria[index], inherited.get(index))
        had = {terms for parent in parents for terms in parent.terms}
        lost = [
            n for n, index in enumerate(partners) if index is None and self.held[n].criterion.terms in had
        ]
        for index in sorted(set(range(len(version.criteria))).difference(partners, inherited)):
            if lost:
                self._displaced[len(self.held)] = lost
            self.held.append(Held(version.criteria[index], version, commit, None, commit))

    def _partners(self, version: Contract, inherited: dict[int, Criterion]) -> list[int | None]:
        """For each held entry, its index in the version. Among rivals, an edited entry is known by what it was."""
        entries = version.criteria
        if self.contested:
            held = {_says(each.criterion) for each in self.held}
            entries = tuple(
                entry if _says(entry) in held else inherited.get(index, entry)
                for index, entry in enumerate(entries)
            )
        partners = pair_up([held.criterion for held in self.held], entries)
        self._renumber(partners, version)
        return partners

    def _meets_a_rival(self, held: Held, new: Criterion, version: Contract, commit: str) -> bool:
        """Whether another branch added `new` in the held entry's place, and neither is a version of the other."""
        old, branches = held.criterion, self._branches
        since = held.born or branches.base
        if since is None or _says(old) == _says(new) or not branches.is_apart(since, commit):
            return False
        for first, second, earlier, later in ((old, new, since, commit), (new, old, commit, since)):
            changes = _changes(first, _without_notes(first, second, version), version)
            if not changes or self._approves(changes, self.keys) or self._was_amended(first.terms.wording):
                return False
            if branches.once_had(later, earlier, version.path, first):
                return False
        self.contested |= {fingerprint(version, old), fingerprint(version, new)}
        return True

    def meet_merged_sides(self, version: Contract) -> None:
        """Where a merge is compared with one parent: holds what the others added in the places of its own additions."""
        if self._branches.has_commits or self.base is None:
            return
        for commit in self._branches.merged:
            other = self._branches.version(commit, version)
            if other is None or other.draft:
                continue
            fork = self._branches.entries(self._branches.fork(commit), version)
            inherited = set(pair_up(fork, [held.criterion for held in self.held]))
            ours = [held for number, held in enumerate(self.held) if number not in inherited]
            inherited = set(pair_up(fork, other.criteria))
            theirs = [entry for index, entry in enumerate(other.criteria) if index not in inherited]
            for held, index in zip(ours, pair_up([held.criterion for held in ours], theirs), strict=True):
                if index is not None and self._meets_a_rival(held, theirs[index], other, commit):
                    self.held.append(Held(theirs[index], other, commit, None, commit))

    def _renumber(self, partners: list[int | None], version: Contract) -> None:
        """Where two entries have one id, those that are not merged yet may take new ids, if their text is intact."""
        moved = {
            number: new.id
            for number, (held, index) in enumerate(zip(self.held, partners, strict=True))
            if index is not None and held.criterion.id != (new := version.criteria[index]).id
            if held.criterion.id and new.id
        }
        if not moved:
            return
        branches = self._branches
        trunk = {entry.id: _says(entry) for entry in branches.entries(branches.trunk, version)}
        present = set(map(_says, version.criteria))

        def is_merged(held: Held) -> bool:
            on_trunk = trunk.get(held.criterion.id) == _says(held.criterion)
            return on_trunk or (held.born is None and branches.is_a_range)

        holders = Counter(held.criterion.id for held in self.held)

        def is_contested(held: Held) -> bool:
            name = held.criterion.id
            if holders[name] > 1 or name not in trunk or not branches.trunk:
                return holders[name] > 1
            return trunk[name] not in present or branches.is_apart(held.born or branches.base, branches.trunk)

        # The base itself may have one id twice.
        at_base = Counter(held.criterion.id for held in self.held if held.born is None)
        free = {
            number: name
            for number, name in moved.items()
            if not is_merged(self.held[number]) or at_base[self.held[number].criterion.id] > 1
        }
        if not any(is_contested(self.held[number]) for number in free):
            return
        ids = {self.held[number].criterion.id or "": name for number, name in free.items()}
        for number, (held, index) in enumerate(zip(self.held, partners, strict=True)):
            if index is None or (number not in free and is_merged(held)):
                continue
            old, new = held.criterion, version.criteria[index]
            if number in free:
                self.contested.add(fingerprint(version, old))
                old = _with_the_id_of(old, new)
            # A dependency follows an entry to its new id, or stays with the one that kept the old.
            names = (
                ids[name] if ids.get(name) in new.terms.depends_on else name for name in old.terms.depends_on
            )
            self.held[number] = held._replace(
                criterion=old._replace(terms=old.terms._replace(depends_on=tuple(names)))
            )
        self.clauses = [(_renumbered_row(clause, ids, version), origin) for clause, origin in self.clauses]

    def _absorb_clauses(self, version: Contract, parents: list[Contract]) -> None:
        """Locks new clauses. One that replaces a row of the same criterion is a rewrite, and is not locked."""
        earlier = [[clause for clause, _ in self.clauses], *(parent.clauses for parent in parents)]
        known = {clause.text for clauses in earlier for clause in clauses}
        kept = {clause.text for clause in version.clauses}
        vacated = {
            (old.name, old.criterion) for clauses in earlier for old in clauses if old.text not in kept
        }
        # A row that is only respelled, or has grown, is held as it now stands.
        lost = set(lost_clauses(earlier[0], version)) if any(old.covers for old in earlier[0]) else set()
        had = {old.text for parent in parents for old in parent.clauses}
        grown = {old for old in earlier[0] if old.covers and old.text in had - kept and old not in lost}
        checks, held = {old.check for old in grown}, {old.text for old in earlier[0]}
        self.clauses = [(clause, origin) for clause, origin in self.clauses if clause not in grown] + [
            (clause, version)
            for clause in version.clauses
            if (clause.text not in known and (clause.name, clause.criterion) not in vacated)
            or (clause.covers and clause.check in checks and clause.text not in held)
        ]

    def _was_approved_as_written(self, old: Criterion, new: Criterion | None, version: Contract) -> bool:
        """Whether an amendment covers the change in the terms that an earlier version of Enforcer gave."""
        if not (old.former or (new and new.former)):
            return False
        before = spellings(old)[-1]
        if new is None:
            return self._approves(
                [Change(version.key, "wording", old.label, before.terms.wording, None)], self.keys
            )
        return self._approves(
            _changes(before, _without_notes(before, spellings(new)[-1], version), version), self.keys
        )

    def _advance(self, number: int, version: Contract, new: Criterion, parent: Criterion | None) -> None:
        held = self.held[number]
        old = held.criterion
        if not (old.terms.verify or old.command):
            held = held._replace(checked_since=self.last_commit)
        new = _without_notes(old, new, version)
        if not (changes := _changes(old, new, version)):
            # A harmless addition must not carry a move out of the main list along with it.
            is_allowed = not version.list_left(old, new)
        elif parent and added_scenarios(parent, new) and added_scenarios(old, new):
            is_allowed, new = True, new._replace(former=old.former or old.terms)
        else:
            is_allowed = self._approves(changes, self.keys) or self._was_approved_as_written(
                old, new, version
            )
        if is_allowed:
            self.held[number] = held._replace(
                criterion=new._replace(state=old.state, notes=old.notes), origin=version
            )
        elif parent:
            self.held[number] = held._replace(
                criterion=old._replace(terms=_grown(old.terms, parent.terms, new.terms))
            )

    def adopt(self, copy: "Baseline") -> None:
        """Take over a copy that outlived this file."""
        partners = pair_up([held.criterion for held in self.held], [held.criterion for held in copy.held])
        self.held += [copy.held[index] for index in sorted(set(range(len(copy.held))).difference(partners))]
        self.keys += copy.keys

    def pairs(self) -> list[Pair]:
        """Everything held, with what it is in the last version; then what only that version has."""
        entries = self.last.criteria
        if (
            not self._displaced
            and len(self.held) == len(entries)
            and all(held.criterion is entry for held, entry in zip(self.held, entries, strict=True))
        ):
            return list(map(Pair, self.held, entries))
        partners, pairs = self._partners(self.last, {}), []
        for number, (held, index) in enumerate(zip(self.held, partners, strict=True)):
            old, new = held.criterion, None if index is None else entries[index]
            if new is None:
                if not (
                    self._was_undone(number, partners) or self._was_approved_as_written(old, None, self.last)
                ):
                    pairs.append(Pair(held, None))
            elif old.terms != new.terms and self._was_approved_as_written(old, new, self.last):
                amended = held._replace(
                    criterion=new._replace(state=old.state, notes=old.notes), origin=self.last
                )
                pairs.append(Pair(amended, new))
            else:
                pairs.append(Pair(held, new))
        pairs += [
            Pair(None, entries[index]) for index in sorted(set(range(len(entries))).difference(partners))
        ]
        return pairs

    def _was_undone(self, number: int, partners: list[int | None]) -> bool:
        """Whether this lost entry only ever replaced others that are all back now."""
        displaced = self._displaced.get(number)
        if not displaced or any(partners[other] is None for other in displaced):
            return False
        return sum(
            others == displaced and partners[n] is None for n, others in self._displaced.items()
        ) <= len(displaced)
