"""The rules about a contract as a whole: it cannot be read, or head no longer has it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from enforcer.contracts.history.comparison import Lineage
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted, listed, one_line, quoted, text_hash
from enforcer.rules.remedies import RESTORE
from enforcer.rules.wording.criteria import deleted


def unreadable(path: str, error: DocumentError) -> Finding:
    fix = "Correct that place; `git diff` shows what changed."
    if isinstance(error, ContentLostError):
        fix = f"Go back to the last readable version with {RESTORE}, or complete the file."
    is_loop = path.lower().endswith(".loop")
    return Finding(
        "loop-invalid" if is_loop else "contract-unreadable",
        path,
        f"Cannot be read at line {error.line}, column {error.column}: {error.problem.rstrip('.')}.",
        getattr(error, "fix", None) or fix,
        error.line,
        error.column,
    )


def ended(lineage: Lineage, unproven: bool) -> Finding:
    """The verdict on a contract that head no longer has."""
    contract = lineage.last
    name = f"The list for {contract.branch}" if contract.branch else "The contract"
    if lineage.is_retiring and not unproven and contract.has_statuses:
        return Finding("contract-retired", contract.path, f"{name} was finished, and is {lineage.fate}.")
    if lineage.fate == "deleted":
        message = f"{name} is gone, untracked or out of sight, with its {_criteria(len(contract.criteria))}."
    elif lineage.is_retiring:
        message = f"{name} was {lineage.fate} with unproven passes."
    else:
        left = sum(entry.state == "open" for entry in contract.criteria)
        message = f"{name} was {lineage.fate} with {counted(left, 'open criterion', 'open criteria')}."
    fix = (
        f"Put it back with {RESTORE}. A finished list may be moved, intact, to archive/; "
        "anything else needs a person's amendment."
    )
    change = Change(contract.key, "contract", "", _fingerprint(lineage), None)
    return Finding("contract-deleted", contract.path, message, fix, line=1, changes=(change,))


def moved(lineage: Lineage, unproven: Collection[str | None]) -> Iterator[Finding]:
    """The verdicts on entries that went to an archive. One whose pass is unproven was only deleted."""
    retired = []
    for held, entry in lineage.pairs:
        assert held and entry
        if entry.label in unproven:
            finding = deleted(lineage.last, held, entry.line)
            yield replace(finding, message=f"Archived as passing, without proof: {quoted(entry.claim)}.")
        else:
            retired.append(one_line(entry.label, 40))
    if retired:
        were = counted(len(retired), "finished criterion was", "finished criteria were")
        yield Finding("contract-retired", lineage.last.path, f"{were} archived: {listed(retired)}.")


def _criteria(number: int) -> str:
    return counted(number, "criterion", "criteria")


def _fingerprint(lineage: Lineage) -> str:
    """Binds an amendment to exactly the criteria that went."""
    wordings = sorted(held.criterion.terms.wording for held, _ in lineage.pairs if held)
    digest = text_hash("\n\n".join(wordings))
    return f"{_criteria(len(wordings))} (sha256:{digest})"
