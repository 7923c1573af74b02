"""The pieces of plain-text output. Whatever passes through here is safe on a terminal and in a CI log."""

import re
from collections.abc import Iterable, Iterator

from enforcer.check.report import AmendmentReport, RequestReport
from enforcer.core.findings import Finding
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters import phrases
from enforcer.reporters.grouping import Group
from enforcer.reporters.words import changed_lines, marked, shortened

_CODES = {"error": "1;31", "warning": "33", "note": "36", "good": "1;32", "strong": "1", "faint": "2"}
_CODES |= {"removed": "31", "added": "32"}
_MOST_DIFF_LINES = 8
_MOST_LISTED = 10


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
                yield from self._diff(finding)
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

    def requests(self, requests: tuple[RequestReport, ...]) -> Iterator[str]:
        for request in requests[:_MOST_LISTED]:
            about = f"{request.contract}:{request.criterion}"
            yield f"{self('open request', 'warning')} on {self(about)}: {self(one_line(request.reason, 300))}"
            if request.proposed:
                yield f"    proposed: {self(one_line(request.proposed, 300))}"
        if len(requests) > _MOST_LISTED:
            yield f"… and {counted(len(requests) - _MOST_LISTED, 'more open request')}"

    def amendments(self, amendments: Iterable[AmendmentReport]) -> Iterator[str]:
        for amendment in amendments:
            when = " ".join(filter(None, [(amendment.commit or "")[:7], amendment.time[:10]]))
            yield self(
                f"amendment ({when}, {phrases.approval(amendment)}): {one_line(amendment.reason, 300)}"
            )
            if amendment.changes:
                yield f"    covers: {self(phrases.changed(amendment.changes))}"

    def notices(self, notices: Iterable[str]) -> Iterator[str]:
        return (f"{self('notice', 'note')}: {self(notice)}" for notice in notices)


def page(*paragraphs: Iterable[str]) -> str:
    """Paragraphs with a blank line between them. Empty ones are left out."""
    text = "\n\n".join(filter(None, map("\n".join, paragraphs)))
    # GitHub's runner obeys a line that starts with two colons, however far it is indented.
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text).replace("##[", "## [")
