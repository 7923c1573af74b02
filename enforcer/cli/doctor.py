"""`enforcer doctor`."""

import json
import os
import sys
from pathlib import Path

import click

from enforcer.cli.output import say
from enforcer.core.config import readable_config
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.integrations.doctor import describe, diagnose


@click.command("doctor")
@click.option(
    "--try",
    "tries",
    is_flag=True,
    help="Also run `setup`, the server and the suite in a clean copy, as CI will.",
)
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def doctor_command(tries: bool, format_name: str) -> None:
    """Say which guards can fire in this clone and this shell. Exits with 1 if one that is set up cannot."""
    with Repository.discover() as repository:
        lines = diagnose(repository, os.environ, Path.cwd())
        if tries and (config := readable_config(files := working_snapshot(repository))):
            from enforcer.integrations.trial_run import try_in_a_clean_copy

            if sys.stderr.isatty():
                say("Trying the project in a clean copy...\n", err=True)
            # Running the suite there replaces the guess of whether it can start here.
            lines = [line for line in lines if line.subject != "suite" or line.state == "off"]
            lines += try_in_a_clean_copy(files, config.verify)
    ok = all(line.state != "broken" for line in lines)
    if format_name == "json":
        click.echo(
            json.dumps({"version": 1, "ok": ok, "guards": [line._asdict() for line in lines]}, indent=2)
        )
    else:
        say(describe(lines))
    sys.exit(0 if ok else 1)
