"""The work queue: where one contract stands, what to do next, and whether it is done."""

from enforcer.queue.order import next_criterion
from enforcer.queue.surveying import survey
from enforcer.queue.task import describe_next
from enforcer.queue.verdict import Verdict, describe_verdict, judge_done

__all__ = ["Verdict", "describe_next", "describe_verdict", "judge_done", "next_criterion", "survey"]
