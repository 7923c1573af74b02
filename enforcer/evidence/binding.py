"""Which tests name each criterion, and what to call a test so that it names one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from enforcer.amendments.rewordings import Rewordings
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.patterns import regex
from enforcer.evidence.inventory import TEST_CODE
from enforcer.evidence.receipts import current_tests
from enforcer.evidence.store import EvidenceStore
from enforcer.source.languages import may_hold_tests
from enforcer.source.model import SourceTest

Words = tuple[str, ...]
_HUMP = regex(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# A letter that follows a number belongs to it, as in `ISC-1a`.
_WORD = regex(r"\d+[a-z]*|[^\W\d_]+")
_LABELLED = regex(r"^\W{0,3}([\w.]{1,20}?)\s?(?:[:)\]]|\.\s|[-–—]\s)|#([\d.]{1,20})")
# `test_returns_3_items` is not about criterion 3. After one of these, a bare number is an id.
_BEFORE_A_BARE_ID = {"test", "feature", "task", "story", "criterion", "requirement"}
_HASH_LENGTH = 6

_Key = tuple[str, int]
# Their runners write JUnit or TRX, but Enforcer does not read their syntax.
_OTHER_LANGUAGES = (
    *(".java", ".kt", ".scala", ".groovy", ".clj", ".cs", ".fs", ".vb", ".rb", ".php", ".swift", ".dart"),
    *(".c", ".cc", ".cpp", ".exs", ".lua", ".jl", ".r", ".bats", ".ps1", ".feature", ".robot"),
)
_LONGEST_LINE = 300


class Named(NamedTuple):
    contract: Contract
    criterion: Criterion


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


def _is_bare(name: Words) -> bool:
    return all(word[0].isdigit() for word in name) or (len(name) == 1 and len(name[0]) <= 2)


def _has(text: Words, part: Words) -> bool:
    return any(text[start : start + len(part)] == part for start in range(len(text)))


def _list_names(contract: Contract) -> list[Words]:
    """What a list may be called: by its feature or branch, its folder and its file."""
    folder, file = posixpath.split(contract.path)
    names = (contract.feature.name if contract.feature else contract.branch or "", folder, file.split(".")[0])
    bare = (words(re.sub(r"^[\d_-]+(?=\D)", "", name.rpartition("/")[2])) for name in names)
    return [name for name in bare if name]


class Names:
    def __init__(self, contracts: Sequence[Contract], rewordings: Rewordings | None = None) -> None:
        self._contracts = [contract for contract in contracts if contract.has_statuses]
        self._rewordings = rewordings

    def tags(self, contract: Contract, criterion: Criterion) -> list[str]:
        """Its tag, and those of its earlier wordings: mending a typo must not cut a test loose."""
        earlier = self._rewordings.earlier_names(contract, criterion) if self._rewordings else ()
        return [tag(contract, criterion), *map(_hash_tag, earlier)]

    @cached_property
    def _by_words(self) -> dict[Words, list[Named]]:
        found = defaultdict(list)
        for contract in self._contracts:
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
        return {name[:-1] for name in self._by_words if name[-1].isdigit() and not _is_bare(name)}

    def of(self, path: str, name: Sequence[str], comments: Sequence[str] = ()) -> list[Named]:
        """The criteria that a test names, in its name, a group around it, or a `criterion:` comment."""
        groups = [
            *(group for part in name for group in self._in_text(part)),
            *map(self._in_comment, comments),
        ]
        place = words(" ".join((path, *name))) if any(group[1:] for group in groups) else ()
        return list(dict.fromkeys(named for group in groups for named in self._meant(group, place)))

    def unknown(self, path: str, name: Sequence[str], comments: Sequence[str] = ()) -> list[str]:
        """What it names that looks like an id, and is no criterion's, or could be that of several lists."""
        place = words(" ".join((path, *name))) if comments else ()
        found = [comment for comment in comments if not self._meant(self._in_comment(comment), place)]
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
        own = self._own_names(contract, group)[:1] if group[1:] else []
        return (*re.findall(r"[^\W_]+", name), *(word for list_name in own for word in list_name))

    def _in_text(self, part: str) -> Iterator[list[Named]]:
        """The longest id at each place, so that `f-1-2` is not also `f-1`."""
        text, start = words(part), 0
        labels = {words(first or second) for first, second in _LABELLED.findall(part)}
        while start < len(text):
            candidates = (text[start : start + length] for length in self._lengths)
            name = next((name for name in candidates if name in self._by_words), ())
            is_announced = name in labels or (start and text[start - 1] in _BEFORE_A_BARE_ID)
            if name and (is_announced or not _is_bare(name)):
                yield self._by_words[name]
                start += len(name) - 1
            start += 1

    def _in_comment(self, comment: str) -> list[Named]:
        path, _, name = comment.rpartition(":")
        if named := [contract for contract in self._contracts if contract.path == path]:
            group = self._by_words.get(words(name), [])
            return [each for each in group if each.contract in named]
        # What a spec tool calls a requirement is a position, which is good until the receipt takes over.
        called = (Named(one, found) for one in self._contracts if (found := one.find(comment)) and found.name)
        return self._by_words.get(words(comment)) or list(called)

    def _own_names(self, contract: Contract, group: list[Named]) -> list[Words]:
        others = {name for other, _ in group if other.path != contract.path for name in _list_names(other)}
        return [name for name in _list_names(contract) if name not in others]

    def _meant(self, group: list[Named], place: Words) -> list[Named]:
        """Of several lists with one id, the one whose own name is in the test's name or path."""
        if len({named.contract for named in group}) <= 1:
            return group
        lengths = [
            max((len(name) for name in own if _has(place, name)), default=-1 if own else 0)
            for own in (self._own_names(named.contract, group) for named in group)
        ]
        best = max(lengths)
        return [group[lengths.index(best)]] if best >= 0 and lengths.count(best) == 1 else []


@lru_cache(maxsize=1)
def names_in(contracts: tuple[Contract, ...]) -> Names:
    """Built once for the many findings of one check."""
    return Names(contracts)


class Binder:
    def __init__(
        self, store: EvidenceStore, contracts: Sequence[Contract], among: Collection[str] | None = None
    ) -> None:
        """`among` are the only files to look for tests in."""
        self._store, self._index, self._among = store, store.sources, among
        self.names = Names(contracts, store.rewordings)
        self._tests: dict[_Key, list[SourceTest]] = defaultdict(list)
        self._searched: set[str] = set()

    def is_named(self, contract: Contract, criterion: Criterion) -> bool:
        return bool(self.tests(contract, criterion) or self.files(contract, criterion))

    def tests(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        for name in self.names.tags(contract, criterion):
            self._search(words(name)[0].encode())
        found = self._tests.get((contract.path, criterion.position), [])
        taken = self._taken(contract, criterion) if found else set()
        return sorted(
            (test for test in found if test.id not in taken), key=lambda test: (test.path, test.line)
        )

    def files(self, contract: Contract, criterion: Criterion) -> list[str]:
        """The test files in other languages that mention it."""
        return self._mentions.get((contract.path, criterion.position), [])

    def strays(self) -> Iterator[tuple[SourceTest, str]]:
        """Each test that names no real criterion, with the name that it gives."""
        for test in self._index.tests():
            yield from ((test, name) for name in self.names.unknown(test.path, test.name, test.criteria)[:1])

    @cached_property
    def _unread(self) -> dict[str, bytes]:
        paths = self._index.paths if self._among is None else filter(may_hold_tests, self._among)
        return {path: (self._store.snapshot.read(path) or b"").lower() for path in paths}

    def _search(self, word: bytes) -> None:
        """Parses only the files that have the first word of an id, or a `criterion:` comment."""
        if (key := word.decode()) in self._searched:
            return
        self._searched.add(key)
        for path, content in list(self._unread.items()):
            if word in content or b"criteri" in content or not word.isascii():
                del self._unread[path]
                for test in self._index.tests_in(path).values():
                    for contract, criterion in self.names.of(path, test.name, test.criteria):
                        self._tests[contract.path, criterion.position].append(test)

    def _taken(self, contract: Contract, criterion: Criterion) -> set[str]:
        """The tests that proved this id in another list. Every Ralph list has a US-001."""
        store = self._store
        own = (store.receipt(contract, criterion), store.left_behind(contract, criterion))
        named = map(store.open, store.receipts.get(criterion_name(contract, criterion), ()))
        others = (stored.receipt for stored in named if stored not in own)
        return {
            test.id
            for receipt in others
            if receipt and receipt.source == "suite"
            for test in current_tests(receipt, self._index)
        }

    @cached_property
    def _mentions(self) -> dict[_Key, list[str]]:
        found: dict[_Key, list[str]] = defaultdict(list)
        snapshot = self._store.snapshot
        for path in snapshot.matching(*_OTHER_LANGUAGES):
            if path.lower().endswith(_OTHER_LANGUAGES) and self._index.role(path) in TEST_CODE:
                text = (snapshot.read(path) or b"").decode(errors="replace")
                pieces = [piece[:_LONGEST_LINE] for piece in re.split(r"[\n\"'`]", text)]
                for contract, criterion in self.names.of(path, pieces):
                    found[contract.path, criterion.position].append(path)
        return dict(found)
