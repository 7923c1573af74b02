"""The pieces of plain-text output. Whatever passes through here is safe on a terminal and in a CI log."""

import os
import sys
from collections.abc import Iterable, Iterator

from enforcer.check.report import AmendmentReport, RequestReport
from enforcer.core.findings import Change, Finding
from enforcer.core.masking import mask
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters import blocks, phrases
from enforcer.reporters.phrases import Group
from enforcer.reporters.words import changed_lines, marked, shortened

_CODES = {"error": "1;31", "warning": "33", "note": "36", "good": "1;32", "strong": "1", "faint": "2"}
_CODES |= {"removed": "31", "added": "32"}
_MOST_DIFF_LINES = 8
_MOST_SOURCE_LINES = 30
_MOST_LOG_LINES = 15
_MOST_TESTS = 3
_MOST_LISTED = 10
_SIGN_STYLES = {"-": "removed", "+": "added", "…": "faint"}


class Pen:
    """Writes users' text as one harmless line, in colour if asked."""

    def __init__(self, colour: bool = False) -> None:
        self._colour = colour

    def __call__(self, text: str, style: str = "") -> str:
        text = printable(" ".join(text.splitlines()))
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._colour and style in _CODES else text

    def findings(self, groups: Iterable[Group], fixes: bool = True) -> Iterator[str]:
        for group in groups:
            label = self(f"{group.severity} {group.rule}", group.severity)
            for finding in group.shown:
                statement = one_line(phrases.statement(finding), 1000)
                yield f"{self(phrases.place(finding), 'strong')}: {label}: {self(statement)}"
                tests = blocks.changed_tests(finding)
                yield from self._tests(tests, len(tests) > 1) if tests else self._diff(finding)
                for line in blocks.log_lines(finding.log or "", _MOST_LOG_LINES):
                    yield f"    | {self(line)}".rstrip()
                if fixes and finding.fix:
                    yield f"    fix: {self(one_line(finding.fix, 1000))}"
            if group.folded:
                yield f"… {label}, {len(group.folded)} more: {self(group.folded_summary)}"

    def _diff(self, finding: Finding) -> Iterator[str]:
        lines = changed_lines(finding.before, finding.after)
        for line in lines[:_MOST_DIFF_LINES]:
            yield "    | " + "".join(self(marked(segment), segment.kind) for segment in shortened(line))
        if len(lines) > _MOST_DIFF_LINES:
            yield f"    | … {counted(len(lines) - _MOST_DIFF_LINES, 'more changed line')}"

    def _tests(self, changes: list[Change], named: bool) -> Iterator[str]:
        for change in changes[:_MOST_TESTS]:
            if named:
                yield f"    test {self(one_line(change.subject, 200))}:"
            for line in blocks.source_diff(change, _MOST_SOURCE_LINES):
                yield f"    | {self(str(line), _SIGN_STYLES.get(line.sign, ''))}".rstrip()
        if rest := changes[_MOST_TESTS:]:
            yield f"    … {counted(len(rest), 'more test')}"

    def requests(self, requests: tuple[RequestReport, ...]) -> Iterator[str]:
        for request in requests[:_MOST_LISTED]:
            yield f"{self('open request', 'warning')} on {self(request.about)}: {self(one_line(request.reason, 300))}"
            if request.claim:
                yield f"    criterion: {self(one_line(request.claim, 300))}"
            if request.proposed:
                yield f"    proposed: {self(one_line(request.proposed, 300))}"
        if len(requests) > _MOST_LISTED:
            yield f"… and {counted(len(requests) - _MOST_LISTED, 'more open request')}"

    def amendments(self, amendments: Iterable[AmendmentReport]) -> Iterator[str]:
        for amendment in amendments:
            how = f"{phrases.when(amendment)}, {phrases.approval(amendment)}"
            yield self(f"amendment ({how}): {one_line(amendment.reason, 300)}")
            if amendment.changes:
                yield f"    covers: {self(phrases.changed(amendment.changes))}"
                yield from self._tests(list(filter(blocks.is_to_a_test, amendment.changes)), named=True)

    def notices(self, notices: Iterable[str]) -> Iterator[str]:
        return (f"{self('notice', 'note')}: {self(notice)}" for notice in notices)


def page(*paragraphs: Iterable[str]) -> str:
    """Paragraphs with a blank line between them. Empty ones are left out."""
    text = "\n\n".join(filter(None, map("\n".join, paragraphs)))
    return blocks.without_commands(mask(text, by_name=False))


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
