"""`enforcer doctor`."""

import json
import os
import sys
from pathlib import Path

import click

from enforcer.cli.output import say
from enforcer.core.git import Repository
from enforcer.integrations.doctor.diagnosing import diagnose
from enforcer.integrations.doctor.model import describe


@click.command("doctor")
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def command(format_name: str) -> None:
    """Say which guards can fire in this clone and this shell. Exits with 1 if one that is set up cannot."""
    with Repository.discover() as repository:
        lines = diagnose(repository, os.environ, Path.cwd())
    ok = all(line.state != "broken" for line in lines)
    if format_name == "json":
        click.echo(
            json.dumps({"version": 1, "ok": ok, "guards": [line._asdict() for line in lines]}, indent=2)
        )
    else:
        say(describe(lines))
    sys.exit(0 if ok else 1)
