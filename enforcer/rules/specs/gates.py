"""The decomposition and planning gates on a feature's plan, and the warning for a spec that cannot be read."""

from collections.abc import Iterator
from difflib import get_close_matches

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.text import listed, quoted

_FORMS = {
    "spec-kit": "`- **FR-001**: System MUST …`, or a numbered `**Given** … **When** … **Then** …` under a story",
    "kiro": "`1. WHEN … THEN the system SHALL …` under `### Requirement 1`",
    "openspec": "`### Requirement: Name`, a sentence with SHALL, then `#### Scenario: Name`",
    "gsd": "`- [ ] **AUTH-01**: …` under `## v1 Requirements`",
    "bmad": "a numbered list under `## Acceptance Criteria`",
}
_CITING = {
    "spec-kit": "Add a task for it, marked `[{group}]`.",
    "kiro": "Add `_Requirements: {label}_` to the task that builds it, or add a task.",
    "gsd": "Add {label} to the `**Requirements**` of the phase that builds it, in ROADMAP.md.",
    "bmad": "Add `(AC: {number})` to the task that builds it, or add a task.",
}


def nothing_read(contract: Contract) -> Iterator[Finding]:
    if not contract.criteria and not (
        contract.feature and contract.feature.standing and "/changes/" in contract.path
    ):
        yield Finding(
            "contract-invalid",
            contract.path,
            "Nothing here can be read as a requirement, so nothing is guarded.",
            f"Write each as {_FORMS[contract.dialect]}.",
            1,
            severity="warning",
        )


def _citing(contract: Contract, entry: Criterion) -> str:
    label = entry.label
    return _CITING[contract.dialect].format(label=label, group=label.partition("/")[0], number=label[2:])


def check_plan(contract: Contract) -> Iterator[Finding]:
    """Silent where the tasks cite no requirements, as OpenSpec's never do."""
    feature = contract.feature
    assert feature
    for entry in (contract.criteria[position - 1] for position in feature.unserved):
        if entry.id or entry.name:
            yield Finding(
                "gate-decomposition",
                contract.path,
                f"No task serves {entry.label}: {quoted(entry.claim)}.",
                _citing(contract, entry),
                entry.line,
                criterion=entry.label,
                severity="warning",
            )
    labels = sorted(
        {name for entry in contract.criteria for name in (entry.label, entry.label.partition("/")[0])}
    )
    for task, names in feature.strays if labels else ():
        close = get_close_matches(names[0], labels, n=1)
        yield Finding(
            "gate-planning",
            task.path,
            f"The task {task.label} cites {listed(list(names))}, which is no requirement of this feature.",
            f"Cite the requirement that it serves{f', such as {close[0]}' if close else ''}, or remove the task.",
            task.line,
            severity="warning",
        )
