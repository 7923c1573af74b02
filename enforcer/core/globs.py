"""The one glob matcher. Patterns read as they would in .gitignore."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

Matcher = Callable[[str], bool]


def matcher(patterns: Iterable[str]) -> Matcher:
    return _compiled(tuple(patterns))


@lru_cache(maxsize=1024)
def _compiled(patterns: tuple[str, ...]) -> Matcher:
    if not patterns:
        return lambda path: False
    # Loading this takes a tenth of a commit's check, and most checks have no pattern.
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def is_glob(pattern: str) -> bool:
    # Brackets are left out: they are common in the file names of web frameworks, as in `[id].tsx`.
    return "*" in pattern or "?" in pattern


def tidy(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./").strip("/") or "."


def path_matcher(patterns: Iterable[str]) -> Matcher:
    """For the paths in a check, where a plain name is one file or folder, from the root."""
    names = ["**" if name == "." else name for name in map(tidy, patterns)]
    return matcher(("" if is_glob(name) else "/") + re.sub(r"[\[\]#!]", r"\\\g<0>", name) for name in names)
