"""A feature that head no longer has: archived, finished with its milestone, or deleted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from enforcer.contracts.features import Task
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.model import Contract
from enforcer.contracts.readers import ContractReader
from enforcer.contracts.spec_paths import before_archiving, openspec_place
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.text import counted, listed, one_line
from enforcer.rules.specs.deltas import Deltas
from enforcer.rules.specs.locking import in_planning

_RULE = "archived-early"


def ending(verdict: Finding, lineage: Lineage, comparison: Comparison) -> list[Finding]:
    """What `verdict`, the rule for any list, comes to for a feature."""
    contract = lineage.last
    if not contract.has_statuses:
        return _of_a_standing_spec(verdict, lineage, comparison)
    copy = lineage.copy or contract
    # GSD's phases go on beside its archive, and its requirements have their own boxes.
    early = [_early(contract.path, copy)] if _open_tasks(copy) and contract.dialect != "gsd" else []
    if lineage.is_retiring:
        return [verdict, *early]
    if lineage.copy and _became_standing(lineage.copy, comparison):
        return [_early(contract.path, copy)]
    if not lineage.copy and contract.path in map(before_archiving, comparison.changed - {contract.path}):
        verdict = replace(verdict, message="The change was archived with other requirements than it had.")
    return [in_planning(verdict) if lineage.is_planning else verdict]


def _of_a_standing_spec(verdict: Finding, lineage: Lineage, comparison: Comparison) -> list[Finding]:
    """OpenSpec deletes a spec whose last requirement a delta removes."""
    deltas, nothing = Deltas(lineage.last, comparison), replace(lineage.last, criteria=())
    found = [deltas.superseding(verdict, held.criterion, nothing) for held, _ in lineage.pairs if held]
    return list(filter(None, found)) if all(found) else [verdict]


def _open_tasks(contract: Contract) -> list[Task]:
    tasks = contract.feature.tasks if contract.feature else ()
    return [task for task in tasks if task.state == "open" and not task.optional]


def _early(path: str, contract: Contract) -> Finding:
    tasks, left = _open_tasks(contract), sum(entry.state == "open" for entry in contract.criteria)
    reasons = [
        *(
            [f"{counted(len(tasks), 'open task')} ({listed([one_line(task.label, 20) for task in tasks])})"]
            * bool(tasks)
        ),
        *([f"{counted(left, 'requirement')} that nothing has proven"] * bool(left)),
    ]
    fix = "Finish and prove a change before you archive it, or carry what is left into a new one."
    return Finding(_RULE, path, f"Archived with {' and '.join(reasons)}.", fix, 1)


def _read(reader: ContractReader, path: str, comparison: Comparison) -> Contract | None:
    with suppress(DocumentError):
        return reader.read(path, comparison.head.read(path) or b"", "openspec", files=comparison.head)
    return None


def _became_standing(copy: Contract, comparison: Comparison) -> bool:
    """Whether its requirements are all in the standing spec, where they stay locked. `--skip-specs` puts them away."""
    place = openspec_place(copy.path)
    standing = place and _read(ContractReader(comparison.config), place.standing_spec, comparison)
    return bool(standing) and all(
        standing
        and (twin := standing.by_id.get(entry.label))
        and set(entry.terms.steps) <= set(twin.terms.steps)
        for entry in copy.criteria
    )


def arrived_early(contract: Contract) -> Iterator[Finding]:
    """For an OpenSpec change that is first seen in the archive."""
    place = openspec_place(contract.path)
    if place and place.is_archived and _open_tasks(contract):
        yield _early(contract.path, contract)
