import click

from enforcer.cli.output import contract_option, not_blank, say
from enforcer.commands.amend.asking import ask
from enforcer.core.git import Repository


@click.command("ask")
@click.argument("criterion", metavar="ID")
@click.option("--reason", required=True, callback=not_blank, help="Why it cannot be met as it stands.")
@click.option("--propose", "--proposed", "proposed", metavar="TEXT", help="The wording that you suggest.")
@contract_option
def command(criterion: str, reason: str, proposed: str | None, contract: str | None) -> None:
    """Ask a person to change a criterion. The contract stays as it is."""

    with Repository.discover() as repository:
        path, entry = ask(repository, criterion, reason, proposed, contract)
    say(f"Asked about {entry.label}, in {path}.")
    say("Commit that file, leave the criterion as it is, and go on with `enforcer next`.")
