"""The one glob matcher. Settings read as .gitignore does, and a check's paths and locks are turned into that."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from enforcer.core.errors import EnforcerError
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

Matcher = Callable[[str], bool]

_LONGEST = 1000
# How pathspec writes `/**`, and a `*` with what lies between it and the next one in the same name.
_ANY_FOLDERS = "(?:/.+)?"
_INNER_STAR = regex(r"\[\^/\]\*((?:\[\^/\](?!\*)|(?!\[\^/\])[^/])*+)(?=\[\^/\]\*)")


def matcher(patterns: Iterable[str]) -> Matcher:
    return _compiled(tuple(patterns))


@lru_cache(maxsize=1024)
def _compiled(patterns: tuple[str, ...]) -> Matcher:
    if not patterns:
        return lambda path: False
    # Loading this takes a tenth of a commit's check, and most checks have no pattern.
    from pathspec import GitIgnoreSpec

    if too_long := [pattern for pattern in patterns if len(pattern) > _LONGEST]:
        raise EnforcerError(
            f"The pattern {quoted(too_long[0])} is over {_LONGEST} characters long.", "Shorten it."
        )
    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise EnforcerError(
            f"One of the patterns {quoted(', '.join(patterns), 200)} cannot be read: {error}.",
            "Write it as you would in .gitignore.",
        ) from error
    for pattern in spec.patterns:
        if pattern.regex:
            pattern.regex = regex(_without_backtracking(pattern.regex.pattern))
    return spec.match_file


def _without_backtracking(source: str) -> str:
    """Each star but the last takes as little as it can, once. Otherwise `*a*a*a*b` tries every way to share a name."""
    first, *rest = _INNER_STAR.sub(r"(?>[^/]*?\1)", source).split(_ANY_FOLDERS)
    inner = (f"(?>(?:/.+?)??{part}(?=/))" for part in rest[:-1])
    return "".join([first, *inner, *(_ANY_FOLDERS + part for part in rest[-1:])])


def is_glob(pattern: str) -> bool:
    # Brackets are left out: they are common in the file names of web frameworks, as in `[id].tsx`.
    return "*" in pattern or "?" in pattern


def tidy(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./").strip("/") or "."


def path_matcher(patterns: Iterable[str]) -> Matcher:
    """For the paths in a check, where a plain name is one file or folder, from the root."""
    names = ["**" if name == "." else name for name in map(tidy, patterns)]
    return matcher(("" if is_glob(name) else "/") + re.sub(r"[\[\]#!]", r"\\\g<0>", name) for name in names)


def lock_matcher(patterns: list[str]) -> Matcher:
    """For `locks`: files, folders and globs from the root, where a name's opening star reaches into subfolders."""
    globs = matcher(
        re.sub(r"/\*(?!\*)", "/**/*", f"/{name}") for name in patterns if re.search(r"[*?\[]", name)
    )
    folders = tuple(f"{name}/" for name in patterns)
    return lambda path: path in patterns or path.startswith(folders) or globs(path)
