"""What a file says of itself, held against its own list."""

from collections.abc import Collection

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.text import counted, listed


def _open_criteria(contract: Contract) -> list[Criterion]:
    return [criterion for criterion in contract.criteria if criterion.state == "open"]


def done_too_early(contract: Contract, inherited: Collection[int] = ()) -> Finding | None:
    """`inherited` holds the positions that were already open in a complete file at the base."""
    if contract.complete_line is None or not (still_open := _open_criteria(contract)):
        return None
    is_old = all(criterion.position in inherited for criterion in still_open)
    return Finding(
        "done-too-early",
        contract.path,
        f"The file says that it is complete, with {counted(len(still_open), 'criterion', 'criteria')} open: "
        f"{listed([criterion.label for criterion in still_open])}." + (" So did the base." if is_old else ""),
        "Prove what is open, or set the file's phase or status back until you have. "
        'For one that cannot be met, `enforcer ask ID --reason "..."`.',
        contract.complete_line,
        severity="warning" if is_old else "error",
    )


def progress_mismatch(contract: Contract) -> Finding | None:
    if contract.progress is None:
        return None
    done, total, line = contract.progress
    # People count with or without anti-criteria, and with or without skips.
    for pool in (contract.criteria, [entry for entry in contract.criteria if not entry.terms.negative]):
        states = [criterion.state for criterion in pool]
        if done == states.count("pass") and total in (len(states), len(states) - states.count("skip")):
            return None
    actual = f"{contract.passing}/{len(contract.criteria)}"
    message = f"The file gives its progress as {done}/{total}, and its list shows {actual}."
    return Finding("progress-mismatch", contract.path, message, f"Write {actual}.", line)
