"""Options and printing that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from enforcer.core.text import printable
from enforcer.reporters import FORMATS, render
from enforcer.reporters.terminal import wants_colour

if TYPE_CHECKING:
    from enforcer.check.report import Report

format_option = click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS)),
    default="text",
    help="How to write the report.",
)
contract_option = click.option(
    "--contract", metavar="PATH", help="The contract to work on, where there are several."
)


def say(message: str = "", *, err: bool = False) -> None:
    """Print a line that may hold users' text."""
    click.echo(printable(message), err=err)


def show(report: "Report", format_name: str) -> None:
    if format_name == "text":
        from enforcer.reporters import text

        click.echo(text.render(report, colour=wants_colour()))
    else:
        click.echo(render(report, format_name))


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. A bar appears on a terminal's standard error, and only there."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def not_blank(ctx: click.Context, parameter: click.Parameter, value: str) -> str:
    if not value.strip():
        raise click.BadParameter("say why, in a few words.")
    return value.strip()
