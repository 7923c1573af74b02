"""`enforcer demo`."""

import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from enforcer.core.errors import EnforcerError
from enforcer.core.text import printable
from enforcer.integrations.demo import play
from enforcer.reporters.terminal import wants_colour


@click.command("demo")
@click.option(
    "--keep",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Make the repository in this new folder, and leave it there to explore.",
)
def demo_command(keep: Path | None) -> None:
    """Watch the git hook refuse a cheat and accept honest work, in a temporary repository."""
    if keep is None:
        with TemporaryDirectory(prefix="enforcer-demo-", ignore_cleanup_errors=True) as folder:
            _show(Path(folder))
    elif keep.exists() and any(keep.iterdir()):
        raise EnforcerError(f"{keep} is not empty.", "Give --keep a new or empty folder.")
    else:
        keep.mkdir(parents=True, exist_ok=True)
        _show(keep.absolute())
    click.echo(
        "\nIn your own repository, run `enforcer audit` to see its history, and `enforcer init` to guard it."
    )


def _show(folder: Path) -> None:

    for kind, text in play(folder):
        if kind == "heading":
            click.secho(f"\n{text}", bold=True, color=wants_colour())
        elif kind == "command":
            click.echo(f"\n  $ {text}")
        else:
            click.echo(textwrap.indent(printable(text), "  "))
