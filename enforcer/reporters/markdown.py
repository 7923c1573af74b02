"""The report as Markdown: the comment on a pull or merge request, the job's summary and `--format markdown`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from enforcer.artifacts import kind_of
from enforcer.check.report import ContractReport, Report
from enforcer.contracts.edits import steps_of
from enforcer.core.catalogue import Severity
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted, one_line, printable
from enforcer.evidence.levels import Proof
from enforcer.reporters import blocks, history, phrases
from enforcer.reporters.agenda import EXAMPLES, MOST_UNFOLDED, Agenda, Topic, agenda, folded
from enforcer.reporters.markdown_text import Form, ListItem, PageSection, code, fenced, page, prose
from enforcer.reporters.words import Segment, changed_lines, shortened

# A repository path and a line in, its address out; None where it has none.
Link = Callable[[str, int | None], str | None]

_MARKS: dict[Severity, str] = {"error": "❌", "warning": "⚠️", "note": "📝"}
_MOST_DIFF_LINES = 16
_MOST_BLOCK_LINES = {Form.BRIEF: 12, Form.FULL: 60}
_MOST_ARTIFACTS = 4
_MOST_NOTES = 3
_MOST_STEPS = 15
_MOST_TESTS = 5
_WHOLE_LINE = 400
_LANGUAGES = {"py": "python", "go": "go", "rs": "rust", "tsx": "tsx"}
_LANGUAGES |= dict.fromkeys(("js", "jsx", "mjs", "cjs"), "js") | dict.fromkeys(("ts", "mts", "cts"), "ts")

_MOST_CONTRACTS = 10
_BAR_CELLS = 10


def render(
    report: Report,
    room: int | None = None,
    link: Link | None = None,
    failing: tuple[Severity, ...] = ("error",),
) -> str:
    """`room` is a limit in bytes, and `failing` the severities that make the verdict red."""
    topics = agenda(report, failing)
    sections = list(_sections(report, topics, link))
    if report.history is None:
        opening = [f"## {'❌' if topics.errors else '✅'} Enforcer: {phrases.tally(report).lower()}"]
        if topics.summary:
            opening.append(f"**{'Also to' if topics.errors else 'To'} review: {topics.summary}.**")
    else:
        opening = ["## Enforcer audit"]
        if report.history or report.contracts or report.findings:
            opening.append(f"**{history.headline(report)}.** {history.evidence_line(report)}.")
        sections[:0] = _history(report)
    return page("\n\n".join(filter(None, [*opening, _progress(report)])), sections, room)


def render_failure(cause: str, remedy: str) -> str:
    return f"## ⚠️ Enforcer: could not check\n\n{prose(cause)}\n\n**Fix:** {prose(remedy)}"


def _sections(report: Report, topics: Agenda, link: Link | None) -> Iterator[PageSection]:
    for title, found in topics.for_a_person.items():
        yield PageSection(title, _items(found, link))
    yield PageSection("Newly passing", _items(topics.passes, link), needs_a_person=False)
    yield PageSection("About this check", [ListItem.of(f"- {prose(text)}") for text in report.notices])
    title = counted(len(topics.notes), "note")
    yield PageSection(title, _items(topics.notes, link), needs_a_person=False, collapsed=True)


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


def _history(report: Report) -> Iterator[PageSection]:
    yield PageSection("By commit", [ListItem.of(_episode(told)) for told in history.episodes(report)])
    for rule in (history.UNPROVEN, history.RETIRED):
        lines = (
            f"- {_commit(told)} (**{rule}**: {prose(told.labels)})" for told in history.episodes(report, rule)
        )
        yield PageSection(history.routine(report, rule), list(map(ListItem.of, lines)), False, collapsed=True)


def _episode(episode: history.Episode) -> str:
    lines = []
    for kind in phrases.group(episode.findings, MOST_UNFOLDED, EXAMPLES):
        for found in kind.shown:
            # A fix speaks of the change at hand; these commits are past.
            lines += _finding(found, phrases.statement(found), None, Form.FULL, fixes=False)
        if kind.folded:
            lines.append(f"- … {len(kind.folded)} more **{kind.rule}**: {prose(kind.folded_summary)}")
    return "\n".join(_bullet(_commit(episode), lines))


def _commit(episode: history.Episode) -> str:
    title = code(episode.commit[:7])
    for revision in episode.revisions[:1]:
        title += f" {phrases.day(revision.time)}, {prose(f'{revision.author}: {revision.subject}', 200)}"
    return title


def _linked(link: Link | None, path: str | None, label: str, line: int | None = None) -> str:
    address = link(path, line) if link and path else None
    return f"[{code(label)}]({address})" if address else code(label)


def _bullet(text: str, inside: Iterable[str] = ()) -> list[str]:
    return [f"- {text}", *(f"  {line}" for line in inside)]


def _items(topics: list[Topic], link: Link | None) -> list[ListItem]:
    return [ListItem(partial(_topic, topic, link), fold) for topic, fold in folded(topics)]


def _topic(topic: Topic, link: Link | None, form: Form) -> str:
    if not topic.label:
        return "\n".join(
            line for note in topic.findings for line in _finding(note, phrases.statement(note), link, form)
        )
    if form == Form.LINE:
        gist = topic.claim or "".join(found.message for found in topic.findings[:1])
        return f"#### {code(topic.label, 80)} {prose(gist, 60)} ({topic.kind})"
    title = (topic.deed and f"{topic.deed}:", _linked(link, topic.file, topic.label), prose(topic.claim, 300))
    return "\n".join([f"#### {' '.join(filter(None, title))}", *_details(topic, link, form)])


def _details(topic: Topic, link: Link | None, form: Form) -> Iterator[str]:
    if (criterion := topic.criterion) and criterion.passing:
        steps = steps_of(criterion)
        yield from (f"{at}. {prose(step, 300)}" for at, step in enumerate(steps[:_MOST_STEPS], 1))
        if rest := steps[_MOST_STEPS:]:
            yield f"- … {counted(len(rest), 'more step')}"
        yield from (f"- Note: {prose(note, 200)}" for note in criterion.notes[:_MOST_NOTES])
    if topic.change:
        yield from _diff_of(topic.change, form)
    for found in topic.findings:
        yield from _finding(found, found.message, link, form)
    yield from (f"- {prose(heading, 200)}: {prose(text, 500)}" for heading, text in topic.facts)
    if topic.proof:
        yield f"- **{phrases.title(topic.proof)}:** {prose(phrases.meaning(topic.proof))}"
        yield from (f"- ⚠️ {prose(caveat)}" for caveat in topic.caveats)
        yield from _evidence(topic.proof, link, form)


def _finding(finding: Finding, message: str, link: Link | None, form: Form, fixes: bool = True) -> list[str]:
    tests = blocks.changed_tests(finding)
    lines = [] if tests else _diff(finding.before, finding.after)
    lines += (line for change in tests[:_MOST_TESTS] for line in _diff_of(change, form))
    if log := blocks.log_lines(finding.log or "", _MOST_BLOCK_LINES[form] // 2):
        lines += fenced(log, "text")
    if rest := tests[_MOST_TESTS:]:
        lines.append(f"- … {counted(len(rest), 'more test')}")
    if fixes and finding.fix:
        lines.append(f"- **Fix:** {prose(finding.fix)}")
    place = _linked(link, finding.path, phrases.place(finding), finding.line)
    return _bullet(f"{_MARKS[finding.severity]} {prose(message)} ({finding.rule} in {place})", lines)


def _evidence(proof: Proof, link: Link | None, form: Form) -> Iterator[str]:
    if proof.check and not phrases.is_only_its_tests(proof):
        yield f"- {phrases.check_used(proof).capitalize()}: {code(proof.check, 1000)}"
    for test in proof.tests[:_MOST_TESTS]:
        language = _LANGUAGES.get(test.path.rpartition(".")[2], "text")
        source = fenced(blocks.source_lines(test.text, _MOST_BLOCK_LINES[form]), language)
        title = f"{phrases.test_used(proof).capitalize()}: {_linked(link, test.path, test.id, test.line)}"
        yield from _bullet(title, source if form == Form.FULL else ())
    if proof.tests[_MOST_TESTS:]:
        yield "- … and more tests"
    pictures = [path for path in proof.artifacts if kind_of(path) == "picture"]
    others = [path for path in proof.artifacts if path not in pictures]
    for title, paths in (("Screenshots", pictures), ("Files", others)):
        # A link, unlike an embedded picture, works wherever the reader can see the repository.
        names = [
            _linked(link, path, path.rpartition("/")[2] if link else path) for path in paths[:_MOST_ARTIFACTS]
        ]
        more = f" and {len(paths) - len(names)} more" if paths[_MOST_ARTIFACTS:] else ""
        if names:
            yield f"- {title} from the branch: {', '.join(names)}{more}"


def _diff_of(change: Change, form: Form) -> list[str]:
    if not blocks.is_to_a_test(change):
        return _diff(change.before, change.after)
    rows = list(map(str, blocks.source_diff(change, _MOST_BLOCK_LINES[form])))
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
