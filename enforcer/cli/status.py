import sys
from dataclasses import replace

import click

from enforcer.cli.output import contract_option, format_option, show
from enforcer.commands.progress import status
from enforcer.commands.progress.surveying import LostContractError, survey
from enforcer.commands.progress.verdict import Verdict
from enforcer.core.git import Repository
from enforcer.reporters.terminal import wants_colour
from enforcer.traces.unseen import unseen_warnings


@click.command()
@contract_option
@format_option
def command(contract: str | None, format_name: str) -> None:
    """Show how much of a contract passes and is proven, and what is left."""

    with Repository.discover() as repository:
        try:
            verdict = Verdict(*survey(repository, contract))
        except LostContractError as lost:
            show(lost.report, format_name)
            sys.exit(1)
        report = verdict.report
        warnings = unseen_warnings(repository.git_dir, is_done=verdict.done, is_intact=report.ok)
        verdict = Verdict(replace(report, notices=(*report.notices, *map(str, warnings))), verdict.entry)
        if format_name == "text":
            click.echo(status.describe_status(verdict, wants_colour()))
        else:
            click.echo(status.render(verdict, verdict.report, format_name))
    sys.exit(0 if verdict.report.ok else 1)
