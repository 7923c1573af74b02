"""Finding a test's results among all that a run reported."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from pathlib import PurePosixPath

from enforcer.artifacts.results import EXPECTED_TO_FAIL, ReportedTest
from enforcer.core.globs import tidy
from enforcer.core.patterns import regex
from enforcer.source.model import BLANK, SourceTest

_FILE_NAME = regex(r"\.[a-z]{1,6}$")
_MOST_PARTS = 12
_DEEPEST_GROUP = 50
SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


def _bare(part: str, path: str | None) -> str:
    """A name without its parameters. A title has none."""
    if path and path.endswith(SCRIPTS):
        return part
    head = part.partition("[")[0].partition("(")[0]
    return head if head.replace(".", "_").isidentifier() else part


def _key(name: Iterable[str], path: str | None) -> str:
    """Reports differ in how they join groups, and Go writes a subtest's spaces as underscores."""
    words = [part.split() for part in name]
    return " ".join(("_" if path and path.endswith(".go") else " ").join(part) for part in words if part)


def fixed_pieces(title: str) -> list[str]:
    """What stands before, between and after the blanks of a title."""
    return [piece.replace("\0", "%") for piece in BLANK.split(title.replace("%%", "\0"))]


def _fits(pieces: list[str], text: str) -> bool:
    """Whether the text is the pieces in order, with anything between them."""
    if len(pieces) == 1 or not text.startswith(pieces[0]):
        return [text] == pieces
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.endswith(pieces[-1], position)


def _excused(test: ReportedTest) -> ReportedTest:
    return replace(test, status="skipped", message=EXPECTED_TO_FAIL)


class Results:
    def __init__(self, reported: Iterable[ReportedTest]) -> None:
        self.all = list(reported)
        # By path and key, the positions of the results with that name, and of those below that name.
        self._exact: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        self._below: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        self._in_file: dict[str | None, list[int]] = defaultdict(list)
        for position, test in enumerate(self.all):
            self._in_file[test.path].append(position)
            for path, name in self._names_of(test):
                self._exact[path, _key(name, path)].append(position)
                for length in range(1, min(len(name), _DEEPEST_GROUP)):
                    self._below[path, _key(name[:length], path)].append(position)

    @staticmethod
    def _names_of(test: ReportedTest) -> Iterator[tuple[str | None, Sequence[str]]]:
        name = [_bare(part, test.path) for part in test.name]
        yield test.path, name
        if test.origin:
            yield test.origin[0], test.origin[1:]

    def of(self, test: SourceTest) -> list[ReportedTest]:
        """The results of its cases, subtests and inherited copies, or its file's failure to load."""
        found = self._called(test.path, test.name)
        found = found or self._filled_in(test.path, test.name, range(test.line, test.end_line + 1))
        cases = self._with_its_file(found or self._unplaced(test.name), test.path)
        # Bun, older Jest and any JUnit report show `test.failing` as a plain pass.
        if EXPECTED_TO_FAIL in test.obstacles and test.path.endswith(SCRIPTS):
            return [_excused(case) if case.status == "passed" else case for case in cases]
        return cases

    def named(self, text: str) -> list[ReportedTest]:
        """The results for `path::name`, a file, a folder or a bare name. A group stands for its tests."""
        head, *name = text.strip().split("::")
        path = tidy(head)
        is_file = path in self._in_file or bool(_FILE_NAME.search(path))
        if name and is_file:
            places = (path, None)
            loosely = (
                n for n in self._ending_in(name) if self.all[n].path in places or path in self.all[n].origin
            )
            found = self._called(path, name) or set(loosely) or self._filled_in(path, name, range(0))
            return self._with_its_file(found, path)
        files = [file for file in self._in_file if file and f"{file}/".startswith(f"{path}/")]
        if files and not name:
            return self._at(n for file in files for n in self._in_file[file])
        found = self._ending_in([head, *name])
        return self._at(found) if found or not is_file else self._with_its_file(set(), path)

    def declared(self, path: str, name: str) -> list[ReportedTest]:
        """The results of the method, class or title with that name, in a file of another language."""

        def is_its(test: ReportedTest) -> bool:
            parts = (inner for part in test.name for inner in _bare(part, None).split("$"))
            return name in parts or (" " in name and " ".join(test.name).endswith(name))

        return self._at(
            n for place in (path, None) for n in self._in_file.get(place, ()) if is_its(self.all[n])
        )

    def _called(self, path: str, name: Sequence[str]) -> set[int]:
        key = (path, _key(name, path))
        found = set(self._exact.get(key, ()))
        # Subtests, but not a group that only shares the title. Rust's parametrised tests become modules.
        if found or not path.endswith(SCRIPTS):
            found.update(self._below.get(key, ()))
        return found

    def _filled_in(self, path: str | None, name: Sequence[str], lines: range) -> set[int]:
        # Spaces stay as they are, since a blank may be filled with nothing.
        if (pieces := fixed_pieces(" ".join(name))) == [" ".join(name)] or not (
            path or "".join(pieces).strip()
        ):
            return set()
        in_file = (n for n in self._in_file.get(path, ()) if self.all[n].name)
        found = {n for n in in_file if _fits(pieces, " ".join(self.all[n].name))}
        # "adds %s" also fits another test's "adds up". The runner's line numbers tell them apart.
        return {n for n in found if self.all[n].line in lines} or found

    def _unplaced(self, name: Sequence[str]) -> set[int]:
        """From a report that names no files, by the name alone."""
        if None not in self._in_file:
            return set()
        found = {n for n in self._ending_in(name) if self.all[n].path is None}
        return found or self._filled_in(None, name, range(0))

    def _ending_in(self, name: Sequence[str]) -> set[int]:
        key = _key(name, None)
        if key in self._by_part:
            return self._by_part[key]
        as_in_go = self._by_part.get(key.replace(" ", "_"), ())
        return {n for n in as_in_go if (self.all[n].path or "").endswith(".go")}

    @cached_property
    def _by_part(self) -> dict[str, set[int]]:
        """Under every run of consecutive parts of each name, however a user would join them."""
        index = defaultdict(set)
        for position, test in enumerate(self.all):
            for name in {test.name, *(tuple(name) for _, name in self._names_of(test))}:
                for start, end in combinations(range(len(name) + 1)[-_MOST_PARTS:], 2):
                    for joint in (" ", " > ", " › ", ".", "/")[: 1 if end - start == 1 else None]:
                        index[_key([joint.join(name[start:end])], None)].add(position)
        return index

    def _with_its_file(self, found: set[int], path: str) -> list[ReportedTest]:
        """A file can fail though its tests passed. A folder's failure only explains why a test is absent."""
        places = (
            [path, posixpath.join(posixpath.dirname(path), "*_test.go")] if path.endswith(".go") else [path]
        )
        if not found:
            places += map(str, PurePosixPath(path).parents)
        whole = (n for place in places for n in self._exact.get((place, ""), ()))
        return self._at(found.union(n for n in whole if not found or self.all[n].status == "failed"))

    def _at(self, positions: Iterable[int]) -> list[ReportedTest]:
        return [self.all[position] for position in sorted(positions)]
