"""Tells a list's next version from the next list in its place, and whose receipt is whose."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.history.differences import is_unharmed
from enforcer.contracts.history.pairs import pair_up, shared, stem, words_in
from enforcer.contracts.identity import fingerprint, has_fingerprint
from enforcer.contracts.model import CLAIM_NAMES, Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository
from enforcer.core.git.history import literal

_FILLERS = frozenset(
    """a an the and or of to in on for with from by as at is are be can should must will that it its i so want
    user users add create implement build update support new work works""".split()  # noqa: SIM905
)
# The share of the shorter text's words that two entries need in common. One that keeps both its id and its pass
# is where a softening would hide, so it needs less.
_ALIKE, _ALIKE_WHILE_PASSING = 0.6, 0.4
# Entries that are each only a little like the one whose place they took are still, together, a rewording.
_ALIKE_ON_AVERAGE = 0.33
# The next list may ask again for a few things, such as "Update the README".
_REPEATS_ONE_IN = 5


def is_finished(contract: Contract) -> bool:
    return bool(contract.passing) and all(entry.state != "open" for entry in contract.criteria)


def is_intact(old: Contract, new: Contract) -> bool:
    """Whether `new` has every entry of `old`, unharmed."""
    return all(
        index is not None and is_unharmed(entry, new.criteria[index], new.is_markdown)
        for entry, index in zip(old.criteria, pair_up(old.criteria, new.criteria), strict=True)
    )


def continues(old: Contract, new: Contract) -> bool:
    """Whether `new`, at another path or under another `branchName`, is the same list."""
    if old.has_statuses != new.has_statuses:
        return False
    if old.branch != new.branch and old.branch and new.branch and old.passing == len(old.criteria):
        return is_intact(old, new)
    if is_finished(old) and is_other_work(old.criteria, new.criteria):
        return False
    # Every spec-kit feature has an FR-001.
    same_ids = (
        not (old.branch or old.is_isc or old.feature) and old.by_id and old.by_id.keys() == new.by_id.keys()
    )
    return bool(same_ids) or 2 * shared(old.criteria, new.criteria) >= max(len(old.criteria), 1)


@lru_cache(maxsize=10_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, set(words_in(text.lower())) - _FILLERS))


def _overlap(old: str, new: str) -> float:
    before, after = _stems(old), _stems(new)
    return len(before & after) / min(len(before), len(after)) if before and after else float(old == new)


def _likeness(old: Criterion, new: Criterion) -> float:
    """By the claim, or by a title or name that both have, whichever is closer."""
    texts = dict(new.terms.texts)
    named = ((text, texts[name]) for name, text in old.terms.texts if name in CLAIM_NAMES and name in texts)
    return max(_overlap(*pair) for pair in ((old.claim, new.claim), *named))


def _whole_text(entry: Criterion) -> str:
    return " ".join((*(text for name, text in entry.terms.texts if name != "category"), *entry.terms.steps))


def is_same_entry(old: Criterion, new: Criterion) -> bool:
    """Whether `new` is `old`, perhaps reworded, as against other work that took its id."""
    if old.terms.texts == new.terms.texts:
        return True
    enough = _ALIKE_WHILE_PASSING if old.id == new.id and new.passing else _ALIKE
    return _overlap(old.claim, new.claim) >= enough or _overlap(_whole_text(old), _whole_text(new)) > _ALIKE


def _nameless(entries: Sequence[Criterion]) -> list[Criterion]:
    return [entry._replace(terms=entry.terms._replace(id=None)) for entry in entries]


def is_other_work(old: Sequence[Criterion], new: Sequence[Criterion]) -> bool:
    """Whether `new` has entries, and none of `old` stays in it, even reworded or renumbered."""
    allowed = min(len(old), len(new)) // _REPEATS_ONE_IN
    if not new or shared(old, new) > allowed:
        return False
    in_place = [_likeness(before, after) for before, after in zip(old, new, strict=False)]
    if sum(in_place) >= _ALIKE_ON_AVERAGE * max(len(in_place), 1):
        return False
    repeats = set()
    for partners in (pair_up(old, new), pair_up(_nameless(old), _nameless(new))):
        for entry, index in zip(old, partners, strict=True):
            if index is not None and is_same_entry(entry, new[index]):
                if new[index].state != "open" or (entry.id is not None and entry.id == new[index].id):
                    return False
                repeats.add(index)
    return len(repeats) <= allowed


class Predecessors:
    """History is read only for a receipt of another wording. One old version explains most of them."""

    def __init__(self, repository: Repository, tip: str | None) -> None:
        self._repository, self._tip = repository, tip or "HEAD"
        self._entries: dict[str, Criterion] = {}
        self._searched: set[str] = set()

    def left(self, path: str, stored: str, contract: Contract, criterion: Criterion) -> bool:
        """Whether the receipt at `path`, with that fingerprint, is of other work, and no earlier wording of this."""
        if has_fingerprint(contract, criterion, stored):
            return False
        if stored not in self._entries and path not in self._searched:
            self._searched.add(path)
            writer = self._repository.ask("log", "-1", "--format=%H", self._tip, "--", literal(path))
            # The commit that recorded a pass may also have archived its entry.
            for commit in (writer, f"{writer}^", self._tip) if writer else (self._tip,):
                if stored not in self._entries:
                    self._read(contract, commit)
        old = self._entries.get(stored)
        if old is None or old.id != criterion.id:
            return False
        # A merge may have given the entry that left it a new id.
        twin = contract.by_text.get(old.claim)
        has_moved = twin is not None and twin.id != old.id and twin.terms[1:3] == old.terms[1:3]
        return has_moved or not is_same_entry(old, criterion)

    def _read(self, contract: Contract, commit: str) -> None:
        found = self._repository.find_object(f"{commit}:{contract.path}")
        with suppress(DocumentError):
            old = ContractReader(Config()).read(contract.path, found[1], contract.dialect) if found else None
            if old:
                self._entries |= {fingerprint(old, entry): entry for entry in old.criteria}
