"""The main job, and the Python API: `check(path, ...)` returns a `Report`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from enforcer.amendments.ledger import Ledger
from enforcer.amendments.requests import proposal_in_words, standing_requests
from enforcer.check.blame import blamed_on_the_change
from enforcer.check.comparison import compare, notices_about_base, with_the_base_named
from enforcer.check.completion import check_completion, graded
from enforcer.check.findings import apply_rules, with_full_names
from enforcer.check.kept_edits import with_kept_edits
from enforcer.check.options import CheckOptions
from enforcer.check.report import AmendmentReport, ContractReport, Report, RequestReport
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.config import SEVERITY_ORDER
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.masking import mask
from enforcer.rules.gates.stage import doubted_tests, with_opinions
from enforcer.rules.wording.files import check_included, check_untracked

__all__ = ["CheckOptions", "EnforcerError", "Finding", "Report", "check"]


def check(path: str | Path = ".", **options: Any) -> Report:
    """Check the repository that holds `path`. The keywords are the fields of `CheckOptions`.

    Raises `EnforcerError` when it cannot check.
    """
    with Repository.discover(path) as repository:
        return run_check(repository, CheckOptions(**options))


def run_check(repository: Repository, options: CheckOptions) -> Report:
    if options.held_out is not None and options.demands.replay == "none":
        raise EnforcerError("Held-out tests run in a replay, and none was asked for.", "Add --replay.")
    return examine(repository, options)[0]


def examine(repository: Repository, options: CheckOptions) -> tuple[Report, Comparison]:
    """The report, with the facts behind it."""
    if options.staged and (options.head or options.base):
        raise EnforcerError(
            "--staged compares the index with HEAD.", "Leave out --base and --head, or --staged."
        )
    options = replace(options, thorough=options.thorough or options.require_done is True)
    comparison, ledger, versions = compare(repository, options)
    findings, contracts, notices, was_done_run = apply_rules(comparison, ledger, options)
    findings = blamed_on_the_change(findings, comparison, versions, options)
    # Edits in memory are a trial of one step, which is not worth a look at the disk or a question to the judge.
    if not options.edits:
        passes = ((entry.path, *pair) for entry in contracts for pair in entry.new_passes)
        doubts, warnings = doubted_tests(comparison, passes)
        untracked = check_untracked(comparison, versions.reader) if options.head is None else ()
        findings += (*untracked, *check_included(comparison), *doubts)
        notices += warnings
    findings = list(graded(findings, comparison.config))
    findings = with_kept_edits(findings, ledger, options.needs_answers)
    if options.require_done:
        findings += check_completion(contracts, findings, comparison, options)
    findings = _as_reported(with_the_base_named(findings, comparison, options), comparison)
    if not options.edits:
        findings, warnings = with_opinions(comparison, findings)
        notices += [warning for warning in warnings if warning not in notices]
    report = Report(
        tuple(contracts),
        tuple(findings),
        comparison.base.commit,
        comparison.head.commit or ("index" if options.staged else "working tree"),
        amendment_reports(ledger),
        tuple(_open_requests(comparison, contracts)),
        (*notices_about_base(comparison, options), *notices),
        snapshot=comparison.head,
        config=comparison.config,
        was_done_run=was_done_run,
    )
    return report, comparison


def _as_reported(findings: list[Finding], comparison: Comparison) -> list[Finding]:
    """The worst first, without secrets, and with commands that name the list where two have the id."""
    masked = (
        replace(found, message=mask(found.message))
        for found in with_full_names(findings, comparison.contracts)
    )
    return sorted(
        masked,
        key=lambda found: (
            -SEVERITY_ORDER.index(found.severity),
            not found.with_pass,
            found.path,
            found.line or 0,
        ),
    )


def amendment_reports(ledger: Ledger) -> tuple[AmendmentReport, ...]:
    return tuple(
        AmendmentReport(path, amendment.reason, approval, approver, amendment.created_at.isoformat(), changes)
        for path, amendment, changes, approval, approver in ledger.new
    )


def _open_requests(comparison: Comparison, reports: list[ContractReport]) -> Iterator[RequestReport]:
    by_path = {report.path: report for report in reports}
    for path, request, contract, criterion in standing_requests(comparison.head, comparison.contracts):
        is_new = path in comparison.changed
        if contract and criterion and not (request.file or request.kept):
            entry = by_path[contract.path]
            was_met_since = entry.is_proven(criterion) and not (request.passing or is_new)
            if was_met_since or criterion.position in entry.approved_skips:
                continue
        yield RequestReport(
            path,
            contract.path if contract else request.file or "",
            criterion.label if criterion else request.name or "",
            request.reason,
            proposal_in_words(request),
            criterion.claim if criterion else "",
            request.file,
            is_new,
            bool(request.kept),
        )
