"""Which JavaScript files were compiled from TypeScript, and from which file."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from enforcer.core.patterns import regex

_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts", ".ts"), ".cjs": (".cts", ".ts")}
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
# A tsconfig.json may have comments.
_SETTING = regex(r'(?m)^(?:[^/\n]|/(?!/))*?"(outDir|rootDir|extends)"\s*:\s*"([^"\n]*)"')
_OUTPUT_NAME = regex(r"(?i)(?:^|/)[._]?(?:\w+[-_])?(?:dist|build|out|output|compiled)(?:[-_.]\w+)?/")
_DIST = regex(r"(?:^|(?<=/))dist/")
# Where a command line or a bundler, which no tsconfig.json tells of, puts its files.
_USUAL_OUTPUT = regex(r"(?:^|(?<=/))(?:dist|\.?build|out)/(?:(?:esm?|[cm]js|commonjs)/)?")
_MOST_EXTENDED = 5


def is_in_dist(path: str) -> bool:
    """By its path alone, so that no change to a tsconfig.json can turn a committed test into a copy."""
    return path.endswith(tuple(_SOURCES)) and bool(_DIST.search(path))


class _Build(NamedTuple):
    """Folders, each ending in a slash unless it is the root."""

    project: str
    output: str
    root: str | None = None


class Builds:
    def __init__(self, configs: Callable[[], Iterable[str]], text: Callable[[str], str]) -> None:
        self._configs, self._text = configs, text

    @cached_property
    def _configured(self) -> list[_Build]:
        builds = []
        for path in self._configs():
            project, name = path[: path.rfind("/") + 1], posixpath.basename(path)
            if name.startswith("tsconfig") and name.endswith(".json"):
                folders = self._folders(path, project)
                if folders.get("outDir", project) != project:
                    builds.append(_Build(project, folders["outDir"], folders.get("rootDir")))
        return builds

    def _folders(self, path: str, project: str, depth: int = 0) -> dict[str, str]:
        """With those of the file that it extends. Each counts from the file that gives it."""
        home = path[: path.rfind("/") + 1]
        given = dict(_SETTING.findall(self._text(path).replace(",", ",\n")))
        extended, folders = given.pop("extends", ""), {}
        if extended.startswith(".") and depth < _MOST_EXTENDED:
            base = posixpath.normpath(home + extended).removesuffix(".json")
            folders = self._folders(f"{base}.json", project, depth + 1)
        for key, value in given.items():
            folders[key] = _folder(project if "${" in value else home, value.replace("${configDir}", "."))
        return folders

    def _of(self, path: str) -> list[_Build]:
        if not path.endswith(tuple(_SOURCES)):
            return []
        usual = (
            [_Build(path[: dist.start()], path[: dist.end()])] if (dist := _USUAL_OUTPUT.search(path)) else []
        )
        return [build for build in self._configured if path.startswith(build.output)] or usual

    def is_output(self, path: str) -> bool:
        return bool(self._of(path))

    def is_a_copy(self, path: str) -> bool:
        """Whether it proves nothing by itself. A tsconfig.json cannot say that of a folder such as `test/`."""
        outputs = (
            each.output.removeprefix(each.project) for each in self._of(path) if each in self._configured
        )
        return is_in_dist(path) or any(map(_OUTPUT_NAME.search, outputs))

    def may_run_elsewhere(self, path: str) -> bool:
        """Whether it is TypeScript of a project that is compiled into another folder."""
        return path.endswith(TYPESCRIPT) and any(path.startswith(each.project) for each in self._configured)

    def source_of(self, path: str, namesakes: Sequence[str], exists: Callable[[str], bool]) -> str | None:
        """None for a leftover. `namesakes` are the files that it may come from."""
        stem, suffix = posixpath.splitext(path)
        found = []
        for build in self._of(path):
            endings = [stem.removeprefix(build.output) + each for each in _SOURCES[suffix]]
            for source, ending in ((one, end) for one in namesakes for end in endings if one.endswith(end)):
                # Without a `rootDir`, the compiler leaves out the folder that holds every source, such as `src/`.
                left_out = source.removesuffix(ending)
                inner = left_out.removeprefix(build.project)
                is_usual = left_out.startswith(build.project) and inner.find("/") == len(inner) - 1
                has_another = inner and exists(path.replace(build.output, build.output + inner, 1))
                if left_out == build.root or (build.root is None and is_usual and not has_another):
                    found.append(source)
        return found[0] if len(set(found)) == 1 else None


def _folder(project: str, given: str) -> str:
    return (posixpath.normpath(project + given.replace("\\", "/")) + "/").removeprefix("./")
