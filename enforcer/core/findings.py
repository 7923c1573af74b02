"""What a rule has to say about one place."""

from dataclasses import dataclass
from typing import NamedTuple

from enforcer.core.catalogue import RULES, Family, Severity


class Change(NamedTuple):
    """One exact change to something locked. An amendment approves these and nothing else.

    `contract` is a contract's key or a file's path, `aspect` says what changed ("wording", "file", ...)
    and `subject` whose it is. None stands for "absent".
    """

    contract: str
    aspect: str
    subject: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    message: str
    fix: str = ""
    line: int | None = None
    column: int | None = None
    criterion: str | None = None
    # Rules set this only to go below their default; `check` then applies the catalogue and `[rules]`.
    severity: Severity = "error"
    before: str | None = None
    after: str | None = None
    commit: str | None = None
    # The finding goes away when approved amendments cover all of these. Empty: no amendment can waive it.
    changes: tuple[Change, ...] = ()
    # The blob that `--fix` puts back at `path`, where restoring the whole file is the fix.
    original: str | None = None
    # The fault is in the entry's status, so `--fix` mends it by setting the entry back to open.
    about_status: bool = False
    # The entry was edited in the commit that passes it. Reports put these first.
    with_pass: bool = False
    # Unfinished work was put away, so `done` waits for a person's agreement whatever the severity.
    puts_work_away: bool = False
    # The end of a failed run's output, to be shown as a block.
    log: str | None = None

    @property
    def family(self) -> Family:
        return RULES[self.rule].family
