"""Lines across two versions of a file. Findings count them in the merge, and the host in the branch."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from enforcer.core.git import Repository
from enforcer.core.patterns import regex

_HEADER = regex(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Hunk(NamedTuple):
    """Line numbers, from 1. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def hunks(repository: Repository, old: str, new: str, context: int = 0) -> list[Hunk]:
    """Between two blobs, named by id."""
    if old == new:
        return []
    options = ("--text", "--no-color", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0")
    patch = repository.run("diff", *options, f"--unified={context}", old, new)
    return [Hunk(_span(*match[:2]), _span(*match[2:])) for match in _HEADER.findall(patch)]


def _span(start: bytes, length: bytes) -> range:
    count = int(length or 1)
    first = int(start) + (count == 0)
    return range(first, first + count)


def follow(changes: Sequence[Hunk], line: int) -> tuple[int, bool]:
    """Where an old line is in the new version, and whether it is intact there."""
    shift = 0
    for old, new in changes:
        if line in old:
            return max(1, min(new.start + line - old.start, new.stop - 1)), False
        if line >= old.stop:
            shift = new.stop - old.stop
    return line + shift, True
