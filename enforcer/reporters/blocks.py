"""Source code and logs as lines that are safe to show. Unlike prose, they keep their indentation."""

from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, NamedTuple

from enforcer.core.findings import Change, Finding
from enforcer.core.patterns import regex
from enforcer.core.text import counted, printable
from enforcer.reporters.words import aligned_runs

_WIDTH = 240
_CONTEXT = 3
_COMMAND = regex(r"(?m)^([^\S\n]*+):(?=:)")


class DiffLine(NamedTuple):
    sign: Literal[" ", "-", "+", "…"]
    text: str

    def __str__(self) -> str:
        return f"{self.sign} {self.text}".rstrip()


def without_commands(text: str) -> str:
    """GitHub's runner obeys a line that starts with two colons, however far it is indented."""
    return _COMMAND.sub(r"\1: ", text).replace("##[", "## [")


def source_lines(text: str, most: int) -> list[str]:
    lines = _lines(text)
    rest = [f"… {counted(len(lines) - most, 'more line')}"] if len(lines) > most else []
    return [*map(_cut, lines[:most]), *rest]


def log_lines(text: str, most: int) -> list[str]:
    """Keeps the end, which has the result."""
    lines = _lines(text)
    rest = [f"… {counted(len(lines) - most, 'earlier line')}"] if len(lines) > most else []
    return [*rest, *map(_cut, lines[-most:])]


def is_to_a_test(change: Change) -> bool:
    return change.aspect == "test"


def changed_tests(finding: Finding) -> list[Change]:
    return list(filter(is_to_a_test, finding.changes))


def source_diff(change: Change, most: int) -> list[DiffLine]:
    """Whole lines, with some round each change: moving an assertion under an `if` changes only its indentation."""
    lines = list(_diff(_lines(change.before or ""), _lines(change.after or "")))
    if hidden := sum(line.sign in "-+" for line in lines[most:]):
        return [*lines[:most], DiffLine("…", counted(hidden, "more changed line"))]
    return lines[:most]


def _diff(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    for same, old_span, new_span in aligned_runs(old, new):
        before, after = old[old_span], new[new_span]
        if not same:
            # A long line is cut where it starts to differ, so that its two versions never look alike.
            starts = dict(enumerate(map(_first_difference, before, after)))
            yield from (DiffLine("-", _cut(line, starts.get(at, 0))) for at, line in enumerate(before))
            yield from (DiffLine("+", _cut(line, starts.get(at, 0))) for at, line in enumerate(after))
            continue
        if (skipped := len(before) - 2 * _CONTEXT) > 1:
            yield from (DiffLine(" ", _cut(line)) for line in before[:_CONTEXT])
            yield DiffLine("…", counted(skipped, "unchanged line"))
            before = before[-_CONTEXT:]
        yield from (DiffLine(" ", _cut(line)) for line in before)


def _first_difference(old: str, new: str) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    lines = printable(text.replace("\r\n", "\n")).expandtabs(4).splitlines()
    return dedent("\n".join(line.rstrip() for line in lines)).strip("\n").splitlines()


def _cut(line: str, focus: int = 0) -> str:
    if len(line) > _WIDTH and focus > _WIDTH // 2:
        line = "…" + line[focus - _WIDTH // 4 :]
    return line if len(line) <= _WIDTH else line[:_WIDTH] + "…"
