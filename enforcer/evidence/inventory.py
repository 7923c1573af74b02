"""The tests in one snapshot. A file is parsed only when one of its tests is asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from enforcer.core.git import Snapshot
from enforcer.core.git.history import literal, log
from enforcer.core.git.repository import content_hash
from enforcer.source.languages import language_of, may_hold_tests
from enforcer.source.model import SourceTest

Tests = dict[str, SourceTest]
_MOST_VERSIONS = 50


class SourceIndex:
    def __init__(self, snapshot: Snapshot, other: "SourceIndex | None" = None) -> None:
        """`other` is another snapshot's index, which has parsed most of the same files."""
        self.snapshot = snapshot
        self._parsed: dict[tuple[str, str | None], Tests] = other._parsed if other else {}
        self._by_path: dict[str, Tests] = {}
        self._hashes: dict[str, str | None] = {}
        self._expected: set[str] = other._expected if other else set()
        self._history: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """The files that may hold tests in a language that Enforcer reads."""
        return [path for path in self.snapshot.under() if may_hold_tests(path)]

    def hash(self, path: str) -> str | None:
        if path not in self._hashes:
            content = self.snapshot.read(path)
            self._hashes[path] = None if content is None else content_hash(content)
        return self._hashes[path]

    def tests_in(self, path: str) -> Tests:
        """By id. Later tests with the same one have `#2`, `#3` and so on after it."""
        if path not in self._by_path:
            key = path, self.snapshot.blob_id(path) if language_of(path) else None
            if key not in self._parsed:
                self._parsed[key] = _parse(path, self.snapshot.read(path)) if key[1] else {}
            self._by_path[path] = self._parsed[key]
        return self._by_path[path]

    def tests(self, paths: Iterable[str] | None = None) -> list[SourceTest]:
        return [
            test for path in (self.paths if paths is None else paths) for test in self.tests_in(path).values()
        ]

    def locate(self, old: SourceTest, among: Iterable[str] | None = None) -> SourceTest | None:
        """What an earlier test has become here. `among` are the files that it can have moved to."""
        tests = self.tests_in(old.path)
        if old.id in tests and f"{old.id}#2" not in tests:
            return tests[old.id]
        from enforcer.source.changes import follow

        return follow(old, self.tests(dict.fromkeys((old.path, *(self.paths if among is None else among)))))

    def expect(self, paths: Iterable[str]) -> None:
        """Name the files whose earlier versions may be asked for, so that one `git log` serves them all."""
        self._expected.update(paths)

    def earlier(self, path: str) -> Iterator[tuple[str, bytes]]:
        """The committed versions of a file, newest first, each with its blob."""
        repository = self.snapshot.repository
        if path not in self._history:
            wanted = {path, *self._expected} - self._history.keys()
            self._history |= {name: [] for name in wanted}
            inside = [
                literal(name) for name in wanted if not name.startswith(("/", "..")) and "\0" not in name
            ]
            has_commits = inside and repository.resolve("HEAD")
            for commit in reversed(
                log(repository, self.snapshot.commit or "HEAD", paths=inside) if has_commits else ()
            ):
                for name in commit.files.keys() & wanted:
                    self._history[name] += filter(
                        None, (commit.files[name].after, *commit.files[name].before)
                    )
        for blob in list(dict.fromkeys(self._history[path]))[:_MOST_VERSIONS]:
            yield blob, repository.read_object(blob)

    def tests_of(self, path: str, blob: str, content: bytes) -> Tests:
        """The tests in another version of a file."""
        if (path, blob) not in self._parsed:
            self._parsed[path, blob] = _parse(path, content)
        return self._parsed[path, blob]


def _parse(path: str, content: bytes | None) -> Tests:
    # Loads tree-sitter, which a commit that touches no locked test should not pay for.
    from enforcer.source.tests import find_tests

    tests: Tests = {}
    seen: Counter[str] = Counter()
    for test in find_tests(path, content) if content else ():
        seen[test.id] += 1
        tests[test.id + (f"#{seen[test.id]}" if seen[test.id] > 1 else "")] = test
    return tests
