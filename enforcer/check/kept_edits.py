"""Edits that `ask --keep` left in place: the work goes on, and the merge waits for a person."""

from dataclasses import replace
from typing import TYPE_CHECKING

from enforcer.amendments.ledger import Ledger
from enforcer.amendments.requests import (
    answer_to,
    form_of,
    keeps,
    kept_forms,
    kept_requests,
    rejection_of_kept,
)
from enforcer.core.findings import Finding

if TYPE_CHECKING:
    from enforcer.amendments.format import Request

AWAITING = "A person answers the request with `enforcer review`. Until then CI and `enforcer done` fail."


def with_kept_edits(findings: list[Finding], ledger: Ledger, needs_answers: bool) -> list[Finding]:
    """`findings` are graded. Those on a kept edit are only warnings, unless the check `needs_answers`."""
    filed = kept_requests(ledger.head)
    standing = [request for request in filed.values() if not rejection_of_kept(ledger.head, request)]

    def weighed(finding: Finding) -> Finding:
        if finding.severity != "error" or not any(keeps(request, finding) for request in standing):
            return finding
        return replace(finding, fix=AWAITING, severity="error" if needs_answers else "warning")

    findings = list(map(weighed, findings))
    if not needs_answers:
        return findings
    # The base's count too, or deleting a merged request would answer it.
    for path, request in (filed | kept_requests(ledger.base)).items():
        is_shown = any(found.severity == "error" and keeps(request, found) for found in findings)
        if not (is_shown or _is_answered(path, request, ledger)):
            message = "No person has answered this request, which keeps an edit in place."
            fix = AWAITING
            if path not in ledger.head:
                fix = f"Restore the request with git. {AWAITING}"
            elif path not in ledger.base:
                fix = f"If the edit is undone, delete the request. {AWAITING}"
            findings.append(Finding("amendment-unapproved", path, message, fix, line=1))
    return findings


def _is_answered(path: str, request: "Request", ledger: Ledger) -> bool:
    return ledger.covers([answer_to(path)]) or all(
        any(form_of(change) == form for entry in ledger.new if entry.approval for change in entry.changes)
        for form in kept_forms(request)
    )
