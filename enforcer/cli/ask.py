import click

from enforcer.cli.output import contract_option, not_blank, say
from enforcer.commands.ask import Question, ask
from enforcer.core.git import Repository


@click.command("ask")
@click.argument("name", metavar="ID|PATH|SETTING")
@click.option("--reason", required=True, callback=not_blank, help="Why it cannot be met as it stands.")
@click.option(
    "--propose",
    "--proposed",
    "proposed",
    metavar="TEXT",
    help="The wording that you suggest; for a setting, TOML.",
)
@click.option("--step", type=click.IntRange(1), metavar="N", help="The proposal is for this step.")
@click.option("--drop", is_flag=True, help="Propose to drop the entry, or with --step that step.")
@click.option("--replace", metavar="OLD", help="The proposal replaces this text in the entry or the file.")
@click.option("--for", "waiting", metavar="ID", help="The criterion that waits for this file or setting.")
@contract_option
def ask_command(
    name: str,
    reason: str,
    proposed: str | None,
    step: int | None,
    drop: bool,
    replace: str | None,
    waiting: str | None,
    contract: str | None,
) -> None:
    """Ask a person to change a criterion, a locked test or a setting. It stays as it is until they do.

    For a file, an edit that you have made and not committed is the proposal.
    """

    with Repository.discover() as repository:
        asked = ask(repository, Question(name, reason, proposed, step, drop, replace, waiting, contract))
    request = asked.request
    say(f"Asked about {request.name or request.file or request.criterion}, in {asked.path}.")
    if asked.holds_the_edit:
        say(f"The request holds your edit of {request.file}. Undo the edit: a person's yes puts it back.")
    elif not (request.proposed or request.drop or request.replacements):
        say("If you know what it should say, ask again with a proposal (see --help): one key accepts that.")
    what = "the criterion" if request.file is None else request.file
    say(f"Commit the request, leave {what} as it was, and go on with `enforcer next`.")
