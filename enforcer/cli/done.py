import sys

import click

from enforcer.check import CheckOptions
from enforcer.cli.output import contract_option, format_option, progress, show
from enforcer.commands.progress import status
from enforcer.commands.progress.surveying import LostContractError
from enforcer.commands.progress.verdict import describe_verdict, verdict_on_done
from enforcer.core.git import Repository, bases
from enforcer.reporters.terminal import wants_colour


@click.command()
@contract_option
@click.option("--base", metavar="REF", help="Hold the contract to where this branch left REF.")
@click.option("--rerun", is_flag=True, help="Run the check of every pass again, in the working tree.")
@format_option
def command(contract: str | None, base: str | None, rerun: bool, format_name: str) -> None:
    """Exit with 0 only when every criterion is proven and the contract is intact."""

    with Repository.discover() as repository:
        try:
            with progress("Checking") as advance:
                verdict = verdict_on_done(
                    repository,
                    contract,
                    CheckOptions(base=base, rerun=rerun, needs_base=bases.is_ci(), progress=advance),
                )
        except LostContractError as lost:
            show(lost.report, format_name)
            sys.exit(1)
        if format_name == "text":
            click.echo(describe_verdict(verdict, wants_colour()))
        else:
            click.echo(status.render(verdict, verdict.with_completion, format_name))
    sys.exit(0 if verdict.done else 1)
