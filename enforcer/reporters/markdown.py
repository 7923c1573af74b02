"""The report as GitHub's Markdown: the pull request comment, the job's summary and `--format markdown`."""

from collections.abc import Iterator

from enforcer.check.report import ContractReport, Report
from enforcer.core.catalogue import GATES, RULES
from enforcer.core.catalogue.model import Severity
from enforcer.core.text import counted
from enforcer.reporters import history, phrases
from enforcer.reporters import markdown_items as items
from enforcer.reporters.markdown_items import Link
from enforcer.reporters.markdown_page import Item, Section, page
from enforcer.reporters.markdown_text import code, prose

_MOST_CONTRACTS = 10
_BAR_CELLS = 10


def render(
    report: Report,
    room: int | None = None,
    link: Link | None = None,
    failing: tuple[Severity, ...] = ("error",),
) -> str:
    """`room` is a limit in bytes, and `failing` the severities that make the verdict red."""
    if report.history is not None:
        return _audit(report, room)
    failures = [finding for finding in report.findings if finding.severity in failing]
    others = [finding for finding in report.findings if finding.severity not in failing]
    notes = [finding for finding in others if finding.severity == "note"]
    verdict = f"## {'❌' if failures else '✅'} Enforcer: {phrases.tally(report).lower()}"
    sections = [
        *(
            Section(
                f"{gate} gate", [*items.findings((f for f in failures if RULES[f.rule].gate == gate), link)]
            )
            for gate in GATES
        ),
        Section("Warnings", [*items.findings((f for f in others if f.severity != "note"), link)]),
        Section(
            "Newly passing",
            [*items.passes(report.contracts, link)],
            ("pass", "passes"),
            legend=items.legend(report.contracts),
        ),
        *_approvals_and_notices(report, link),
        Section(counted(len(notes), "note"), [*items.findings(notes, link)], collapsed=True),
    ]
    return page("\n\n".join(filter(None, [verdict, _progress(report)])), sections, room)


def render_failure(cause: str, remedy: str) -> str:
    return f"## ⚠️ Enforcer: could not check\n\n{prose(cause)}\n\n**Fix:** {prose(remedy)}"


def _approvals_and_notices(report: Report, link: Link | None) -> list[Section]:
    requests = [items.request(request, link) for request in report.requests]
    amendments = [items.amendment(amendment, link) for amendment in report.amendments]
    return [
        Section("Requests waiting for a person", requests, ("request", "requests")),
        Section("Amendments", amendments, ("amendment", "amendments")),
        Section(
            "About this check", [Item(f"- {prose(text)}") for text in report.notices], ("notice", "notices")
        ),
    ]


def _progress(report: Report) -> str:
    if not (report.contracts or report.findings or report.amendments or report.history or report.notices):
        return prose(phrases.NO_CONTRACT)
    shown = sorted(report.contracts, key=lambda entry: not entry.changed)[:_MOST_CONTRACTS]
    lines = [f"- {_bar(entry)}{code(entry.path)}: {phrases.progress(entry)}" for entry in shown]
    if rest := len(report.contracts) - len(shown):
        lines.append(f"- … {counted(rest, 'more contract')}")
    return "\n".join(lines)


def _bar(entry: ContractReport) -> str:
    """A progress bar that is full only when everything is proven."""
    if not (entry.contract.has_statuses and entry.total):
        return ""
    filled = _BAR_CELLS * entry.proven // entry.total
    return f"{'▰' * filled}{'▱' * (_BAR_CELLS - filled)} "


def _audit(report: Report, room: int | None) -> str:
    opening = ["## Enforcer audit"]
    if report.history or report.contracts or report.findings:
        opening.append(f"**{history.headline(report)}.** {history.evidence_line(report)}.")
    current = (finding for finding in report.findings if not finding.commit)
    sections = [
        Section("By commit", [*_episodes(report)]),
        *(
            Section(history.routine(report, rule), [*_routine(report, rule)], collapsed=True)
            for rule in (history.UNPROVEN, history.RETIRED)
        ),
        Section("As it stands", [*items.findings(current, None)]),
        *_approvals_and_notices(report, None),
    ]
    return page("\n\n".join(filter(None, [*opening, _progress(report)])), sections, room)


def _episodes(report: Report) -> Iterator[Item]:
    for episode in history.episodes(report):
        # A fix speaks of the change at hand; these commits are past.
        found = (item.text for item in items.findings(episode.findings, None, fixes=False))
        yield Item("\n".join([_title(episode), *found]).replace("\n", "\n  "), len(episode.findings))


def _routine(report: Report, rule: str) -> Iterator[Item]:
    for episode in history.episodes(report, rule):
        yield Item(f"{_title(episode)} (**{rule}**: {prose(episode.labels)})", len(episode.findings))


def _title(episode: history.Episode) -> str:
    title = f"- {code(episode.commit[:7])}"
    for revision in episode.revisions[:1]:
        title += f" {phrases.day(revision.time)}, {prose(f'{revision.author}: {revision.subject}', 200)}"
    return title
