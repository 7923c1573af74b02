"""`enforcer amend` and `review`, by which a person decides."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from enforcer.check import CheckOptions, run_check
from enforcer.check.comparison import open_sides
from enforcer.cli.output import contract_option, held_out_option, not_blank, say
from enforcer.commands.amend import default_key, record, require_unchanged
from enforcer.commands.digest import parse_since
from enforcer.commands.proposals import (
    Proposal,
    accept_inherited,
    declare_vacuous_existing,
    describe,
    give_word_on,
    pending_changes,
    shortfall,
)
from enforcer.commands.review.decisions import OpenReview, close
from enforcer.commands.review.inbox import Inbox, open_inbox, scope, things_to_know, unreplayed
from enforcer.commands.review.screens import ReviewWalk, describe_item, describe_outcome, listing, opening
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import require_free_index
from enforcer.core.terminal import Terminal
from enforcer.core.text import listed
from enforcer.reporters.terminal import Pen, wants_colour
from enforcer.traces.unseen import dismiss_warnings

sign_option = click.option(
    "--sign",
    "key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="KEY",
    help="Sign with this SSH key. Needs no terminal.",
)
base_option = click.option("--base", metavar="REF", help="The branch that this work will be merged into.")

_ALL = "all"
_NOT_INHERITED = " No pass from before the base lacks proof. Decide on later ones with `enforcer review`."


def require_a_person(key: Path | None) -> bool:
    """Whether there is a terminal. The enrolled key is not enough without one: an agent would sign with it."""
    at_terminal = sys.stdin.isatty()
    if not at_terminal and key is None:
        raise EnforcerError(
            "Only a person can amend a contract, and there is no terminal to confirm at.",
            'An agent asks instead: `enforcer ask ID --reason "..."`. A person runs this at a terminal.',
        )
    return at_terminal


@click.command("amend")
@click.argument("more", metavar="[ID]...", nargs=-1)
@click.option("--reason", required=True, callback=not_blank, help="Why the contract changes.")
@sign_option
@click.option(
    "--only", multiple=True, metavar="ID|PATH", help="Approve only the changes to this. Repeatable."
)
@click.option(
    "--attest", "attested", multiple=True, metavar="ID...", help="Pass criteria that only a person can judge."
)
@click.option(
    "--existing",
    multiple=True,
    is_flag=False,
    flag_value=_ALL,
    metavar="[ID...|all]",
    help="These describe existing behaviour, so their checks may pass on the base. `all`: those that replay names.",
)
@click.option(
    "--accept-inherited",
    "inherited",
    is_flag=True,
    help="Accept the passes that the base already had, and that have no evidence or no check.",
)
@base_option
@contract_option
def amend_command(
    more: tuple[str, ...],
    reason: str,
    key: Path | None,
    only: tuple[str, ...],
    attested: tuple[str, ...],
    existing: tuple[str, ...],
    inherited: bool,
    base: str | None,
    contract: str | None,
) -> None:
    """For a person: approve the pending changes to the contract, or give your word on a criterion."""

    if more and bool(attested) == bool(existing):
        raise click.UsageError(
            f"{more[0]} belongs to no option: a list of ids follows --existing or --attest."
        )
    attested, existing = attested and (*attested, *more), existing and (*existing, *more)
    at_terminal = require_a_person(key)
    with Repository.discover() as repository:
        require_free_index(repository)
        key = key or default_key(repository)
        if attested or existing or inherited:
            proposal = Proposal()
            give_word_on(proposal, "attested", repository, attested, contract)
            give_word_on(proposal, "existing", repository, sorted(set(existing) - {_ALL}), contract)
            if _ALL in existing:
                options = CheckOptions(base=base, contract=contract)
                declare_vacuous_existing(proposal, repository, options)
            if inherited:
                accept_inherited(proposal, repository, base, contract)
            hint = " Replay found no check that passes on the base." if existing else _NOT_INHERITED
        else:
            proposal = pending_changes(repository, base, signing_it=key is not None, only=only)
            hint = " Edit the contract first, then amend; or answer requests with `enforcer review`."
        if not proposal.changes:
            say(f"Nothing needs approval.{hint}")
            return
        sides, _ = open_sides(repository, CheckOptions(base=base))
        as_shown = {path: sides.head.blob_id(path) for path in proposal.edits}
        if warning := shortfall(key, sides.base):
            say(warning, err=True)
        click.echo("\n".join(describe(proposal, sides.head, Pen(wants_colour()))))
        if at_terminal and not click.confirm("Approve exactly this?"):
            say("Nothing was recorded.")
            sys.exit(1)
        require_unchanged(repository, as_shown)
        path = record(repository, proposal, reason, confirmed=at_terminal, key=key)
        say(f"Recorded {path}, and staged it with what it approves. Commit them together.")
        _advise(repository, base)


def _advise(repository: Repository, base: str | None) -> None:
    report = run_check(repository, CheckOptions(base=base, replay_elsewhere=True))
    waiting = [
        entry.criterion or entry.path
        for entry in report.findings
        if entry.family == "pass" and entry.severity == "error"
    ]
    if waiting:
        say(
            f"Still to do for {listed(waiting)}: fresh evidence (`enforcer verify`), "
            "`enforcer amend --attest ID`, or setting it back to open."
        )


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Show what needs a decision, and decide nothing.")
@click.option("--accept", "accepted", multiple=True, metavar="ID", help="Accept this item. Repeatable.")
@click.option("--reject", "rejected", multiple=True, metavar="ID", help="Reject this item. Repeatable.")
@click.option("--reason", default="", help="The note that goes with --reject; else the amendment's reason.")
@sign_option
@base_option
@click.option("--since", metavar="PERIOD", help="Look at a period, such as 24h, and no further back.")
@click.option(
    "--replay/--no-replay",
    default=None,
    help="Run the new passes' checks, to find shallow tests. This is the default.",
)
@held_out_option("Also replay the tests in this folder, and show all about their failures.")
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json", "html"]), default="text", help="For --list."
)
def review_command(
    only_list: bool,
    accepted: tuple[str, ...],
    rejected: tuple[str, ...],
    reason: str,
    key: Path | None,
    base: str | None,
    since: str | None,
    replay: bool | None,
    held_out: Path | None,
    format_name: str,
) -> None:
    """For a person: see what was done, and decide on requests, changes and weak passes in one sitting."""

    only_list, reason = only_list or format_name != "text", reason.strip()
    if only_list and (accepted or rejected):
        raise click.UsageError("--list and --format decide nothing: leave out --accept and --reject.")
    if rejected and not reason:
        raise click.UsageError("--reject needs --reason: the note that the agent will read.")
    if held_out and replay is False:
        raise click.UsageError("Held-out tests run in a replay: leave out --no-replay.")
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
        options = replace(options, held_out=held_out, reveals_held_out=True)
        sitting, pen = (
            OpenReview(_inbox(repository, options, replay, {*accepted, *rejected})),
            Pen(wants_colour()),
        )
        if only_list:
            click.echo(listing(sitting, format_name, pen))
            return
        warning = shortfall(signing_key, sitting.inbox.views[0].comparison.base)
        if accepted or rejected:
            if warning and accepted:
                say(warning, err=True)
            _decide(sitting, accepted, rejected, reason, pen)
            outcome = sitting.conclude()
            click.echo(describe_outcome(sitting, outcome, pen))
            if key is None and not click.confirm("Record exactly this?"):
                say("Nothing was recorded.")
                sys.exit(1)
            say(close(sitting, outcome, "" if rejected else reason, at_terminal, signing_key))
            return
        warnings = [*things_to_know(sitting.inbox), *([warning] if warning and sitting.inbox.items else [])]
        click.echo(opening(sitting.inbox, warnings, pen))
        dismiss_warnings(repository.git_dir)
        _sit(sitting, reason, signing_key, pen)


def _inbox(repository: Repository, options: CheckOptions, replay: bool | None, named: set[str]) -> Inbox:
    if options.held_out:
        return open_inbox(repository, replace(options, replay="new"))
    inbox = open_inbox(repository, options)
    is_demanded = replay
    if replay is None:
        # A script that names only what is there already need not wait for the tests.
        is_enough = named and named.issubset(name for item in inbox.items for name in (item.id, *item.names))
        replay = not is_enough
    if not (replay and unreplayed(inbox)):
        return inbox
    try:
        return open_inbox(repository, replace(options, replay="new"))
    except EnforcerError as error:
        if is_demanded:
            raise
        # The setting that replay lacks may be the very thing that waits for a decision.
        return replace(inbox, replay_problem=f"{error.cause} {error.remedy}")


def _decide(
    sitting: OpenReview, accepted: tuple[str, ...], rejected: tuple[str, ...], note: str, pen: Pen
) -> None:
    yes, no = ([sitting.inbox.find(name) for name in names] for names in (accepted, rejected))
    if both := [item.id for item in yes if item in no]:
        raise click.UsageError(f"{both[0]} is both accepted and rejected.")
    for item in (item for item in sitting.inbox.items if item in yes or item in no):
        click.echo(describe_item(sitting, item, pen) + "\n")
        if item in yes:
            sitting.accept(item)
        else:
            sitting.reject(item, note)


def _sit(sitting: OpenReview, reason: str, key: Path | None, pen: Pen) -> None:
    terminal = Terminal(sys.stdin.fileno(), sys.stdout.fileno())
    walk = ReviewWalk(sitting, terminal, pen)
    try:
        walk.go_on()
        while walk.review.decisions:
            outcome = walk.review.conclude()
            click.echo("\n" + describe_outcome(walk.review, outcome, pen))
            verb = "Sign and record" if key and outcome.proposal.changes else "Record"
            while (answer := terminal.key(f"{verb} exactly this? [y]es  [n]o  [u]ndo > ", "ynu")) == "y":
                try:
                    say(close(walk.review, outcome, reason, True, key))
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
        sys.exit(1 if walk.review.decisions else 0)
