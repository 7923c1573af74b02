"""`contract-invalid`: faults in a file that can be read, and in its `verify` fields."""

import json
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from enforcer.contracts.dialects.structured.entries import is_sentence
from enforcer.contracts.dialects.structured.vocabulary import STATUS_FIELDS, canonical
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.history.archives import Archives
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.text import listed, shell_word

# Each one found costs a pass over the whole list.
_MOST_CIRCLES = 20


class Fault(NamedTuple):
    problem: str
    fix: str
    criterion: Criterion | None = None
    line: int = 1
    about_status: bool = False
    is_harmless: bool = False
    # The entry that it depends on, and that the list lacks.
    awaited: str | None = None

    @property
    def identity(self) -> tuple[str, str]:
        return self.problem, subject(self.criterion) if self.criterion else ""


def _list_of(entry: Criterion) -> str | None:
    top = entry.place[0] if len(entry.place) > 1 else None
    return top if isinstance(top, str) else None


def _lists_with_statuses(contract: Contract) -> set[str | None]:
    """The lists in which most entries have a status. A harness never picks an entry there that has none."""
    if all(entry.status_field for entry in contract.criteria):
        return set()
    balance: Counter[str | None] = Counter()
    for entry in contract.criteria:
        balance[_list_of(entry)] += 1 if entry.status_field else -1
    return set(+balance)


def _entry_faults(contract: Contract) -> Iterator[Fault]:
    expecting = set() if contract.is_isc else _lists_with_statuses(contract)
    structured_isc = contract.dialect == "isc"
    for entry in contract.criteria:
        if contract.draft:
            if entry.passing:
                yield Fault(
                    "Passes in a draft",
                    "Set it back to open, or remove `draft` to lock the list.",
                    entry,
                    about_status=True,
                )
            continue
        for problem, about_status, is_harmless in entry.faults:
            fix = "Correct the entry."
            if about_status:
                start = "It counts as open" if is_harmless else "Set it back with `enforcer check --fix`"
                fix = f"{start}; docs/formats.md lists the status words."
            yield Fault(
                f"This entry {problem}", fix, entry, about_status=about_status, is_harmless=is_harmless
            )
        if entry.status_field is None and _list_of(entry) in expecting:
            yield _no_status(entry)
        if structured_isc and entry.id is None:
            yield Fault("This entry has no id", "Give it the next free ISC-N.", entry)
        if structured_isc and not (entry.terms.steps or entry.terms.verify):
            yield Fault(
                "This entry has no verification", "Add `verification`: how the claim is checked.", entry
            )


def _no_status(entry: Criterion) -> Fault:
    return Fault(
        "This entry has no status", "Mark it as open with `enforcer check --fix`.", entry, about_status=True
    )


def _structure_faults(contract: Contract) -> Iterator[Fault]:
    by_id, graph = contract.by_id, {}
    for entry in contract.criteria:
        terms = entry.terms
        if entry.id is not None and by_id[entry.id] is not entry:
            fix = "Give the newer entry an id of its own. One that is on the default branch keeps its id."
            yield Fault(f"The id {entry.id} is used more than once", fix, entry)
        if terms.depends_on:
            targets = {name: contract.dependency(name) for name in terms.depends_on}
            graph[entry.position] = [target.position for target in targets.values() if target]
            for name, target in targets.items():
                if target is None and (contract.is_isc or not is_sentence(name)):
                    yield Fault(
                        f"Depends on {name}, which is not in the list",
                        "Name an entry that exists.",
                        entry,
                        awaited=name,
                    )
    yield from _circles(contract, graph)


def _circles(contract: Contract, graph: dict[int, list[int]]) -> Iterator[Fault]:
    for _ in range(_MOST_CIRCLES):
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle = [contract.criteria[position - 1] for position in sorted(set(error.args[1]))]
        labels = listed(sorted(entry.label for entry in circle))
        yield Fault(
            f"Circular dependency among {labels}",
            "Remove the dependency that closed the circle.",
            line=circle[0].line,
        )
        for entry in circle:
            del graph[entry.position]


def _faults(contract: Contract, comparison: Comparison) -> list[Fault]:
    faults = [*_entry_faults(contract), *_structure_faults(contract)]
    if comparison.config.contracts.schemas and not contract.draft:
        from enforcer.rules.wording.team_schema import schema_faults

        faults += [Fault(*fault) for fault in schema_faults(contract, comparison)]
    return faults


def _stripped(lineage: Lineage) -> Iterator[Criterion]:
    """Entries that lost their status field, or swapped it for another while most entries still use it."""
    fields = [entry.status_field for entry in lineage.last.criteria]
    usual = next((field for field, uses in Counter(fields).items() if 2 * uses > len(fields)), None)
    for held, head in lineage.pairs:
        had = held.criterion.status_field if held else None
        if head is None or had is None or head.status_field == had:
            continue
        if head.status_field is None or (
            had == usual and head.state == "open" and _ranks_below(head.status_field, had)
        ):
            yield head


def _ranks_below(field: str, other: str) -> bool:
    """Whether `field` has less authority than `other` as the status."""
    return STATUS_FIELDS.index(canonical(field)) > STATUS_FIELDS.index(canonical(other))


def check_validity(lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    contract = lineage.last
    faults = _faults(contract, comparison)
    deleted = {
        held.criterion.id
        for held, head in lineage.pairs
        if held and (head is None or head.id != held.criterion.id)
    }
    # A dependency on a deleted entry is that deletion's doing, which is reported. One on an archived entry is met.
    archives = Archives(comparison.head, comparison.changed, ContractReader(comparison.config))
    faults = [
        fault
        for fault in faults
        if fault.awaited is None or not (fault.awaited in deleted or archives.has_id(contract, fault.awaited))
    ]
    if not contract.is_isc and not contract.is_markdown:
        faults = list(dict.fromkeys([*faults, *map(_no_status, _stripped(lineage))]))
    inherited = (
        Counter(fault.identity for fault in _faults(lineage.base, comparison))
        if faults and lineage.base
        else Counter()
    )
    for fault in faults:
        is_old = inherited[fault.identity] > 0
        inherited[fault.identity] -= 1
        yield Finding(
            "contract-invalid",
            contract.path,
            f"{fault.problem}, as at the base." if is_old else f"{fault.problem}.",
            fault.fix,
            fault.criterion.line if fault.criterion else fault.line,
            criterion=fault.criterion.label if fault.criterion else None,
            severity="warning" if is_old or fault.is_harmless else "error",
            about_status=fault.about_status,
        )


def check_verify_fields(comparison: Comparison) -> Iterator[Finding]:
    for lineage in comparison.lineages:
        if lineage.live and lineage.changed and not lineage.last.draft:
            yield from _check_list(lineage)


def _check_list(lineage: Lineage) -> Iterator[Finding]:
    was_judged = lineage.base is not None and not lineage.base.draft
    for pair in lineage.pairs:
        criterion, base = pair.head, pair.base
        if criterion is None or criterion.terms.verify is None:
            continue
        inherited = was_judged and base is not None and base.terms.verify == criterion.terms.verify
        # An old fault is worth a word only when its criterion moves.
        if inherited and base is not None and base.state == criterion.state:
            continue
        if problem := _problem(criterion.terms.verify):
            yield Finding(
                "contract-invalid",
                lineage.last.path,
                f"The check of {criterion.label} cannot run: {problem}.",
                f'Ask to have it corrected: enforcer ask {shell_word(criterion.label)} --reason "..."'
                if pair.held and pair.held.criterion.terms.verify is not None
                else 'Correct it, as in "verify": {"run": "pytest tests/test_login.py"}.',
                line=criterion.line,
                criterion=criterion.label,
                severity="warning" if inherited else "error",
            )


def _problem(verify: str) -> str | None:
    spec = json.loads(verify)
    # A bare command, which is what most entries have, is not worth loading pydantic for.
    if (
        isinstance(spec, dict)
        and spec.keys() == {"run"}
        and isinstance(spec["run"], str)
        and spec["run"].strip()
    ):
        return None
    from enforcer.runners.spec import parse_spec

    try:
        parse_spec(spec)
    except DocumentError as error:
        return error.problem
    return None
