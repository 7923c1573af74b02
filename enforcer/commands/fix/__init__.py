"""`check --fix`: undo what was refused, and keep everything else."""

from enforcer.commands.fix.planning import plan_repairs
from enforcer.commands.fix.writing import Repair, repair

__all__ = ["Repair", "plan_repairs", "repair"]
