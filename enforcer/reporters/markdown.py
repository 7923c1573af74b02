"""The report as GitHub's Markdown: the pull request comment, the job's summary and `--format markdown`."""

from collections.abc import Callable, Iterable, Iterator

from enforcer.check.report import AmendmentReport, ContractReport, Report, RequestReport
from enforcer.contracts.model import Criterion
from enforcer.core.catalogue import GATES, RULES, Severity
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted, listed, one_line, printable
from enforcer.evidence.levels import Proof, ShownTest
from enforcer.reporters import blocks, history, phrases
from enforcer.reporters.markdown_text import ListItem, PageSection, code, fenced, page, prose
from enforcer.reporters.phrases import group
from enforcer.reporters.words import Segment, changed_lines, shortened

# A repository path and a line in, its address out; None where it has none.
Link = Callable[[str, int | None], str | None]

_MOST_DIFF_LINES = 16
_MOST_ARTIFACTS = 4
_MOST_NOTES = 3
_MOST_CHANGES = 5
_MOST_PASSES = 100
_MOST_TESTS = 5
_MOST_SOURCE_LINES = 60
_MOST_LOG_LINES = 30
# With more new passes than this, each one's source is folded.
_MOST_UNFOLDED = 10
_WHOLE_LINE = 400
_LANGUAGES = {"py": "python", "go": "go", "rs": "rust", "tsx": "tsx"}
_LANGUAGES |= dict.fromkeys(("js", "jsx", "mjs", "cjs"), "js") | dict.fromkeys(("ts", "mts", "cts"), "ts")
_NO_ROOM = "- Code and logs were left out to fit the size limit."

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
            PageSection(
                f"{gate} gate", [*_finding_items((f for f in failures if RULES[f.rule].gate == gate), link)]
            )
            for gate in GATES
        ),
        PageSection("Warnings", [*_finding_items((f for f in others if f.severity != "note"), link)]),
        PageSection(
            "Newly passing",
            [*_pass_items(report.contracts, link)],
            ("pass", "passes"),
            legend=_legend(report.contracts),
        ),
        *_approvals_and_notices(report, link),
        PageSection(counted(len(notes), "note"), [*_finding_items(notes, link)], collapsed=True),
    ]
    return page("\n\n".join(filter(None, [verdict, _progress(report)])), sections, room)


def render_failure(cause: str, remedy: str) -> str:
    return f"## ⚠️ Enforcer: could not check\n\n{prose(cause)}\n\n**Fix:** {prose(remedy)}"


def _approvals_and_notices(report: Report, link: Link | None) -> list[PageSection]:
    requests = [_request_item(request, link) for request in report.requests]
    amendments = [_amendment_item(amendment, link) for amendment in report.amendments]
    return [
        PageSection("Requests waiting for a person", requests, ("request", "requests")),
        PageSection("Amendments", amendments, ("amendment", "amendments")),
        PageSection(
            "About this check",
            [ListItem(f"- {prose(text)}") for text in report.notices],
            ("notice", "notices"),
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
        PageSection("By commit", [*_episodes(report)]),
        *(
            PageSection(history.routine(report, rule), [*_routine(report, rule)], collapsed=True)
            for rule in (history.UNPROVEN, history.RETIRED)
        ),
        PageSection("As it stands", [*_finding_items(current, None)]),
        *_approvals_and_notices(report, None),
    ]
    return page("\n\n".join(filter(None, [*opening, _progress(report)])), sections, room)


def _episodes(report: Report) -> Iterator[ListItem]:
    for episode in history.episodes(report):
        # A fix speaks of the change at hand; these commits are past.
        found = (item.text for item in _finding_items(episode.findings, None, fixes=False))
        yield ListItem("\n".join([_title(episode), *found]).replace("\n", "\n  "), len(episode.findings))


def _routine(report: Report, rule: str) -> Iterator[ListItem]:
    for episode in history.episodes(report, rule):
        yield ListItem(f"{_title(episode)} (**{rule}**: {prose(episode.labels)})", len(episode.findings))


def _title(episode: history.Episode) -> str:
    title = f"- {code(episode.commit[:7])}"
    for revision in episode.revisions[:1]:
        title += f" {phrases.day(revision.time)}, {prose(f'{revision.author}: {revision.subject}', 200)}"
    return title


def linked(link: Link | None, path: str, line: int | None = None, label: str = "") -> str:
    text = code(label or path)
    address = link(path, line) if link else None
    return f"[{text}]({address})" if address else text


def _finding_items(found: Iterable[Finding], link: Link | None, fixes: bool = True) -> Iterator[ListItem]:
    for kind in group(found, most=12, examples=5):
        for finding in kind.shown:
            yield _finding(finding, link, fixes)
        if kind.folded:
            count = len(kind.folded)
            yield ListItem(f"- … {count} more **{kind.rule}**: {prose(kind.folded_summary)}", count)


def _finding(finding: Finding, link: Link | None, fixes: bool) -> ListItem:
    place = linked(link, finding.path, finding.line, phrases.place(finding))
    lines = [f"**{finding.rule}** in {place}: {prose(phrases.statement(finding))}"]
    tests = blocks.changed_tests(finding)
    lines += [] if tests else _diff(finding.before, finding.after)
    long = [line for change in tests[:_MOST_TESTS] for line in _diff_of(change)]
    if log := blocks.log_lines(finding.log or "", _MOST_LOG_LINES):
        long += fenced(log, "text")
    if rest := tests[_MOST_TESTS:]:
        long.append(f"- … {counted(len(rest), 'more test')}")
    fix = [f"- **Fix:** {prose(finding.fix)}"] if fixes and finding.fix else []
    return _item([*lines, *long, *fix], [*lines, _NO_ROOM, *fix] if long else None)


def _pass_items(contracts: Iterable[ContractReport], link: Link | None) -> Iterator[ListItem]:
    # An unproven pass already has its finding, unless that rule is off, so it is named as what it is.
    new = [(entry.path, *pair) for entry in contracts for pair in entry.new_passes]
    several = len({path for path, _, _ in new}) > 1
    for path, criterion, proof in new[:_MOST_PASSES]:
        label = f"{path}:{criterion.label}" if several else criterion.label
        yield _pass(label, criterion, proof, link, folded=len(new) > _MOST_UNFOLDED)
    if rest := [one_line(criterion.label, 40) for _, criterion, _ in new[_MOST_PASSES:]]:
        yield ListItem(f"- … {len(rest)} more: {prose(listed(rest, 20))}", len(rest))


def _legend(contracts: Iterable[ContractReport]) -> str:
    """What the levels of the new passes have shown."""
    levels = {proof.level for entry in contracts for _, proof in entry.new_passes}
    return " ".join(f"**{level}**: {text}." for level, text in phrases.MEANINGS.items() if level in levels)


def _pass(label: str, criterion: Criterion, proof: Proof, link: Link | None, folded: bool) -> ListItem:
    mark = "" if proof.proven else "**Not proven:** "
    lines = [f"{mark}{code(label)} {prose(criterion.claim, 200)} ({prose(phrases.standing(proof))})"]
    if proof.artifacts:
        names = [
            linked(link, path, label=path.rpartition("/")[2] if link else "")
            for path in proof.artifacts[:_MOST_ARTIFACTS]
        ]
        more = len(proof.artifacts) - len(names)
        lines.append(f"- Evidence: {', '.join(names)}" + (f" and {more} more" if more else ""))
    if proof.check and not phrases.is_only_its_tests(proof):
        lines.append(f"- {phrases.check_used(proof).capitalize()}: {code(proof.check, 300)}")
    lines += (f"- Note: {prose(note, 200)}" for note in criterion.notes[:_MOST_NOTES])
    lines += (f"- ⚠️ {prose(caveat)}" for caveat in phrases.caveats(proof))
    brief = lines.copy()
    for test in proof.tests[:_MOST_TESTS]:
        title = f"- {phrases.test_used(proof).capitalize()}: {linked(link, test.path, test.line, test.id)}"
        brief.append(title)
        lines += (title, *(f"  {line}" for line in _source(test, folded and not proof.unmentioned)))
    more_tests = ["- … and more tests"] if proof.tests[_MOST_TESTS:] else []
    return _item(lines + more_tests, brief + more_tests)


def _source(test: ShownTest, folded: bool) -> list[str]:
    language = _LANGUAGES.get(test.path.rpartition(".")[2], "text")
    block = fenced(blocks.source_lines(test.text, _MOST_SOURCE_LINES), language)
    return ["<details><summary>Source</summary>", "", *block, "", "</details>", ""] if folded else block


def _request_item(asked: RequestReport, link: Link | None) -> ListItem:
    about = linked(link, asked.path, label=asked.about)
    claim = [f"- Criterion: {prose(asked.claim, 500)}"] if asked.claim else []
    proposal = [f"- Proposed: {prose(asked.proposed, 500)}"] if asked.proposed else []
    return _item([f"{about}: {prose(asked.reason, 500)}", *claim, *proposal])


def _amendment_item(amended: AmendmentReport, link: Link | None) -> ListItem:
    """Shows the exact changes, since this is what a reviewer is asked to approve."""
    when = linked(
        link, amended.path, label=" ".join(filter(None, [(amended.commit or "")[:7], amended.time[:10]]))
    )
    lines = [f"{when}, **{prose(phrases.approval(amended), 200)}**: {prose(amended.reason, 500)}"]
    for change in amended.changes[:_MOST_CHANGES]:
        lines.append(f"- {code(phrases.changed([change]))} ({prose(change.aspect, 40)})")
        lines += [f"  {line}" for line in _diff_of(change)]
    if rest := amended.changes[_MOST_CHANGES:]:
        lines.append(f"- … {counted(len(rest), 'more change')}: {prose(phrases.changed(rest))}")
    return _item(lines)


def _item(lines: list[str], brief: list[str] | None = None) -> ListItem:
    return ListItem("- " + "\n  ".join(lines), brief="- " + "\n  ".join(brief) if brief else None)


def _diff_of(change: Change) -> list[str]:
    if not blocks.is_to_a_test(change):
        return _diff(change.before, change.after)
    rows = list(map(str, blocks.source_diff(change, _MOST_SOURCE_LINES)))
    return fenced(rows, "diff") if rows else []


def _diff(before: str | None, after: str | None) -> list[str]:
    rows = []
    for line in changed_lines(before, after):
        segments = shortened(line) if sum(len(segment.text) for segment in line) > _WHOLE_LINE else line
        for sign, other in (("-", "added"), ("+", "removed")):
            if text := _side(segments, other):
                rows.append(f"{sign} {text}")
    if len(rows) > _MOST_DIFF_LINES:
        rows[_MOST_DIFF_LINES:] = [f"… {counted(len(rows) - _MOST_DIFF_LINES, 'more line')}"]
    return fenced(rows, "diff") if rows else []


def _side(segments: list[Segment], without: str) -> str:
    return printable(one_line("".join(text for kind, text in segments if kind != without), 2 * _WHOLE_LINE))
