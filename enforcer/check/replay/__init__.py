"""Running locked checks again in clean copies: on head, and then on the base, where they must fail."""

from enforcer.check.replay.jobs import ReplayJob, ReplayOutcome
from enforcer.check.replay.replaying import replay

__all__ = ["ReplayJob", "ReplayOutcome", "replay"]
