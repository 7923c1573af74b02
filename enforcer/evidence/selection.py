"""The files and tests that a check's own words name, as far as that can be told without running it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from enforcer.core.calls import Call, Edit, calls_in, edited, read_nothing
from enforcer.evidence.inventory import Inventory
from enforcer.source.languages import hint_of, language_of, may_hold_tests
from enforcer.source.model import SourceTest

# Each test as it was, and what it has become.
Moves = list[tuple[SourceTest, SourceTest]]
_FILTERS = ("-k", "-t", "-g", "-run", "--grep", "--test-name-pattern", "--testNamePattern")
_RUNNER_WORDS = ("test", "jest", "mocha")
# As in `npm test`. A folder of that name is meant only with a slash.
_SUBCOMMANDS = ("test", "check", "verify")


class Place(NamedTuple):
    """A file or folder that a check names. It may not exist yet."""

    path: str
    # What follows `::`.
    name: str = ""
    # The check runs the file itself, so all of it decides what happens.
    is_program: bool = False


def _plain(name: str) -> str:
    return " ".join(re.sub(r"::| [>›] ", " ", name).split())


def is_called(test: SourceTest, name: str) -> bool:
    """Whether that is its name, its full name or that of a group around it. Parameters do not count."""
    wanted, parts = {_plain(name), _plain(name.partition("[")[0])}, test.name
    runs = (parts[start:end] for start in range(len(parts)) for end in range(start + 1, len(parts) + 1))
    return not name or any(_plain(joint.join(run)) in wanted for run in runs for joint in " .")


@lru_cache(maxsize=4096)
def _calls(command: str) -> tuple[Call, ...]:
    # package.json is not followed, so that a command means the same in every snapshot.
    return tuple(calls_in(command, Path(), read_nothing))


def _place(word: str, folder: Path) -> Place:
    path, _, name = word.partition("::")
    return Place(posixpath.normpath(posixpath.join(folder.as_posix(), path.replace("\\", "/"))), name)


def _modules(dotted: str, folder: Path) -> Iterator[Place]:
    """What `tests.test_a.Case.test_b` may be, since any of its parts could be the file."""
    parts = dotted.split(".")
    if all(map(str.isidentifier, parts)):
        for length in range(1, len(parts) + 1):
            yield _place(f"{'/'.join(parts[:length])}.py::{'::'.join(parts[length:])}", folder)
        yield _place("/".join(parts), folder)


def _places_in(word: str, call: Call) -> Iterator[Place]:
    value = word.rpartition("=")[2] if word.startswith("-") else word
    if value and not value.startswith("-") and value not in _SUBCOMMANDS and not re.search(r"[*?]", value):
        yield _place(value, call.folder)
        if call.program == "unittest" or call.script == "manage.py":
            yield from _modules(value, call.folder)


def _places_of(call: Call) -> Iterator[Place]:
    programs = [_place(call.script, call.folder)] if call.script else []
    if call.module:
        programs += [
            _place(call.module.replace(".", "/") + end, call.folder) for end in (".py", "/__main__.py")
        ]
    yield from (place._replace(is_program=True) for place in programs)
    for word in call.arguments:
        if word != call.script:
            yield from _places_in(word, call)


def _filter_of(call: Call) -> tuple[int, str] | None:
    """The position and the text of the argument by which a test runner picks tests by name."""
    if any(word in call.command.text for word in _RUNNER_WORDS):
        for position, (before, word) in enumerate(pairwise(("", *call.arguments))):
            if before in _FILTERS:
                return position, word
            if word.partition("=")[0] in _FILTERS and "=" in word:
                return position, word.partition("=")[2]
    return None


class Selection:
    def __init__(self, command: str | None = None, named: Sequence[str] = ()) -> None:
        """Of a shell command, or of the entries of `tests`. With neither, it selects nothing."""
        self._command, self._calls = command, _calls(command) if command else ()
        self.places = [
            *dict.fromkeys(place for call in self._calls for place in _places_of(call)),
            *(_place(entry, Path()) for entry in named if not re.search(r"[*?]", entry.partition("::")[0])),
        ]
        programs = {place.path for place in self.places if place.is_program}
        # The files that it may lock test by test.
        self.files = [
            (path, name) for path, name, _ in self.places if language_of(path) and path not in programs
        ]
        folders = (
            f"{path}/" for path, name, _ in self.places if not name and "." not in posixpath.basename(path)
        )
        self._folders = tuple(folder for folder in folders if named or hint_of(f"{folder}x.py"))
        self._names = [name for name in named if "/" not in name.partition("::")[0]]

    @cached_property
    def _filter(self) -> list[list[str]]:
        """Alternatives, each a list of texts that a test's name must have or, after `not`, lack."""
        _, given = next(filter(None, map(_filter_of, self._calls)), (0, ""))
        text = re.sub(r"[\\^$()]", "", given).lower()
        return [part.strip().split(" and ") for part in re.split(r" or |\|", text) if part.strip()]

    def may_select(self, path: str) -> bool:
        """By the path alone."""
        if any(path == file for file, _ in self.files):
            return True
        names_a_place = self._folders or any(hint_of(file) for file, _ in self.files)
        is_anywhere = self._names or (self._filter and not names_a_place)
        return bool(is_anywhere or path.startswith(self._folders)) and may_hold_tests(path)

    def selects(self, test: SourceTest) -> bool:
        if not self.may_select(test.path) or not self._passes_filter(test):
            return False
        names = [name for path, name in self.files if path == test.path]
        if test.path.startswith(self._folders) or not (names or self._names):
            return True
        return any(is_called(test, name) for name in (*names, *self._names))

    def _passes_filter(self, test: SourceTest) -> bool:
        name = " ".join((posixpath.basename(test.path), *test.name)).lower()
        return not self._filter or any(
            all((term.removeprefix("not ") in name) != term.startswith("not ") for term in terms)
            for terms in self._filter
        )

    def tests(self, index: Inventory, among: Iterable[str] | None = None) -> list[SourceTest]:
        if among is None:
            is_wide = self._folders or self._names or self._filter
            among = dict.fromkeys((*dict(self.files), *(index.paths if is_wide else ())))
        # A command may name a file of the product, with a function such as `test_connection`.
        paths = (path for path in among if self.may_select(path) and index.holds_tests(path))
        return list(filter(self.selects, index.tests(paths)))

    def departed(self, index: Inventory) -> Iterator[SourceTest]:
        """The tests that it names, and that an earlier commit moved or renamed, as they last were."""
        for path, name in self.files:
            if not hint_of(path) or any(is_called(test, name) for test in index.tests_in(path).values()):
                continue
            needle = name.rpartition("::")[2].partition("[")[0].encode()
            for blob, content in index.earlier(path):
                tests = index.tests_in(path, blob).values() if needle in content else ()
                if found := [test for test in tests if is_called(test, name) and self.selects(test)]:
                    yield from found
                    break

    def redirected(self, moves: Moves, index: Inventory) -> str:
        """The command, with the new places and names of the tests that it names."""
        direct = (call for call in self._calls if call.is_direct)
        return edited(
            self._command or "", [edit for call in direct for edit in _redirections(call, moves, index)]
        )


def _redirections(call: Call, moves: Moves, index: Inventory) -> Iterator[Edit]:
    for position, word in enumerate(call.arguments):
        for path, name, _ in _places_in(word, call):
            own = [(old, new) for old, new in moves if old.path == path and is_called(old, name)]
            if any(old.id != new.id for old, new in own) and not word.startswith("-"):
                homes = [Place(path)] if not name and path in index.snapshot else []
                homes += (Place(new.path, "::".join(new.name) if name else "") for _, new in own)
                is_dotted = not word.partition("::")[0].endswith(posixpath.splitext(path)[1])
                yield call.swap(position, *(_spelled(home, call, is_dotted) for home in dict.fromkeys(homes)))
                break
    if found := _filter_of(call):
        position, text = found
        if renamed := [new for old, new in moves if text in old.name[-1] and text not in new.name[-1]]:
            names = [new.name[-1] for new in renamed]
            is_python = renamed[0].path.endswith(".py")
            added = "".join(f" or {name}" if is_python else f"|{re.escape(name)}" for name in names)
            yield call.swap(position, call.arguments[position] + added.replace("\\ ", " "))


def _spelled(place: Place, call: Call, is_dotted: bool) -> str:
    word = "::".join(filter(None, (posixpath.relpath(place.path, call.folder.as_posix()), place.name)))
    return re.sub(r"\.py(?:::|$)|/|::", ".", word).rstrip(".") if is_dotted else word
