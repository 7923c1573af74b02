"""The Action's inputs."""

from dataclasses import dataclass
from typing import Literal

from enforcer.core.catalogue import Severity
from enforcer.reporters.phrases import SEVERITIES


@dataclass(frozen=True)
class Inputs:
    task: Literal["check", "replay", "rerun", "verdict"] = "check"
    base: str | None = None
    replay: Literal["none", "new", "all", "elsewhere"] = "none"
    # How the job that replays ended, as `needs.JOB.result` gives it.
    replay_result: str | None = None
    # What that job found, as its output `replay-errors` gives it.
    replay_errors: str = ""
    held_out: str | None = None
    shard: tuple[int, int] | None = None
    comment: bool = True
    suggestions: bool = True
    fail_on: Severity | Literal["never"] = "error"
    require_done: Literal["auto", "true", "false"] = "auto"

    @property
    def replays(self) -> Literal["none", "new", "all"]:
        if self.replay in ("new", "all"):
            return self.replay
        return "new" if self.task == "replay" else "none"

    @property
    def failing(self) -> tuple[Severity, ...]:
        """The severities that make the verdict "fail". `never` spares the job, not the verdict."""
        return ("error",) if self.fail_on == "never" else SEVERITIES[: SEVERITIES.index(self.fail_on) + 1]

    @property
    def speaks_for_all(self) -> bool:
        """A job that sees only the replay, or one shard, leaves the comment and the webhook to another."""
        return self.task in ("check", "verdict") and (self.shard is None or self.shard[1] == 1)
