"""The table of commands."""

from importlib import import_module

import click

from enforcer import __version__
from enforcer.cli.boundary import exit_with

# Each command, and the module of this package that has it as NAME_command. Only the one that runs is imported.
COMMANDS = {
    "check": "check",
    "audit": "history",
    "init": "setup",
    "adopt": "adopt",
    "doctor": "doctor",
    "demo": "demo",
    "status": "queue",
    "next": "queue",
    "done": "queue",
    "verify": "proof",
    "attach": "proof",
    "ask": "ask",
    "review": "approvals",
    "amend": "approvals",
    "new": "authoring",
    "mode": "authoring",
    "lint": "authoring",
    "gate": "gate",
    "digest": "history",
    "loop": "runs",
    "run": "runs",
    "hook": "hooks",
    "explain": "explain",
    "git-hook": "hooks",
    "action": "hooks",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"enforcer.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="enforcer", message="%(prog)s %(version)s")
def cli() -> None:
    """No criterion is dropped or softened, and none passes without evidence, unless a person agrees.

    Exit codes: 0 no errors, 1 errors found, 2 could not check.
    """


def run() -> None:
    exit_with(lambda: cli.main(prog_name="enforcer", standalone_mode=False))
