"""What a file says of itself, held against its own list."""

from collections.abc import Collection

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import counted, listed

_SUFFIX = regex(r"[.-]|(?<=\d)[a-z]")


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


def _leaves_and_roots(contract: Contract) -> tuple[list[Criterion], list[Criterion]]:
    """A criterion is nested by its id, as `ISC-1.2` and `ISC-1a` are in `ISC-1`, or by its indent."""
    parents: dict[int, int] = {}
    outer: list[Criterion] = []
    for entry in contract.criteria:
        while outer and entry.line > int(outer[-1].place[1]):
            outer.pop()
        stems = (suffix.string[: suffix.start()] for suffix in _SUFFIX.finditer(entry.id or ""))
        if ancestors := [contract.by_id[stem] for stem in stems if stem in contract.by_id]:
            parents[entry.position] = ancestors[-1].position
        elif outer:
            parents[entry.position] = outer[-1].position
        if contract.is_markdown:
            outer.append(entry)
    branching = set(parents.values())
    return (
        [entry for entry in contract.criteria if entry.position not in branching],
        [entry for entry in contract.criteria if entry.position not in parents],
    )


def progress_mismatch(contract: Contract) -> Finding | None:
    if contract.progress is None:
        return None
    done, total, line = contract.progress
    # People count parents, leaves or both, with or without anti-criteria, and with or without skips.
    levels = (contract.criteria, *_leaves_and_roots(contract))
    for pool in (*levels, *([entry for entry in level if not entry.terms.negative] for level in levels)):
        states = [criterion.state for criterion in pool]
        if done == states.count("pass") and total in (len(states), len(states) - states.count("skip")):
            return None
    actual = f"{contract.passing}/{len(contract.criteria)}"
    message = f"The file gives its progress as {done}/{total}, and its list shows {actual}."
    return Finding("progress-mismatch", contract.path, message, f"Write {actual}.", line)
