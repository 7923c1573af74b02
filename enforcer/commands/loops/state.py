"""What an interrupted run needs in order to go on. It is kept in the git directory."""

from dataclasses import dataclass, field
from typing import Literal

from enforcer.core.documents.stored import Stored
from enforcer.rules.evidence.verification import Verification


@dataclass(frozen=True, kw_only=True)
class Progress(Stored):
    """How far the current loop or criterion has come."""

    task: str = ""
    tries: int = 0
    failure: str = ""
    advice: str = ""


@dataclass(frozen=True, kw_only=True)
class Start(Stored):
    """The contract when `enforcer run` began. Criteria go by the names of their receipts."""

    commit: str  # of the working tree
    # The untracked files that the commit leaves out, each with its hash.
    left_out: dict[str, str]
    checks: dict[str, Verification]
    passing: frozenset[str]
    proven: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class RunState(Stored):
    version: Literal[1] = 1
    trace: str
    # The user's uncommitted files at the start, and the guarded files, each with a hash or, if absent, nothing.
    dirty: dict[str, str]
    guarded: dict[str, str]
    # What git did not track at the start (see `untracked.samples`), and when the run last looked.
    untracked: dict[str, list[str]]
    last_untracked: list[str] = field(default_factory=list)
    start: Start | None = None
    # The result of each task that is done.
    finished: dict[str, str] = field(default_factory=dict)
    current: Progress = field(default_factory=Progress)
    cycles: int = 0
