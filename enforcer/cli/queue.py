"""`enforcer status`, `next` and `done`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from enforcer.check import CheckOptions
from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import contract_option, format_option, held_out_option, show
from enforcer.commands.progress import task
from enforcer.commands.progress.queue import take_next
from enforcer.commands.progress.verdict import (
    LostContractError,
    Verdict,
    describe_status,
    describe_verdict,
    render_verdict,
    survey,
    verdict_on_done,
)
from enforcer.contracts.model import Criterion
from enforcer.contracts.selection import select_criterion
from enforcer.core.git import Repository, bases
from enforcer.reporters.terminal import wants_colour


@click.command()
@contract_option
@format_option
def status_command(contract: str | None, format_name: str) -> None:
    """Show how much of a contract passes and is proven, and what is left."""
    from enforcer.traces.unseen import unseen_warnings  # `next` runs often, and need not load this

    with Repository.discover() as repository:
        try:
            # The text shows no warnings, and the plain survey is quicker for not seeking them all.
            options = None if format_name == "text" else CheckOptions()
            verdict = Verdict(*survey(repository, contract, options))
        except LostContractError as lost:
            show(lost.report, format_name)
            sys.exit(1)
        report = verdict.report
        warnings = unseen_warnings(
            repository.git_dir, is_done=verdict.with_completion.ok, is_intact=report.ok
        )
        verdict = Verdict(replace(report, notices=(*report.notices, *map(str, warnings))), verdict.entry)
        if format_name == "text":
            click.echo(describe_status(verdict, wants_colour()))
        else:
            click.echo(render_verdict(verdict, verdict.report, format_name))
    sys.exit(0 if verdict.report.ok else 1)


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@contract_option
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def next_command(name: str | None, contract: str | None, format_name: str) -> None:
    """Show one criterion to work on, with its steps and how to prove it. Exits with 3 when only a person can help.

    With an ID, show that criterion.
    """

    with Repository.discover() as repository:
        criterion: Criterion | None
        if name is None:
            report, entry = survey(repository, contract)
            criterion = take_next(report, entry)
        else:
            chosen, criterion = select_criterion(*open_working_tree(repository), name, contract)
            report, entry = survey(repository, str(repository.root / chosen.path))
        describe = task.describe_next if format_name == "text" else task.next_as_json
        click.echo(describe(report, entry, criterion, is_asked_for=name is not None))
    sys.exit(3 if task.needs_a_person(report, entry, criterion) else 0 if report.ok else 1)


@click.command()
@contract_option
@click.option("--base", metavar="REF", help="Hold the contract to where this branch left REF.")
@click.option("--rerun", is_flag=True, help="Replay now, even if work is left or this tree was replayed.")
@held_out_option("Also run the tests in this folder, and show nothing of them.")
@format_option
def done_command(
    contract: str | None, base: str | None, rerun: bool, held_out: Path | None, format_name: str
) -> None:
    """Exit with 0 only when every criterion is verified and the contract is intact."""

    with Repository.discover() as repository:
        try:
            verdict = verdict_on_done(
                repository,
                contract,
                CheckOptions(base=base, rerun=rerun, held_out=held_out, needs_base=bases.is_ci()),
            )
        except LostContractError as lost:
            show(lost.report, format_name)
            sys.exit(1)
        if format_name == "text":
            click.echo(describe_verdict(verdict, wants_colour()))
        else:
            click.echo(render_verdict(verdict, verdict.with_completion, format_name))
    sys.exit(0 if verdict.done else 1)
