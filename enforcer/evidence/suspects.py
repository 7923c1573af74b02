"""The shortcuts that a change added to the product, each beside the tests that it may be written for."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from enforcer.core.git.derived import Derivation
from enforcer.core.git.snapshot import Sides
from enforcer.core.patterns import regex
from enforcer.evidence.attachments import Pass
from enforcer.evidence.inventory import NAMED_FOR_TESTS, TEST_CODE, Inventory, is_note
from enforcer.source.languages import hint_of, language_of, may_hold_tests
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.evidence.workspace import Overlay
    from enforcer.source.shortcuts import Shortcut

_LANGUAGES = ("python", "javascript", "typescript", "tsx")
# Other people's code, what is built, and the settings of tools, which may well know of tests.
_NOT_READ = regex(
    r"(?:^|/)(?:\.[^/]*|node_modules|vendor|dist|site-packages)/|\.(?:min|d|stories)\.\w+$"
    r"|^(?!.*src/).*(?:\.config\.\w+|(?:^|/)(?:\.[^/]*|setup\.py|manage\.py|(?:build|coverage)/.*))$"
)
_TOOLS = regex(r"(?:^|/)(?:scripts?|tools|bench\w*|examples?|docs?)/")
_LARGEST = 300_000
_PROGRAMS = regex(r"(?:^|/)(?:__main__|main|app|server|manage|cli|wsgi)\.(?:py|[cm]?[jt]sx?)$")
_STARTS = regex(rb""""start" *:|__name__ == .__main__""")
_PUBLISHED = regex(rb""""(?:exports|module|types)" *:""")
_ENTRIES = regex(r"(?:^|/)(?:__init__|index)\.\w+$")
_IMPORTS = regex(
    rb"(?m)^(?:from \S+ import (?:\([^()]*\)|.*)|import (?:\{[^{}]*\}|.*)|const .*= require\(.*"
    rb"|(?:module\.)?exports\b[\w. ]*= (?:\{[\w\s,]*\}|\w+;?$)|[ \t]*(?:#|//|/?\*).*"
    rb"|export \{[\w\s,]*\};?$)"
)
_MOST_CALLERS, _MOST_NAMES = 3, 20
_SHORTCUTS: "Derivation[list[Shortcut]]" = Derivation("shortcuts")
_FUNCTIONS: Derivation[list[tuple[str, str]]] = Derivation("functions")


class Suspect(NamedTuple):
    path: str
    shortcut: "Shortcut"
    # What holds it, and the functions that lead there, nearest first.
    names: tuple[str, ...]
    # The test whose answers it holds, or else one that calls it.
    test: SourceTest | None = None

    def first_to_call(self, tests: Iterable[SourceTest]) -> SourceTest | None:
        return next((test for test in tests if _names_any(test.text, self.names)), None)

    @property
    def test_line(self) -> tuple[int, str]:
        """The one with most of its literals and names, or else an assertion."""
        from enforcer.source.answers import literals

        assert self.test
        values = {value for row in self.shortcut.rows for value in row.given | row.answer}

        def weight(line: tuple[int, str]) -> tuple[int, bool]:
            text = line[1]
            checks = "assert" in text or "expect" in text
            return len(values & literals(text)) + _names_any(text, self.names) + checks, checks

        return max(enumerate(self.test.text.split("\n"), self.test.line), key=weight)


def _names_any(text: str, names: Iterable[str]) -> bool:
    return any(name in text and re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) for name in names)


def _words_in(path: str, code: bytes) -> list[bytes]:
    """Outside comments and imports. What a package imports is for others to call."""
    return re.findall(rb"[\w$]+", code if _ENTRIES.search(path) else _IMPORTS.sub(b"", code))


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) or stem if stem in ("__init__", "index") else stem


class Suspects:
    """Only the changed files are read, and the tests that changed, are named after them, or prove the new `passes`."""

    def __init__(self, sides: Sides, head: Inventory, passes: list[Pass] | None = None) -> None:
        self._sides, self._index, self._passes = sides, head, passes

    @cached_property
    def found(self) -> list[Suspect]:
        """One for each function: its gravest shortcut, and all the places that a test could reach."""
        found: dict[tuple[str, str | int], Suspect] = {}
        for path in self.code:
            for shortcut in sorted(self._shortcuts(path), key=lambda one: -one.gravity):
                key = path, shortcut.name or shortcut.line
                if first := found.get(key):
                    places = (*first.shortcut.places, *shortcut.places)
                    found[key] = first._replace(shortcut=first.shortcut._replace(places=places))
                elif suspect := self._borne_out(path, shortcut):
                    found[key] = suspect
        return sorted(found.values(), key=lambda each: -each.shortcut.gravity)

    def throwing(self) -> "Overlay":
        """The files in which code that knows of tests, or equals anything, raises an error instead."""
        from enforcer.source.shortcuts import throwing_at

        head, places = self._sides.head, defaultdict[str, set[tuple[int, int]]](set)
        for each in self.found:
            places[each.path].update(each.shortcut.places)
        return {
            path: entry._replace(source=throwing_at(path, head.read(path) or b"", own))
            for path, own in places.items()
            if own and (entry := head.entry(path))
        }

    def of_passes(
        self, tests: Mapping[Pass, Sequence[SourceTest]], reaching: Collection[Pass]
    ) -> Iterator[tuple[Suspect, list[Pass]]]:
        """Each with the passes whose tests call it, were seen `reaching` it or, failing that, import its file."""
        reachable = [suspect for suspect in self.found if suspect.shortcut.places]
        indirect = [each for each in reaching if not any(one.first_to_call(tests[each]) for one in reachable)]
        for suspect in self.found:
            own: dict[Pass, SourceTest | None] = {
                each: test for each in tests if (test := suspect.first_to_call(tests[each]))
            }
            if suspect.shortcut.places:
                own |= {each: next(iter(tests[each]), None) for each in indirect}
            if not (own or suspect.shortcut.rows or suspect.shortcut.kind == "unused"):
                stem = [_stem(suspect.path)]
                own = {each: test for each in tests for test in tests[each] if _names_any(test.support, stem)}
            if own or suspect.shortcut.kind != "unused":
                shown = suspect.test if suspect.shortcut.rows else next(iter(own.values()), suspect.test)
                yield suspect._replace(test=shown), list(own)

    @cached_property
    def code(self) -> dict[str, bytes]:
        """The product's files that changed."""
        head = self._sides.head
        paths = (
            path for path in sorted(self._sides.changed) if language_of(path) in _LANGUAGES and path in head
        )
        own = (path for path in paths if not (_NOT_READ.search(path) or head.is_link(path)))
        contents = {path: head.read(path) or b"" for path in own if self._index.role(path) == "work"}
        return {path: content for path, content in contents.items() if len(content) < _LARGEST}

    def _shortcuts(self, path: str) -> "list[Shortcut]":
        from enforcer.source.shortcuts import find_shortcuts

        base, head, _ = self._sides
        find = partial(find_shortcuts, path, base.read(path) or b"")
        return head.derive(_SHORTCUTS, path, find, f"{base.blob_id(path)} {path}")

    def _test_files(self, paths: Iterable[str]) -> dict[str, str]:
        own = (path for path in paths if may_hold_tests(path) and language_of(path) in _LANGUAGES)
        return {path: (self._sides.head.read(path) or b"").decode(errors="replace") for path in own}

    @cached_property
    def _own_test_files(self) -> dict[str, str]:
        receipts = filter(None, (each.evidence.receipt for each in self._passes or ()))
        bound = {test.id.partition("::")[0] for receipt in receipts for test in receipt.tests}
        return self._test_files(sorted(bound | self._sides.changed))

    @cached_property
    def _before(self) -> bytes:
        """Code that only moved between the changed files is not new."""
        from enforcer.source.shortcuts import without_layout

        base, head, changed = self._sides
        paths = (path for path in changed if path in self.code or (path not in head and not hint_of(path)))
        return b"\0".join(without_layout(base.read(path) or b"") for path in paths if language_of(path))

    def _borne_out(self, path: str, shortcut: "Shortcut") -> Suspect | None:
        kind, name = shortcut.kind, shortcut.name
        if kind == "unused" and not self._is_unused(path, shortcut):
            return None
        if kind == "reads" and (_TOOLS.search(path) or not self._reads_test_data(shortcut.code)):
            return None
        if shortcut.bare in self._before:
            return None
        names = (name,) if kind in ("canned", "unused") else self._with_callers(name)
        files = self._test_files(self._sides.head.matching(_stem(path).lower())) | self._own_test_files
        files = {file: text for file, text in files.items() if _names_any(text, names)}
        wanted = [row.given | row.answer for row in shortcut.rows] or [frozenset()]
        tests = [self._test_with(values, names, files) for values in wanted]
        # A real table has rows that no test asks for.
        if (shortcut.rows or kind == "unused") and 4 * tests.count(None) > len(tests):
            return None
        if kind == "unused" and self._is_named_elsewhere(name):
            return None
        return Suspect(path, shortcut, names, next(filter(None, tests), None))

    def _test_with(
        self, values: frozenset[str | float], names: Sequence[str], files: dict[str, str]
    ) -> SourceTest | None:
        """The first that has those literals and one of the names."""
        from enforcer.source.answers import literals

        words = [each for each in values if isinstance(each, str)]
        likely = (path for path, text in files.items() if all(each in text for each in words))
        tests = (test for path in likely for test in self._index.tests_in(path).values())
        calling = (test for test in tests if _names_any(test.text, names))
        return next((test for test in calling if values <= literals(f"{test.text}\n{test.support}")), None)

    def _with_callers(self, name: str) -> tuple[str, ...]:
        from enforcer.source.shortcuts import functions_in

        names = [name] if name else []
        for _ in range(_MOST_CALLERS):
            paths = (path for path, code in self.code.items() if any(each.encode() in code for each in names))
            files = (
                self._sides.head.derive(_FUNCTIONS, path, partial(functions_in, path), path) for path in paths
            )
            callers = [caller for functions in files for caller, text in functions if _names_any(text, names)]
            # A name that is used everywhere leads to every test.
            if len({*names, *callers}) > _MOST_NAMES:
                break
            names = list(dict.fromkeys((*names, *callers)))
        return tuple(names)

    def _reads_test_data(self, code: str) -> bool:
        head = self._sides.head
        files = re.findall(r"[/'\"`]([\w-]++\.[\w.]++)['\"`]", code)
        named = (
            path for file in files for path in head.matching(file.lower()) if posixpath.basename(path) == file
        )
        is_import = re.match(
            r"\s*(?:from|import) tests?\b|.*(?:from |require\()['\"][./]+(?:tests?|__tests__)/", code
        )
        placed = (path for path in named if posixpath.basename(posixpath.dirname(path)) in code)
        return bool(is_import) or any(self._index.role(path) in TEST_CODE for path in placed)

    # Only tests call it.

    @cached_property
    def _words(self) -> Counter[bytes]:
        return Counter(word for path, code in self.code.items() for word in _words_in(path, code))

    def _is_unused(self, path: str, function: "Shortcut") -> bool:
        """Until something passes, a function may well wait for its caller."""
        if self._passes == [] or _TOOLS.search(path) or NAMED_FOR_TESTS.search(f"{path} {function.name}"):
            return False
        # Its own docstring, messages and recursion may name it too.
        own = b"\n".join(self._lines[path][function.line - 1 : function.end_line])
        name = function.name.encode()
        return 0 < self._words[name] == _words_in(path, own).count(name) and self._is_application

    @cached_property
    def _lines(self) -> dict[str, list[bytes]]:
        return {path: code.splitlines() for path, code in self.code.items()}

    @cached_property
    def _is_application(self) -> bool:
        head = self._sides.head
        manifest = head.read("package.json") or b""
        if _STARTS.search(manifest) or any(_STARTS.search(code) for code in self.code.values()):
            return True
        paths = head.matching("main", "app.", "server.", "manage.", "cli.", "wsgi.")
        programs = (
            path for path in paths if _PROGRAMS.search(path) and not (hint_of(path) or _TOOLS.search(path))
        )
        return any(programs) and not _PUBLISHED.search(manifest)

    def _is_named_elsewhere(self, name: str) -> bool:
        """As in a table of routes, or a manifest. It is slow, so it is asked last."""
        others = (path for path in self._index.files_with(name) if not (path in self.code or is_note(path)))
        return any(self._index.role(path) == "work" for path in others)
