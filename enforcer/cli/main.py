"""The table of commands, and the one error boundary."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from enforcer import __version__
from enforcer.cli.failures import asks_for_json, explain
from enforcer.core.errors import EnforcerError
from enforcer.core.text import printable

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
COULD_NOT_CHECK = 2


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
    # Long lists make millions of small objects and no cycles; the default threshold rescans them endlessly.
    gc.set_threshold(5_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="enforcer", standalone_mode=False))
    except Exception as error:
        is_expected = isinstance(error, click.ClickException | click.Abort | EnforcerError | OSError)
        if os.environ.get("ENFORCER_DEBUG") and not is_expected:
            raise
        _fail(error)
    finally:
        # The process is ending, and collecting those objects would add a tenth to its time.
        gc.freeze()
    sys.exit(COULD_NOT_CHECK)


def _fail(error: Exception) -> None:
    cause, remedy = explain(error)
    if isinstance(error, click.ClickException):
        error.show()
    else:
        for line in (f"enforcer: {cause}", remedy):
            click.echo(printable(" ".join(line.splitlines())), err=True)
    if asks_for_json(sys.argv[1:]):
        from enforcer.reporters.json import render_failure

        # The failure may be that nobody reads standard output any more.
        with suppress(OSError):
            click.echo(render_failure(cause, remedy))
