"""Where two jobs divide the work: what the one that replays reports, and what the other makes of its result."""

import json
from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel, TypeAdapter, ValidationError

from enforcer.check.report import Report
from enforcer.core.catalogue import RULES
from enforcer.core.findings import Finding
from enforcer.core.masking import mask
from enforcer.evidence.levels import Proof
from enforcer.integrations.github.approvals import Approvals
from enforcer.integrations.github.inputs import Inputs
from enforcer.integrations.github.workflows import CHECK_WORKFLOW

# The errors travel in one variable, and Windows allows 32,767 characters for a whole command.
_ROOM, _LONGEST_TEXT = 20_000, 1500


class _Error(BaseModel):
    rule: str
    path: str
    message: str
    fix: str = ""
    line: int | None = None
    criterion: str | None = None
    log: str | None = None


def errors_to_hand_on(report: Report) -> str:
    """The output `replay-errors`: as many as fit, on one line."""
    handed: list[dict[str, object]] = []
    for found in (finding for finding in report.findings if finding.severity == "error"):
        fields = {name: getattr(found, name) for name in _Error.model_fields}
        fields |= {
            "message": mask(found.message)[:_LONGEST_TEXT],
            "log": found.log and mask(found.log)[-_LONGEST_TEXT:],
        }
        if len(json.dumps([*handed, fields])) <= _ROOM:
            handed.append(fields)
    return json.dumps(handed)


def _handed_on(text: str) -> list[Finding]:
    """That job ran the branch's code, so its words only ever explain a failure."""
    try:
        errors = TypeAdapter(list[_Error]).validate_json(text)
    except ValidationError:
        return []
    return [
        Finding(**error.model_dump())
        for error in errors
        if error.rule in RULES and RULES[error.rule].by_replay
    ]


def share_of(report: Report, inputs: Inputs, approvals: Approvals) -> Report:
    """The replay job fails for its replay alone, and the other for both."""
    if inputs.task == "replay":
        return replace(report, findings=tuple(f for f in report.findings if RULES[f.rule].by_replay))
    if inputs.replay_result == "success":
        return _after_a_success(report, approvals)
    if inputs.replay_result:
        return _after_a_failure(report, inputs)
    if inputs.replay == "none":
        return replace(report, findings=(*report.findings, *_never_replayed(report)))
    return report


def _never_replayed(report: Report) -> Iterator[Finding]:
    """A receipt is the branch's own word, and `verify -- true` writes one."""
    for entry in report.contracts:
        for criterion, proof in entry.new_passes:
            finding = Finding(
                "evidence-insufficient",
                entry.path,
                "No job replays its check, so it is only the branch's word.",
                "A person must set `replay: new` in the workflow, or use those that `enforcer init` writes.",
                criterion.line,
                criterion=criterion.label,
            )
            if proof.proven and proof.awaits_replay and (graded := report.config.grade(finding)):
                yield graded


def _after_a_success(report: Report, approvals: Approvals) -> Report:
    if not any(proof.new and proof.check for entry in report.contracts for proof in entry.proofs.values()):
        return report
    notice = "The replay job passed."
    contracts = tuple(
        replace(entry, proofs={position: _as_replayed(proof) for position, proof in entry.proofs.items()})
        for entry in report.contracts
    )
    is_any_replayed = any(proof.replayed_elsewhere for entry in contracts for proof in entry.proofs.values())
    if is_any_replayed and (login := approvals.approver(explain=False)):
        notice += f" {login} approved this commit, which also attests any pass that replay found shallow."
        # That job then passes a shallow test too, so its success says less.
        contracts = report.contracts
    return replace(report, contracts=contracts, notices=(*report.notices, notice))


def _as_replayed(proof: Proof) -> Proof:
    return replace(proof, replayed_elsewhere=proof.new and proof.proven and proof.awaits_replay)


def _after_a_failure(report: Report, inputs: Inputs) -> Report:
    if errors := _handed_on(inputs.replay_errors):
        known = {(one.rule, one.path, one.criterion) for one in report.findings if one.severity == "error"}
        new = [one for one in errors if (one.rule, one.path, one.criterion) not in known]
        return replace(report, findings=(*new, *report.findings))
    if inputs.task == "verdict" and not report.ok:
        # The result is that of a whole workflow, which these errors have failed as well.
        return report
    if any(RULES[found.rule].by_replay and found.severity == "error" for found in report.findings):
        notice = "The replay job did not pass either. Its summary may have more errors than these."
        return replace(report, notices=(*report.notices, notice))
    suspects = [entry for entry in report.contracts if entry.changed] or report.contracts
    failure = Finding(
        "verification-failed",
        suspects[0].path if suspects else CHECK_WORKFLOW,
        f"The job that replays the checks did not pass (its result: {inputs.replay_result}).",
        "Read that job's summary, or run `enforcer check --replay`. "
        "Make each check pass, or set its criterion back. "
        "For one that passes and is only shallow, a maintainer's approving review of this commit is enough.",
    )
    return replace(report, findings=(failure, *report.findings))
