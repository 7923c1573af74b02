"""An audit as text: what each commit did, then where that leaves the contract."""

from collections.abc import Iterator

from enforcer.check.report import Report
from enforcer.core.text import counted, one_line
from enforcer.reporters import history, phrases
from enforcer.reporters.grouping import group
from enforcer.reporters.terminal import Pen, page

_MOST_COMMITS = 8


def render(report: Report, pen: Pen) -> str:
    if not (report.history or report.contracts or report.findings):
        return page([*pen.notices(report.notices), phrases.NO_CONTRACT])
    return page(
        *(_episode(episode, pen) for episode in history.episodes(report)),
        _routine(report, pen),
        pen.findings(group(finding for finding in report.findings if not finding.commit)),
        [*pen.amendments(report.amendments), *pen.requests(report.requests), *pen.notices(report.notices)],
        [
            *(f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}" for entry in report.contracts),
            pen(f"{history.headline(report)}.", "strong"),
            pen(f"{history.evidence_line(report)}.", "strong"),
        ],
    )


def _title(episode: history.Episode, pen: Pen, width: int = 100) -> str:
    title = pen(episode.commit[:7], "warning")
    for revision in episode.revisions[:1]:
        title += pen(f" {phrases.day(revision.time)} {revision.author}: {one_line(revision.subject, width)}")
    return title


def _episode(episode: history.Episode, pen: Pen) -> Iterator[str]:
    yield _title(episode, pen)
    # A fix speaks of the change at hand; these commits are past.
    yield from (f"  {line}" for line in pen.findings(group(episode.findings, 4, 2), fixes=False))


def _routine(report: Report, pen: Pen) -> Iterator[str]:
    if unproven := history.episodes(report, history.UNPROVEN):
        yield f"{history.routine(report, history.UNPROVEN)} ({history.UNPROVEN}):"
        largest = sorted(unproven, key=lambda episode: -len(episode.findings))[:_MOST_COMMITS]
        for episode in sorted(largest, key=unproven.index):
            yield f"  {_title(episode, pen, 50)} ({pen(episode.labels)})"
        if rest := len(unproven) - len(largest):
            yield f"  … and {counted(rest, 'more commit')}; `--format json` or `html` lists them all"
    if retired := history.routine(report, history.RETIRED):
        yield f"{retired} ({history.RETIRED})."
