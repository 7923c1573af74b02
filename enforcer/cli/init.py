"""`enforcer init`."""

import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from enforcer.cli.output import say
from enforcer.core.agents import AGENTS
from enforcer.core.git import Repository
from enforcer.core.paths import SIGNERS_PATH
from enforcer.integrations.agents.briefing import RULES_FOR_AGENTS
from enforcer.integrations.init.setup import InitOptions, initialise
from enforcer.integrations.init.signing import usual_key
from enforcer.reporters.phrases import NO_CONTRACT, progress


@click.command("init")
@click.option("--gentle", is_flag=True, help="Lock the wording now; only warn of a pass without evidence.")
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="COMMAND",
    help="The command that runs the tests. Repeatable. By default, proposed from the project's files.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Add hooks to this coding agent's project settings. Repeatable.",
)
@click.option(
    "--pre-commit/--no-pre-commit",
    default=None,
    help="Use the pre-commit framework. By default, only where the repository does.",
)
@click.option("--git-hooks/--no-git-hooks", default=True, help="Check commits, merges and pushes.")
@click.option("--workflow/--no-workflow", default=True, help="Write the GitHub workflows, or the GitLab job.")
@click.option(
    "--ci", type=click.Choice(["github", "gitlab"]), help="Where CI runs. By default, the remote says."
)
@click.option(
    "--hardened", is_flag=True, help="Write workflows that a pull request cannot edit. Needs --owner."
)
@click.option("--owner", metavar="@NAME", help="The code owner who must review changes to the policy.")
@click.option(
    "--source",
    metavar="OWNER/enforcer@REV",
    help="Where CI and pre-commit fetch Enforcer, also as GIT_URL@REV. By default, where it came from.",
)
@click.option(
    "--signing-key", type=click.Path(dir_okay=False, path_type=Path), help="Enrol an SSH key for amendments."
)
def command(**flags: Any) -> None:
    """Set up the policy, git hooks, workflows and agent hooks. Keeps what is there; safe to repeat."""

    options = InitOptions(**flags)
    if options.hardened and not options.workflow:
        raise click.UsageError("--hardened writes workflows, so it cannot go with --no-workflow.")
    with Repository.discover() as repository:
        if not options.signing_key and not (repository.root / SIGNERS_PATH).exists():
            options = replace(options, signing_key=_offer_key())
        report, done, notes = initialise(repository, options)
        if not (repository.root / SIGNERS_PATH).exists():
            notes.insert(
                0, "To approve changes in CI without a second person, enrol a key: --signing-key PATH."
            )
    for entry in report.contracts:
        say(f"{entry.path}: {progress(entry)}")
    if not report.contracts:
        say(NO_CONTRACT)
    say("\n" + ("\n".join(done) or "Enforcer was already set up; no file changed.") + "\n")
    for note in notes:
        prose, _, to_type = note.partition("\n")
        say(_wrapped(prose, "* ") + (f"\n      {to_type}" if to_type else ""))
    say("\nThen commit the new files, and add this to your agent's prompt (AGENTS.md or CLAUDE.md):\n")
    say(_wrapped(RULES_FOR_AGENTS, "  "))


def _offer_key() -> Path | None:

    key = usual_key() if sys.stdin.isatty() and sys.stdout.isatty() else None
    question = f"Enrol {key} to sign amendments? Only if your agent cannot use that key unattended"
    return key if key and click.confirm(question) else None


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent=lead, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
