import sys
from pathlib import Path

import click

from enforcer.check import CheckOptions, run_check
from enforcer.check.comparing import open_sides
from enforcer.cli.approving import base_option, require_a_person, sign_option
from enforcer.cli.output import contract_option, not_blank, progress, say
from enforcer.commands.amend.proposal import (
    Proposal,
    accept_inherited,
    declare_vacuous_existing,
    give_word_on,
    pending_changes,
)
from enforcer.commands.amend.recording import default_key, record, require_unchanged
from enforcer.commands.amend.showing import describe, shortfall
from enforcer.core.git import Repository
from enforcer.core.git.staging import require_free_index
from enforcer.core.text import listed
from enforcer.reporters.terminal import Pen, wants_colour

_ALL = "all"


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
    help="Accept the passes that had no evidence at the base.",
)
@base_option
@contract_option
def command(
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
                with progress("Replaying") as advance:
                    options = CheckOptions(base=base, contract=contract, progress=advance)
                    declare_vacuous_existing(proposal, repository, options)
            if inherited:
                accept_inherited(proposal, repository, base, contract)
            hint = " Replay found no check that passes on the base." if existing else ""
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
