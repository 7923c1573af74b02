"""A check of the working tree, and the one contract that the queue works on."""

from dataclasses import replace

from enforcer.check import CheckOptions, run_check
from enforcer.check.completion import in_hand, obstacle
from enforcer.check.report import ContractReport, Report
from enforcer.contracts.current import named
from enforcer.contracts.selection import changed_last, contracts_at, select_contract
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
    folder = entry.contract.feature and entry.contract.feature.folder
    others = {
        other.path
        for other in report.contracts
        if other.path != path and not (other.contract.feature and other.contract.feature.folder == folder)
    }
    return replace(report, findings=tuple(item for item in report.findings if item.path not in others)), entry


def _choose(report: Report, contract_path: str | None) -> str:
    """Unless one is named, by path, by the branch or by a spec tool, an unfinished one goes before the rest."""
    assert report.snapshot
    if contract_path:
        paths = [contract.path for contract in contracts_at(report.snapshot, report.config, contract_path)]
        lists = [entry for entry in report.contracts if entry.path in paths]
    else:
        lists = in_hand(report.contracts, report.snapshot)
    if not lists:
        return select_contract(report.snapshot, report.config, contract_path).path
    current = named(report.snapshot.repository, [entry.contract for entry in lists]) if lists[1:] else []
    lists = [entry for entry in lists if entry.contract in current] or lists
    lists = [entry for entry in lists if obstacle(entry)] or lists
    return changed_last(report.snapshot, [entry.contract for entry in lists]).path
