"""What each file of a snapshot is for, and the tests in it. A file is parsed only when its tests are asked for."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

from enforcer.artifacts import kind_of
from enforcer.core.git import Snapshot
from enforcer.core.git.derived import Derivation
from enforcer.core.git.history import literal, log
from enforcer.core.git.repository import content_hash
from enforcer.core.paths import OWN_FOLDER
from enforcer.core.patterns import regex
from enforcer.source.languages import LANGUAGES, Hint, Language, hint_of, language_of, may_hold_tests
from enforcer.source.model import SourceTest

Tests = dict[str, SourceTest]
# "support" is the test code around the tests: helpers, fixtures, data, snapshots and the runner's configuration.
Role = Literal["test", "support", "work", "bookkeeping"]
TEST_CODE = ("test", "support")
_MOST_VERSIONS = 50
_NOTE = regex(r"licen[cs]e|readme|changelog|progress|notes|todo|summary|session")
_HASH = Derivation[str]("hashes")
_TESTS = Derivation[Tests]("tests")
_ASSERTS = regex(rb"\bassert|\bexpect\(")
# The product may import this too, where its name does not say that it is for tests.
_MOCK_IMPORT = regex(rb"(?m)^(?:(?:from|import) unittest\.mock|from unittest import mock)\b")
NAMED_FOR_TESTS = regex(r"(?i)test|mock|fake|stub|helper|matcher|fixture")
# A statement at the left margin that does something, which a file of definitions lacks.
_RUNS = regex(rb"(?m)^(?:(?:assert|if|for|with|try|raise|throw|await)\b|[\w.]*+\()")


def is_bookkeeping(path: str, contracts: Collection[str]) -> bool:
    """The lists and their evidence mention every claim, and change with every pass."""
    is_placed = path.startswith(("evidence/", "verification/")) and kind_of(path) is not None
    return is_placed or path in contracts or path.startswith(OWN_FOLDER)


def is_note(path: str) -> bool:
    """Prose and logs, such as an agent's record of its progress."""
    name = posixpath.basename(path).lower()
    return name.endswith((".md", ".rst", ".adoc", ".log")) or (
        name.endswith(".txt") and bool(_NOTE.search(name))
    )


class Inventory:
    def __init__(
        self, snapshot: Snapshot, other: "Inventory | None" = None, lists: Collection[str] = ()
    ) -> None:
        """`other` is another snapshot's inventory, which knows of the same lists."""
        self.snapshot = snapshot
        self._lists: frozenset[str] = frozenset(lists).union(other._lists if other else ())
        self._roles: dict[tuple[str, str | None], Role] = {}
        self._by_path: dict[str, Tests] = {}
        self._hashes: dict[str, str | None] = {}
        self._expected: set[str] = other._expected if other else set()
        self._history: dict[str, list[str]] = {}

    def role(self, path: str, blob: str | None = None) -> Role:
        """By what the file holds and who imports it, as well as by its name. `blob` is another version of it."""
        if is_bookkeeping(path, self._lists):
            return "bookkeeping"
        hint, language = hint_of(path), LANGUAGES.get(language_of(path) or "")
        if not (hint or (language and language.test)):
            return "work"
        key = path, blob or self.snapshot.blob_id(path)
        if key not in self._roles:
            content = self.snapshot.repository.read_object(blob) if blob else self.snapshot.read(path)
            self._roles[key] = self._role(path, content, hint, language)
        return self._roles[key]

    def _role(self, path: str, content: bytes | None, hint: Hint, language: Language | None) -> Role:
        if content is None:
            return "support" if hint else "work"
        if not (language and language.test and language.test_library):
            is_test_code = hint == "sure" or (hint == "usual" and not self._is_used(path, by_work=True))
            return "work" if not is_test_code else "test" if may_hold_tests(path) else "support"
        has_tests = language.test.search(content)
        if hint == "sure":
            return "test" if has_tests else "support"
        uses_library = language.test_library.search(
            content if NAMED_FOR_TESTS.search(path) else _MOCK_IMPORT.sub(b"", content)
        )
        has_tests = has_tests if uses_library or _ASSERTS.search(content) or hint == "usual" else None
        if has_tests or uses_library or hint == "usual":
            return "work" if self._is_used(path, by_work=True) else "test" if has_tests else "support"
        # A script such as verify_login.py, which runs from top to bottom and which nothing imports.
        in_a_package = posixpath.join(posixpath.dirname(path), "__init__.py") in self.snapshot
        is_script = hint == "script" and (_ASSERTS.search(content) or not in_a_package)
        is_run = _RUNS.search(content) or language.test.search(content)
        return "test" if is_script and is_run and not self._is_used(path, by_work=False) else "work"

    def _is_used(self, path: str, by_work: bool) -> bool:
        """Whether code imports the file or, if it is data, names it. `by_work` leaves out what looks like a test."""
        folder, name = posixpath.split(path)
        stem = posixpath.splitext(name)[0] if language_of(path) else name
        stem = posixpath.basename(folder) if stem in ("__init__", "index") else stem
        start = r"(?:import|from|require)\b[^\n]{0,200}?" if language_of(path) else ""
        use = regex(rf"{start}(?<![\w-]){re.escape(stem)}(?![\w-])".encode(errors="surrogateescape"))
        return any(
            use.search(self.snapshot.read(other) or b"")
            for other in self.files_with(stem)
            if other != path and language_of(other) and not (by_work and _looks_like_test_code(other))
        )

    def files_with(self, word: str) -> list[str]:
        """This reads every file."""
        where = self.snapshot.commit or "--untracked"
        found = self.snapshot.repository.ask("grep", "-lzIwF", "-e", word, where) or ""
        return [path.removeprefix(f"{where}:") for path in found.split("\0") if path]

    @cached_property
    def paths(self) -> list[str]:
        """The files that may hold tests in a language that Enforcer reads."""
        return [path for path in self.snapshot.under() if may_hold_tests(path)]

    def hash(self, path: str) -> str | None:
        if path not in self._hashes:
            self._hashes[path] = (
                self.snapshot.derive(_HASH, path, content_hash) if path in self.snapshot else None
            )
        return self._hashes[path]

    def holds_tests(self, path: str, blob: str | None = None) -> bool:
        """Whether it may have tests that Enforcer can read. Rust keeps them beside the work."""
        is_there = blob is not None or path in self.snapshot
        language = language_of(path) if is_there else None
        return language == "rust" or (language is not None and self.role(path, blob) in TEST_CODE)

    def tests_in(self, path: str, blob: str | None = None) -> Tests:
        """By id. Later tests with the same one have `#2`, `#3` and so on after it."""
        if blob:
            repository = self.snapshot.repository
            return repository.derived.get(
                _TESTS, blob + path, lambda: _parse(path, repository.read_object(blob))
            )
        if path not in self._by_path:
            is_readable = language_of(path) and path in self.snapshot
            self._by_path[path] = (
                self.snapshot.derive(_TESTS, path, partial(_parse, path), path) if is_readable else {}
            )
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


def keeps_every_test(old: Tests, new: Tests) -> bool:
    """Whether a file's new version has each of its tests as it was, and has not shadowed one."""
    return all(
        name in new
        and f"{name}#2" not in new
        and replace(new[name], line=test.line, end_line=test.end_line) == test
        for name, test in old.items()
    )


def _looks_like_test_code(path: str) -> bool:
    return hint_of(path) in ("sure", "usual") or (may_hold_tests(path) and hint_of(path) != "")


def _parse(path: str, content: bytes | None) -> Tests:
    # Loads tree-sitter, which a commit that touches no locked test should not pay for.
    from enforcer.source.tests import find_tests

    tests: Tests = {}
    seen: Counter[str] = Counter()
    for test in find_tests(path, content) if content else ():
        seen[test.id] += 1
        tests[test.id + (f"#{seen[test.id]}" if seen[test.id] > 1 else "")] = test
    return tests
