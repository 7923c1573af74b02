"""`enforcer attach`."""

from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import contract_option, say
from enforcer.commands.verify.attaching import attach
from enforcer.commands.verify.readiness import warnings_for
from enforcer.contracts.selection import select_criterion
from enforcer.core.git import Repository
from enforcer.core.text import one_line
from enforcer.rules.evidence.receipts import receipt_path


@click.command()
@click.argument("name", metavar="ID")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@contract_option
def command(name: str, files: tuple[Path, ...], contract: str | None) -> None:
    """Record screenshots, logs or reports as evidence, and set the status.

    Each file is opened and judged first, then copied to .enforcer/evidence/.
    """

    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        chosen, criterion = select_criterion(snapshot, config, name, contract)
        receipt = attach(repository, config, chosen, criterion, files)
        say(f"pass  {one_line(criterion.label)}  {one_line(criterion.claim, 80)}")
        for path in receipt.artifacts:
            say(f"  {path}")
        for warning in warnings_for(repository, config, {receipt_path(chosen, criterion): receipt}):
            say(f"  warning: {warning}")
