"""An audit as text: what each commit did, then where that leaves the contract."""

from collections.abc import Iterator

from enforcer.report import Report
from enforcer.reporters import history, phrases
from enforcer.reporters.grouping import group
from enforcer.reporters.terminal import Pen, page
from enforcer.text import one_line


def render(report: Report, pen: Pen) -> str:
    if not (report.history or report.contracts or report.findings):
        return page([*pen.notices(report.notices), phrases.NO_CONTRACT])
    return page(
        *(_episode(episode, pen) for episode in history.episodes(report)),
        pen.findings(group(finding for finding in report.findings if not finding.commit)),
        [*pen.amendments(report.amendments), *pen.requests(report.requests), *pen.notices(report.notices)],
        [
            *(f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}" for entry in report.contracts),
            pen(f"{history.headline(report)}.", "strong"),
            pen(f"{history.evidence_line(report)}.", "strong"),
        ],
    )


def _episode(episode: history.Episode, pen: Pen) -> Iterator[str]:
    title = pen(episode.commit[:7], "warning")
    for revision in episode.revisions[:1]:
        title += pen(f" {phrases.day(revision.time)} {revision.author}: {one_line(revision.subject)}")
    yield title
    # A fix speaks of the change at hand; these commits are past.
    yield from (f"  {line}" for line in pen.findings(group(episode.findings, 4, 2), fixes=False))
