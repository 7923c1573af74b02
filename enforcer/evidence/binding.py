"""Which of the project's tests count for each criterion."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TypeVar

from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.contracts.names import openspec_place
from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, shell_word
from enforcer.evidence import other_languages
from enforcer.evidence.ages import Ages
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.names import Named, Names, tag, words
from enforcer.evidence.other_languages import Passage
from enforcer.evidence.receipts import Receipt, current_tests
from enforcer.evidence.store import EvidenceStore
from enforcer.source.compiled import Builds
from enforcer.source.languages import may_hold_tests
from enforcer.source.model import ASSERTION, SourceTest

_CALLED = regex(r"\b\w++\(")
_Key = tuple[str, int]
_T = TypeVar("_T")


def _became(old: SourceTest, new: SourceTest) -> bool:
    """It was renamed or edited. One that keeps no assertion, and calls something else, was written afresh."""
    keeps_an_assertion = any(mark.startswith(ASSERTION) for mark in old.marks & new.marks)
    calls_no_more = set(_CALLED.findall(new.text)) <= set(_CALLED.findall(old.text))
    return old.digest == new.digest or (old.name == new.name and (keeps_an_assertion or calls_no_more))


def _is_one_spec(*paths: str) -> bool:
    first, second = map(openspec_place, paths)
    return bool(first and second and first.standing_spec == second.standing_spec)


class Binder:
    def __init__(
        self, store: EvidenceStore, contracts: Sequence[Contract], among: Collection[str] | None = None
    ) -> None:
        """`among` are the only files to look for tests in."""
        self._store, self._index, self._among = store, store.sources, among
        self.names = Names(contracts, store.rewordings, standing=True)
        self._ages = Ages(store.sources, store.rewordings)
        self._older: dict[tuple[str, int, Terms], list[SourceTest]] = {}
        self._tests: dict[_Key, list[SourceTest]] = defaultdict(list)
        self._searched: set[str] = set()
        self._builds = Builds(
            lambda: store.snapshot.matching("tsconfig"),
            lambda path: decode(store.snapshot.read(path) or b"", lenient=True).text,
        )

    def is_named(self, contract: Contract, criterion: Criterion) -> bool:
        return bool(self.tests(contract, criterion) or self.files(contract, criterion))

    def tests(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        """Those that name it, and were named for it."""
        older = self.older(contract, criterion)
        return [test for test in self.namesakes(contract, criterion) if test not in older]

    def namesakes(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        """All that name it. This reads no history."""
        for name in self.names.tags(contract, criterion):
            self._search(words(name)[0].encode())
        found = self._tests.get((contract.path, criterion.position), [])
        return sorted(found, key=lambda test: (test.path, test.line))

    def older(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        """Those that had its name before it was written, or proved that id in another list."""
        # A retired list may have had the same path, and other work at that position.
        if (key := (contract.key, criterion.position, criterion.terms)) not in self._older:
            found, named = self.namesakes(contract, criterion), Named(contract, criterion)
            others = self._other_receipts(contract, criterion) if found else []
            taken = {test.id for other in others for test in current_tests(other, self._index)}
            receipt = self._receipt(contract, criterion) if found else None
            proven = {test.id for test in receipt.tests} if receipt and receipt.source == "suite" else set()
            left = [test for test in found if test.id not in proven and test.id not in taken]
            left = self._as_old(named, left, self._had_test)
            older = [test for test in found if test.id in taken or test in left]
            # A change that modifies a requirement keeps its tests, once one is edited or added for it.
            former = [each for each in others if _is_one_spec(each.contract, contract.path)]
            kept = {test.id: test.digest for each in former for test in current_tests(each, self._index)}
            ran = {test.digest for each in former for test in each.tests}
            if older != found or not ran.issuperset(kept.values()):
                older = [test for test in older if test.id not in kept]
            self._older[key] = older
        return self._older[key]

    def advice(self, contract: Contract, criterion: Criterion) -> str:
        """For a criterion with no test: why one that may be meant for it does not count."""
        if not (older := self.older(contract, criterion)):
            link = next(filter(may_hold_tests, self._store.snapshot.links()), None)
            return f"No test is read through a symbolic link, such as {one_line(link, 300)}." if link else ""
        test, label = one_line(older[0].id, 300), shell_word(self.names.label(contract, criterion))
        return (
            f"{test} has its name, but is older than it. "
            f"If it does test this: `enforcer verify {label} --test {shell_word(test)}`."
        )

    def files(self, contract: Contract, criterion: Criterion) -> list[str]:
        """The test files in other languages that mention it."""
        if not (paths := list(self.passages(contract, criterion))):
            return []
        receipt = self._receipt(contract, criterion)
        left = [path for path in paths if not (receipt and path in receipt.locks)]
        older = self._as_old(Named(contract, criterion), left, self._had_passages)
        return [path for path in paths if path not in older]

    def passages(self, contract: Contract, criterion: Criterion) -> dict[str, list[Passage]]:
        return self._passages.get((contract.path, criterion.position), {})

    def strays(self) -> Iterator[tuple[SourceTest, str]]:
        """Each test that names no real criterion, with the name that it gives."""
        for test in self._index.tests():
            yield from ((test, name) for name in self.names.unknown(test.path, test.name, test.criteria)[:1])

    @cached_property
    def _unread(self) -> dict[str, bytes]:
        paths = self._index.paths if self._among is None else filter(may_hold_tests, self._among)
        return {
            path: (self._store.snapshot.read(path) or b"").lower() for path in paths if self.is_source(path)
        }

    def is_source(self, path: str) -> bool:
        return path in self._store.snapshot and not self._builds.is_a_copy(path)

    def twins(self, test: SourceTest) -> list[SourceTest]:
        """The tests of other files that have its title."""
        # The part of it that no file can spell in another way.
        title = max(re.split(r"[^ -~]|[\\'\"`${}]", test.name[-1]), key=len).encode()
        read = self._store.snapshot.read
        paths = (path for path in self._index.paths if path != test.path and title in (read(path) or b""))
        return [
            other
            for other in self._index.tests(filter(self.is_source, paths))
            if other.name[-1] == test.name[-1]
        ]

    def _search(self, word: bytes) -> None:
        """Parses only the files that have the first word of an id, or a `criterion:` comment."""
        if (key := word.decode()) in self._searched:
            return
        self._searched.add(key)
        for path, content in list(self._unread.items()):
            if word in content or b"criteri" in content or not word.isascii():
                del self._unread[path]
                for test in self._index.tests_in(path).values():
                    for contract, criterion in self.names.in_test(test):
                        self._tests[contract.path, criterion.position].append(test)

    def _other_receipts(self, contract: Contract, criterion: Criterion) -> list[Receipt]:
        """Those of tests that proved this id in another list. Every Ralph list has a US-001."""
        store = self._store
        own = (store.receipt(contract, criterion), store.left_behind(contract, criterion))
        named = map(store.open, store.receipts.get(criterion_name(contract, criterion), ()))
        others = (stored.receipt for stored in named if stored not in own)
        return [receipt for receipt in others if receipt and receipt.source == "suite"]

    def _receipt(self, contract: Contract, criterion: Criterion) -> Receipt | None:
        stored = self._store.receipt(contract, criterion)
        return stored.receipt if stored else None

    def _as_old(self, named: Named, items: list[_T], had: Callable[[Inventory, Named, _T], bool]) -> list[_T]:
        """Those that the project had before the criterion. No test can have guessed the hash of a wording."""
        if not items or named.criterion.id is None:
            return []
        for commit in self._ages.before(*named):
            items = [item for item in items if commit and had(self._ages.at(commit), named, item)]
            if not items:
                break
        return items

    def _had_test(self, then: Inventory, named: Named, test: SourceTest) -> bool:
        """Whether it was there, perhaps in another file, and has gained no comment or row that names the id."""
        now = self._index
        spelled = regex(r"[\W_]{0,9}".join(map(re.escape, words(tag(*named)))), re.IGNORECASE)
        changed = (path for path in then.paths if then.snapshot.entry(path) != now.snapshot.entry(path))
        for path in dict.fromkeys((test.path, *changed)):
            if not spelled.search(decode(then.snapshot.read(path) or b"", lenient=True).text):
                continue
            for old in then.tests_in(path).values():
                is_in_its_place = old.id == test.id or old.id not in now.tests_in(path)
                if is_in_its_place and _became(old, test) and named.is_among(self.names.in_test(old)):
                    rows = [row for row in test.rows if row not in old.rows]
                    comments = [each for each in test.criteria if each not in old.criteria]
                    return not named.is_among(self.names.of(test.path, rows, comments))
        return False

    def _had_passages(self, then: Inventory, named: Named, path: str) -> bool:
        name = posixpath.basename(path)
        files = (other for other in then.snapshot.matching(name.lower()) if posixpath.basename(other) == name)
        old = {each for file in files for each in other_languages.passages(then.snapshot.read(file) or b"")}
        return old.issuperset(self.passages(*named)[path])

    @cached_property
    def _passages(self) -> dict[_Key, dict[str, list[Passage]]]:
        found: dict[_Key, dict[str, list[Passage]]] = defaultdict(lambda: defaultdict(list))
        snapshot, suffixes = self._store.snapshot, other_languages.SUFFIXES
        for path in snapshot.matching(*suffixes):
            if path.lower().endswith(suffixes) and self._index.role(path) in TEST_CODE:
                for passage in other_languages.passages(snapshot.read(path) or b""):
                    for contract, criterion in self.names.of(path, passage.pieces, passage.criteria):
                        found[contract.path, criterion.position][path].append(passage)
        return dict(found)


@lru_cache(maxsize=1)
def binder_of(store: EvidenceStore, contracts: tuple[Contract, ...]) -> Binder:
    """Built once for the many findings of one check."""
    return Binder(store, contracts)
