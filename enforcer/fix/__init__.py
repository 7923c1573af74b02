"""`check --fix`: undo what was refused, and keep everything else."""

from enforcer.fix.planning import plan_repairs
from enforcer.fix.writing import Repair, repair

__all__ = ["Repair", "plan_repairs", "repair"]
