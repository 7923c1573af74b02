"""The next piece of work and how to prove it, in few enough bytes to put in every prompt."""

import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from enforcer.amendments.requests import rejections
from enforcer.check.completion import obstacle
from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.instructions import BROWSER_CHECK
from enforcer.commands.progress.queue import parent_of, requested, taken_elsewhere
from enforcer.commands.progress.verdict import Verdict
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion, open_dependencies
from enforcer.core.text import counted, listed, one_line, printable
from enforcer.evidence.checks import Check, own_check
from enforcer.evidence.names import Names
from enforcer.evidence.plans import Planner
from enforcer.evidence.recording import last_receipt
from enforcer.evidence.store import EvidenceStore
from enforcer.reporters import json, phrases
from enforcer.reporters.terminal import Pen, page

if TYPE_CHECKING:
    from enforcer.amendments.format import Rejection

_LONGEST_NAME = 80
# A command that is cut short cannot be run.
_LONGEST_ADVICE = 400
_IN_ITS_NAME = "this in its name or title:"
_Clip = Callable[[str], str]

# A note on a file or a setting belongs to no open criterion, so it is shown with any of them, for a while.
_RECENT = timedelta(days=3)
_MOST_NOTES = 3

_MOST_BYTES = 1990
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


class Advice(NamedTuple):
    lines: list[str]
    command: str | None = None


def describe_next(
    report: Report, entry: ContractReport, criterion: Criterion | None, is_asked_for: bool = False
) -> str:
    """The criterion, its steps and how to prove it; without one, why nothing is next. Under 2 KB."""
    return _fitted(Verdict(report, entry), criterion, is_asked_for, _as_text)


def needs_a_person(report: Report, entry: ContractReport, criterion: Criterion | None) -> bool:
    """Whether the work is unfinished, and all of what is left waits for an answer or for other work."""
    if criterion or not (entry.to_do or report.requests) or entry.contract.draft:
        return False
    asked = {(one.contract, one.criterion) for one in report.requests}
    files = {one.file for one in report.requests}
    errors = [found for found in report.findings if found.severity == "error"]
    are_asked = all((found.path, found.criterion) in asked or found.path in files for found in errors)
    return are_asked and bool(errors or entry.to_do or any(one.kept for one in report.requests))


def next_as_json(
    report: Report, entry: ContractReport, criterion: Criterion | None, is_asked_for: bool = False
) -> str:
    def as_json(task: NextTask) -> str:
        return json.dump({"schema_version": json.SCHEMA_VERSION, **asdict(task)})

    return _fitted(Verdict(report, entry), criterion, is_asked_for, as_json)


def _fitted(
    verdict: Verdict, criterion: Criterion | None, is_asked_for: bool, write: Callable[[NextTask], str]
) -> str:
    for width, most in _LIMITS:
        text = write(_task(verdict, criterion, is_asked_for, width, most))
        if len(text.encode()) <= _MOST_BYTES:
            break
    return text


def _task(
    verdict: Verdict, criterion: Criterion | None, is_asked_for: bool, width: int, most: int
) -> NextTask:
    details, steps = (
        (_details(verdict.entry.contract, criterion), criterion.terms.steps) if criterion else ([], ())
    )
    if criterion:
        details = [*_rejection_notes(verdict.report, verdict.entry.contract, criterion), *details]
    claim = criterion.claim if criterion else ""
    advice = _advise(verdict, criterion, lambda text: one_line(text, min(width, 200)))
    if criterion and is_asked_for and not any(_IN_ITS_NAME in line for line in advice.lines):
        advice.lines.append(f"A test of it has {one_line(_test_name(verdict, criterion), min(width, 200))}")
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
        *(
            f"{name}: {text}"
            for name, text in (*terms.texts, *terms.extras)
            if text not in (claim, criterion.id)
        ),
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


def _rejection_notes(report: Report, contract: Contract, criterion: Criterion) -> list[str]:
    """What people wrote when they rejected something: newest first, the criterion's before those on files."""
    kept = rejections(report.snapshot)[::-1] if report.snapshot else []
    wording = fingerprint(contract, criterion) if kept else None
    own = [entry for entry in kept if entry.fingerprint == wording]
    since = datetime.now(UTC) - _RECENT
    on_files = [entry for entry in kept if entry.file and entry.created_at > since and entry not in own]
    return list(map(_note, [*own, *on_files][:_MOST_NOTES]))


def _note(rejection: "Rejection") -> str:
    about = f" about {rejection.file}" if rejection.file and rejection.request else ""
    return f"A person's note: {rejection.note} (They rejected {rejection.what}{about}.)"


def _advise(verdict: Verdict, criterion: Criterion | None, clip: _Clip) -> Advice:
    """What the agent should do now. `clip` shortens each piece of users' text."""
    if criterion is None:
        lines, command = _why_nothing_is_next(verdict, clip)
    else:
        lines, command = _how_to_prove(verdict, criterion, clip)
    # A run that stopped short of its outcome is put right by going on with the work.
    errors = [found for found in verdict.report.findings if found.severity == "error"]
    if errors := [found for found in errors if found.rule != "gate-outcome"]:
        # The criterion's own comes first, as it is why this one is offered.
        error = next(
            (found for found in errors if criterion and found.criterion == criterion.label), errors[0]
        )
        first = clip(f"{error.rule}: {phrases.statement(error)}")
        lines = [
            f"First run `enforcer status` and put right {counted(len(errors), 'error')} ({first})",
            *lines,
        ]
    return Advice(lines, command)


def _why_nothing_is_next(verdict: Verdict, clip: _Clip) -> Advice:
    if verdict.entry.contract.draft:
        return Advice(
            ["This is a draft. Finish the list, remove `draft: true`, and commit it before the work."]
        )
    if not verdict.entry.required:
        return Advice([f"There is nothing to prove: {obstacle(verdict.entry)}. Add a criterion."])
    if verdict.done:
        return Advice(["Nothing is left, and `enforcer done` succeeded on these files."])
    if verdict.unanswered and not verdict.entry.to_do:
        return Advice([f"Stop, and say that a person must answer: {clip(listed(verdict.unanswered))}"])
    if not verdict.entry.to_do:
        return Advice(["Nothing is left. Confirm with: enforcer done"], "enforcer done")
    asked = requested(verdict.report, verdict.entry)
    waiting = [criterion.label for criterion in verdict.entry.to_do if criterion.position in asked]
    taken = taken_elsewhere(verdict.report, verdict.entry)
    rest = [criterion for criterion in verdict.entry.to_do if criterion.position not in asked]
    elsewhere = [f"{one.label} ({taken[one.position].name})" for one in rest if one.position in taken]
    blocked = [criterion.label for criterion in rest if criterion.position not in taken]
    lines = ["Nothing can be worked on now, and the contract is not done. Stop, and say so."]
    if waiting:
        lines.append(f"Waiting for a person to answer a request: {clip(listed(waiting))}")
    if elsewhere:
        lines.append(f"Taken in other worktrees, until they are merged or removed: {clip(listed(elsewhere))}")
    if blocked:
        lines.append(f"Waiting for dependencies that cannot be met yet: {clip(listed(blocked))}")
    return Advice(lines)


def _how_to_prove(verdict: Verdict, criterion: Criterion, clip: _Clip) -> Advice:
    lines = []
    proof = verdict.entry.proofs.get(criterion.position)
    if proof and verdict.entry.is_settled(criterion):
        return Advice([f"It passes already: {phrases.standing(proof)}."])
    if waiting := [other.label for other in open_dependencies(verdict.entry.contract, criterion)]:
        lines.append(f"It cannot pass before {clip(listed(waiting))}.")
    if proof and proof.lacks_check:
        lines.append(
            "It is marked as passing, but is only self-reported. Write a test or a browser check, or ask."
        )
    elif proof:
        lines.append(f"It is marked as passing, but is not proven: {phrases.standing(proof)}.")
    elif criterion.state == "skip":
        lines.append("It is marked as skipped, and no person approved that.")
    name, (steps, command) = _name(verdict, criterion), _way_to_prove(verdict, criterion, clip)
    asking = f'If it is wrong or cannot be done, leave it as it is: enforcer ask {name} --reason "..."'
    return Advice([*lines, *steps, asking], command)


def _way_to_prove(verdict: Verdict, criterion: Criterion, clip: _Clip) -> Advice:
    name, config, contract = _name(verdict, criterion), verdict.report.config, verdict.entry.contract
    verification, older = _verification(verdict, criterion)
    command, settings = f"enforcer verify {name}", config.evidence
    # A test of its own says more than the project-wide command.
    is_enough = settings.level is not None and not config.verify.suites
    if verification and (verification.source != "project" or is_enough):
        whose = "the project-wide check" if verification.source == "project" else "its check"
        return Advice([f"Prove it: {command}", f"  That runs {whose}: {clip(verification.summary)}"], command)
    if config.verify.suites:
        lines = [
            f"Write a test that fails without the work, with {clip(_test_name(verdict, criterion))}",
            f"Prove it: {command}",
        ]
        proof = verdict.entry.proofs.get(criterion.position)
        if older:
            lines.append(f"  {older if len(older) <= _LONGEST_ADVICE else clip(older)}")
        elif proof and not proof.new:
            lines.append(f"  Or, if a test proves it already: {command} --test FILE::NAME")
        if settings.checks == "trusted":
            lines.append("  A person must approve a test that the branch adds.")
    else:
        command += " -- COMMAND"
        lines = [
            f"Prove it: {command}",
            "  COMMAND is a test of this criterion that fails without the work.",
        ]
        if settings.checks == "trusted":
            lines.append("  A person must approve a check that the branch adds.")
        if settings.level == "attached":
            lines.append(f"  Or, with a screenshot or a test log: enforcer attach {name} FILE")
    # Only a JSON or YAML entry has a place for a browser check.
    if criterion.terms.steps and config.verify.server and not contract.is_markdown:
        lines += BROWSER_CHECK
    return Advice(lines, command)


def _name(verdict: Verdict, criterion: Criterion) -> str:
    """How to name it in a shell, where a bare #3 would start a comment."""
    label, path = criterion.label, verdict.entry.path
    if not _fits(label):
        label = f"#{criterion.position}"
    if sum(entry.contract.has_statuses for entry in verdict.report.contracts) > 1 and _fits(path):
        label = f"{path}:{label}"
    return shlex.quote(label)


def _fits(text: str) -> bool:
    plain = text.isprintable() and printable(text) == text and not text.startswith("-")
    return plain and len(shlex.quote(text).encode()) <= _LONGEST_NAME


def _test_name(verdict: Verdict, criterion: Criterion) -> str:
    contracts = [entry.contract for entry in verdict.report.contracts]
    words = Names(contracts).for_test(verdict.entry.contract, criterion)
    return f'{_IN_ITS_NAME} test_{"_".join(words)}_... or "{"-".join(words)}: ..."'


def _verification(verdict: Verdict, criterion: Criterion) -> tuple[Check | None, str]:
    """Its check. Without one of its own, also what to say of a test that has its name and is too old to count."""
    report, contract = verdict.report, verdict.entry.contract
    assert report.snapshot
    contracts = [entry.contract for entry in report.contracts]
    store = EvidenceStore(report.snapshot, contracts)
    stored = store.receipt(contract, criterion)
    receipt = stored.receipt if stored else None
    if own_check(criterion, receipt) is None:
        # The command that was last tried is known only to this clone.
        receipt = last_receipt(report.snapshot.repository, contract, criterion) or receipt
    planner = Planner(store, contracts, report.config)
    check = planner.check_of(contract, criterion, receipt)
    is_wanting = report.config.verify.suites and (check is None or check.source == "project")
    return check, planner.binder.advice(contract, criterion) if is_wanting else ""
