"""From a Rust test's module path to its file."""

import posixpath
from functools import lru_cache
from pathlib import Path

from enforcer.core.patterns import regex
from enforcer.runners.suites.tree import Tree

_DECLARATION = regex(
    r'(?:#\[path *= *"([^"\n]+)"\]\s*+(?:#\[[^\]\n]{0,200}+\]\s*+){0,5}(?:pub(?:\([\w: ]+\))? +)?)?'
    r"\bmod +(?:r#)?(\w+) *;"
)


@lru_cache(maxsize=1024)
def _declared(tree: Tree, path: str) -> dict[str, str]:
    """The modules that have files of their own, each with its `#[path]` if it has one."""
    return {name: given for given, name in _DECLARATION.findall(tree.text(path))}


def placed(test: str, root: str | None, tree: Tree, folder: Path) -> tuple[str, tuple[str, ...]]:
    """Its file, and its name within that file. Without a crate's `root`, it is a doc-test."""
    if root is None:
        file, _, name = test.partition(" - ")
        return tree.place(file, folder), (name,)
    path = tree.place(root, folder)
    below = posixpath.dirname(path)
    *modules, function = (part.removeprefix("r#") for part in test.split("::"))
    inline: list[str] = []
    for module in modules:
        given = _declared(tree, path).get(module)
        if given:
            base = below if inline else posixpath.dirname(path)
            path, inline = posixpath.normpath(posixpath.join(base, given)), []
            below = posixpath.dirname(path)
            continue
        below = posixpath.join(below, module)
        files = [
            file for file in (f"{below}.rs", f"{below}/mod.rs") if given is not None and file in tree.files
        ]
        path, inline = (files[0], []) if files else (path, [*inline, module])
    return path, (*inline, function)
