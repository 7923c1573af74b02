"""Which entry became which: by id, exact text and similarity, never by position alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from enforcer.contracts.model import Criterion
from enforcer.core.patterns import regex

_SIMILAR_ENOUGH = 60
_ALL_PAIRS_UP_TO = 10_000
_WORDS = regex(r"[\u2e80-\ud7af]|\w+")

# The whole text comes before the id alone, so that renumbering shows the entry that really went.
_KEYS: tuple[Callable[[Criterion], Hashable], ...] = (
    lambda entry: (entry.terms, entry.state),
    lambda entry: entry.terms[:3],
    lambda entry: (entry.terms.texts, entry.terms.steps),
    lambda entry: entry.id,
)


def _is_unchanged(pair: tuple[Criterion, Criterion]) -> bool:
    old, new = pair
    return old.state == new.state and old.terms == new.terms


def pair_up(old: Sequence[Criterion], new: Sequence[Criterion]) -> list[int | None]:
    """For each old entry, the index of the new one that it became."""
    partners: list[int | None] = [None] * len(old)
    # Most changes leave nearly every entry where it was. One with no id may have a twin, so those count from the top.
    start = sum(1 for _ in takewhile(_is_unchanged, zip(old, new, strict=False)))
    ends = takewhile(
        lambda pair: pair[0].terms.id and _is_unchanged(pair),
        zip(reversed(old[start:]), reversed(new[start:]), strict=False),
    )
    end = sum(1 for _ in ends)
    partners[:start], partners[len(old) - end :] = range(start), range(len(new) - end, len(new))
    lefts, rights = list(range(start, len(old) - end)), list(range(start, len(new) - end))
    for key in _KEYS:
        if not (lefts and rights):
            return partners
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for right in reversed(rights):
            waiting[key(new[right])].append(right)
        waiting.pop(None, None)
        for left in lefts:
            if queue := waiting.get(key(old[left])):
                partners[left] = queue.pop()
        taken = set(partners)
        lefts = [left for left in lefts if partners[left] is None]
        rights = [right for right in rights if right not in taken]
    # Two different ids are two different entries, however alike they read.
    if rights and (any(old[i].id is None for i in lefts) or any(new[i].id is None for i in rights)):
        for left, right in _similar(_wordings(old, lefts), _wordings(new, rights)):
            partners[lefts[left]] = rights[right]
    return partners


class _Wording(NamedTuple):
    claim: str
    with_steps: str
    has_id: bool


def _wordings(entries: Sequence[Criterion], indexes: list[int]) -> tuple[_Wording, ...]:
    return tuple(
        _Wording(entry.claim[:2000], " ".join((entry.claim, *entry.terms.steps))[:2000], entry.id is not None)
        for entry in map(entries.__getitem__, indexes)
    )


# Several rules pair up the same two versions.
@lru_cache(maxsize=2)
def _similar(old: tuple[_Wording, ...], new: tuple[_Wording, ...]) -> tuple[tuple[int, int], ...]:
    if not old:
        return ()
    from rapidfuzz.fuzz import ratio

    candidates = _candidates([each.with_steps for each in old], [each.with_steps for each in new])
    scored = []
    for left, rights in enumerate(candidates):
        for right in rights:
            before, after = old[left], new[right]
            if not (before.has_id and after.has_id):
                of_claim = ratio(before.claim, after.claim)
                of_all = ratio(before.with_steps, after.with_steps)
                # A long note, or a long let-out, leaves the start intact.
                intact = before.claim and after.claim.startswith(before.claim.rstrip("."))
                if intact or max(of_claim, of_all) >= _SIMILAR_ENOUGH:
                    scored.append((-of_claim - of_all - 100 * bool(intact), left, right))
    partners, taken = {}, set()
    for _, left, right in sorted(scored):
        if left not in partners and right not in taken:
            partners[left] = right
            taken.add(right)
    return tuple(partners.items())


def words_in(text: str) -> list[str]:
    """Each Chinese, Japanese or Korean character counts as a word."""
    return _WORDS.findall(text)


def stem(word: str) -> str:
    """Enough of a word to match its other forms."""
    return word[:5].removesuffix("s").removesuffix("e")


def _features(text: str) -> set[Hashable]:
    words = text.split() if text.isascii() else words_in(text)
    return {*words, *pairwise(words)}


def _candidates(old: list[str], new: list[str]) -> Iterator[Sequence[int]]:
    """For each old text, the new ones worth scoring. Long lists meet through their rarest words, not all pairs."""
    if len(old) * len(new) <= _ALL_PAIRS_UP_TO:
        yield from [range(len(new))] * len(old)
        return
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for index, text in enumerate(new):
        for feature in _features(text):
            holders[feature].append(index)
    for text in old:
        rarest = sorted(
            filter(None, map(holders.get, _features(text))), key=lambda found: (len(found), found[0])
        )[:8]
        votes = Counter(
            chain.from_iterable(found[:50] for found in rarest if len(found) <= 8 * len(rarest[0]))
        )
        yield [index for index, _ in votes.most_common(3)]


def shared(old: Sequence[Criterion], new: Sequence[Criterion]) -> int:
    """How many claims two lists have in common. Ids say nothing here: every Ralph list has a US-001."""
    return (Counter(entry.claim for entry in old) & Counter(entry.claim for entry in new)).total()
