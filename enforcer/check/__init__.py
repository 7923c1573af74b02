"""The main job, and the Python API: `check(path, ...)` returns a `Report`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from enforcer.check import merges as excuses
from enforcer.check.comparing import compare
from enforcer.check.completion import judge_completion
from enforcer.check.judging import judge
from enforcer.check.options import CheckOptions
from enforcer.check.report import AmendmentReport, ContractReport, Report, RequestReport
from enforcer.check.restorations import without_restorations
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.config import Config
from enforcer.core.config.settings import SEVERITY_ORDER
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.requests import standing_requests
from enforcer.rules.wording.untracked import judge_untracked

__all__ = ["CheckOptions", "EnforcerError", "Finding", "Report", "check", "run_check"]


def check(path: str | Path = ".", **options: Any) -> Report:
    """Check the repository that holds `path`. The keywords are the fields of `CheckOptions`.

    Raises `EnforcerError` when it cannot check.
    """
    with Repository.discover(path) as repository:
        return run_check(repository, CheckOptions(**options))


def run_check(repository: Repository, options: CheckOptions) -> Report:
    return examine(repository, options)[0]


def examine(repository: Repository, options: CheckOptions) -> tuple[Report, Comparison]:
    """The report, with the facts behind it."""
    if options.staged and (options.head or options.base):
        raise EnforcerError(
            "--staged compares the index with HEAD.", "Leave out --base and --head, or --staged."
        )
    options = replace(options, thorough=options.thorough or options.require_done is True)
    comparison, ledger, versions = compare(repository, options)
    judgement = judge(comparison, ledger, options)
    findings, notices = judgement.findings, judgement.notices
    if options.exact_base is None and options.base is None and options.head is None:
        if not comparison.commits:
            findings = without_restorations(findings, comparison, options)
        if options.staged:
            findings = excuses.of_a_merge(findings, comparison, options, partial(_findings, repository))
    if options.require_done:
        said = {
            found.path for found in findings if (found.rule, found.severity) == ("done-too-early", "error")
        }
        unfinished = judge_completion(judgement.contracts, comparison, options)
        findings += (found for found in unfinished if found.path not in said)
    if options.head is None and not options.edits:
        findings += judge_untracked(comparison, versions.reader)
    findings = graded(findings, comparison.config)
    if not options.edits:
        from enforcer.rules.gates.stage import with_opinions

        findings, warnings = with_opinions(comparison, findings)
        notices += warnings
    report = Report(
        tuple(judgement.contracts),
        tuple(findings),
        comparison.base.commit,
        comparison.head.commit or ("index" if options.staged else "working tree"),
        amendment_reports(ledger),
        _open_requests(comparison, judgement.contracts),
        tuple(notices),
        snapshot=comparison.head,
        config=comparison.config,
    )
    return report, comparison


def _findings(repository: Repository, options: CheckOptions) -> list[Finding]:
    comparison, ledger, _ = compare(repository, options)
    return judge(comparison, ledger, options).findings


def graded(findings: Iterable[Finding], config: Config) -> list[Finding]:
    kept = filter(None, map(config.grade, findings))
    return sorted(
        kept, key=lambda entry: (-SEVERITY_ORDER.index(entry.severity), entry.path, entry.line or 0)
    )


def amendment_reports(ledger: Ledger) -> tuple[AmendmentReport, ...]:
    return tuple(
        AmendmentReport(path, amendment.reason, approval, approver, amendment.created_at.isoformat(), changes)
        for path, amendment, changes, approval, approver in ledger.new
    )


def _open_requests(comparison: Comparison, reports: list[ContractReport]) -> tuple[RequestReport, ...]:
    by_path = {report.path: report for report in reports}
    return tuple(
        RequestReport(path, contract.path, criterion.label, request.reason, request.proposed)
        for path, contract, criterion, request in standing_requests(comparison.head, comparison.contracts)
        if criterion.position not in by_path[contract.path].approved_skips
        and (not by_path[contract.path].is_proven(criterion) or path in comparison.changed)
    )
