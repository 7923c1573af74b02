"""What an interrupted run needs in order to go on. It is kept in the git directory."""

from typing import Literal

from pydantic import Field

from enforcer.core.documents.stored import Stored
from enforcer.rules.evidence.verification import Verification


class Progress(Stored):
    """How far the current loop or criterion has come."""

    task: str = ""
    tries: int = 0
    failure: str = ""
    advice: str = ""


class Start(Stored):
    """The contract when `enforcer run` began. Criteria go by the names of their receipts."""

    commit: str  # of the working tree
    checks: dict[str, Verification]
    passing: frozenset[str]
    proven: frozenset[str]


class RunState(Stored):
    version: Literal[1] = 1
    trace: str
    # The user's uncommitted files at the start, and the guarded files, each with a hash or, if absent, nothing.
    dirty: dict[str, str]
    guarded: dict[str, str]
    start: Start | None = None
    # The result of each task that is done.
    finished: dict[str, str] = Field(default_factory=dict)
    current: Progress = Progress()
    cycles: int = 0
