import sys
from pathlib import Path

import click

from enforcer.check import CheckOptions, run_check
from enforcer.cli.output import contract_option, not_blank, say
from enforcer.commands.amend.proposal import (
    Proposal,
    accept_inherited,
    attest,
    declare_existing,
    pending_changes,
)
from enforcer.commands.amend.recording import default_key, record
from enforcer.commands.amend.showing import describe
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.text import listed


@click.command("amend")
@click.option("--reason", required=True, callback=not_blank, help="Why the contract changes.")
@click.option(
    "--sign",
    "key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="KEY",
    help="Sign with this SSH key. Needs no terminal.",
)
@click.option(
    "--only", multiple=True, metavar="ID|PATH", help="Approve only the changes to this. Repeatable."
)
@click.option(
    "--attest", "attested", multiple=True, metavar="ID", help="Pass a criterion that only a person can judge."
)
@click.option(
    "--existing",
    multiple=True,
    metavar="ID",
    help="It describes existing behaviour, so its check may pass on the base.",
)
@click.option(
    "--accept-inherited",
    "inherited",
    is_flag=True,
    help="Accept the passes that had no evidence at the base.",
)
@click.option("--base", metavar="REF", help="The branch that this work will be merged into.")
@contract_option
def command(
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

    at_terminal = sys.stdin.isatty()
    if not at_terminal and key is None:
        raise EnforcerError(
            "Only a person can amend a contract, and there is no terminal to confirm at.",
            'An agent asks instead: `enforcer ask ID --reason "..."`. A person runs this at a terminal.',
        )
    with Repository.discover() as repository:
        key = key or default_key(repository)
        if attested or existing or inherited:
            proposal = Proposal()
            for name in attested:
                attest(proposal, repository, name, contract)
            for name in existing:
                declare_existing(proposal, repository, name, contract)
            if inherited:
                accept_inherited(proposal, repository, base, contract)
        else:
            proposal = pending_changes(repository, base, signing_it=key is not None, only=only)
        if not proposal.changes:
            say(
                "Nothing needs approval." + (" Edit the contract first, then amend." if not inherited else "")
            )
            return
        for line in describe(proposal, repository):
            say(line)
        if at_terminal and not click.confirm("Approve exactly this?"):
            say("Nothing was recorded.")
            sys.exit(1)
        path = record(repository, proposal, reason, confirmed=at_terminal, key=key)
        say(f"Recorded {path}, and staged it with what it approves. Commit them together.")
        _advise(repository, path, base, signed=key is not None)


def _advise(repository: Repository, path: str, base: str | None, signed: bool) -> None:

    report = run_check(repository, CheckOptions(base=base, strict_approval=signed, replay_elsewhere=True))
    if not signed:
        say(
            "Warning: a terminal is enough for local hooks only. "
            "The Action also needs a signature (--sign KEY) or a review.",
            err=True,
        )
    elif not any(amendment.path == path and amendment.approval for amendment in report.amendments):
        say(
            "Warning: the base's .enforcer/allowed_signers does not list this key, so the signature does not count. "
            "A key counts once its line is on the default branch.",
            err=True,
        )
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
