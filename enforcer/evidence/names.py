"""Which criteria a test's name or comment names, and what to call a test so that it names one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from enforcer.amendments.rewordings import Rewordings
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.patterns import regex
from enforcer.source.compiled import is_in_dist
from enforcer.source.model import SourceTest

Words = tuple[str, ...]
_HUMP = regex(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# A letter that follows a number belongs to it, as in `ISC-1a`.
_WORD = regex(r"\d+[a-z]*|[^\W\d_]+")
# `7: total`, `[7] total`, `7 - total` and `total (#7)`. Titles such as `2. Saves` only number themselves.
_LABELLED = regex(
    r"""^\W{0,3}([\w.]{1,20}?)['"]?\s?(?::|[-–—]\s(?!\d))|(?:#|^\W{0,2}[(\[](?=[\w.]{1,20}[)\]]))([\w.]{1,20})"""
)
# `test_returns_3_items` is not about criterion 3. After one of these, a bare number is an id.
_BEFORE_A_BARE_ID = {"test", "feature", "task", "story", "criterion", "requirement"}
_HASH_LENGTH = 6

_Key = tuple[str, int]
# What follows a project's folder in the path of a spec tool's file.
_TOOL_FOLDER = regex(r"(?:^|(?<=/))(?:\.kiro|openspec|\.planning|_bmad[\w-]*|(?:docs/)?specs|docs/stories)/")


class Named(NamedTuple):
    contract: Contract
    criterion: Criterion

    @property
    def key(self) -> _Key:
        """The same for two readings of one list."""
        return self.contract.path, self.criterion.position

    def is_among(self, others: "list[Named]") -> bool:
        return any(self.key == other.key for other in others)


def words(text: str) -> Words:
    return tuple(_WORD.findall(_HUMP.sub(" ", text).lower()))


def tag(contract: Contract, criterion: Criterion) -> str:
    """Its id. Without one, a hash of its wording, since a position would not survive reordering."""
    if criterion.id is not None and words(criterion.id):
        return criterion.id
    return _hash_tag(criterion_name(contract, criterion))


def _hash_tag(name: str) -> str:
    digest, _, copy = name.partition("-")
    return f"c{digest[:_HASH_LENGTH]}{f'-{copy}' if copy else ''}"


def is_bare(name: Words) -> bool:
    return all(word[0].isdigit() for word in name) or (len(name) == 1 and len(name[0]) <= 2)


def _has(text: Words, part: Words) -> bool:
    return any(text[start : start + len(part)] == part for start in range(len(text)))


def _list_names(contract: Contract) -> list[Words]:
    """What a list may be called: by its feature or branch, its folder and its file."""
    folder, file = posixpath.split(contract.path)
    names = (contract.feature.name if contract.feature else contract.branch or "", folder, file.split(".")[0])
    bare = (words(re.sub(r"^[\d_-]+(?=\D)", "", name.rpartition("/")[2])) for name in names)
    return [name for name in bare if name]


def _project_of(contract: Contract) -> str:
    """The folder that a list is for. It ends in a slash, unless it is the root."""
    found = _TOOL_FOLDER.search(contract.path) if contract.feature else None
    return contract.path[: found.start() if found else contract.path.rfind("/") + 1]


def _nearest(group: list[Named], path: str) -> list[Named]:
    """Those of the innermost project that holds the file."""
    around = [project for named in group if path.startswith(project := _project_of(named.contract))]
    return [named for named in group if around and _project_of(named.contract) == max(around)]


class Names:
    def __init__(
        self, contracts: Sequence[Contract], rewordings: Rewordings | None = None, standing: bool = False
    ) -> None:
        """With `standing`, a standing requirement has the names that no open change has."""
        self.lists = [contract for contract in contracts if contract.has_statuses]
        self._standing = [each for each in contracts if standing and each.feature and each.feature.standing]
        self._rewordings = rewordings

    def tags(self, contract: Contract, criterion: Criterion) -> list[str]:
        """Its tag, and those of its earlier wordings: mending a typo must not cut a test loose."""
        if criterion.terms.id is not None:
            return [tag(contract, criterion)]
        earlier = self._rewordings.earlier_names(contract, criterion) if self._rewordings else []
        # Tests were named by the wording before `feature_id` was read as an id.
        if criterion.id is not None:
            earlier = [criterion_name(contract, criterion), *earlier]
        return [tag(contract, criterion), *map(_hash_tag, earlier)]

    @cached_property
    def _by_words(self) -> dict[Words, list[Named]]:
        return self._spellings(self._standing) | self._spellings(self.lists)

    def _spellings(self, contracts: list[Contract]) -> dict[Words, list[Named]]:
        found = defaultdict(list)
        for contract in contracts:
            for criterion in contract.criteria:
                names = self.tags(contract, criterion)
                for spelling in {words(form) for name in names for form in (name, name.lower())}:
                    found[spelling].append(Named(contract, criterion))
        return dict(found)

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted({len(name) for name in self._by_words}, reverse=True)

    @cached_property
    def _prefixes(self) -> set[Words]:
        """The `cart` of `cart-3`."""
        return {name[:-1] for name in self._by_words if name[-1].isdigit() and not is_bare(name)}

    def of(self, path: str, name: Sequence[str], comments: Sequence[str] = ()) -> list[Named]:
        """The criteria that a test names, in its name, a group around it, or a `criterion:` comment."""
        groups = [
            *(group for part in name for group in self._in_text(part)),
            *map(self._in_comment, comments),
        ]
        place = words(" ".join((path, *name))) if any(group[1:] for group in groups) else ()
        return list(dict.fromkeys(named for group in groups for named in self._meant(group, path, place)))

    def in_test(self, test: SourceTest) -> list[Named]:
        """Also those that a row of its table names. A compiled copy names none, even if it is committed."""
        if is_in_dist(test.path):
            return []
        return self.of(test.path, (*test.name, *test.rows), test.criteria)

    def unknown(self, path: str, name: Sequence[str], comments: Sequence[str] = ()) -> list[str]:
        """What it names that looks like an id, and is no criterion's, or could be that of several lists."""
        place = words(" ".join((path, *name))) if comments else ()
        found = [each.split()[0] for each in comments if not self._meant(self._in_comment(each), path, place)]
        if self.of(path, name, comments):
            return found
        for part in name:
            found += (f"{tag(*group[0])}, which several lists have" for group in self._in_text(part))
            text = words(part)
            found += (
                "-".join(text[end - len(prefix) : end + 1])
                for end, word in enumerate(text)
                for prefix in (self._prefixes if word.isdigit() else ())
                if text[max(end - len(prefix), 0) : end] == prefix and (*prefix, word) not in self._by_words
            )
        return found

    def for_test(self, contract: Contract, criterion: Criterion) -> Words:
        """The words that a test's name needs."""
        name = tag(contract, criterion).lower()
        group = self._by_words.get(words(name), [])
        if contract.feature:
            group = [named for named in group if _project_of(named.contract) == _project_of(contract)]
        own = self._own_names(contract, group)[:1] if group[1:] else []
        return (*re.findall(r"[^\W_]+", name), *(word for list_name in own for word in list_name))

    def label(self, contract: Contract, criterion: Criterion) -> str:
        """As a command takes it."""
        return f"{contract.path}:{criterion.label}" if self.lists[1:] else criterion.label

    def _in_text(self, part: str) -> Iterator[list[Named]]:
        """The longest id at each place, so that `f-1-2` is not also `f-1`."""
        text, start = words(part), 0
        labels = {words(first or second) for first, second in _LABELLED.findall(part)}
        while start < len(text):
            candidates = (text[start : start + length] for length in self._lengths)
            name = next((name for name in candidates if name in self._by_words), ())
            is_announced = name in labels or (start and text[start - 1] in _BEFORE_A_BARE_ID)
            if name and (is_announced or not is_bare(name)):
                yield self._by_words[name]
                start += len(name) - 1
            start += 1

    def _in_comment(self, comment: str) -> list[Named]:
        """The longest id that it opens with."""
        parts = comment.split()
        openings = (" ".join(parts[:length]) for length in range(len(parts), 0, -1))
        return next(filter(None, map(self._called, openings)), [])

    def _called(self, label: str) -> list[Named]:
        path, _, name = label.replace("\\", "/").removeprefix("./").rpartition(":")
        lists = [each for each in (*self.lists, *self._standing) if each.path == path]
        if not lists and (found := self._by_words.get(words(label))):
            return found
        if own := [named for named in self._by_words.get(words(name), ()) if named.contract in lists]:
            return own
        # What a spec tool calls a requirement is a position, which is good until the receipt takes over.
        entries = ((each, each.find(name if lists else label)) for each in lists or self.lists)
        return [Named(contract, entry) for contract, entry in entries if entry and entry.name]

    def _own_names(self, contract: Contract, group: list[Named]) -> list[Words]:
        others = {name for other, _ in group if other.path != contract.path for name in _list_names(other)}
        return [name for name in _list_names(contract) if name not in others]

    def _meant(self, group: list[Named], path: str, place: Words) -> list[Named]:
        """Of several lists with one id, the one of the test's project, or whose own name is in its name or path."""
        if group[1:] and all(named.contract.feature for named in group):
            group = _nearest(group, path) or group
        if len({named.contract for named in group}) <= 1:
            return group
        lengths = [
            max((len(name) for name in own if _has(place, name)), default=-1 if own else 0)
            for own in (self._own_names(named.contract, group) for named in group)
        ]
        best = max(lengths)
        if best >= 0 and lengths.count(best) == 1:
            return [group[lengths.index(best)]]
        # A list at the root holds every test, which says nothing. One in `docs/` may be for them all.
        nearest = _nearest(group, path)
        return nearest if len(nearest) == 1 and _project_of(nearest[0].contract) else []


@lru_cache(maxsize=1)
def names_in(contracts: tuple[Contract, ...]) -> Names:
    """Built once for the many findings of one check."""
    return Names(contracts)
