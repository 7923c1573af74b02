"""Expectations on text and on paths, which several runners share."""

import re
from collections.abc import Callable, Iterable

from enforcer.core.text import normalise, quoted
from enforcer.runners.fields import TextExpectations
from enforcer.runners.model import Observation


def has_text(haystack: str, needle: str, ignore_case: bool) -> bool:
    """A name is still there when a line break falls in the middle of it."""
    haystack, needle = normalise(haystack), normalise(needle)
    return needle.casefold() in haystack.casefold() if ignore_case else needle in haystack


def observe_text(subject: str, text: str, expected: TextExpectations) -> list[Observation]:
    observations = []
    for needles, wanted in ((expected.contains, True), (expected.absent, False)):
        for needle in needles:
            found = has_text(text, needle, expected.ignore_case)
            verb = "contains" if found else "does not contain"
            observations.append(Observation(found == wanted, f"{subject} {verb} {quoted(needle)}"))
    return observations


def is_glob(pattern: str) -> bool:
    # Brackets are left out: they are common in the file names of web frameworks, as in `[id].tsx`.
    return "*" in pattern or "?" in pattern


def tidy(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./").strip("/") or "."


def path_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A plain name is one file or folder, from the root. A glob reads as it would in .gitignore."""
    from pathspec import GitIgnoreSpec

    names = ["**" if name == "." else name for name in map(tidy, patterns)]
    lines = [("" if is_glob(name) else "/") + re.sub(r"[\[\]#!]", r"\\\g<0>", name) for name in names]
    return GitIgnoreSpec.from_lines(lines).match_file
