"""How to prove a criterion here, or why nothing is next."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from enforcer.check.completion import obstacle
from enforcer.commands.progress.order import requested, taken_elsewhere
from enforcer.commands.progress.verdict import Verdict
from enforcer.contracts.model import Criterion
from enforcer.core.text import counted, listed, printable
from enforcer.reporters import phrases
from enforcer.rules.evidence.naming import Names
from enforcer.rules.evidence.plans import Planner
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.verification import Verification

_LONGEST_NAME = 80
Clip = Callable[[str], str]


class Advice(NamedTuple):
    lines: list[str]
    command: str | None = None


def advise(verdict: Verdict, criterion: Criterion | None, clip: Clip) -> Advice:
    """`clip` shortens each piece of users' text."""
    lines, command = _idle(verdict, clip) if criterion is None else _proving(verdict, criterion, clip)
    # A run that stopped short of its outcome is put right by going on with the work.
    errors = [found for found in verdict.report.findings if found.severity == "error"]
    if errors := [found for found in errors if found.rule != "gate-outcome"]:
        first = clip(f"{errors[0].rule}: {phrases.statement(errors[0])}")
        lines = [
            f"First run `enforcer check` and put right {counted(len(errors), 'error')} ({first})",
            *lines,
        ]
    return Advice(lines, command)


def _idle(verdict: Verdict, clip: Clip) -> Advice:
    if verdict.entry.contract.draft:
        return Advice(
            ["This is a draft. Finish the list, remove `draft: true`, and commit it before the work."]
        )
    if not verdict.entry.required:
        return Advice([f"There is nothing to prove: {obstacle(verdict.entry)}. Add a criterion."])
    if not verdict.entry.remaining:
        return Advice(["Nothing is left. Confirm with: enforcer done"], "enforcer done")
    asked = requested(verdict.report, verdict.entry)
    waiting = [criterion.label for criterion in verdict.entry.remaining if criterion.position in asked]
    taken = taken_elsewhere(verdict.report, verdict.entry)
    rest = [criterion for criterion in verdict.entry.remaining if criterion.position not in asked]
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


def _proving(verdict: Verdict, criterion: Criterion, clip: Clip) -> Advice:
    name, settings = _name(verdict, criterion), verdict.report.config.evidence
    verification = _verification(verdict, criterion)
    lines = []
    if proof := verdict.entry.proofs.get(criterion.position):
        lines.append(f"It is marked as passing, but is not proven: {phrases.standing(proof)}.")
    elif criterion.state == "skip":
        lines.append("It is marked as skipped, and no person approved that.")
    # A test of its own says more than the project-wide command.
    if verification and not (verification.source == "project" and verdict.report.config.verify.suites):
        command = f"enforcer verify {name}"
        whose = "the project-wide check" if verification.source == "project" else "its check"
        lines += [f"Prove it: {command}", f"  That runs {whose}: {clip(verification.summary)}"]
    elif verdict.report.config.verify.suites:
        command = f"enforcer verify {name}"
        lines += [
            f"Write a test that fails without the work, with {clip(_test_name(verdict, criterion))}",
            f"Prove it: {command}",
        ]
        if settings.checks == "trusted":
            lines.append("  A person must approve a test that the branch adds.")
    else:
        command = f"enforcer verify {name} -- COMMAND"
        lines += [
            f"Prove it: {command}",
            "  COMMAND is a test of this criterion that fails without the work.",
        ]
        if settings.checks == "trusted":
            lines.append("  A person must approve a check that the branch adds.")
        if settings.level == "attached":
            lines.append(f"  Or, with a screenshot or a test log: enforcer attach {name} FILE")
    lines.append(f'If it is wrong or cannot be done, leave it as it is: enforcer ask {name} --reason "..."')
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
    return f'this in its name or title: test_{"_".join(words)}_... or "{"-".join(words)}: ..."'


def _verification(verdict: Verdict, criterion: Criterion) -> Verification | None:
    report, contract = verdict.report, verdict.entry.contract
    assert report.snapshot
    contracts = [entry.contract for entry in report.contracts]
    store = ArtifactStore(report.snapshot, contracts)
    stored = store.receipt(contract, criterion)
    return Planner(store, contracts, report.config).check_of(
        contract, criterion, stored.receipt if stored else None
    )
