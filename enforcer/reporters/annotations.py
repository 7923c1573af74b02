"""The report as GitHub Actions workflow commands, which show on the lines of a pull request."""

from collections.abc import Iterator, Sequence

from enforcer.check.report import Report
from enforcer.core.catalogue import Severity
from enforcer.core.findings import Finding
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters import blocks, phrases
from enforcer.reporters.phrases import SEVERITIES, group
from enforcer.reporters.words import word_diff

# The runner shows ten of each level from one step, and cuts a message at 4,096 characters.
_MOST_SHOWN = 10
_LONGEST_MESSAGE = 4000
_MOST_LINES = 20
_LEVELS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}


def render(report: Report) -> str:
    return "\n".join([*commands(report), f"Enforcer: {phrases.tally(report).lower()}."])


def commands(report: Report) -> Iterator[str]:
    if report.notices:
        yield command("notice", "\n".join(report.notices), title="Enforcer")
    for severity in SEVERITIES:
        room = _MOST_SHOWN - (severity == "note" and bool(report.notices))
        findings = [finding for finding in report.findings if finding.severity == severity]
        shown = findings if len(findings) <= room else _each_kind_first(findings)[: room - 1]
        yield from (_annotation(finding, past=report.history is not None) for finding in shown)
        if len(shown) < len(findings):
            taken = set(map(id, shown))
            rest = [finding for finding in findings if id(finding) not in taken]
            kinds = (f"{kind.total} {kind.rule}: {kind.folded_summary}" for kind in group(rest, 0, 0))
            title = f"Enforcer: {counted(len(rest), f'more {severity}')}"
            yield command(_LEVELS[severity], "\n".join(kinds), title=title)


def command(level: str, message: str, **properties: str | int | None) -> str:
    """One workflow command. Nothing in its text can end it or begin another."""
    message = printable(message)
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE] + "…"
    listed = ",".join(
        f"{name}={_escape(printable(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{f'{level} {listed}'.rstrip()}::{_escape(message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _each_kind_first(findings: Sequence[Finding]) -> list[Finding]:
    """Puts one finding of each rule first, so that 200 of one do not hide the only one of another."""
    ranked = [pair for kind in group(findings, len(findings)) for pair in enumerate(kind.shown)]
    return [finding for _, finding in sorted(ranked, key=lambda pair: pair[0])]


def _diff(finding: Finding) -> str:
    tests = blocks.changed_tests(finding)
    lines = (str(line) for change in tests for line in blocks.source_diff(change, _MOST_LINES))
    return "\n".join(lines) if tests else word_diff(finding.before, finding.after)


def _annotation(finding: Finding, past: bool) -> str:
    commit = finding.commit if past else None
    parts = (
        one_line(phrases.statement(finding), 1000),
        _diff(finding)[:1500],
        "\n".join(blocks.log_lines(finding.log or "", _MOST_LINES))[-1500:],
        f"In commit {commit[:7]}." if commit else finding.fix and f"Fix: {one_line(finding.fix, 1000)}",
    )
    # The lines of an old commit mean nothing in today's file.
    line = None if commit else finding.line
    return command(
        _LEVELS[finding.severity],
        "\n".join(filter(None, parts)),
        file=finding.path,
        line=line,
        col=line and finding.column,
        title=finding.rule,
    )
