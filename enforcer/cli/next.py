import sys

import click

from enforcer.cli.output import contract_option
from enforcer.commands.progress import task
from enforcer.commands.progress.order import take_next
from enforcer.commands.progress.surveying import survey
from enforcer.core.git import Repository


@click.command()
@contract_option
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def command(contract: str | None, format_name: str) -> None:
    """Show one criterion to work on, with its steps and how to prove it."""

    with Repository.discover() as repository:
        report, entry = survey(repository, contract)
        describe = task.describe_next if format_name == "text" else task.next_as_json
        click.echo(describe(report, entry, take_next(report, entry)))
    sys.exit(0 if report.ok else 1)
