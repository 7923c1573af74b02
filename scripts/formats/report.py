"""The published shape of `--format json`. The reporters write it without pydantic, which is slow to load."""

from typing import Literal

from pydantic import BaseModel, Field

from enforcer.core.catalogue import Severity
from enforcer.evidence.levels import Level

_LABEL = "The id, or #N (the position, from 1) where the list has no ids."


class Contract(BaseModel):
    path: str
    dialect: str = Field(
        description="feature-list, ralph, task-master, isc, isc-markdown, checklist or loop."
    )
    total: int = Field(description="Every entry: subtasks, anti-criteria and skipped ones too.")
    passing: int
    proven: int = Field(
        description="Passes that this check accepts. Without replay, some may be self-reported."
    )
    verified: int = Field(description="Passes that replay confirmed, or that a person vouched for.")


class ChangedTest(BaseModel):
    id: str
    before: str | None = Field(description="Its source as it was locked.")
    after: str | None = Field(description="Null where it is gone.")


class Finding(BaseModel):
    rule: str
    severity: Severity
    path: str
    line: int | None
    column: int | None
    criterion: str | None = Field(description=_LABEL)
    message: str
    fix: str
    before: str | None = Field(description="The locked text, where the finding is about a change to it.")
    after: str | None
    commit: str | None = Field(description="In an audit, the commit that caused it.")
    log: str | None = Field(description="The end of a failed run's output.")
    tests: list[ChangedTest] = Field(description="The locked tests that the finding is about.")


class ShownTest(BaseModel):
    id: str = Field(description="Such as tests/test_shop.py::test_coupon.")
    path: str
    line: int
    text: str = Field(description="Its source.")


class Suspect(BaseModel):
    path: str
    line: int
    message: str


class Pass(BaseModel):
    path: str
    line: int
    criterion: str = Field(description=_LABEL)
    new: bool = Field(description="It was not passing at the base.")
    proven: bool = Field(description="This check accepts it. Without replay, that may be self-reported.")
    verified: bool = Field(
        description="Replay showed that its check depends on the work, or a person said so."
    )
    awaits_replay: bool = Field(description="The configuration demands a replay that has not run here.")
    level: Level = Field(description="attached and recorded are self-reported.")
    artifacts: list[str]
    check: str | None = Field(description="Its verification in one line, such as the command.")
    agent_chosen: bool = Field(description="The branch added that check.")
    project_wide: bool = Field(description="That check is `[verify] run`, which is weaker proof.")
    notes: list[str]
    tests: list[ShownTest] = Field(description="The tests that a new pass rests on.")
    suspects: list[Suspect] = Field(description="The `work-suspect` findings about what they call.")
    flaky: bool = Field(description="A test passed only on a retry.")
    locks_nothing: bool = Field(description="Its check names no test or file.")
    remark: str | None = Field(description="Why replay could not take it to a higher level.")
    caveat: str | None = Field(description="What replay saw that is no error, but that a person should know.")


class Change(BaseModel):
    contract: str
    aspect: str
    subject: str
    before: str | None
    after: str | None


class AmendmentReport(BaseModel):
    path: str
    reason: str
    approval: Literal["terminal", "signature", "review"] | None = Field(
        description="Null when it lacks the approval that this place demands."
    )
    approver: str
    time: str = Field(description="ISO 8601.")
    changes: list[Change]
    commit: str | None


class RequestReport(BaseModel):
    path: str
    contract: str
    criterion: str = Field(description=f"{_LABEL} For a file: the test or the setting, or empty.")
    reason: str
    proposed: str | None
    claim: str
    file: str | None = Field(description="The locked file or enforcer.toml, where it asks to change that.")
    new: bool = Field(description="The checked change brings it.")
    kept: bool = Field(description="Its edit is in place, and the merge waits for the answer.")


class Revision(BaseModel):
    commit: str
    time: int = Field(description="Seconds since 1970.")
    author: str
    subject: str
    path: str
    total: int
    passing: int


class Category(BaseModel):
    name: str | None
    total: int
    passing: int
    proven: int


class Queue(BaseModel):
    """Where the one contract of `status` or `done` stands."""

    path: str
    done: bool
    summary: str = Field(description='"all N/N verified", or why not.')
    draft: bool
    verified: int
    required: int = Field(description="The total without approved skips.")
    remaining: list[str] = Field(description="Open entries, unproven passes and unapproved skips.")
    approved_skips: list[str]
    inherited_skips: list[str]
    next: str | None
    categories: list[Category]


class Gate(BaseModel):
    gate: str
    verdict: Literal["pass", "warn", "fail", "not-judged"]
    reason: str | None


class Report(BaseModel):
    """What `check`, `audit`, `gate`, `status` and `done` print. Keys may be added within a version."""

    schema_version: Literal[1]
    ok: bool = Field(description="No finding is an error.")
    base: str | None = Field(description="A commit; null where there is none to compare with.")
    head: str | None = Field(description='A commit, "index" or "working tree".')
    contracts: list[Contract]
    findings: list[Finding]
    passes: list[Pass]
    amendments: list[AmendmentReport]
    requests: list[RequestReport]
    notices: list[str] = Field(description="Remarks about the run rather than the contract.")
    history: list[Revision] | None = Field(description="In an audit, each contract at each commit to it.")
    queue: Queue | None = Field(default=None, description="Only from `status` and `done`.")
    gates: list[Gate] | None = Field(default=None, description="Only from `gate`.")


class Task(BaseModel):
    """What `next` prints."""

    schema_version: Literal[1]
    ok: bool = Field(description="`enforcer check` finds no error.")
    path: str
    verified: int
    required: int
    criterion: str | None = Field(description=f"{_LABEL} Null when there is nothing to work on.")
    line: int | None
    claim: str | None
    details: list[str] = Field(description="Its other locked text, its probes and its notes.")
    steps: list[str]
    truncated: bool = Field(description="Text was cut to stay under 2 KB: read the entry at path and line.")
    advice: list[str] = Field(description="How to prove it, or why nothing is next.")
    command: str | None = Field(description="The command that proves it; COMMAND is yours to fill in.")


class Problem(BaseModel):
    cause: str
    remedy: str


class Failure(BaseModel):
    """What `--format json` prints with exit code 2, in place of the command's usual document."""

    schema_version: Literal[1]
    ok: Literal[False]
    error: Problem
