import sys

import click

from enforcer.check.configuration import open_working_tree
from enforcer.check.report import ContractReport, Report
from enforcer.cli.output import format_option, show
from enforcer.contracts.discovery import find_contracts
from enforcer.contracts.model import Contract
from enforcer.contracts.selection import select_contract
from enforcer.core.config import Config
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import counted
from enforcer.reporters.grouping import group
from enforcer.reporters.phrases import tally
from enforcer.reporters.terminal import Pen, page, wants_colour
from enforcer.rules.lint.lint import lint


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--contract", "more_paths", metavar="PATH", multiple=True, help="The same as a PATH argument.")
@format_option
def command(paths: tuple[str, ...], more_paths: tuple[str, ...], format_name: str) -> None:
    """Judge how checkable the criteria are, in these contracts or in all."""

    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        contracts = _contracts(snapshot, config, [*paths, *more_paths])
    findings = [
        graded for contract in contracts for finding in lint(contract) if (graded := config.grade(finding))
    ]
    findings.sort(key=lambda finding: (finding.severity != "error", finding.path, finding.line or 0))
    report = Report(tuple(map(ContractReport, contracts)), tuple(findings), head="working tree")
    if format_name == "text":
        criteria = counted(sum(entry.total for entry in report.contracts), "criterion", "criteria")
        verdict = f"Linted {criteria} in {counted(len(contracts), 'contract')}. {tally(report)}."
        click.echo(page(Pen(wants_colour()).findings(group(findings)), [verdict]))
    else:
        show(report, format_name)
    sys.exit(0 if report.ok else 1)


def _contracts(snapshot: Snapshot, config: Config, paths: list[str]) -> list[Contract]:

    if paths:
        return [select_contract(snapshot, config, path) for path in dict.fromkeys(paths)]
    found = [contract for contract in find_contracts(snapshot, config) if contract.has_statuses]
    # With none, this raises the error that says why.
    return found or [select_contract(snapshot, config)]
