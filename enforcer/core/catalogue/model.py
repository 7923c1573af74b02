"""What the catalogue knows about one rule."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
Gate = Literal[
    "Contract", "Evidence", "Approval", "Discipline", "Decomposition", "Planning", "Outcome", "Loops"
]
# What has gone wrong. Code that treats rules alike goes by this, and keeps no list of names.
Family = Literal[
    "lost",  # a whole list is gone or cannot be read
    "list",  # anything else about a list as a whole
    "deletion",  # one entry is gone
    "edit",  # one entry's locked text changed
    "remark",  # news or advice about an entry
    "pass",  # a pass was not earned
    "replay",  # a pass did not survive its replay
    "lock",  # a committed check changed
    "policy",  # the guards or the approvals changed
    "run",  # the work is unfinished, or its record shows a fault
    "loop",  # a loop file cannot work
]


class Rule(NamedTuple):
    """The prose is Markdown with code spans only, so that it also reads in a terminal."""

    name: str
    severity: Severity
    gate: Gate  # the heading that reports list it under
    family: Family
    summary: str
    reason: str
    # An example: things as they were, and a change that the rule reports.
    before: str
    after: str
    remedy: str
    # How an audit's headline counts it: singular, then plural.
    counted_as: tuple[str, str] | None = None
    # Whether replay can cause it, so that a job which only replays must report it.
    by_replay: bool = False
    # The `[evidence]` level or kind of checks that makes it an error, whatever `[rules]` says.
    error_under: str | None = None

    @property
    def harms_the_contract(self) -> bool:
        """Whether it is about what "done" means, as against how far the work has come."""
        return self.family not in ("pass", "replay", "run", "loop")


ASK = 'If the requirement itself is wrong, ask a person with `enforcer ask ID --reason "..."`.'
