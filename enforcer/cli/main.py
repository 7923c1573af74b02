"""The table of commands."""

from importlib import import_module

import click

from enforcer import __version__
from enforcer.cli.boundary import exit_with

# Each is a module in this package with a click command named `command`, imported only when it runs.
COMMANDS = (
    *(
        "check",
        "audit",
        "init",
        "doctor",
        "demo",
        "status",
        "next",
        "done",
        "verify",
        "attach",
        "ask",
        "review",
        "amend",
    ),
    *("new", "mode", "lint", "gate", "digest", "loop", "run", "hook", "explain", "git-hook", "action"),
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"enforcer.cli.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="enforcer", message="%(prog)s %(version)s")
def cli() -> None:
    """No criterion is dropped or softened, and none passes without evidence, unless a person agrees.

    Exit codes: 0 no errors, 1 errors found, 2 could not check.
    """


def run() -> None:
    exit_with(lambda: cli.main(prog_name="enforcer", standalone_mode=False))
