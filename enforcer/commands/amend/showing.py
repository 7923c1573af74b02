"""A proposal in full, with nothing folded or cut: a person approves what they saw."""

from collections.abc import Iterator
from difflib import unified_diff

from enforcer.commands.amend.proposal import Proposal
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository
from enforcer.core.git.sides import working_snapshot
from enforcer.core.text import counted
from enforcer.rules.amendments.statements import Statement

_MEANINGS = {
    "attested": "you judge it to be met",
    "accepted": "passes without evidence, and you accept that",
    "existing": "describes behaviour that was there before",
    "trusted check": "you trust its check",
}


def describe(proposal: Proposal, repository: Repository) -> Iterator[str]:
    for finding in proposal.findings:
        yield ": ".join(filter(None, (finding.path, finding.criterion, finding.message)))
        yield from (f"    {line}" for line in _details(finding, repository))
    for change in proposal.statements:
        statement = Statement.of(change)
        if statement and statement.kind in _MEANINGS:
            yield f"{change.contract}: {change.subject}: {_MEANINGS[statement.kind]}: {statement.text}"
        else:
            yield f"{change.contract}: from an earlier amendment that lacks approval:"
            yield from (f"    {line}" for line in _spelled_out(change))
    yield f"{counted(len(proposal.findings) + len(proposal.statements), 'change')} to approve."


def _details(finding: Finding, repository: Repository) -> Iterator[str]:
    if finding.original:
        yield from _file_diff(finding.path, finding.original, repository)
    elif finding.before or finding.after:
        yield from _sides(finding.before, finding.after)
    elif finding.rule == "policy-loosened":
        # Its message names only the first few.
        yield from (line for change in finding.changes for line in _spelled_out(change))


def _spelled_out(change: Change) -> Iterator[str]:
    yield f"{change.subject or 'the file'} ({change.aspect}):"
    yield from _sides(change.before, change.after)


def _sides(before: str | None, after: str | None) -> Iterator[str]:
    for sign, text in (("-", before), ("+", after)):
        yield from (f"{sign} {line}" for line in (text or "").splitlines())


def _file_diff(path: str, original: str, repository: Repository) -> Iterator[str]:
    before, after = repository.read_object(original), working_snapshot(repository).read(path)
    if after is None:
        return
    if b"\0" in before or b"\0" in after:
        yield "It is not text: look at it before you approve."
        return
    old, new = (content.decode(errors="replace").splitlines() for content in (before, after))
    yield from list(unified_diff(old, new, lineterm=""))[2:]
