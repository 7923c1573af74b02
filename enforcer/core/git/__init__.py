"""Reading a repository without a checkout: commands, snapshots and history."""

from enforcer.core.git.repository import Repository
from enforcer.core.git.snapshot import Snapshot

__all__ = ["Repository", "Snapshot"]
