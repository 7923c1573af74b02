"""From a Go package's import path to its folder, and from a test's name to its file."""

import posixpath
from dataclasses import replace
from functools import lru_cache

from enforcer.artifacts.results.model import ReportedTest
from enforcer.core.patterns import regex
from enforcer.runners.suites.tree import Tree

_MODULE = regex(r'(?m)^module[ \t]+"?([^\s"]+)')
_FUNCTION = regex(r"(?m)^func +(?:\((?:\w+ +)?\*?(\w++)[^()\n]*+\) *)?((?:Test|Example|Fuzz|Benchmark)\w*)\(")


@lru_cache(maxsize=4)
def modules(tree: Tree) -> dict[str, str]:
    """By import path, the folder of each."""
    found = {
        path: _MODULE.search(tree.text(path)) for path in tree.with_stem("go") if path.endswith("go.mod")
    }
    return {module[1]: posixpath.dirname(path) for path, module in found.items() if module}


@lru_cache(maxsize=1024)
def _functions(tree: Tree, folder: str) -> dict[tuple[bool, str], tuple[str, str]]:
    """By whether it is a method and its name, the file and the receiver of each test."""
    files = sorted(tree.place(file, tree.root) for file in (tree.root / folder).glob("*_test.go"))
    return {
        (bool(receiver), name): (path, receiver)
        for path in files
        for receiver, name in _FUNCTION.findall(tree.text(path))
    }


def placed(test: ReportedTest, tree: Tree) -> ReportedTest | None:
    """None where the package is not the project's."""
    package = test.path or ""
    module = max(
        (name for name in modules(tree) if f"{package}/".startswith(f"{name}/")), key=len, default=None
    )
    if module is None:
        return None
    folder = posixpath.normpath(posixpath.join(modules(tree)[module], package[len(module) + 1 :]))
    functions = _functions(tree, folder)
    if not test.name:
        # Its folder would stand for the packages below it too.
        return replace(test, path=posixpath.join(folder, "*_test.go").removeprefix("./"))
    # A testify suite runs its methods as subtests.
    method = functions.get((True, test.name[1])) if len(test.name) > 1 else None
    path = functions.get((False, test.name[0]), (None, ""))[0]
    return replace(test, path=path, origin=(*method, test.name[1]) if method else ())
