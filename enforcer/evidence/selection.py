"""The tests that a check's own words select, as far as that can be told without running it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from enforcer.core.patterns import regex
from enforcer.evidence.checks import Verification, named_places
from enforcer.evidence.inventory import SourceIndex
from enforcer.source.languages import language_of, may_hold_tests
from enforcer.source.model import SourceTest

_FILTER = regex(
    r"""\s(?:-k|-t|-g|-run|--grep|--test-name-pattern|--testNamePattern)[= ](?:'([^']*)'|"([^"]*)"|([^\s;&|]+))"""
)
_RUNS_TESTS = regex(r"test|jest|mocha")
_INTERPRETER = regex(r"(?:.*/)?(?:python[\d.]*|py|node|tsx|ts-node|sh|bash)")


def _plain(name: str) -> str:
    return " ".join(re.sub(r"::| [>›] ", " ", name).split())


def is_called(test: SourceTest, name: str) -> bool:
    """Whether that is its name, its full name or that of a group around it. Parameters do not count."""
    wanted, parts = {_plain(name), _plain(name.partition("[")[0])}, test.name
    runs = (parts[start:end] for start in range(len(parts)) for end in range(start + 1, len(parts) + 1))
    return not name or any(_plain(joint.join(run)) in wanted for run in runs for joint in " .")


class Selection:
    def __init__(self, check: Verification) -> None:
        self._check = check
        # A command's explicit `locks` replace what it would lock by default.
        self.is_off = check.source == "project" or ("locks" in check.spec and not check.uses_suite)
        places = [] if self.is_off else named_places(check)
        self.files = [
            (path, name) for path, name in places if language_of(path) and not self._is_program(path)
        ]
        self._folders = tuple(
            f"{path}/" for path, name in places if not name and "." not in path.split("/")[-1]
        )
        self._names = [name for name in check.named_tests if "/" not in name.partition("::")[0]]
        self._names_a_file = any("." in path.split("/")[-1] for path, _ in places)

    def _is_program(self, path: str) -> bool:
        """In `python tests/login.py` the whole file is the check, since it decides what runs."""
        words = ["sh", *re.sub(r"[;&|(]", " sh ", self._check.command or "").split()]
        name = path.rpartition("/")[2]
        return any(
            word.strip("'\"").endswith(name) and _INTERPRETER.fullmatch(before)
            for before, word in pairwise(words)
        )

    def locks_by_test(self, path: str) -> bool:
        """Whether a file that it names is locked test by test, if it has any, and not whole."""
        return "locks" not in self._check.spec and path in dict(self.files)

    @cached_property
    def _filter(self) -> list[list[str]]:
        """Alternatives, each a list of texts that a test's name must have or, after `not`, lack."""
        command = self._check.command or ""
        found = _FILTER.search(command) if _RUNS_TESTS.search(command) and not self.is_off else None
        text = re.sub(r"[\\^$()]", "", "".join(found.groups(""))).lower() if found else ""
        return [part.strip().split(" and ") for part in re.split(r" or |\|", text) if part.strip()]

    def may_select(self, path: str) -> bool:
        """By the path alone."""
        if any(path == file for file, _ in self.files):
            return True
        is_anywhere = self._names or (self._filter and not self._folders and not self._names_a_file)
        return bool(is_anywhere or path.startswith(self._folders)) and may_hold_tests(path)

    def selects(self, test: SourceTest) -> bool:
        if not self.may_select(test.path) or not self._passes_filter(test):
            return False
        names = [name for path, name in self.files if path == test.path]
        if test.path.startswith(self._folders) or not (names or self._names):
            return True
        return any(is_called(test, name) for name in (*names, *self._names))

    def _passes_filter(self, test: SourceTest) -> bool:
        name = " ".join((test.path.rpartition("/")[2], *test.name)).lower()
        return not self._filter or any(
            all((term.removeprefix("not ") in name) != term.startswith("not ") for term in terms)
            for terms in self._filter
        )

    def tests(self, index: SourceIndex, among: Iterable[str] | None = None) -> list[SourceTest]:
        if among is None:
            is_wide = self._folders or self._names or self._filter
            among = dict.fromkeys((*dict(self.files), *(index.paths if is_wide else ())))
        return list(filter(self.selects, index.tests(filter(self.may_select, among))))

    def departed(self, index: SourceIndex) -> Iterator[SourceTest]:
        """The tests that it names, and that an earlier commit moved or renamed, as they last were."""
        for path, name in self.files:
            if any(is_called(test, name) for test in index.tests_in(path).values()):
                continue
            needle = name.rpartition("::")[2].partition("[")[0].encode()
            for blob, content in index.earlier(path):
                tests = index.tests_of(path, blob, content).values() if needle in content else ()
                if found := [test for test in tests if is_called(test, name) and self.selects(test)]:
                    yield from found
                    break
