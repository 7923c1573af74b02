"""A proposal in full, with nothing folded or cut: a person approves what they saw."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, unified_diff
from pathlib import Path

from enforcer.commands.amend.proposal import Proposal
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import SIGNERS_PATH
from enforcer.core.text import counted
from enforcer.reporters.terminal import Pen
from enforcer.rules.amendments import signing
from enforcer.rules.amendments.statements import Statement

_MEANINGS = {
    "attested": "you judge it to be met",
    "accepted": "passes without evidence, and you accept that",
    "existing": "describes behaviour that was there before",
    "trusted check": "you trust its check",
}
# A finding's message says all that there is to these.
_SAID_IN_FULL = ("skip", "contract", "draft", "list")
_STYLES = {"-": "removed", "+": "added", "@": "faint"}


def describe(proposal: Proposal, head: Snapshot, pen: Pen) -> Iterator[str]:
    for finding in proposal.findings:
        yield from describe_finding(finding, head, pen)
    for change in proposal.statements:
        yield from describe_statement(change, pen)
    yield f"{counted(len(proposal.findings) + len(proposal.statements), 'change')} to approve."


def describe_finding(finding: Finding, head: Snapshot, pen: Pen) -> Iterator[str]:
    yield pen(": ".join(filter(None, (finding.path, finding.criterion, finding.message))))
    yield from painted(details(finding, head), pen)


def describe_statement(change: Change, pen: Pen) -> Iterator[str]:
    statement = Statement.of(change)
    if statement and statement.kind in _MEANINGS:
        yield pen(f"{change.contract}: {change.subject}: {_MEANINGS[statement.kind]}: {statement.text}")
    else:
        yield pen(f"{change.contract}: from an earlier amendment that lacks approval:")
        yield from painted(_spelled_out(change), pen)


def painted(diff: Iterable[str], pen: Pen) -> Iterator[str]:
    return (f"    {pen(line, _STYLES.get(line[:1], ''))}" for line in diff)


def details(finding: Finding, head: Snapshot) -> Iterator[str]:
    aspects = {change.aspect for change in finding.changes}
    if finding.original and "file" in aspects:
        if (content := head.read(finding.path)) is not None:
            yield from file_diff(head.repository.read_object(finding.original), content)
    elif (finding.before or finding.after) and not finding.original:
        yield from _sides(finding.before, finding.after)
    else:
        for change in finding.changes:
            yield from () if change.aspect in _SAID_IN_FULL else _spelled_out(change)


def _spelled_out(change: Change) -> Iterator[str]:
    yield f"{change.subject or 'the file'} ({change.aspect}):"
    yield from _sides(change.before, change.after)


def _sides(before: str | None, after: str | None) -> Iterator[str]:
    old, new = (before or "").splitlines(), (after or "").splitlines()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if kind == 'equal' else '-'} {line}" for line in old[start:end])
        yield from (f"+ {line}" for line in new[new_start:new_end] if kind != "equal")


def file_diff(before: bytes, after: bytes, context: int = 3) -> Iterator[str]:
    try:
        old, new = decode(before).text, decode(after).text
    except DocumentError:
        old, new = before.decode(errors="replace"), after.decode(errors="replace")
    if "\0" in old or "\0" in new:
        yield "It is not text: look at it before you approve."
    else:
        yield from list(unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm=""))[2:]


def shortfall(key: Path | None, base: Snapshot) -> str | None:
    """Why an approval with this key will not count in CI. It is said before anyone decides."""
    if key is None:
        return (
            "Warning: a terminal is enough for local hooks only. "
            "CI also needs a signature (--sign KEY, or `enforcer init --signing-key KEY`) or a review."
        )
    if not signing.is_listed(key, base.read(SIGNERS_PATH)):
        return (
            f"Warning: the base's {SIGNERS_PATH} does not list this key, so the signature will not count in CI. "
            "A key counts once its line is on the default branch."
        )
    return None
