"""The work queue: where one contract stands, what to do next, and whether it is done."""

from enforcer.commands.progress.order import next_criterion
from enforcer.commands.progress.surveying import survey
from enforcer.commands.progress.task import describe_next
from enforcer.commands.progress.verdict import Verdict, describe_verdict, verdict_on_done

__all__ = ["Verdict", "describe_next", "describe_verdict", "next_criterion", "survey", "verdict_on_done"]
