"""The check that an event and the Action's inputs call for."""

from dataclasses import replace
from typing import Literal

from enforcer.check import CheckOptions
from enforcer.check.report import Report
from enforcer.core.catalogue import RULES
from enforcer.core.findings import Finding
from enforcer.integrations.github.approvals import Approvals
from enforcer.integrations.github.inputs import Inputs
from enforcer.integrations.github.payloads import Event
from enforcer.integrations.github.workflows import CHECK_WORKFLOW
from enforcer.integrations.hosting.ranges import CheckTarget


def check_options(event: Event, inputs: Inputs, target: CheckTarget, approvals: Approvals) -> CheckOptions:
    return CheckOptions(
        exact_base=target.base,
        head=target.head,
        earlier_heads=target.earlier_heads,
        replay=inputs.replays,
        shard=inputs.shard,
        replay_elsewhere=inputs.replay == "elsewhere" and inputs.replays == "none",
        require_done=_require_done(event, inputs),
        strict_approval=True,
        is_base_trusted=True,
        reviewer=approvals.reviewer,
    )


def _require_done(event: Event, inputs: Inputs) -> bool | Literal["new-isc"]:
    if inputs.require_done != "auto":
        return inputs.require_done == "true"
    return "new-isc" if event.pull_request and not event.pull_request.draft else False


def share_of(report: Report, inputs: Inputs) -> Report:
    """Where two jobs divide the work, the replay job fails for its replay alone, and the other for both."""
    if inputs.task == "replay":
        return replace(report, findings=tuple(f for f in report.findings if RULES[f.rule].by_replay))
    if inputs.replay_result is None:
        return report
    if inputs.replay_result == "success":
        if not any(
            proof.new and proof.check for entry in report.contracts for proof in entry.proofs.values()
        ):
            return report
        notice = "The replay job passed. The levels shown here are those before that replay."
        return replace(report, notices=(*report.notices, notice))
    if inputs.task == "verdict" and not report.ok:
        # The result is that of a whole workflow, which these errors have failed as well.
        return report
    suspects = [entry for entry in report.contracts if entry.changed] or report.contracts
    failure = Finding(
        "verification-failed",
        suspects[0].path if suspects else CHECK_WORKFLOW,
        f"The job that replays the checks did not pass (its result: {inputs.replay_result}).",
        "Read that job's summary, or run `enforcer check --replay`. "
        "Make each check pass, or set its criterion back.",
    )
    return replace(report, findings=(failure, *report.findings))
