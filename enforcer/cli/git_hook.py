"""`enforcer git-hook`: what git and pre-commit call."""

import sys

import click

from enforcer.core.paths import GIT_HOOKS
from enforcer.integrations.git_hooks.running import run_hook


@click.command("git-hook")
@click.argument("hook", type=click.Choice(GIT_HOOKS))
@click.argument("remote", required=False)
@click.argument("url", required=False)
def command(hook: str, remote: str | None, url: str | None) -> None:
    """Check a commit or a push, as a git hook. `init` sets this up."""
    sys.exit(run_hook(hook, remote))
