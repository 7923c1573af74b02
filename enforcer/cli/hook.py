"""`enforcer hook`, for help and completion. `entry.py` answers the real calls before click loads."""

import sys

import click

from enforcer.cli.agent_hook import answer
from enforcer.core.agents import AGENTS


@click.command("hook")
@click.argument("agent", type=click.Choice(list(AGENTS)))
def command(agent: str) -> None:
    """Answer a coding agent's hook, with its payload on standard input.

    `enforcer init --agent AGENT` sets this up.
    """
    sys.exit(answer(agent))
