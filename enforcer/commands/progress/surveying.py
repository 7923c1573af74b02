"""A check of the working tree, and the one contract that the queue works on."""

from dataclasses import replace

from enforcer.check import CheckOptions, run_check
from enforcer.check.completion import obstacle
from enforcer.check.report import ContractReport, Report
from enforcer.contracts.selection import changed_last, select_contract
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.reporters import phrases

DEFAULT_OPTIONS = CheckOptions()


class LostContractError(EnforcerError):
    """There is no contract to work on, because the change deleted or broke it."""

    def __init__(self, report: Report, finding: Finding) -> None:
        super().__init__(f"{phrases.place(finding)}: {finding.rule}: {finding.message}", finding.fix)
        self.report = report


def survey(
    repository: Repository, contract_path: str | None = None, options: CheckOptions = DEFAULT_OPTIONS
) -> tuple[Report, ContractReport]:
    """Runs no project code unless `options` ask for replay, so a receipt stands in for one."""
    report = run_check(repository, replace(options, replay_elsewhere=options.replay == "none"))
    try:
        path = _choose(report, contract_path)
    except EnforcerError as error:
        for finding in report.findings:
            if finding.family == "lost":
                raise LostContractError(report, finding) from error
        raise
    entry = next((entry for entry in report.contracts if entry.path == path), None)
    if entry is None:
        raise EnforcerError(
            f"Enforcer does not guard {path}.",
            "Commit it, and name it under [contracts] in the enforcer.toml of the default branch.",
        )
    if contract_path is None:
        return report, entry
    # Only a contract asked for by name is judged alone, or a new, easy list could hide a damaged one.
    others = {other.path for other in report.contracts} - {path}
    return replace(report, findings=tuple(item for item in report.findings if item.path not in others)), entry


def _choose(report: Report, contract_path: str | None) -> str:
    """Unless one list is asked for, by path or by its `branchName`, an unfinished one goes before the rest."""
    assert report.snapshot
    lists = [entry for entry in report.contracts if entry.contract.has_statuses]
    if contract_path or not lists:
        return select_contract(report.snapshot, report.config, contract_path).path
    branch = report.snapshot.repository.branch if lists[1:] else None
    lists = [entry for entry in lists if branch and entry.contract.branch == branch] or lists
    lists = [entry for entry in lists if obstacle(entry)] or lists
    return changed_last(report.snapshot, [entry.contract for entry in lists]).path
