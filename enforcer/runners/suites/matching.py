"""Finding a test's results among all that a run reported."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from enforcer.artifacts.results.model import ReportedTest
from enforcer.core.globs import tidy
from enforcer.core.patterns import regex
from enforcer.source.model import SourceTest

# What `.each`, a template literal or a format string fills in.
_BLANK = regex(r"%[psdifjoOvq#$]|\$\{[^{}]*\}|\$[\w#]+(?:\.\w+)*")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


def _bare(part: str, path: str | None) -> str:
    """A name without its parameters. A title has none."""
    if path and path.endswith(_SCRIPTS):
        return part
    head = part.partition("[")[0].partition("(")[0]
    return head if head.replace(".", "_").isidentifier() else part


def _key(name: Iterable[str], path: str | None) -> str:
    """Reports differ in how they join groups, and Go writes a subtest's spaces as underscores."""
    words = [part.split() for part in name]
    return " ".join(("_" if path and path.endswith(".go") else " ").join(part) for part in words if part)


def _fits(pieces: list[str], text: str) -> bool:
    """Whether the text is the pieces in order, with anything between them."""
    if not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.endswith(pieces[-1], position)


class Results:
    def __init__(self, reported: Iterable[ReportedTest]) -> None:
        self._all = list(reported)
        # By path and key, the positions of the results with that name, and of those below that name.
        self._exact: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        self._below: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        self._in_file: dict[str | None, list[int]] = defaultdict(list)
        for position, test in enumerate(self._all):
            self._in_file[test.path].append(position)
            for path, name in self._names_of(test):
                self._exact[path, _key(name, path)].append(position)
                for length in range(1, len(name)):
                    self._below[path, _key(name[:length], path)].append(position)

    @staticmethod
    def _names_of(test: ReportedTest) -> Iterator[tuple[str | None, Sequence[str]]]:
        name = [_bare(part, test.path) for part in test.name]
        yield test.path, name
        if test.origin:
            yield test.origin[0], test.origin[1:]

    def of(self, test: SourceTest) -> list[ReportedTest]:
        """Its cases, subtests and heirs; or else what kept its file from loading. Empty if it did not run."""
        key = _key(test.name, test.path)
        found = set(self._exact.get((test.path, key), ()))
        # Subtests, but not a group that only shares the name. Rust's parametrised tests become modules.
        if found or not test.path.endswith(_SCRIPTS):
            found.update(self._below.get((test.path, key), ()))
        found = found or self._filled_in(test) or self._unplaced(test)
        # A hook or a thread can fail a file whose tests have passed.
        whole = [n for n in self._whole(test.path) if not found or self._all[n].path == test.path]
        return self._at(found.union(n for n in whole if not found or self._all[n].status == "failed"))

    def named(self, text: str) -> list[ReportedTest]:
        """The results for `path::name`, a file, a folder or a bare name. A group stands for its tests."""
        head, _, rest = text.strip().partition("::")
        path = tidy(head)
        if rest and (path in self._in_file or "." in posixpath.basename(path)):
            name = tuple(rest.split("::"))
            inside = self._by_ending.get(_key(name, path), set()) | self._by_ending.get(
                _key(name, None), set()
            )
            found = {n for n in inside if path in (self._all[n].path, None, *self._all[n].origin[:1])}
            return self._at(found) or self.of(SourceTest(path, name, 0, 0, "", (), "", frozenset()))
        files = [file for file in self._in_file if file and f"{file}/".startswith(f"{path}/")]
        if files and not rest:
            return self._at(n for file in files for n in self._in_file[file])
        return self._at(self._by_ending.get(_key(text.split("::"), None)) or self._whole_file(path))

    def _whole_file(self, path: str) -> list[int]:
        return self._whole(path) if "." in posixpath.basename(path) else []

    @cached_property
    def _by_ending(self) -> dict[str, set[int]]:
        """Under every run of consecutive parts of each name, however a user would join them."""
        index = defaultdict(set)
        for position, test in enumerate(self._all):
            for name in (test.name, *(name for _, name in self._names_of(test))):
                for start in range(len(name)):
                    for end in range(start + 1, len(name) + 1):
                        for joint in (" ", " > ", " › ", ".", "/"):
                            index[_key([joint.join(name[start:end])], None)].add(position)
        return index

    def _at(self, positions: Iterable[int]) -> list[ReportedTest]:
        return [self._all[position] for position in sorted(positions)]

    def _whole(self, path: str) -> list[int]:
        """The results that stand for the whole file, or for a folder above it."""
        places = [path, "."]
        while path := path.rpartition("/")[0]:
            places.append(path)
        return [position for place in places for position in self._exact.get((place, ""), ())]

    def _filled_in(self, test: SourceTest) -> set[int]:
        pieces = _BLANK.split(_key(test.name, test.path).replace("%%", "\0"))
        if len(pieces) == 1 and "\0" not in pieces[0]:
            return set()
        pieces = [piece.replace("\0", "%") for piece in pieces]
        found = {
            position
            for position in self._in_file.get(test.path, ())
            if (name := self._all[position].name) and self._is_instance(pieces, name, test.path)
        }
        # "adds %s" also fits another test's "adds up". The runner's line numbers tell them apart.
        return {n for n in found if test.line <= (self._all[n].line or 0) <= test.end_line} or found

    @staticmethod
    def _is_instance(pieces: list[str], name: tuple[str, ...], path: str) -> bool:
        key = _key(name, path)
        return _fits(pieces, key) if len(pieces) > 1 else key == pieces[0]

    def _unplaced(self, test: SourceTest) -> set[int]:
        """From a report that names no files, by the name alone."""
        if None not in self._in_file:
            return set()
        return {n for n in self._by_ending.get(_key(test.name, None), ()) if self._all[n].path is None}
