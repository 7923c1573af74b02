import click

from enforcer.cli.output import contract_option, not_blank, say
from enforcer.commands.ask import Question, ask
from enforcer.core.git import Repository
from enforcer.core.paths import may_be_policy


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
@click.option(
    "--keep", is_flag=True, help="Leave the edit in place and go on. CI fails until a person answers."
)
@contract_option
def ask_command(
    name: str,
    reason: str,
    proposed: str | None,
    step: int | None,
    drop: bool,
    replace: str | None,
    waiting: str | None,
    keep: bool,
    contract: str | None,
) -> None:
    """Ask a person to change a criterion, a locked test or a setting. It stays as it is until they do.

    For a file, an edit that you have made and not committed is the proposal. With --keep, the edit or the
    proposal is in place meanwhile.
    """

    with Repository.discover() as repository:
        asked = ask(
            repository, Question(name, reason, proposed, step, drop, replace, waiting, contract, keep)
        )
    request = asked.request
    say(f"Asked about {request.name or request.file or request.criterion}, in {asked.path}.")
    if request.kept:
        say(
            "The edit is in place. Run `enforcer verify` for what it affects, and commit it with the request."
        )
        say("Then go on with `enforcer next`. CI and `enforcer done` fail until a person answers.")
        return
    if asked.holds_the_edit:
        say(f"The request holds your edit of {request.file}. Undo the edit: a person's yes puts it back.")
    if request.replacements and request.file and not may_be_policy(request.file):
        say("If the work cannot go on without it, ask again with --keep, and the edit is in place meanwhile.")
    elif not (request.proposed or request.drop or request.replacements):
        say("If you know what it should say, ask again with a proposal (see --help): one key accepts that.")
    what = "the criterion" if request.file is None else request.file
    say(f"Commit the request, leave {what} as it was, and go on with `enforcer next`.")
