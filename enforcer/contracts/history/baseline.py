"""What one contract is held to, as the commits of a range add to it."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from enforcer.contracts.history.comparison import Held, Pair
from enforcer.contracts.history.differences import (
    changes_of,
    differences,
    is_unharmed,
    without_appended_notes,
    without_new_let_outs,
)
from enforcer.contracts.history.pairs import pair_up
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.findings import Change

_T = TypeVar("_T")
# Whether approved amendments cover these changes to a contract that has had these keys.
Approves = Callable[[Sequence[Change], Sequence[str]], bool]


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


class Baseline:
    def __init__(self, first: Contract, in_base: bool) -> None:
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

    def absorb(self, version: Contract, parents: list[Contract], commit: str, approves: Approves) -> None:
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
        partners = pair_up([held.criterion for held in self.held], version.criteria)
        for number, index in enumerate(partners):
            if index is not None and _is_altered(inherited.get(index), version.criteria[index]):
                self._advance(number, version, version.criteria[index], inherited.get(index), approves)
        had = {terms for parent in parents for terms in parent.terms}
        lost = [
            n for n, index in enumerate(partners) if index is None and self.held[n].criterion.terms in had
        ]
        for index in sorted(set(range(len(version.criteria))).difference(partners, inherited)):
            if lost:
                self._displaced[len(self.held)] = lost
            self.held.append(Held(version.criteria[index], version, commit, None, commit))

    def _absorb_clauses(self, version: Contract, parents: list[Contract]) -> None:
        """Locks new clauses. One that replaces a row of the same criterion is a rewrite, and is not locked."""
        earlier = [[clause for clause, _ in self.clauses], *(parent.clauses for parent in parents)]
        known = {clause.text for clauses in earlier for clause in clauses}
        kept = {clause.text for clause in version.clauses}
        vacated = {
            (old.name, old.criterion) for clauses in earlier for old in clauses if old.text not in kept
        }
        self.clauses += [
            (clause, version)
            for clause in version.clauses
            if clause.text not in known and (clause.name, clause.criterion) not in vacated
        ]

    def _advance(
        self, number: int, version: Contract, new: Criterion, parent: Criterion | None, approves: Approves
    ) -> None:
        held = self.held[number]
        old = held.criterion
        if not (old.terms.verify or old.command):
            held = held._replace(checked_since=self.last_commit)
        if version.is_markdown:
            new = without_new_let_outs(old, without_appended_notes(old, new))
        found = [entry for entry in differences(old, new, in_markdown=False) if entry.aspect != "skip"]
        changes = changes_of(found, version.key, old, new)
        # A harmless addition must not carry a move out of the main list along with it.
        if approves(changes, self.keys) if changes else not version.list_left(old, new):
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
        partners = pair_up([held.criterion for held in self.held], entries)
        pairs = [
            Pair(held, None if index is None else entries[index])
            for number, (held, index) in enumerate(zip(self.held, partners, strict=True))
            if index is not None or not self._was_undone(number, partners)
        ]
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
