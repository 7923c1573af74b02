"""The next piece of work, in few enough bytes to put in every prompt."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.advice import advise
from enforcer.commands.progress.order import parent_of
from enforcer.commands.progress.rejected import rejection_notes
from enforcer.commands.progress.verdict import Verdict
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.text import counted, one_line
from enforcer.reporters import json
from enforcer.reporters.terminal import Pen, page

MOST_BYTES = 1990
_MOST_TASKS = 4
# Characters for each piece of text, and how many steps. The first that fits is used.
_LIMITS = (
    (2000, 200),
    (600, 40),
    (300, 24),
    (200, 16),
    (140, 12),
    (100, 8),
    (60, 5),
    (40, 2),
    (20, 1),
    (4, 0),
)


@dataclass(frozen=True)
class NextTask:
    ok: bool
    path: str
    verified: int
    required: int
    criterion: str | None
    line: int | None
    claim: str | None
    details: list[str]
    steps: list[str]
    truncated: bool
    advice: list[str]
    command: str | None


def describe_next(report: Report, entry: ContractReport, criterion: Criterion | None) -> str:
    """The criterion, its steps and how to prove it; without one, why nothing is next. Under 2 KB."""
    return _fitted(Verdict(report, entry), criterion, _as_text)


def next_as_json(report: Report, entry: ContractReport, criterion: Criterion | None) -> str:
    def as_json(task: NextTask) -> str:
        return json.dump({"schema_version": json.SCHEMA_VERSION, **asdict(task)})

    return _fitted(Verdict(report, entry), criterion, as_json)


def _fitted(verdict: Verdict, criterion: Criterion | None, write: Callable[[NextTask], str]) -> str:
    for width, most in _LIMITS:
        text = write(_task(verdict, criterion, width, most))
        if len(text.encode()) <= MOST_BYTES:
            break
    return text


def _task(verdict: Verdict, criterion: Criterion | None, width: int, most: int) -> NextTask:
    details, steps = (
        (_details(verdict.entry.contract, criterion), criterion.terms.steps) if criterion else ([], ())
    )
    if criterion:
        details = [*rejection_notes(verdict.report, verdict.entry.contract, criterion), *details]
    claim = criterion.claim if criterion else ""
    advice = advise(verdict, criterion, lambda text: one_line(text, min(width, 200)))
    # Names are cut only as a last resort.
    name_width = width if width <= 20 else 300
    return NextTask(
        ok=verdict.report.ok,
        path=verdict.entry.path
        if len(verdict.entry.path) <= name_width
        else "…" + verdict.entry.path[-name_width:],
        verified=verdict.entry.verified,
        required=verdict.entry.required,
        criterion=criterion
        and (criterion.label if len(criterion.label) <= name_width else f"#{criterion.position}"),
        line=criterion.line if criterion else None,
        claim=one_line(claim, width * 2) if criterion else None,
        details=[one_line(text, width) for text in details[:most]],
        steps=[one_line(text, width) for text in steps[:most]],
        truncated=len(claim) > width * 2
        or any(len(texts) > most or any(len(text) > width for text in texts) for texts in (details, steps)),
        advice=advice.lines,
        command=advice.command,
    )


def _details(contract: Contract, criterion: Criterion) -> list[str]:
    terms, claim, parent = criterion.terms, criterion.claim, parent_of(contract, criterion)
    tasks = contract.feature.serving.get(criterion.position, ()) if contract.feature else ()
    left = [task for task in tasks if task.state == "open"]
    return [
        *(["This is an anti-criterion: it names something that must not happen."] if terms.negative else []),
        *([f"part of {parent.label}: {parent.claim}"] if parent else []),
        *(f"{name}: {text}" for name, text in (*terms.texts, *terms.extras) if text != claim),
        *(f"probe: {probe}" for probe in terms.probes),
        *(f"note: {note}" for note in criterion.notes),
        *(f"open task {task.label}: {task.text}" for task in left[:_MOST_TASKS]),
        *(
            [f"and {counted(len(left) - _MOST_TASKS, 'more task')} in {left[-1].path}"]
            if left[_MOST_TASKS:]
            else []
        ),
    ]


def _as_text(task: NextTask) -> str:
    lines = [f"{task.path}: {task.verified} of {task.required} proven"]
    if task.criterion is not None:
        lines.append(f"Next: {task.criterion} (line {task.line}): {task.claim}")
        lines += [f"  {detail}" for detail in task.details]
        lines += [f"  {number}. {step}" for number, step in enumerate(task.steps, 1)]
    if task.truncated:
        lines.append(f"  (Cut short: read the whole entry at line {task.line} before you start.)")
    return page(map(Pen(), [*lines, *task.advice]))
