"""What the catalogue knows about one rule."""

from typing import Literal, NamedTuple

from enforcer.core.findings import Severity

Gate = Literal[
    "Contract", "Evidence", "Approval", "Discipline", "Decomposition", "Planning", "Outcome", "Loops"
]


class Rule(NamedTuple):
    """The prose is Markdown with code spans only, so that it also reads in a terminal."""

    name: str
    severity: Severity
    gate: Gate  # the heading that reports list it under
    summary: str
    reason: str
    # An example: things as they were, and a change that the rule reports.
    before: str
    after: str
    remedy: str


ASK = 'If the requirement itself is wrong, ask a person with `enforcer ask ID --reason "..."`.'
