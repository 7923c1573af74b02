"""Reports that a command leaves as files: which are fresh, and which of the project's files they speak of."""

import glob
import posixpath
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from enforcer.artifacts.reports import read_results
from enforcer.artifacts.results import Flaw, ReportedTest, merged
from enforcer.core import limits
from enforcer.core.patterns import regex
from enforcer.runners.suites.tree import ProjectTree
from enforcer.source.languages import hint_of

_JOINTS = regex(r"[\W_]+")
_GO_MODULE = regex(r'(?m)^module[ \t]+"?([^\s"]+)')
_GO_TEST = regex(r"(?m)^func +(?:\((?:\w+ +)?\*?(\w++)[^()\n]*+\) *)?((?:Test|Example|Fuzz|Benchmark)\w*)\(")

# Of languages in which a class has a file of its own name.
_CLASS_FILES = (".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".php", ".swift")


class NoReport(Flaw):
    def __init__(self) -> None:
        super().__init__("is missing")


def stamp_of(path: Path) -> object:
    """Differs once the file has been written again."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_report(path: Path, stale: object = None) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.ARTIFACT_BYTES + 1)
    except OSError:
        raise NoReport from None
    if not content.strip() or stamp_of(path) == stale:
        raise NoReport
    if len(content) > limits.ARTIFACT_BYTES:
        raise Flaw("is too large to read")
    return content


class ReportFiles:
    """The files that a path, a folder or a glob names. Those that are there at first do not count."""

    def __init__(self, pattern: str, tree: ProjectTree) -> None:
        self._pattern, self._tree = pattern.replace("\\", "/"), tree
        self._stale = {path: stamp_of(path) for path in self._files()}

    def _files(self) -> list[Path]:
        root = self._tree.root
        names = glob.glob(self._pattern, root_dir=root, recursive=True, include_hidden=True)  # noqa: PTH207
        found = [root / name for name in names]
        inside = [file for path in found for file in path.glob("**/*") if file.suffix in (".xml", ".trx")]
        return sorted({path for path in (*found, *inside) if path.is_file()})

    def read(self, folder: Path) -> list[ReportedTest]:
        """Paths in the reports may be from `folder`, where the runner started."""
        fresh = [path for path in self._files() if stamp_of(path) != self._stale.get(path)]
        if not fresh:
            raise NoReport
        reports = {path: tests for path in fresh if (tests := read_results(read_report(path))) is not None}
        if not reports:
            raise Flaw("is not JUnit, TRX, or the JSON of Jest, Playwright or `go test`")
        return merged(placed(reports[path], self._tree, self._home(path, folder)) for path in reports)

    def _home(self, report: Path, folder: Path) -> Path:
        """The package that a report speaks of: the one that holds it, or that it is named after."""
        packages = {each for each in self._tree.test_folders if each.is_relative_to(folder)}
        if holder := next((each for each in report.parents if each in packages), None):
            return holder
        name = f"-{_JOINTS.sub('-', '/'.join(report.parts[-2:]))}-"
        named = [
            each
            for each in packages
            if f"-{_JOINTS.sub('-', each.name)}-" in name and not hint_of(f"{each.name}/x.py")
        ]
        return named[0] if len(named) == 1 else folder


def placed(tests: Iterable[ReportedTest], tree: ProjectTree, folder: Path) -> list[ReportedTest]:
    """The tests, each with the path of the project's file that holds it, where that can be found."""
    return [_placed(test, tree, folder) for test in tests]


def _placed(test: ReportedTest, tree: ProjectTree, folder: Path) -> ReportedTest:
    if test.path and tree.builds.is_output(built := tree.place(test.path.replace("\\", "/"), folder)):
        return tree.at_its_source(replace(test, path=built))
    if test.path and (path := _file_named(test.path, tree, folder)):
        module = posixpath.basename(path).removesuffix(".py")
        is_dotted = path.endswith(".py") and module in test.name[:-1]
        return replace(
            test, path=path, name=test.name[test.name.index(module) + 1 :] if is_dotted else test.name
        )
    if test.path and (in_package := placed_in_go_package(test, tree)):
        return in_package
    # A dotted name: a Python module's, which the test's name leaves out, or a class's, which it keeps.
    for position in reversed(range(len(test.name) - 1)):
        part = test.name[position].partition("$")[0]
        files = [file for file in tree.with_stem(part) if file.endswith((".py", *_CLASS_FILES))]
        if path := _best(files, "/".join((*test.name[:position], part)), tree, folder):
            return replace(test, path=path, name=test.name[position + path.endswith(".py") :])
    return replace(test, path=None, package=f"{tree.place(folder, tree.root)}/".removeprefix("./"))


def _file_named(given: str, tree: ProjectTree, folder: Path) -> str | None:
    given = given.replace("\\", "/")
    if (path := tree.place(given, folder)) in tree.files:
        return path
    # The runner may count from a folder of its own, or have run in a container.
    name = posixpath.basename(given)
    files = [file for file in tree.with_stem(name.partition(".")[0]) if posixpath.basename(file) == name]
    return _best(files, posixpath.splitext(given)[0], tree, folder)


def _best(files: list[str], stem: str, tree: ProjectTree, folder: Path) -> str | None:
    """The one file whose path, less its extension, shares the longest ending with `stem`."""

    def score(file: str) -> tuple[int, bool, int]:
        parts = posixpath.splitext(file)[0].split("/")
        shared = posixpath.commonprefix([parts[::-1], stem.split("/")[::-1]])
        is_exact = posixpath.splitext(file)[0] == tree.place(stem, folder)
        return len(shared), (tree.root / file).is_relative_to(folder), is_exact

    ranked = sorted(files, key=score, reverse=True)
    return ranked[0] if ranked and (len(ranked) == 1 or score(ranked[0]) > score(ranked[1])) else None


@lru_cache(maxsize=4)
def go_modules(tree: ProjectTree) -> dict[str, str]:
    """The folder of each Go module, by its import path."""
    found = {
        path: _GO_MODULE.search(tree.text(path)) for path in tree.with_stem("go") if path.endswith("go.mod")
    }
    return {module[1]: posixpath.dirname(path) for path, module in found.items() if module}


@lru_cache(maxsize=1024)
def _go_tests(tree: ProjectTree, folder: str) -> dict[tuple[bool, str], tuple[str, str]]:
    """The file and receiver of each Go test in the folder, keyed by (is a method, name)."""
    files = sorted(tree.place(file, tree.root) for file in (tree.root / folder).glob("*_test.go"))
    return {
        (bool(receiver), name): (path, receiver)
        for path in files
        for receiver, name in _GO_TEST.findall(tree.text(path))
    }


def placed_in_go_package(test: ReportedTest, tree: ProjectTree) -> ReportedTest | None:
    """Go reports a test's package. Gives the test its file, or None if the package is not the project's."""
    package = test.path or ""
    module = max(
        (name for name in go_modules(tree) if f"{package}/".startswith(f"{name}/")), key=len, default=None
    )
    if module is None:
        return None
    folder = posixpath.normpath(posixpath.join(go_modules(tree)[module], package[len(module) + 1 :]))
    functions = _go_tests(tree, folder)
    if not test.name:
        # Its folder would stand for the packages below it too.
        return replace(test, path=posixpath.join(folder, "*_test.go").removeprefix("./"))
    # A testify suite runs its methods as subtests.
    method = functions.get((True, test.name[1])) if len(test.name) > 1 else None
    path = functions.get((False, test.name[0]), (None, ""))[0]
    return replace(test, path=path, origin=(*method, test.name[1]) if method else ())
