"""The commands that other programs call: `hook`, `git-hook` and `action`."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from enforcer.cli.agent_hook import answer
from enforcer.cli.check import parse_shard
from enforcer.core.agents import AGENTS
from enforcer.core.paths import GIT_HOOKS
from enforcer.integrations.git_hooks.hook import run_hook


# This serves help and completion. `entry.py` answers the real calls before click loads.
@click.command("hook")
@click.argument("agent", type=click.Choice(list(AGENTS)))
def hook_command(agent: str) -> None:
    """Answer a coding agent's hook, with its payload on standard input.

    `enforcer init --agent AGENT` sets this up.
    """
    sys.exit(answer(agent))


@click.command("git-hook")
@click.argument("hook", type=click.Choice(GIT_HOOKS))
@click.argument("remote", required=False)
@click.argument("url", required=False)
def git_hook_command(hook: str, remote: str | None, url: str | None) -> None:
    """Check a commit or a push, as a git hook. `init` sets this up."""
    sys.exit(run_hook(hook, remote))


def _shard(context: click.Context, parameter: click.Parameter, value: str | None) -> tuple[int, int] | None:
    # action.yml passes an input that is not set as empty text.
    return parse_shard(context, parameter, value or None)


def _choice(name: str, *choices: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=help)


@click.command(hidden=True)
@_choice(
    "--task",
    "check",
    "replay",
    "rerun",
    "verdict",
    help="What this job does: see docs/ci.md.",
)
@click.option("--base", metavar="REF", help="Compare with the merge base of this ref, whatever the event.")
@_choice("--replay", "none", "new", "all", "elsewhere", help="Which passes to replay.")
@click.option("--replay-result", metavar="RESULT", help="How the job that replays ended.")
@click.option("--replay-errors", metavar="JSON", default="", help="The errors that that job found.")
@click.option("--held-out", metavar="FOLDER", help="Also run the held-out tests in this folder.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Replay only this share.")
@click.option("--comment", type=bool, default=True, help="Keep a comment on the pull request.")
@click.option("--suggestions", type=bool, default=True, help="Add one-click suggestions beside the comment.")
@_choice("--fail-on", "error", "warning", "note", "never", help="The least severity that fails the step.")
@_choice("--require-done", "auto", "true", "false", help="Fail while any criterion is open.")
def action_command(base: str | None, replay_result: str | None, held_out: str | None, **options: Any) -> None:
    """Check the event of a GitHub Actions run, and report to it."""
    from enforcer.integrations.github.action import run_action
    from enforcer.integrations.github.inputs import Inputs

    inputs = Inputs(
        base=base or None, replay_result=replay_result or None, held_out=held_out or None, **options
    )
    sys.exit(0 if run_action(inputs, os.environ, click.echo) else 1)
