"""Running locked checks again in clean copies: on head, and then on the base, where they must fail."""

from enforcer.replay.jobs import ReplayJob, ReplayOutcome
from enforcer.replay.replaying import replay

__all__ = ["ReplayJob", "ReplayOutcome", "replay"]
