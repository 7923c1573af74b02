"""Options and printing that the commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from enforcer.core.text import printable
from enforcer.reporters import FORMATS, render
from enforcer.reporters.terminal import wants_colour

if TYPE_CHECKING:
    from enforcer.check.report import Report

_Command = TypeVar("_Command", bound=Callable[..., object])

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


def held_out_option(help: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--held-out", type=click.Path(path_type=Path, readable=False), metavar="DIR", help=help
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


def not_blank(ctx: click.Context, parameter: click.Parameter, value: str) -> str:
    if not value.strip():
        raise click.BadParameter("say why, in a few words.")
    return value.strip()
