import sys
from dataclasses import replace
from pathlib import Path

import click

from enforcer.check import CheckOptions
from enforcer.cli.approving import base_option, require_a_person, sign_option
from enforcer.cli.output import progress, say
from enforcer.commands.amend.recording import default_key
from enforcer.commands.amend.showing import shortfall
from enforcer.commands.digest import parse_since
from enforcer.commands.review import showing
from enforcer.commands.review.closing import close
from enforcer.commands.review.inbox import Inbox, open_inbox, scope
from enforcer.commands.review.opening import things_to_know, unreplayed, wants_replay
from enforcer.commands.review.sitting import Sitting
from enforcer.commands.review.walking import Walk
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.staging import require_free_index
from enforcer.core.terminal import Terminal
from enforcer.reporters import json
from enforcer.reporters.terminal import Pen, wants_colour
from enforcer.traces.unseen import dismiss_warnings


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Show what needs a decision, and decide nothing.")
@click.option("--accept", "accepted", multiple=True, metavar="ID", help="Accept this item. Repeatable.")
@click.option("--reject", "rejected", multiple=True, metavar="ID", help="Reject this item. Repeatable.")
@click.option("--reason", default="", help="The note that goes with --reject; else the amendment's reason.")
@sign_option
@base_option
@click.option("--since", metavar="PERIOD", help="Look at a period, such as 24h, and not at the branch.")
@click.option(
    "--replay/--no-replay",
    default=None,
    help="Run the new passes' checks, to find shallow tests. Default: `[verify] rerun`.",
)
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="For --list."
)
def command(
    only_list: bool,
    accepted: tuple[str, ...],
    rejected: tuple[str, ...],
    reason: str,
    key: Path | None,
    base: str | None,
    since: str | None,
    replay: bool | None,
    format_name: str,
) -> None:
    """For a person: see what was done, and decide on requests, changes and weak passes in one sitting."""

    only_list, reason = only_list or format_name == "json", reason.strip()
    if only_list and (accepted or rejected):
        raise click.UsageError("--list and --format json decide nothing: leave out --accept and --reject.")
    if rejected and not reason:
        raise click.UsageError("--reject needs --reason: the note that the agent will read.")
    if base and since:
        raise click.UsageError("Give either --base or --since.")
    if not (only_list or accepted or rejected or sys.stdin.isatty()):
        raise EnforcerError(
            "A review needs a person at a terminal.",
            "`enforcer review --list` shows what is waiting for one.",
        )
    at_terminal = not only_list and require_a_person(key)
    with Repository.discover() as repository:
        if not only_list:
            require_free_index(repository)
        signing_key = key or default_key(repository)
        options = scope(repository, base, parse_since(since) if since else None, signing_key is not None)
        sitting, pen = (
            Sitting(_inbox(repository, options, replay, {*accepted, *rejected})),
            Pen(wants_colour()),
        )
        if only_list:
            click.echo(_listing(sitting, format_name, pen))
            return
        warning = shortfall(signing_key, sitting.inbox.views[0].comparison.base)
        if accepted or rejected:
            if warning and accepted:
                say(warning, err=True)
            _decide(sitting, accepted, rejected, reason, pen)
            outcome = sitting.conclude()
            click.echo(showing.describe_outcome(sitting, outcome, pen))
            if key is None and not click.confirm("Record exactly this?"):
                say("Nothing was recorded.")
                sys.exit(1)
            say(close(sitting, outcome, "" if rejected else reason, at_terminal, signing_key))
            return
        warnings = [*things_to_know(sitting.inbox), *([warning] if warning and sitting.inbox.items else [])]
        click.echo(showing.opening(sitting.inbox, warnings, pen))
        dismiss_warnings(repository.git_dir)
        _sit(sitting, reason, signing_key, pen)


def _inbox(repository: Repository, options: CheckOptions, replay: bool | None, named: set[str]) -> Inbox:
    inbox = open_inbox(repository, options)
    if replay is None:
        # A script that names only what is there already need not wait for the tests.
        is_enough = named and named.issubset(name for item in inbox.items for name in (item.id, *item.names))
        replay = wants_replay(inbox) and not is_enough
    if not (replay and unreplayed(inbox)):
        return inbox
    with progress("Replaying") as advance:
        return open_inbox(repository, replace(options, replay="new", progress=advance))


def _listing(sitting: Sitting, format_name: str, pen: Pen) -> str:
    inbox = sitting.inbox
    if format_name == "json":
        items = [showing.item_data(sitting, item) for item in inbox.items]
        return json.dump(
            {"schema_version": json.SCHEMA_VERSION, "items": items, "notices": things_to_know(inbox)}
        )
    screens = (showing.describe_item(sitting, item, pen) for item in inbox.items)
    return "\n\n".join([showing.opening(inbox, things_to_know(inbox), pen), *screens])


def _decide(
    sitting: Sitting, accepted: tuple[str, ...], rejected: tuple[str, ...], note: str, pen: Pen
) -> None:
    yes, no = ([sitting.inbox.find(name) for name in names] for names in (accepted, rejected))
    if both := [item.id for item in yes if item in no]:
        raise click.UsageError(f"{both[0]} is both accepted and rejected.")
    for item in (item for item in sitting.inbox.items if item in yes or item in no):
        click.echo(showing.describe_item(sitting, item, pen) + "\n")
        if item in yes:
            sitting.accept(item)
        else:
            sitting.reject(item, note)


def _sit(sitting: Sitting, reason: str, key: Path | None, pen: Pen) -> None:
    terminal = Terminal(sys.stdin.fileno(), sys.stdout.fileno())
    walk = Walk(sitting, terminal, pen)
    try:
        walk.go_on()
        while walk.sitting.decisions:
            outcome = walk.sitting.conclude()
            click.echo("\n" + showing.describe_outcome(walk.sitting, outcome, pen))
            verb = "Sign and record" if key and outcome.proposal.changes else "Record"
            while (answer := terminal.key(f"{verb} exactly this? [y]es  [n]o  [u]ndo > ", "ynu")) == "y":
                try:
                    say(close(walk.sitting, outcome, reason, True, key))
                    return
                except EnforcerError as error:
                    # A mistyped passphrase must not cost the whole sitting.
                    say(f"{error.cause}\n{error.remedy}")
            if answer == "n":
                break
            walk.undo()
            walk.go_on()
    except (EOFError, KeyboardInterrupt):
        say()
    if sitting.inbox.items:
        say("Nothing was recorded.")
        sys.exit(1 if walk.sitting.decisions else 0)
