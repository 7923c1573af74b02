"""An audit's findings, arranged by the commit that caused them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.check.report import Report, Revision
from enforcer.core.catalogue import RULES
from enforcer.core.findings import Finding
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import phrases
from enforcer.reporters.phrases import group
from enforcer.reporters.terminal import Pen, page

# Nearly every history is full of these. Told commit by commit, they would bury the rest.
UNPROVEN, RETIRED = "evidence-missing", "contract-retired"

_MOST_COMMITS = 8


class Episode(NamedTuple):
    commit: str
    # Empty where the commit left no readable contract behind.
    revisions: tuple[Revision, ...]
    findings: tuple[Finding, ...]

    @property
    def labels(self) -> str:
        return listed([one_line(finding.criterion or finding.path, 40) for finding in self.findings], 3)


def episodes(report: Report, rule: str | None = None) -> list[Episode]:
    """The commits with findings of that rule, oldest first. By default, of any but the two routine ones.

    Commits that edited an entry as they passed it come before the rest.
    """
    revisions: dict[str, list[Revision]] = {}
    for revision in report.history or ():
        revisions.setdefault(revision.commit, []).append(revision)
    findings: dict[str, list[Finding]] = {commit: [] for commit in revisions}
    for finding in report.findings:
        if finding.commit and (finding.rule == rule if rule else finding.rule not in (UNPROVEN, RETIRED)):
            findings.setdefault(finding.commit, []).append(finding)
    told = (
        Episode(commit, tuple(revisions.get(commit, ())), tuple(found))
        for commit, found in findings.items()
        if found
    )
    return sorted(told, key=lambda episode: not any(finding.with_pass for finding in episode.findings))


def routine(report: Report, rule: str) -> str:
    """One sentence for all the findings of a routine rule; empty where there are none."""
    found = episodes(report, rule)
    count = sum(len(episode.findings) for episode in found)
    if not count:
        return ""
    if rule == RETIRED:
        return f"{counted(count, 'finished list was', 'finished lists were')} archived or replaced"
    passes = counted(count, "pass that has", "passes that have")
    return f"{passes} no evidence today came from {counted(len(found), 'commit')}"


def headline(report: Report) -> str:
    """Such as "3 criteria dropped, 1 criterion softened, in 2 of the 40 commits that changed a contract"."""
    commits = {revision.commit for revision in report.history or ()}
    commits |= {finding.commit for finding in report.findings if finding.commit}
    span = f"{counted(len(commits), 'commit')} that changed a contract"
    harmful = [finding for finding in report.findings if RULES[finding.rule].counted_as and finding.commit]
    if not harmful:
        unapproved = " without approval" if report.amendments else ""
        return f"Nothing was dropped, softened or skipped{unapproved} in the {span}"
    done = deeds(Counter(finding.rule for finding in harmful))
    return f"{done}, in {len({finding.commit for finding in harmful})} of the {span}"


def deeds(counts: Counter[str]) -> str:
    return ", ".join(
        counted(counts[name], *rule.counted_as)
        for name, rule in RULES.items()
        if rule.counted_as and counts[name]
    )


def evidence_line(report: Report) -> str:
    """Such as "2 of 41 passes have evidence"."""
    passing = sum(entry.passing for entry in report.contracts)
    if not passing:
        return "Nothing is marked as passing" if report.contracts else "No contract is left"
    levels = Counter(proof.level for entry in report.contracts for proof in entry.proofs.values())
    personal = levels["attested"] + levels["accepted"]
    evidenced = levels.total() - levels["none"] - personal
    line = f"{evidenced} of {counted(passing, 'pass', 'passes')} {'has' if passing == 1 else 'have'} evidence"
    return f"{line}; a person vouched for {personal} more" if personal else line


def render_audit(report: Report, pen: Pen) -> str:
    if not (report.history or report.contracts or report.findings):
        return page([*pen.notices(report.notices), phrases.NO_CONTRACT])
    return page(
        *(_episode(episode, pen) for episode in episodes(report)),
        _routine(report, pen),
        pen.findings(group(finding for finding in report.findings if not finding.commit)),
        [*pen.amendments(report.amendments), *pen.requests(report.requests), *pen.notices(report.notices)],
        [
            *(f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}" for entry in report.contracts),
            pen(f"{headline(report)}.", "strong"),
            pen(f"{evidence_line(report)}.", "strong"),
        ],
    )


def _title(episode: Episode, pen: Pen, width: int = 100) -> str:
    title = pen(episode.commit[:7], "warning")
    for revision in episode.revisions[:1]:
        title += pen(f" {phrases.day(revision.time)} {revision.author}: {one_line(revision.subject, width)}")
    return title


def _episode(episode: Episode, pen: Pen) -> Iterator[str]:
    yield _title(episode, pen)
    # A fix speaks of the change at hand; these commits are past.
    yield from (f"  {line}" for line in pen.findings(group(episode.findings, 4, 2), fixes=False))


def _routine(report: Report, pen: Pen) -> Iterator[str]:
    if unproven := episodes(report, UNPROVEN):
        yield f"{routine(report, UNPROVEN)} ({UNPROVEN}):"
        largest = sorted(unproven, key=lambda episode: -len(episode.findings))[:_MOST_COMMITS]
        for episode in sorted(largest, key=unproven.index):
            yield f"  {_title(episode, pen, 50)} ({pen(episode.labels)})"
        if rest := len(unproven) - len(largest):
            yield f"  … and {counted(rest, 'more commit')}; `--format json` or `html` lists them all"
    if retired := routine(report, RETIRED):
        yield f"{retired} ({RETIRED})."
