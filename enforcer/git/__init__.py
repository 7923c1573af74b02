"""Reading a repository without a checkout: commands, snapshots and history."""

from enforcer.git.repository import Repository
from enforcer.git.snapshot import Snapshot

__all__ = ["Repository", "Snapshot"]
