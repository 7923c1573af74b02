"""`enforcer loop`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from enforcer.cli.output import format_option, say, show
from enforcer.cli.run import drive, running_options
from enforcer.commands.loops import description, files
from enforcer.commands.loops.loop_run import run_loops

_FILE = click.Path(path_type=Path)


@click.group()
def command() -> None:
    """Check, show or run loop files."""


@command.command("check")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=_FILE)
@format_option
def check(paths: tuple[Path, ...], format_name: str) -> None:
    """Report bad syntax, invented steps, and loops that cannot see that they are done."""
    report = files.check_files(paths)
    show(report, format_name)
    sys.exit(0 if report.ok else 1)


@command.command("show")
@click.argument("path", metavar="FILE", type=_FILE)
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text")
def describe(path: Path, format_name: str) -> None:
    """Print each loop's goal, checks and effective cycle, and which level set that cycle."""
    file = files.load(path)
    if format_name == "json":
        click.echo(json.dumps(description.as_data(files.shown(path), file), indent=2))
    else:
        say("\n".join(description.as_lines(files.shown(path), file)))


@command.command("run")
@click.argument("path", metavar="FILE", type=_FILE)
@running_options("The most cycles for each loop or stage.")
def run(path: Path, **options: Any) -> None:
    """Have an agent work until Enforcer sees each goal met. Exits 0 only then."""

    drive(lambda setup: run_loops(setup, path), **options)
