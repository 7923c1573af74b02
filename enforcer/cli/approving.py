"""What `amend` and `review` share: who may approve, and with which key."""

import sys
from pathlib import Path

import click

from enforcer.core.errors import EnforcerError

sign_option = click.option(
    "--sign",
    "key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="KEY",
    help="Sign with this SSH key. Needs no terminal.",
)
base_option = click.option("--base", metavar="REF", help="The branch that this work will be merged into.")


def require_a_person(key: Path | None) -> bool:
    """Whether there is a terminal. The enrolled key is not enough without one: an agent would sign with it."""
    at_terminal = sys.stdin.isatty()
    if not at_terminal and key is None:
        raise EnforcerError(
            "Only a person can amend a contract, and there is no terminal to confirm at.",
            'An agent asks instead: `enforcer ask ID --reason "..."`. A person runs this at a terminal.',
        )
    return at_terminal
