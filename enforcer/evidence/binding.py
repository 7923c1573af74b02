"""The tests in a snapshot that name each criterion."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.evidence.names import Names, tag, words
from enforcer.evidence.recorded_tests import current_tests
from enforcer.evidence.store import ArtifactStore
from enforcer.source.languages import is_test_code, may_hold_tests
from enforcer.source.model import SourceTest

_Key = tuple[str, int]
# Their runners write JUnit or TRX, but Enforcer does not read their syntax.
_OTHER_LANGUAGES = (
    *(".java", ".kt", ".scala", ".groovy", ".clj", ".cs", ".fs", ".vb", ".rb", ".php", ".swift", ".dart"),
    *(".c", ".cc", ".cpp", ".exs", ".lua", ".jl", ".r", ".bats", ".ps1", ".feature", ".robot"),
)
_LONGEST_LINE = 300


class Binder:
    def __init__(
        self, store: ArtifactStore, contracts: Sequence[Contract], among: Collection[str] | None = None
    ) -> None:
        """`among` are the only files to look for tests in."""
        self._store, self._index, self._among = store, store.sources, among
        self.names = Names(contracts)
        self._tests: dict[_Key, list[SourceTest]] = defaultdict(list)
        self._searched: set[str] = set()

    def is_named(self, contract: Contract, criterion: Criterion) -> bool:
        return bool(self.tests(contract, criterion) or self.files(contract, criterion))

    def tests(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        self._search(words(tag(contract, criterion))[0].encode())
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
            if path.lower().endswith(_OTHER_LANGUAGES) and is_test_code(path):
                text = (snapshot.read(path) or b"").decode(errors="replace")
                pieces = [piece[:_LONGEST_LINE] for piece in re.split(r"[\n\"'`]", text)]
                for contract, criterion in self.names.of(path, pieces):
                    found[contract.path, criterion.position].append(path)
        return dict(found)
